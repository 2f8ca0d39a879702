// Telling what has not changed from one picture to the next.
import type { Placement } from './scene.ts';

export function sameItems<Item>(
  a: ArrayLike<Item>,
  b: ArrayLike<Item>,
  same: (x: Item, y: Item) => boolean = (x, y) => x === y,
): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!same(a[at], b[at])) return false;
  return true;
}

export const samePlacement = (a: Placement, b: Placement): boolean =>
  a.mesh === b.mesh && sameItems(a.worldFromObject, b.worldFromObject);

/** Remembers the latest result, for as long as the arguments stay the same. */
export function latest<Args extends unknown[], Result>(compute: (...args: Args) => Result): (...args: Args) => Result {
  let known: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (!known || !sameItems(known.args, args)) known = { args, result: compute(...args) };
    return known.result;
  };
}
