import type { Photo } from '../photo.ts';
import { loadSharp } from './images.ts';

/** Rejects with the decoder's own error. The caller limits its size. */
export async function openPhoto(bytes: Uint8Array): Promise<Photo> {
  const image = loadSharp()(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false });
  return {
    ...(await image.metadata()).autoOrient,
    cover: (width, height) =>
      image
        .clone()
        .flatten({ background: '#fff' })
        .resize(width, height)
        .toColourspace('srgb')
        .ensureAlpha()
        .raw()
        .toBuffer(),
  };
}
