// Finds the faces that may have the same corners. Every mesh pays for this, so it is a few passes over typed arrays.
// A face is a triangle, or a quad made of it and the next: twin quads are often cut along different diagonals.
import type { Geometry } from '../vertices.ts';

export type Triangles = Pick<Geometry, 'positions' | 'indices'>;

/** Is shown two faces of one or two `triangles` each, by their set and first triangle. */
export type Alike = (setA: number, firstA: number, setB: number, firstB: number, triangles: number) => void;

/** Of a triangle with a repeated corner, or of two that make no quad. */
const NO_KEY = 0;
/** Of more faces than this on the same corners, not all are compared, which keeps the work linear. */
const MOST_ALIKE = 16;

const powerOfTwoAbove = (count: number): number => 2 ** Math.ceil(Math.log2(count + 1));

export function pointHashes(positions: Float32Array): Int32Array {
  const bits = new Int32Array(positions.buffer, positions.byteOffset, positions.length);
  const hashes = new Int32Array(positions.length / 3);
  for (let vertex = 0, at = 0; vertex < hashes.length; vertex++) {
    let hash = 1;
    for (const end = at + 3; at < end; at++) {
      // Minus zero is zero.
      const word = bits[at] << 1 === 0 ? 0 : bits[at];
      hash = Math.imul(hash ^ word ^ (word >>> 16), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hashes[vertex] = hash;
  }
  return hashes;
}

/** For each triangle, its own key and that of the quad that it starts. A key is the sum of the corners' hashes. */
function writeKeys(indices: Uint32Array, hashes: Int32Array, keys: Int32Array): void {
  let p = 0;
  let q = 0;
  let r = 0;
  for (let corner = 0, at = 0; corner < indices.length; corner += 3, at += 2) {
    const a = hashes[indices[corner]];
    const b = hashes[indices[corner + 1]];
    const c = hashes[indices[corner + 2]];
    if (a !== b && b !== c && c !== a) {
      keys[at] = (a + b + c) | 0;
      const isNewA = a !== p && a !== q && a !== r;
      const isNewB = b !== p && b !== q && b !== r;
      const isNewC = c !== p && c !== q && c !== r;
      if ((isNewA ? !isNewB && !isNewC : isNewB !== isNewC) && at > 0 && keys[at - 2] !== NO_KEY)
        keys[at - 1] = (p + q + r + (isNewA ? a : isNewB ? b : c)) | 0;
    }
    p = a;
    q = b;
    r = c;
  }
}

/** A key's bits in its word of a blocked Bloom filter (Putze, Sanders and Singler, 2007). */
function bitsOf(key: number): number {
  const mixed = Math.imul(key, 0x85ebca6b);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}

/** Overwrites `repeats` with every key that comes again, and with a few that do not. Gives their number. */
function findRepeats(keys: Int32Array, repeats: Int32Array): number {
  const seen = new Int32Array(powerOfTwoAbove(keys.length / 4));
  const mask = seen.length - 1;
  let count = 0;
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at];
    if (key === NO_KEY) continue;
    const bits = bitsOf(key);
    const word = seen[key & mask];
    if ((word & bits) === bits) repeats[count++] = key;
    seen[key & mask] = word | bits;
  }
  return count;
}

/** Overwrites `places` with the positions of the keys that are among the repeats, and of a few more. */
function findSuspects(keys: Int32Array, repeatCount: number, places: Int32Array): Int32Array {
  const filter = new Int32Array(powerOfTwoAbove(repeatCount));
  const mask = filter.length - 1;
  for (let at = 0; at < repeatCount; at++) filter[places[at] & mask] |= bitsOf(places[at]);
  let count = 0;
  for (let at = 0; at < keys.length; at++) {
    const bits = bitsOf(keys[at]);
    if ((filter[keys[at] & mask] & bits) === bits && keys[at] !== NO_KEY) places[count++] = at;
  }
  return places.subarray(0, count);
}

/** Shows `visit` every pair of faces on the same corners, and a few others. */
export function facesAlike(sets: Triangles[], visit: Alike): void {
  const starts = [0];
  for (const { indices } of sets) starts.push(starts[starts.length - 1] + (2 * indices.length) / 3);
  const keys = new Int32Array(starts[sets.length]);
  const hashesOf = new Map<Float32Array, Int32Array>();
  for (const [set, { positions, indices }] of sets.entries()) {
    const hashes = hashesOf.get(positions) ?? pointHashes(positions);
    hashesOf.set(positions, hashes);
    writeKeys(indices, hashes, keys.subarray(starts[set], starts[set + 1]));
  }
  const scratch = new Int32Array(keys.length);
  const suspects = findSuspects(keys, findRepeats(keys, scratch), scratch);

  const latest = new Int32Array(powerOfTwoAbove(2 * suspects.length)).fill(-1);
  const [earlier, setOf] = [new Int32Array(suspects.length), new Int32Array(suspects.length)];
  for (let index = 0, set = 0; index < suspects.length; index++) {
    const at = suspects[index];
    while (at >= starts[set + 1]) set++;
    const slot = keys[at] & (latest.length - 1);
    setOf[index] = set;
    earlier[index] = latest[slot];
    latest[slot] = index;
    for (let other = earlier[index], tried = 0; other >= 0 && tried < MOST_ALIKE; other = earlier[other], tried++) {
      const to = suspects[other];
      if (keys[to] === keys[at] && (to & 1) === (at & 1))
        visit(set, (at - starts[set]) >> 1, setOf[other], (to - starts[setOf[other]]) >> 1, 1 + (at & 1));
    }
  }
}
