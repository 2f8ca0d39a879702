import { createRequire } from 'node:module';
import type Sharp from 'sharp';
import type { ImageFile } from '../image-file.ts';
import { openKtx2 } from './ktx2.ts';

/** sharp's CommonJS build, which loads in under half the time of its ES module. */
export function loadSharp(): typeof Sharp {
  return createRequire(import.meta.url)('sharp');
}

function openBmp(bytes: Uint8Array): ImageFile {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [width, height] = [18, 22].map((at) => Math.abs(file.readInt32LE(at)));
  const decode = async (): Promise<Uint8Array> => {
    const { data } = (await import('bmp-ts')).decode(file, { toRGBA: true, maxResolutionInMP: Infinity });
    // A file without alpha leaves it at zero throughout.
    let at = 3;
    while (at < data.length && data[at] === 0) at += 4;
    if (at >= data.length) for (at = 3; at < data.length; at += 4) data[at] = 255;
    return new Uint8Array(data.buffer, data.byteOffset, data.length);
  };
  if (width * height === 0 || file.length < file.readUInt32LE(10) + file.readUInt32LE(34) - 4)
    throw new Error('it is no whole BMP file');
  return { width, height, bitDepth: 8, decode };
}

/** Opens a PNG, JPEG, WebP, AVIF, BMP or KTX2 file, going by its bytes. Rejects with the decoder's own error. The caller limits its size. */
export async function openImage(bytes: Uint8Array): Promise<ImageFile> {
  const ktx2 = openKtx2(bytes);
  if (ktx2) return ktx2;
  if (bytes[0] === 0x42 && bytes[1] === 0x4d) return openBmp(bytes);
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
