import { createRequire } from 'node:module';
import type Sharp from 'sharp';
import { openKtx2 } from './ktx2.ts';

/** An image file whose header has been read. */
export interface ImageFile {
  width: number;
  height: number;
  bitDepth: 8 | 16;
  /** Straight rgba, top row first, with no colour conversion. The work is done off the main thread. */
  decode(): Promise<Uint8Array | Uint16Array>;
}

/** sharp's CommonJS build, which loads in under half the time of its ES module. */
export function loadSharp(): typeof Sharp {
  return createRequire(import.meta.url)('sharp');
}

/** Opens a PNG, JPEG, WebP, AVIF or KTX2 file, going by its bytes. Rejects with the decoder's own error. The caller limits its size. */
export async function openImage(bytes: Uint8Array): Promise<ImageFile> {
  const ktx2 = openKtx2(bytes);
  if (ktx2) return ktx2;
  const sharp = loadSharp();
  // Many sound JPEGs draw a warning from libjpeg, so only errors count.
  const options = { ignoreIcc: true, failOn: 'error', limitInputPixels: false } as const;
  const { width, height, depth, space } = await sharp(bytes, options).metadata();
  const deep = depth === 'ushort' && space !== 'cmyk';
  return {
    width,
    height,
    bitDepth: deep ? 16 : 8,
    async decode() {
      const texels = await sharp(bytes, options)
        .toColourspace(deep ? 'rgb16' : 'srgb')
        .ensureAlpha()
        .raw({ depth: deep ? 'ushort' : 'uchar' })
        .toBuffer();
      return new (deep ? Uint16Array : Uint8Array)(texels.buffer, texels.byteOffset, 4 * width * height);
    },
  };
}
