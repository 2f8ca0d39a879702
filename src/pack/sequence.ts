// The sampler's 4D sequence is Faure's over GF(4), so every 4^k points fill all boxes of volume 4^-k once. Its digits
// are arranged so that xy and zw are each the first two dimensions of Sobol's sequence too, which are stratified at
// every power of two. The idea is that of the SZ sequences of Ahmed, Pharr, Ostromoukhov and Huang (2025).
// Here a number's least bit is its first digit: the weight of 1/2 in a coordinate, and of 1 in an index.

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

/** Three tables of 256 points, one for each byte of a bit-reversed index from the top; a point is their XOR. */
export function sequenceTables(): Uint32Array {
  const tables = new Uint32Array(3 * 256 * 4);
  for (let bit = 0; bit < INDEX_BITS; bit++) {
    const third = quaternaryPascal(bit);
    const point = [1 << bit, binaryPascal(1 << bit), third, binaryPascal(third)];
    for (let byte = 0; byte < 256; byte++) {
      if (!(byte & (128 >> (bit & 7)))) continue;
      for (let axis = 0; axis < 4; axis++) tables[((bit >> 3) * 256 + byte) * 4 + axis] ^= point[axis];
    }
  }
  return tables;
}
