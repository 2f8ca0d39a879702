// Traces pictures of a scene on any device.
import type { Device } from '../devices/device.ts';
import { LAYERED_FILM_WORDS, PLAIN_FILM_WORDS } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { type PackedScene, type SceneOptions, type SceneStats, SceneStore } from '../pack/scene-store.ts';
import type { Scene } from '../scene/scene.ts';
import { clearBytes } from './clear.ts';
import { encodeFrame } from './frame.ts';
import { nextRange, PATH_BYTES, PIXEL_BYTES, planLaunches, type Rectangle } from './plan.ts';
import type { TraceHooks, TraceResult, TraceSettings } from './settings.ts';
import { pathStages } from './stages.ts';
import { compileWavefront, Wavefront } from './wavefront.ts';
import { Workspace } from './workspace.ts';

export type { Tile, TraceHooks, TraceResult, TraceSettings } from './settings.ts';

const DEFAULT_MEMORY_BYTES = 2 ** 30;
const TUNE: Record<string, number> = JSON.parse(process.env.TUNE ?? '{}');

/** A thread's pool stays in its cache; a GPU's keeps every core busy through each launch. */
function bestPoolSize({ info }: Device): number {
  if (TUNE.POOL) return TUNE.POOL;
  if (info.kind === 'cpu') return 1024;
  return info.software ? 2 ** 14 : 2 ** 21;
}

/** One picture on its way. */
interface Shot {
  scene: PackedScene;
  settings: TraceSettings;
  wavefront: Wavefront;
  poolSize: number;
  paths: number;
  signal?: AbortSignal;
}

/** Samples a tile until it is done, the signal comes or `deadline` passes. */
async function sampleTile(
  shot: Shot,
  tile: Rectangle,
  deadline: number,
  onProgress: (fraction: number) => void,
): Promise<void> {
  const { scene, settings, wavefront, poolSize, paths, signal } = shot;
  const pixels = tile.width * tile.height;
  const adaptive = settings.noiseThreshold > 0;
  for (let firstSample = 0; firstSample < settings.samples; ) {
    // However short the time, every pixel gets a sample.
    const isOwed = firstSample === 0 && deadline < Infinity;
    const range = nextRange({ firstSample, samples: isOwed ? 1 : settings.samples, pixels, paths, adaptive });
    const goOn = (): boolean => !signal?.aborted && (isOwed || performance.now() < deadline);
    const traced = await wavefront.traceRange(encodeFrame(scene, settings, poolSize, tile, range), tile, (started) => {
      onProgress((range.firstSample + started / pixels) / settings.samples);
      return goOn();
    });
    if (traced === 0 || !goOn()) return;
    firstSample += range.sampleCount;
  }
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

  /** Only what differs from the last scene, by object identity, is packed again. */
  async setScene(scene: Scene, options: SceneOptions): Promise<void> {
    const { device, store } = await this.#parts;
    this.#scene = undefined;
    this.#scene = await store.pack(scene, options, (known: Constants) => {
      const constants = { ...known, ...TUNE, IS_TRANSPARENT: false };
      compileWavefront(device, pathStages(constants), constants).catch(() => {});
    });
  }

  async trace(settings: TraceSettings, { signal, onProgress, onTile }: TraceHooks): Promise<TraceResult> {
    const { device, workspace } = await this.#parts;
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
    const constants = { ...scene.constants, ...TUNE, IS_TRANSPARENT: transparent };
    const kernels = await compileWavefront(device, pathStages(constants), constants);
    const wavefront = new Wavefront(device, kernels, buffers, poolSize, workspace.lastCounters);
    const shot = { scene, settings, wavefront, poolSize, paths: poolSize * wavefronts, signal };

    const start = performance.now();
    const kernelSeconds = settings.profile ? new Map<string, number>() : undefined;
    device.kernelSeconds = kernelSeconds;
    let done = 0;
    try {
      for (const tile of tiles) {
        if (signal?.aborted) break;
        const share = (tile.width * tile.height) / (width * height);
        await clearBytes(device, buffers.film, 0, 4 * filmWords * tile.width * tile.height);
        await sampleTile(shot, tile, start + 1000 * timeLimitSeconds * (done + share), (fraction) => {
          const timeUsed = (performance.now() - start) / 1000 / timeLimitSeconds;
          onProgress?.(Math.min(1, Math.max(done + share * fraction, timeUsed)));
        });
        await wavefront.resolve(tile);
        await onTile({ ...tile, pixels: buffers.colors });
        done += share;
      }
    } finally {
      device.kernelSeconds = undefined;
    }
    const stats = {
      compileSeconds: (start - compileStart) / 1000,
      ...wavefront.tally.summary(poolSize, (performance.now() - start) / 1000),
      tiles: tiles.length,
      workingBytes: shot.paths * PATH_BYTES + tilePixels * (4 * filmWords + PIXEL_BYTES),
      kernelSeconds: kernelSeconds && Object.fromEntries(kernelSeconds),
    };
    return { complete: !signal?.aborted, stats };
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
