import type { GroundObject } from '../job/grounds.ts';
import { InputError } from '../platform/errors.ts';
import { subtract } from '../scene/matrix.ts';
import { type Edges, projectedEdges, type Size } from '../scene/projection.ts';
import type { Camera, Ground, Vec3 } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

/** In the model's radii. */
const FAR_FADE = { start: 8, end: 16 };
const DOME = { height: 2, radius: 12 };
const MIRROR = { strength: 0.25, roughness: 0.15 };

/** A hair below the model, so that a floor does not fight with a flat underside. */
export function floorCentre({ min, center, radius }: Hull): Vec3 {
  return [center[0], min[1] - 1e-4 * radius, center[2]];
}

/** A floor that takes the whole shadow beneath the model, and less and less of it farther out. */
export function groundUnder(hull: Hull): Ground {
  const { points, min, max, center, radius } = hull;
  const footprint = points.reduce((most, [x, , z]) => Math.max(most, Math.hypot(x - center[0], z - center[2])), 0);
  const height = subtract(max, min)[1];
  return {
    centerWorld: floorCentre(hull),
    fadeStartRadius: 0.35 * footprint,
    fadeEndRadius: 1.3 * footprint + 0.35 * height + 1e-3 * radius,
  };
}

/** The unseen floor that a job asks for. In a `landscape`, shadows are as long as they come. */
export function floorOf(ground: GroundObject, hull: () => Hull, landscape: boolean): Ground | undefined {
  if (ground.type === 'none' || ground.type === 'sweep') return undefined;
  const { radius } = hull();
  const far = { fadeStartRadius: FAR_FADE.start * radius, fadeEndRadius: FAR_FADE.end * radius };
  const floor = { ...groundUnder(hull()), ...((landscape || ground.type === 'projected') && far) };
  if (ground.type === 'reflection') {
    const { strength = MIRROR.strength, roughness = MIRROR.roughness } = ground;
    return { ...floor, mirror: { strength, roughness, ...far } };
  }
  if (ground.type !== 'projected') return floor;
  const height = ground.height ?? Math.min(DOME.height * radius, (ground.radius ?? Infinity) / 2);
  const dome = {
    height,
    radius: ground.radius ?? Math.max(DOME.radius * radius, (DOME.radius / DOME.height) * height),
  };
  if (dome.radius > height) return { ...floor, dome };
  const problem = 'the dome does not reach the ground';
  throw new InputError({ place: 'ground.radius', problem, remedy: 'Make it larger than the height' });
}

const WIDEST_FADE = 0.25;

/**
 * How many pixels in from each edge of the picture the shadow may be faded out. No round floor both holds a long
 * model's shadow and stays inside the frame; but outside the model's outline, alpha is shadow and nothing else.
 */
export function shadowMargins(hull: Hull, camera: Camera, size: Size): Edges | undefined {
  const model = projectedEdges(hull.points, camera, size);
  if (!model) return undefined;
  // The pixel filter and the hull's coarseness both reach a little past the projected points.
  const slack = 2 + Math.max(model.right - model.left, model.bottom - model.top) / 64;
  const margin = (room: number, side: number): number => Math.max(0, Math.min(room - slack, WIDEST_FADE * side));
  return {
    left: margin(model.left, size.width),
    top: margin(model.top, size.height),
    right: margin(size.width - model.right, size.width),
    bottom: margin(size.height - model.bottom, size.height),
  };
}
