// The alpha of a picture with a transparent background: coverage, glass and the floor's soft shadow.
import { Mask } from './masks.ts';
import type { NoisyPicture } from './tiles.ts';

/** Noise hits exactly 0 or 1 by chance, so only a square of such pixels with this radius is taken to be exact. */
const REGION_RADIUS = 2;
/** A shadow's faint rim is nearly all zeros, and goes on this many pixels past its last sample. */
const SHADOW_REACH = 4;
/** Outside the exact regions, a pixel stays exactly 1 or 0 if the network about agrees. */
const NEARLY_SOLID = 0.95;
const NEARLY_CLEAR = 1 / 512;
/** Over a deeper shadow, alpha is not coverage. */
const FAINT_SHADOW = 1 / 16;

/** Masks of the pixels that have no noise to remove. */
export interface ExactRegions {
  /** Background and shadow. Colour that the network let into them would be a fringe. */
  black: Mask;
  /** Alpha is 0 or 1 for certain. */
  clearOrSolid: Mask;
}

export function exactRegions(picture: NoisyPicture): ExactRegions {
  const { width, height, color } = picture;
  const [ones, zeros, unlit] = [new Mask(picture), new Mask(picture), new Mask(picture)];
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      if (color[at + 3] === 1) ones.add(x, y);
      if (color[at + 3] === 0) zeros.add(x, y);
      if (color[at] + color[at + 1] + color[at + 2] === 0) unlit.add(x, y);
    }
  }
  const solid = ones.regions(REGION_RADIUS);
  const black = unlit.without(solid).regions(REGION_RADIUS);
  const clear = zeros.regions(REGION_RADIUS).without(black.without(zeros).grown(SHADOW_REACH));
  // The network smooths the colour's outline, so alpha must be free to follow in the outermost pixels.
  return { black, clearOrSolid: clear.with(solid.shrunk(1)) };
}

/** Puts what is exact over the network's estimates in `clean`. Gives the pixels of the shadow, but for its faint rim. */
export function keepExact(clean: Float32Array, picture: NoisyPicture, { black, clearOrSolid }: ExactRegions): Mask {
  const { width, height, color } = picture;
  const shadow = new Mask(picture);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      const noisy = color[at + 3];
      const agrees = (noisy === 1 && clean[at + 3] > NEARLY_SOLID) || (noisy === 0 && clean[at + 3] < NEARLY_CLEAR);
      if (agrees || clearOrSolid.has(x, y)) clean[at + 3] = noisy;
      if (!black.has(x, y)) continue;
      clean[at] = clean[at + 1] = clean[at + 2] = 0;
      if (clean[at + 3] > FAINT_SHADOW) shadow.add(x, y);
    }
  }
  return shadow;
}
