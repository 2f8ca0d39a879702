import type { Vec3 } from '../scene/scene.ts';
import type { JobBake } from './bake.ts';
import type { Color } from './color.ts';
import type { JobLabels, JobRandom } from './dataset.ts';
import type { JobGround } from './grounds.ts';
import type { JobLight, JobSky } from './lights.ts';
import type { PassName } from './passes.ts';
import type { JobVariant, Staging } from './staging.ts';

/** Without `position` or `pose`, these adjust the file's camera or the view that frames the model. */
export interface JobCamera {
  /** Stands for `{view}` in the output's name. */
  name?: string;
  position?: Vec3;
  /** Default: the model's centre. */
  target?: Vec3;
  up?: Vec3;
  /** `"equirectangular"` sees all around, and ignores the fields of the lens. */
  projection?: 'perspective' | 'equirectangular';
  /** Keeps verticals upright: it looks level, and its lens is shifted to where it would have looked. */
  level?: boolean;
  /** Vertical, in degrees. */
  fov?: number;
  /** Makes the camera orthographic: the picture's height in scene units. */
  orthoHeight?: number;
  apertureRadius?: number;
  /** Default: to the target. */
  focusDistance?: number;
  /** Camera to world, as four rows. The camera looks along its -Z with +Y up. */
  pose?: number[][];
  /** Focal lengths and principal point in pixels, measured from the picture's top left corner. */
  fx?: number;
  fy?: number;
  cx?: number;
  cy?: number;
}

/** One of `cameras`, which may frame the model as a job's own `orbit` and `fill` do. */
export interface ListedCamera extends JobCamera {
  orbit?: [number, number];
  fill?: number;
}

export interface JobEnvironment {
  color?: Color;
  /** An equirectangular .hdr or .exr map. */
  file?: string;
  intensity?: number;
  /** Degrees about +Y, counter-clockwise from above. */
  rotation?: number;
}

/** A ball of even fog about the model's centre. */
export interface JobFog {
  /** The share of light that it scatters or absorbs, per scene unit. 0 is no fog. Default: a haze that suits the size. */
  density?: number;
  /** Of the light that it stops, the share that it scatters. Black is smoke. */
  color?: Color;
  /** Henyey and Greenstein's g: above 0 it scatters forward. */
  anisotropy?: number;
  /** Default: twice what holds the model and its lamps. */
  radius?: number;
}

export type RigName = 'studio' | 'soft' | 'dramatic' | 'daylight' | 'sunset';

/** What to render. docs/jobs.md gives every field's meaning and default. */
export interface Job extends Staging {
  version?: 1;
  /** Job files whose fields hold where this job gives none. Later ones win. */
  extends?: string | string[];
  /** The model's file. A job has it, or `objects`, or both. */
  scene?: string;
  /** A name or an index. */
  gltfScene?: string | number;
  /** The name of one of `variants` or of the file's, a list of names, or `"all"`. Default: all of `variants`. */
  variant?: string | string[];
  /** The job's own variants, by name. */
  variants?: Record<string, JobVariant>;
  /** Moves and scales the posed model into the cube from -0.5 to 0.5. */
  normalize?: boolean;
  maxTextureSize?: number;
  /** The file's axis that points up. Default: `"y"`. */
  up?: 'y' | 'z';
  /** For OBJ, PLY, STL, FBX, COLLADA and 3MF: faces that meet at less than this many degrees are shaded as one surface. 0 is flat. */
  smooth?: number;
  /** Whether camera rays pass the back of a single-sided surface. */
  backfaces?: 'cull' | 'show';
  /** Of the balls that points are drawn as, and the rods of lines. Default: the file's, or what suits the model. */
  pointRadius?: number;
  lineRadius?: number;

  /** The one animation to play, by name or index. Default: all of them. */
  animation?: string | number;
  /** Seconds into the animation. */
  time?: number;
  /** Seconds for which the shutter is open, from `time` on. What moves meanwhile is blurred. */
  shutter?: number;
  /** A number of frames, a range such as `"0-47"`, or `"all"`. */
  frames?: number | string;
  fps?: number;

  /** Default: the file's camera, else a view that frames the model. `"auto"` always frames. */
  camera?: 'auto' | JobCamera;
  /** A name or an index. */
  gltfCamera?: string | number;
  /** Frames the model from this azimuth and elevation, in degrees. Azimuth 0 is +Z and 90 is +X. */
  orbit?: [number, number];
  /** How much of the picture's width or height a framed model spans. */
  fill?: number;
  /** This many pictures around the model, which the lights go round with. */
  turntable?: number;
  /** `"sphere:N"`, `"hemisphere:N"` or `"random:N"`: cameras around the model, placed by `seed`. */
  views?: string;
  /** One picture from each camera of a list or of a NeRF transforms.json. */
  cameras?: ListedCamera[] | string;

  environment?: JobEnvironment;
  /** Built-in lighting, in place of the file's lamps. */
  rig?: RigName | 'none';
  /** Daylight, in place of a rig or a map. */
  sky?: JobSky;
  lights?: JobLight[];
  /** `false` ignores the file's lamps. */
  fileLights?: boolean;
  /** `"environment"`, `"transparent"` or a colour. */
  background?: Color;
  /** In its place: a photograph. */
  backplate?: string;
  /** An unseen floor under the model that catches its shadow, and may do more; or a sweep. */
  ground?: JobGround;
  fog?: JobFog;

  width?: number;
  height?: number;
  /** The most paths per pixel. */
  samples?: number;
  seed?: number;
  /** 0 is direct light only. */
  maxBounces?: number;
  filter?: 'box' | 'gaussian';
  /** Limits the indirect light that a path may bring, against fireflies. 0 is off. */
  clamp?: number;
  /** Lets pixels with little noise stop early; half as much gives them about twice the samples. 0 is off. */
  noiseThreshold?: number;
  /** Light samples pass panes of glass. Default: on. */
  windows?: boolean;
  /** Photons bring the light that glass and polished metal focus. Default: where it pays. */
  caustics?: boolean;
  /** Rays are aimed at openings and bright patches. Default: where it pays. */
  guiding?: boolean;
  /** Seconds of tracing for each picture. */
  timeLimit?: number;
  /** Default: on for PNG, JPEG and WebP. */
  denoise?: boolean;

  /** In stops. */
  exposure?: number | 'auto';
  /** The light that comes out white: kelvin, or a colour. */
  whiteBalance?: number | Color;
  toneMap?: 'neutral' | 'agx' | 'aces' | 'reinhard' | 'cineon' | 'none';
  /** 8 or 16 for PNG, 16 or 32 for EXR. */
  bitDepth?: 8 | 16 | 32;
  /** 1 to 100, for JPEG and WebP. */
  quality?: number;
  /** Data to write with the picture: as layers of an EXR, or as files that `{pass}` tells apart. */
  passes?: PassName[] | 'all';
  /** Makes the picture a map of the model's surface, and lets the output be a .glb that wears it. */
  bake?: JobBake;
  /** Writes masks, boxes and poses with each picture. */
  labels?: JobLabels;
  /** What is drawn afresh for each view, from `seed`. */
  random?: JobRandom;
}
