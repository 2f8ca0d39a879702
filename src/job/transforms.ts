// Cameras as NeRF's transforms.json, with the fields that Instant NGP and Nerfstudio added.
import * as z from 'zod/mini';
import { InputError, type Warn } from '../platform/errors.ts';
import { compose, invert, multiply } from '../scene/matrix.ts';
import { intrinsicsOf, type Size } from '../scene/projection.ts';
import type { Camera, Matrix4 } from '../scene/scene.ts';
import type { JobCamera } from './job.ts';
import { readJson } from './read.ts';
import { MAX_SIDE_PIXELS, pose } from './schema.ts';
import { anyNumber, checkValue, numberAbove, optional, positive, wholeNumber } from './values.ts';

const angle = numberAbove(0, 3.14, 'an angle in radians, below pi');
const side = wholeNumber(1, MAX_SIDE_PIXELS);
const DISTORTION = { k1: anyNumber, k2: anyNumber, k3: anyNumber, k4: anyNumber, p1: anyNumber, p2: anyNumber };

/** The names of COLMAP and Nerfstudio for cameras that are pinholes but for their distortion. */
const PINHOLE_MODELS = ['PINHOLE', 'SIMPLE_PINHOLE', 'SIMPLE_RADIAL', 'RADIAL', 'OPENCV', 'FULL_OPENCV', 'PERSPECTIVE'];

const isFisheye = (model: string): boolean => /FISHEYE|^FOV$/.test(model);
const PANORAMA_MODEL = 'EQUIRECTANGULAR';

/** At the top for every frame, or in a frame for that one. */
const lensFields = optional({
  camera_angle_x: angle,
  camera_angle_y: angle,
  fl_x: positive,
  fl_y: positive,
  cx: anyNumber,
  cy: anyNumber,
  w: side,
  h: side,
  ortho_height: positive,
  camera_model: z.string('a name such as "OPENCV"'),
  is_fisheye: z.boolean('true or false'),
  ...DISTORTION,
});

const FRAMES = 'a list of frames';
const transformsSchema = z.object(
  {
    ...lensFields,
    frames: z
      .array(z.object({ ...lensFields, transform_matrix: pose }, 'a frame'), FRAMES)
      .check(z.minLength(1, FRAMES)),
  },
  'an object with "frames"',
);

export interface Transforms {
  /** Of the first frame, where the file gives one. */
  size?: Size;
  /** The cameras for pictures of any size. */
  cameras(size: Size): JobCamera[];
}

export async function readTransforms(file: string, warn: Warn): Promise<Transforms> {
  const { frames: own, ...shared } = checkValue(transformsSchema, await readJson(file), { file });
  const frames = own.map((frame) => ({ ...shared, ...frame }));
  const models = frames.map(({ camera_model = 'PINHOLE', is_fisheye }) =>
    is_fisheye ? 'FISHEYE' : camera_model.toUpperCase(),
  );
  const other = models.findIndex((model) => ![...PINHOLE_MODELS, PANORAMA_MODEL].includes(model) && !isFisheye(model));
  if (other >= 0) {
    const place = own[other].camera_model ? `frames[${other}].camera_model` : 'camera_model';
    const problem = `${JSON.stringify(frames[other].camera_model)} is not a camera model that splitray reads`;
    throw new InputError({ file, place, problem, remedy: 'Convert the data set to PINHOLE or OPENCV cameras' });
  }
  const fisheye = models.find(isFisheye);
  if (fisheye) warn(`${file}: the camera model ${fisheye} is rendered as a pinhole of the same focal length.`);
  if (frames.some((frame) => frame.k1 || frame.k2 || frame.k3 || frame.k4 || frame.p1 || frame.p2)) {
    warn(`${file}: lens distortion is not rendered.`);
  }
  const cameras = (size: Size): JobCamera[] =>
    frames.map((frame, index) => {
      const { w = size.width, h = size.height, cx = w / 2, cy = h / 2, transform_matrix } = frame;
      if (models[index] === PANORAMA_MODEL) return { pose: transform_matrix, projection: 'equirectangular' };
      const [scaleX, scaleY] = [size.width / w, size.height / h];
      const placed = { pose: transform_matrix, cx: cx * scaleX, cy: cy * scaleY };
      if (frame.ortho_height) return { ...placed, orthoHeight: frame.ortho_height };
      const focal = (pixels: number, radians?: number): number | undefined =>
        radians && pixels / 2 / Math.tan(radians / 2);
      const givenY = frame.fl_y ?? frame.fl_x ?? focal(h, frame.camera_angle_y);
      const fx = frame.fl_x ?? focal(w, frame.camera_angle_x) ?? givenY;
      if (!fx) {
        const problem = 'it has no focal length';
        throw new InputError({ file, place: `frames[${index}]`, problem, remedy: 'Give camera_angle_x or fl_x' });
      }
      return { ...placed, fx: fx * scaleX, fy: (givenY ?? fx) * scaleY };
    });
  const { w, h } = frames[0];
  return { size: w && h ? { width: w, height: h } : undefined, cameras };
}

function rows(matrix: Matrix4): number[][] {
  return [0, 1, 2, 3].map((row) => [0, 4, 8, 12].map((at) => matrix[at + row]));
}

/** OpenCV's camera looks along +Z with +Y down. */
const OPENCV_FROM_CAMERA = compose([0, 0, 0], [0, 0, 0, 1], [1, -1, -1]);

function describeLens(camera: Camera, size: Size): object {
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const picture = { cx, cy, w: size.width, h: size.height };
  if (camera.projection.type === 'orthographic') return { ortho_height: camera.projection.height, ...picture };
  if (camera.projection.type === 'equirectangular') {
    // Nerfstudio's focal lengths for it are the pixels in half a turn.
    return { camera_model: PANORAMA_MODEL, fl_x: size.width / 2, fl_y: size.height, ...picture };
  }
  return {
    camera_angle_x: 2 * Math.atan(size.width / 2 / fx),
    camera_angle_y: camera.projection.fovYRadians,
    fl_x: fx,
    fl_y: fy,
    ...picture,
    K: [
      [fx, 0, cx],
      [0, fy, cy],
      [0, 0, 1],
    ],
  };
}

export interface TransformsFrame {
  /** From the folder of the transforms.json. */
  path: string;
  /** Likewise, for the passes that have files of their own. */
  passPaths?: Record<string, string>;
  camera: Camera;
  time: number;
  variant?: string;
}

export function describeTransforms(frames: TransformsFrame[], size: Size): object {
  const lenses = frames.map(({ camera }) => describeLens(camera, size));
  const oneLens = new Set(lenses.map((lens) => JSON.stringify(lens))).size === 1;
  return {
    ...(oneLens ? lenses[0] : {}),
    frames: frames.map(({ path, passPaths, camera, time, variant }, index) => ({
      file_path: path,
      pass_paths: passPaths,
      time,
      variant,
      ...lenses[index],
      transform_matrix: rows(camera.worldFromCamera),
      world_to_camera: rows(multiply(OPENCV_FROM_CAMERA, invert(camera.worldFromCamera))),
    })),
  };
}
