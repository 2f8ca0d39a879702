import { LIGHT_HEADER_END } from '../../kernels/generated/layouts.ts';
import { sequenceTables } from '../sequence.ts';

/** The `lights` buffer while it is written. `words` and `floats` are replaced as it grows. */
export class LightArena {
  words = new Uint32Array(1 << 16);
  floats = new Float32Array(this.words.buffer);
  private rows = LIGHT_HEADER_END;

  constructor() {
    this.words.set(sequenceTables());
  }

  /** Adds zeroed rows, and gives the first one's number. */
  allocate(rows: number): number {
    const first = this.rows;
    this.rows += rows;
    if (4 * this.rows > this.words.length) {
      const old = this.words;
      this.words = new Uint32Array(Math.max(4 * this.rows, 2 * old.length));
      this.words.set(old);
      this.floats = new Float32Array(this.words.buffer);
    }
    return first;
  }

  /** Adds rows that hold `values`, and gives the first one's number. */
  append(values: Uint32Array | Float32Array): number {
    const row = this.allocate(Math.ceil(values.length / 4));
    (values instanceof Uint32Array ? this.words : this.floats).set(values, 4 * row);
    return row;
  }

  finish(): Uint32Array {
    return this.words.subarray(0, 4 * this.rows);
  }
}

/** The one measure of how bright a colour is, as in the kernels. */
export function brightness(rgb: ArrayLike<number>): number {
  return (rgb[0] + rgb[1] + rgb[2]) / 3;
}
