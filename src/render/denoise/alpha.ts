// Denoises the alpha of a picture with a transparent background: coverage, glass and the floor's soft shadow.
import type { Device } from '../../devices/device.ts';
import { regionsOf, spread, tilesAround } from './masks.ts';
import { denoiseTiles, type NoisyPicture } from './tiles.ts';

/** Noise hits exactly 0 or 1 by chance, so only a square of such pixels with this radius is taken to be exact. */
const REGION_RADIUS = 2;
/** A shadow's faint rim is nearly all zeros, and goes on this many pixels past its last sample. */
const SHADOW_REACH = 4;
/** Outside the exact regions, a pixel stays exactly 1 or 0 if the network about agrees. */
const NEARLY_SOLID = 0.95;
const NEARLY_CLEAR = 1 / 512;

/** `holds` is given the index of a pixel's red. */
function maskOf({ width, height }: NoisyPicture, holds: (at: number) => boolean): Uint8Array {
  const mask = new Uint8Array(width * height);
  for (let pixel = 0; pixel < mask.length; pixel++) mask[pixel] = holds(4 * pixel) ? 1 : 0;
  return mask;
}

/** Masks of the pixels that have no noise to remove. */
export interface ExactRegions {
  /** Background and shadow. Colour that the network let into them would be a fringe. */
  black: Uint8Array;
  /** Alpha is 0 or 1 for certain. */
  clearOrSolid: Uint8Array;
}

export function exactRegions(picture: NoisyPicture): ExactRegions {
  const { color } = picture;
  const regions = (holds: (at: number) => boolean): Uint8Array =>
    regionsOf(maskOf(picture, holds), picture, REGION_RADIUS);
  const solid = regions((at) => color[at + 3] === 1);
  const clear = regions((at) => color[at + 3] === 0);
  const black = regions((at) => color[at] + color[at + 1] + color[at + 2] === 0 && solid[at / 4] === 0);
  const shadow = maskOf(picture, (at) => black[at / 4] === 1 && color[at + 3] > 0);
  const nearShadow = spread(shadow, picture, SHADOW_REACH, 1);
  // The network smooths the colour's outline, so alpha must be free to follow in the outermost pixels.
  const inner = spread(solid, picture, 1, 0);
  return { black, clearOrSolid: maskOf(picture, (at) => inner[at / 4] === 1 || clear[at / 4] > nearShadow[at / 4]) };
}

/** Alpha goes through the network as a grey picture, guided by the normals alone: a texture has no bearing on it. */
export async function denoiseAlpha(
  device: Device,
  picture: NoisyPicture,
  exact: Uint8Array,
  signal?: AbortSignal,
): Promise<Float32Array> {
  const { color } = picture;
  const grey = new Float32Array(color.length);
  for (let at = 0; at < grey.length; at += 4) grey[at] = grey[at + 1] = grey[at + 2] = color[at + 3];
  const albedo = new Float32Array(color.length).fill(1);
  const tiles = tilesAround(exact, picture);
  const smooth = await denoiseTiles(device, { ...picture, color: grey, albedo }, { tiles, exposure: 1, signal });
  const alpha = new Float32Array(exact.length);
  for (let pixel = 0, at = 0; pixel < exact.length; pixel++, at += 4) {
    const noisy = color[at + 3];
    const estimate = Math.min(1, (smooth[at] + smooth[at + 1] + smooth[at + 2]) / 3);
    const agrees = (noisy === 1 && estimate > NEARLY_SOLID) || (noisy === 0 && estimate < NEARLY_CLEAR);
    alpha[pixel] = exact[pixel] || agrees ? noisy : estimate;
  }
  return alpha;
}
