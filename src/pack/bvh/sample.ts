// The split of a large node is chosen from a sample of its references, which finds nearly the same plane.
import { type References, STRIDE, viewReferences, WEIGHT } from './references.ts';

const MAX_SAMPLES = 16384;
/** A sample is this many times the square root of the count. */
const SAMPLES_PER_ROOT = 16;

export const sample = viewReferences(new ArrayBuffer((MAX_SAMPLES + 2) * STRIDE * 4), 0, MAX_SAMPLES + 2);

function sizeSquared(floats: Float32Array, at: number): number {
  const size = floats[at + 3] - floats[at] + (floats[at + 4] - floats[at + 1]) + (floats[at + 5] - floats[at + 2]);
  return size * size;
}

function sumSizesSquared(floats: Float32Array, begin: number, end: number): number {
  let sum = 0;
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) sum += sizeSquared(floats, at);
  return sum;
}

export function isWorthSampling(count: number): boolean {
  return count > 2 * SAMPLES_PER_ROOT ** 2;
}

/** Fills `sample` and returns its length. Half is drawn by size, since it is the large references that shape boxes. */
export function drawSample({ floats, integers }: References, begin: number, end: number): number {
  const half = Math.min(MAX_SAMPLES, SAMPLES_PER_ROOT * Math.sqrt(end - begin)) / 2;
  const evenChance = half / (end - begin);
  const chancePerSize = half / (sumSizesSquared(floats, begin, end) + 1e-200);
  let due = 0.5;
  let count = 0;
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) {
    let chance = evenChance + sizeSquared(floats, at) * chancePerSize;
    if (chance > 1) chance = 1;
    due += chance;
    if (due < 1) continue;
    due -= 1;
    const to = count++ * STRIDE;
    for (let i = 0; i < WEIGHT; i++) sample.integers[to + i] = integers[at + i];
    sample.integers[to + WEIGHT] = 1 / chance + 0.5;
  }
  return count;
}
