import { floatsOf } from '../words.ts';
import type { TriangleSet } from './types.ts';

export const NO_HIT = 0xffffffff;
/** Words in a reference (kernels/bvh/references.wesl): lo xyz, the primitive's number, hi xyz, and its weight. */
export const STRIDE = 8;
export const REFERENCE_BYTES = 4 * STRIDE;
const [PRIMITIVE, HIGH, WEIGHT] = [3, 4, 7];

/** What one tree is built over. Instance i is primitive number `words.length + i`. */
export interface Primitives extends TriangleSet {
  /** Lo xyz and hi xyz per instance. */
  instanceBoxes: Float32Array;
}

function halfArea(x: number, y: number, z: number): number {
  return x * y + (x + y) * z;
}

export function boxHalfArea(boxes: Float32Array, at: number): number {
  return halfArea(boxes[at + 3] - boxes[at], boxes[at + 4] - boxes[at + 1], boxes[at + 5] - boxes[at + 2]);
}

export function canBeHit({ positions, indices, words }: TriangleSet, triangle: number): boolean {
  if (words[triangle] === NO_HIT) return false;
  const a = indices[3 * triangle] * 3;
  const b = indices[3 * triangle + 1] * 3;
  const c = indices[3 * triangle + 2] * 3;
  const ux = positions[b] - positions[a];
  const uy = positions[b + 1] - positions[a + 1];
  const uz = positions[b + 2] - positions[a + 2];
  const vx = positions[c] - positions[a];
  const vy = positions[c + 1] - positions[a + 1];
  const vz = positions[c + 2] - positions[a + 2];
  return Math.abs(uy * vz - uz * vy) + Math.abs(uz * vx - ux * vz) + Math.abs(ux * vy - uy * vx) > 0;
}

function writeTriangleReferences(set: TriangleSet, floats: Float32Array, integers: Int32Array): number {
  const { positions, indices, words } = set;
  let count = 0;
  for (let triangle = 0; triangle < words.length; triangle++) {
    if (!canBeHit(set, triangle)) continue;
    const at = count++ * STRIDE;
    const a = indices[3 * triangle] * 3;
    const b = indices[3 * triangle + 1] * 3;
    const c = indices[3 * triangle + 2] * 3;
    for (let axis = 0; axis < 3; axis++) {
      floats[at + axis] = Math.min(positions[a + axis], positions[b + axis], positions[c + axis]);
      floats[at + HIGH + axis] = Math.max(positions[a + axis], positions[b + axis], positions[c + axis]);
    }
    integers[at + PRIMITIVE] = triangle;
    integers[at + WEIGHT] = 1;
  }
  return count;
}

/** Writes a reference for each primitive that can be hit and returns how many there are. */
export function writeReferences(primitives: Primitives, integers: Int32Array): number {
  const { instanceBoxes, words } = primitives;
  const floats = floatsOf(integers);
  let count = writeTriangleReferences(primitives, floats, integers);
  for (let instance = 0; instance < instanceBoxes.length / 6; instance++, count++) {
    for (let i = 0; i < 6; i++) floats[count * STRIDE + (i < 3 ? i : i + 1)] = instanceBoxes[instance * 6 + i];
    integers[count * STRIDE + PRIMITIVE] = words.length + instance;
    integers[count * STRIDE + WEIGHT] = 1;
  }
  return count;
}

/** The geometric mean over a sample of the boxes: a scale which, unlike the root's area, a vast floor does not move. */
export function typicalHalfArea(references: Int32Array, count: number): number {
  const floats = floatsOf(references);
  const step = 1 + (count >> 9);
  let [sum, taken] = [0, 0];
  for (let at = 0; at < count * STRIDE; at += step * STRIDE) {
    const extent = (axis: number): number => floats[at + HIGH + axis] - floats[at + axis];
    const area = halfArea(extent(0), extent(1), extent(2));
    if (area === 0) continue;
    sum += Math.log(area);
    taken++;
  }
  return Math.exp(sum / Math.max(taken, 1));
}
