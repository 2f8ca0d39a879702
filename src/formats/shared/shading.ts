// A modelling tool's material, with an image of its own for each input, packed into the slots of ours.
import { createMaterial, type Material, type Texture, type TextureSlot, type Wrap } from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import { normalsFromBump } from '../meshes/mtl-material.ts';
import { type Image, type ImageUse, imagePaint } from './image-paint.ts';
import { clamp, LARGEST_FLOAT, srgbFromLinear } from './numbers.ts';
import { bake, colorSlot, grey, mapPaint, type Paint, type Pattern, roughnessSlot } from './paint.ts';

type UvTransform = NonNullable<Texture['uvTransform']>;

export interface ImageMap {
  image: Image;
  uvSet: number;
  /** As `Texture.uvTransform`, but with v upward. */
  uvTransform?: UvTransform;
  wrapU: Wrap;
  wrapV: Wrap;
  /** A single value is 1 less what the image holds: gloss for roughness, or transparency for opacity. */
  isInverted?: boolean;
}

export type MapSlot =
  | 'color'
  | 'opacity'
  | 'roughness'
  | 'metallic'
  | 'specular'
  | 'specularColor'
  | 'emissive'
  | 'transmission'
  | 'clearcoat'
  | 'normal';

export interface Shading {
  /** A map multiplies the value of its input, so that should be 1 where the map is to replace it. */
  values: Partial<Material>;
  /** The one for `normal` may hold heights. */
  maps: Partial<Record<MapSlot, ImageMap>>;
}

/** What a file says nothing about is a grey plastic. */
export const PLAIN_SHADING: Shading = { values: { name: 'default', baseColor: [0.3, 0.33, 0.38] }, maps: {} };

/** The name of a material that is only a colour, such as `#cad1ee`. */
export function hexOf(color: Rgb): string {
  const codes = color.map((value) => Math.round(255 * srgbFromLinear(clamp(value))));
  return `#${codes.map((code) => code.toString(16).padStart(2, '0')).join('')}`;
}

function flipped({ uvTransform }: ImageMap): UvTransform | undefined {
  if (!uvTransform?.every(Number.isFinite) || uvTransform.join() === '1,0,0,0,1,0') return undefined;
  const [a, b, c, d, e, f] = uvTransform;
  return [a, -b, b + c, -d, e, 1 - e - f];
}

/** Lets maps be baked into one texture, which lies on the surface as the first of them does. */
function sheetOf(...some: (ImageMap | undefined)[]) {
  const maps = some.filter((map) => map !== undefined);
  const isShared = maps.every((map) => `${flipped(map)}` === `${flipped(maps[0])}`);
  return {
    paint(map: ImageMap, channel?: ImageUse['channel'], encoding: ImageUse['encoding'] = channel ? 1 : 'srgb'): Paint {
      const m = (isShared ? undefined : flipped(map)) ?? [1, 0, 0, 0, 1, 0];
      const layout: Pick<ImageUse, 'scale' | 'offset'> = { scale: [m[0], m[4]], offset: [m[2], m[5]] };
      const paint = imagePaint(map.image, { ...layout, wrap: map.wrapU, filter: 'linear', encoding, channel });
      return map.isInverted ? mapPaint(paint, (value) => 1 - value) : paint;
    },
    place(texture: Texture | undefined): Texture | undefined {
      if (!texture) return undefined;
      const [{ uvSet, wrapU, wrapV }] = maps;
      return isShared ? { ...texture, uvSet, wrapU, wrapV, uvTransform: flipped(maps[0]) } : { ...texture, uvSet };
    },
  };
}

function colorTexture(map: ImageMap | undefined): Texture | undefined {
  const { paint, place } = sheetOf(map);
  return map && place(colorSlot(paint(map)).texture);
}

function baseTexture({ color, opacity }: Shading['maps']): Texture | undefined {
  // The colour's own image, named again for opacity, means its alpha.
  if (!opacity || opacity.image === color?.image) return colorTexture(color);
  const { paint, place } = sheetOf(color, opacity);
  return place(colorSlot(color ? paint(color) : grey(1), paint(opacity, 'cover') as Pattern).texture);
}

function singleTexture(map: ImageMap | undefined, channels: 'rgb' | 'alpha'): Texture | undefined {
  if (!map) return undefined;
  const { paint, place } = sheetOf(map);
  return place(channels === 'rgb' ? bake(paint(map, 'mean'), 'linear') : bake(grey(1), 'linear', paint(map, 'mean')));
}

function normalTexture(map: ImageMap | undefined): Texture | undefined {
  if (!map) return undefined;
  const { paint, place } = sheetOf(map);
  if ('rgb' in map.image) return place(bake(paint(map, undefined, 1), 'linear'));
  return place({ ...map, image: normalsFromBump(map.image), filter: 'linear' });
}

function texturesOf(maps: Shading['maps']): Material['textures'] {
  const finish = sheetOf(maps.roughness, maps.metallic);
  const [rough, metal] = [maps.roughness, maps.metallic].map((map) => (map ? finish.paint(map, 'mean') : grey(1)));
  const textures: Partial<Record<TextureSlot, Texture | undefined>> = {
    baseColor: baseTexture(maps),
    metallicRoughness: finish.place(roughnessSlot(rough, metal).texture),
    specular: singleTexture(maps.specular, 'alpha'),
    specularColor: colorTexture(maps.specularColor),
    emissive: colorTexture(maps.emissive),
    transmission: singleTexture(maps.transmission, 'rgb'),
    clearcoat: singleTexture(maps.clearcoat, 'rgb'),
    normal: normalTexture(maps.normal),
  };
  return Object.fromEntries(Object.entries(textures).filter(([, texture]) => texture));
}

const SHARES = [
  'alpha',
  'metallic',
  'roughness',
  'specular',
  'transmission',
  'clearcoat',
  'clearcoatRoughness',
  'sheenRoughness',
] as const;

/** Every value is brought into its range. */
export function materialOf({ values, maps }: Shading): Material {
  const material = createMaterial({ metallic: 0, roughness: 0.45, doubleSided: true, ...values });
  for (const share of SHARES) material[share] = clamp(material[share]);
  for (const color of ['baseColor', 'specularColor', 'sheenColor'] as const) {
    material[color] = material[color].map((value) => clamp(value)) as Rgb;
  }
  return {
    ...material,
    emissive: material.emissive.map((value) => clamp(value, 0, LARGEST_FLOAT)) as Rgb,
    // An index of 1 is what exporters write for none, and would take away every highlight.
    ior: material.ior > 1.01 ? Math.min(material.ior, 10) : 1.5,
    normalScale: clamp(material.normalScale, -100, 100),
    alphaMode: maps.opacity || material.alpha < 1 ? 'blend' : 'opaque',
    textures: texturesOf(maps),
  };
}

/** Vertex colours beside a texture are its coarse copy or a mask, and those that are all black or white say nothing. */
export function showsColors(colors: Float32Array | undefined, material: Material | undefined): boolean {
  if (!colors || material?.textures.baseColor) return false;
  return colors.some((value, at) => at % 4 < 3 && value > 0) && colors.some((value, at) => at % 4 < 3 && value < 1);
}
