// Traces pictures of a scene on any device.
import type { Device } from '../devices/device.ts';
import { LAYERED_FILM_WORDS, PLAIN_FILM_WORDS } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import type { Arrangement } from '../pack/parts.ts';
import { type PackedScene, type SceneOptions, type SceneStats, SceneStore } from '../pack/scene-store.ts';
import type { Scene } from '../scene/scene.ts';
import { clearBytes } from './clear.ts';
import {
  FEATURE_KINDS,
  type FeatureFilm,
  type FeatureKind,
  featureSettings,
  meanScale,
  readFeatures,
} from './features.ts';
import { encodeFrame } from './frame.ts';
import { firstNoiseCheck, PATH_BYTES, PIXEL_BYTES, planLaunches, type Rectangle } from './plan.ts';
import { sampleCountsOf, sampleTile } from './sampling.ts';
import type { TraceHooks, TraceResult, TraceSettings } from './settings.ts';
import { featureStages, pathStages } from './stages.ts';
import { compileWavefront, Wavefront, type WavefrontKernels } from './wavefront.ts';
import { Workspace } from './workspace.ts';

export type { FilmKeeper, Tile, TraceHooks, TraceResult, TraceSettings } from './settings.ts';

const NO_SAMPLES = { firstSample: 0, sampleCount: 0, samplesInFlight: 0 };
const DEFAULT_MEMORY_BYTES = 2 ** 30;

/** A thread's pool stays in its cache; a GPU's keeps every core busy through each launch. */
function bestPoolSize({ info }: Device): number {
  if (info.kind === 'cpu') return 1024;
  return info.software ? 2 ** 14 : 2 ** 21;
}

function compileFeatures(device: Device, kind: FeatureKind, constants: Constants): Promise<WavefrontKernels> {
  return compileWavefront(device, featureStages(kind === 'guides'), {
    ...constants,
    // Features are those of the surfaces behind any media.
    HAS_MEDIA: false,
    HAS_INTERFACES: false,
    FEATURE_KIND: FEATURE_KINDS[kind],
  });
}

/** What the pictures of a scene will need, so that their kernels can compile while it is packed. */
export interface KernelHints {
  transparent?: boolean;
  features?: FeatureKind[];
}

export class Tracer {
  readonly #parts: Promise<{ device: Device; store: SceneStore; workspace: Workspace }>;
  #scene?: PackedScene;

