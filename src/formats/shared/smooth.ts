// Makes vertex normals for triangles that came without, keeping the edges that are meant to be sharp.
import { copyVertices, type Geometry } from '../../scene/vertices.ts';
import { areaVector } from './geometry.ts';
import { NumberList } from './numbers.ts';

/** In `Smoothing.groups`: never smooth; and smooth by the angle. Other groups are smooth within, at any angle. */
export const FLAT_GROUP = 0;
export const NO_GROUP = -1;

export interface Smoothing {
  /** Faces that meet at less than this share a normal. */
  creaseDegrees: number;
  /** For each triangle. */
  groups?: Int32Array;
  /** Fill in only the normals that are zero. */
  keepGiven?: boolean;
}

/** Around a vertex with more faces than this, an even sample of them decides, which keeps the work linear. */
const MOST_NEIGHBOURS = 128;

/** Twin quads that are cut along different diagonals leave up to about this share of their normals' weight. */
const CANCELLED = 0.1;

/** For each vertex, the first that lies at the same point. */
function firstAtPoint(positions: Float32Array): Uint32Array {
  const count = positions.length / 3;
  // Adding zero turns -0 into 0.
  const bits = new Int32Array(positions.map((value) => value + 0).buffer);
  const mask = 2 ** Math.ceil(Math.log2(1.5 * count + 1)) - 1;
  const table = new Int32Array(mask + 1).fill(-1);
  const firsts = new Uint32Array(count);
  for (let vertex = 0, at = 0; vertex < count; vertex++, at += 3) {
    let hash = 0;
    for (let axis = 0; axis < 3; axis++) {
      hash = Math.imul(hash ^ bits[at + axis] ^ (bits[at + axis] >>> 16), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let slot = hash & mask;
    for (; table[slot] >= 0; slot = (slot + 1) & mask) {
      const other = 3 * table[slot];
      if (bits[other] === bits[at] && bits[other + 1] === bits[at + 1] && bits[other + 2] === bits[at + 2]) break;
    }
    if (table[slot] < 0) table[slot] = vertex;
    firsts[vertex] = table[slot];
  }
  return firsts;
}

/** Weighing by area keeps a large flat face flat beside a fillet; by angle, makes its triangulation not matter. */
function measureFaces(geometry: Geometry): { faceNormals: Float32Array; cornerWeights: Float64Array } {
  const { positions: p, indices } = geometry;
  const faceNormals = new Float32Array(indices.length);
  const cornerWeights = new Float64Array(indices.length);
  const vector = new Float64Array(3);
  for (let first = 0; first < indices.length; first += 3) {
    areaVector(geometry, first, vector);
    const area = Math.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2);
    for (let corner = 0; corner < 3 && area > 0; corner++) {
      faceNormals[first + corner] = vector[corner] / area;
      const a = 3 * indices[first + corner];
      const b = 3 * indices[first + ((corner + 1) % 3)];
      const c = 3 * indices[first + ((corner + 2) % 3)];
      let along = 0;
      for (let axis = 0; axis < 3; axis++) along += (p[b + axis] - p[a + axis]) * (p[c + axis] - p[a + axis]);
      cornerWeights[first + corner] = area * Math.atan2(area, along);
    }
  }
  return { faceNormals, cornerWeights };
}

/** The corners at point `v` are `corners[starts[v]]` up to `corners[starts[v + 1]]`. */
function cornersByPoint({ positions, indices }: Geometry): { starts: Uint32Array; corners: Uint32Array } {
  const points = firstAtPoint(positions);
  const starts = new Uint32Array(points.length + 2);
  for (const vertex of indices) starts[points[vertex] + 2]++;
  for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
  const corners = new Uint32Array(indices.length);
  for (let corner = 0; corner < indices.length; corner++) corners[starts[points[indices[corner]] + 1]++] = corner;
  return { starts, corners };
}

function sameValues(values: Float32Array | undefined, size: number, a: number, b: number): boolean {
  for (let at = 0; values && at < size; at++) if (values[size * a + at] !== values[size * b + at]) return false;
  return true;
}

/** Faces are neighbours where their corners coincide, shared or not. Triangles keep their order. */
export function smoothNormals(geometry: Geometry, { creaseDegrees, groups, keepGiven }: Smoothing): Geometry {
  const { faceNormals: n, cornerWeights } = measureFaces(geometry);
  const { starts, corners } = cornersByPoint(geometry);
  const given = keepGiven ? geometry.normals : undefined;
  // A little short of the angle, so that rounding cannot smooth just some edges of a regular prism.
  const leastCosine = Math.cos((Math.min(creaseDegrees, 179) * Math.PI) / 180) + 1e-4;
  const indices = new Uint32Array(corners.length);
  const sources = new NumberList(Uint32Array);
  const normals = new NumberList(Float32Array);
  const normal = new Float32Array(3);

  const average = (corner: number, start: number, end: number, leastAnyway = -2): void => {
    const face = corner - (corner % 3);
    const group = groups ? groups[face / 3] : NO_GROUP;
    const least = Math.max(leastAnyway, group === NO_GROUP ? leastCosine : -2);
    let [x, y, z, weight] = [0, 0, 0, 0];
    for (let at = start, step = Math.ceil((end - start) / MOST_NEIGHBOURS); at < end; at += step) {
      const other = corners[at] - (corners[at] % 3);
      if (group === FLAT_GROUP || (groups && groups[other / 3] !== group)) continue;
      if (n[face] * n[other] + n[face + 1] * n[other + 1] + n[face + 2] * n[other + 2] < least) continue;
      weight += cornerWeights[corners[at]];
      x += cornerWeights[corners[at]] * n[other];
      y += cornerWeights[corners[at]] * n[other + 1];
      z += cornerWeights[corners[at]] * n[other + 2];
    }
    const length = Math.sqrt(x * x + y * y + z * z);
    if (length < CANCELLED * weight && least < 0) {
      // Faces that are doubled back to back cancel out, so each side is smoothed by itself.
      average(corner, start, end, 1e-3);
      return;
    }
    normal[0] = length > 0 ? x / length : n[face];
    normal[1] = length > 0 ? y / length : n[face + 1];
    normal[2] = length > 0 ? z / length : n[face + 2];
  };
  const matches = (made: number, vertex: number): boolean =>
    normals.values[3 * made] === normal[0] &&
    normals.values[3 * made + 1] === normal[1] &&
    normals.values[3 * made + 2] === normal[2] &&
    sameValues(geometry.uvs[0], 2, sources.values[made], vertex) &&
    sameValues(geometry.colors, 4, sources.values[made], vertex);

  for (let point = 0; point + 2 < starts.length; point++) {
    const firstMade = sources.length;
    for (let at = starts[point]; at < starts[point + 1]; at++) {
      const vertex = geometry.indices[corners[at]];
      for (let axis = 0; axis < 3; axis++) normal[axis] = given ? given[3 * vertex + axis] : 0;
      if (!normal[0] && !normal[1] && !normal[2]) average(corners[at], starts[point], starts[point + 1]);
      let made = Math.max(firstMade, sources.length - MOST_NEIGHBOURS);
      while (made < sources.length && !matches(made, vertex)) made++;
      indices[corners[at]] = made;
      if (made < sources.length) continue;
      sources.push(vertex);
      for (let axis = 0; axis < 3; axis++) normals.push(normal[axis]);
    }
  }
  return {
    ...copyVertices({ ...geometry, normals: undefined }, sources.toArray(), indices),
    normals: normals.toArray(),
  };
}
