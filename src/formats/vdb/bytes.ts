import type { InputError } from '../../platform/errors.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { Report } from '../shared/report.ts';

/** Reads a .vdb file's little-endian values in turn, and never past its end. */
export class Bytes {
  readonly report: Report;
  at = 0;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(bytes: Uint8Array, report: Report) {
    this.report = report;
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  damaged(problem: string): InputError {
    return this.report.fault(`byte ${this.at}`, problem, 'Check that the file is whole, or export it again');
  }

  /** Gives where they start. */
  skip(count: number): number {
    const left = this.#bytes.length - this.at;
    if (count < 0) throw this.damaged('a size is negative');
    if (count > left)
      throw this.damaged(`the file ends too soon: ${count} more bytes are needed, and ${left} are left`);
    this.at += count;
    return this.at - count;
  }

  take(count: number): Uint8Array {
    return this.#bytes.subarray(this.skip(count), this.at);
  }

  uint8(): number {
    return this.#bytes[this.skip(1)];
  }

  uint32(): number {
    return this.#view.getUint32(this.skip(4), true);
  }

  int64(): number {
    return Number(this.#view.getBigInt64(this.skip(8), true));
  }

  doubles(count: number): number[] {
    return Array.from({ length: count }, () => this.#view.getFloat64(this.skip(8), true));
  }

  coordinates(): Vec3 {
    return [this.uint32() | 0, this.uint32() | 0, this.uint32() | 0];
  }

  string(): string {
    return new TextDecoder().decode(this.take(this.uint32()));
  }
}

export const isSet = (mask: Uint8Array, bit: number): boolean => ((mask[bit >> 3] >> (bit & 7)) & 1) === 1;
