// What lies next to what, in a list of triangles that share no vertices.
import type { Sheet } from './sheet.ts';

/** Values of which each row has `size`. */
export type Column = [values: Float32Array | Uint32Array, size: number];

/** For each row, the first that has the same values in every column. */
export function firstAlike(count: number, ...columns: Column[]): Uint32Array {
  const stride = columns.reduce((sum, [, size]) => sum + size, 0);
  const words = new Int32Array(stride * count);
  let offset = 0;
  for (const [values, size] of columns) {
    const target = values instanceof Float32Array ? new Float32Array(words.buffer) : words;
    for (let row = 0, from = 0; row < count; row++) {
      // Adding 0 turns -0 into 0.
      for (let at = 0; at < size; at++) target[stride * row + offset + at] = values[from++] + 0;
    }
    offset += size;
  }
  const shift = Math.clz32(2 * count + 1);
  const slots = new Int32Array(2 ** (32 - shift)).fill(-1);
  const firsts = new Uint32Array(count);
  for (let row = 0; row < count; row++) {
    let hash = 0;
    for (let at = 0; at < stride; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ words[stride * row + at], 0x9e3779b1);
    let slot = hash >>> shift;
    for (; slots[slot] >= 0; slot = (slot + 1) & (slots.length - 1)) {
      let at = 0;
      while (at < stride && words[stride * row + at] === words[stride * slots[slot] + at]) at++;
      if (at === stride) break;
    }
    if (slots[slot] < 0) slots[slot] = row;
    firsts[row] = slots[slot];
  }
  return firsts;
}

/** An edge has the number of the corner at which it starts. */
export const endOf = (edge: number): number => (edge % 3 === 2 ? edge - 2 : edge + 1);

export interface Adjacency {
  /** For each corner, the first in the same place. */
  points: Uint32Array;
  /** For each edge, the next between the same two points, round in a ring. */
  rings: Uint32Array;
}

export function adjacencyOf({ positions, count }: Sheet): Adjacency {
  const points = firstAlike(3 * count, [positions, 3]);
  const ends = new Uint32Array(6 * count);
  for (let edge = 0; edge < 3 * count; edge++) {
    ends[2 * edge] = Math.min(points[edge], points[endOf(edge)]);
    ends[2 * edge + 1] = Math.max(points[edge], points[endOf(edge)]);
  }
  const rings = firstAlike(3 * count, [ends, 2]);
  for (let edge = 0; edge < rings.length; edge++) {
    const first = rings[edge];
    rings[edge] = rings[first];
    rings[first] = edge;
  }
  return { points, rings };
}

export interface Charts {
  /** By triangle. */
  labels: Int32Array;
  count: number;
}

/** The islands of triangles that hang together both in the world and in the map. */
export function chartsOf({ points }: Adjacency, uvs: Float32Array): Charts {
  const alike = firstAlike(points.length, [points, 1], [uvs, 2]);
  const roots = new Int32Array(points.length / 3).map((_, triangle) => triangle);
  const rootOf = (triangle: number): number => {
    let at = triangle;
    for (; roots[at] !== at; at = roots[at]) roots[at] = roots[roots[at]];
    return at;
  };
  for (let corner = 0; corner < alike.length; corner++) {
    const [own, other] = [rootOf(Math.floor(corner / 3)), rootOf(Math.floor(alike[corner] / 3))];
    roots[Math.max(own, other)] = Math.min(own, other);
  }
  const labels = new Int32Array(roots.length);
  let count = 0;
  for (let triangle = 0; triangle < labels.length; triangle++) {
    labels[triangle] = roots[triangle] === triangle ? count++ : labels[rootOf(triangle)];
  }
  return { labels, count };
}

/** Gives corners that differ in a column vertices of their own. `corners` has one corner of each new vertex. */
export function splitVertices(
  indices: Uint32Array,
  ...columns: Column[]
): { indices: Uint32Array; corners: Uint32Array } {
  const split = firstAlike(indices.length, [indices, 1], ...columns);
  const corners: number[] = [];
  for (let corner = 0; corner < split.length; corner++) {
    split[corner] = split[corner] === corner ? corners.push(corner) - 1 : split[split[corner]];
  }
  return { indices: split, corners: Uint32Array.from(corners) };
}
