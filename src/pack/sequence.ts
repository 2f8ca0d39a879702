// The sampler's 4D sequence is Faure's over GF(4), so every 4^k points fill all boxes of volume 4^-k once. Its digits
// are arranged so that xy and zw are each the first two dimensions of Sobol's sequence too, which are stratified at
// every power of two. The idea is that of the SZ sequences of Ahmed, Pharr, Ostromoukhov and Huang (2025).
// Here a number's least bit is its first digit: the weight of 1/2 in a coordinate, and of 1 in an index.
import { JOINT_DIMENSIONS, SEQUENCE_ROWS } from '../kernels/generated/layouts.ts';

const INDEX_BITS = 24;

/** Multiplies by Pascal's matrix modulo 2, whose entry is 1 where the row's bits are among the column's. */
function binaryPascal(digits: number): number {
  let result = 0;
  for (let column = 0; column < INDEX_BITS; column++) {
    if (!((digits >> column) & 1)) continue;
    for (let row = 0; row <= column; row++) if ((row & column) === row) result ^= 1 << row;
  }
  return result;
}

/** The image of one index bit under Pascal's matrix over GF(4), with entries C(column, row) a^(column - row). */
function quaternaryPascal(bit: number): number {
  const column = bit >> 1;
  let result = 0;
  for (let row = 0; row <= column; row++) {
    // The powers of the generator a are 1, 2 and 3, and an odd bit is the digit a.
    if ((row & column) === row) result |= (1 + ((column - row + (bit & 1)) % 3)) << (2 * row);
  }
  return result;
}

/** The point that one bit of the index stands for; a point is the XOR of its bits'. */
export function pointOfBit(bit: number): number[] {
  const third = quaternaryPascal(bit);
  return [1 << bit, binaryPascal(1 << bit), third, binaryPascal(third)];
}

/**
 * The first dimensions share one order of samples. Each takes the same points, but has its index's bits flip these lower
 * bits too, so that they are well stratified together. tools/sequence-search.ts finds them.
 */
const FLIPS: number[][] = [
  [],
  [0, 1, 0, 3, 6, 8, 29, 110, 242, 442, 689, 675, 3161],
  [0, 0, 1, 6, 14, 11, 25, 95, 164, 411, 249, 1272, 2478],
];

/** For each of those dimensions, three tables of 256 points: one for each byte of a bit-reversed index, from the top. */
export function sequenceTables(): Uint32Array {
  const points = Array.from({ length: INDEX_BITS }, (_, bit) => pointOfBit(bit));
  const tables = new Uint32Array(4 * SEQUENCE_ROWS);
  for (let table = 0; table < 3 * JOINT_DIMENSIONS; table++) {
    const rows = tables.subarray(4 * 256 * table);
    for (let size = 1; size < 256; size *= 2) {
      const bit = 8 * (table % 3) + Math.clz32(size) - 24;
      const index = (1 << bit) | (FLIPS[Math.floor(table / 3)][bit] ?? 0);
      const point = [0, 1, 2, 3].map((axis) =>
        points.reduce((sum, own, at) => sum ^ ((index >> at) & 1 && own[axis]), 0),
      );
      for (let word = 0; word < 4 * size; word++) rows[4 * size + word] = rows[word] ^ point[word & 3];
    }
  }
  return tables;
}
