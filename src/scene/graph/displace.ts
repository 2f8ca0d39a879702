// Dices a mesh and moves its vertices by its materials' displacement.
import type { Matrix4 } from '../vectors.ts';
import type { Geometry } from '../vertices.ts';
import { type Density, type Diced, dice } from './dice.ts';
import { type DecodedImages, evaluate } from './evaluate.ts';
import type { GraphNode } from './graph.ts';

/** Vertices at one place whose normals are closer than this share a smooth surface. */
const SMOOTH_COSINE = 0.9;

function normalizeAll(vectors: Float32Array): Float32Array {
  for (let at = 0; at < vectors.length; at += 3) {
    const length = Math.sqrt(vectors[at] ** 2 + vectors[at + 1] ** 2 + vectors[at + 2] ** 2) || 1;
    for (let axis = 0; axis < 3; axis++) vectors[at + axis] /= length;
  }
  return vectors;
}

/** For each vertex, the first at its place that has about its normal. */
function smoothGroups({ geometry: { normals }, places }: Diced, placeCount: number): Uint32Array {
  const latest = new Int32Array(placeCount).fill(-1);
  const earlier = new Int32Array(places.length);
  const isAlike = (a: number, b: number): boolean =>
    !normals ||
    normals[3 * a] * normals[3 * b] +
      normals[3 * a + 1] * normals[3 * b + 1] +
      normals[3 * a + 2] * normals[3 * b + 2] >
      SMOOTH_COSINE;
  return places.map((place, vertex) => {
    for (let other = latest[place]; other >= 0; other = earlier[other]) if (isAlike(vertex, other)) return other;
    earlier[vertex] = latest[place];
    latest[place] = vertex;
    return vertex;
  });
}

/** Those of the triangles around each vertex's group, weighted by area. */
function meanNormals(p: Float32Array, indices: Uint32Array, groups: Uint32Array): Float32Array {
  const sums = new Float64Array(p.length);
  for (let first = 0; first < indices.length; first += 3) {
    const a = 3 * indices[first];
    const b = 3 * indices[first + 1];
    const c = 3 * indices[first + 2];
    for (let axis = 0; axis < 3; axis++) {
      const next = (axis + 1) % 3;
      const last = (axis + 2) % 3;
      const area =
        (p[b + next] - p[a + next]) * (p[c + last] - p[a + last]) -
        (p[b + last] - p[a + last]) * (p[c + next] - p[a + next]);
      for (let corner = 0; corner < 3; corner++) sums[3 * groups[indices[first + corner]] + axis] += area;
    }
  }
  const normals = new Float32Array(p.length);
  for (let at = 0; at < normals.length; at++) normals[at] = sums[3 * groups[Math.floor(at / 3)] + (at % 3)];
  return normalizeAll(normals);
}

export interface Displacing {
  /** For each primitive, its offset in object space, if it has one. */
  offsets: (GraphNode | undefined)[];
  images: DecodedImages;
  worldFromObject?: Matrix4;
  density: Density;
  mostTriangles: number;
}

export function displace(
  sources: Geometry[],
  { offsets, images, worldFromObject, density, mostTriangles }: Displacing,
): Geometry[] {
  const pieces = dice(sources, offsets.map(Boolean), density, mostTriangles);
  const placeCount = 1 + pieces.reduce((most, { places }) => places.reduce((a, b) => Math.max(a, b), most), 0);
  // All the vertices at a place move by the mean of their offsets, so that seams and hard edges stay closed.
  const sums = new Float32Array(4 * placeCount);
  const smoothings = pieces.map((piece, at) => {
    const [{ geometry, places }, offset] = [piece, offsets[at]];
    if (!offset) return undefined;
    if (geometry.normals) normalizeAll(geometry.normals);
    const groups = smoothGroups(piece, placeCount);
    const before = meanNormals(geometry.positions, geometry.indices, groups);
    const given = geometry.normals ?? before;
    const values = evaluate(offset, { ...geometry, normals: given }, images, worldFromObject);
    const isUsed = new Uint8Array(places.length);
    for (const vertex of geometry.indices) isUsed[vertex] = 1;
    for (let lane = 0; lane < values.length; lane++) {
      if (isUsed[lane >> 2]) sums[4 * places[lane >> 2] + (lane & 3)] += (lane & 3) === 3 ? 1 : values[lane];
    }
    return { groups, before, given };
  });
  return pieces.map(({ geometry, places }, at) => {
    const { positions, indices } = geometry;
    for (let lane = 0; lane < positions.length; lane++) {
      const place = 4 * places[Math.floor(lane / 3)];
      positions[lane] += sums[place + (lane % 3)] / (sums[place + 3] || 1);
    }
    const smoothing = smoothings[at];
    if (!smoothing) return geometry;
    // The given normals turn as the triangles' do. The triangles' alone would show the facets of the coarse mesh.
    const { groups, before, given } = smoothing;
    const normals = meanNormals(positions, indices, groups).map((value, lane) => value + given[lane] - before[lane]);
    return { ...geometry, normals: normalizeAll(normals) };
  });
}
