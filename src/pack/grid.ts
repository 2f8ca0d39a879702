// Packs a grid's table, cells and voxels, which kernels/media/grid.wesl describes.
import { BLOCK_SIDE, CELL_SIDE } from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import { BRICK_VOXELS, isUniform } from '../scene/grid.ts';
import { subtract } from '../scene/matrix.ts';
import type { Brick, Grid } from '../scene/medium.ts';
import type { Vec3 } from '../scene/scene.ts';

const BLOCK_CELLS = (BLOCK_SIDE / CELL_SIDE) ** 3;
const CHANNEL_ROWS = BRICK_VOXELS / 8;
const TOP_LEVEL = 0xffff;
/** Beyond this, f32 no longer places a point well within a voxel. */
const LONGEST_SIDE = 2 ** 15;
/** A device binds no more as one buffer. */
const MOST_BYTES = 2 ** 31;

export interface PackedGrid {
  /** The index of the first block's first voxel. */
  corner: Vec3;
  blocks: Vec3;
  words: Uint32Array;
}

/** Lays cells over all that a grid's voxels reach. A cell's place is in cells from the corner. */
class Layout {
  readonly corner: Vec3;
  readonly blocks: Vec3;
  /** By a block's place in the table, the row of its cells. */
  readonly #blockRows = new Map<number, number>();
  readonly #file: string;
  rows: number;

  constructor({ bricks, bounds }: Grid, file: string) {
    this.#file = file;
    this.corner = bounds.min.map((low) => CELL_SIDE * (Math.floor(low / CELL_SIDE) - 1)) as Vec3;
    const sides = subtract(bounds.max, this.corner).map((last) => last + 2);
    if (Math.max(...sides) > LONGEST_SIDE) this.#refuse(`a grid is more than ${LONGEST_SIDE} voxels across`);
    this.blocks = sides.map((side) => Math.ceil(side / BLOCK_SIDE)) as Vec3;
    this.rows = 0;
    this.take(Math.ceil((this.blocks[0] * this.blocks[1] * this.blocks[2]) / 4));
    for (const brick of bricks) {
      const [x, y, z] = this.cellOf(brick);
      const [first, last] = [-1, brick.side / CELL_SIDE - 1].map((step) => [x, y, z].map((own) => (own + step) >> 3));
      for (let i = first[0]; i <= last[0]; i++)
        for (let j = first[1]; j <= last[1]; j++) for (let k = first[2]; k <= last[2]; k++) this.#addBlock(i, j, k);
    }
  }

  cellOf({ origin }: Brick): Vec3 {
    return subtract(origin, this.corner).map((index) => index / CELL_SIDE) as Vec3;
  }

  /** Gives the first of them. */
  take(rows: number): number {
    this.rows += rows;
    if (16 * this.rows > MOST_BYTES) this.#refuse(`a grid takes more than ${MOST_BYTES / 2 ** 30} GiB on the device`);
    return this.rows - rows;
  }

  table(): Uint32Array {
    const words = new Uint32Array(4 * this.rows);
    for (const [entry, row] of this.#blockRows) words[entry] = row;
    return words;
  }

  entryOf(i: number, j: number, k: number): number {
    return (i * this.blocks[1] + j) * this.blocks[2] + k;
  }

  #addBlock(i: number, j: number, k: number): void {
    const entry = this.entryOf(i, j, k);
    if (!this.#blockRows.has(entry)) this.#blockRows.set(entry, this.take(BLOCK_CELLS));
  }

  #refuse(problem: string): never {
    throw new InputError({ file: this.#file, problem, remedy: 'Crop it, or resample it with larger voxels' });
  }
}

/**
 * A cell interpolates from its own voxels, and from the first slices of the cells after it. This gives the least and
 * the greatest value of each such part of a brick, by the axes on which the part is only the first slice: 4 for x.
 */
function partBounds(values: Float32Array): Float32Array[] {
  const [least, greatest] = [new Float32Array(8).fill(Infinity), new Float32Array(8)];
  const isWhole = values.length >= BRICK_VOXELS;
  for (let at = 0; at < values.length; at++) {
    const part = isWhole ? (at & 0o700 ? 0 : 4) | (at & 0o70 ? 0 : 2) | (at & 0o7 ? 0 : 1) : 7;
    if (values[at] < least[part]) least[part] = values[at];
    if (values[at] > greatest[part]) greatest[part] = values[at];
  }
  for (const axis of [1, 2, 4]) {
    for (let part = 0; part < 8; part++) {
      least[part] = Math.min(least[part], least[part | axis]);
      greatest[part] = Math.max(greatest[part], greatest[part | axis]);
    }
  }
  return [least, greatest];
}

/** A uniform brick needs no voxels if it is grey. Otherwise its cells share one cell's worth. */
const hasVoxels = (brick: Brick): boolean => brick.values.some((value) => value !== brick.values[0]);

function pack(grid: Grid, file: string): PackedGrid {
  const layout = new Layout(grid, file);
  const voxelRows = grid.bricks.map((brick) => (hasVoxels(brick) ? layout.take(grid.channels * CHANNEL_ROWS) : 0));
  const words = layout.table();
  const [floats, levels] = [new Float32Array(words.buffer), new Uint16Array(words.buffer)];
  const wordOf = (x: number, y: number, z: number): number =>
    4 * (words[layout.entryOf(x >> 3, y >> 3, z >> 3)] + 64 * (x & 7) + 8 * (y & 7) + (z & 7));
  // By a cell's row, how many of its eight parts are filled. Those of the others are 0, and so is their least value.
  const filledParts = new Uint8Array(voxelRows.find(Boolean) ?? layout.rows);

  for (const [index, brick] of grid.bricks.entries()) {
    const { values, side } = brick;
    const [least, greatest] = partBounds(values);
    const unit = voxelRows[index] ? greatest[0] / TOP_LEVEL : greatest[0];
    const shift = isUniform(brick) ? 9 : 0;
    for (let at = 0, first = 8 * voxelRows[index]; first > 0 && at < grid.channels * BRICK_VOXELS; at++)
      levels[first + at] = (TOP_LEVEL * values[at >> shift]) / greatest[0] + 0.5;

    const [x0, y0, z0] = layout.cellOf(brick);
    const cells = side / CELL_SIDE;
    for (let cell = 0; cell < cells ** 3; cell++) {
      const [x, y, z] = [
        x0 + Math.floor(cell / cells ** 2),
        y0 + (Math.floor(cell / cells) % cells),
        z0 + (cell % cells),
      ];
      words[wordOf(x, y, z) + 2] = voxelRows[index];
      floats[wordOf(x, y, z) + 3] = unit;
      for (let part = 0; part < 8; part++) {
        const word = wordOf(x - (part >> 2), y - ((part >> 1) & 1), z - (part & 1));
        floats[word] = filledParts[word / 4]++ === 0 ? least[part] : Math.min(floats[word], least[part]);
        floats[word + 1] = Math.max(floats[word + 1], greatest[part]);
      }
    }
  }
  for (let row = 0; row < filledParts.length; row++) if (filledParts[row] % 8 !== 0) floats[4 * row] = 0;
  return { corner: layout.corner, blocks: layout.blocks, words };
}

const packed = new WeakMap<Grid, PackedGrid>();

/** It must have bricks. Its rows count from its own start, so it is packed once, wherever it then lies. */
export function packGrid(grid: Grid, file: string): PackedGrid {
  const known = packed.get(grid) ?? pack(grid, file);
  packed.set(grid, known);
  return known;
}
