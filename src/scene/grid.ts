// Sparse voxel grids, and the primitive that shows one.
import type { Bounds } from './bounds.ts';
import { add, column, length, subtract, transformPoint } from './matrix.ts';
import type { Brick, Grid, Grids } from './medium.ts';
import type { Matrix4, Vec3 } from './scene.ts';
import type { Geometry } from './vertices.ts';

export const BRICK_SIDE = 8;
export const BRICK_VOXELS = BRICK_SIDE ** 3;

const BOX_TRIANGLES = [
  0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
];
const HALF_VOXEL: Vec3 = [0.5, 0.5, 0.5];

export const isUniform = ({ values }: Brick): boolean => values.length < BRICK_VOXELS;

/** Without the bricks that hold nothing. What is negative or not finite becomes 0, in place. */
export function makeGrid(given: Brick[], channels: 1 | 3, objectFromIndex: Matrix4): Grid {
  const box = Int32Array.of(2 ** 31 - 1, 2 ** 31 - 1, 2 ** 31 - 1, -(2 ** 31), -(2 ** 31), -(2 ** 31));
  let greatest = 0;
  const bricks = given.filter((brick) => {
    const { origin, side, values } = brick;
    // For each axis, a bit for each slice that holds anything.
    let [xs, ys, zs] = [0, 0, 0];
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (value > 0 && value < Infinity) {
        if (value > greatest) greatest = value;
        xs |= 1 << ((at >> 6) & 7);
        ys |= 1 << ((at >> 3) & 7);
        zs |= 1 << (at & 7);
      } else values[at] = 0;
    }
    if (xs === 0) return false;
    for (const [axis, slices] of [xs, ys, zs].entries()) {
      const [first, last] = isUniform(brick)
        ? [0, side - 1]
        : [31 - Math.clz32(slices & -slices), 31 - Math.clz32(slices)];
      box[axis] = Math.min(box[axis], origin[axis] + first);
      box[axis + 3] = Math.max(box[axis + 3], origin[axis] + last);
    }
    return true;
  });
  const [min, max] = [0, 3].map((at) => (bricks.length > 0 ? [...box.subarray(at, at + 3)] : [0, 0, 0]) as Vec3);
  return { bricks, channels, objectFromIndex, bounds: { min, max }, greatest };
}

/** A box of voxels from index (0, 0, 0). */
export function denseGrid(
  [nx, ny, nz]: Vec3,
  channels: 1 | 3,
  objectFromIndex: Matrix4,
  valueAt: (x: number, y: number, z: number, channel: number) => number,
): Grid {
  const bricks: Brick[] = [];
  for (let x = 0; x < nx; x += BRICK_SIDE) {
    for (let y = 0; y < ny; y += BRICK_SIDE) {
      for (let z = 0; z < nz; z += BRICK_SIDE) {
        const values = new Float32Array(channels * BRICK_VOXELS);
        for (let at = 0; at < values.length; at++) {
          const i = x + ((at >> 6) & 7);
          const j = y + ((at >> 3) & 7);
          const k = z + (at & 7);
          if (i < nx && j < ny && k < nz) values[at] = valueAt(i, j, k, at >> 9);
        }
        bricks.push({ origin: [x, y, z], side: BRICK_SIDE, values });
      }
    }
  }
  return makeGrid(bricks, channels, objectFromIndex);
}

/**
 * The integral of the first channel along a line through the grid, in object space: the mean over lines along its
 * three axes, each weighed by what it passes.
 */
export function typicalDepth({ bricks, channels, objectFromIndex }: Grid): number {
  const means = bricks.map(({ values }) => {
    let sum = 0;
    for (let at = 0; at < values.length / channels; at++) sum += values[at];
    return (sum * channels) / values.length;
  });
  const depths = [0, 1, 2].map((axis) => {
    const columns = new Map<string, { side: number; depth: number }>();
    for (const [at, { origin, side }] of bricks.entries()) {
      const key = `${origin[(axis + 1) % 3]} ${origin[(axis + 2) % 3]} ${side}`;
      columns.set(key, { side, depth: (columns.get(key)?.depth ?? 0) + side * means[at] });
    }
    let [squares, sum] = [0, 0];
    for (const { side, depth } of columns.values()) {
      squares += (side * depth) ** 2;
      sum += side ** 2 * depth;
    }
    return sum > 0 ? (length(column(objectFromIndex, axis)) * squares) / sum : 0;
  });
  return (depths[0] + depths[1] + depths[2]) / 3;
}

const voxelsBox = ({ bounds }: Grid): Bounds => ({
  min: subtract(bounds.min, HALF_VOXEL),
  max: add(bounds.max, HALF_VOXEL),
});

/** A box round the voxels that hold anything, and another round those that glow. */
export function volumeGeometry({ density, glow, temperature }: Grids): Geometry {
  const shown = [density, temperature ?? glow].filter((grid): grid is Grid => Boolean(grid?.bricks.length));
  const positions = shown.flatMap((grid) => {
    const { min, max } = voxelsBox(grid);
    const corner = (bits: number): Vec3 => min.map((low, axis) => ((bits >> axis) & 1 ? max[axis] : low)) as Vec3;
    return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => transformPoint(grid.objectFromIndex, corner(bits)));
  });
  const indices = shown.flatMap((_, box) => BOX_TRIANGLES.map((corner) => 8 * box + corner));
  return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices), uvs: [], isVolume: true };
}
