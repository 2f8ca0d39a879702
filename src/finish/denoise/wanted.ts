// The pixels of a tile that the network has to give. It skips whatever none of them depends on.
import { WANTED_SHIFT } from '../../kernels/generated/layouts.ts';
import { heightOf, intersection, type Rect, scaled, widthOf } from './rect.ts';

export interface Wanted {
  bounds: Rect;
  /** `layer.wanted` and `wantedSums` in `layer.wesl`. Without them, all within the bounds is wanted. */
  table?: { squares: Rect; sums: Int32Array };
}

export const squaresOf = (rect: Rect): Rect => scaled(rect, 2 ** -WANTED_SHIFT);

/** `flags` has a word for each square of `rect`. Gives nothing if none has the flag. */
export function wantedIn(rect: Rect, flags: Int32Array, flag: number): Wanted | undefined {
  const squares = squaresOf(rect);
  const [columns, rows] = [widthOf(squares), heightOf(squares)];
  const sums = new Int32Array((columns + 1) * (rows + 1));
  const found = { left: squares.right, top: squares.bottom, right: 0, bottom: 0 };
  for (let row = 0; row < rows; row++) {
    for (let column = 0, inRow = 0, above = row * (columns + 1) + 1; column < columns; column++, above++) {
      if (flags[row * columns + column] & flag) {
        inRow++;
        found.left = Math.min(found.left, squares.left + column);
        found.top = Math.min(found.top, squares.top + row);
        found.right = Math.max(found.right, squares.left + column + 1);
        found.bottom = squares.top + row + 1;
      }
      sums[above + columns + 1] = sums[above] + inRow;
    }
  }
  if (found.bottom === 0) return undefined;
  return { bounds: intersection(scaled(found, 2 ** WANTED_SHIFT), rect), table: { squares, sums } };
}
