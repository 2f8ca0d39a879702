import { subtract } from '../scene/matrix.ts';
import { type Edges, projectedEdges, type Size } from '../scene/projection.ts';
import type { Camera, Ground } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

/** A floor that takes the whole shadow beneath the model, and less and less of it farther out. */
export function groundUnder({ points, min, max, center, radius }: Hull): Ground {
  const footprint = points.reduce((most, [x, , z]) => Math.max(most, Math.hypot(x - center[0], z - center[2])), 0);
  const height = subtract(max, min)[1];
  return {
    // A hair below, so that it does not fight with a flat underside.
    centerWorld: [center[0], min[1] - 1e-4 * radius, center[2]],
    fadeStartRadius: 0.35 * footprint,
    fadeEndRadius: 1.3 * footprint + 0.35 * height + 1e-3 * radius,
  };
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
