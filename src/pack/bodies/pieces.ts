// Cuts rods and curves into the pieces that kernels/geometry/strands.wesl describes.
import {
  CAPSULE_ROWS,
  PIECE_CAPPED_END,
  PIECE_CAPPED_START,
  PIECE_VERTEX,
  STRAND_GROUP,
} from '../../kernels/generated/layouts.ts';
import type { Strands } from '../../scene/scene.ts';
import { counting, elementCount } from '../../scene/strands.ts';
import { addBall, emptyBoxes } from './boxes.ts';
import { groupedOrder } from './groups.ts';

/** The kernel's search is sure of a piece that turns by no more than this. */
const MOST_TURN_RADIANS = 0.35;
/** A box fits a shorter piece no better. */
const LEAST_LENGTH_RADII = 8;
const MOST_CUTS = 1024;
/** Cutting by length alone makes about this many pieces of each segment, within these bounds on all of them. */
const PIECES_PER_SEGMENT = 8;
const [LEAST_BUDGET, MOST_BUDGET] = [2 ** 16, 2 ** 21];
const SMOOTH_JOINT_COSINE = 0.9999;
const FRACTION_STEPS = 65535;

/** A segment's four control points, with the radius as a fourth coordinate. */
const controls = new Float64Array(16);
const cut = new Float64Array(16);

function loadControls(balls: Float32Array, first: number, last: number, isCurve: boolean): void {
  for (let at = 0; at < 16; at++) {
    const start = balls[4 * first + (isCurve ? at : at & 3)];
    controls[at] = isCurve ? start : start + ((balls[4 * last + (at & 3)] - start) * (at >> 2)) / 3;
  }
}

/** The polar form: with its arguments at a range's ends, it gives that range's own control points. */
function blossom(coordinate: number, u: number, v: number, w: number): number {
  const a = controls[coordinate] + u * (controls[4 + coordinate] - controls[coordinate]);
  const b = controls[4 + coordinate] + u * (controls[8 + coordinate] - controls[4 + coordinate]);
  const c = controls[8 + coordinate] + u * (controls[12 + coordinate] - controls[8 + coordinate]);
  const d = a + v * (b - a);
  return d + w * (b + v * (c - b) - d);
}

function cutControls(from: number, to: number): void {
  for (let coordinate = 0; coordinate < 4; coordinate++) {
    cut[coordinate] = blossom(coordinate, from, from, from);
    cut[4 + coordinate] = blossom(coordinate, from, from, to);
    cut[8 + coordinate] = blossom(coordinate, from, to, to);
    cut[12 + coordinate] = blossom(coordinate, to, to, to);
  }
}

/** The word of a piece's capsule that holds its first number. The others follow four words apart. */
export const capsuleWord = (piece: number): number => 4 * CAPSULE_ROWS * (piece >> 2) + (piece & 3);

/** It lies along the cut piece's middle tangent. The radius is measured point for point, so it holds between keys too. */
function writeCapsule(capsules: Float32Array, at: number): number {
  let size = 0;
  for (let axis = 0; axis < 3; axis++) {
    capsules[at + 4 * axis] = (cut[axis] + 3 * (cut[4 + axis] + cut[8 + axis]) + cut[12 + axis]) / 8;
    capsules[at + 12 + 4 * axis] = 0.375 * (cut[12 + axis] + cut[8 + axis] - cut[4 + axis] - cut[axis]);
    size = Math.max(size, Math.abs(capsules[at + 4 * axis]));
  }
  let radius = 0;
  for (let control = 0; control < 4; control++) {
    let squared = 0;
    for (let axis = 0; axis < 3; axis++) {
      squared +=
        (cut[4 * control + axis] - capsules[at + 4 * axis] - capsules[at + 12 + 4 * axis] * (control / 1.5 - 1)) ** 2;
    }
    radius = Math.max(radius, Math.sqrt(squared) + cut[4 * control + 3]);
  }
  capsules[at + 24] = 1.02 * radius + 2 ** -22 * size;
  return capsules[at + 24];
}

function cutPiece(balls: Float32Array, rows: Uint32Array, at: number, isCurve: boolean): void {
  loadControls(balls, rows[at], rows[at + 1] & PIECE_VERTEX, isCurve);
  cutControls((rows[at + 2] & FRACTION_STEPS) / FRACTION_STEPS, (rows[at + 2] >>> 16) / FRACTION_STEPS);
}

function distance(points: ArrayLike<number>, a: number, b: number): number {
  const [i, j] = [4 * a, 4 * b];
  return Math.sqrt(
    (points[j] - points[i]) ** 2 + (points[j + 1] - points[i + 1]) ** 2 + (points[j + 2] - points[i + 2]) ** 2,
  );
}

/** Of the turn at `b`, on the way from `a` to `c`. NaN if two of them coincide. */
function turnCosine(points: ArrayLike<number>, a: number, b: number, c: number): number {
  let sum = 0;
  for (let axis = 0; axis < 3; axis++) {
    sum += (points[4 * b + axis] - points[4 * a + axis]) * (points[4 * c + axis] - points[4 * b + axis]);
  }
  return sum / (distance(points, a, b) * distance(points, b, c));
}

/** No curve turns further than its control polygon. Where two points of that coincide, it gets the benefit of a few cuts. */
function polygonTurn(): number {
  const angle = (cosine: number): number => (Number.isNaN(cosine) ? 1 : Math.acos(Math.max(-1, Math.min(1, cosine))));
  return angle(turnCosine(controls, 0, 1, 2)) + angle(turnCosine(controls, 1, 2, 3));
}

