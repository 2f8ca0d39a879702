// Mends the texels that lie inside other geometry, whose darkness filtering would spread to what is seen beside them.
import type { Size } from '../scene/projection.ts';

/** Shares of a texel's rays that meet the backs of surfaces. */
const ENCLOSED = 0.9;
const CLEAR = 0.03;
const CLEARLY_SOME = 0.12;
/** Of its chart's mean: the light that rounding lets into a closed body. */
const STRAY_LIGHT = 2e-3;
/** How far in they are mended. No filter reaches further. */
const DEPTH_TEXELS = 3;

/** rgba for each texel. Alpha is the share of its rays that met no back. */
export interface TracedMap {
  pixels: Float32Array;
  owners: Int32Array;
  size: Size;
}

/** Calls `visit` with the texels around this one that are in its chart. */
function eachNeighbour({ owners, size }: TracedMap, texel: number, visit: (neighbour: number) => void): void {
  const { width } = size;
  const x = texel % width;
  for (let row = texel - width; row <= texel + width; row += width) {
    for (let step = x > 0 ? -1 : 0; step <= (x < width - 1 ? 1 : 0); step++) {
      if (row + step !== texel && owners[row + step] === owners[texel]) visit(row + step);
    }
  }
}

/**
 * Backs alone prove nothing, since a sheet may be seen from behind. A texel is buried if it sees only backs and has no
 * light; if it sees some, and lies beside such a one; or if it is in a line that sees them between texels that do not.
 */
function findBuried(map: TracedMap, means: Float64Array | undefined): number[] {
  const { pixels, owners, size } = map;
  const backs = (texel: number): number => 1 - pixels[4 * texel + 3];
  const isEnclosed = (texel: number): boolean =>
    backs(texel) > ENCLOSED &&
    (!means || pixels[4 * texel] + pixels[4 * texel + 1] + pixels[4 * texel + 2] <= STRAY_LIGHT * means[owners[texel]]);
  const isLine = (texel: number, step: number): boolean => {
    const sides = [texel - step, texel + step].filter((side) => owners[side] === owners[texel]);
    return sides.length > 0 && sides.every((side) => backs(side) < CLEAR);
  };
  const buried: number[] = [];
  let isBuried = false;
  const look = (neighbour: number): void => {
    isBuried ||= isEnclosed(neighbour);
  };
  for (let texel = 0; texel < owners.length; texel++) {
    if (owners[texel] < 0 || backs(texel) <= 0) continue;
    isBuried = isEnclosed(texel) || (backs(texel) > CLEARLY_SOME && (isLine(texel, 1) || isLine(texel, size.width)));
    if (!isBuried) eachNeighbour(map, texel, look);
    if (isBuried) buried.push(texel);
  }
  return buried;
}

/** Gives them the mean of their sound neighbours. `means` has the sum of each chart's mean rgb, in a map of light. */
export function mendBuried(map: TracedMap, means?: Float64Array): void {
  const { pixels } = map;
  let waiting = findBuried(map, means);
  const isBuried = new Uint8Array(map.owners.length);
  for (const texel of waiting) isBuried[texel] = 1;
  const sum = new Float64Array(4);
  const add = (neighbour: number): void => {
    if (isBuried[neighbour]) return;
    for (let lane = 0; lane < 3; lane++) sum[lane] += pixels[4 * neighbour + lane];
    sum[3]++;
  };
  for (let depth = 0; depth < DEPTH_TEXELS; depth++) {
    const mended: number[] = [];
    for (const texel of waiting) {
      sum.fill(0);
      eachNeighbour(map, texel, add);
      if (sum[3] === 0) continue;
      for (let lane = 0; lane < 3; lane++) pixels[4 * texel + lane] = sum[lane] / sum[3];
      mended.push(texel);
    }
    for (const texel of mended) isBuried[texel] = 0;
    waiting = waiting.filter((texel) => isBuried[texel]);
  }
}
