import { isLinear, type Raster } from '../formats/images/raster.ts';
import type { Job } from '../job/job.ts';
import { outputOf, type PictureFiles } from '../job/outputs.ts';
import { describeTransforms, type TransformsFrame } from '../job/transforms.ts';
import type { Warn } from '../platform/errors.ts';
import { loadDisplayEncoder, pathFrom, writeAtomically } from '../platform/index.ts';
import type { FilmKeeper } from '../render/tracer.ts';
import type { Camera } from '../scene/scene.ts';
import type { PlannedShot, Shot } from '../stage/plan.ts';
import { writeCoco } from './label-files.ts';
import { laneCount } from './lanes.ts';
import { writePicture } from './picture-files.ts';
import { besidePictures, type Prepared, prepareJob } from './prepare.ts';
import type { Session, TakenPicture } from './session.ts';
import type { Picture, RenderOptions, RenderResult } from './types.ts';
import { Writer } from './writer.ts';

/** Where a batch or a farm takes a hand in a job. */
export interface RunHooks {
  /** Stands in for `prepareJob`. The device is not touched before it resolves. */
  load?(): Promise<Prepared>;
  /** Takes no picture, but settles the exposure, names the files and writes the cameras. */
  planOnly?: boolean;
  /** Takes just this one of the job's pictures, and writes no cameras. */
  onlyPicture?: number;
  keeper?: FilmKeeper;
  /** The keeper's film is all that is wanted, so nothing is written. */
  filmOnly?: boolean;
  /** Awaited before each picture is written, while the session still holds its scene. */
  onTaken?(picture: Picture, taken: { raster: Raster; shot: Shot }): Promise<void>;
  /** The device is no longer needed, though files are still being written. */
  onAllTaken?(): void;
}

interface UnderWay {
  index: number;
  shot: Shot;
  taking: Promise<TakenPicture>;
  stops: number;
  lane: number;
}

/** Adds up the seconds that the work waits for each of its phases. */
class Stopwatch {
  readonly seconds = { load: 0, build: 0, trace: 0, write: 0 };

  async time<Result>(phase: keyof Stopwatch['seconds'], work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await work();
    this.seconds[phase] += (performance.now() - start) / 1000;
    return result;
  }
}

function passFilesOf({ color: _, isFrame: __, passes, ...sides }: PictureFiles): Picture['passFiles'] {
  const files = { ...passes, ...sides };
  return Object.keys(files).length > 0 ? files : undefined;
}

function frameOf(
  transformsFile: string,
  { file, passFiles }: Picture,
  shot: PlannedShot,
  camera: Camera,
): TransformsFrame {
  const relative = (path: string): string => pathFrom(transformsFile, path);
  const passPaths =
    passFiles && Object.fromEntries(Object.entries(passFiles).map(([name, path]) => [name, relative(path)]));
  return { path: relative(file), passPaths, camera, time: shot.timeSeconds, variant: shot.variant };
}

