// Turns a job into the pictures to take, settling every default that depends on the model.
import type { Backplate } from '../formats/backplate.ts';
import type { Job } from '../job/job.ts';
import type { Naming } from '../job/outputs.ts';
import { MAX_PICTURES, MAX_SIDE_PIXELS } from '../job/schema.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import type { FileSettings } from '../scene/asset.ts';
import type { Edges, Size } from '../scene/projection.ts';
import { latest } from '../scene/same.ts';
import type { Camera, Rgb, Scene, Section } from '../scene/scene.ts';
import { backdropsOf } from './backdrop.ts';
import type { Cast } from './cast.ts';
import type { Frame } from './frames.ts';
import { warnOfSize } from './framing-warnings.ts';
import type { hullOf } from './hull.ts';
import { type Lighting, type LitScene, lightingOf } from './lit.ts';
import { cameraOver } from './moments.ts';
import { matrixOf, type Normalization } from './normalize.ts';
import { type Drawn, movesThings, withFirstMap } from './random.ts';
import type { rigMap } from './rigs.ts';
import type { Shelf } from './shelf.ts';
import type { Stage } from './stage.ts';
import { type PlacedSubject, placeSubjects, subjectsOf } from './subjects.ts';
import type { Sweep } from './sweep.ts';
import { timelineOf } from './timeline.ts';
import { mirrored, takesPanoramas, usesFileCamera, type View, viewsOf } from './views.ts';

const DEFAULT_SIDE_PIXELS = 1024;
const PANORAMA_SIZE = { width: 2048, height: 1024 };

export interface Sources {
  /** One for each variant. */
  stages: Stage[];
  shelf: Shelf;
  /** The planner's, which remember what they gave. */
  hullOf: typeof hullOf;
  rigMap: typeof rigMap;
  settle(lit: LitScene): LitScene;
}

export interface Moment {
  scene: Scene;
  camera: Camera;
}

/** All that decides one picture. */
export interface Shot {
  job: Job;
  plan: Plan;
  cast: Cast;
  lit: LitScene;
  camera: Camera;
  fadeMargins?: Edges;
  /** With `random`. */
  drawn?: Drawn;
  /** With `labels`. */
  subjects?(): PlacedSubject[];
  /** The next frame of this view or, in a job with one frame and several views, the next view. */
  next(): Moment;
}

export interface PlannedShot {
  naming: Naming;
  timeSeconds: number;
  variant?: string;
  /** Poses the models, so call it when this picture's turn has come. */
  prepare(): Shot;
}

export interface Plan {
  size: Size;
  shots: PlannedShot[];
  /** Whether the environment is hidden, and the colour that then takes its place, if any. */
  transparent: boolean;
  backdrop?: Rgb;
  backplate?: Backplate;
  exposure: number | 'auto';
  /** What `'auto'` comes to, where that needs no thumbnail. */
  meteredStops?: number;
  /** The first camera stands in a room. */
  isIndoors: boolean;
  /** Only the default rig gives light, from all around, so none is hard to find. */
  isInStudio: boolean;
  normalization?: Normalization;
  fileSettings?: FileSettings;
  hasClips: boolean;
  fps: number;
  /** The model takes several poses, or a sweep moves around it. */
  animated: boolean;
}

function sizeOf({ width, height }: Job, preferred: Size | undefined, aspectRatio = 1): Size {
  const ratio = preferred ? preferred.width / preferred.height : aspectRatio;
  const side = (pixels: number): number => Math.min(MAX_SIDE_PIXELS, Math.max(1, Math.round(pixels)));
  const across = width ?? (height ? height * ratio : (preferred?.width ?? DEFAULT_SIDE_PIXELS * Math.min(1, ratio)));
  return { width: side(across), height: height ?? side(across / ratio) };
}

/** Each view so many times, for as many draws. */
function repeated(views: View[], count = 1): View[] {
  if (count === 1) return views;
  return views.flatMap((view) =>
    Array.from({ length: count }, (_, at) => ({ ...view, name: view.name && `${view.name}-${at}` })),
  );
}

function padded(number: number, largest: number, digits: number): string {
  return String(number).padStart(Math.max(digits, String(largest).length), '0');
}

