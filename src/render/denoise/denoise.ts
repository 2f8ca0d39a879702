// Denoises a picture with Open Image Denoise's network, guided by albedo and normals.
import type { Device } from '../../devices/device.ts';
import { denoiseAlpha, exactRegions } from './alpha.ts';
import { networkExposure } from './exposure.ts';
import { tilesAround } from './masks.ts';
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

/** Gives premultiplied linear RGBA, like `picture.color`, which is left as it is. */
export async function denoise(
  device: Device,
  picture: NoisyPicture,
  {
    signal,
    alpha = false,
    exposure = networkExposure(picture.color, picture.width, picture.height),
  }: DenoiseOptions = {},
): Promise<Float32Array> {
  const { width, height, color } = picture;
  if (Math.min(width, height) < SHORTEST_SIDE) return color.slice();
  if (!alpha) {
    const tiles = split({ left: 0, top: 0, right: width, bottom: height }, TILE_SIDE);
    const result = await denoiseTiles(device, picture, { tiles, exposure, signal });
    for (let at = 3; at < result.length; at += 4) result[at] = color[at];
    return result;
  }
  const { black, clearOrSolid } = exactRegions(picture);
  const result = await denoiseTiles(device, picture, { tiles: tilesAround(black, picture), exposure, signal });
  const coverage = await denoiseAlpha(device, picture, clearOrSolid, signal);
  for (let pixel = 0, at = 0; pixel < black.length; pixel++, at += 4) {
    if (black[pixel]) result[at] = result[at + 1] = result[at + 2] = 0;
    result[at + 3] = coverage[pixel];
  }
  restoreOutline(result, picture, black);
  return result;
}
