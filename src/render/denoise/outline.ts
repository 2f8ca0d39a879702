// The network wears a little off a cut-out's outline, and not the same in colour as in alpha, which would be a fringe.
// There the traced alpha is already smooth, so it is kept, and the network gives only the straight colour.
import type { Mask } from './masks.ts';
import type { NoisyPicture } from './tiles.ts';

/** As far as the pixel filter reaches. */
const OUTLINE_PIXELS = 2;
/** Enough that a pixel with hardly any alpha takes its colour from those around it. */
const NEIGHBOUR_WEIGHT = 1 / 16;

/** Changes `clean`. `black` marks the background and the shadow; over the `shadow`, alpha is not coverage. */
export function restoreOutline(clean: Float32Array, picture: NoisyPicture, black: Mask, shadow: Mask): void {
  const { width, height, color } = picture;
  const outline = black.grown(OUTLINE_PIXELS).without(black).without(shadow.grown(OUTLINE_PIXELS));
  const changes: [at: number, rgba: number[]][] = [];
  outline.forEach((x, y) => {
    const pixel = y * width + x;
    const sum = [0, 0, 0, 0];
    for (let row = Math.max(0, y - 1); row <= Math.min(height - 1, y + 1); row++) {
      for (let column = Math.max(0, x - 1); column <= Math.min(width - 1, x + 1); column++) {
        const other = row * width + column;
        const weight = other === pixel ? 1 : black.has(column, row) ? 0 : NEIGHBOUR_WEIGHT;
        for (let lane = 0; lane < 4; lane++) sum[lane] += weight * clean[4 * other + lane];
      }
    }
    // Light with no coverage, as on the rim of clear glass, has no straight colour.
    const alpha = color[4 * pixel + 3];
    if (sum[3] > 0.5 * alpha) changes.push([4 * pixel, sum.map((value) => (value / sum[3]) * alpha)]);
  });
  for (const [at, rgba] of changes) clean.set(rgba, at);
}
