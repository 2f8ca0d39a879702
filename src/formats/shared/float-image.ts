// Lets a graph read an image of floats, which the texel store does not hold.
import type { TextureImage } from '../../scene/texture.ts';
import type { Image } from './image-paint.ts';

/** The image's values are `scale` times the texture's, plus `offset`. */
export interface ScaledTexture {
  image: TextureImage;
  scale: number[];
  offset: number[];
}

const made = new WeakMap<Image, ScaledTexture>();

/** Floats become 16 bits, from their least to their greatest where they leave the range from 0 to 1. */
export function textureOf(image: Image): ScaledTexture {
  if (!('rgb' in image)) return { image, scale: [1], offset: [0] };
  const known = made.get(image);
  if (known) return known;
  const { name, width, height, rgb } = image;
  const least = rgb.reduce((low, value) => Math.min(low, value), 0);
  const range = rgb.reduce((high, value) => Math.max(high, value), 1) - least;
  const decode = async (): Promise<Uint16Array> => {
    const texels = new Uint16Array(4 * width * height).fill(0xffff);
    for (let at = 0; at < rgb.length; at++)
      texels[at + Math.floor(at / 3)] = ((rgb[at] - least) / range) * 0xffff + 0.5;
    return texels;
  };
  made.set(image, {
    image: { name, width, height, bitDepth: 16, decode },
    scale: [range, range, range, 1],
    offset: [least, least, least, 0],
  });
  return textureOf(image);
}
