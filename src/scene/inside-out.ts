// Finds a model whose outside is the back of its surfaces: a room, or a mesh that is wound the wrong way.
// Camera rays pass those surfaces and light does not, so a view from outside shows an unlit inside.
import { type Bounds, instanceBoxes, primitiveBounds } from './bounds.ts';
import { invert, transformPoint } from './matrix.ts';
import { stopsLightButNotCameras } from './outline.ts';
import { nearestCrossing, overlapsAt } from './probe.ts';
import type { Scene, Vec3 } from './scene.ts';

/** Where the probes cross each side of the bounds. They avoid the middle and the diagonals, where edges tend to lie. */
const SPOTS = [
  [0.47, 0.53],
  [0.29, 0.38],
  [0.62, 0.27],
  [0.73, 0.64],
  [0.36, 0.71],
];
/** An axis, and whether a probe starts at its upper end. The underside is not seen. */
const SIDES: [number, boolean][] = [
  [1, true],
  [0, true],
  [2, true],
  [0, false],
  [2, false],
];
/** Each probe visits every instance, and a scene of more than this is no single room. */
const MAX_INSTANCES = 10_000;

/** What a segment meets first. The fraction of its length is 1 for nothing. */
export function firstMet(
  { instances, materials }: Scene,
  fromWorld: Vec3,
  toWorld: Vec3,
): { fraction: number; isBack: boolean } {
  let nearest = { fraction: 1, isBack: false };
  const boxes = instanceBoxes(instances);
  const low = fromWorld.map((value, axis) => Math.min(value, toWorld[axis]));
  const high = fromWorld.map((value, axis) => Math.max(value, toWorld[axis]));
  for (let index = 0; index < instances.length; index++) {
    if (!overlapsAt(boxes, 6 * index, low, high)) continue;
    const { mesh, worldFromObject } = instances[index];
    const objectFromWorld = invert(worldFromObject);
    const [from, to] = [transformPoint(objectFromWorld, fromWorld), transformPoint(objectFromWorld, toWorld)];
    for (const primitive of mesh.primitives) {
      const { min, max } = primitiveBounds(primitive);
      const isApart = (value: number, axis: number): boolean =>
        Math.max(value, to[axis]) < min[axis] || Math.min(value, to[axis]) > max[axis];
      const crossing = primitive.outline || from.some(isApart) ? undefined : nearestCrossing(primitive, from, to);
      if (!crossing || crossing.fraction > nearest.fraction) continue;
      const isBack = !crossing.front && stopsLightButNotCameras(materials[primitive.material]);
      // A sheet may be made of two faces that lie back to back.
      nearest = {
        fraction: crossing.fraction,
        isBack: isBack && (crossing.fraction < nearest.fraction || nearest.isBack),
      };
    }
  }
  return nearest;
}

/** Whether, from above and from each side, most of what one first meets is the back of such a surface. */
export function isInsideOut(scene: Scene, { min, max }: Bounds): boolean {
  if (scene.instances.length > MAX_INSTANCES) return false;
  const pointAt = (axis: number, shares: number[]): Vec3 =>
    min.map((low, at) => low + (max[at] - low) * shares[(at + 3 - axis) % 3]) as Vec3;
  const isWalled = ([axis, fromAbove]: [number, boolean]): boolean => {
    const [start, end] = fromAbove ? [1.1, 0] : [-0.1, 1];
    const backs = SPOTS.filter(
      (spot) => firstMet(scene, pointAt(axis, [start, ...spot]), pointAt(axis, [end, ...spot])).isBack,
    );
    return 2 * backs.length > SPOTS.length;
  };
  // Light falls into a room without a ceiling, whereas one wall of windows leaves most of it dark.
  return isWalled(SIDES[0]) && SIDES.slice(1).filter(isWalled).length >= 3;
}
