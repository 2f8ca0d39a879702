import { FAR } from './bins.ts';
import type { TriangleSet } from './types.ts';

/** The loaded triangle's corners, in order along the axis that it was loaded for. */
export const corners = new Float64Array(9);
/** Lo xyz and hi xyz of the last clip. */
export const clipped = new Float64Array(6);

export function loadTriangle({ positions, indices }: TriangleSet, triangle: number, axis: number): void {
  const a = indices[3 * triangle] * 3;
  const b = indices[3 * triangle + 1] * 3;
  const c = indices[3 * triangle + 2] * 3;
  const aAfterB = +(positions[a + axis] > positions[b + axis]);
  const aAfterC = +(positions[a + axis] > positions[c + axis]);
  const bAfterC = +(positions[b + axis] > positions[c + axis]);
  for (let i = 0; i < 3; i++) {
    corners[3 * (aAfterB + aAfterC) + i] = positions[a + i];
    corners[3 * (1 - aAfterB + bAfterC) + i] = positions[b + i];
    corners[3 * (2 - aAfterC - bAfterC) + i] = positions[c + i];
  }
}

/**
 * Bounds the part of the loaded triangle that lies between `from` and `to` on its axis and inside the box at
 * `boxes[at]`. The result still bounds that part once it is rounded to f32.
 */
export function clipTriangle(axis: number, from: number, to: number, boxes: Float32Array, at: number): void {
  const low = corners[axis];
  const middle = corners[3 + axis];
  const high = corners[6 + axis];
  // Where the slab begins and ends along the long edge and along each short one.
  const longFrom = (from - low) / (high - low);
  const longTo = (to - low) / (high - low);
  const lowFrom = from < middle ? (from - low) / (middle - low) : 1;
  const lowTo = to < middle ? (to - low) / (middle - low) : 1;
  const highFrom = from > middle ? (from - middle) / (high - middle) : 0;
  const highTo = to > middle ? (to - middle) / (high - middle) : 0;
  clipped[axis] = from;
  clipped[axis + 3] = to;
  for (let step = 1; step < 3; step++) {
    const other = (axis + step) % 3;
    const a = corners[other];
    const b = corners[3 + other];
    const c = corners[6 + other];
    const p = a + (c - a) * longFrom;
    const q = a + (c - a) * longTo;
    const r = a + (b - a) * lowFrom + (c - b) * highFrom;
    const s = a + (b - a) * lowTo + (c - b) * highTo;
    const holdsMiddle = from <= middle && middle <= to;
    const lo = Math.min(p, q, r, s, holdsMiddle ? b : FAR);
    const hi = Math.max(p, q, r, s, holdsMiddle ? b : -FAR);
    // A few f32 steps at the triangle's scale, which is also the scale of the error in a ray's test against it.
    const margin = (Math.abs(a) + Math.abs(b) + Math.abs(c)) * 2 ** -23 + 2 ** -149;
    const boxLo = boxes[at + other];
    const boxHi = boxes[at + other + 3];
    clipped[other] = Math.min(Math.max(lo - margin, boxLo), boxHi);
    clipped[other + 3] = Math.max(Math.min(hi + margin, boxHi), boxLo);
  }
}
