// Fills the texels around charts, which filtering reaches.
import type { Size } from '../scene/projection.ts';

/** Those beside a texel come before those at its corners. */
const STEPS = [
  [-1, 0, 1, 0, 0, -1, 0, 1],
  [-1, -1, 1, -1, -1, 1, 1, 1],
];

/** For each texel, about the nearest that a chart covers, or -1 if none is within `reach`. */
export function nearestCovered(owners: Int32Array, { width, height }: Size, reach: number): Int32Array {
  const nearest = new Int32Array(owners.length);
  const queue = new Int32Array(owners.length);
  let end = 0;
  for (let texel = 0; texel < owners.length; texel++) {
    const owner = owners[texel];
    nearest[texel] = owner < 0 ? -1 : texel;
    if (owner < 0) continue;
    const isInner =
      owners[texel - 1] >= 0 && owners[texel + 1] >= 0 && owners[texel - width] >= 0 && owners[texel + width] >= 0;
    if (!isInner) queue[end++] = texel;
  }
  for (let ring = 0, first = 0; ring < reach; ring++) {
    const ringEnd = end;
    for (const steps of STEPS) {
      for (let at = first; at < ringEnd; at++) {
        const row = Math.floor(queue[at] / width);
        for (let step = 0; step < steps.length; step += 2) {
          const x = queue[at] - row * width + steps[step];
          const y = row + steps[step + 1];
          if (x < 0 || y < 0 || x >= width || y >= height || nearest[y * width + x] >= 0) continue;
          nearest[y * width + x] = nearest[queue[at]];
          queue[end++] = y * width + x;
        }
      }
    }
    first = ringEnd;
  }
  return nearest;
}

/** Also makes every texel opaque. Those beyond all margins get `far`. */
export function fillMargins(pixels: Float32Array, nearest: Int32Array, far = [0, 0, 0]): void {
  for (let texel = 0; texel < nearest.length; texel++) {
    const from = nearest[texel];
    pixels[4 * texel + 3] = 1;
    if (from === texel) continue;
    for (let lane = 0; lane < 3; lane++) pixels[4 * texel + lane] = from < 0 ? far[lane] : pixels[4 * from + lane];
  }
}
