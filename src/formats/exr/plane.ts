import { type Channel, HALF } from './header.ts';

/** A tile, or a run of rows. `top` is in the file's own coordinates, on which subsampling depends. */
export interface Block {
  top: number;
  width: number;
  height: number;
}

/** One channel's samples in a block, row by row. */
export interface Plane {
  channel: Channel;
  width: number;
  height: number;
  sampleBytes: number;
  bytes: Uint8Array<ArrayBuffer>;
}

const LARGEST_BLOCK_BYTES = 2 ** 30;

/** Empty ones, which lie one after another in a buffer. */
export function planesOf(channels: Channel[], block: Block): Plane[] {
  const sizes = channels.map((channel) => ({
    channel,
    width: Math.ceil(block.width / channel.xSampling),
    height: Math.ceil((block.top + block.height) / channel.ySampling) - Math.ceil(block.top / channel.ySampling),
    sampleBytes: channel.pixelType === HALF ? 2 : 4,
  }));
  const lengths = sizes.map(({ width, height, sampleBytes }) => width * height * sampleBytes);
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (total > LARGEST_BLOCK_BYTES) throw new Error('one block of it takes more than 1 GiB');
  const buffer = new ArrayBuffer(total);
  let start = 0;
  return sizes.map((size, at) => {
    start += lengths[at];
    return { ...size, bytes: new Uint8Array(buffer, start - lengths[at], lengths[at]) };
  });
}
