import { halfArea } from './references.ts';

export const MAX_BINS = 32;
/** Beyond every f32, yet safe to multiply. */
export const FAR = 1e39;

/** Lo xyz and hi xyz of bin number `axis * MAX_BINS + i`. */
export const binBoxes = new Float32Array(3 * MAX_BINS * 6);
/** How many references begin in each bin, and how many end there. */
export const binEntries = new Int32Array(3 * MAX_BINS);
export const binExits = new Int32Array(3 * MAX_BINS);

const emptyBoxes = binBoxes.map((_, i) => (i % 6 < 3 ? FAR : -FAR));
const rightCosts = new Float64Array(MAX_BINS);
const rightCounts = new Int32Array(MAX_BINS);

/** A plane between two bins, and the children that it gives. */
export class Split {
  /** The sum over both children of half area times leaf blocks; infinite if there is no such plane. */
  cost = Infinity;
  axis = 0;
  /** The first bin on the right. */
  bin = 0;
  /** Estimates, until the split is carried out. */
  leftCount = 0;
  rightCount = 0;
  /** Lo xyz and hi xyz of the left child, then of the right. */
  readonly boxes = new Float32Array(12);
}

export function clearBins(): void {
  binBoxes.set(emptyBoxes);
  binEntries.fill(0);
  binExits.fill(0);
}

export function growBin(bin: number, x0: number, y0: number, z0: number, x1: number, y1: number, z1: number): void {
  const at = (bin * 6) | 0;
  if (x0 < binBoxes[at]) binBoxes[at] = x0;
  if (y0 < binBoxes[at + 1]) binBoxes[at + 1] = y0;
  if (z0 < binBoxes[at + 2]) binBoxes[at + 2] = z0;
  if (x1 > binBoxes[at + 3]) binBoxes[at + 3] = x1;
  if (y1 > binBoxes[at + 4]) binBoxes[at + 4] = y1;
  if (z1 > binBoxes[at + 5]) binBoxes[at + 5] = z1;
}

/** Improves `best` with the planes of one axis that cut at most `room` references. */
export function sweepBins(
  axis: number,
  binCount: number,
  exits: Int32Array,
  room: number,
  blockShift: number,
  best: Split,
): void {
  const first = axis * MAX_BINS;
  const roundUp = (1 << blockShift) - 1;
  let total = exits[first];
  // Leftwards to note the cost of each right child, then rightwards.
  for (let pass = 0; pass < 2; pass++) {
    const counts = pass === 0 ? exits : binEntries;
    let x0 = FAR;
    let y0 = FAR;
    let z0 = FAR;
    let x1 = -FAR;
    let y1 = -FAR;
    let z1 = -FAR;
    let count = 0;
    for (let step = 1; step < binCount; step++) {
      const bin = pass === 0 ? binCount - step : step - 1;
      const at = (first + bin) * 6;
      if (binBoxes[at] < x0) x0 = binBoxes[at];
      if (binBoxes[at + 1] < y0) y0 = binBoxes[at + 1];
      if (binBoxes[at + 2] < z0) z0 = binBoxes[at + 2];
      if (binBoxes[at + 3] > x1) x1 = binBoxes[at + 3];
      if (binBoxes[at + 4] > y1) y1 = binBoxes[at + 4];
      if (binBoxes[at + 5] > z1) z1 = binBoxes[at + 5];
      count += counts[first + bin];
      const cost = halfArea(x1 - x0, y1 - y0, z1 - z0) * ((count + roundUp) >> blockShift);
      if (pass === 0) {
        rightCosts[bin] = cost;
        rightCounts[bin] = count;
        continue;
      }
      const rightCount = rightCounts[step];
      if (cost + rightCosts[step] < best.cost && count > 0 && rightCount > 0 && count + rightCount - total <= room) {
        best.cost = cost + rightCosts[step];
        best.axis = axis;
        best.bin = step;
        best.leftCount = count;
        best.rightCount = rightCount;
      }
    }
    total += count;
  }
}

/** Fills in `split.boxes` from the bins that it was chosen from. */
export function boundChildren(split: Split, binCount: number): void {
  const { boxes } = split;
  for (let i = 0; i < 12; i++) boxes[i] = emptyBoxes[i];
  for (let bin = 0; bin < binCount; bin++) {
    const from = (split.axis * MAX_BINS + bin) * 6;
    const to = bin < split.bin ? 0 : 6;
    for (let i = 0; i < 3; i++) {
      if (binBoxes[from + i] < boxes[to + i]) boxes[to + i] = binBoxes[from + i];
      if (binBoxes[from + i + 3] > boxes[to + i + 3]) boxes[to + i + 3] = binBoxes[from + i + 3];
    }
  }
}
