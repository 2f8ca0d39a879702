// The buffers that tracing works in. They are allocated once, and again only for a picture that needs other sizes.
import type { BufferOptions, Device, DeviceBuffer } from '../devices/device.ts';
import { Frame, GUIDE_BYTES, Queues, TRACE_LAUNCH, Work } from '../kernels/generated/layouts.ts';
import { FIELD_BYTES } from '../kernels/paths/layout.ts';
import type { LaunchPlan, PlanRequest } from './plan.ts';

/** Room for any source's uniform. */
const SOURCE_BYTES = 4096;

export type WorkBuffers = Record<
  'frame' | 'source' | 'work' | 'launches' | 'paths' | 'queues' | 'film' | 'pixels' | 'colors' | 'guide',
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
  prepare({ poolSize, tilePixels }: LaunchPlan, { layout, filmWords, memoryBytes }: PlanRequest): WorkBuffers {
    const own = { perWavefront: true };
    const wanted: Record<keyof WorkBuffers, [label: string, bytes: number, options?: BufferOptions]> = {
      frame: ['the frame', Frame.bytes, { usage: 'uniform' }],
      source: ['the source of rays', SOURCE_BYTES, { usage: 'uniform' }],
      work: ['the work pool', Work.bytes],
      launches: ['the launch sizes', 16 * (TRACE_LAUNCH + 1), { ...own, usage: 'launch' }],
      paths: ['the path pool', FIELD_BYTES * layout.PATH_FIELDS * poolSize, own],
      queues: ['the queues', Queues.bytes + 4 * layout.QUEUES_IN_USE * poolSize, own],
      film: ['the film', 4 * filmWords * tilePixels],
      pixels: ['the pixel list', 4 * tilePixels],
      colors: ['the resolved tile', 16 * tilePixels],
      guide: ['the guide', GUIDE_BYTES],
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
    if (!this.#buffers.has('queues')) this.lastCounters.length = 0;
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