export function planJob(given: Job, sources: Sources, warn: Warn): Plan {
  const job = withFirstMap(given);
  const { stages, shelf, rigMap: paint, settle } = sources;
  const { asset } = stages[0].cast;
  const timeline = timelineOf(job, stages, sources.hullOf, warn);
  const { frames, fps, hasClips, normalization, first, hull } = timeline;

  const transforms = typeof job.cameras === 'string' ? shelf.get('cameras', job.cameras) : undefined;
  const backplate = job.backplate ? shelf.get('backplate', job.backplate) : undefined;
  const { width, height } = asset.settings ?? {};
  const fileSize = width && height && !backplate ? { width, height } : undefined;
  const fileRatio = usesFileCamera(job, first.camera) ? first.camera.aspectRatio : undefined;
  const preferredSize = transforms?.size ?? (takesPanoramas(job) ? PANORAMA_SIZE : fileSize);
  const size = sizeOf(job, preferredSize, backplate ? backplate.width / backplate.height : fileRatio);
  const cameras = Array.isArray(job.cameras) ? job.cameras : transforms?.cameras(size);
  const ownViews = viewsOf(job, cameras, first.camera, size, hull);
  if (stages.length * frames.length * ownViews.length * (job.random?.count ?? 1) > MAX_PICTURES) {
    throw new InputError({ problem: `a job can make at most ${MAX_PICTURES} pictures`, remedy: 'Split it' });
  }
  const views = repeated(ownViews, job.random?.count);
  if (views[0].orbit) warnOfSize(first, hull(), warn);

  const { hasRig, hasMap, light, ...metering } = lightingOf(job, { asset, first, hull, views, shelf, paint }, warn);
  const setting = { hull, size, views, hasRig, hasMap, fileGround: asset.ground, backplate };
  const { transparent, backdrop, ground, fadeMarginsFor, sweepFor } = backdropsOf(job, setting);
  const surround = latest(({ scene, environment }: ReturnType<Lighting['light']>, section?: Section, sweep?: Sweep) => {
    // A cut is made to show the inside.
    const backfaces = job.backfaces ?? (section ? 'show' : 'cull');
    return settle({ scene: { ...scene, section }, environment, ground, ...(sweep && { sweep }), backfaces });
  });

  // All the views share one dicing of what is displaced.
  const refined = latest((stage: Stage, scene: Scene) =>
    stage.refine(scene, () => ({ cameras: views.map((view) => view.camera(scene.camera)), size })),
  );
  const momentOf = (stage: Stage, view: number, timeSeconds: number, openSeconds = 0): Moment => {
    const scene = refined(stage, timeline.sceneAt(stage, view, timeSeconds, openSeconds));
    const see = (own?: Camera): Camera =>
      asset.isMirrored ? mirrored(views[view].camera(own)) : views[view].camera(own);
    return { scene, camera: cameraOver(see, scene.camera) };
  };
  const nextOf = (stage: Stage, view: number, { number, timeSeconds }: Frame): Moment => {
    const nextView = job.turntable ? (view + 1) % views.length : Math.min(view + 1, views.length - 1);
    if (frames.length === 1 && views.length > 1) return momentOf(stage, nextView, timeSeconds);
    return momentOf(stage, view, frames[number + 1 - frames[0].number]?.timeSeconds ?? timeSeconds + 1 / fps);
  };
  const subjects = new Map(stages.map((stage) => [stage, job.labels ? subjectsOf(job, stage.cast) : undefined]));

  const shotOf = (stage: Stage, view: number, frame: Frame): Shot => {
    const { scene, camera } = momentOf(stage, view, frame.timeSeconds, timeline.shutterSeconds);
    const { drawn, moves } = timeline.drawOf(stage, view) ?? {};
    const labelled = subjects.get(stage);
    const nodeMatrices = stage.cast.matricesAt(frame.timeSeconds, job.animation?.toString());
    return {
      ...{ job: stage.job, plan, cast: stage.cast, camera, drawn },
      lit: surround(light(scene, views[view], drawn?.light), stage.job.section, sweepFor?.(camera, scene)),
      // Fading the picture's edge would take away a thing that has moved there.
      fadeMargins: moves?.size ? undefined : fadeMarginsFor?.(camera),
      subjects:
        labelled && (() => placeSubjects(labelled, nodeMatrices, normalization && matrixOf(normalization), moves)),
      next: () => nextOf(stage, view, frame),
    };
  };
  const plannedShotOf = (stage: Stage, view: number, frame: Frame): PlannedShot => ({
    naming: {
      view: views[view].name ?? padded(view, views.length - 1, 3),
      frame: padded(frame.number, frames[frames.length - 1].number, 4),
      variant: stage.variant ?? 'default',
    },
    timeSeconds: frame.timeSeconds,
    variant: stage.variant,
    prepare: () => shotOf(stage, view, frame),
  });

  const plan: Plan = {
    ...{
      size,
      transparent,
      backdrop,
      backplate,
      ...metering,
      normalization,
      fileSettings: asset.settings,
      hasClips,
      fps,
    },
    shots: stages.flatMap((stage) =>
      frames.flatMap((frame) => views.map((_, view) => plannedShotOf(stage, view, frame))),
    ),
    animated:
      (frames.length > 1 && hasClips) || movesThings(job.random) || (sweepFor !== undefined && views.length > 1),
  };
  return plan;
}
