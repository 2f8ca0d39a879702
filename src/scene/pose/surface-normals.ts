// The normals that a mesh's triangles imply, whatever normals it was given.
import type { Geometry } from '../vertices.ts';

/** For each vertex, the first with the same position and normal: a UV seam is one surface, and a hard edge is two. */
export function smoothGroups(positions: Float32Array, normals: Float32Array): Uint32Array {
  const firsts = new Map<number, number>();
  const groups = new Uint32Array(positions.length / 3);
  for (let vertex = 0, at = 0; vertex < groups.length; vertex++, at += 3) {
    // Unrelated factors make one number that tells vertices apart.
    const place = positions[at] + Math.SQRT2 * positions[at + 1] + Math.PI * positions[at + 2];
    const key = place + Math.E * normals[at] + Math.LN2 * normals[at + 1] + Math.LN10 * normals[at + 2];
    if (!firsts.has(key)) firsts.set(key, vertex);
    groups[vertex] = firsts.get(key) ?? vertex;
  }
  return groups;
}

/** The sum of the area vectors of the triangles around each vertex's group. */
export function surfaceNormals(
  { positions: p, indices }: Pick<Geometry, 'positions' | 'indices'>,
  groups: Uint32Array,
): Float32Array {
  const sums = new Float32Array(p.length);
  for (let corner = 0; corner < indices.length; corner += 3) {
    const a = 3 * indices[corner];
    const b = 3 * indices[corner + 1];
    const c = 3 * indices[corner + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const area = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      for (let at = corner; at < corner + 3; at++) sums[3 * groups[indices[at]] + axis] += area;
    }
  }
  for (let at = 0; at < sums.length; at++) sums[at] = sums[3 * groups[Math.floor(at / 3)] + (at % 3)];
  return sums;
}
