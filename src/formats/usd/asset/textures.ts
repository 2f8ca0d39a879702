// UsdUVTexture: an image's channels, scaled and biased, and how they lie on a surface.
import type { Texture, TextureImage } from '../../../scene/material.ts';
import type { Rgb } from '../../../scene/scene.ts';
import { type Image, imagePaint } from '../../shared/image-paint.ts';
import { combine, multiplyPaints, type Paint } from '../../shared/paint.ts';
import type { TextureFeed, UvTransform } from './network.ts';

export const UDIM = '<UDIM>';
const FIRST_TILE = 1001;
const TILES_IN_ROW = 10;

export function tileAt(u: number, v: number): number {
  return (
    FIRST_TILE +
    Math.min(Math.max(Math.floor(u), 0), TILES_IN_ROW - 1) +
    TILES_IN_ROW * Math.min(Math.max(Math.floor(v), 0), 99)
  );
}

/** The feed for the faces in one tile, as a plain texture. */
export function feedInTile(feed: TextureFeed, tile: number): TextureFeed {
  if (!feed.asset.includes(UDIM)) return feed;
  const uvTransform: UvTransform = [...feed.uvTransform];
  uvTransform[2] -= (tile - FIRST_TILE) % TILES_IN_ROW;
  uvTransform[5] -= Math.floor((tile - FIRST_TILE) / TILES_IN_ROW);
  return { ...feed, asset: feed.asset.replace(UDIM, String(tile)), uvTransform, wraps: ['clamp', 'clamp'] };
}

/** The channels that the feed's output gives, as three. */
export function channelsOf({ output }: TextureFeed, rgba: number[]): Rgb {
  return [0, 1, 2].map((channel) => rgba[output === 'rgb' ? channel : 'rgba'.indexOf(output)]) as Rgb;
}

/** A file that does not say is taken as sRGB for a colour, and as linear for other data. */
export function isSrgb({ colorSpace }: TextureFeed, isColor: boolean): boolean {
  return colorSpace === undefined ? isColor : /^srgb/i.test(colorSpace);
}

/** Across the unit square, whatever the feed's coordinates. */
export function texturePaint(feed: TextureFeed, image: Image, isColor: boolean): Paint {
  const texels = imagePaint(image, {
    scale: [1, 1],
    offset: [0, 0],
    wrap: 'clamp',
    filter: 'linear',
    encoding: isSrgb(feed, isColor) ? 'srgb' : 1,
    channel: feed.output === 'rgb' ? undefined : ('rgba'.indexOf(feed.output) as 0 | 1 | 2 | 3),
  });
  const [scale, bias] = [channelsOf(feed, feed.scale), channelsOf(feed, feed.bias)];
  // Images of floats have no alpha.
  if ('rgb' in image && feed.output === 'a') return combine([scale], (channel) => scale[channel] + bias[channel]);
  if (!bias.some(Boolean)) return multiplyPaints(texels, scale);
  return combine([texels], (channel, [values]) => scale[channel] * values[channel] + bias[channel]);
}

/** With `x` columns and `y` rows of transparent black on each side. */
function withBorder(image: TextureImage, x: number, y: number): TextureImage {
  const [width, height] = [image.width + 2 * x, image.height + 2 * y];
  const decode = async (): Promise<Uint8Array | Uint16Array> => {
    const inner = await image.decode();
    const texels = new (image.bitDepth === 16 ? Uint16Array : Uint8Array)(4 * width * height);
    for (let row = 0; row < image.height; row++) {
      texels.set(inner.subarray(4 * row * image.width, 4 * (row + 1) * image.width), 4 * ((row + y) * width + x));
    }
    return texels;
  };
  return { ...image, width, height, decode };
}

/** Lays an image on the surface as the feed does. Without `hasBorder`, a wrap of `black` is a clamp. */
export function placeTexture(image: TextureImage, feed: TextureFeed, uvSet: number, hasBorder: boolean): Texture {
  const [x, y] = feed.wraps.map((wrap) => Number(hasBorder && wrap === 'black'));
  const placed = x || y ? withBorder(image, x, y) : image;
  const [a, b, c, d, e, f] = feed.uvTransform;
  const inset = (row: number[], border: number, side: number): number[] =>
    row.map((term, at) => (term * side + (at === 2 ? border : 0)) / (side + 2 * border) + 0);
  // Both the surface's v and the image's run down.
  const uvTransform = [...inset([a, -b, b + c], x, image.width), ...inset([-d, e, 1 - e - f], y, image.height)];
  const [wrapU, wrapV] = feed.wraps.map((wrap) =>
    wrap === 'mirror' ? wrap : /^(clamp|black)$/.test(wrap) ? 'clamp' : 'repeat',
  );
  const isMoved = uvTransform.join() !== '1,0,0,0,1,0';
  return {
    image: placed,
    uvSet,
    uvTransform: isMoved ? (uvTransform as UvTransform) : undefined,
    wrapU,
    wrapV,
    filter: 'linear',
  };
}
