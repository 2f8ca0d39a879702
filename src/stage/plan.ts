import { linearColor } from '../job/color.ts';
import type { Job } from '../job/job.ts';
import type { Labels } from '../job/outputs.ts';
import { MAX_PICTURES, MAX_SIDE_PIXELS } from '../job/schema.ts';
import type { Transforms } from '../job/transforms.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import type { FileSettings } from '../scene/asset.ts';
import type { Edges, Size } from '../scene/projection.ts';
import type { Camera, Environment, RadianceMap, Rgb, Scene } from '../scene/scene.ts';
import type { DressedModel as Model } from './dressed.ts';
import { fogOf } from './fog.ts';
import { type Frame, framesOf } from './frames.ts';
import { warnOfDarkInside, warnOfSize } from './framing-warnings.ts';
import { type Ground, groundUnder, shadowMargins } from './ground.ts';
import { type Hull, hullOf } from './hull.ts';
import { environmentOf, lampsOf, lightSourcesOf } from './lighting.ts';
import { type Normalization, normalizationOf, normalizer } from './normalize.ts';
import { DEFAULT_AZIMUTH_DEGREES } from './orbits.ts';
import { rigMap } from './rigs.ts';
import { mirrored, usesFileCamera, type View, viewsOf } from './views.ts';

const DEFAULT_SIDE_PIXELS = 1024;

/** An animation is framed by at most this many of its poses. */
const FRAMING_POSES = 48;

/** The files that a job names, read in. */
export interface Sources {
  model: Model;
  map?: RadianceMap;
  transforms?: Transforms;
  /** For a caller that plans again and again, and remembers what these gave. */
  hullOf?: typeof hullOf;
  rigMap?: typeof rigMap;
}

/** All that is in front of the camera. Pictures that share one need nothing rebuilt between them. */
export interface Stage {
  scene: Scene;
  environment: Environment;
  ground?: Ground;
}

export interface Shot {
  labels: Labels;
  timeSeconds: number;
  variant?: string;
  /** Poses the model, so call it when this picture's turn has come. */
  prepare(): { stage: Stage; camera: Camera; fadeMargins?: Edges };
}

export interface Plan {
  size: Size;
  shots: Shot[];
  /** Whether the environment is hidden, and the colour that then takes its place, if any. */
  transparent: boolean;
  backdrop?: Rgb;
  /** Lamps in a file come in any brightness, so a picture that only they light is metered. */
  exposure: number | 'auto';
  normalization?: Normalization;
  fileSettings?: FileSettings;
  /** The model takes several poses. */
  animated: boolean;
}

/** Remembers the latest result, for as long as the arguments stay the same. */
function latest<Args extends unknown[], Result>(compute: (...args: Args) => Result): (...args: Args) => Result {
  let known: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (!known?.args.every((arg, at) => arg === args[at])) known = { args, result: compute(...args) };
    return (known as { result: Result }).result;
  };
}

function sizeOf({ width, height }: Job, preferred: Size | undefined, aspectRatio = 1): Size {
  const ratio = preferred ? preferred.width / preferred.height : aspectRatio;
  const side = (pixels: number): number => Math.min(MAX_SIDE_PIXELS, Math.max(1, Math.round(pixels)));
  const across = width ?? (height ? height * ratio : (preferred?.width ?? DEFAULT_SIDE_PIXELS * Math.min(1, ratio)));
  return { width: side(across), height: height ?? side(across / ratio) };
}

function variantsOf({ variant }: Job, model: Model, warn: Warn): (string | undefined)[] {
  if (variant !== 'all' || model.variants.includes('all')) return [variant].flat();
  if (model.variants.length > 0) return model.variants;
  warn('The model has no variants, so it is rendered as it is.');
  return [undefined];
}

function spread(frames: Frame[]): Frame[] {
  const count = Math.min(frames.length, FRAMING_POSES);
  return Array.from({ length: count }, (_, at) => frames[Math.round((at * (frames.length - 1)) / (count - 1 || 1))]);
}

function padded(number: number, largest: number, digits: number): string {
  return String(number).padStart(Math.max(digits, String(largest).length), '0');
}

