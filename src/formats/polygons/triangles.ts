// Cuts polygons into triangles, and those into parts, each with vertices of its own.
import { gather } from '../../scene/vertices.ts';
import { triangulate } from '../shared/geometry.ts';
import type { Channel, Polygons } from './polygons.ts';
import { valueIndices, weld } from './weld.ts';

/** The part of a face that is not drawn. */
export const HOLE = -1;

export interface Cut {
  /** By face, from 0 up to `partCount`. Default: all in the first. */
  faceParts?: Int32Array;
  partCount: number;
  isClockwise?: boolean;
  /** All that vertices will carry. */
  channels: Channel[];
}

export interface TrianglePart {
  indices: Uint32Array;
  /** By vertex: its point, and a corner that has it. Undefined where the vertices are the points. */
  points?: Uint32Array;
  corners?: Uint32Array;
}

/** A loop, since `map` on a typed array is several times slower. */
function lookedUp(table: Int32Array, indices: Uint32Array): Uint32Array {
  const found = new Uint32Array(indices.length);
  for (let at = 0; at < found.length; at++) found[at] = table[indices[at]];
  return found;
}

function cutFaces(polygons: Polygons, positions: Float32Array, vertices: Int32Array, cut: Cut): Uint32Array[] {
  const { starts, corners } = polygons;
  const { faceParts, partCount, isClockwise } = cut;
  const lengths = new Uint32Array(partCount);
  for (let face = 0; face + 1 < starts.length; face++) {
    const part = faceParts ? faceParts[face] : 0;
    if (part !== HOLE) lengths[part] += 3 * Math.max(starts[face + 1] - starts[face] - 2, 0);
  }
  const parts = Array.from(lengths, (length) => new Uint32Array(length));
  const [second, third] = isClockwise ? [2, 1] : [1, 2];
  const polygon: number[] = [];
  const triangle = triangulate(positions, [0, 0, 0]);
  lengths.fill(0);
  for (let face = 0; face + 1 < starts.length; face++) {
    const part = faceParts ? faceParts[face] : 0;
    if (part === HOLE) continue;
    const start = starts[face];
    const count = starts[face + 1] - start;
    let order = triangle;
    if (count !== 3) {
      polygon.length = count;
      for (let at = 0; at < count; at++) polygon[at] = corners[start + at];
      order = triangulate(positions, polygon);
    }
    const indices = parts[part];
    let to = lengths[part];
    for (let at = 0; at < order.length; at += 3) {
      indices[to++] = vertices[start + order[at]];
      indices[to++] = vertices[start + order[at + second]];
      indices[to++] = vertices[start + order[at + third]];
    }
    lengths[part] = to;
  }
  return parts.map((indices, part) => (lengths[part] < indices.length ? indices.slice(0, lengths[part]) : indices));
}

/** `positions` decide only how concave faces are cut, so the result serves for a mesh that moves. */
export function cutIntoParts(polygons: Polygons, positions: Float32Array, cut: Cut): TrianglePart[] {
  const seamed = cut.channels.filter(({ rate }) => rate !== 'point');
  const welding = seamed.length > 0 ? weld(polygons, seamed) : undefined;
  const parts = cutFaces(polygons, positions, welding?.vertices ?? polygons.corners, cut);
  const partOf = (indices: Uint32Array, vertices?: Uint32Array): TrianglePart => {
    if (!welding) return { indices, points: vertices };
    const corners = vertices?.map((vertex) => welding.firstCorners[vertex]) ?? welding.firstCorners;
    return { indices, corners, points: lookedUp(polygons.corners, corners) };
  };
  if (parts.length === 1) return [partOf(parts[0])];
  const renumbered = new Int32Array(welding?.firstCorners.length ?? polygons.pointCount).fill(-1);
  return parts.map((indices) => {
    const kept: number[] = [];
    for (let at = 0; at < indices.length; at++) {
      if (renumbered[indices[at]] < 0) renumbered[indices[at]] = kept.push(indices[at]) - 1;
      indices[at] = renumbered[indices[at]];
    }
    for (const vertex of kept) renumbered[vertex] = -1;
    return partOf(indices, Uint32Array.from(kept));
  });
}

/** Returns a function that gives a channel's values at the vertices of any part. */
export function vertexValues(polygons: Polygons, channel: Channel): (part: TrianglePart) => Float32Array {
  const { rate, size, values, indices } = channel;
  const byCorner = rate === 'point' ? undefined : valueIndices(polygons, channel);
  return ({ points, corners }) => {
    const [places, lookUp] = rate === 'point' ? [points, indices] : [corners, byCorner];
    if (places) return gather(values, size, lookUp ? lookedUp(lookUp, places) : places);
    if (lookUp) return gather(values, size, new Uint32Array(lookUp.subarray(0, polygons.pointCount)));
    return values.length === size * polygons.pointCount ? values : values.slice(0, size * polygons.pointCount);
  };
}
