// Binned SAH: Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007.
import { binEntries, clearBins, FAR, growBin, MAX_BINS, type Split, sweepBins } from './bins.ts';
import { type References, STRIDE, swapReferences } from './references.ts';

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

function fillBins(floats: Float32Array, begin: number, end: number): void {
  const originX = origins[0];
  const originY = origins[1];
  const originZ = origins[2];
  const scaleX = scales[0];
  const scaleY = scales[1];
  const scaleZ = scales[2];
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) {
    const x0 = floats[at];
    const y0 = floats[at + 1];
    const z0 = floats[at + 2];
    const x1 = floats[at + 3];
    const y1 = floats[at + 4];
    const z1 = floats[at + 5];
    const binX = ((x0 + x1 - originX) * scaleX) & (MAX_BINS - 1);
    const binY = (((y0 + y1 - originY) * scaleY) & (MAX_BINS - 1)) + MAX_BINS;
    const binZ = (((z0 + z1 - originZ) * scaleZ) & (MAX_BINS - 1)) + 2 * MAX_BINS;
    binEntries[binX]++;
    binEntries[binY]++;
    binEntries[binZ]++;
    growBin(binX, x0, y0, z0, x1, y1, z1);
    growBin(binY, x0, y0, z0, x1, y1, z1);
    growBin(binZ, x0, y0, z0, x1, y1, z1);
  }
}

/** Finds the best way to share whole references between two children. There is none if all centres coincide. */
export function findObjectSplit(
  floats: Float32Array,
  begin: number,
  end: number,
  binCount: number,
  blockShift: number,
  split: Split,
): void {
  fitBinsToCentres(floats, begin, end, binCount);
  clearBins();
  fillBins(floats, begin, end);
  split.cost = Infinity;
  for (let axis = 0; axis < 3; axis++) sweepBins(axis, binCount, binEntries, end - begin, blockShift, split);
}

/** Carries out the split last found. */
export function applyObjectSplit({ floats, pairs }: References, begin: number, split: Split): void {
  const { axis, bin } = split;
  const origin = origins[axis];
  const scale = scales[axis];
  const middle = begin + split.leftCount;
  let right = middle;
  for (let left = begin; left < middle; left++) {
    if ((floats[left * STRIDE + axis] + floats[left * STRIDE + axis + 3] - origin) * scale < bin) continue;
    while ((floats[right * STRIDE + axis] + floats[right * STRIDE + axis + 3] - origin) * scale >= bin) right++;
    swapReferences(pairs, left, right++);
  }
}
