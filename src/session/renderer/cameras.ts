import { determinant } from '../../scene/matrix.ts';
import { intrinsicsOf, opticsOf, type Size, shiftOf } from '../../scene/projection.ts';
import type { Camera } from '../../scene/scene.ts';
import { mirrored } from '../../stage/views.ts';
import type { FrameCamera } from '../renderer-types.ts';

/** In a job's terms. */
export function describeCamera(camera: Camera, size: Size): FrameCamera {
  const { projection, pixelAspect = 1, shift = [0, 0], lens } = camera;
  // A job's pose only turns and moves. Planning mirrors it for a left-handed scene.
  const { worldFromCamera } = determinant(camera.worldFromCamera) < 0 ? mirrored(camera) : camera;
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const pose = [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => worldFromCamera[4 * column + row]));
  const common = { pose, ...(shift.some((offset) => offset !== 0) && { cx, cy }), ...lens };
  if (projection.type === 'orthographic') return { ...common, orthoHeight: projection.height };
  if (projection.type === 'equirectangular') return { pose, projection: projection.type };
  return pixelAspect === 1 ? { ...common, fov: (projection.fovYRadians * 180) / Math.PI } : { ...common, fx, fy };
}

/** The camera whose whole picture is one pixel of this camera's. */
export function pixelCamera(camera: Camera, size: Size, x: number, y: number): Camera {
  const pixel = { width: 1, height: 1 };
  const { fx, fy, ...center } = intrinsicsOf(camera, size);
  const [cx, cy] = [center.cx - x, center.cy - y];
  if (camera.projection.type === 'perspective') return { ...camera, ...opticsOf({ fx, fy, cx, cy }, pixel) };
  const projection = { ...camera.projection, width: 1 / fx, height: 1 / fy };
  return { ...camera, projection, shift: shiftOf(cx, cy, pixel) };
}
