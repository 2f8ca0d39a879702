// Moves of a job's camera that stands at a position and looks at a target.

import type { JobCamera, SceneInfo } from 'splitray';
import {
  add,
  column,
  degrees,
  dot,
  type FrameCamera,
  length,
  lookAt,
  orbitDirection,
  radians,
  type Size,
  scale,
  subtract,
  type Vec3,
} from '../api/internal-browser.ts';

export type PlacedCamera = JobCamera & { position: Vec3; target: Vec3 };

const STEEPEST_DEGREES = 89.5;
/** The nearest and farthest that the camera goes from its target, in the model's own size. */
const REACH = [1e-4, 1e3];

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

function axesOf({ position, target, up }: PlacedCamera): Vec3[] {
  const worldFromCamera = lookAt(position, target, up);
  return [0, 1, 2].map((axis) => column(worldFromCamera, axis));
}

export const distanceOf = ({ position, target }: PlacedCamera): number => length(subtract(position, target));

/** How far ahead of the camera a point is. */
export function depthOf(camera: PlacedCamera, point: Vec3): number {
  return dot(subtract(camera.position, point), axesOf(camera)[2]);
}

export function sizeOf(bounds: SceneInfo['bounds']): number {
  return (bounds && length(subtract(bounds.max, bounds.min))) || 1;
}

/** Drops the digits that no pixel shows, so that an exported job is easy to read. */
function tidy(camera: PlacedCamera): PlacedCamera {
  const decimals = clamp(6 - Math.floor(Math.log10(distanceOf(camera))), 0, 100);
  const round = (point: Vec3): Vec3 => point.map((value) => Number(value.toFixed(decimals))) as Vec3;
  return { ...camera, position: round(camera.position), target: round(camera.target) };
}

/** The same view as a frame's, with a target at the depth of the model's middle. */
export function placedFrom({ pose, ...lens }: FrameCamera, bounds: SceneInfo['bounds']): PlacedCamera {
  const [right, up, back, position] = [0, 1, 2, 3].map((at): Vec3 => [pose[0][at], pose[1][at], pose[2][at]]);
  const middle: Vec3 = bounds ? scale(add(bounds.min, bounds.max), 0.5) : [0, 0, 0];
  // A file's camera may stand inside the scene, with its middle behind.
  const distance = Math.max(dot(subtract(position, middle), back), sizeOf(bounds) / 8);
  const isLevel = Math.abs(right[1]) < 1e-6 && up[1] > 1e-3;
  const fov = lens.fov && Number(lens.fov.toPrecision(7));
  return tidy({ position, target: add(position, scale(back, -distance)), up: isLevel ? undefined : up, ...lens, fov });
}

/** Goes round the target, and levels a camera that leans. */
export function orbited(camera: PlacedCamera, acrossDegrees: number, upDegrees: number): PlacedCamera {
  const [right, , back] = axesOf(camera);
  const azimuth = degrees(Math.atan2(-right[2], right[0])) + acrossDegrees;
  const elevation = clamp(degrees(Math.asin(clamp(back[1], -1, 1))) + upDegrees, -STEEPEST_DEGREES, STEEPEST_DEGREES);
  const position = add(camera.target, scale(orbitDirection([azimuth, elevation]), distanceOf(camera)));
  return tidy({ ...camera, position, up: undefined });
}

/** Slides the camera by shares of the picture's height. */
export function panned(camera: PlacedCamera, across: number, upward: number, { height }: Size): PlacedCamera {
  const { orthoHeight, fy, fov = 30 } = camera;
  const span = orthoHeight ?? distanceOf(camera) * (fy ? height / fy : 2 * Math.tan(radians(fov) / 2));
  const [right, up] = axesOf(camera);
  const step = add(scale(right, across * span), scale(up, upward * span));
  return tidy({ ...camera, position: add(camera.position, step), target: add(camera.target, step) });
}

/** A factor below 1 comes closer. */
export function zoomed(camera: PlacedCamera, factor: number, modelSize: number): PlacedCamera {
  const within = (value: number): number => clamp(value * factor, REACH[0] * modelSize, REACH[1] * modelSize);
  if (camera.orthoHeight) return { ...camera, orthoHeight: within(camera.orthoHeight) };
  return tidy({ ...camera, position: add(camera.target, scale(axesOf(camera)[2], within(distanceOf(camera)))) });
}

/** Slides the camera until it looks at the point, which it then turns about. */
export function centeredOn(camera: PlacedCamera, point: Vec3): PlacedCamera {
  return tidy({ ...camera, target: point, position: add(point, scale(axesOf(camera)[2], depthOf(camera, point))) });
}

/** The same lens for a picture of another size. Only these fields count in pixels. */
export function rescaled<Camera extends JobCamera>(camera: Camera, from: Size, to: Size): Camera {
  const factor = to.height / from.height;
  const { fx, fy, cx, cy } = camera;
  const shifted = cx === undefined ? undefined : to.width / 2 + (cx - from.width / 2) * factor;
  return { ...camera, fx: fx && fx * factor, fy: fy && fy * factor, cx: shifted, cy: cy && cy * factor };
}
