type Numbers = Float32Array | Float64Array | Uint32Array | Int32Array;

export const LARGEST_FLOAT = 3.4e38;

/** A typed array that grows as it is filled. */
export class NumberList<Values extends Numbers> {
  /** Valid up to `length`, and until the next `push`. */
  values: Values;
  length = 0;
  readonly #create: new (
    length: number,
  ) => Values;

  constructor(create: new (length: number) => Values) {
    this.#create = create;
    this.values = new create(16);
  }

  push(value: number): void {
    if (this.length === this.values.length) {
      const larger = new this.#create(2 * this.length);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length++] = value;
  }

  toArray(): Values {
    return this.values.slice(0, this.length) as Values;
  }
}

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const [PLUS, MINUS, POINT, ZERO, LETTER_E] = [43, 45, 46, 48, 101];

/** The decimal number that these bytes spell, or NaN. Making a string of each would take most of a file's time. */
export function parseNumber(bytes: Uint8Array, start: number, end: number): number {
  let at = bytes[start] === MINUS || bytes[start] === PLUS ? start + 1 : start;
  let mantissa = 0;
  let digits = 0;
  let point = -1;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      mantissa = 10 * mantissa + digit;
      digits++;
    } else if (bytes[at] === POINT && point < 0) point = digits;
    else break;
  }
  if (digits === 0) return Number.NaN;
  let exponent = point < 0 ? 0 : point - digits;
  if (at < end) {
    if ((bytes[at++] | 32) !== LETTER_E) return Number.NaN;
    const sign = bytes[at] === MINUS ? -1 : 1;
    if (bytes[at] === MINUS || bytes[at] === PLUS) at++;
    if (at >= end) return Number.NaN;
    let written = 0;
    for (; at < end; at++) {
      if (bytes[at] < ZERO || bytes[at] > ZERO + 9) return Number.NaN;
      written = 10 * written + bytes[at] - ZERO;
    }
    exponent += sign * written;
  }
  // Past 15 digits the mantissa is rounded, by far less than single precision can tell.
  if (digits > 30 || Math.abs(exponent) > 22) return Number(textBetween(bytes, start, end));
  const value = exponent < 0 ? mantissa / POWERS_OF_TEN[-exponent] : mantissa * POWERS_OF_TEN[exponent];
  return bytes[start] === MINUS ? -value : value;
}

const decoder = new TextDecoder();

/** Of bytes that are UTF-8 already. */
export function textBetween(bytes: Uint8Array, start: number, end: number): string {
  return decoder.decode(bytes.subarray(start, end));
}

/** A piece of a file, made fit for a message. */
export function quoted(text: string): string {
  return `"${text.slice(0, 60).replace(/\p{C}/gu, '?')}${text.length > 60 ? '...' : ''}"`;
}

export function clamp(value: number, low = 0, high = 1): number {
  return value > low ? Math.min(value, high) : low;
}

export function linearFromSrgb(value: number): number {
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

export function srgbFromLinear(value: number): number {
  return value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055;
}
