import * as z from 'zod/mini';
import { cross, dot, normalize } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';
import { bakeField } from './bake.ts';
import { DATASET_FIELDS } from './dataset.ts';
import { groundField } from './grounds.ts';
import { apart, elevation, lightsField, skyField, whiteBalanceField } from './lights.ts';
import { PASS_NAMES } from './passes.ts';
import { STAGING_FIELDS, variantsField } from './staging.ts';
import {
  anyNumber,
  boolean,
  COLOR,
  color,
  colorOr,
  direction,
  fields,
  fileName,
  name,
  nonNegative,
  numberAbove,
  numberFrom,
  oneOf,
  optional,
  positive,
  textLike,
  vector,
  wholeNumber,
} from './values.ts';

export const MAX_SIDE_PIXELS = 65_536;
export const MAX_PICTURES = 1_000_000;
export const DEFAULT_FILL = 0.8;

const nameOrIndex = z.union([wholeNumber(0, 2 ** 31), name], 'a name or an index');

/** Three perpendicular axes of one length and the right hand, with room for numbers that were rounded. */
function isRigid(rows: number[][]): boolean {
  if (rows.length !== 4 || rows.some((row) => row.length !== 4)) return false;
  const [x, y, z] = [0, 1, 2].map((axis): Vec3 => normalize([rows[0][axis], rows[1][axis], rows[2][axis]]));
  const affine = rows[3].every((value, at) => Math.abs(value - (at === 3 ? 1 : 0)) < 1e-4);
  return affine && dot(cross(x, y), z) > 0.999;
}

const POSE = 'four rows of four numbers that turn and move the camera, the last being 0, 0, 0, 1';
export const pose = z.array(z.array(anyNumber, POSE), POSE).check(z.refine(isRigid, POSE));

export const CAMERA_FIELDS = {
  name,
  position: vector,
  target: vector,
  up: direction,
  projection: oneOf('perspective', 'equirectangular'),
  level: boolean,
  fov: numberAbove(0, 179.9, 'degrees above 0 and below 180'),
  orthoHeight: positive,
  apertureRadius: nonNegative,
  focusDistance: positive,
  pose,
  fx: positive,
  fy: positive,
  cx: anyNumber,
  cy: anyNumber,
};

export const ENVIRONMENT_FIELDS = { color, file: fileName, intensity: nonNegative, rotation: anyNumber };

export const FOG_FIELDS = { density: nonNegative, color, anisotropy: numberFrom(-0.99, 0.99), radius: positive };

const FRAMING_FIELDS = {
  orbit: z.tuple([anyNumber, elevation], 'an azimuth and an elevation in degrees'),
  fill: numberFrom(0.01, 10),
};

const camera = fields(optional(CAMERA_FIELDS), 'a camera').check(apart);
const listedCamera = fields(optional({ ...CAMERA_FIELDS, ...FRAMING_FIELDS }), 'a camera').check(apart);

/** Every field but `version` and `scene`. */
export const JOB_FIELDS = {
  extends: z.union([fileName, z.array(fileName)], 'a job file, or a list of them'),
  ...STAGING_FIELDS,
  variants: variantsField,

  gltfScene: nameOrIndex,
  variant: z.union([name, z.array(name).check(z.minLength(1, 'some names'))], 'a name, a list of names or "all"'),
  normalize: boolean,
  maxTextureSize: wholeNumber(1, 65_536),
  up: oneOf('y', 'z'),
  smooth: numberFrom(0, 180, 'degrees from 0 to 180'),
  backfaces: oneOf('cull', 'show'),
  pointRadius: positive,
  lineRadius: positive,

  animation: nameOrIndex,
  time: anyNumber,
  shutter: nonNegative,
  frames: z.union(
    [wholeNumber(1, MAX_PICTURES), textLike(/^(all|\d{1,9}-\d{1,9})$/, 'a count, a range such as "0-47", or "all"')],
    'a count, a range such as "0-47", or "all"',
  ),
  fps: positive,

  camera: z.union([oneOf('auto'), camera], '"auto" or a camera'),
  gltfCamera: nameOrIndex,
  ...FRAMING_FIELDS,
  turntable: wholeNumber(1, MAX_PICTURES),
  views: textLike(/^(sphere|hemisphere|random):[1-9]\d{0,5}$/, '"sphere:N", "hemisphere:N" or "random:N"'),
  cameras: z.union(
    [z.array(listedCamera).check(z.minLength(1, 'at least one camera')), fileName],
    'a list of cameras or the name of a transforms.json',
  ),

  environment: fields(optional(ENVIRONMENT_FIELDS), 'an object with a "color" or a "file"'),
  rig: oneOf('studio', 'soft', 'dramatic', 'daylight', 'sunset', 'none'),
  sky: skyField,
  lights: lightsField,
  fileLights: boolean,
  background: colorOr(`"environment", "transparent" or ${COLOR}`, 'environment', 'transparent'),
  backplate: fileName,
  ground: groundField,
  fog: fields(optional(FOG_FIELDS), 'an object, such as {} or {"density": 0.1}'),

  width: wholeNumber(1, MAX_SIDE_PIXELS),
  height: wholeNumber(1, MAX_SIDE_PIXELS),
  samples: wholeNumber(1, 2 ** 24 - 1),
  seed: wholeNumber(0, 2 ** 32 - 1),
  maxBounces: wholeNumber(0, 255),
  filter: oneOf('box', 'gaussian'),
  clamp: nonNegative,
  noiseThreshold: numberFrom(0, 1),
  windows: boolean,
  caustics: boolean,
  guiding: boolean,
  timeLimit: positive,
  denoise: boolean,

  exposure: z.union([numberFrom(-64, 64), oneOf('auto')], 'stops from -64 to 64, or "auto"'),
  whiteBalance: whiteBalanceField,
  toneMap: oneOf('neutral', 'agx', 'aces', 'reinhard', 'cineon', 'none'),
  bitDepth: oneOf(8, 16, 32),
  quality: wholeNumber(1, 100),
  passes: z.union([oneOf('all'), z.array(oneOf(...PASS_NAMES))], 'a list of passes, or "all"'),
  bake: bakeField,
  ...DATASET_FIELDS,
};

export const jobSchema = fields(
  optional({ scene: fileName, $schema: name, version: oneOf(1), ...JOB_FIELDS }),
  'a job, such as {"scene": "model.glb"}',
);
