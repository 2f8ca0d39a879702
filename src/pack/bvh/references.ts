import type { TriangleSet } from './types.ts';

export const NO_HIT = 0xffffffff;
/** Words in a reference: lo xyz, hi xyz, the primitive's number, and how many references it stands for. */
export const STRIDE = 8;
export const PRIMITIVE = 6;
export const WEIGHT = 7;

/** What one tree is built over. Instance i is primitive number `words.length + i`. */
export interface Primitives extends TriangleSet {
  /** Lo xyz and hi xyz per instance. */
  instanceBoxes: Float32Array;
}

/** Boxes round primitives, or round parts of them. They are moved rather than indexed, so every pass is sequential. */
export interface References {
  floats: Float32Array;
  integers: Int32Array;
  /** For moving two words at a time. No pair reads as a NaN, whose bits a copy might change. */
  pairs: Float64Array;
}

export function viewReferences(buffer: ArrayBufferLike, first: number, count: number): References {
  const byteOffset = first * STRIDE * 4;
  return {
    floats: new Float32Array(buffer, byteOffset, count * STRIDE),
    integers: new Int32Array(buffer, byteOffset, count * STRIDE),
    pairs: new Float64Array(buffer, byteOffset, (count * STRIDE) / 2),
  };
}

export function halfArea(x: number, y: number, z: number): number {
  return x * y + (x + y) * z;
}

export function boxHalfArea(boxes: Float32Array, at: number): number {
  return halfArea(boxes[at + 3] - boxes[at], boxes[at + 4] - boxes[at + 1], boxes[at + 5] - boxes[at + 2]);
}

// Math.min and Math.max compile to branches, which the CPU often guesses wrong here. These two have none, but they
// round, so they serve only to estimate costs.
export function roughMin(a: number, b: number): number {
  return (a + b - Math.abs(a - b)) * 0.5;
}

export function roughMax(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) * 0.5;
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
      floats[at + 3 + axis] = Math.max(positions[a + axis], positions[b + axis], positions[c + axis]);
    }
    integers[at + PRIMITIVE] = triangle;
    integers[at + WEIGHT] = 1;
  }
  return count;
}

/** Writes a reference for each primitive that can be hit and returns how many there are. */
export function writeReferences(primitives: Primitives, { floats, integers }: References): number {
  const { instanceBoxes, words } = primitives;
  let count = writeTriangleReferences(primitives, floats, integers);
  for (let instance = 0; instance < instanceBoxes.length / 6; instance++, count++) {
    for (let i = 0; i < 6; i++) floats[count * STRIDE + i] = instanceBoxes[instance * 6 + i];
    integers[count * STRIDE + PRIMITIVE] = words.length + instance;
    integers[count * STRIDE + WEIGHT] = 1;
  }
  return count;
}

/** The geometric mean over a sample of the boxes: a scale which, unlike the root's area, a vast floor does not move. */
export function typicalHalfArea(floats: Float32Array, count: number): number {
  const step = 1 + (count >> 9);
  let sum = 0;
  for (let i = 0; i < count; i += step) sum += Math.log(boxHalfArea(floats, i * STRIDE));
  return Math.exp(sum / Math.ceil(count / step));
}

export function swapReferences(pairs: Float64Array, a: number, b: number): void {
  const i = a * 4;
  const j = b * 4;
  const p0 = pairs[i];
  const p1 = pairs[i + 1];
  const p2 = pairs[i + 2];
  const p3 = pairs[i + 3];
  pairs[i] = pairs[j];
  pairs[i + 1] = pairs[j + 1];
  pairs[i + 2] = pairs[j + 2];
  pairs[i + 3] = pairs[j + 3];
  pairs[j] = p0;
  pairs[j + 1] = p1;
  pairs[j + 2] = p2;
  pairs[j + 3] = p3;
}

/** Sorts by centre. It is slow, and only for trees that have run out of depth. */
export function sortReferences({ floats, pairs }: References, begin: number, end: number, axis: number): void {
  const centre = (i: number): number => floats[i * STRIDE + axis] + floats[i * STRIDE + 3 + axis];
  const order = Array.from({ length: end - begin }, (_, i) => i);
  order.sort((a, b) => centre(begin + a) - centre(begin + b));
  const unsorted = pairs.slice(begin * 4, end * 4);
  for (let i = 0; i < order.length * 4; i++) pairs[begin * 4 + i] = unsorted[order[i >> 2] * 4 + (i & 3)];
}
