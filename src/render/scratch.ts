// Buffers that are kept from one picture to the next: on a fast GPU, making them takes longer than using them.
import type { BufferOptions, Device, DeviceBuffer } from '../devices/device.ts';

/** What it hands out may be larger than asked, and holds whatever was left in it under that name. */
export class Scratch {
  readonly device: Device;
  readonly #buffers = new Map<string, DeviceBuffer>();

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

  /** A uniform buffer that holds `words` for the launches that are run before it is next asked for. */
  uniform(name: string, words: ArrayBufferView): DeviceBuffer {
    const buffer = this.buffer(name, words.byteLength, { usage: 'uniform' });
    this.device.write(buffer, 0, words);
    return buffer;
  }

  dispose(): void {
    for (const buffer of this.#buffers.values()) buffer.destroy();
    this.#buffers.clear();
  }
}
