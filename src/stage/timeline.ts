// A job's stages through its frames, before they are lit: posed, normalised, changed by each view's draw, and measured.
import type { Job } from '../job/job.ts';
import type { Warn } from '../platform/errors.ts';
import { latest, sameItems } from '../scene/same.ts';
import type { Instance, Scene } from '../scene/scene.ts';
import { type Frame, framesOf, rateOf } from './frames.ts';
import type { Hull, hullOf } from './hull.ts';
import { framedMoments, sceneOver } from './moments.ts';
import { type Normalization, normalizationOf, normalizer } from './normalize.ts';
import { strandSizer } from './radii.ts';
import { type Draw, drawsOf, movesThings } from './random.ts';
import type { Stage } from './stage.ts';

/** An animation is framed by at most this many of its poses. */
const FRAMING_POSES = 48;
/** Things that move at random are framed as this many draws have them. */
const FRAMING_DRAWS = 12;

export interface Timeline {
  frames: Frame[];
  fps: number;
  hasClips: boolean;
  shutterSeconds: number;
  normalization?: Normalization;
  /** The first variant at the first frame. */
  first: Scene;
  /** Of every variant and frame, so that they can be laid side by side. It is measured when first asked for. */
  hull(): Hull;
  drawOf(stage: Stage, view: number): Draw | undefined;
  /** With its motion over the seconds that follow, if there are any. */
  sceneAt(stage: Stage, view: number, timeSeconds: number, openSeconds: number): Scene;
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

export function timelineOf(job: Job, stages: Stage[], measure: typeof hullOf, warn: Warn): Timeline {
  const [{ cast }] = stages;
  const { settings } = cast.asset;
  const animation = job.animation?.toString();
  const time = job.time ?? settings?.time ?? (job.frames === undefined ? 0 : cast.startSeconds(animation));
  const frames = framesOf({ ...job, time }, () => cast.durationSeconds(animation));
  const [{ timeSeconds: start }] = frames;
  const hasClips = stages.some((stage) => stage.cast.animations.length > 0);
  if (frames.length > 1 && !hasClips) warn('The model has no animation, so its frames are alike.');
  if (job.shutter && !hasClips) warn('The model has no animation, so nothing blurs.');
  const shutterSeconds = hasClips ? (job.shutter ?? settings?.shutter ?? 0) : 0;
  // Posing refuses a wrong name, which must happen before the first picture is made.
  for (const stage of stages) stage.pose(start);

  const filePose = (stage: Stage, seconds: number): Scene => stage.pose(seconds);
  const moments = spread(framedMoments(spread(frames), shutterSeconds));
  const everyPose = (poseAt: typeof filePose): Scene[] =>
    stages.flatMap((stage) => moments.map(({ timeSeconds }) => poseAt(stage, timeSeconds)));
  const normalization = job.normalize ? normalizationOf(measure(distinctInstances(everyPose(filePose)))) : undefined;
  const normalize = normalization && normalizer(normalization);
  const unsized = normalize ? latest((stage: Stage, seconds: number) => normalize(stage.pose(seconds))) : filePose;
  const sized = latest(strandSizer(job, unsized(stages[0], start)));
  const pose = (stage: Stage, seconds: number): Scene => sized(unsized(stage, seconds));

  const { random, seed = 0 } = job;
  const draws = new Map(
    stages.map((stage) => [stage, random && drawsOf(random, seed, stage.cast, pose(stage, start))]),
  );
  const drawOf = latest((stage: Stage, view: number) => draws.get(stage)?.(view));
  const drawn = latest((scene: Scene, draw?: Draw) => draw?.apply(scene) ?? scene);
  const first = pose(stages[0], start);
  const hull = latest(() => {
    const moved = Array.from({ length: movesThings(random) ? FRAMING_DRAWS : 0 }, (_, view) =>
      drawn(first, drawOf(stages[0], view)),
    );
    return measure(distinctInstances([...everyPose(pose), ...moved]));
  });
  return {
    ...{ frames, fps: rateOf(job, frames), hasClips, shutterSeconds, normalization, first, hull, drawOf },
    sceneAt(stage, view, timeSeconds, openSeconds) {
      const poseAt = (seconds: number): Scene => drawn(pose(stage, seconds), drawOf(stage, view));
      const choices = [job.pointRadius, job.lineRadius, normalization, random && [random, seed, view]];
      return sceneOver(stage.pose, poseAt, choices, timeSeconds, openSeconds);
    },
  };
}
