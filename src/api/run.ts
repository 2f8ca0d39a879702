import { encodeImage } from '../formats/images/encode.ts';
import { isLinear, type Raster } from '../formats/images/raster.ts';
import type { Job } from '../job/job.ts';
import { outputOf } from '../job/outputs.ts';
import { samplingOf } from '../job/sampling.ts';
import { describeTransforms, type TransformsFrame } from '../job/transforms.ts';
import type { Warn } from '../platform/errors.ts';
import { loadDisplayEncoder, pathFrom, writeAtomically } from '../platform/index.ts';
import { prepareJob } from './prepare.ts';
import type { Studio } from './studio.ts';
import type { Picture, RenderOptions, RenderResult } from './types.ts';

/** Pictures that may wait for their encoder while the next is traced, and the memory that they may hold. */
const WAITING_PICTURES = 4;
const WAITING_BYTES = 2 ** 28;

/** Writes pictures in the background. */
class Writer {
  private readonly waiting: Promise<void>[] = [];
  private readonly write: (file: string, raster: Raster) => Promise<void>;

  constructor(write: Writer['write']) {
    this.write = write;
  }

  /** Resolves when there is room for another. */
  async add(file: string, raster: Raster): Promise<void> {
    const written = this.write(file, raster);
    written.catch(() => {});
    this.waiting.push(written);
    await this.drain(Math.min(WAITING_PICTURES, Math.floor(WAITING_BYTES / raster.samples.byteLength)));
  }

  async drain(leaving = 0): Promise<void> {
    while (this.waiting.length > leaving) await this.waiting.shift();
  }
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

/** Takes each picture of a checked job: pose, trace, convert, and then encode while the next one is traced. */
export async function runJob(studio: Studio, job: Job, options: RenderOptions): Promise<RenderResult> {
  const warnings = new Set<string>();
  const warn: Warn = (message) => {
    if (!warnings.has(message)) options.onWarning?.(message);
    warnings.add(message);
  };
  const signal = AbortSignal.any([options.signal, options.interrupt].filter((given) => given !== undefined));
  const stopwatch = new Stopwatch();

  const output = outputOf(job, options.output, warn);
  const linear = isLinear(output.encoding);
  const denoise = job.denoise ?? !linear;
  studio.warmUp({ convert: output.encoding !== 'float', denoise });
  const { plan, files, transformsFile } = await stopwatch.time('load', () => prepareJob(job, output, options, warn));
  const { size, shots, transparent, backdrop, normalization } = plan;
  const fileOptions = { ...output, alpha: transparent && !backdrop };
  const writer = new Writer(async (file, raster) =>
    writeAtomically(file, await encodeImage(raster, fileOptions, warn)),
  );

  const pictures: Picture[] = [];
  const frames: TransformsFrame[] = [];
  let exposure = plan.exposure === 'auto' ? (linear ? 0 : undefined) : plan.exposure;
  let complete = true;
  try {
    for (const [index, shot] of shots.entries()) {
      const { stage, camera, fadeMargins } = shot.prepare();
      const stageOptions = { backfaces: job.backfaces ?? 'cull', threads: options.threads, animated: plan.animated };
      if (!signal.aborted)
        await stopwatch.time('build', () =>
          studio.setStage(stage, stageOptions, { transparent, features: denoise ? ['guides'] : [] }),
        );
      complete = !signal.aborted;
      if (!complete) break;

      const device = (await studio.device).info;
      const onProgress = (fraction: number): void =>
        options.onProgress?.({
          device,
          fraction: (index + fraction) / shots.length,
          picture: index,
          pictureCount: shots.length,
        });
      onProgress(0);
      if (!linear) loadDisplayEncoder().catch(() => {});
      const view = { ...size, camera, transparent, memoryBytes: options.memoryBytes };
      // One exposure serves every picture, so that a turntable does not flicker.
      exposure ??= await stopwatch.time('trace', () =>
        studio.meter({ ...view, ...samplingOf(job, undefined) }, signal),
      );
      const scale = 2 ** exposure;
      const settings = { ...view, ...samplingOf(job, linear ? undefined : 1 / scale), profile: options.profile };
      const conversion = {
        scale,
        toneMap: job.toneMap ?? 'neutral',
        dither: output.format === 'png',
        backdrop,
        fadeMargins,
      };
      const taken = await stopwatch.time('trace', () =>
        studio.take(settings, { conversion, encoding: output.encoding, denoise }, { signal, onProgress }),
      );
      complete = taken.complete;
      const { raster } = taken;
      if (!raster || options.signal?.aborted) break;

      const file = files[index];
      pictures.push({ file, ...size, exposure, stats: { ...taken.stats } });
      if (transformsFile)
        frames.push({ path: pathFrom(transformsFile, file), camera, time: shot.timeSeconds, variant: shot.variant });
      await stopwatch.time('write', () => writer.add(file, raster));
    }
  } finally {
    await stopwatch.time('write', () => writer.drain());
  }
  options.signal?.throwIfAborted();

  if (transformsFile && frames.length > 0) {
    const transforms = { normalization, ...describeTransforms(frames, size) };
    await writeAtomically(transformsFile, `${JSON.stringify(transforms, undefined, 2)}\n`);
  }
  const stats = { seconds: stopwatch.seconds, scene: studio.tracer.sceneStats };
  return { complete, device: (await studio.device).info, pictures, normalization, warnings: [...warnings], stats };
}