/** Turns a job into the pictures to take, settling every default that depends on the model. */
export function planJob(job: Job, sources: Sources, warn: Warn): Plan {
  const { model, map, transforms, hullOf: measure = hullOf, rigMap: paint = rigMap } = sources;
  const { gltfScene, gltfCamera } = job;
  const animation = job.animation?.toString();
  const variants = variantsOf(job, model, warn);
  const frames = framesOf(job, () => model.durationSeconds(animation));
  if (frames.length > 1 && model.animations.length === 0) warn('The model has no animation, so its frames are alike.');
  const filePose = latest((time: number, variant?: string) =>
    model.pose({ time, variant, animation, gltfScene, gltfCamera, outlines: job.backfaces !== 'show' }),
  );
  // Posing refuses a wrong name, which must happen before the first picture is made.
  for (const variant of variants.toReversed()) filePose(frames[0].timeSeconds, variant);

  const hullOver = (poseAt: typeof filePose): Hull =>
    measure(spread(frames).flatMap(({ timeSeconds }) => poseAt(timeSeconds, variants[0]).instances));
  const normalization = job.normalize ? normalizationOf(hullOver(filePose)) : undefined;
  const normalize = normalization && normalizer(normalization);
  const pose = normalize ? latest((time: number, variant?: string) => normalize(filePose(time, variant))) : filePose;
  const hull = latest(() => hullOver(pose));

  const first = pose(frames[0].timeSeconds, variants[0]);
  const { width, height, exposure } = model.asset.settings ?? {};
  const preferredSize = transforms?.size ?? (width && height ? { width, height } : undefined);
  const size = sizeOf(job, preferredSize, usesFileCamera(job, first.camera) ? first.camera.aspectRatio : undefined);
  const cameras = Array.isArray(job.cameras) ? job.cameras : transforms?.cameras(size);
  const views = viewsOf(job, cameras, first.camera, size, hull);
  if (variants.length * frames.length * views.length > MAX_PICTURES) {
    throw new InputError({ problem: `a job can make at most ${MAX_PICTURES} pictures`, remedy: 'Split it' });
  }

  const { fileLamps, rig } = lightSourcesOf(job, first.lamps.length > 0 || model.asset.environment !== undefined);
  const fileSky = fileLamps && !rig ? model.asset.environment : undefined;
  if (views[0].orbit) {
    warnOfSize(first, hull(), warn);
    if (job.backfaces !== 'show' && !fileLamps) warnOfDarkInside(first, hull(), warn);
  }
  const skyMap = rig ? paint(rig) : map;
  const background = job.background ?? (rig ? 'white' : 'environment');
  const transparent = background !== 'environment';
  const suitsFloor = ({ orbit }: View): boolean => (orbit ? orbit[1] >= 0 : rig !== undefined && !transforms);
  const productShot = transparent && !job.views && views.every(suitsFloor);
  const ground = (job.ground ?? (productShot ? 'shadow' : 'none')) === 'shadow' ? groundUnder(hull()) : undefined;

  // A rig is set up for the camera that frames the model, and a turntable takes all the job's lights round with it.
  const azimuthOf = ({ orbit }: View): number => (orbit && !job.views ? orbit[0] : DEFAULT_AZIMUTH_DEGREES);
  const lightsAt = latest((azimuth: number) => {
    const turn = job.turntable ? azimuth - azimuthOf(views[0]) : 0;
    return { environment: environmentOf(job, skyMap, rig ? azimuth : turn, fileSky), lamps: lampsOf(job, hull, turn) };
  });
  // One ball serves all the job's pictures, so that it does not pulse as lamps move.
  const fog = job.fog && fogOf(job.fog, hull(), [...(fileLamps ? first.lamps : []), ...lampsOf(job, hull, 0)], warn);
  const stageOf = latest((scene: Scene, azimuth: number): Stage => {
    const { environment, lamps } = lightsAt(azimuth);
    const allLamps = !fileLamps ? lamps : lamps.length > 0 ? [...scene.lamps, ...lamps] : scene.lamps;
    return { scene: { ...scene, lamps: allLamps, fog }, environment, ground };
  });

  const shotOf = (variant: string | undefined, { number, timeSeconds }: Frame, view: View, index: number): Shot => ({
    labels: {
      view: view.name ?? padded(index, views.length - 1, 3),
      frame: padded(number, frames[frames.length - 1].number, 4),
      variant: variant ?? 'default',
    },
    timeSeconds,
    variant,
    prepare() {
      const scene = pose(timeSeconds, variant);
      const camera = model.asset.isMirrored ? mirrored(view.camera(scene.camera)) : view.camera(scene.camera);
      // Fading the picture's edge would take the fog away with the shadow.
      const fadeMargins = ground && transparent && !fog ? shadowMargins(hull(), camera, size) : undefined;
      return { stage: stageOf(scene, azimuthOf(view)), camera, fadeMargins };
    },
  });

  return {
    size,
    shots: variants.flatMap((variant) =>
      frames.flatMap((frame) => views.map((view, index) => shotOf(variant, frame, view, index))),
    ),
    transparent,
    backdrop: transparent && background !== 'transparent' ? linearColor(background) : undefined,
    exposure:
      job.exposure ??
      (fileLamps ? exposure : undefined) ??
      (fileLamps && !rig && !job.environment && !job.lights ? 'auto' : 0),
    normalization,
    fileSettings: model.asset.settings,
    animated: frames.length > 1 && model.animations.length > 0,
  };
}
