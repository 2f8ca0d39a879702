// Traces what is not the picture, pilots and photons, in the picture's own pool between two of its ranges.
import type { BufferOptions, Device, DeviceBuffer } from '../../devices/device.ts';
import { Queues } from '../../kernels/generated/layouts.ts';
import { FIELD_BYTES } from '../../kernels/paths/layout.ts';
import type { Constants } from '../../kernels/program.ts';
import type { PackedScene } from '../../pack/scene-store.ts';
import { clearBytes } from '../clear.ts';
import { filmWordsFor } from '../film.ts';
import { encodeFrame } from '../frame.ts';
import type { KernelCall } from '../round.ts';
import { Scratch } from '../scratch.ts';
import type { TraceSettings } from '../settings.ts';
import { compileWavefront, Wavefront } from '../wavefront.ts';
import type { WorkBuffers } from '../workspace.ts';

export interface Pool {
  buffers: WorkBuffers & Record<string, DeviceBuffer>;
  size: number;
  lastCounters: Uint32Array[];
}

export interface SideRound {
  calls: KernelCall[];
  constants: Constants;
}

/** In the pool of a tiny picture, a pilot would take thousands of rounds. */
const LEAST_POOL = { cpu: 1024, gpu: 2 ** 14 };

export class SideTrace {
  /** The picture's, and those that `buffer` has added. */
  readonly buffers: Pool['buffers'];
  readonly #device: Device;
  readonly #scene: PackedScene;
  readonly #pool: Pool;
  readonly #scratch: Scratch;

  constructor(device: Device, scene: PackedScene, pool: Pool) {
    this.buffers = { ...pool.buffers };
    this.#device = device;
    this.#scene = scene;
    this.#pool = pool;
    this.#scratch = new Scratch(device);
  }

  /** Kernels find it under this name. */
  buffer(name: string, byteLength: number, options?: BufferOptions): DeviceBuffer {
    this.buffers[name] = this.#scratch.buffer(name, byteLength, options);
    return this.buffers[name];
  }

  /** Traces all the samples of `settings`, onto a film of its own. */
  async run({ calls, constants }: SideRound, settings: TraceSettings, source: Uint32Array): Promise<void> {
    const { width, height, samples } = settings;
    const { size, lastCounters, ...own } = this.#poolFor(constants);
    const filmBytes = 4 * filmWordsFor(constants) * width * height;
    const film = this.#scratch.buffer('a side film', filmBytes);
    const pixels = this.#scratch.buffer('its pixel list', 4 * width * height);
    const [kernels] = await Promise.all([
      compileWavefront(this.#device, calls, constants),
      clearBytes(this.#device, film, 0, filmBytes),
    ]);
    const tile = { x: 0, y: 0, width, height };
    const frame = encodeFrame(this.#scene, settings, size, tile, {
      firstSample: 0,
      sampleCount: samples,
      samplesInFlight: samples,
    });
    const wavefront = new Wavefront(
      this.#device,
      kernels,
      { ...this.buffers, ...own.buffers, film, pixels },
      size,
      lastCounters,
    );
    await wavefront.traceRange({ frame, source }, tile, () => true);
  }

  #poolFor({
    PATH_FIELDS,
    QUEUES_IN_USE,
  }: Constants): Omit<Pool, 'buffers'> & { buffers: Record<string, DeviceBuffer> } {
    const size = LEAST_POOL[this.#device.info.kind];
    if (this.#pool.size >= size) return { ...this.#pool, buffers: {} };
    const own = { perWavefront: true };
    const paths = this.#scratch.buffer('a side pool', FIELD_BYTES * Number(PATH_FIELDS) * size, own);
    const queues = this.#scratch.buffer('its queues', Queues.bytes + 4 * Number(QUEUES_IN_USE) * size, own);
    return { size, lastCounters: [], buffers: { paths, queues } };
  }

  dispose(): void {
    this.#scratch.dispose();
  }
}
