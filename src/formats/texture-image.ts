import { InputError } from '../platform/errors.ts';
import { openImage } from '../platform/index.ts';
import { checkPixelLimit, type Limits } from '../scene/limits.ts';
import type { TextureImage } from '../scene/material.ts';

type Texels = Uint8Array | Uint16Array;

/** Averages the texels under each new one. Channels stay apart, because alpha often holds data rather than coverage. */
function shrink(texels: Texels, fromWidth: number, fromHeight: number, width: number, height: number): Texels {
  const small = new (texels instanceof Uint16Array ? Uint16Array : Uint8Array)(4 * width * height);
  const sums = new Float64Array(4 * fromWidth);
  for (let y = 0; y < height; y++) {
    const top = Math.floor((y * fromHeight) / height);
    const bottom = Math.floor(((y + 1) * fromHeight) / height);
    sums.fill(0);
    for (let row = top; row < bottom; row++) {
      for (let at = 0; at < sums.length; at++) sums[at] += texels[row * sums.length + at];
    }
    for (let x = 0; x < width; x++) {
      const left = Math.floor((x * fromWidth) / width);
      const right = Math.floor(((x + 1) * fromWidth) / width);
      for (let channel = 0; channel < 4; channel++) {
        let sum = 0;
        for (let from = left; from < right; from++) sum += sums[4 * from + channel];
        small[4 * (y * width + x) + channel] = Math.round(sum / ((right - left) * (bottom - top)));
      }
    }
  }
  return small;
}

interface Opening {
  /** The scene that uses it. */
  file: string;
  name: string;
  /** Its longer side is brought down to this. */
  maxSize?: number;
  limits?: Partial<Limits>;
}

/** TGA has no signature, so the types and the depth in its header stand in for one. */
function isTga(bytes: Uint8Array): boolean {
  return bytes[1] <= 1 && [1, 2, 3, 9, 10, 11].includes(bytes[2]) && [8, 15, 16, 24, 32].includes(bytes[16]);
}

async function openByContent(bytes: Uint8Array): Promise<Omit<TextureImage, 'name'>> {
  return isTga(bytes) ? (await import('./shared/tga.ts')).openTga(bytes) : openImage(bytes);
}

/** Reads the header of a PNG, JPEG, WebP, AVIF, KTX2, BMP or TGA file, whatever its name. */
export async function openTextureImage(
  bytes: Uint8Array,
  { file, name, maxSize = Infinity, limits }: Opening,
): Promise<TextureImage> {
  const fail = (remedy: string) => (cause: Error) => {
    const problem = `the image cannot be decoded (${cause.message.trim().split('\n')[0]})`;
    throw new InputError({ file, place: name, problem, remedy }, { cause });
  };
  const image = await openByContent(bytes).catch(fail('Save it again, or pass --allow-missing to render without it'));
  checkPixelLimit('texturePixels', image, limits, { file, place: name });
  const factor = Math.min(1, maxSize / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, Math.round(side * factor)));
  return {
    name,
    width,
    height,
    bitDepth: image.bitDepth,
    async decode() {
      const texels = await image.decode().catch(fail('Save it again'));
      return factor < 1 ? shrink(texels, image.width, image.height, width, height) : texels;
    },
  };
}
