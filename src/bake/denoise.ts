// Denoises all of a map's charts at once, so that none takes light from another.
// The network sees each chart at the same mean brightness, mirrored into its margin, and each gets its own mean back.
import type { NoisyPicture } from '../finish/denoise/noisy.ts';
import { areaOf, type Rect, rectOf, split, widthOf } from '../finish/denoise/rect.ts';
import { denoiseTile } from '../finish/denoise/tile.ts';
import { TILE_SIDE } from '../finish/denoise/unet.ts';
import type { Scratch } from '../render/scratch.ts';
import type { Surface } from './surface.ts';

const GUIDE_SCALE = 65_536;
/** Brings a chart's mean to about the middle grey that the network was trained on. */
const EXPOSURE = 0.6;
const SHORTEST_SIDE = 4;

/** rgba for each texel. Without an albedo, charts are given greys that tell them apart. */
export interface Guides {
  facing: Float32Array;
  albedo?: Float32Array;
}

/** The mean rgb of each chart. */
export function chartColors(pixels: Float32Array, { owners, charts }: Surface): Float64Array {
  const sums = new Float64Array(3 * charts.count);
  const counts = new Uint32Array(charts.count);
  for (let texel = 0; texel < owners.length; texel++) {
    const chart = owners[texel];
    if (chart < 0) continue;
    counts[chart]++;
    for (let lane = 0; lane < 3; lane++) sums[3 * chart + lane] += pixels[4 * texel + lane];
  }
  return sums.map((sum, at) => sum / (counts[Math.floor(at / 3)] || 1));
}

export const levelsOf = (colors: Float64Array): Float64Array =>
  new Float64Array(colors.length / 3).map(
    (_, chart) => colors[3 * chart] + colors[3 * chart + 1] + colors[3 * chart + 2],
  );

function levelledPicture(
  scratch: Scratch,
  { owners, size }: Surface,
  nearest: Int32Array,
  { pixels, facing, albedo }: Guides & { pixels: Float32Array },
  levels: Float64Array,
): NoisyPicture {
  const window = (rect: Rect): ReturnType<NoisyPicture['window']> => {
    const colors = new Float32Array(4 * areaOf(rect)).fill(1 / 3);
    const guides = new Int32Array(6 * areaOf(rect));
    for (let y = rect.top, to = 0; y < rect.bottom; y++) {
      for (let texel = y * size.width + rect.left, end = texel + widthOf(rect); texel < end; texel++, to++) {
        const edge = nearest[texel];
        if (edge < 0) continue;
        const chart = owners[edge];
        // Copies of the edge would be streaks, which the network takes for detail.
        const from = owners[2 * edge - texel] === chart ? 2 * edge - texel : edge;
        const grey = 0.4 + 0.6 * ((chart * 0.618034) % 1);
        for (let lane = 0; lane < 3; lane++) {
          if (levels[chart] > 0) colors[4 * to + lane] = pixels[4 * from + lane] / levels[chart];
          guides[6 * to + lane] = GUIDE_SCALE * (albedo ? albedo[4 * from + lane] : grey);
          guides[6 * to + 3 + lane] = GUIDE_SCALE * (2 * facing[4 * from + lane] - 1);
        }
      }
    }
    const [noisy, sums] = [colors, guides].map((values, at) => {
      const buffer = scratch.buffer(at === 0 ? 'noisy pixels' : "the denoiser's guides", values.byteLength);
      scratch.device.write(buffer, 0, values);
      return buffer;
    });
    return { rect, pixels: noisy, guides: { sums, pixelWords: 6, firstWord: 0, scale: 1 / GUIDE_SCALE } };
  };
  return { ...size, window };
}

/** Changes the texels that charts cover. It rejects with the signal's reason, and has then changed none. */
export async function denoiseCharts(
  scratch: Scratch,
  pixels: Float32Array,
  guides: Guides,
  surface: Surface,
  nearest: Int32Array,
  signal?: AbortSignal,
): Promise<void> {
  const { size, owners } = surface;
  if (Math.min(size.width, size.height) < SHORTEST_SIDE) return;
  const before = chartColors(pixels, surface);
  const picture = levelledPicture(scratch, surface, nearest, { ...guides, pixels }, levelsOf(before));
  const clean = new Float32Array(pixels.length);
  for (const rect of split(rectOf(size), TILE_SIDE)) {
    const denoised = await denoiseTile(scratch, picture, rect, { exposure: EXPOSURE, signal });
    await scratch.device.lend(denoised, 0, 16 * areaOf(rect), ({ buffer, byteOffset }) => {
      for (let y = rect.top, from = byteOffset; y < rect.bottom; y++, from += 16 * widthOf(rect)) {
        clean.set(new Float32Array(buffer, from, 4 * widthOf(rect)), 4 * (y * size.width + rect.left));
      }
    });
  }
  const gains = chartColors(clean, surface).map((after, at) => (after > 0 ? before[at] / after : 0));
  for (let texel = 0; texel < owners.length; texel++) {
    const chart = owners[texel];
    for (let lane = 0; chart >= 0 && lane < 3; lane++) {
      pixels[4 * texel + lane] = clean[4 * texel + lane] * gains[3 * chart + lane];
    }
  }
}
