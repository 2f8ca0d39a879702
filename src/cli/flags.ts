import { Option } from 'commander';
import type * as z from 'zod/mini';
import { InputError, type Job } from '../api/index.ts';
import {
  BAKE_FIELDS,
  CAMERA_FIELDS,
  checkFields,
  checkPixelLimit,
  checkValue,
  ENVIRONMENT_FIELDS,
  FOG_FIELDS,
  JOB_FIELDS,
  type Limits,
  overrideJob,
  PASS_NAMES,
  SECTION_FIELDS,
  SKY_FIELDS,
} from '../api/internal.ts';
import { refuseBrokenJson } from './inline-json.ts';
import { limitsOf } from './limits.ts';

type Field =
  | keyof typeof JOB_FIELDS
  | `camera.${keyof typeof CAMERA_FIELDS}`
  | `environment.${keyof typeof ENVIRONMENT_FIELDS}`
  | `section.${keyof typeof SECTION_FIELDS}`
  | `sky.${keyof typeof SKY_FIELDS}`
  | `fog.${keyof typeof FOG_FIELDS}`;

/** The form of each flag's value, and its help. A switch has no value, and `--no-` turns it off. */
type Flags = Partial<Record<Field, [value: string, help: string]>>;

const GROUPS = {
  Picture: {
    width: ['pixels', 'width alone'],
    height: ['pixels', 'height alone'],
    background: ['what', 'environment, transparent or a colour such as "#fff"'],
    backplate: ['file', 'a photograph as the background'],
    ground: ['kind|json', 'shadow, reflection, sweep, projected or none'],
    exposure: ['stops', 'a number, or auto'],
    whiteBalance: ['kelvin|colour', 'the light that comes out white'],
    toneMap: ['curve', 'neutral (default), agx, aces, reinhard, cineon or none'],
    bitDepth: ['bits', '8 or 16 for PNG, 16 or 32 for EXR'],
    quality: ['1-100', 'for JPEG and WebP'],
    bake: ['map|json', "a map of the model's surface in place of a picture; see splitray bake"],
    passes: ['names', `all, or some of ${PASS_NAMES.join(', ')}`],
  },
  Sampling: {
    samples: ['count', 'the most paths per pixel'],
    seed: ['number', 'different seeds give independent pictures'],
    maxBounces: ['count', '0 is direct light only'],
    filter: ['name', 'gaussian (default) or box'],
    clamp: ['radiance', 'limit on indirect light, against fireflies; 0 is off'],
    noiseThreshold: ['noise', 'where a pixel stops sampling; 0 is off'],
    windows: ['', 'let light samples pass panes of glass (default)'],
    caustics: ['', 'trace photons through glass and off polished metal, where it pays (default)'],
    guiding: ['', 'aim rays at openings and bright patches, where it pays (default)'],
    timeLimit: ['seconds', 'of tracing, for each picture'],
    denoise: ['', 'remove the noise that is left (default, but for EXR and PFM)'],
  },
  Camera: {
    orbit: ['azimuth,elevation', 'frame the model from there, in degrees'],
    fill: ['share', 'how much of the picture a framed model spans'],
    camera: ['auto|json', "auto frames the model, whatever the file's cameras"],
    gltfCamera: ['name|index', "one of the file's cameras"],
    'camera.position': ['x,y,z', 'where the camera stands'],
    'camera.target': ['x,y,z', 'what it looks at'],
    'camera.up': ['x,y,z', 'up in the picture'],
    'camera.projection': ['name', 'perspective (default), or equirectangular for a panorama'],
    'camera.level': ['', 'keep verticals upright'],
    'camera.fov': ['degrees', 'vertical field of view'],
    'camera.orthoHeight': ['height', 'an orthographic view of this height'],
    'camera.apertureRadius': ['radius', 'for depth of field'],
    'camera.focusDistance': ['distance', 'what is sharp'],
    'camera.pose': ['16 numbers', 'camera-to-world matrix, row by row'],
    'camera.fx': ['pixels', 'focal length across'],
    'camera.fy': ['pixels', 'focal length down'],
    'camera.cx': ['pixels', 'principal point from the left'],
    'camera.cy': ['pixels', 'principal point from the top'],
    'camera.name': ['name', 'stands for {view} in the output'],
  },
  Light: {
    rig: ['name', 'studio, soft, dramatic, daylight, sunset or none'],
    environment: ['file|json', 'an environment map, or the whole field'],
    'environment.file': ['file', 'an .hdr or .exr map'],
    'environment.color': ['colour', 'r,g,b or "#rrggbb"'],
    'environment.intensity': ['factor', 'multiplies the map, colour or rig'],
    'environment.rotation': ['degrees', 'turns the map or rig about +Y'],
    lights: ['json', 'a list of point, spot, area and sun lights'],
    fileLights: ['', "use the file's lamps"],
  },
  Sky: {
    sky: ['auto|json', 'a clear sky and its sun, as bright as the real ones'],
    'sky.azimuth': ['degrees', 'where the sun stands, as in --orbit'],
    'sky.elevation': ['degrees', 'how high it stands'],
    'sky.latitude': ['degrees', 'in place of those: north of the equator'],
    'sky.longitude': ['degrees', 'east of Greenwich'],
    'sky.date': ['moment', 'such as 2026-06-21T15:30+02:00'],
    'sky.north': ['degrees', 'the azimuth of north; 180 (default) is -Z'],
    'sky.haze': ['amount', 'from 0 to 10; 1 (default) is a clear day'],
    'sky.groundColor': ['colour', 'of the land below the horizon'],
  },
  Fog: {
    fog: ['density|auto|json', 'fog around the model; auto suits its size, and 0 is none'],
    'fog.density': ['density', 'light scattered or absorbed per scene unit'],
    'fog.color': ['colour', 'the share that is scattered; black is smoke'],
    'fog.anisotropy': ['g', 'from -0.99, backward, to 0.99, forward'],
    'fog.radius': ['radius', "how far it reaches from the model's centre"],
  },
  Model: {
    gltfScene: ['name|index', "one of the file's scenes"],
    variant: ['name', 'a material variant, a JSON list of them, or all'],
    animation: ['name|index', 'play only this one'],
    time: ['seconds', 'into the animation'],
    shutter: ['seconds', 'blur what moves in this time'],
    normalize: ['', 'fit the model into a unit cube'],
    up: ['axis', "y (default) or z: the file's axis that points up"],
    smooth: ['degrees', 'OBJ, PLY, STL, FBX, COLLADA, 3MF: smooth the edges that bend less; 0 is flat'],
    maxTextureSize: ['pixels', 'shrink larger textures'],
    backfaces: ['mode', 'cull (default) or show'],
    pointRadius: ['radius', 'of the balls that points are drawn as'],
    lineRadius: ['radius', 'of the rods that lines are drawn as'],
    section: ['json', 'cut the scene open along a plane'],
    'section.point': ['x,y,z', 'a point of that plane'],
    'section.normal': ['x,y,z', 'toward the side that is removed'],
  },
  Staging: {
    objects: ['json', 'more models: [{"scene", "position", "rotation", "size", "on"}]'],
    materials: ['json', 'changes by name: {"fabric*": {"tint": "#c33"}}'],
    instances: ['json', 'changes by node: {"lid": {"visible": false}}'],
    look: ['name', 'materials (default), clay or wireframe'],
    variants: ['json', "the job's own variants of all these, by name"],
    extends: ['file', 'a job file whose fields hold where none are given'],
  },
  'Many pictures': {
    turntable: ['count', 'pictures around the model'],
    views: ['kind:count', 'sphere:N, hemisphere:N or random:N'],
    cameras: ['file|json', 'a transforms.json, or a list of cameras'],
    frames: ['frames', 'a count, a range such as 0-47, or all'],
    fps: ['rate', 'frames per second'],
    labels: ['true|json', 'masks, boxes and poses of each object, or of nodes by category'],
    random: ['json', 'light, places and colours to draw for each view'],
  },
} satisfies Record<string, Flags>;

