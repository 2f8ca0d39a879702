// The values in a crate file. Eight bytes stand for each: its type, and the value itself or its place in the file.
import type { CrateBytes } from './crate-bytes.ts';
import { floatFromHalf, type ListEdits, type Numbers, type Reference, type Samples, type Value } from './layer.ts';

/** The low and the high four bytes. */
export type Handle = readonly [low: number, high: number];

type Scalar = 'byte' | 'int' | 'long' | 'half' | 'float' | 'double';

const SCALAR_BYTES: Record<Scalar, number> = { byte: 1, int: 4, long: 8, half: 2, float: 4, double: 8 };
const [STRING, TOKEN, ASSET, FIRST_MATRIX, FIRST_QUATERNION, FIRST_VECTOR] = [10, 11, 12, 13, 16, 19];
const [TOKEN_EDITS, STRING_EDITS, PATH_EDITS, REFERENCE_EDITS, LONG_EDITS, PAYLOAD_EDITS] = [32, 33, 34, 35, 37, 55];
const [TOKEN_LIST, SPECIFIER, SELECTIONS, SAMPLES, PAYLOAD] = [41, 42, 45, 46, 47];
const [DOUBLE_LIST, CLOCK_LIST, STRING_LIST, TIME_CODE] = [48, 49, 50, 56];

/** The scalar and its count, by type. */
const NUMBER_TYPES = new Map<number, readonly [Scalar, number]>([
  ...(['byte', 'byte', 'int', 'int', 'long', 'long', 'half', 'float', 'double'] as const).map(
    (scalar, at) => [1 + at, [scalar, 1]] as const,
  ),
  ...[4, 9, 16].map((size, at) => [FIRST_MATRIX + at, ['double', size]] as const),
  ...(['double', 'float', 'half'] as const).map((scalar, at) => [FIRST_QUATERNION + at, [scalar, 4]] as const),
  ...[2, 3, 4].flatMap((size) =>
    (['double', 'float', 'half', 'int'] as const).map(
      (scalar, at) => [FIRST_VECTOR + 4 * (size - 2) + at, [scalar, size]] as const,
    ),
  ),
  [SPECIFIER, ['int', 1]],
  [TIME_CODE, ['double', 1]],
]);

/** In the order of the file, each with its bit in the header. */
const EDIT_BITS = [
  ['explicit', 2],
  ['add', 4],
  ['prepend', 32],
  ['append', 64],
  ['delete', 8],
  ['reorder', 16],
] as const;
/** Shorter arrays are never packed. */
const LEAST_PACKED = 16;

const typeOf = ([, high]: Handle): number => (high >>> 16) & 255;
const offsetOf = ([low, high]: Handle): number => low + 2 ** 32 * (high & 0xffff);

function numbersIn(buffer: ArrayBuffer, scalar: Scalar): Numbers {
  if (scalar === 'float') return new Float32Array(buffer);
  if (scalar === 'double') return new Float64Array(buffer);
  if (scalar === 'int') return new Int32Array(buffer);
  if (scalar === 'half') return new Float32Array(new Uint16Array(buffer)).map(floatFromHalf);
  return scalar === 'byte'
    ? new Int32Array(new Uint8Array(buffer))
    : Float64Array.from(new BigInt64Array(buffer), Number);
}

export class CrateValues {
  tokens: string[] = [];
  strings: string[] = [];
  paths: string[] = [];
  readonly #bytes: CrateBytes;
  readonly #minorVersion: number;
  /** The file stores equal values once, and they stay one object. */
  readonly #known = new Map<string, unknown>();

  constructor(bytes: CrateBytes, minorVersion: number) {
    this.#bytes = bytes;
    this.#minorVersion = minorVersion;
  }

  entry(table: 'tokens' | 'strings' | 'paths', index = this.#bytes.u32()): string {
    return this[table][index] ?? this.#bytes.fail(`its ${table} have no entry ${index}`);
  }

  value(handle: Handle): Value {
    const [low, high] = handle;
    const [type, isArray, isInline] = [typeOf(handle), high >>> 31, (high >>> 30) & 1];
    const bytes = this.#bytes;
    const [scalar, size = 1] = NUMBER_TYPES.get(type) ?? [];
    const isText = type === STRING || type === TOKEN || type === ASSET;
    if (isInline && isText) return this.entry(type === STRING ? 'strings' : 'tokens', low);
    return this.#once(handle, 'value', () => {
      if (type === TOKEN_LIST) return bytes.list(() => this.entry('tokens'));
      if (type === STRING_LIST) return bytes.list(() => this.entry('strings'));
      if (type === DOUBLE_LIST) return new Float64Array(bytes.buffer(8 * bytes.i64()));
      if (type === CLOCK_LIST) return new Float64Array(bytes.buffer(16 * bytes.i64()));
      if (isArray && isText) {
        const indices = new Uint32Array(bytes.buffer(4 * this.#count(handle)));
        return Array.from(indices, (index) => this.entry(type === TOKEN ? 'tokens' : 'strings', index));
      }
      // Bit 28 marks edits to a weaker array.
      if (!scalar || (high >>> 28) & 1) return null;
      if (isArray) return this.#array(handle, scalar, size);
      const values = isInline ? this.#inline(handle, scalar, size) : this.#plain(scalar, size);
      return size === 1 ? values[0] : values;
    });
  }

