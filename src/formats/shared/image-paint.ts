import type { TextureImage } from '../../scene/material.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import { clamp, linearFromSrgb } from './numbers.ts';
import { grey, type Layout, type Pattern, type Sampler } from './paint.ts';

export type Image = TextureImage | (RadianceMap & { name: string });

export interface ImageUse extends Omit<Layout, 'size'> {
  /** How an 8- or 16-bit image's colours are stored: as sRGB, or as this root of the linear value. */
  encoding: 'srgb' | number;
  /** For a single value: one channel; the colours' mean; or alpha where the image has any, and else the mean. */
  channel?: 0 | 1 | 2 | 3 | 'mean' | 'cover';
}

/** Reads a channel of the texel with a given index, as a linear value. */
type Fetch = (texel: number, channel: number) => number;

export async function loadTexels(
  image: Image,
  encoding: ImageUse['encoding'],
): Promise<{ fetch: Fetch; hasAlpha(): boolean }> {
  if ('rgb' in image) return { fetch: (texel, channel) => image.rgb[3 * texel + channel], hasAlpha: () => false };
  const texels = await image.decode();
  const top = 2 ** image.bitDepth - 1;
  const linear = new Float32Array(top + 1).map((_, code) =>
    encoding === 'srgb' ? linearFromSrgb(code / top) : (code / top) ** encoding,
  );
  return {
    fetch: (texel, channel) => (channel === 3 ? texels[4 * texel + 3] / top : linear[texels[4 * texel + channel]]),
    hasAlpha() {
      for (let at = 3; at < texels.length; at += 4) if (texels[at] < top) return true;
      return false;
    },
  };
}

async function loadSampler(
  image: Image,
  { scale, offset, wrap, filter, encoding, channel }: ImageUse,
): Promise<Sampler> {
  const { width, height } = image;
  const { fetch, hasAlpha } = await loadTexels(image, encoding);
  const single = channel === 'cover' ? (hasAlpha() ? 3 : 'mean') : channel;
  const inside = (at: number, side: number): number =>
    clamp(wrap === 'clamp' ? at : at - side * Math.floor(at / side), 0, side - 1);
  const result = grey(0);
  const add = (x: number, y: number, weight: number): void => {
    // Baking mostly lands on a texel's centre, where the other three count for nothing.
    if (weight < 1e-7) return;
    const texel = inside(y, height) * width + inside(x, width);
    for (let at = 0; at < 3; at++) result[at] += weight * fetch(texel, typeof single === 'number' ? single : at);
  };
  return (u, v) => {
    const x = (scale[0] * u + offset[0]) * width - 0.5;
    const y = (scale[1] * v + offset[1]) * height - 0.5;
    result[0] = result[1] = result[2] = 0;
    if (filter === 'nearest') add(Math.round(x), Math.round(y), 1);
    else {
      const left = Math.floor(x);
      const top = Math.floor(y);
      add(left, top, (left + 1 - x) * (top + 1 - y));
      add(left + 1, top, (x - left) * (top + 1 - y));
      add(left, top + 1, (left + 1 - x) * (y - top));
      add(left + 1, top + 1, (x - left) * (y - top));
    }
    if (single === 'mean') result[0] = result[1] = result[2] = (result[0] + result[1] + result[2]) / 3;
    return result;
  };
}

export function imagePaint(image: Image, use: ImageUse): Pattern {
  const { scale, offset, wrap, filter } = use;
  const isPlain = 'decode' in image && use.encoding === 'srgb' && use.channel === undefined;
  return {
    name: image.name,
    layout: { size: [image.width, image.height], scale, offset, wrap, filter },
    isDeep: 'rgb' in image || image.bitDepth === 16,
    steps: 1,
    plain: isPlain ? { image, factor: grey(1) } : undefined,
    load: () => loadSampler(image, use),
  };
}
