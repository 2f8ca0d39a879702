import type { Backplate } from '../formats/backplate.ts';
import type { Job } from '../job/job.ts';
import type { Naming } from '../job/outputs.ts';
import { MAX_PICTURES, MAX_SIDE_PIXELS } from '../job/schema.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import type { FileSettings } from '../scene/asset.ts';
import { scale } from '../scene/matrix.ts';
import type { Edges, Size } from '../scene/projection.ts';
import { latest, sameItems } from '../scene/same.ts';
import type { Camera, Environment, Ground, Instance, Lamp, Rgb, Scene, Section } from '../scene/scene.ts';
import { backdropsOf } from './backdrop.ts';
import type { Cast } from './cast.ts';
import { fogOf } from './fog.ts';
import { type Frame, framesOf, rateOf } from './frames.ts';
import { warnOfDarkInside, warnOfSize } from './framing-warnings.ts';
import type { Hull, hullOf } from './hull.ts';
import { environmentOf, hasRealLight, lampsOf, lightSourcesOf } from './lighting.ts';
import { cameraOver, framedMoments, sceneOver } from './moments.ts';
import { matrixOf, type Normalization, normalizationOf, normalizer } from './normalize.ts';
import { DEFAULT_AZIMUTH_DEGREES } from './orbits.ts';
import { strandSizer } from './radii.ts';
import { type Draw, type Drawn, type DrawnLight, drawsOf, movesThings, withFirstMap } from './random.ts';
import type { rigMap } from './rigs.ts';
import type { Shelf } from './shelf.ts';
import { skyOf } from './sky.ts';
import type { Stage } from './stage.ts';
import { type PlacedSubject, placeSubjects, subjectsOf } from './subjects.ts';
import type { Sweep } from './sweep.ts';
import { mirrored, takesPanoramas, usesFileCamera, type View, viewsOf } from './views.ts';

const DEFAULT_SIDE_PIXELS = 1024;
const PANORAMA_SIZE = { width: 2048, height: 1024 };

/** An animation is framed by at most this many of its poses. */
const FRAMING_POSES = 48;
/** Things that move at random are framed as this many draws have them. */
const FRAMING_DRAWS = 12;

export interface Sources {
  /** One for each variant. */
  stages: Stage[];
  shelf: Shelf;
  /** The planner's, which remember what they gave. */
  hullOf: typeof hullOf;
  rigMap: typeof rigMap;
  settle(lit: LitScene): LitScene;
}

