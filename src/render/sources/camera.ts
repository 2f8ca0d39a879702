// The host's side of kernels/sources/camera.wesl.
import { CameraSource } from '../../kernels/generated/layouts.ts';
import program from '../../kernels/generated/programs/camera.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import { column, subtract } from '../../scene/matrix.ts';
import type { RaySource, TraceSettings } from '../settings.ts';
import { cameraKeys } from './camera-motion.ts';

function planeFromPixel({ camera, width, height }: TraceSettings): number[] {
  const { projection, pixelAspect = 1, shift = [0, 0] } = camera;
  const planeHeight = projection.type === 'perspective' ? 2 * Math.tan(projection.fovYRadians / 2) : projection.height;
  const planeWidth =
    projection.type === 'equirectangular' ? projection.width : (planeHeight * pixelAspect * width) / height;
  return [planeWidth / width, -planeHeight / height, planeWidth * (shift[0] - 0.5), planeHeight * (shift[1] + 0.5)];
}

export const cameraSource: RaySource = {
  program,
  encode(settings, { arrangement }) {
    const { worldFromCamera, projection, lens } = settings.camera;
    return encodeStruct(CameraSource, {
      right: column(worldFromCamera, 0),
      up: column(worldFromCamera, 1),
      back: column(worldFromCamera, 2),
      position: subtract(column(worldFromCamera, 3), arrangement.originWorld),
      planeFromPixel: planeFromPixel(settings),
      isOrthographic: Number(projection.type === 'orthographic'),
      isPanoramic: Number(projection.type === 'equirectangular'),
      apertureRadius: lens?.apertureRadius ?? 0,
      focusDistance: lens?.focusDistance ?? 1,
      ...cameraKeys(settings.camera, arrangement.originWorld),
    });
  },
};
