// Gathers a picture's tiles and denoises it in bands of rows, so that the host holds only part of a huge picture.
// The bands depend on the picture's size alone, and overlap by more than the network sees.
import { copyMeans, FIRST_TRIPLE, type Plane, SECOND_TRIPLE } from '../features.ts';
import type { Scratch } from '../scratch.ts';
import type { Tile } from '../settings.ts';
import { type DenoiseOptions, denoise } from './denoise.ts';
import type { Size } from './masks.ts';

/** A 4K picture is one band. */
const BAND_PIXELS = 2 ** 23;
const LEAST_BAND_ROWS = 256;
/** A multiple of the network's coarsest pixel, like every band's height. */
const MARGIN_ROWS = 128;

export function bandRowsOf({ width, height }: Size): number {
  const rows = Math.max(LEAST_BAND_ROWS, MARGIN_ROWS * Math.floor(BAND_PIXELS / width / MARGIN_ROWS));
  return height <= rows + 2 * MARGIN_ROWS ? height : rows;
}

export class BandDenoiser {
  readonly #scratch: Scratch;
  readonly #size: Size;
  readonly #options: DenoiseOptions;
  readonly #bandRows: number;
  /** Colour, albedo and normal, from row `#top` on. */
  #planes: Float32Array[] = [];
  #top = 0;
  /** The rows above this are denoised. */
  #doneRows = 0;

  constructor(scratch: Scratch, size: Size, options: DenoiseOptions, bandRows: number = bandRowsOf(size)) {
    this.#scratch = scratch;
    this.#size = size;
    this.#options = options;
    this.#bandRows = bandRows;
  }

  /** Takes the tiles in reading order, and gives each band as soon as it can. The signal drops those that are left. */
  async add(tile: Tile, onBand: (pixels: Float32Array, top: number) => Promise<void>): Promise<void> {
    const { width, height } = this.#size;
    const { signal } = this.#options;
    await this.#gather(tile);
    const heldRows = tile.x + tile.width === width ? tile.y + tile.height : tile.y;
    while (this.#doneRows < height && !signal?.aborted) {
      const bandBottom = Math.min(height, this.#doneRows + this.#bandRows);
      const bottom = Math.min(height, bandBottom + MARGIN_ROWS);
      if (bottom > heldRows) return;
      const [color, albedo, normal] = this.#planes.map((plane) => plane.subarray(0, this.#offsetOf(bottom)));
      const picture = { width, height: bottom - this.#top, color, albedo, normal };
      const clean = await denoise(this.#scratch, picture, this.#options).catch((error) => {
        if (error !== signal?.reason) throw error;
      });
      if (!clean) return;
      await onBand(clean.subarray(this.#offsetOf(this.#doneRows), this.#offsetOf(bandBottom)), this.#doneRows);
      this.#doneRows = bandBottom;
      if (bandBottom < height) this.#dropRowsAbove(Math.max(0, bandBottom - MARGIN_ROWS));
    }
  }

  /** The rows that have come but are not denoised, for a picture that was cut short. */
  rest(lastTile: Tile): { pixels: Float32Array; top: number } {
    const pixels = this.#planes[0].subarray(
      this.#offsetOf(this.#doneRows),
      this.#offsetOf(lastTile.y + lastTile.height),
    );
    return { pixels, top: this.#doneRows };
  }

  #offsetOf(row: number): number {
    return 4 * this.#size.width * (row - this.#top);
  }

  #dropRowsAbove(row: number): void {
    const dropped = this.#offsetOf(row);
    for (const plane of this.#planes) plane.copyWithin(0, dropped).fill(0, plane.length - dropped);
    this.#top = row;
  }

  async #gather(tile: Tile): Promise<void> {
    const { width, height } = this.#size;
    if (this.#planes.length === 0) {
      // No tile is higher than the first.
      const rows = Math.min(height, this.#bandRows + 2 * MARGIN_ROWS + tile.height);
      this.#planes = ['color', 'albedo', 'normal'].map((name) => this.#scratch.floats(name, 4 * width * rows));
      // A picture that is cut short shows the rest of its last row of tiles.
      if (tile.width < width) this.#planes[0].fill(0);
    }
    const [color, albedo, normal] = this.#planes;
    await this.#scratch.device.lend(tile.pixels, 0, 16 * tile.width * tile.height, ({ buffer, byteOffset }) => {
      for (let row = 0; row < tile.height; row++) {
        const line = new Float32Array(buffer, byteOffset + 16 * tile.width * row, 4 * tile.width);
        color.set(line, this.#offsetOf(tile.y + row) + 4 * tile.x);
      }
    });
    if (this.#options.signal?.aborted) return;
    const planeOf = (values: Float32Array): Plane => ({ values, width, channels: 4, top: this.#top });
    await tile.traceFeatures('guides', (rows) => {
      copyMeans(rows, FIRST_TRIPLE, 3, planeOf(albedo));
      copyMeans(rows, SECOND_TRIPLE, 3, planeOf(normal));
    });
  }
}
