// Memory that is kept from one picture to the next: on a fast GPU, getting it anew takes longer than using it.
import type { BufferOptions, Device, DeviceBuffer } from '../devices/device.ts';

/** What it hands out may be larger than asked, and holds whatever was left in it under that name. */
export class Scratch {
  readonly device: Device;
  readonly #buffers = new Map<string, DeviceBuffer>();
  /** Weak, so that an idle renderer does not hold the planes of its largest picture. */
  readonly #arrays = new Map<string, WeakRef<ArrayBuffer>>();

  constructor(device: Device) {
    this.device = device;
  }

  buffer(name: string, byteLength: number, options?: BufferOptions): DeviceBuffer {
    const kept = this.#buffers.get(name);
    if (kept && kept.byteLength >= byteLength) return kept;
    kept?.destroy();
    this.#buffers.delete(name);
    const buffer = this.device.createBuffer(name, byteLength, options);
    this.#buffers.set(name, buffer);
    return buffer;
  }

  floats(name: string, length: number): Float32Array {
    const kept = this.#arrays.get(name)?.deref();
    const bytes = kept && kept.byteLength >= 4 * length ? kept : new ArrayBuffer(4 * length);
    this.#arrays.set(name, new WeakRef(bytes));
    return new Float32Array(bytes, 0, length);
  }

  dispose(): void {
    for (const buffer of this.#buffers.values()) buffer.destroy();
    this.#buffers.clear();
  }
}