interface Flag {
  field: string;
  /** Such as `--camera-ortho-height`. */
  name: string;
  value: string;
  help: string;
  group: string;
}

const FLAGS: Flag[] = Object.entries(GROUPS).flatMap(([group, flags]) =>
  Object.entries(flags).map(([field, [value, help]]) => {
    const name = `--${field.replace('.', '-').replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return { field, name, value, help, group };
  }),
);

const SCHEMAS: Record<string, Record<string, z.ZodMiniType>> = {
  camera: CAMERA_FIELDS,
  environment: ENVIRONMENT_FIELDS,
  fog: FOG_FIELDS,
  sky: SKY_FIELDS,
  section: SECTION_FIELDS,
};

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What a flag's text could stand for, the likeliest first. */
function readings(text: string): unknown[] {
  const numbers = text.split(',').map((part) => (part.trim() === '' ? Number.NaN : Number(part)));
  if (!numbers.every(Number.isFinite)) return [parseJson(text), text];
  const rows = [0, 4, 8, 12].map((at) => numbers.slice(at, at + 4));
  return [numbers.length === 1 ? numbers[0] : numbers.length === 16 ? rows : numbers, text];
}

/** Gives the first reading of `text` that the schema takes, or throws an `InputError` that names the flag. */
export function flagValue<Value>(name: string, schema: z.ZodMiniType<Value>, text: string): Value {
  refuseBrokenJson(name, text);
  const candidates = readings(text);
  const value = candidates.find((candidate) => schema.safeParse(candidate).success) ?? candidates[0];
  return checkValue(schema, value, { place: name });
}

/** A flag for every field of a job. */
export function jobOptions(): Option[] {
  const size = new Option('--size <WxH>', 'width and height, or one number for a square').helpGroup('Picture:');
  const options = FLAGS.flatMap(({ name, value, help, group }) => {
    const forms = value
      ? [new Option(`${name} <${value}>`, help)]
      : [new Option(name, `${help}; --no-${name.slice(2)} does not`), new Option(`--no-${name.slice(2)}`).hideHelp()];
    return forms.map((option) => option.helpGroup(`${group}:`));
  });
  return [size, ...options];
}

/** Lets a switch be written as its field is, `--denoise false` or `--denoise=false`. */
export function foldSwitchValues(args: string[]): string[] {
  const folded: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const [name, attached] = args[at].split('=');
    const value = attached ?? args[at + 1];
    if (FLAGS.some((flag) => flag.name === name && !flag.value) && (value === 'true' || value === 'false')) {
      folded.push(value === 'true' ? name : `--no-${name.slice(2)}`);
      if (attached === undefined) at++;
    } else folded.push(args[at]);
  }
  return folded;
}

function sizeFields(text: string, limits: Partial<Limits>): Partial<Job> {
  const [, width, height = width] = /^(\d+)(?:[xX×](\d+))?$/.exec(text) ?? [];
  if (!width) throw new InputError({ place: '--size', problem: `expected a size such as 1920x1080, not "${text}"` });
  checkPixelLimit('picturePixels', { width: Number(width), height: Number(height) }, limits, { place: '--size' });
  return {
    width: flagValue('--size', JOB_FIELDS.width, width),
    height: flagValue('--size', JOB_FIELDS.height, height),
  };
}

/** `job` with the fields that were given as flags. `given` is what commander parsed. */
export function applyFlags(job: Job, given: Record<string, string | boolean | undefined>): Job {
  const whole: Record<string, unknown> = typeof given.size === 'string' ? sizeFields(given.size, limitsOf(given)) : {};
  const parts: Record<string, object> = {};
  for (const { field, name } of FLAGS) {
    const text = given[new Option(name).attributeName()]?.toString();
    if (text === undefined) continue;
    const [outer, inner] = field.split('.');
    if (inner) parts[outer] = { ...parts[outer], [inner]: flagValue(name, SCHEMAS[outer][inner], text) };
    else if (field === 'environment' && !text.startsWith('{')) whole.environment = { file: text };
    else if (field === 'sky' && text === 'auto') whole.sky = {};
    else if (field === 'fog' && !text.startsWith('{'))
      whole.fog = { density: text === 'auto' ? undefined : flagValue(name, FOG_FIELDS.density, text) };
    else if (field === 'bake' && !text.startsWith('{')) whole.bake = { map: flagValue(name, BAKE_FIELDS.map, text) };
    else if (field === 'passes' && /^(?!all$)\w/.test(text))
      whole.passes = checkValue(JOB_FIELDS.passes, text.split(/\s*,\s*/), { place: name });
    else whole[field] = flagValue<unknown>(name, JOB_FIELDS[field as keyof typeof JOB_FIELDS], text);
  }
  // Flags that contradict each other are refused, while a flag that contradicts the job wins.
  checkFields({ ...whole, ...parts });
  return overrideJob(overrideJob(job, whole), parts);
}
