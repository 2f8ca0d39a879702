// Exact measures of placed meshes, which visit every vertex.
import { type Bounds, primitiveBounds, transformBounds } from './bounds.ts';
import { column, cross } from './matrix.ts';
import type { Matrix4, Placement, Primitive } from './scene.ts';

function widen(bounds: Bounds, axis: number, value: number): void {
  if (value < bounds.min[axis]) bounds.min[axis] = value;
  if (value > bounds.max[axis]) bounds.max[axis] = value;
}

function takeIn(bounds: Bounds, primitive: Primitive, m: Matrix4): void {
  const { positions: p, indices } = primitive;
  const box = transformBounds(m, primitiveBounds(primitive));
  for (let axis = 0; axis < 3; axis++) {
    // Most of a crowd lies inside the box of the rest.
    if (!(box.min[axis] < bounds.min[axis] || box.max[axis] > bounds.max[axis])) continue;
    if (indices.length === 0) for (const end of [box.min, box.max]) widen(bounds, axis, end[axis]);
    for (let corner = 0; corner < indices.length; corner++) {
      const at = 3 * indices[corner];
      widen(bounds, axis, m[axis] * p[at] + m[4 + axis] * p[at + 1] + m[8 + axis] * p[at + 2] + m[12 + axis]);
    }
  }
}

/** Undefined if they show nothing. */
export function exactBounds(instances: readonly Placement[]): Bounds | undefined {
  const bounds: Bounds = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
  for (const { mesh, worldFromObject } of instances) {
    for (const primitive of mesh.primitives) takeIn(bounds, primitive, worldFromObject);
  }
  return bounds.min[0] <= bounds.max[0] ? bounds : undefined;
}

function areaOf({ positions: p, indices }: Primitive, m: Matrix4): number {
  const [x, y, z] = [column(m, 0), column(m, 1), column(m, 2)];
  // Cofactors take a triangle's area vector into the world.
  const [cx, cy, cz] = [cross(y, z), cross(z, x), cross(x, y)];
  let twice = 0;
  for (let corner = 0; corner < indices.length; corner += 3) {
    const a = 3 * indices[corner];
    const b = 3 * indices[corner + 1];
    const c = 3 * indices[corner + 2];
    const nx = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    const ny = (p[b + 2] - p[a + 2]) * (p[c] - p[a]) - (p[b] - p[a]) * (p[c + 2] - p[a + 2]);
    const nz = (p[b] - p[a]) * (p[c + 1] - p[a + 1]) - (p[b + 1] - p[a + 1]) * (p[c] - p[a]);
    let squared = 0;
    for (let axis = 0; axis < 3; axis++) squared += (cx[axis] * nx + cy[axis] * ny + cz[axis] * nz) ** 2;
    twice += Math.sqrt(squared);
  }
  return twice / 2;
}

/** Of all their triangles, in the world. */
export function surfaceArea(instances: readonly Placement[]): number {
  let area = 0;
  for (const { mesh, worldFromObject } of instances) {
    for (const primitive of mesh.primitives) if (!primitive.isVolume) area += areaOf(primitive, worldFromObject);
  }
  return area;
}
