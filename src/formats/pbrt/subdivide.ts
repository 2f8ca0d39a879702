// Loop subdivision, with the weights that pbrt uses.
import type { Geometry } from '../../scene/vertices.ts';
import { smoothNormals } from '../shared/smooth.ts';

interface Edge {
  /** The new vertex on it. */
  vertex: number;
  ends: [number, number];
  /** One for each face beside it. */
  opposites: number[];
}

function edgesOf({ positions, indices }: Geometry): { edges: Edge[]; ofCorner: Edge[] } {
  const count = positions.length / 3;
  const byLowerEnd = Array.from({ length: count }, () => new Map<number, Edge>());
  const edges: Edge[] = [];
  const ofCorner = Array.from(indices, (from, corner) => {
    const [to, opposite] = [1, 2].map((step) => indices[corner - (corner % 3) + ((corner + step) % 3)]);
    const known = byLowerEnd[Math.min(from, to)];
    let edge = known.get(Math.max(from, to));
    if (!edge) {
      edge = { vertex: count + edges.length, ends: [from, to], opposites: [] };
      edges.push(edge);
      known.set(Math.max(from, to), edge);
    }
    edge.opposites.push(opposite);
    return edge;
  });
  return { edges, ofCorner };
}

/** Moves each vertex toward its neighbours: by one step, or all the way to the limit surface. A rim follows itself. */
function relax(positions: Float32Array, edges: Edge[], toLimit: boolean): Float32Array {
  const isOnRim = new Uint8Array(positions.length / 3);
  for (const { ends, opposites } of edges) if (opposites.length !== 2) for (const end of ends) isOnRim[end] = 1;
  const sums = new Float64Array(positions.length);
  const counts = new Uint32Array(isOnRim.length);
  for (const { ends, opposites } of edges) {
    for (const [side, end] of ends.entries()) {
      if (isOnRim[end] && opposites.length === 2) continue;
      counts[end]++;
      for (let axis = 0; axis < 3; axis++) sums[3 * end + axis] += positions[3 * ends[1 - side] + axis];
    }
  }
  return positions.map((value, at) => {
    const vertex = Math.floor(at / 3);
    const step = counts[vertex] === 3 ? 9 / 16 : 3 / 8;
    const share = isOnRim[vertex] ? (toLimit ? 2 / 5 : 1 / 4) : toLimit ? step / (step + 3 / 8) : step;
    return counts[vertex] ? (1 - share) * value + (share * sums[at]) / counts[vertex] : value;
  });
}

function refine(geometry: Geometry): Geometry {
  const { edges, ofCorner } = edgesOf(geometry);
  const old = geometry.positions;
  const positions = new Float32Array(old.length + 3 * edges.length);
  positions.set(relax(old, edges, false));
  for (const { vertex, ends, opposites } of edges) {
    for (let axis = 0; axis < 3; axis++) {
      const middle = ([a, b]: number[]): number => (old[3 * a + axis] + old[3 * b + axis]) / 2;
      positions[3 * vertex + axis] =
        opposites.length === 2 ? 0.75 * middle(ends) + 0.25 * middle(opposites) : middle(ends);
    }
  }
  const indices = new Uint32Array(4 * geometry.indices.length);
  for (let first = 0; first < geometry.indices.length; first += 3) {
    const [a, b, c] = geometry.indices.subarray(first, first + 3);
    const [ab, bc, ca] = [0, 1, 2].map((corner) => ofCorner[first + corner].vertex);
    indices.set([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], 4 * first);
  }
  return { positions, indices, uvs: [] };
}

export function subdivide(control: Geometry, levels: number): Geometry {
  let geometry = control;
  for (let level = 0; level < levels; level++) geometry = refine(geometry);
  const positions = relax(geometry.positions, edgesOf(geometry).edges, true);
  return smoothNormals({ positions, indices: geometry.indices, uvs: [] }, { creaseDegrees: 180 });
}
