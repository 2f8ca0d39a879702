// Unpacks one block of an OpenEXR file into a plane for each channel. The codecs are hdrify's. Its own reader takes
// no tiles, parts or subsampling, and its PIZ and PXR24 go wrong where channels differ in type.
import { unzlibSync } from 'fflate';
import { decompressB44 } from 'hdrify/dist/exr/decompressB44.js';
import { decompressDwa } from 'hdrify/dist/exr/decompressDwa.js';
import { decompressRleBlock } from 'hdrify/dist/exr/decompressRle.js';
import { decompressZip } from 'hdrify/dist/exr/decompressZip.js';
import { type Channel, Cursor, FLOAT, HALF } from './header.ts';
import { unpackPiz } from './piz.ts';
import { type Block, type Plane, planesOf } from './plane.ts';

/** A plane's rows, in the order in which a block interleaves them. */
function* rowsOf(planes: Plane[], { top, height }: Block): Generator<[Plane, Uint8Array]> {
  const done = planes.map(() => 0);
  for (let y = top; y < top + height; y++) {
    for (const [at, plane] of planes.entries()) {
      const rowBytes = plane.width * plane.sampleBytes;
      if (y % plane.channel.ySampling === 0)
        yield [plane, plane.bytes.subarray(done[at] * rowBytes, ++done[at] * rowBytes)];
    }
  }
}

function fromRows(rows: Uint8Array, planes: Plane[], block: Block): void {
  const cursor = new Cursor(rows);
  for (const [, row] of rowsOf(planes, block)) row.set(cursor.take(row.length));
}

/** Each row holds the differences between its samples, a byte plane at a time. Floats have lost their lowest byte. */
function unpackPxr24(packed: Uint8Array, planes: Plane[], block: Block): void {
  const cursor = new Cursor(unzlibSync(packed));
  for (const [{ channel, width, sampleBytes }, row] of rowsOf(planes, block)) {
    const keptBytes = channel.pixelType === FLOAT ? 3 : sampleBytes;
    const differences = cursor.take(keptBytes * width);
    for (let x = 0, sample = 0; x < width; x++) {
      for (let byte = 0; byte < keptBytes; byte++)
        sample = (sample + (differences[byte * width + x] << (24 - 8 * byte))) | 0;
      for (let byte = 1; byte <= sampleBytes; byte++) row[sampleBytes * (x + 1) - byte] = sample >>> (32 - 8 * byte);
    }
  }
}

/** Channel follows channel. Halves are in squares of 4 by 4, of 3 bytes where they are flat and otherwise 14. */
function unpackB44(packed: Uint8Array, planes: Plane[]): void {
  const cursor = new Cursor(packed);
  for (const { channel, width, height, bytes } of planes) {
    const start = cursor.at;
    if (channel.pixelType !== HALF) cursor.skip(bytes.length);
    else
      for (let left = Math.ceil(width / 4) * Math.ceil(height / 4); left > 0; left--)
        cursor.skip(packed[cursor.at + 2] >= 52 ? 3 : 14);
    bytes.set(decompressB44(packed.subarray(start, cursor.at), width, [channel], 0, height));
  }
}

function unpackDwa(packed: Uint8Array, planes: Plane[], block: Block): void {
  const channels = planes.map(({ channel }) => channel);
  if (channels.some(({ xSampling, ySampling }) => xSampling * ySampling > 1))
    throw new Error('subsampled channels are not read with DWA compression');
  fromRows(decompressDwa(packed, block.width, channels, 0, block.height), planes, block);
}

const byteCount = (planes: Plane[]): number => planes.reduce((sum, { bytes }) => sum + bytes.length, 0);

type Unpack = (packed: Uint8Array, planes: Plane[], block: Block) => void;
const unpackRle: Unpack = (packed, planes, block) =>
  fromRows(decompressRleBlock(packed, byteCount(planes)), planes, block);
const unpackZip: Unpack = (packed, planes, block) => fromRows(decompressZip(packed), planes, block);

/** By the header's number: none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA and DWAB. */
const CODECS: [rowsPerBlock: number, unpack: Unpack][] = [
  [1, fromRows],
  [1, unpackRle],
  [1, unpackZip],
  [16, unpackZip],
  [32, unpackPiz],
  [16, unpackPxr24],
  [32, unpackB44],
  [32, unpackB44],
  [32, unpackDwa],
  [256, unpackDwa],
];

export function rowsPerBlock(compression: number): number {
  if (compression >= CODECS.length) throw new Error('its compression is none of RLE, ZIP, PIZ, PXR24, B44 and DWA');
  return CODECS[compression][0];
}

export function unpackBlock(packed: Uint8Array, compression: number, channels: Channel[], block: Block): Plane[] {
  const planes = planesOf(channels, block);
  // A block that compression would not shrink is stored as it is.
  const unpack = packed.length >= byteCount(planes) ? fromRows : CODECS[compression][1];
  unpack(packed, planes, block);
  return planes;
}