/** All that is in front of the camera. Pictures that share one need nothing rebuilt between them. */
export interface LitScene {
  scene: Scene;
  environment: Environment;
  ground?: Ground;
  sweep?: Sweep;
  backfaces: 'cull' | 'show';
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
  next(): { scene: Scene; camera: Camera };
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
  /** Lamps in a file come in any brightness, so a picture that only they light is metered, as is real light. */
  exposure: number | 'auto';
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

/** The instances of all these scenes, less those that stand just as they do in the first. */
function distinctInstances([first, ...others]: Scene[]): Instance[] {
  const known = new Map(others.length > 0 ? first.instances.map((instance) => [instance.id, instance]) : []);
  const isNew = ({ id, mesh, worldFromObject }: Instance): boolean => {
    const before = known.get(id);
    if (!before || !sameItems(before.worldFromObject, worldFromObject)) return true;
    return !sameItems(before.mesh.primitives, mesh.primitives, (a, b) => a.positions === b.positions);
  };
  return [...first.instances, ...others.flatMap(({ instances }) => instances.filter(isNew))];
}

function spread(frames: Frame[]): Frame[] {
  const count = Math.min(frames.length, FRAMING_POSES);
  return Array.from({ length: count }, (_, at) => frames[Math.round((at * (frames.length - 1)) / (count - 1 || 1))]);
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

/** Turns a job into the pictures to take, settling every default that depends on the model. */
export function planJob(given: Job, sources: Sources, warn: Warn): Plan {
  const job = withFirstMap(given);
  const { stages, shelf, hullOf: measure, rigMap: paint, settle } = sources;
  const { asset } = stages[0].cast;
  const map = job.environment?.file ? shelf.get('map', job.environment.file) : undefined;
  const transforms = typeof job.cameras === 'string' ? shelf.get('cameras', job.cameras) : undefined;
  const frames = framesOf({ ...job, time: job.time ?? asset.settings?.time }, () =>
    stages[0].cast.durationSeconds(job.animation?.toString()),
  );
  const fps = rateOf(job, frames);
  const hasClips = stages.some(({ cast }) => cast.animations.length > 0);
  if (frames.length > 1 && !hasClips) warn('The model has no animation, so its frames are alike.');
  if (job.shutter && !hasClips) warn('The model has no animation, so nothing blurs.');
  const shutter = hasClips ? (job.shutter ?? asset.settings?.shutter ?? 0) : 0;
  const moments = spread(framedMoments(spread(frames), shutter));
  const filePose = (stage: Stage, time: number): Scene => stage.pose(time);
  // Posing refuses a wrong name, which must happen before the first picture is made.
  for (const stage of stages) stage.pose(frames[0].timeSeconds);

  // One frame holds every variant, so that they can be laid side by side.
  const hullOver = (poseAt: typeof filePose): Hull =>
    measure(distinctInstances(stages.flatMap((stage) => moments.map(({ timeSeconds }) => poseAt(stage, timeSeconds)))));
  const normalization = job.normalize ? normalizationOf(hullOver(filePose)) : undefined;
  const normalize = normalization && normalizer(normalization);
  const unsized = normalize ? latest((stage: Stage, time: number) => normalize(stage.pose(time))) : filePose;
  const sized = latest(strandSizer(job, unsized(stages[0], frames[0].timeSeconds)));
  const pose = (stage: Stage, time: number): Scene => sized(unsized(stage, time));
  const { random, seed = 0 } = job;
  const draws = new Map(
    stages.map((stage) => [stage, random && drawsOf(random, seed, stage.cast, pose(stage, frames[0].timeSeconds))]),
  );
  const subjects = new Map(stages.map((stage) => [stage, job.labels ? subjectsOf(job, stage.cast) : undefined]));
  const drawOf = latest((stage: Stage, view: number) => draws.get(stage)?.(view));
  const drawnPose = latest((scene: Scene, draw?: Draw) => draw?.apply(scene) ?? scene);
  const hull = latest(() => {
    if (!movesThings(random)) return hullOver(pose);
    const rest = pose(stages[0], frames[0].timeSeconds);
    return measure(
      distinctInstances([
        rest,
        ...Array.from({ length: FRAMING_DRAWS }, (_, view) => drawnPose(rest, drawOf(stages[0], view))),
      ]),
    );
  });

  const first = pose(stages[0], frames[0].timeSeconds);
  const { width, height, exposure } = asset.settings ?? {};
  const backplate = job.backplate ? shelf.get('backplate', job.backplate) : undefined;
  const fileSize = width && height && !backplate ? { width, height } : undefined;
  const fileRatio = usesFileCamera(job, first.camera) ? first.camera.aspectRatio : undefined;
  const preferredSize = transforms?.size ?? (takesPanoramas(job) ? PANORAMA_SIZE : fileSize);
  const size = sizeOf(job, preferredSize, backplate ? backplate.width / backplate.height : fileRatio);
  const cameras = Array.isArray(job.cameras) ? job.cameras : transforms?.cameras(size);
  const ownViews = viewsOf(job, cameras, first.camera, size, hull);
  if (stages.length * frames.length * ownViews.length * (random?.count ?? 1) > MAX_PICTURES) {
    throw new InputError({ problem: `a job can make at most ${MAX_PICTURES} pictures`, remedy: 'Split it' });
  }
  const views = repeated(ownViews, random?.count);

  const { fileLamps, rig } = lightSourcesOf(job, first.lamps.length > 0 || asset.environment !== undefined);
  const fileSky = fileLamps && !rig ? asset.environment : undefined;
  if (views[0].orbit) {
    warnOfSize(first, hull(), warn);
    if (job.backfaces !== 'show' && !fileLamps) warnOfDarkInside(first, hull(), warn);
  }
  const sky = job.sky && skyOf(job.sky, job.environment, warn);
  const skyMap = rig ? paint(rig) : (sky?.map ?? map);
  const hasMap = (skyMap ?? fileSky?.map) !== undefined;
  const setting = { hull, size, views, hasRig: rig !== undefined, hasMap, fileGround: asset.ground, backplate };
  const { transparent, backdrop, ground, fadeMarginsFor, sweepFor } = backdropsOf(job, setting);
  const lampsAt = (turn: number): Lamp[] => lampsOf([...(job.lights ?? []), ...(sky?.sun ?? [])], shelf, hull, turn);

  // A rig is set up for the camera that frames the model, and a turntable takes all the job's lights round with it.
  const azimuthOf = ({ orbit }: View): number => (orbit && !job.views ? orbit[0] : DEFAULT_AZIMUTH_DEGREES);
  const lightsAt = latest((azimuth: number, { rotation = 0, intensity = 1, file }: DrawnLight = {}) => {
    const turn = job.turntable ? azimuth - azimuthOf(views[0]) : 0;
    const skyTurn = (rig ? azimuth : turn + (sky?.turnDegrees ?? 0)) + rotation;
    const around = environmentOf(job, file ? shelf.get('map', file) : skyMap, skyTurn, fileSky);
    return {
      environment: { ...around, tint: scale(around.tint, intensity) },
      lamps: lampsAt(turn + rotation).map((lamp) => ({ ...lamp, color: scale(lamp.color, intensity) })),
    };
  });
  // One ball serves all the job's pictures, so that it does not pulse as lamps move.
  const fog = job.fog && fogOf(job.fog, hull(), [...(fileLamps ? first.lamps : []), ...lampsAt(0)], warn);
  const light = latest(
    (scene: Scene, azimuth: number, section?: Section, drawn?: DrawnLight, sweep?: Sweep): LitScene => {
      const { environment, lamps } = lightsAt(azimuth, drawn);
      const allLamps = !fileLamps ? lamps : lamps.length > 0 ? [...scene.lamps, ...lamps] : scene.lamps;
      return settle({
        scene: { ...scene, lamps: allLamps, fog, section },
        environment,
        ground,
        ...(sweep && { sweep }),
        // A cut is made to show the inside.
        backfaces: job.backfaces ?? (section ? 'show' : 'cull'),
      });
    },
  );

  // All the views share one dicing of what is displaced.
  const refined = latest((stage: Stage, scene: Scene) =>
    stage.refine(scene, () => ({ cameras: views.map((view) => view.camera(scene.camera)), size })),
  );
  const momentOf = (stage: Stage, timeSeconds: number, view: number, open = 0): ReturnType<Shot['next']> => {
    const posed = sceneOver(
      stage.pose,
      (time) => drawnPose(pose(stage, time), drawOf(stage, view)),
      job,
      timeSeconds,
      open,
    );
    const scene = refined(stage, posed);
    const { camera } = views[view];
    return {
      scene,
      camera: cameraOver((own) => (asset.isMirrored ? mirrored(camera(own)) : camera(own)), scene.camera),
    };
  };
  const nextOf = (stage: Stage, { number, timeSeconds }: Frame, view: number): ReturnType<Shot['next']> => {
    if (frames.length === 1 && views.length > 1) {
      return momentOf(
        stage,
        timeSeconds,
        job.turntable ? (view + 1) % views.length : Math.min(view + 1, views.length - 1),
      );
    }
    return momentOf(stage, frames[number + 1 - frames[0].number]?.timeSeconds ?? timeSeconds + 1 / fps, view);
  };

  const shotOf = (stage: Stage, { number, timeSeconds }: Frame, view: View, index: number): PlannedShot => ({
    naming: {
      view: view.name ?? padded(index, views.length - 1, 3),
      frame: padded(number, frames[frames.length - 1].number, 4),
      variant: stage.variant ?? 'default',
    },
    timeSeconds,
    variant: stage.variant,
    prepare() {
      const { scene, camera } = momentOf(stage, timeSeconds, index, shutter);
      const { drawn, moves } = drawOf(stage, index) ?? {};
      const labelled = subjects.get(stage);
      return {
        ...{ job: stage.job, plan, cast: stage.cast, camera, drawn },
        lit: light(scene, azimuthOf(view), stage.job.section, drawn?.light, sweepFor?.(camera, scene)),
        // Fading the picture's edge would take away a thing that has moved there.
        fadeMargins: moves?.size ? undefined : fadeMarginsFor?.(camera),
        subjects:
          labelled &&
          (() =>
            placeSubjects(
              labelled,
              stage.cast.matricesAt(timeSeconds, job.animation?.toString()),
              normalization && matrixOf(normalization),
              moves,
            )),
        next: () => nextOf(stage, { number, timeSeconds }, index),
      };
    },
  });

  const plan: Plan = {
    size,
    shots: stages.flatMap((stage) =>
      frames.flatMap((frame) => views.map((view, index) => shotOf(stage, frame, view, index))),
    ),
    transparent,
    backdrop,
    backplate,
    exposure:
      job.exposure ??
      (hasRealLight(job) ? 'auto' : undefined) ??
      (fileLamps ? exposure : undefined) ??
      (fileLamps && !rig && !job.environment && !job.lights ? 'auto' : 0),
    normalization,
    fileSettings: asset.settings,
    hasClips,
    fps,
    animated:
      (frames.length > 1 && hasClips) || movesThings(job.random) || (sweepFor !== undefined && views.length > 1),
  };
  return plan;
}
