// Lists of boxes, as lo xyz and hi xyz for each.
import { boxHalfArea } from '../bvh/references.ts';

const MOST_SPANS = 64;
/** In all the trees of one body. */
const MOST_BOXES = 2 ** 20;
/** Twice the spans must bring the boxes' area down to this share, as each tree more takes room in the cache. */
const WORTHWHILE_SHARE = 0.75;
/** For rounding the box, and the point that a kernel finds between two keys. */
const MARGIN = 2 ** -20;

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

function totalArea(versions: Float32Array[]): number {
  let area = 0;
  for (const boxes of versions) for (let at = 0; at < boxes.length; at += 6) area += boxHalfArea(boxes, at);
  return area / versions.length;
}

const spansOf = (keys: Float32Array[]): Float32Array[] =>
  keys.slice(1).map((after, span) => mergeBoxes(keys[span], after));

/**
 * From the boxes at each key, those of each span. What holds still has one of each. What moves far for its size gets more
 * spans than its keys have, since what lies in a box at two keys lies in the blend of the boxes between them.
 */
export function sweptBoxes(given: Float32Array[]): Float32Array[] {
  if (given.length === 1) return given;
  let [keys, spans] = [given, spansOf(given)];
  while (spans.length < MOST_SPANS && (2 * spans.length * keys[0].length) / 6 <= MOST_BOXES) {
    const finer = keys.flatMap((boxes, key, all) =>
      key > 0 ? [boxes.map((value, at) => (value + all[key - 1][at]) / 2), boxes] : [boxes],
    );
    const finerSpans = spansOf(finer);
    if (totalArea(finerSpans) > WORTHWHILE_SHARE * totalArea(spans)) break;
    [keys, spans] = [finer, finerSpans];
  }
  return spans;
}
