// Where points of the world fall in a picture.
import { invert, transformDirection, transformPoint } from './matrix.ts';
import { intrinsicsOf, type Size } from './projection.ts';
import type { Camera, Vec3 } from './scene.ts';

/** In pixels from the top left corner. */
export type Pixel = [x: number, y: number];

export interface Projector {
  /** Undefined behind a camera that is no panorama. */
  point(world: Vec3): Pixel | undefined;
  /** Of what is infinitely far off that way. Undefined where no one pixel shows it. */
  direction(world: Vec3): Pixel | undefined;
  /** The way that the camera looks through this place. */
  directionAt(pixel: Pixel): Vec3;
}

export function projectorOf(camera: Camera, size: Size): Projector {
  const cameraFromWorld = invert(camera.worldFromCamera);
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const { type } = camera.projection;
  const isPerspective = type === 'perspective';
  const rayThrough = (right: number, up: number): Vec3 => {
    if (type !== 'equirectangular') return isPerspective ? [right, up, -1] : [0, 0, -1];
    return [Math.cos(up) * Math.sin(right), Math.sin(up), -Math.cos(up) * Math.cos(right)];
  };
  const project = ([x, y, z]: Vec3): Pixel | undefined => {
    if (type === 'equirectangular') return [cx + fx * Math.atan2(x, -z), cy - fy * Math.atan2(y, Math.hypot(x, z))];
    const shrink = isPerspective ? -1 / z : 1;
    return z < 0 ? [cx + fx * x * shrink, cy - fy * y * shrink] : undefined;
  };
  return {
    point: (world) => project(transformPoint(cameraFromWorld, world)),
    direction: (world) => (type !== 'orthographic' ? project(transformDirection(cameraFromWorld, world)) : undefined),
    directionAt: ([x, y]) => transformDirection(camera.worldFromCamera, rayThrough((x - cx) / fx, (cy - y) / fy)),
  };
}
