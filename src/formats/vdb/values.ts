// The values of one node of a tree: their types, how they are packed, and how those of inactive voxels are left out.
import { inflate } from '../../platform/index.ts';
import { floatFromHalf } from '../usd/layer/layer.ts';
import { type Bytes, isSet } from './bytes.ts';

const [ZIP, ONLY_ACTIVE, BLOSC] = [1, 2, 4];
const BLOSC_HEADER_BYTES = 16;

/** A node's first byte says how its inactive values are stored: how many are written out, and whether a mask chooses. */
const INACTIVE_FORMS = [
  { written: 0, hasMask: false },
  { written: 0, hasMask: false },
  { written: 1, hasMask: false },
  { written: 0, hasMask: true },
  { written: 1, hasMask: true },
  { written: 2, hasMask: true },
  { written: 0, hasMask: false },
];
const [ALL_BACKGROUND, ALL_STORED] = [0, 6];

interface Scalar {
  bytes: number;
  isReal: boolean;
  read(view: DataView, at: number): number;
}

let halves: Float32Array | undefined;

function readHalf(view: DataView, at: number): number {
  halves ??= new Float32Array(2 ** 16).map((_, bits) => floatFromHalf(bits));
  return halves[view.getUint16(at, true)];
}

const HALF: Scalar = { bytes: 2, isReal: true, read: readHalf };
const FLOAT: Scalar = { bytes: 4, isReal: true, read: (view, at) => view.getFloat32(at, true) };
const DOUBLE: Scalar = { bytes: 8, isReal: true, read: (view, at) => view.getFloat64(at, true) };
const INT32: Scalar = { bytes: 4, isReal: false, read: (view, at) => view.getInt32(at, true) };
const INT64: Scalar = { bytes: 8, isReal: false, read: (view, at) => Number(view.getBigInt64(at, true)) };

export interface ValueType {
  scalar: Scalar;
  channels: 1 | 3;
}

export const VALUE_TYPES = new Map<string, ValueType>([
  ['half', { scalar: HALF, channels: 1 }],
  ['float', { scalar: FLOAT, channels: 1 }],
  ['double', { scalar: DOUBLE, channels: 1 }],
  ['int32', { scalar: INT32, channels: 1 }],
  ['int64', { scalar: INT64, channels: 1 }],
  ['vec3s', { scalar: FLOAT, channels: 3 }],
  ['vec3d', { scalar: DOUBLE, channels: 3 }],
]);

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

let blosc: Promise<{ decode(packed: Uint8Array): Promise<Uint8Array> }> | undefined;

/** The decoder believes the header's sizes, so they are checked first. */
async function unblosc(packed: Uint8Array, size: number): Promise<Uint8Array | undefined> {
  if (packed.length < BLOSC_HEADER_BYTES) return undefined;
  const header = viewOf(packed);
  if (header.getUint32(4, true) !== size || header.getUint32(12, true) !== packed.length) return undefined;
  if (size === 0) return new Uint8Array();
  blosc ??= import('numcodecs/blosc').then(({ default: Blosc }) => Blosc.fromConfig({ id: 'blosc' }));
  const bytes = await (await blosc).decode(packed).catch(() => undefined);
  return bytes?.length === size ? bytes : undefined;
}

export class Values {
  readonly channels: 1 | 3;
  readonly #bytes: Bytes;
  readonly #scalar: Scalar;
  readonly #areHalved: boolean;
  readonly #compression: number;

  constructor(bytes: Bytes, { scalar, channels }: ValueType, savedAsHalf: boolean, compression: number) {
    this.channels = channels;
    this.#bytes = bytes;
    this.#scalar = scalar;
    this.#areHalved = savedAsHalf && scalar.isReal;
    this.#compression = compression;
  }

  /** A value on its own is never halved. */
  one(): number[] {
    const { bytes, read } = this.#scalar;
    return Array.from({ length: this.channels }, () => read(viewOf(this.#bytes.take(bytes)), 0));
  }

  /** A value for each bit of `active`, one channel after another. */
  async ofNode(active: Uint8Array, background: number[]): Promise<Float32Array> {
    const { channels } = this;
    const count = 8 * active.length;
    const form = this.#bytes.uint8();
    if (form >= INACTIVE_FORMS.length) throw this.#bytes.damaged(`a node's values are in the unknown form ${form}`);
    const { written, hasMask } = INACTIVE_FORMS[form];
    const unchosen = written > 0 ? this.one() : background.map((value) => (form === ALL_BACKGROUND ? value : -value));
    const chosen = written > 1 ? this.one() : background;
    const choices = hasMask ? this.#bytes.take(active.length) : undefined;

    const areAllStored = form === ALL_STORED || (this.#compression & ONLY_ACTIVE) === 0;
    let stored = 0;
    for (let at = 0; at < count; at++) if (areAllStored || isSet(active, at)) stored++;
    const { bytes, read } = this.#areHalved ? HALF : this.#scalar;
    const view = viewOf(await this.#unpack(stored * channels * bytes));
    const values = new Float32Array(channels * count);
    for (let channel = 0; channel < channels; channel++) {
      for (let at = 0, from = channel * bytes; at < count; at++) {
        if (areAllStored || isSet(active, at)) {
          values[channel * count + at] = read(view, from);
          from += channels * bytes;
        } else values[channel * count + at] = (choices && isSet(choices, at) ? chosen : unchosen)[channel];
      }
    }
    return values;
  }

  async #unpack(size: number): Promise<Uint8Array> {
    const bytes = this.#bytes;
    // An empty run of halves has not even a size.
    if ((this.#compression & (ZIP | BLOSC)) === 0 || (this.#areHalved && size === 0)) return bytes.take(size);
    const packedSize = bytes.int64();
    // A run that packing did not shrink is kept as it is, with its size negated.
    if (packedSize === -size) return bytes.take(size);
    if (packedSize <= 0) throw bytes.damaged(`a node has ${-packedSize} bytes of values, where ${size} are expected`);
    const packed = bytes.take(packedSize);
    const isBlosc = (this.#compression & BLOSC) !== 0;
    const unpacked = await (isBlosc ? unblosc(packed, size) : inflate([packed], 'deflate', size));
    if (unpacked) return unpacked;
    throw bytes.damaged(`the ${isBlosc ? 'Blosc' : 'zip'} data that end here are damaged`);
  }
}
