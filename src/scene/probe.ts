// A few short rays against triangles, for questions asked before there is a BVH.
import { growBox } from './bounds.ts';
import { cross, dot, subtract, vectorAt } from './matrix.ts';
import type { Primitive, Vec3 } from './scene.ts';

export interface Crossing {
  /** How far along the segment, from 0 to 1. */
  fraction: number;
  /** Whether the triangle faces the segment's start. */
  front: boolean;
}

/** Neighbours in a file are mostly neighbours in space, so boxes around runs of triangles rule out nearly all. */
const RUN_CORNERS = 3 * 64;
/** A surface that touches the start, such as a two-sided sheet's other face, is not in front of it. */
const MIN_FRACTION = 1e-3;

const knownRuns = new WeakMap<Primitive, Float32Array>();

/** The lower and upper corner of each run. */
function runBoxes(primitive: Primitive): Float32Array {
  const known = knownRuns.get(primitive);
  if (known) return known;
  const { positions, indices } = primitive;
  const boxes = new Float32Array(6 * Math.ceil(indices.length / RUN_CORNERS));
  for (let box = 0, start = 0; box < boxes.length; box += 6, start += RUN_CORNERS) {
    const run = boxes
      .subarray(box, box + 6)
      .fill(Infinity, 0, 3)
      .fill(-Infinity, 3);
    growBox(run, positions, indices.subarray(start, start + RUN_CORNERS));
  }
  knownRuns.set(primitive, boxes);
  return boxes;
}

/** Whether the lower and upper corner from `at` on touch the box from `low` to `high`. */
export function overlapsAt(boxes: ArrayLike<number>, at: number, low: number[], high: number[]): boolean {
  let axis = 0;
  while (axis < 3 && boxes[at + axis] <= high[axis] && boxes[at + 3 + axis] >= low[axis]) axis++;
  return axis === 3;
}

/** Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997. */
function crossTriangle(a: Vec3, b: Vec3, c: Vec3, from: Vec3, step: Vec3): Crossing | undefined {
  const [ab, ac, offset] = [subtract(b, a), subtract(c, a), subtract(from, a)];
  const [p, q] = [cross(step, ac), cross(offset, ab)];
  const facing = dot(ab, p);
  const [u, v, fraction] = [dot(offset, p) / facing, dot(step, q) / facing, dot(ac, q) / facing];
  const inside = u >= 0 && v >= 0 && u + v <= 1 && fraction > MIN_FRACTION && fraction < 1;
  return inside ? { fraction, front: facing > 0 } : undefined;
}

/** Where a segment in object space first meets the primitive. */
export function nearestCrossing(primitive: Primitive, from: Vec3, to: Vec3): Crossing | undefined {
  const { positions, indices } = primitive;
  const boxes = runBoxes(primitive);
  const low = from.map((value, axis) => Math.min(value, to[axis]));
  const high = from.map((value, axis) => Math.max(value, to[axis]));
  const step = subtract(to, from);
  let nearest: Crossing | undefined;
  for (let box = 0, start = 0; box < boxes.length; box += 6, start += RUN_CORNERS) {
    if (!overlapsAt(boxes, box, low, high)) continue;
    for (let corner = start; corner < Math.min(start + RUN_CORNERS, indices.length); corner += 3) {
      let axis = 0;
      for (; axis < 3; axis++) {
        const a = positions[3 * indices[corner] + axis];
        const b = positions[3 * indices[corner + 1] + axis];
        const c = positions[3 * indices[corner + 2] + axis];
        if (Math.min(a, b, c) > high[axis] || Math.max(a, b, c) < low[axis]) break;
      }
      if (axis < 3) continue;
      const [a, b, c] = [0, 1, 2].map((offset) => vectorAt(positions, indices[corner + offset]));
      const crossing = crossTriangle(a, b, c, from, step);
      if (crossing && (!nearest || crossing.fraction < nearest.fraction)) nearest = crossing;
    }
  }
  return nearest;
}
