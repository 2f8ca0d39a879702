// The bytes of a crate (.usdc) file: plain numbers, LZ4 blocks, and integers packed as small differences.
import { checkLimit } from '../../../scene/limits.ts';
import { damaged, type LayerOptions } from './layer.ts';

/** One byte of an LZ4 block gives at most this many. */
const LZ4_MOST_GAIN = 255;
/** Below this, a copy by hand is quicker than a call. */
const SHORT_COPY = 32;
const LARGEST_ARRAY_BYTES = 2 ** 31;

/** Returns where the output ends, or -1 if the block is damaged. */
function unpackBlock(block: Uint8Array, out: Uint8Array, start: number): number {
  let [at, to] = [0, start];
  const extended = (nibble: number): number => {
    let length = nibble;
    for (let more = nibble === 15; more && at < block.length; more = block[at++] === 255) length += block[at];
    return length;
  };
  while (at < block.length) {
    const token = block[at++];
    const literals = extended(token >> 4);
    if (at + literals > block.length || to + literals > out.length) return -1;
    for (const end = at + literals; at < end; ) out[to++] = block[at++];
    if (at === block.length) break;
    const distance = block[at] + 256 * block[at + 1];
    at += 2;
    const end = to + extended(token & 15) + 4;
    if (!(distance > 0 && distance <= to - start) || end > out.length) return -1;
    // A match that overlaps itself repeats, so each copy can be twice as long as the last.
    for (const from = to - distance; end - to > SHORT_COPY; to = Math.min(end, 2 * to - from)) {
      out.copyWithin(to, from, Math.min(to, from + end - to));
    }
    for (; to < end; to++) out[to] = out[to - distance];
  }
  return to;
}

export class CrateBytes {
  at = 0;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #options: LayerOptions;
  #unpackedBytes = 0;

  constructor(bytes: Uint8Array, options: LayerOptions) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#options = options;
  }

  fail(problem: string): never {
    throw damaged(this.#options.file, `the crate is damaged or cut short: ${problem}`, `byte ${this.at}`);
  }

  /** Passes over `length` bytes, and returns where they start. */
  #advance(length: number): number {
    if (!(this.at >= 0 && length >= 0 && this.at + length <= this.#bytes.length)) {
      this.fail(`it declares ${length} bytes there, and ends after ${this.#bytes.length}`);
    }
    this.at += length;
    return this.at - length;
  }

  take(length: number): Uint8Array {
    return this.#bytes.subarray(this.#advance(length), this.at);
  }

  /** A copy, which is aligned. */
  buffer(length: number): ArrayBuffer {
    const bytes = this.take(length);
    this.admit(length);
    return new Uint8Array(bytes).buffer;
  }

  u8(): number {
    return this.#bytes[this.#advance(1)];
  }

  u32(): number {
    return this.#view.getUint32(this.#advance(4), true);
  }

  i64(): number {
    return this.u32() + 2 ** 32 * (this.u32() | 0);
  }

  f64(): number {
    return this.#view.getFloat64(this.#advance(8), true);
  }

  /** A count, and then that many items, each at least a byte long. */
  list<Item>(readItem: () => Item): Item[] {
    const count = this.i64();
    this.at = this.#advance(count);
    this.admit(8 * count);
    return Array.from({ length: count }, readItem);
  }

  /** Counts memory that is about to be taken. */
  admit(bytes: number): void {
    const { file, limits } = this.#options;
    this.#unpackedBytes += bytes;
    checkLimit('decompressedBytes', this.#unpackedBytes, limits, { file });
    if (bytes > LARGEST_ARRAY_BYTES) this.fail(`it declares an array of ${bytes} bytes`);
  }

  /** Unpacks the LZ4 data that follows its own size, to between `least` and `most` bytes. */
  unpack(least: number, most = least): Uint8Array<ArrayBuffer> {
    const size = this.i64();
    const end = this.at + size;
    this.at = this.#advance(size);
    if (!(least >= 0 && least <= LZ4_MOST_GAIN * size)) this.fail(`${size} packed bytes cannot hold ${least}`);
    const room = Math.min(most, LZ4_MOST_GAIN * size);
    this.admit(room);
    const out = new Uint8Array(room);
    const blocks = this.u8();
    let length = 0;
    for (let block = 0; block < Math.max(blocks, 1) && length >= 0; block++) {
      length = unpackBlock(this.take(blocks === 0 ? size - 1 : this.u32()), out, length);
    }
    if (length < least) this.fail('its packed data is broken');
    this.at = end;
    return out.subarray(0, length);
  }

  /** Two bits for each tell whether it differs from the last by the commonest step, or by one of three widths. */
  packedIntegers(count: number): Int32Array;
  packedIntegers(count: number, width: 4 | 8): Int32Array | Float64Array;
  packedIntegers(count: number, width = 4): Int32Array | Float64Array {
    const codesEnd = count === 0 ? 0 : width + Math.ceil(count / 4);
    const bytes = this.unpack(count < 0 ? count : codesEnd, codesEnd + width * count);
    this.admit(width * count);
    const values = width === 4 ? new Int32Array(count) : new Float64Array(count);
    const view = new DataView(bytes.buffer, 0, bytes.length);
    const signed = (at: number, size: number): number => {
      if (size === 1) return view.getInt8(at);
      if (size === 2) return view.getInt16(at, true);
      return size === 4 ? view.getInt32(at, true) : Number(view.getBigInt64(at, true));
    };
    const common = count === 0 ? 0 : signed(0, width);
    for (let index = 0, at = codesEnd, value = 0; index < count; index++) {
      const code = (bytes[width + (index >> 2)] >> (2 * (index & 3))) & 3;
      if (code === 0) value += common;
      else {
        const size = width >> (3 - code);
        if (at + size > bytes.length) this.fail(`its packed data holds fewer than ${count} integers`);
        value += signed(at, size);
        at += size;
      }
      values[index] = value;
    }
    return values;
  }
}