  /** The device stays the caller's to dispose. */
  constructor(device: Device | Promise<Device>) {
    this.#parts = Promise.resolve(device).then((opened) => ({
      device: opened,
      store: new SceneStore(opened),
      workspace: new Workspace(opened),
    }));
    // A device that fails to open fails the calls that need it.
    this.#parts.catch(() => {});
  }

  get sceneStats(): SceneStats | undefined {
    return this.#scene?.stats;
  }

  get arrangement(): Arrangement | undefined {
    return this.#scene?.arrangement;
  }

  /** Only what differs from the last scene, by object identity, is packed again. */
  async setScene(scene: Scene, options: SceneOptions, hints: KernelHints = {}): Promise<void> {
    const { device, store } = await this.#parts;
    this.#scene = undefined;
    this.#scene = await store.pack(scene, options, (known: Constants) => {
      const constants = { ...known, IS_TRANSPARENT: hints.transparent ?? false };
      compileWavefront(device, pathStages(constants), constants).catch(() => {});
      for (const kind of hints.features ?? []) compileFeatures(device, kind, constants).catch(() => {});
    });
  }

  async trace(settings: TraceSettings, hooks: TraceHooks): Promise<TraceResult> {
    const { device, workspace: ownWorkspace } = await this.#parts;
    const { signal, onProgress, keeper, onPreview, workspace = ownWorkspace, onTile } = hooks;
    const scene = this.#scene;
    if (!scene) throw new Error('there is no scene to trace');
    const {
      width,
      height,
      samples,
      transparent,
      memoryBytes = DEFAULT_MEMORY_BYTES,
      timeLimitSeconds = Infinity,
    } = settings;
    const { wavefronts, limits } = device;
    const filmWords = transparent || scene.ground ? LAYERED_FILM_WORDS : PLAIN_FILM_WORDS;
    const plan = planLaunches({
      width,
      height,
      samples,
      filmWords,
      memoryBytes,
      ...limits,
      wavefronts,
      bestPoolSize: bestPoolSize(device),
    });
    const { poolSize, tiles, tilePixels } = plan;
    const buffers = { ...scene.buffers, ...workspace.prepare(plan, filmWords, memoryBytes) };

    const compileStart = performance.now();
    const constants = { ...scene.constants, IS_TRANSPARENT: transparent };
    const kernels = await compileWavefront(device, pathStages(constants), constants);
    const wavefront = new Wavefront(device, kernels, buffers, poolSize, workspace.lastCounters);
    const firstCheck = firstNoiseCheck(device.info, width * height);
    const shot = { scene, settings, wavefront, poolSize, paths: poolSize * wavefronts, firstCheck, signal };

    const filmBytes = (tile: Rectangle): number => 4 * filmWords * tile.width * tile.height;
    const keep = async (tile: Rectangle): Promise<void> =>
      keeper?.keep(tile, new Uint32Array(await device.read(buffers.film, 0, filmBytes(tile))));
    const startFilm = async (tile: Rectangle): Promise<number[]> => {
      const kept = keeper?.load(tile, filmWords);
      if (kept) device.write(buffers.film, 0, kept);
      else await clearBytes(device, buffers.film, 0, filmBytes(tile));
      return kept ? sampleCountsOf(kept, filmWords) : [0];
    };
    const traceFeatures = async (tile: Rectangle, pictureSamples: number, kind: FeatureKind): Promise<FeatureFilm> => {
      const own = featureSettings(kind, settings, pictureSamples);
      const round = await compileFeatures(device, kind, constants);
      await clearBytes(device, buffers.film, 0, filmBytes(tile));
      const gathering = new Wavefront(device, round, buffers, poolSize, workspace.lastCounters);
      await sampleTile({ ...shot, settings: own, wavefront: gathering }, tile);
      return { ...tile, film: buffers.film, pixelWords: filmWords, scale: meanScale(own.samples) };
    };

    const start = performance.now();
    // The time limit and the rates count the tracing of paths alone.
    let elsewhere = 0;
    const seconds = (): number => (performance.now() - start - elsewhere) / 1000;
    const kernelSeconds = settings.profile ? new Map<string, number>() : undefined;
    device.kernelSeconds = kernelSeconds;
    const preview = async (tile: Rectangle, reached: number): Promise<void> => {
      const kernels = kernelSeconds && Object.fromEntries(kernelSeconds);
      const stats = { ...wavefront.tally.summary(poolSize, seconds()), kernelSeconds: kernels };
      const paused = performance.now();
      device.kernelSeconds = undefined;
      await wavefront.resolve(tile);
      await onPreview?.({ ...tile, pixels: buffers.colors, samples: reached, stats });
      device.kernelSeconds = kernelSeconds;
      elsewhere += performance.now() - paused;
    };
    let done = 0;
    let mostSamples = 0;
    try {
      for (const tile of tiles) {
        if (signal?.aborted) break;
        const share = (tile.width * tile.height) / (width * height);
        const reached = await sampleTile(shot, tile, {
          counts: await startFilm(tile),
          deadline: start + elsewhere + 1000 * timeLimitSeconds * (done + share),
          onProgress: (fraction) =>
            onProgress?.(Math.min(1, Math.max(done + share * fraction, seconds() / timeLimitSeconds))),
          onBoundary: keeper && (async () => (keeper.isDue() ? keep(tile) : undefined)),
          onRange: onPreview && ((count) => preview(tile, count)),
        });
        mostSamples = Math.max(mostSamples, reached);
        // A kept film may have needed no range, and so no frame.
        device.write(buffers.frame, 0, encodeFrame(scene, settings, poolSize, tile, NO_SAMPLES));
        await wavefront.resolve(tile);
        const resolved = performance.now();
        await keep(tile);
        // Where noise stops a tile depends on the tiling, which must not change the features.
        const pictureSamples = timeLimitSeconds < Infinity ? reached : samples;
        await onTile({
          ...tile,
          pixels: buffers.colors,
          traceFeatures: (kind) => traceFeatures(tile, pictureSamples, kind),
          readFeatures: async (kind, onRows) =>
            readFeatures(device, await traceFeatures(tile, pictureSamples, kind), onRows),
        });
        elsewhere += performance.now() - resolved;
        done += share;
      }
    } finally {
      device.kernelSeconds = undefined;
    }
    const stats = {
      compileSeconds: (start - compileStart) / 1000,
      ...wavefront.tally.summary(poolSize, seconds()),
      tiles: tiles.length,
      workingBytes: shot.paths * PATH_BYTES + tilePixels * (4 * filmWords + PIXEL_BYTES),
      kernelSeconds: kernelSeconds && Object.fromEntries(kernelSeconds),
    };
    return { complete: !signal?.aborted, samples: mostSamples, stats };
  }

  dispose(): void {
    this.#scene = undefined;
    this.#parts.then(
      ({ store, workspace }) => {
        store.dispose();
        workspace.dispose();
      },
      () => {},
    );
  }
}
