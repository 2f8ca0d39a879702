// Masks of one byte a pixel, which say what the denoiser must leave as it is.
import { type Rect, split } from './rect.ts';
import { TILE_SIDE } from './unet.ts';

export interface Size {
  width: number;
  height: number;
}

/** Sets every pixel within `radius` of one that is `value` to `value`, along both axes. */
export function spread(mask: Uint8Array, { width, height }: Size, radius: number, value: 0 | 1): Uint8Array {
  const result = new Uint8Array(mask.length).fill(1 - value);
  const reachedRow = new Int32Array(width).fill(-1);
  // Both reaches trail the pixel that sets them, so the result is written `radius` behind it.
  for (let y = 0; y < height + radius; y++) {
    let reachedColumn = -1;
    for (let x = 0; x < width + radius; x++) {
      if (y < height && x < width && mask[y * width + x] === value) reachedColumn = x + 2 * radius;
      if (x < radius) continue;
      if (x <= reachedColumn) reachedRow[x - radius] = y + 2 * radius;
      if (y >= radius && y <= reachedRow[x - radius]) result[(y - radius) * width + x - radius] = value;
    }
  }
  return result;
}

/** The pixels of `mask` that lie in a square of such pixels, `2 * radius + 1` wide: whole regions, without specks. */
export function regionsOf(mask: Uint8Array, size: Size, radius: number): Uint8Array {
  return spread(spread(mask, size, radius, 0), size, radius, 1);
}

/** The bounds of the pixels of `rect` that are not in `kept`, if there are any. */
function boundsOfRest(kept: Uint8Array, width: number, rect: Rect): Rect[] {
  const bounds = { left: rect.right, top: rect.bottom, right: rect.left, bottom: rect.top };
  for (let y = rect.top; y < rect.bottom; y++) {
    const row = kept.subarray(y * width + rect.left, y * width + rect.right);
    if (!row.includes(0)) continue;
    bounds.left = Math.min(bounds.left, rect.left + row.indexOf(0));
    bounds.right = Math.max(bounds.right, rect.left + row.lastIndexOf(0) + 1);
    bounds.top = Math.min(bounds.top, y);
    bounds.bottom = y + 1;
  }
  return bounds.left < bounds.right ? [bounds] : [];
}

/** Tiles that cover all but `kept`, and little else. */
export function tilesAround(kept: Uint8Array, { width, height }: Size): Rect[] {
  return boundsOfRest(kept, width, { left: 0, top: 0, right: width, bottom: height })
    .flatMap((bounds) => split(bounds, TILE_SIDE))
    .flatMap((tile) => boundsOfRest(kept, width, tile));
}