  samples(handle: Handle): Samples | undefined {
    const bytes = this.#bytes;
    if (typeOf(handle) !== SAMPLES) return undefined;
    return this.#once(handle, 'samples', () => {
      const times = this.#handleAhead();
      const next = bytes.at;
      const timeCodes = this.value(times);
      bytes.at = next;
      this.#jump();
      const handles = new Uint32Array(bytes.buffer(8 * bytes.i64()));
      if (handles.length === 0) return undefined;
      const rises = (time: number, at: number, all: Float64Array): boolean =>
        Number.isFinite(time) && (at === 0 || time > all[at - 1]);
      if (!(timeCodes instanceof Float64Array && 2 * timeCodes.length === handles.length && timeCodes.every(rises))) {
        return bytes.fail('its time samples do not match their times');
      }
      return { timeCodes, at: (index: number) => this.value([handles[2 * index], handles[2 * index + 1]]) };
    });
  }

  selections(handle: Handle): Map<string, string> | undefined {
    const readPair = (): [string, string] => [this.entry('strings'), this.entry('strings')];
    if (typeOf(handle) !== SELECTIONS) return undefined;
    return this.#once(handle, 'selections', () => new Map(this.#bytes.list(readPair)));
  }

  names(handle: Handle): ListEdits<string> | undefined {
    const type = typeOf(handle);
    if (type !== TOKEN_EDITS && type !== STRING_EDITS && type !== PATH_EDITS) return undefined;
    return this.#edits(handle, () =>
      this.entry(type === PATH_EDITS ? 'paths' : type === TOKEN_EDITS ? 'tokens' : 'strings'),
    );
  }

  ids(handle: Handle): ListEdits<number> | undefined {
    return typeOf(handle) === LONG_EDITS ? this.#edits(handle, () => this.#bytes.i64()) : undefined;
  }

  references(handle: Handle): ListEdits<Reference> | undefined {
    const [bytes, type] = [this.#bytes, typeOf(handle)];
    const readOne = (): Reference => {
      const [asset, path] = [this.entry('strings'), this.entry('paths')];
      const hasClock = type === REFERENCE_EDITS || this.#minorVersion >= 8;
      const [offset, scale] = hasClock ? [bytes.f64(), bytes.f64()] : [0, 1];
      // A reference ends in a dictionary of custom data.
      if (type === REFERENCE_EDITS) bytes.list(() => [bytes.u32(), this.#handleAhead()]);
      return { asset, path, offset, scale };
    };
    if (type === REFERENCE_EDITS || type === PAYLOAD_EDITS) return this.#edits(handle, readOne);
    if (type !== PAYLOAD) return undefined;
    const payload = this.#once(handle, 'payload', readOne);
    return { explicit: payload.asset ? [payload] : [] };
  }

  #once<Result>(handle: Handle, kind: string, read: () => Result): Result {
    const key = `${kind} ${handle[0]} ${handle[1]}`;
    if (!this.#known.has(key)) {
      this.#bytes.at = offsetOf(handle);
      this.#known.set(key, read());
    }
    return this.#known.get(key) as Result;
  }

  #jump(): void {
    this.#bytes.at += this.#bytes.i64();
  }

  /** A value within another is a jump over its data, to its handle. */
  #handleAhead(): Handle {
    this.#jump();
    return [this.#bytes.u32(), this.#bytes.u32()];
  }

  #edits<Item>(handle: Handle, readItem: () => Item): ListEdits<Item> {
    return this.#once(handle, 'edits', () => {
      const header = this.#bytes.u8();
      const edits: ListEdits<Item> = header & 1 ? { explicit: [] } : {};
      for (const [edit, bit] of EDIT_BITS) if (header & bit) edits[edit] = this.#bytes.list(readItem);
      return edits;
    });
  }

  #plain(scalar: Scalar, count: number): Numbers {
    return numbersIn(this.#bytes.buffer(count * SCALAR_BYTES[scalar]), scalar);
  }

  /** What fits four bytes is there as it is. Wide numbers are narrowed, and a vector or a diagonal is signed bytes. */
  #inline(handle: Handle, scalar: Scalar, size: number): Numbers {
    const { buffer } = Uint32Array.of(handle[0]);
    if (size * SCALAR_BYTES[scalar] <= 4) return numbersIn(buffer, scalar).slice(0, size);
    if (size === 1) return numbersIn(buffer, scalar === 'long' ? 'int' : 'float');
    const small = new Int8Array(buffer);
    const stride = typeOf(handle) < FIRST_QUATERNION ? Math.sqrt(size) + 1 : 1;
    const zeros = numbersIn(new ArrayBuffer(size * SCALAR_BYTES[scalar]), scalar);
    return zeros.map((_, at) => (at % stride === 0 ? small[at / stride] : 0));
  }

  #count(handle: Handle): number {
    if (offsetOf(handle) === 0) return 0;
    if (this.#minorVersion < 5) this.#bytes.u32();
    return this.#minorVersion < 7 ? this.#bytes.u32() : this.#bytes.i64();
  }

  #array(handle: Handle, scalar: Scalar, size: number): Numbers {
    const bytes = this.#bytes;
    const count = this.#count(handle);
    const isPacked = (handle[1] >>> 29) & 1 && count >= LEAST_PACKED && size === 1;
    if (!isPacked) return this.#plain(scalar, count * size);
    if (scalar === 'int' || scalar === 'long') return bytes.packedIntegers(count, scalar === 'int' ? 4 : 8);
    // Floats are packed as whole numbers, or as indices into a table.
    const form = String.fromCharCode(bytes.u8());
    if (form !== 'i' && form !== 't') bytes.fail('an array is packed in an unknown way');
    const table = form === 't' ? this.#plain(scalar, bytes.u32()) : undefined;
    const integers = bytes.packedIntegers(count);
    const values = scalar === 'double' ? new Float64Array(integers) : new Float32Array(integers);
    for (let at = 0; table && at < count; at++) values[at] = table[integers[at]];
    return values;
  }
}
