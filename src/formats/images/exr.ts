// Single-part scanline OpenEXR with ZIP compression. The encoders on npm take only 32-bit floats, all at once, in a
// 4 GiB WebAssembly heap; this takes the device's half floats as they are, for pictures of any size.
import { deflate } from '../../platform/index.ts';
import type { Raster } from './raster.ts';

export interface ExrChannel {
  /** Such as `R`, or `albedo.R` in a layer. */
  name: string;
  /** Half floats as their bits, or floats. Top row first. */
  samples: Uint16Array | Float32Array;
  /** The first pixel's sample, and the step to the next pixel's. */
  offset: number;
  stride: number;
}

const MAGIC = 20_000_630;
const VERSION = 2;
const ZIP_COMPRESSION = 3;
const ZIP_BLOCK_ROWS = 16;
const BLOCKS_AT_ONCE = 8;
const PIXEL_TYPES: Record<number, number> = { 2: 1, 4: 2 };

const text = (value: string): number[] => [...new TextEncoder().encode(value), 0];
const ints = (...values: number[]): number[] => [...new Uint8Array(Int32Array.from(values).buffer)];
const floats = (...values: number[]): number[] => [...new Uint8Array(Float32Array.from(values).buffer)];

function header(width: number, height: number, channels: ExrChannel[]): Uint8Array {
  const attribute = (name: string, type: string, value: number[]): number[] =>
    [text(name), text(type), ints(value.length), value].flat();
  const channelList = channels.flatMap(({ name, samples }) => [
    ...text(name),
    ...ints(PIXEL_TYPES[samples.BYTES_PER_ELEMENT], 0, 1, 1),
  ]);
  const window = ints(0, 0, width - 1, height - 1);
  return Uint8Array.from([
    ...ints(MAGIC, VERSION),
    ...attribute('channels', 'chlist', [...channelList, 0]),
    ...attribute('compression', 'compression', [ZIP_COMPRESSION]),
    ...attribute('dataWindow', 'box2i', window),
    ...attribute('displayWindow', 'box2i', window),
    ...attribute('lineOrder', 'lineOrder', [0]),
    ...attribute('pixelAspectRatio', 'float', floats(1)),
    ...attribute('screenWindowCenter', 'v2f', floats(0, 0)),
    ...attribute('screenWindowWidth', 'float', floats(1)),
    0,
  ]);
}

/** Row by row, and within a row channel by channel. */
function planarRows(width: number, top: number, bottom: number, channels: ExrChannel[]): Uint8Array {
  const pixelBytes = channels.reduce((sum, { samples }) => sum + samples.BYTES_PER_ELEMENT, 0);
  const bytes = new Uint8Array((bottom - top) * width * pixelBytes);
  const lines = channels.map(({ samples }) =>
    samples instanceof Uint16Array ? new Uint16Array(width) : new Float32Array(width),
  );
  for (let y = top, to = 0; y < bottom; y++) {
    for (const [index, { samples, offset, stride }] of channels.entries()) {
      const line = lines[index];
      for (let x = 0; x < width; x++) line[x] = samples[offset + (y * width + x) * stride];
      bytes.set(new Uint8Array(line.buffer), to);
      to += line.byteLength;
    }
  }
  return bytes;
}

/** The even bytes, then the odd ones, each as its difference from the one before; deflated if that is shorter. */
async function compress(bytes: Uint8Array): Promise<Uint8Array> {
  const differences = new Uint8Array(bytes.length);
  let [to, previous] = [0, 128];
  for (const start of [0, 1]) {
    for (let from = start; from < bytes.length; from += 2) {
      differences[to++] = bytes[from] - previous + 128;
      previous = bytes[from];
    }
  }
  const deflated = await deflate(differences);
  return deflated.length < bytes.length ? deflated : bytes;
}

export function channelsOf({ samples }: Raster, names: string[]): ExrChannel[] {
  return names.map((name, offset) => ({ name, samples: samples as ExrChannel['samples'], offset, stride: 4 }));
}

export async function encodeExr(width: number, height: number, unsorted: ExrChannel[]): Promise<Uint8Array[]> {
  const channels = unsorted.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const tops = Array.from({ length: Math.ceil(height / ZIP_BLOCK_ROWS) }, (_, block) => block * ZIP_BLOCK_ROWS);
  const block = (top: number): Promise<Uint8Array> =>
    compress(planarRows(width, top, Math.min(height, top + ZIP_BLOCK_ROWS), channels));
  const blocks: Uint8Array[] = [];
  for (let at = 0; at < tops.length; at += BLOCKS_AT_ONCE) {
    blocks.push(...(await Promise.all(tops.slice(at, at + BLOCKS_AT_ONCE).map(block))));
  }

  const blockOffsets = new BigUint64Array(blocks.length);
  const chunks = [header(width, height, channels), new Uint8Array(blockOffsets.buffer)];
  let fileBytes = chunks[0].length + chunks[1].length;
  for (const [index, bytes] of blocks.entries()) {
    blockOffsets[index] = BigInt(fileBytes);
    chunks.push(Uint8Array.from(ints(tops[index], bytes.length)), bytes);
    fileBytes += 8 + bytes.length;
  }
  return chunks;
}
