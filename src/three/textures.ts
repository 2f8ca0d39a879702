// Which of a material's maps make each of glTF's texture slots.
import {
  ClampToEdgeWrapping,
  MirroredRepeatWrapping,
  NearestFilter,
  type Texture,
  type Vector2,
  type Wrapping,
} from 'three';
import type { TextureData } from '../api/browser.ts';
import type { ImagePixels, Warn } from '../api/internal-browser.ts';
import { idOf } from './memo.ts';

/** An image in the form that a slot takes. A map that is absent counts as white. */
export interface Recipe {
  /**
   * `color`: `first` in sRGB, its alpha times the green of `second`. `data`: `first` as it is.
   * `metallicRoughness`: the green of `first` and the blue of `second`. `normal`: `first`, its x and y times `scale`.
   */
  kind: 'color' | 'data' | 'metallicRoughness' | 'normal';
  first?: Texture;
  second?: Texture;
  scale?: [number, number];
}

export type ReadImage = (recipe: Recipe) => Promise<ImagePixels>;

export function sizeOf({ image }: Texture): { width: number; height: number } {
  // An <img> or <video> is uploaded at its own size, whatever its size on the page.
  const source = (image ?? {}) as Partial<HTMLImageElement & HTMLVideoElement>;
  return {
    width: source.videoWidth || source.naturalWidth || source.width || 0,
    height: source.videoHeight || source.naturalHeight || source.height || 0,
  };
}

/** Changes with the texels. Clones of one texture, as a loader makes for each transform, have the same key. */
export function texelsKey(texture: Texture | undefined): string {
  if (!texture) return '';
  const { source, flipY, colorSpace, premultiplyAlpha, isRenderTargetTexture, isPMREMTexture, pmremVersion } =
    texture as Texture & { isPMREMTexture?: boolean };
  // Nothing tells when an app has drawn into a render target again.
  const drawn = isRenderTargetTexture && !isPMREMTexture && pmremVersion === 0 ? idOf({}) : pmremVersion;
  return [idOf(source), source.version, drawn, flipY, colorSpace, premultiplyAlpha].join();
}

export function recipeKey({ kind, first, second, scale }: Recipe): string {
  return [kind, texelsKey(first), texelsKey(second), scale].join(' ');
}

/** The strength that the material keeps, and the ratios and signs that go into the image. */
export function splitNormalScale(
  { x, y }: Vector2,
  ownTangents: boolean,
): { strength: number; scale: [number, number] } {
  const strength = Math.max(Math.abs(x), Math.abs(y));
  // Without tangents, three.js has a map's y follow +v, and glTF has it follow -v.
  return { strength, scale: strength ? [x / strength, (ownTangents ? y : -y) / strength] : [1, 1] };
}

function wrapOf(wrapping: Wrapping): TextureData['wrapU'] {
  return wrapping === ClampToEdgeWrapping ? 'clamp' : wrapping === MirroredRepeatWrapping ? 'mirror' : 'repeat';
}

function placementOf(texture: Texture): Omit<TextureData, 'image'> {
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  const m = texture.matrix.elements;
  return {
    uvSet: texture.channel,
    uvTransform: [m[0], m[3], m[6], m[1], m[4], m[7]],
    wrapU: wrapOf(texture.wrapS),
    wrapV: wrapOf(texture.wrapT),
    filter: texture.magFilter === NearestFilter ? 'nearest' : 'linear',
  };
}

/** `warn` takes the rest of a sentence about the object. */
export async function textureOf(recipe: Recipe, readImage: ReadImage, warn: Warn): Promise<TextureData | undefined> {
  const [first, second] = [recipe.first, recipe.second].map((texture) => {
    if (!texture || sizeOf(texture).width > 0) return texture;
    warn('has a texture that has not loaded, and is traced without it');
    return undefined;
  });
  const [placement, other] = [first, second].filter((texture) => texture !== undefined).map(placementOf);
  if (!placement) return undefined;
  if (other && `${other.uvSet} ${other.uvTransform}` !== `${placement.uvSet} ${placement.uvTransform}`) {
    const [leader, follower] = recipe.kind === 'color' ? ['map', 'alphaMap'] : ['roughnessMap', 'metalnessMap'];
    warn(`has its ${follower} placed differently from its ${leader}, whose placement both are traced with`);
  }
  return { image: await readImage({ ...recipe, first, second }), ...placement };
}