const polygonLength = (): number => distance(controls, 0, 1) + distance(controls, 1, 2) + distance(controls, 2, 3);

function endsOf({ type, indices }: Strands, segment: number): [first: number, last: number] {
  return type === 'lines' ? [indices[2 * segment], indices[2 * segment + 1]] : [indices[segment], indices[segment] + 3];
}

function cutCounts(strands: Strands, keys: Float32Array[]): Uint16Array {
  const isCurve = strands.type === 'curves';
  const counts = new Uint16Array(elementCount(strands));
  let totalLength = 0;
  for (let segment = 0; segment < counts.length; segment++) {
    loadControls(keys[0], ...endsOf(strands, segment), isCurve);
    totalLength += polygonLength();
  }
  const budget = Math.min(Math.max(PIECES_PER_SEGMENT * counts.length, LEAST_BUDGET), MOST_BUDGET);
  for (const balls of keys) {
    for (let segment = 0; segment < counts.length; segment++) {
      loadControls(balls, ...endsOf(strands, segment), isCurve);
      const pieceLength = Math.max(LEAST_LENGTH_RADII * Math.max(controls[3], controls[15]), totalLength / budget);
      const wanted = Math.max(polygonLength() / pieceLength || 0, isCurve ? polygonTurn() / MOST_TURN_RADIANS : 0);
      counts[segment] = Math.max(counts[segment], 1, Math.min(Math.ceil(wanted), MOST_CUTS));
    }
  }
  return counts;
}

function pieceRows(strands: Strands, keys: Float32Array[]): Uint32Array {
  const { indices } = strands;
  const isCurve = strands.type === 'curves';
  const counts = cutCounts(strands, keys);
  const rows = new Uint32Array(4 * counts.reduce((sum, count) => sum + count, 0));
  const runsOn = (segment: number): boolean => {
    const joint = indices[segment] + 3;
    const isSmooth = (balls: Float32Array): boolean =>
      turnCosine(balls, joint - 1, joint, joint + 1) > SMOOTH_JOINT_COSINE;
    return isCurve && indices[segment + 1] === joint && keys.every(isSmooth);
  };
  for (let segment = 0, at = 0, isOpen = false; segment < counts.length; segment++) {
    const [first, last] = endsOf(strands, segment);
    const count = counts[segment];
    const start = at;
    for (let piece = 0; piece < count; piece++, at += 4) {
      rows[at] = first;
      rows[at + 1] = last;
      rows[at + 2] =
        Math.round((FRACTION_STEPS * piece) / count) | (Math.round((FRACTION_STEPS * (piece + 1)) / count) << 16);
    }
    if (!isOpen) rows[start + 1] += PIECE_CAPPED_START;
    isOpen = runsOn(segment);
    if (!isOpen) rows[at - 3] += PIECE_CAPPED_END;
  }
  return rows;
}

/** Neighbours come together, and the last group is filled with pieces that no ray meets. */
function grouped(rows: Uint32Array, balls: Float32Array, isCurve: boolean): Uint32Array {
  const middles = new Float32Array((3 * rows.length) / 4);
  for (let piece = 0; 4 * piece < rows.length; piece++) {
    if ((rows[4 * piece + 2] & FRACTION_STEPS) === 0)
      loadControls(balls, rows[4 * piece], rows[4 * piece + 1] & PIECE_VERTEX, isCurve);
    const t = ((rows[4 * piece + 2] & FRACTION_STEPS) + (rows[4 * piece + 2] >>> 16)) / (2 * FRACTION_STEPS);
    for (let axis = 0; axis < 3; axis++) middles[3 * piece + axis] = blossom(axis, t, t, t);
  }
  const order = groupedOrder(middles, counting(rows.length / 4), STRAND_GROUP);
  const sorted = new Uint32Array(4 * STRAND_GROUP * Math.ceil(order.length / STRAND_GROUP));
  for (let at = 0; at < rows.length; at++) sorted[at] = rows[4 * order[at >> 2] + (at & 3)];
  return sorted;
}

export interface Pieces {
  rows: Uint32Array;
  /** At each key. */
  capsules: Float32Array[];
  groupBoxes: Float32Array[];
}

/** `keys` hold a centre and a radius for each vertex. */
export function cutPieces(strands: Strands, keys: Float32Array[]): Pieces {
  const isCurve = strands.type === 'curves';
  const unsorted = pieceRows(strands, keys);
  const rows = grouped(unsorted, keys[keys.length >> 1], isCurve);
  const floats = new Float32Array(rows.buffer);
  const capsules = keys.map(() => new Float32Array((CAPSULE_ROWS * rows.length) / 4));
  const groupBoxes = keys.map(() => emptyBoxes(rows.length / 4 / STRAND_GROUP));
  for (const [key, balls] of keys.entries()) {
    for (let piece = 0; 4 * piece < unsorted.length; piece++) {
      cutPiece(balls, rows, 4 * piece, isCurve);
      floats[4 * piece + 3] = Math.max(floats[4 * piece + 3], writeCapsule(capsules[key], capsuleWord(piece)));
      const group = Math.floor(piece / STRAND_GROUP);
      for (let control = 0; control < 16; control += 4) addBall(groupBoxes[key], group, cut, control, cut[control + 3]);
    }
  }
  return { rows, capsules, groupBoxes };
}
