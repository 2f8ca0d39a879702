// The points and lines of mesh files.
import { counting, type StrandVertices, strandGeometry } from '../../scene/strands.ts';
import { type Geometry, gather } from '../../scene/vertices.ts';
import { NumberList } from '../shared/numbers.ts';

/** Makes strands of some of a file's vertices, and keeps only those. `radii` has one for each of the file's. */
export function strandMaker(
  { positions, colors, uvs = [] }: StrandVertices,
  radii?: Float32Array,
): (type: 'points' | 'lines', chosen: Uint32Array) => Geometry {
  const numbers = new Uint32Array(positions.length / 3);
  return (type, chosen) => {
    const used = new NumberList(Uint32Array);
    const renumbered = chosen.map((vertex) => {
      if (numbers[vertex] >= used.length || used.values[numbers[vertex]] !== vertex) {
        numbers[vertex] = used.length;
        used.push(vertex);
      }
      return numbers[vertex];
    });
    const sources = used.toArray();
    const vertices = {
      positions: gather(positions, 3, sources),
      colors: colors && gather(colors, 4, sources),
      uvs: uvs.map((uv) => uv && gather(uv, 2, sources)),
    };
    const indices = type === 'points' ? counting(sources.length) : renumbered;
    return strandGeometry(vertices, { type, indices, radius: radii && gather(radii, 1, sources) });
  };
}

export const NO_FACES: Geometry = { positions: new Float32Array(0), indices: new Uint32Array(0), uvs: [] };
