// Takes a scene's places into the recentred world, where f32 is precise.
import { instanceBoxes } from '../scene/bounds.ts';
import { subtract } from '../scene/matrix.ts';
import type { Instance, Lamp, Matrix4, Mesh, Vec3 } from '../scene/scene.ts';
import { elementCount } from '../scene/strands.ts';

const weightOf = ({ primitives }: Mesh): number =>
  primitives.reduce((sum, { indices, strands }) => sum + (strands ? elementCount(strands) : indices.length / 3), 0);

/** The median of the instances' centres, weighted by triangles: a far-off stray does not move it. */
export function findOrigin(instances: readonly Instance[]): Vec3 {
  const boxes = instanceBoxes(instances);
  const weights = instances.map(({ mesh }) => weightOf(mesh));
  const solid = [...instances.keys()].filter((index) => boxes[6 * index] <= boxes[6 * index + 3]);
  const half = solid.reduce((sum, index) => sum + weights[index] / 2, 0);
  const median = (axis: number): number => {
    const centres = weights.map((_, index) => (boxes[6 * index + axis] + boxes[6 * index + 3 + axis]) / 2);
    let below = 0;
    for (const index of solid.sort((a, b) => centres[a] - centres[b])) {
      below += weights[index];
      if (below >= half) return centres[index];
    }
    return 0;
  };
  return [median(0), median(1), median(2)];
}

export function recentred(matrix: Matrix4, originWorld: Vec3): number[] {
  const moved = Array.from(matrix);
  for (let axis = 0; axis < 3; axis++) moved[12 + axis] -= originWorld[axis];
  return moved;
}

export function recentredLamp(lamp: Lamp, originWorld: Vec3): Lamp {
  if (!('positionWorld' in lamp)) return lamp;
  const motion = lamp.motion?.map((key) => recentredLamp(key, originWorld));
  return { ...lamp, positionWorld: subtract(lamp.positionWorld, originWorld), motion };
}

const ROW_ORDER = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14];

/** As the kernels' `Affine`. */
export const matrixRows = (m: Matrix4): number[] => ROW_ORDER.map((at) => m[at]);
