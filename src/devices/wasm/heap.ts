// Hands out ranges of the one WebAssembly memory that all threads share.

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
/** Two cache lines, which processors fetch in pairs: no two threads' buffers share one. */
const ALIGNMENT = 128;

export const HEAP_BYTES = (MAX_PAGES - 1) * PAGE_BYTES;

export const alignedSize = (bytes: number): number => Math.max(1, Math.ceil(bytes / ALIGNMENT)) * ALIGNMENT;

export class Heap {
  readonly memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true });
  /** In address order, with neighbours merged. */
  readonly #free = [{ start: ALIGNMENT, end: HEAP_BYTES }];
  /** Memory from here up has never been used, so it is zero without being touched. */
  #untouched = ALIGNMENT;

  /** The address of `bytes` zero bytes, if there is room. */
  allocate(bytes: number): number | undefined {
    const size = alignedSize(bytes);
    const range = this.#free.find(({ start, end }) => end - start >= size);
    if (!range) return undefined;
    const { start } = range;
    const missingPages = Math.ceil((start + size - this.memory.buffer.byteLength) / PAGE_BYTES);
    if (missingPages > 0) this.memory.grow(missingPages);
    range.start += size;
    this.bytes(start, Math.min(size, this.#untouched - start)).fill(0);
    this.#untouched = Math.max(this.#untouched, start + size);
    return start;
  }

  release(start: number, bytes: number): void {
    const range = { start, end: start + alignedSize(bytes) };
    let index = this.#free.findIndex((other) => other.start >= range.end);
    if (this.#free[index].start === range.end) range.end = this.#free.splice(index, 1)[0].end;
    if (this.#free[index - 1]?.end === start) range.start = this.#free.splice(--index, 1)[0].start;
    this.#free.splice(index, 0, range);
  }

  bytes(start: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, start, length);
  }
}
