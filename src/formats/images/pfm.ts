import type { Raster } from './raster.ts';

const CHUNK_PIXELS = 2 ** 18;

/** A Portable Float Map: little-endian rgb, bottom row first. */
export function* encodePfm({ width, height, samples }: Raster): Iterable<Uint8Array> {
  yield new TextEncoder().encode(`PF\n${width} ${height}\n-1.0\n`);
  for (let y = height - 1; y >= 0; ) {
    const rgb = new Float32Array(3 * width * Math.min(y + 1, Math.ceil(CHUNK_PIXELS / width)));
    for (let to = 0; to < rgb.length; y--) {
      for (let from = 4 * width * y, end = from + 4 * width; from < end; from += 4) {
        rgb[to++] = samples[from];
        rgb[to++] = samples[from + 1];
        rgb[to++] = samples[from + 2];
      }
    }
    yield new Uint8Array(rgb.buffer);
  }
}
