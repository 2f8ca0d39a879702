// Buffers that the host can map. Drivers take milliseconds to make and free one, so they are kept for reuse.
import { BufferUsage } from './flags.ts';

const SMALLEST_BYTES = 4096;
/** Larger ones are not worth the memory that they would hold. */
const KEPT_BYTES = 2 ** 26;

export class StagingPool {
  readonly #device: GPUDevice;
  readonly #idle: GPUBuffer[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  take(bytes: number): GPUBuffer {
    const size = bytes > KEPT_BYTES ? bytes : Math.max(SMALLEST_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
    const index = this.#idle.findIndex((buffer) => buffer.size === size);
    if (index >= 0) return this.#idle.splice(index, 1)[0];
    return this.#device.createBuffer({ size, usage: BufferUsage.MAP_READ | BufferUsage.COPY_DST });
  }

  /** `buffer` is mapped. */
  giveBack(buffer: GPUBuffer): void {
    buffer.unmap();
    if (buffer.size > KEPT_BYTES) buffer.destroy();
    else this.#idle.push(buffer);
  }
}
