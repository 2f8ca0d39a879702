// Where points of the world fall in a picture.
import { invert, transformDirection, transformPoint } from './matrix.ts';
import { intrinsicsOf, type Size } from './projection.ts';
import type { Camera, Vec3 } from './scene.ts';

/** In pixels from the top left corner. */
export type Pixel = [x: number, y: number];

export interface Projector {
  /** Undefined behind the camera. */
  point(world: Vec3): Pixel | undefined;
  /** Of what is infinitely far off that way. Undefined where no one pixel shows it. */
  direction(world: Vec3): Pixel | undefined;
  /** The way that the camera looks through this place. */
  directionAt(pixel: Pixel): Vec3;
}

export function projectorOf(camera: Camera, size: Size): Projector {
  const cameraFromWorld = invert(camera.worldFromCamera);
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const isPerspective = camera.projection.type === 'perspective';
  const project = ([x, y, z]: Vec3): Pixel | undefined => {
    const shrink = isPerspective ? -1 / z : 1;
    return z < 0 ? [cx + fx * x * shrink, cy - fy * y * shrink] : undefined;
  };
  return {
    point: (world) => project(transformPoint(cameraFromWorld, world)),
    direction: (world) => (isPerspective ? project(transformDirection(cameraFromWorld, world)) : undefined),
    directionAt: ([x, y]) =>
      transformDirection(camera.worldFromCamera, isPerspective ? [(x - cx) / fx, (cy - y) / fy, -1] : [0, 0, -1]),
  };
}
