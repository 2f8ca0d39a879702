// Traces one picture, tile by tile.
import type { Device, DeviceBuffer } from '../devices/device.ts';
import { pathBytes } from '../kernels/paths/layout.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import { featureSettings } from './feature-settings.ts';
import { type FeatureFilm, type FeatureKind, meanScale, readFeatures } from './features.ts';
import { Film, filmWordsFor } from './film.ts';
import { encodeFrame } from './frame.ts';
import { PictureKernels } from './picture-kernels.ts';
import { firstNoiseCheck, type LaunchPlan, PIXEL_BYTES, planLaunches, poolSizeFor, type Rectangle } from './plan.ts';
import { type Sampling, sampleTile } from './sampling.ts';
import type { Preview, TraceHooks, TraceResult, TraceSettings } from './settings.ts';
import { Stopwatch } from './stopwatch.ts';
import { Methods } from './transport/methods.ts';
import { Wavefront, type WavefrontKernels } from './wavefront.ts';
import type { WorkBuffers, Workspace } from './workspace.ts';

const NO_SAMPLES = { firstSample: 0, sampleCount: 0, samplesInFlight: 0 };
const DEFAULT_MEMORY_BYTES = 2 ** 30;

export class PictureTrace {
  readonly #device: Device;
  readonly #scene: PackedScene;
  readonly #settings: TraceSettings;
  readonly #hooks: TraceHooks;
  readonly #workspace: Workspace;
  readonly #kernels: PictureKernels;
  readonly #plan: LaunchPlan;
  readonly #buffers: WorkBuffers & Record<string, DeviceBuffer>;
  readonly #film: Film;
  readonly #methods: Methods;
  /** The time limit and the rates count the tracing of paths alone. */
  readonly #stopwatch = new Stopwatch();
  readonly #kernelSeconds?: Map<string, number>;

