import { graphNeeds } from './graph/needs.ts';
import type { Material } from './material.ts';
import { cross, normalize, subtract, vectorAt } from './matrix.ts';
import { copyVertices, type Geometry, unshare } from './vertices.ts';

/** Gives triangles MikkTSpace tangents along one UV set, for textures whose v points down as in glTF. */
export type AddTangents = (geometry: Geometry, uvSet: number) => Geometry;

/** The UV set that a material's tangents follow, or undefined if it needs none. */
export function tangentUvSet(material: Material): number | undefined {
  const { textures, anisotropy, openPbr } = material;
  const isWanted = anisotropy || openPbr?.clearcoatAnisotropy || graphNeeds(material).tangents;
  return (textures.normal ?? textures.clearcoatNormal ?? textures.anisotropy)?.uvSet ?? (isWanted ? 0 : undefined);
}

/** Three vertices to each triangle, and its own normal at each. */
function flatten(geometry: Geometry): Geometry & { normals: Float32Array } {
  const flat = unshare(geometry);
  const normals = new Float32Array(flat.positions.length);
  for (let first = 0; first < flat.indices.length; first += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(flat.positions, first + corner));
    const normal = normalize(cross(subtract(b, a), subtract(c, a)));
    for (let corner = 0; corner < 3; corner++) normals.set(normal, 3 * (first + corner));
  }
  return { ...flat, normals };
}

/** Moves tangents from corners to vertices, splitting only the vertices whose corners disagree. */
function weld(geometry: Geometry, cornerTangents: Float32Array): Geometry {
  const vertexCount = geometry.positions.length / 3;
  const indices = geometry.indices.slice();
  const capacity = vertexCount + indices.length;
  const sources = new Uint32Array(capacity);
  const nextCopy = new Uint32Array(capacity);
  const tangents = new Float32Array(4 * capacity);
  let count = vertexCount;
  for (let vertex = 0; vertex < vertexCount; vertex++) sources[vertex] = vertex;
  for (let corner = 0; corner < indices.length; corner++) {
    const x = cornerTangents[4 * corner];
    const y = cornerTangents[4 * corner + 1];
    const z = cornerTangents[4 * corner + 2];
    // MikkTSpace takes v to point up.
    const w = cornerTangents[4 * corner + 3] < 0 ? 1 : -1;
    let vertex = indices[corner];
    for (let at = 4 * vertex; tangents[at + 3] !== 0; at = 4 * vertex) {
      if (tangents[at] === x && tangents[at + 1] === y && tangents[at + 2] === z && tangents[at + 3] === w) break;
      if (nextCopy[vertex] === 0) {
        sources[count] = sources[vertex];
        nextCopy[vertex] = count++;
      }
      vertex = nextCopy[vertex];
    }
    indices[corner] = vertex;
    tangents[4 * vertex] = x || 0;
    tangents[4 * vertex + 1] = y || 0;
    tangents[4 * vertex + 2] = z || 0;
    tangents[4 * vertex + 3] = w;
  }
  const welded = count === vertexCount ? geometry : copyVertices(geometry, sources.subarray(0, count), indices);
  return { ...welded, tangents: tangents.slice(0, 4 * count) };
}

export async function loadTangentGenerator(): Promise<AddTangents> {
  // Its compatible mode matches the reference implementation, and works on indexed triangles.
  const { MeshoptTangents } = await import('meshoptimizer/tangents');
  await MeshoptTangents.ready;
  return (geometry, uvSet) => {
    if (!geometry.uvs[uvSet]) return geometry;
    const shaded = geometry.normals ? { ...geometry, normals: geometry.normals } : flatten(geometry);
    const { indices, positions, normals, uvs } = shaded;
    const uv = uvs[uvSet] as Float32Array;
    return weld(shaded, MeshoptTangents.generateTangents(indices, positions, 3, normals, 3, uv, 2, ['Compatible']));
  };
}
