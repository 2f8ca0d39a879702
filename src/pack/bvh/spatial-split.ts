// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009. Instances are never cut: a ray
// would walk the same mesh twice.
import { binEntries, binExits, clearBins, growBin, MAX_BINS, type Split, sweepBins } from './bins.ts';
import { clipped, clipTriangle, loadTriangle } from './clip.ts';
import { boxHalfArea, halfArea, PRIMITIVE, type References, STRIDE, swapReferences } from './references.ts';
import type { TriangleSet } from './types.ts';

/** Plane i is where bin i begins. All are f32 values, so that the two parts of a cut reference meet exactly. */
const planes = new Float32Array(3 * (MAX_BINS + 1));

function binInParts(
  set: TriangleSet,
  references: References,
  at: number,
  axis: number,
  first: number,
  last: number,
): void {
  const { floats, integers } = references;
  loadTriangle(set, integers[at + PRIMITIVE], axis);
  for (let bin = first; bin <= last; bin++) {
    const from = Math.max(planes[bin + axis], floats[at + axis]);
    const to = Math.min(planes[bin + axis + 1], floats[at + axis + 3]);
    clipTriangle(axis, from, to, floats, at);
    growBin(bin, clipped[0], clipped[1], clipped[2], clipped[3], clipped[4], clipped[5]);
  }
}

function fillBins(
  set: TriangleSet,
  references: References,
  begin: number,
  end: number,
  axis: number,
  binCount: number,
): void {
  const { floats, integers } = references;
  const base = axis * MAX_BINS;
  const origin = planes[base + axis];
  const scale = (binCount * 0.99999) / (planes[base + axis + binCount] - origin);
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) {
    const lo = (floats[at + axis] - origin) * scale;
    const hi = (floats[at + axis + 3] - origin) * scale;
    let first = base + (lo | 0);
    let last = base + (hi | 0);
    if (hi - lo > SMALL_IN_BINS && first !== last && integers[at + PRIMITIVE] < set.words.length) {
      binInParts(set, references, at, axis, first, last);
    } else {
      first = last = base + (((lo + hi) * 0.5) | 0);
      growBin(first, floats[at], floats[at + 1], floats[at + 2], floats[at + 3], floats[at + 4], floats[at + 5]);
    }
    binEntries[first]++;
    binExits[last]++;
  }
}

/** A reference shorter than this many bins is binned whole, because cutting it would gain little. */
const SMALL_IN_BINS = 1;
const MIN_EXTENT_SHARE = 0.5;

/** Finds the best plane at which to cut `box`, and the references across it, that leaves none beyond `limit`. */
export function findSpatialSplit(
  set: TriangleSet,
  references: References,
  begin: number,
  end: number,
  limit: number,
  box: Float32Array,
  binCount: number,
  blockShift: number,
  split: Split,
): void {
  clearBins();
  split.cost = Infinity;
  const longest = Math.max(box[3] - box[0], box[4] - box[1], box[5] - box[2]);
  for (let axis = 0; axis < 3; axis++) {
    const extent = box[axis + 3] - box[axis];
    if (extent < longest * MIN_EXTENT_SHARE) continue;
    const first = axis * (MAX_BINS + 1);
    for (let i = 0; i < binCount; i++) planes[first + i] = box[axis] + (extent * i) / binCount;
    planes[first + binCount] = box[axis + 3];
    fillBins(set, references, begin, end, axis, binCount);
    sweepBins(axis, binCount, binExits, limit - begin, blockShift, split);
  }
}

function unionHalfArea(boxes: Float32Array, box: number, floats: Float32Array, at: number): number {
  return halfArea(
    Math.max(boxes[box + 3], floats[at + 3]) - Math.min(boxes[box], floats[at]),
    Math.max(boxes[box + 4], floats[at + 4]) - Math.min(boxes[box + 1], floats[at + 1]),
    Math.max(boxes[box + 5], floats[at + 5]) - Math.min(boxes[box + 2], floats[at + 2]),
  );
}

const LEFT = 0;
const RIGHT = 6;
const BOTH = -1;

/** The paper's unsplitting: a reference across the plane stays whole on one side if that costs less. */
function chooseSide(split: Split, floats: Float32Array, at: number, mayCut: boolean): number {
  const { boxes, leftCount, rightCount } = split;
  const leftArea = boxHalfArea(boxes, LEFT);
  const rightArea = boxHalfArea(boxes, RIGHT);
  const extraIfLeft = (unionHalfArea(boxes, LEFT, floats, at) - leftArea) * leftCount - rightArea;
  const extraIfRight = (unionHalfArea(boxes, RIGHT, floats, at) - rightArea) * rightCount - leftArea;
  if (mayCut && extraIfLeft > 0 && extraIfRight > 0) return BOTH;
  const side = extraIfLeft < extraIfRight ? LEFT : RIGHT;
  for (let i = 0; i < 3; i++) {
    boxes[side + i] = Math.min(boxes[side + i], floats[at + i]);
    boxes[side + i + 3] = Math.max(boxes[side + i + 3], floats[at + i + 3]);
  }
  return side;
}

/** Leaves the left part at `at` and writes the right part at `copy`. */
function cutReference(
  set: TriangleSet,
  { floats, integers }: References,
  at: number,
  copy: number,
  axis: number,
  plane: number,
): void {
  loadTriangle(set, integers[at + PRIMITIVE], axis);
  clipTriangle(axis, plane, floats[at + axis + 3], floats, at);
  for (let i = 0; i < 6; i++) floats[copy + i] = clipped[i];
  integers[copy + PRIMITIVE] = integers[at + PRIMITIVE];
  clipTriangle(axis, floats[at + axis], plane, floats, at);
  for (let i = 0; i < 6; i++) floats[at + i] = clipped[i];
}

/** Carries out the split last found and sets its counts to what came of it. New references go after `end`. */
export function applySpatialSplit(
  set: TriangleSet,
  references: References,
  begin: number,
  end: number,
  limit: number,
  split: Split,
): void {
  const { floats, integers, pairs } = references;
  const { axis } = split;
  const plane = planes[axis * (MAX_BINS + 1) + split.bin];
  let left = begin;
  let right = end;
  let grownEnd = end;
  while (left < right) {
    const at = left * STRIDE;
    let side = floats[at + axis + 3] <= plane ? LEFT : RIGHT;
    if (side === RIGHT && floats[at + axis] < plane) {
      side = chooseSide(split, floats, at, grownEnd < limit && integers[at + PRIMITIVE] < set.words.length);
      if (side === BOTH) cutReference(set, references, at, grownEnd++ * STRIDE, axis, plane);
    }
    if (side === RIGHT) swapReferences(pairs, left, --right);
    else left++;
  }
  split.leftCount = left - begin;
  split.rightCount = grownEnd - left;
}
