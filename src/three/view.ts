// The camera and the tone mapping, as a picture's settings.
import {
  ACESFilmicToneMapping,
  AgXToneMapping,
  type Camera,
  CineonToneMapping,
  LinearToneMapping,
  NeutralToneMapping,
  NoToneMapping,
  type OrthographicCamera,
  ReinhardToneMapping,
  type ToneMapping,
  type WebGLRenderer,
} from 'three';
import { InputError, type JobCamera, type PictureSettings } from '../api/browser.ts';
import { add, column, normalize, scale, type Warn } from '../api/internal-browser.ts';

export interface Size {
  width: number;
  height: number;
}

const TONE_MAPS: Partial<Record<ToneMapping, PictureSettings['toneMap']>> = {
  [NoToneMapping]: 'none',
  [LinearToneMapping]: 'none',
  [ReinhardToneMapping]: 'reinhard',
  [CineonToneMapping]: 'cineon',
  [ACESFilmicToneMapping]: 'aces',
  [AgXToneMapping]: 'agx',
  [NeutralToneMapping]: 'neutral',
};

const DARKEST_STOPS = -32;

export function toneOf(
  { toneMapping, toneMappingExposure }: Pick<WebGLRenderer, 'toneMapping' | 'toneMappingExposure'>,
  warn: Warn,
): Pick<PictureSettings, 'toneMap' | 'exposure'> {
  const toneMap = TONE_MAPS[toneMapping];
  if (!toneMap) warn("The renderer's custom tone mapping is traced as NeutralToneMapping.");
  const exposure = toneMapping === NoToneMapping ? 0 : Math.max(Math.log2(toneMappingExposure), DARKEST_STOPS);
  return { toneMap: toneMap ?? 'neutral', exposure };
}

/** A still copy of the camera for a picture of this size: as tall a view, and as wide as square pixels make it. */
export function fittedCamera(source: Camera, { width, height }: Size): Camera {
  if (!('isPerspectiveCamera' in source) && !('isOrthographicCamera' in source)) {
    const remedy = 'Use a PerspectiveCamera or an OrthographicCamera';
    throw new InputError({ place: 'camera', problem: `a ${source.type} cannot be traced`, remedy });
  }
  source.updateWorldMatrix(true, false);
  const camera = new (source.constructor as new () => Camera)().copy(source, false);
  camera.matrixWorldAutoUpdate = false;
  const p = camera.projectionMatrix.elements;
  const widening = (p[5] * height) / (p[0] * width);
  for (const cell of [0, 8, 12]) p[cell] *= widening;
  camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
  return camera;
}

/** Read from the projection matrix, so that `zoom`, `filmOffset` and `setViewOffset` all count. */
export function jobCameraOf(camera: Camera, { width, height }: Size): JobCamera {
  const p = camera.projectionMatrix.elements;
  const [right, up, back] = [0, 1, 2].map((axis) => normalize(column(camera.matrixWorld.elements, axis)));
  const position = column(camera.matrixWorld.elements, 3);
  const poseAt = (origin: number[]): number[][] => [
    ...[0, 1, 2].map((row) => [right[row], up[row], back[row], origin[row]]),
    [0, 0, 0, 1],
  ];
  const { isOrthographicCamera, near } = camera as OrthographicCamera;
  if (isOrthographicCamera) {
    // Its near plane often lies behind it.
    const offsets = [scale(right, -p[12] / p[0]), scale(up, -p[13] / p[5]), scale(back, -Math.min(near, 0))];
    return { pose: poseAt(offsets.reduce(add, position)), orthoHeight: 2 / p[5] };
  }
  const focal = (p[5] * height) / 2;
  return { pose: poseAt(position), fx: focal, fy: focal, cx: (width * (1 - p[8])) / 2, cy: (height * (1 + p[9])) / 2 };
}
