// Denoises a picture as its traced tiles come, with Open Image Denoise's network, guided by albedo and normals.
// The denoiser's own tiles depend on the picture's size alone, so the result does not depend on how it was traced.

import type { Scratch } from '../../render/scratch.ts';
import type { Tile } from '../../render/settings.ts';
import type { PixelRectangle } from '../convert.ts';
import { networkExposure } from './exposure.ts';
import { HeldRows, type NoisyPicture, tracedPicture } from './noisy.ts';
import { heightOf, intersection, type Rect, rectOf, type Size, split, widthOf } from './rect.ts';
import { denoiseTile, inputOf, type TileOptions } from './tile.ts';
import { TILE_SIDE } from './unet.ts';

export { loadNetwork as prepareDenoiser } from './network.ts';

export interface DenoiseOptions extends Partial<TileOptions> {
  /** From `networkExposure`. Without it, denoising waits for the whole picture. */
  exposure?: number;
  /** Default: `TILE_SIDE`. */
  tileSide?: number;
}

type OnPixels = (pixels: PixelRectangle) => Promise<void>;

/** Mirrored, the noise of a thinner picture is stripes, which the network takes for detail. */
const SHORTEST_SIDE = 4;

/** Larger than 4K: too large for the host to hold all of it. */
export const isHuge = ({ width, height }: Size): boolean => width * height > 2 ** 23;

function placeOf(rect: Rect): Omit<PixelRectangle, 'pixels'> {
  return { x: rect.left, y: rect.top, width: widthOf(rect), height: heightOf(rect) };
}

export class Denoiser {
  readonly #scratch: Scratch;
  readonly #size: Size;
  readonly #options: DenoiseOptions;
  /** The tiles that are still to do, in reading order. */
  readonly #waiting: Rect[];
  #exposure?: number;
  #picture?: NoisyPicture;
  /** The rows above this have begun to come. */
  #reachedRow = 0;

  constructor(scratch: Scratch, size: Size, options: DenoiseOptions) {
    this.#scratch = scratch;
    this.#size = size;
    this.#options = options;
    this.#exposure = options.exposure;
    this.#waiting = split(rectOf(size), options.tileSide ?? TILE_SIDE);
  }

  /** Takes the tiles in reading order, and gives each part as soon as it can. The signal leaves the rest to `flush`. */
  async add(tile: Tile, onPixels: OnPixels): Promise<void> {
    const { width, height } = this.#size;
    const { signal } = this.#options;
    if (Math.min(width, height) < SHORTEST_SIDE) return onPixels(tile);
    const picture = await this.#take(tile);
    const wholeRows = tile.x + tile.width === width ? tile.y + tile.height : tile.y;
    if (signal?.aborted || (this.#exposure === undefined && wholeRows < height)) return;
    this.#exposure ??= await networkExposure(this.#scratch, picture);
    const options = { ...this.#options, exposure: this.#exposure };
    while (this.#waiting.length > 0 && inputOf(this.#waiting[0], picture).bottom <= wholeRows) {
      const [rect] = this.#waiting;
      const pixels = await denoiseTile(this.#scratch, picture, rect, options).catch((error) => {
        if (error !== signal?.reason) throw error;
      });
      if (!pixels) return;
      await onPixels({ ...placeOf(rect), pixels });
      this.#waiting.shift();
    }
    const [next] = this.#waiting;
    if (next && picture instanceof HeldRows) picture.dropRowsAbove(inputOf(next, picture).top);
  }

  /** Gives what has come but is not denoised, for a picture that was cut short. Call it before more is traced. */
  async flush(onPixels: OnPixels): Promise<void> {
    const reached = rectOf({ width: this.#size.width, height: this.#reachedRow });
    for (const tile of this.#waiting.splice(0)) {
      const rect = intersection(tile, reached);
      if (!this.#picture || heightOf(rect) <= 0) return;
      const { pixels, rect: window } = this.#picture.window(rect, false);
      const stride = widthOf(window);
      await onPixels({
        ...placeOf(rect),
        pixels,
        stride,
        offset: (rect.top - window.top) * stride + rect.left - window.left,
      });
    }
  }

  async #take(tile: Tile): Promise<NoisyPicture> {
    const { width, height } = this.#size;
    const isWanted = !this.#options.signal?.aborted;
    this.#reachedRow = tile.y + tile.height;
    if (tile.width === width && tile.height === height) {
      this.#picture = tracedPicture(tile, isWanted ? await tile.traceFeatures('guides') : undefined);
      return this.#picture;
    }
    // No traced tile is higher than the first.
    const held =
      this.#picture instanceof HeldRows
        ? this.#picture
        : new HeldRows(this.#scratch, this.#size, Math.min(height, this.#rowsToHold() + tile.height));
    this.#picture = held;
    await held.addPixels(tile);
    if (isWanted) await tile.readFeatures('guides', (rows) => held.addGuides(rows));
    return held;
  }

  #rowsToHold(): number {
    if (this.#exposure === undefined) return this.#size.height;
    const firstColumn = this.#waiting.filter(({ left }) => left === 0);
    return Math.max(...firstColumn.map((tile) => heightOf(inputOf(tile, this.#size))));
  }
}
