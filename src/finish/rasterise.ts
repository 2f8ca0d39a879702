// Which triangles of an instance lie over the centres of which pixels, seen or not.
import { invert, multiply } from '../scene/matrix.ts';
import { intrinsicsOf, type Size } from '../scene/projection.ts';
import type { Camera, Placement } from '../scene/scene.ts';

export interface Fragment {
  pixel: number;
  /** Along the camera's axis. */
  depth: number;
  primitive: number;
  /** The triangle's first position in the primitive's `indices`. */
  corner: number;
  weights: [number, number, number];
}

export const canRasterise = ({ projection: { type } }: Camera): boolean =>
  type === 'perspective' || type === 'orthographic';

/** For each vertex: x w, y w and w, where (x, y) is its place in the picture; and its depth. */
function homogeneous(positions: Float32Array, m: number[], camera: Camera, size: Size): Float64Array {
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const isPerspective = camera.projection.type === 'perspective';
  const placed = new Float64Array((positions.length / 3) * 4);
  for (let from = 0, to = 0; from < positions.length; from += 3, to += 4) {
    const along = (row: number): number =>
      m[row] * positions[from] + m[4 + row] * positions[from + 1] + m[8 + row] * positions[from + 2] + m[12 + row];
    const depth = -along(2);
    const w = isPerspective ? depth : 1;
    placed[to] = fx * along(0) + cx * w;
    placed[to + 1] = -fy * along(1) + cy * w;
    placed[to + 2] = w;
    placed[to + 3] = depth;
  }
  return placed;
}

/** In homogeneous coordinates (Olano and Greer, 1997), so that nothing is clipped. The fragment is only lent. */
export function rasterise(
  { mesh, worldFromObject }: Placement,
  camera: Camera,
  size: Size,
  visit: (fragment: Fragment) => void,
): void {
  const cameraFromObject = multiply(invert(camera.worldFromCamera), worldFromObject);
  const fragment: Fragment = { pixel: 0, depth: 0, primitive: 0, corner: 0, weights: [0, 0, 0] };
  const { weights } = fragment;
  const edges = new Float64Array(9);
  // Primitives often share their vertices.
  let known: { positions: Float32Array; v: Float64Array } | undefined;
  for (const [primitive, { positions, indices }] of mesh.primitives.entries()) {
    if (indices.length === 0) continue;
    if (known?.positions !== positions)
      known = { positions, v: homogeneous(positions, cameraFromObject, camera, size) };
    const { v } = known;
    const writeEdge = (to: number, p: number, q: number): void => {
      edges[to] = v[p + 1] * v[q + 2] - v[p + 2] * v[q + 1];
      edges[to + 1] = v[p + 2] * v[q] - v[p] * v[q + 2];
      edges[to + 2] = v[p] * v[q + 1] - v[p + 1] * v[q];
    };
    for (let corner = 0; corner < indices.length; corner += 3) {
      const a = 4 * indices[corner];
      const b = 4 * indices[corner + 1];
      const c = 4 * indices[corner + 2];
      if (v[a + 3] <= 0 && v[b + 3] <= 0 && v[c + 3] <= 0) continue;
      const isAhead = v[a + 2] > 0 && v[b + 2] > 0 && v[c + 2] > 0;
      const end = (pick: typeof Math.min, axis: number): number =>
        pick(v[a + axis] / v[a + 2], v[b + axis] / v[b + 2], v[c + axis] / v[c + 2]) - 0.5;
      const left = isAhead ? Math.max(0, Math.ceil(end(Math.min, 0))) : 0;
      const right = Math.min(size.width - 1, isAhead ? end(Math.max, 0) : Infinity);
      const top = isAhead ? Math.max(0, Math.ceil(end(Math.min, 1))) : 0;
      const bottom = Math.min(size.height - 1, isAhead ? end(Math.max, 1) : Infinity);
      if (left > right || top > bottom) continue;
      writeEdge(0, b, c);
      writeEdge(3, c, a);
      writeEdge(6, a, b);
      for (let y = top; y <= bottom; y++) {
        for (let x = left; x <= right; x++) {
          for (let at = 0; at < 3; at++)
            weights[at] = edges[3 * at] * (x + 0.5) + edges[3 * at + 1] * (y + 0.5) + edges[3 * at + 2];
          const total = weights[0] + weights[1] + weights[2];
          for (let at = 0; at < 3; at++) weights[at] /= total;
          fragment.depth = weights[0] * v[a + 3] + weights[1] * v[b + 3] + weights[2] * v[c + 3];
          if (!(weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 && fragment.depth > 0)) continue;
          fragment.pixel = y * size.width + x;
          fragment.primitive = primitive;
          fragment.corner = corner;
          visit(fragment);
        }
      }
    }
  }
}
