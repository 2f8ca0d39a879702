// The plane of kernels/geometry/section.wesl.
import { type Bounds, sceneBounds } from '../scene/bounds.ts';
import { dot, length, normalize, subtract } from '../scene/matrix.ts';
import type { Scene, Vec3 } from '../scene/scene.ts';

/** The plane is raised by this share of the scene's size, so that rounding does not cut what lies in it. */
const PLANE_MARGIN = 2e-6;

/** The unit normal, and the height above the plane of the recentred world's origin. */
export type Plane = [x: number, y: number, z: number, height: number];

export function sectionPlane(scene: Scene, originWorld: Vec3): Plane | undefined {
  if (!scene.section) return undefined;
  const normal = normalize(scene.section.normal);
  const bounds = sceneBounds(scene);
  const margin = bounds ? PLANE_MARGIN * length(subtract(bounds.max, bounds.min)) : 0;
  return [...normal, dot(normal, subtract(originWorld, scene.section.point)) - margin];
}

export function isWhollyCutAway(plane: Plane, { min, max }: Bounds): boolean {
  return min.reduce((height, low, axis) => height + plane[axis] * (plane[axis] > 0 ? low : max[axis]), plane[3]) > 0;
}
