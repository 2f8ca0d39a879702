// Takes a scene's places into the recentred world, where f32 is precise.
import { meshBounds, transformBounds } from '../scene/bounds.ts';
import { subtract } from '../scene/matrix.ts';
import type { Instance, Lamp, Matrix4, Mesh, Vec3 } from '../scene/scene.ts';
import { elementCount } from '../scene/strands.ts';

const weightOf = ({ primitives }: Mesh): number =>
  primitives.reduce((sum, { indices, strands }) => sum + (strands ? elementCount(strands) : indices.length / 3), 0);

/** The median of the instances' centres, weighted by triangles: a far-off stray does not move it. */
export function findOrigin(instances: readonly Instance[]): Vec3 {
  const boxes = instances.flatMap(({ mesh, worldFromObject }) => {
    const bounds = meshBounds(mesh);
    return bounds ? { ...transformBounds(worldFromObject, bounds), weight: weightOf(mesh) } : [];
  });
  const half = boxes.reduce((sum, { weight }) => sum + weight / 2, 0);
  const median = (axis: number): number => {
    const centres = boxes.map(({ min, max, weight }) => ({ at: (min[axis] + max[axis]) / 2, weight }));
    let below = 0;
    for (const { at, weight } of centres.sort((a, b) => a.at - b.at)) {
      below += weight;
      if (below >= half) return at;
    }
    return 0;
  };
  return [median(0), median(1), median(2)];
}

export function recentred(matrix: Matrix4, originWorld: Vec3): number[] {
  return Array.from(matrix, (value, index) => (index >= 12 && index < 15 ? value - originWorld[index - 12] : value));
}

export function recentredLamp(lamp: Lamp, originWorld: Vec3): Lamp {
  if (!('positionWorld' in lamp)) return lamp;
  const motion = lamp.motion?.map((key) => recentredLamp(key, originWorld));
  return { ...lamp, positionWorld: subtract(lamp.positionWorld, originWorld), motion };
}

const ROW_ORDER = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14];

/** As the kernels' `Affine`. */
export const matrixRows = (m: Matrix4): number[] => ROW_ORDER.map((at) => m[at]);
