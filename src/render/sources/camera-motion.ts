// The keys of kernels/sources/camera_motion.wesl.
import { MOST_CAMERA_SPANS } from '../../kernels/generated/layouts.ts';
import { matrixRows, recentred } from '../../pack/placing.ts';
import { compose, invert, multiply } from '../../scene/matrix.ts';
import type { Camera, Vec3 } from '../../scene/scene.ts';

function spanOf({ projection }: Camera): number {
  if (projection.type === 'perspective') return Math.tan(projection.fovYRadians / 2);
  return 'height' in projection ? projection.height : 1;
}

/** Each key takes a ray of the camera as it starts to the same ray of the camera then. A zoom widens it. */
export function cameraKeys(camera: Camera, originWorld: Vec3): { motionSpans: number; motionKeys: number[] } {
  const { motion = [] } = camera;
  const stride = Math.ceil((motion.length - 1) / MOST_CAMERA_SPANS);
  const keys = motion.filter((_, key) => key % stride === 0);
  const cameraFromWorld = invert(recentred(camera.worldFromCamera, originWorld));
  const motionKeys = keys.flatMap((key) => {
    const zoom = spanOf(key) / spanOf(camera);
    const widened = multiply(
      recentred(key.worldFromCamera, originWorld),
      compose([0, 0, 0], [0, 0, 0, 1], [zoom, zoom, 1]),
    );
    return matrixRows(multiply(widened, cameraFromWorld));
  });
  return { motionSpans: Math.max(0, keys.length - 1), motionKeys };
}
