// Denoises a picture with Open Image Denoise's network, guided by albedo and normals.
import type { Scratch } from '../scratch.ts';
import { exactRegions, keepExact } from './alpha.ts';
import { networkExposure } from './exposure.ts';
import { restoreOutline } from './outline.ts';
import { split } from './rect.ts';
import { denoiseTiles, type NoisyPicture } from './tiles.ts';
import { TILE_SIDE } from './unet.ts';

export { loadNetwork as prepareDenoiser } from './network.ts';
export type { NoisyPicture };

export interface DenoiseOptions {
  /** Checked between tiles. */
  signal?: AbortSignal;
  /** Denoises alpha too, for a transparent background. Otherwise it is copied. */
  alpha?: boolean;
  /** From `networkExposure`, where the picture is a part of a larger one. */
  exposure?: number;
}

/** The network takes a thinner picture for a speck on black, and darkens it. */
const SHORTEST_SIDE = 4;

/** Gives premultiplied linear RGBA, like `picture.color`, which is left as it is. The result is in the scratch memory. */
export async function denoise(
  scratch: Scratch,
  picture: NoisyPicture,
  {
    signal,
    alpha = false,
    exposure = networkExposure(picture.color, picture.width, picture.height),
  }: DenoiseOptions = {},
): Promise<Float32Array> {
  const { width, height, color } = picture;
  if (Math.min(width, height) < SHORTEST_SIDE) return color.slice();
  const clean = scratch.floats('clean', color.length);
  if (!alpha) {
    const tiles = split({ left: 0, top: 0, right: width, bottom: height }, TILE_SIDE);
    await denoiseTiles(scratch, picture, { tiles, exposure, signal }, clean);
    for (let at = 3; at < clean.length; at += 4) clean[at] = color[at];
    return clean;
  }
  const exact = exactRegions(picture);
  await denoiseTiles(scratch, picture, { tiles: exact.black.inverse().tiles(), exposure, signal }, clean);
  const tiles = exact.clearOrSolid.inverse().tiles();
  await denoiseTiles(scratch, picture, { tiles, exposure: 1, isAlpha: true, signal }, clean);
  restoreOutline(clean, picture, exact.black, keepExact(clean, picture, exact));
  return clean;
}