/** Takes each picture of a checked job: pose, trace, finish, and then encode while the next one is traced. */
export async function runJob(
  session: Session,
  job: Job,
  options: RenderOptions,
  hooks: RunHooks = {},
): Promise<RenderResult> {
  const warnings = new Set<string>();
  const warn: Warn = (message) => {
    if (!warnings.has(message)) options.onWarning?.(message);
    warnings.add(message);
  };
  const signal = AbortSignal.any([options.signal, options.interrupt].filter((given) => given !== undefined));
  const isAbandoned = (): boolean => options.signal?.aborted ?? false;
  const stopwatch = new Stopwatch();

  const output = outputOf(job, options.output, warn);
  const linear = isLinear(output.encoding);
  const target = { ...output, threads: options.threads, memoryBytes: options.memoryBytes, profile: options.profile };
  session.warmUp(job, target);
  const coco = options.coco ?? (job.labels ? besidePictures(output, 'coco.json') : undefined);
  const prepared = await stopwatch.time(
    'load',
    () => hooks.load?.() ?? prepareJob(job, output, { ...options, coco }, warn),
  );
  const { plan, files, transformsFile, cocoFile, checkpointer, baker } = prepared;
  const { size, shots, transparent, backdrop, normalization } = plan;
  const fileOptions = { ...output, alpha: transparent && !backdrop && !plan.backplate };
  const writer = new Writer();
  const clips = files[0].isFrame
    ? new (await import('./clips.ts')).ClipWriter(files, fileOptions, plan.fps)
    : undefined;

  const pictures: Picture[] = [];
  const frames: TransformsFrame[] = [];
  const record = (picture: Picture, shot: PlannedShot, camera: Camera): void => {
    pictures.push(picture);
    if (transformsFile) frames.push(frameOf(transformsFile, picture, shot, camera));
  };
  let exposure = plan.exposure === 'auto' ? (linear ? 0 : checkpointer?.exposure) : plan.exposure;
  let complete = true;
  /** Oldest first. */
  const underWay: UnderWay[] = [];

  /** Hands on pictures in their order, until so many are left. Gives whether the job goes on. */
  const deliver = async (leaving: number): Promise<boolean> => {
    while (underWay.length > leaving) {
      const { index, shot, taking, stops } = underWay[0];
      const taken = await stopwatch.time('trace', () => taking);
      underWay.shift();
      complete &&= taken.complete;
      const { raster } = taken;
      if (!raster || isAbandoned() || hooks.filmOnly) return false;

      const { color: file } = files[index];
      const passFiles = taken.complete ? passFilesOf(files[index]) : undefined;
      record({ file, passFiles, ...size, exposure: stops, stats: { ...taken.stats } }, shots[index], shot.camera);
      await hooks.onTaken?.(pictures[pictures.length - 1], { raster, shot });
      const written =
        taken.model?.().then((bytes) => writeAtomically(file, bytes)) ??
        clips?.add(file, raster) ??
        writePicture(files[index], { ...taken, raster, shot }, fileOptions, warn);
      const held = [raster.samples, ...Object.values(taken.passes ?? {})];
      const heldBytes = held.reduce((sum, { byteLength }) => sum + byteLength, 0);
      await stopwatch.time('write', () => writer.add(written, heldBytes));
      if (!taken.complete) return false;
    }
    return true;
  };

  const takeAll = async (): Promise<void> => {
    for (const [index, planned] of shots.entries()) {
      if (index !== (hooks.onlyPicture ?? index)) continue;
      const shot = { ...planned.prepare(), job };
      const { camera } = shot;
      const names = { file: files[index].color, passFiles: passFilesOf(files[index]) };
      if (exposure !== undefined && (hooks.planOnly || (await checkpointer?.hasWritten(index, names.file)))) {
        record({ ...names, ...size, exposure, stats: {} }, planned, camera);
        continue;
      }
      if (!session.isSetUpFor(shot) && !(await deliver(0))) return;
      if (!signal.aborted) await stopwatch.time('build', () => session.setUp(shot, target, plan.animated, signal));
      complete = !signal.aborted;
      if (!complete) break;

      const device = await session.device;
      const onProgress = (fraction: number): void => {
        if (index !== (underWay[0]?.index ?? index)) return;
        const { length: pictureCount } = shots;
        options.onProgress?.({
          device: device.info,
          fraction: (index + fraction) / pictureCount,
          picture: index,
          pictureCount,
        });
      };
      onProgress(0);
      if (!linear) loadDisplayEncoder().catch(() => {});
      // One exposure serves every picture, so that a turntable does not flicker.
      exposure ??= await stopwatch.time('trace', () => session.meter(shot, target, signal));
      if (hooks.planOnly) {
        record({ ...names, ...size, exposure, stats: {} }, planned, camera);
        continue;
      }
      const stops = exposure;
      await checkpointer?.settleScale(index, () => session.thumbnail(shot, target, stops));
      const keeper = hooks.keeper ?? checkpointer?.keeperFor(index, exposure, () => writer.drain());
      const lanes = keeper ? 1 : laneCount(device, job, size, options);
      const lane = Array.from({ length: lanes }).findIndex((_, at) => underWay.every((other) => other.lane !== at));
      const taking = session.take(shot, target, stops, { signal, isAbandoned, onProgress, keeper, baker, lane });
      taking.catch(() => {});
      underWay.push({ index, shot, taking, stops, lane });
      if (!(await deliver(lanes - 1))) return;
    }
    await deliver(0);
  };

  try {
    // None is left to run on a session that the caller may then dispose of.
    await takeAll().finally(() => Promise.allSettled(underWay.map(({ taking }) => taking)));
    hooks.onAllTaken?.();
    await stopwatch.time('write', () => writer.drain());
    options.signal?.throwIfAborted();
    await clips?.flush();
    if (cocoFile)
      await writeCoco(
        cocoFile,
        pictures.flatMap(({ passFiles }) => passFiles?.labels ?? []),
      );
    if (transformsFile && frames.length > 0 && hooks.onlyPicture === undefined) {
      const transforms = { normalization, ...describeTransforms(frames, size) };
      await writeAtomically(transformsFile, `${JSON.stringify(transforms, undefined, 2)}\n`);
    }
  } catch (error) {
    await writer.drain().catch(() => {});
    await checkpointer?.saveAfterFailure(writer.hasFailed);
    throw error;
  } finally {
    clips?.dispose();
  }
  await stopwatch.time('write', async () => checkpointer?.save());
  const stats = { seconds: stopwatch.seconds, scene: session.tracer.sceneStats };
  return { complete, device: (await session.device).info, pictures, normalization, warnings: [...warnings], stats };
}