  constructor(device: Device, workspace: Workspace, scene: PackedScene, settings: TraceSettings, hooks: TraceHooks) {
    this.#device = device;
    this.#workspace = workspace;
    this.#scene = scene;
    this.#settings = settings;
    this.#hooks = hooks;
    this.#kernels = new PictureKernels(device, scene.constants, settings);
    const { constants, layout, source } = this.#kernels;
    const { width, height, samples, memoryBytes = DEFAULT_MEMORY_BYTES } = settings;
    const picture = { width, height, samples, layout, filmWords: filmWordsFor(constants), memoryBytes };
    const bestPoolSize = poolSizeFor(device.info, width * height * samples);
    const request = { ...picture, ...device.limits, wavefronts: device.wavefronts, bestPoolSize };
    this.#plan = planLaunches(request);
    this.#buffers = { ...scene.buffers, ...source.buffers, ...workspace.prepare(this.#plan, request) };
    this.#film = new Film(device, constants, this.#buffers, hooks.keeper);
    const pool = { buffers: this.#buffers, size: this.#plan.poolSize, lastCounters: workspace.lastCounters };
    this.#methods = new Methods(device, scene, settings, this.#kernels, pool, hooks.signal);
    this.#kernelSeconds = settings.profile ? new Map() : undefined;
  }

  async run(): Promise<TraceResult> {
    const { signal } = this.#hooks;
    const { poolSize, tiles, tilePixels } = this.#plan;
    const kernels = this.#kernels.forPaths();
    this.#methods.compileAhead();
    const sampling = { ...this.#samplingWith(await kernels, this.#settings), methods: this.#methods };
    const compileSeconds = this.#stopwatch.restart();
    let done = 0;
    let samples = 0;
    this.#device.kernelSeconds = this.#kernelSeconds;
    try {
      for (const tile of tiles) {
        if (signal?.aborted) break;
        const share = (tile.width * tile.height) / (this.#settings.width * this.#settings.height);
        const reached = await this.#sample(sampling, tile, done, share);
        await this.#deliver(tile, reached);
        samples = Math.max(samples, reached);
        done += share;
      }
    } finally {
      this.#device.kernelSeconds = undefined;
      this.#methods.dispose();
    }
    const poolBytes = poolSize * this.#device.wavefronts * pathBytes(this.#kernels.layout);
    const workingBytes = poolBytes + tilePixels * (4 * this.#film.pixelWords + PIXEL_BYTES);
    const stats = { compileSeconds, ...this.#statsOf(sampling), tiles: tiles.length, workingBytes };
    return { complete: !signal?.aborted, samples, stats };
  }

  #samplingWith(kernels: WavefrontKernels, settings: TraceSettings): Sampling {
    const device = this.#device;
    const { poolSize } = this.#plan;
    return {
      scene: this.#scene,
      settings,
      source: this.#kernels.source,
      wavefront: new Wavefront(device, kernels, this.#buffers, poolSize, this.#workspace.lastCounters),
      poolSize,
      paths: poolSize * device.wavefronts,
      firstCheck: firstNoiseCheck(device.info, settings.width * settings.height, settings.transparent),
      signal: this.#hooks.signal,
    };
  }

  /** `done` and `share` are the parts of the picture before the tile, and in it. */
  async #sample(sampling: Sampling, tile: Rectangle, done: number, share: number): Promise<number> {
    const { timeLimitSeconds = Infinity } = this.#settings;
    const { onProgress, keeper, onPreview } = this.#hooks;
    const stopwatch = this.#stopwatch;
    return sampleTile(sampling, tile, {
      counts: await this.#film.open(tile, this.#scene),
      deadline: stopwatch.timeAt(timeLimitSeconds * (done + share)),
      onProgress: (fraction) =>
        onProgress?.(Math.min(1, Math.max(done + share * fraction, stopwatch.seconds / timeLimitSeconds))),
      onBoundary: keeper && (async () => (keeper.isDue() ? this.#film.keep(tile) : undefined)),
      onRange: onPreview && ((samples) => this.#preview(sampling, tile, samples)),
    });
  }

  #resolve(tile: Rectangle): Promise<DeviceBuffer> {
    return this.#film.resolve(tile, encodeFrame(this.#scene, this.#settings, this.#plan.poolSize, tile, NO_SAMPLES));
  }

  #preview(sampling: Sampling, tile: Rectangle, samples: number): Promise<void> {
    const stats = this.#statsOf(sampling);
    return this.#stopwatch.without(async () => {
      this.#device.kernelSeconds = undefined;
      await this.#hooks.onPreview?.({ ...tile, pixels: await this.#resolve(tile), samples, stats });
      this.#device.kernelSeconds = this.#kernelSeconds;
    });
  }

  async #deliver(tile: Rectangle, reached: number): Promise<void> {
    const pixels = await this.#resolve(tile);
    const { samples, timeLimitSeconds = Infinity } = this.#settings;
    // Where noise stops a tile depends on the tiling, which must not change the features.
    const pictureSamples = timeLimitSeconds < Infinity ? reached : samples;
    let holdsPicture = true;
    const traceFeatures = (kind: FeatureKind): Promise<FeatureFilm> => {
      const followsPicture = holdsPicture && kind === 'guides';
      holdsPicture = false;
      return this.#traceFeatures(tile, pictureSamples, kind, followsPicture);
    };
    await this.#stopwatch.without(async () => {
      await this.#film.keep(tile);
      await this.#hooks.onTile({
        ...tile,
        pixels,
        traceFeatures,
        readFeatures: async (kind, onRows) => readFeatures(this.#device, await traceFeatures(kind), onRows),
      });
    });
  }

  async #traceFeatures(
    tile: Rectangle,
    pictureSamples: number,
    kind: FeatureKind,
    followsPicture: boolean,
  ): Promise<FeatureFilm> {
    const hasVeils = Boolean(this.#scene.constants.HAS_VEILS);
    const settings = featureSettings(kind, this.#settings, pictureSamples, hasVeils);
    const sampling = this.#samplingWith(await this.#kernels.forFeatures(kind), settings);
    if (followsPicture) await this.#sampleGuides(sampling, tile);
    else {
      await this.#film.clear(tile);
      await sampleTile(sampling, tile);
    }
    if (kind === 'point' && hasVeils) {
      const second = this.#samplingWith(await this.#kernels.forFeatures('veil'), { ...settings, samples: 2 });
      await sampleTile(second, tile, { counts: [1] });
    }
    return { ...tile, film: this.#buffers.film, pixelWords: this.#film.pixelWords, scale: meanScale(settings.samples) };
  }

  /** Gives each pixel about half the samples that the picture, which is still on the film, took there. */
  async #sampleGuides(sampling: Sampling, tile: Rectangle): Promise<void> {
    const { settings, poolSize, firstCheck } = sampling;
    const step = this.#settings.noiseThreshold > 0 ? firstCheck : settings.samples;
    for (let firstSample = 0; firstSample < settings.samples; ) {
      const range = { ...NO_SAMPLES, firstSample, sampleCount: settings.samples };
      await this.#film.limitGuides(tile, encodeFrame(this.#scene, settings, poolSize, tile, range));
      const samples = Math.min(settings.samples, 2 * firstSample || step);
      await sampleTile({ ...sampling, settings: { ...settings, samples } }, tile, { counts: [firstSample] });
      if (sampling.signal?.aborted) return;
      firstSample = samples;
    }
  }

  #statsOf({ wavefront, poolSize }: Sampling): Preview['stats'] {
    const kernelSeconds = this.#kernelSeconds && Object.fromEntries(this.#kernelSeconds);
    return {
      ...wavefront.tally.summary(poolSize, this.#stopwatch.seconds),
      methods: this.#methods.inUse,
      kernelSeconds,
    };
  }
}
