import earcut from 'earcut';
import type { Geometry } from '../../scene/vertices.ts';

/** Writes twice the area vector of the triangle whose corners start at `first`. */
export function areaVector({ positions: p, indices }: Geometry, first: number, out: Float64Array): void {
  const a = 3 * indices[first];
  const b = 3 * indices[first + 1];
  const c = 3 * indices[first + 2];
  for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
    out[axis] = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
  }
}

/** Gives normals a length of 1. One that has no direction becomes zero, which means flat. */
export function normalizeAll(normals: Float32Array): Float32Array {
  for (let at = 0; at < normals.length; at += 3) {
    const length = Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2);
    for (let to = at; to < at + 3; to++) normals[to] = length > 0 && length < Infinity ? normals[to] / length : 0;
  }
  return normals;
}

const TRIANGLE = [0, 1, 2];
const QUAD = [0, 1, 2, 0, 2, 3];

/** Triangles that all touch a corner that is not finite, so that the whole polygon is left out. */
function fanFromNowhere(positions: ArrayLike<number>, vertices: ArrayLike<number>): number[] {
  const isLost = (vertex: number): boolean => [0, 1, 2].some((axis) => !Number.isFinite(positions[3 * vertex + axis]));
  const hub = Math.max(Array.from(vertices).findIndex(isLost), 0);
  const after = (steps: number): number => (hub + steps) % vertices.length;
  return Array.from({ length: vertices.length - 2 }, (_, at) => [hub, after(at + 1), after(at + 2)]).flat();
}

/** A polygon's corners from the least of them, toward the lesser of its neighbours. */
function canonicalOrder(p: ArrayLike<number>, vertices: ArrayLike<number>): number[] {
  const count = vertices.length;
  const isLess = (first: number, second: number): boolean => {
    const [a, b] = [3 * vertices[first % count], 3 * vertices[second % count]];
    return (p[a] - p[b] || p[a + 1] - p[b + 1] || p[a + 2] - p[b + 2]) < 0;
  };
  let least = 0;
  for (let corner = 1; corner < count; corner++) if (isLess(corner, least)) least = corner;
  const step = isLess(least + 1, least + count - 1) ? 1 : count - 1;
  return Array.from({ length: count }, (_, at) => (least + step * at) % count);
}

/** Triangles that cover a polygon, convex or not, and wind as it does. They index `vertices`, its corners. */
export function triangulate(positions: ArrayLike<number>, vertices: ArrayLike<number>): readonly number[] {
  const count = vertices.length;
  if (count < 4) return count === 3 ? TRIANGLE : [];
  // Newell's normal picks the plane in which the polygon is largest.
  const origin = 3 * vertices[0];
  const normal = [0, 0, 0];
  for (let corner = 1; corner + 1 < count; corner++) {
    const a = 3 * vertices[corner];
    const b = 3 * vertices[corner + 1];
    for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
      normal[axis] +=
        (positions[a + u] - positions[origin + u]) * (positions[b + v] - positions[origin + v]) -
        (positions[a + v] - positions[origin + v]) * (positions[b + u] - positions[origin + u]);
    }
  }
  if (!Number.isFinite(normal[0] + normal[1] + normal[2])) return fanFromNowhere(positions, vertices);
  let axis = Math.abs(normal[1]) > Math.abs(normal[0]) ? 1 : 0;
  if (Math.abs(normal[2]) > Math.abs(normal[axis])) axis = 2;
  const flat: number[] = [];
  for (let corner = 0; corner < count; corner++) {
    const at = 3 * vertices[corner];
    flat.push(positions[at + ((axis + 1) % 3)], Math.sign(normal[axis]) * positions[at + ((axis + 2) % 3)]);
  }
  const turn = (a: number, b: number, c: number): number =>
    (flat[2 * b] - flat[2 * a]) * (flat[2 * c + 1] - flat[2 * a + 1]) -
    (flat[2 * b + 1] - flat[2 * a + 1]) * (flat[2 * c] - flat[2 * a]);
  if (count === 4 && turn(0, 1, 2) >= 0 && turn(0, 2, 3) >= 0) return QUAD;
  // A face and its twin on the back must be cut alike, wherever each starts and whichever way it runs.
  const order = canonicalOrder(positions, vertices);
  const side = Math.sign(normal[axis]);
  const corners = earcut(order.flatMap((at) => [flat[2 * at], side * flat[2 * at + 1]])).map((at) => order[at]);
  for (let at = 0; at < corners.length; at += 3) {
    if (turn(corners[at], corners[at + 1], corners[at + 2]) < 0)
      [corners[at], corners[at + 1]] = [corners[at + 1], corners[at]];
  }
  return corners;
}
