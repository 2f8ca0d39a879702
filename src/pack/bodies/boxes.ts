// Lists of boxes, as lo xyz and hi xyz for each.

/** For rounding the box, and the point that a kernel finds between two keys. */
const MARGIN = 2 ** -21;

export function emptyBoxes(count: number): Float32Array {
  const boxes = new Float32Array(6 * count).fill(Infinity);
  for (let at = 0; at < boxes.length; at += 6) boxes[at + 3] = boxes[at + 4] = boxes[at + 5] = -Infinity;
  return boxes;
}

/** Widens one box to take in the ball about the point at `xyz[at]`. */
export function addBall(boxes: Float32Array, box: number, xyz: ArrayLike<number>, at: number, radius: number): void {
  for (let axis = 0, to = 6 * box; axis < 3; axis++, to++) {
    const value = xyz[at + axis];
    const reach = radius + MARGIN * (Math.abs(value) + radius);
    if (value - reach < boxes[to]) boxes[to] = value - reach;
    if (value + reach > boxes[to + 3]) boxes[to + 3] = value + reach;
  }
}

export function mergeBoxes(a: Float32Array, b: Float32Array): Float32Array {
  return a.map((value, at) => (at % 6 < 3 ? Math.min(value, b[at]) : Math.max(value, b[at])));
}

/** From the boxes at each key, those of each span. What holds still has one of each. */
export function sweptBoxes(keys: Float32Array[]): Float32Array[] {
  return keys.length === 1 ? keys : keys.slice(1).map((after, span) => mergeBoxes(keys[span], after));
}
