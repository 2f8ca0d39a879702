// The scale of a film from the first release, whose files do not state it. It is a power of two.
import type { Checkpoint } from '../formats/checkpoint.ts';
import type { Raster } from '../formats/images/raster.ts';
import { FILM_SAMPLE_COUNT } from '../kernels/generated/layouts.ts';
import type { Size } from '../scene/projection.ts';

const BLOCKS_A_SIDE = 8;
/** A measured scale counts if this share of the lit blocks, and a few at least, come this near to it. */
const AGREEING_SHARE = 2 / 3;
const FEWEST_AGREEING = 4;
const TOLERANCE_STOPS = 0.25;

/** The rule by which those files were written. */
export function unstatedScale(typicalRadiance: number): number {
  return 2 ** Math.min(Math.max(22 - Math.round(Math.log2(typicalRadiance)), -60), 80);
}

/** `valueAt` gives NaN for a pixel without a value. */
function blockMeans({ width, height }: Size, valueAt: (pixel: number) => number): number[] {
  const blocks = Array.from({ length: BLOCKS_A_SIDE ** 2 }, () => ({ sum: 0, count: 0 }));
  const blockAt = (at: number, length: number): number => Math.floor((BLOCKS_A_SIDE * (at + 0.5)) / length);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const value = valueAt(pixel);
    if (Number.isNaN(value)) continue;
    const block = blocks[BLOCKS_A_SIDE * blockAt(Math.floor(pixel / width), height) + blockAt(pixel % width, width)];
    block.sum += value;
    block.count++;
  }
  return blocks.map(({ sum, count }) => sum / count);
}

/**
 * The rule rests on how the scene's lights are weighed, which a later reader or packer may do a little differently. So
 * a fresh thumbnail of radiance has the last word, wherever the picture is calm enough for the answer to be plain.
 */
export function measureScale(saved: Checkpoint, thumbnail: Raster): number | undefined {
  const { film, pixelWords } = saved;
  const { samples } = thumbnail;
  const units = blockMeans(saved, (pixel) => {
    const record = pixel * pixelWords;
    const sumAt = (word: number): number => film[record + word] + 2 ** 32 * film[record + word + 1];
    return (sumAt(2) + sumAt(4) + sumAt(6)) / (film[record] & FILM_SAMPLE_COUNT);
  });
  const radiances = blockMeans(
    thumbnail,
    (pixel) => samples[4 * pixel] + samples[4 * pixel + 1] + samples[4 * pixel + 2],
  );
  const stops = units.map((mean, block) => Math.log2(mean / radiances[block])).filter(Number.isFinite);
  const exponent = Math.round(stops.sort((a, b) => a - b)[stops.length >> 1]);
  const agreeing = stops.filter((measured) => Math.abs(measured - exponent) < TOLERANCE_STOPS).length;
  return agreeing >= Math.max(FEWEST_AGREEING, AGREEING_SHARE * stops.length) ? 2 ** exponent : undefined;
}
