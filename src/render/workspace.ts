// The buffers that tracing works in. They are allocated once, and again only for a picture that needs other sizes.
import type { BufferOptions, Device, DeviceBuffer } from '../devices/device.ts';
import { Counters, Frame, PATH_FIELDS, QUEUE_COUNT, TRACE_LAUNCH, Work } from '../kernels/generated/layouts.ts';
import type { LaunchPlan } from './plan.ts';

export type WorkBuffers = Record<
  'frame' | 'work' | 'counters' | 'launches' | 'paths' | 'queues' | 'film' | 'pixels' | 'colors',
  DeviceBuffer
>;

export class Workspace {
  /** Each wavefront's counters when they were last read. */
  readonly lastCounters: Uint32Array[] = [];
  readonly #device: Device;
  readonly #buffers = new Map<string, DeviceBuffer>();

  constructor(device: Device) {
    this.#device = device;
  }

  /** A buffer is kept if it is large enough and all that are kept stay within `memoryBytes`. */
  prepare({ poolSize, tilePixels }: LaunchPlan, filmWords: number, memoryBytes: number): WorkBuffers {
    const own = { perWavefront: true };
    const wanted: Record<keyof WorkBuffers, [label: string, bytes: number, options?: BufferOptions]> = {
      frame: ['the frame', Frame.bytes, { usage: 'uniform' }],
      work: ['the work pool', Work.bytes],
      counters: ['the queue counters', Counters.bytes, own],
      launches: ['the launch sizes', 16 * (TRACE_LAUNCH + 1), { ...own, usage: 'launch' }],
      paths: ['the path pool', 16 * PATH_FIELDS * poolSize, own],
      queues: ['the queues', 4 * QUEUE_COUNT * poolSize, own],
      film: ['the film', 4 * filmWords * tilePixels],
      pixels: ['the pixel list', 4 * tilePixels],
      colors: ['the resolved tile', 16 * tilePixels],
    };
    const entries = Object.entries(wanted);
    const held = (name: string): number => this.#buffers.get(name)?.byteLength ?? 0;
    const copies = (options?: BufferOptions): number => (options?.perWavefront ? this.#device.wavefronts : 1);
    const total = entries.reduce(
      (sum, [name, [, bytes, options]]) => sum + Math.max(bytes, held(name)) * copies(options),
      0,
    );
    for (const [name, [, bytes]] of entries) {
      if (held(name) === bytes || (held(name) > bytes && total <= memoryBytes)) continue;
      this.#buffers.get(name)?.destroy();
      this.#buffers.delete(name);
    }
    for (const [name, [label, bytes, options]] of entries) {
      if (!this.#buffers.has(name)) this.#buffers.set(name, this.#device.createBuffer(label, bytes, options));
    }
    return Object.fromEntries(this.#buffers) as WorkBuffers;
  }

  dispose(): void {
    for (const buffer of this.#buffers.values()) buffer.destroy();
    this.#buffers.clear();
  }
}
