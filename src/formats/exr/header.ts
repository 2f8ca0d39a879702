// The headers of an OpenEXR file, and where its blocks of pixels lie.
import { textBetween } from '../shared/numbers.ts';

const MAGIC = 20000630;
const [TILED_FLAG, DEEP_FLAG, MULTI_PART_FLAG] = [2, 8, 16];
export const [UINT, HALF, FLOAT] = [0, 1, 2];
const CUBE_MAP = 1;

/** Reads little-endian values in turn, and never past the end. */
export class Cursor {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  at: number;

  constructor(bytes: Uint8Array, at = 0) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = at;
  }

  /** Gives where the skipped bytes start. */
  skip(length: number): number {
    if (!(length >= 0 && this.at + length <= this.#bytes.length)) throw new Error('it is cut short');
    this.at += length;
    return this.at - length;
  }

  take(length: number): Uint8Array {
    return this.#bytes.subarray(this.skip(length), this.at);
  }

  byte(): number {
    return this.#bytes[this.skip(1)];
  }

  short(): number {
    return this.#view.getUint16(this.skip(2), true);
  }

  int(): number {
    return this.#view.getInt32(this.skip(4), true);
  }

  long(): number {
    return Number(this.#view.getBigUint64(this.skip(8), true));
  }

  float(): number {
    return this.#view.getFloat32(this.skip(4), true);
  }

  name(): string {
    const start = this.skip(this.#bytes.indexOf(0, this.at) + 1 - this.at || -1);
    return textBetween(this.#bytes, start, this.at - 1);
  }
}

export interface Channel {
  name: string;
  pixelType: number;
  pLinear: number;
  reserved: number;
  xSampling: number;
  ySampling: number;
}

export interface Header {
  channels: Channel[];
  compression: number;
  /** The data window. */
  top: number;
  width: number;
  height: number;
  tile?: [width: number, height: number];
  /** x and y of red, green, blue and white. */
  chromaticities?: number[];
  isDeep: boolean;
  isCubeMap: boolean;
  /** Its number, which starts each of its blocks, in a file of several parts. */
  part?: number;
  /** Where the offsets of its blocks start: in rows from the top, and the largest level first. */
  tableAt: number;
}

function readChannels(cursor: Cursor): Channel[] {
  const channels: Channel[] = [];
  for (let name = cursor.name(); name; name = cursor.name()) {
    const [pixelType, flags, xSampling, ySampling] = [cursor.int(), cursor.int(), cursor.int(), cursor.int()];
    if (![UINT, HALF, FLOAT].includes(pixelType) || xSampling < 1 || ySampling < 1)
      throw new Error('its list of channels is damaged');
    channels.push({ name, pixelType, pLinear: flags & 1, reserved: 0, xSampling, ySampling });
  }
  return channels;
}

function readAttributes(cursor: Cursor): Map<string, Uint8Array> {
  const attributes = new Map<string, Uint8Array>();
  for (let name = cursor.name(); name; name = cursor.name()) {
    cursor.name();
    attributes.set(name, cursor.take(cursor.int()));
  }
  return attributes;
}

/** One for each part. Throws a plain error that says what is wrong. */
export function readHeaders(bytes: Uint8Array): Header[] {
  const cursor = new Cursor(bytes);
  if (bytes.length < 8 || cursor.int() !== MAGIC) throw new Error('it has no OpenEXR header');
  const flags = cursor.int() >> 8;
  const isMultiPart = (flags & MULTI_PART_FLAG) !== 0;
  const parts = [readAttributes(cursor)];
  while (isMultiPart && parts[parts.length - 1].size > 0) parts.push(readAttributes(cursor));
  if (isMultiPart) parts.pop();
  return parts.map((attributes, part) => {
    const value = (name: string): Cursor => {
      const found = attributes.get(name);
      if (!found) throw new Error(`its header has no ${name}`);
      return new Cursor(found);
    };
    const type = textBetween(attributes.get('type') ?? new Uint8Array(0), 0, 16);
    const window = value('dataWindow');
    const [left, top, right, bottom] = [window.int(), window.int(), window.int(), window.int()];
    const tiles = flags & TILED_FLAG || type === 'tiledimage' ? value('tiles') : undefined;
    const primaries = attributes.has('chromaticities') ? value('chromaticities') : undefined;
    return {
      channels: readChannels(value('channels')),
      compression: value('compression').byte(),
      ...{ top, width: right - left + 1, height: bottom - top + 1 },
      tile: tiles && [tiles.int(), tiles.int()],
      chromaticities: primaries && Array.from({ length: 8 }, () => primaries.float()),
      isDeep: isMultiPart ? type.startsWith('deep') : (flags & DEEP_FLAG) !== 0,
      isCubeMap: attributes.get('envmap')?.[0] === CUBE_MAP,
      part: isMultiPart ? part : undefined,
      tableAt: cursor.skip(isMultiPart ? 8 * value('chunkCount').int() : 0),
    };
  });
}
