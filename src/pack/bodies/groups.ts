// Sorts things into small groups of neighbours, which a tree then takes as its leaves.

const AXIS_SAMPLES = 16;

function longestAxis(floats: Float32Array, begin: number, end: number): number {
  const step = 4 * Math.ceil((end - begin) / AXIS_SAMPLES);
  let best = 0;
  let bestSize = -1;
  for (let axis = 0; axis < 3; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let at = 4 * begin + axis; at < 4 * end; at += step) {
      if (floats[at] < low) low = floats[at];
      if (floats[at] > high) high = floats[at];
    }
    if (high - low <= bestSize) continue;
    best = axis;
    bestSize = high - low;
  }
  return best;
}

/** Hoare's selection: afterwards, none before `rank` lies beyond any from there on. */
function select(floats: Float32Array, words: Int32Array, begin: number, end: number, rank: number, axis: number): void {
  for (let low = begin, high = end - 1, round = 1; low < high; round++) {
    // A scattered choice, since files often come sorted, or in rows.
    const pivot = floats[4 * (low + Math.floor((0.25 + ((round * 0.618034) % 1) / 2) * (high - low))) + axis];
    let left = low;
    let right = high;
    while (left <= right) {
      while (floats[4 * left + axis] < pivot) left++;
      while (floats[4 * right + axis] > pivot) right--;
      if (left > right) break;
      for (let word = 0; word < 4; word++) {
        const kept = words[4 * left + word];
        words[4 * left + word] = words[4 * right + word];
        words[4 * right + word] = kept;
      }
      left++;
      right--;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else return;
  }
}

/** Those of the `positions` that `chosen` lists, in an order in which each run of `size` lies close together. */
export function groupedOrder(positions: Float32Array, chosen: Uint32Array, size: number): Uint32Array {
  const floats = new Float32Array(4 * chosen.length);
  const words = new Int32Array(floats.buffer);
  for (let index = 0; index < chosen.length; index++) {
    for (let axis = 0; axis < 3; axis++) floats[4 * index + axis] = positions[3 * chosen[index] + axis];
    words[4 * index + 3] = chosen[index];
  }
  const halve = (begin: number, end: number): void => {
    if (end - begin <= size) return;
    const middle = begin + size * Math.ceil((end - begin) / size / 2);
    select(floats, words, begin, end, middle, longestAxis(floats, begin, end));
    halve(begin, middle);
    halve(middle, end);
  };
  halve(0, chosen.length);
  const order = new Uint32Array(chosen.length);
  for (let index = 0; index < order.length; index++) order[index] = words[4 * index + 3];
  return order;
}
