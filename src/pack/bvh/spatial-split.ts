// Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009. Instances are never cut: a ray
// would walk the same mesh twice.
import { binBoxes, binEntries, binExits, clearBins, growBin, MAX_BINS, type Split, sweepBins } from './bins.ts';
import { clipped, clipTriangle, corners, loadTriangle } from './clip.ts';
import {
  boxHalfArea,
  halfArea,
  PRIMITIVE,
  type References,
  roughMax,
  roughMin,
  STRIDE,
  swapReferences,
  WEIGHT,
} from './references.ts';
import type { TriangleSet } from './types.ts';

/** For a reference shorter than this many bins, its box is a good enough guess at the box of each part. */
const SMALL_IN_BINS = 2;
/** Axes shorter than this share of the longest are not tried. */
const MIN_EXTENT_SHARE = 0.5;

/** Plane `bin + axis` is where a bin begins. All are f32 values, so that the parts of a cut reference meet exactly. */
const planes = new Float32Array(3 * (MAX_BINS + 1));
/** How far each bin may reach along its axis: to its planes, or beyond them to hold an instance. */
const reachLows = new Float32Array(3 * MAX_BINS);
const reachHighs = new Float32Array(3 * MAX_BINS);

/** Grows each bin by the loaded triangle's part in it. This only estimates costs, so it need not round outwards. */
function binInParts(floats: Float32Array, at: number, axis: number, first: number, last: number): void {
  const low = corners[axis];
  const middle = corners[3 + axis];
  const high = corners[6 + axis];
  const from = floats[at + axis];
  const to = floats[at + axis + 3];
  for (let step = 1; step < 3; step++) {
    const other = (axis + step) % 3;
    const a = corners[other];
    const b = corners[3 + other];
    const c = corners[6 + other];
    const longSlope = (c - a) / (high - low);
    const lowSlope = middle > low ? (b - a) / (middle - low) : 0;
    const highSlope = high > middle ? (c - b) / (high - middle) : 0;
    const boxLo = floats[at + other];
    const boxHi = floats[at + other + 3];
    let previousPlane = 0;
    let previousLo = 0;
    let previousHi = 0;
    for (let bin = first - 1; bin <= last; bin++) {
      const plane = bin < first ? from : bin < last ? planes[bin + 1 + axis] : to;
      const onLong = a + (plane - low) * longSlope;
      const onShort = b + (plane - middle) * (plane < middle ? lowSlope : highSlope);
      const sectionLo = roughMin(onLong, onShort);
      const sectionHi = roughMax(onLong, onShort);
      if (bin >= first) {
        let lo = roughMin(sectionLo, previousLo);
        let hi = roughMax(sectionHi, previousHi);
        if (previousPlane < middle && middle < plane) {
          lo = roughMin(lo, b);
          hi = roughMax(hi, b);
        }
        lo = roughMin(roughMax(lo, boxLo), boxHi);
        hi = roughMax(roughMin(hi, boxHi), boxLo);
        if (lo < binBoxes[bin * 6 + other]) binBoxes[bin * 6 + other] = lo;
        if (hi > binBoxes[bin * 6 + other + 3]) binBoxes[bin * 6 + other + 3] = hi;
      }
      previousPlane = plane;
      previousLo = sectionLo;
      previousHi = sectionHi;
    }
  }
  for (let bin = first; bin <= last; bin++) {
    if (from < binBoxes[bin * 6 + axis]) binBoxes[bin * 6 + axis] = from;
    if (to > binBoxes[bin * 6 + axis + 3]) binBoxes[bin * 6 + axis + 3] = to;
  }
}

function fillSlabs(
  set: TriangleSet,
  { floats, integers }: References,
  begin: number,
  end: number,
  axis: number,
  binCount: number,
): void {
  const base = axis * MAX_BINS;
  const origin = planes[base + axis];
  const scale = (binCount * 0.99999) / (planes[base + axis + binCount] - origin);
  const triangleCount = set.words.length;
  for (let at = begin * STRIDE; at < end * STRIDE; at += STRIDE) {
    const lo = (floats[at + axis] - origin) * scale;
    const hi = (floats[at + axis + 3] - origin) * scale;
    const isTriangle = integers[at + PRIMITIVE] < triangleCount;
    const first = base + ((isTriangle ? lo : (lo + hi) * 0.5) | 0);
    const last = isTriangle ? base + (hi | 0) : first;
    const weight = integers[at + WEIGHT];
    binEntries[first] += weight;
    binExits[last] += weight;
    if (!isTriangle) {
      reachLows[first] = Math.min(reachLows[first], floats[at + axis]);
      reachHighs[first] = Math.max(reachHighs[first], floats[at + axis + 3]);
    } else if (hi - lo > SMALL_IN_BINS) {
      loadTriangle(set, integers[at + PRIMITIVE], axis);
      binInParts(floats, at, axis, first, last);
      continue;
    }
    for (let bin = first; bin <= last; bin++) {
      growBin(bin, floats[at], floats[at + 1], floats[at + 2], floats[at + 3], floats[at + 4], floats[at + 5]);
    }
  }
}

function trimBins(axis: number, binCount: number): void {
  for (let bin = axis * MAX_BINS; bin < axis * MAX_BINS + binCount; bin++) {
    binBoxes[bin * 6 + axis] = Math.max(binBoxes[bin * 6 + axis], reachLows[bin]);
    binBoxes[bin * 6 + axis + 3] = Math.min(binBoxes[bin * 6 + axis + 3], reachHighs[bin]);
  }
}

/** Finds the best plane at which to cut `box`, and at most `room` references across it. */
export function findSpatialSplit(
  set: TriangleSet,
  references: References,
  begin: number,
  end: number,
  room: number,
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
    for (let i = 0; i < binCount; i++) {
      reachLows[axis * MAX_BINS + i] = planes[first + i];
      reachHighs[axis * MAX_BINS + i] = planes[first + i + 1];
    }
    fillSlabs(set, references, begin, end, axis, binCount);
    trimBins(axis, binCount);
    sweepBins(axis, binCount, binExits, room, blockShift, split);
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
  integers[copy + WEIGHT] = 1;
  clipTriangle(axis, floats[at + axis], plane, floats, at);
  for (let i = 0; i < 6; i++) floats[at + i] = clipped[i];
}

/** Moves to the front the references whose given bound is below the plane, and returns where they end. */
function gatherBelow(
  { floats, pairs }: References,
  begin: number,
  end: number,
  bound: number,
  plane: number,
  orOnIt: boolean,
): number {
  let front = begin;
  let back = end - 1;
  while (front <= back) {
    const value = floats[front * STRIDE + bound];
    const last = floats[back * STRIDE + bound];
    if (value < plane || (orOnIt && value === plane)) front++;
    else if (last > plane || (last === plane && !orOnIt)) back--;
    else swapReferences(pairs, front++, back--);
  }
  return front;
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
  // Between these two lie the references across the plane.
  let left = gatherBelow(references, begin, end, axis + 3, plane, true);
  let right = gatherBelow(references, left, end, axis, plane, false);
  let grownEnd = end;
  while (left < right) {
    const at = left * STRIDE;
    const side = chooseSide(split, floats, at, grownEnd < limit && integers[at + PRIMITIVE] < set.words.length);
    if (side === BOTH) cutReference(set, references, at, grownEnd++ * STRIDE, axis, plane);
    if (side === RIGHT) swapReferences(pairs, left, --right);
    else left++;
  }
  split.leftCount = left - begin;
  split.rightCount = grownEnd - left;
}
