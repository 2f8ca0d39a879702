// Binned SAH: Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007.
import { binEntries, clearBins, FAR, growBin, MAX_BINS, type Split, sweepBins } from './bins.ts';
import { type References, STRIDE, swapReferences, WEIGHT } from './references.ts';

/** Per axis, a reference falls in bin `(lo + hi - origin) * scale`. */
const origins = new Float64Array(3);
const scales = new Float64Array(3);

function fitBinsToCentres(floats: Float32Array, begin: number, end: number, binCount: number): void {
  for (let axis = 0; axis < 3; axis++) {
    let lo = FAR;
    let hi = -FAR;
    for (let at = begin * STRIDE + axis; at < end * STRIDE; at += STRIDE) {
      const centre = floats[at] + floats[at + 3];
      if (centre < lo) lo = centre;
      if (centre > hi) hi = centre;
    }
    origins[axis] = lo;
    scales[axis] = hi > lo ? (binCount * 0.99999) / (hi - lo) : 0;
  }
}

function fillBins({ floats, integers }: References, begin: number, end: number, axis: number): void {
  const origin = origins[axis];
  const scale = scales[axis];
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) {
    const bin = axis * MAX_BINS + (((floats[at + axis] + floats[at + axis + 3] - origin) * scale) | 0);
    binEntries[bin] += integers[at + WEIGHT];
    growBin(bin, floats[at], floats[at + 1], floats[at + 2], floats[at + 3], floats[at + 4], floats[at + 5]);
  }
}

/** Finds the best way to share whole references between two children. There is none if all centres coincide. */
export function findObjectSplit(
  references: References,
  begin: number,
  end: number,
  binCount: number,
  blockShift: number,
  split: Split,
): void {
  fitBinsToCentres(references.floats, begin, end, binCount);
  clearBins();
  split.cost = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    if (scales[axis] === 0) continue;
    fillBins(references, begin, end, axis);
    sweepBins(axis, binCount, binEntries, 0, blockShift, split);
  }
}

/** Carries out the split last found and sets its counts to what came of it. */
export function applyObjectSplit({ floats, pairs }: References, begin: number, end: number, split: Split): void {
  const { axis, bin } = split;
  const origin = origins[axis];
  const scale = scales[axis];
  let left = begin;
  let right = end - 1;
  // Each side holds a reference, which stops the scan from the other.
  for (;;) {
    while ((floats[left * STRIDE + axis] + floats[left * STRIDE + axis + 3] - origin) * scale < bin) left++;
    while ((floats[right * STRIDE + axis] + floats[right * STRIDE + axis + 3] - origin) * scale >= bin) right--;
    split.leftCount = left - begin;
    split.rightCount = end - left;
    if (left > right) return;
    swapReferences(pairs, left++, right--);
  }
}
