// Turns an MTL material, Phong or physically based, into the layered model.
import { createMaterial, type Material, type TextureImage } from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import { type Image, type ImageUse, imagePaint } from '../shared/image-paint.ts';
import { clamp } from '../shared/numbers.ts';
import {
  bake,
  colorSlot,
  grey,
  isConstant,
  mapPaint,
  type Paint,
  type Pattern,
  placeImage,
  roughnessSlot,
} from '../shared/paint.ts';
import type { MapName, MtlEntry } from './mtl.ts';

/** The height of a bump map's white over its black, as a share of the image's width. The format gives no unit. */
const BUMP_HEIGHT = 1 / 256;

/** The roughness whose highlight is as wide as that of a Phong exponent (Walter et al., 2007). */
export function roughnessOf(exponent: number): number {
  return (2 / (Math.max(exponent, 0) + 2)) ** 0.25;
}

/** `bump` names heights by the format and normals by custom. Only normals are blue on the whole. */
export function normalsFromBump(image: TextureImage): TextureImage {
  const { width, height } = image;
  const decode = async (): Promise<Uint8Array | Uint16Array> => {
    const texels = await image.decode();
    const top = 2 ** image.bitDepth - 1;
    let blueness = 0;
    for (let at = 0; at < texels.length; at += 4) blueness += texels[at + 2] - texels[at];
    if (blueness > 0.2 * top * width * height) return texels;
    const normals = texels.slice();
    const heightAt = (x: number, y: number): number =>
      (texels[4 * (((y + height) % height) * width + ((x + width) % width)) + 1] / top) * BUMP_HEIGHT * width;
    for (let y = 0, to = 0; y < height; y++) {
      for (let x = 0; x < width; x++, to += 4) {
        const right = (heightAt(x - 1, y) - heightAt(x + 1, y)) / 2;
        const up = (heightAt(x, y + 1) - heightAt(x, y - 1)) / 2;
        const half = top / 2 / Math.sqrt(right * right + up * up + 1);
        normals[to] = top / 2 + half * right + 0.5;
        normals[to + 1] = top / 2 + half * up + 0.5;
        normals[to + 2] = top / 2 + half + 0.5;
      }
    }
    return normals;
  };
  return { ...image, decode };
}

export function convertMtl({ name, values, maps }: MtlEntry, images: Partial<Record<MapName, Image>>): Material {
  const paintOf = (slot: MapName, single?: ImageUse['channel']): Pattern | undefined => {
    const [map, image] = [maps[slot], images[slot]];
    const channel = single && (map?.channel ?? single);
    return map && image && imagePaint(image, { ...map, filter: 'linear', encoding: single ? 1 : 'srgb', channel });
  };
  const { kd = grey(0.8), ks, ke, tf, ni, ns, pr, pm } = values;
  const illum = values.illum?.[0] ?? 2;
  // MeshLab and others write "Tr 1" for opaque.
  const opacity = clamp(values.d?.[0] ?? (values.tr && values.tr[0] < 1 ? 1 - values.tr[0] : 1));
  const isPbr = Boolean(pr ?? pm ?? maps.pr ?? maps.pm);
  // Maya writes illum 4 for everything.
  const isGlass = illum === 6 || illum === 7 || (illum === 4 && opacity < 1);
  const isMirror =
    !isPbr && !maps.kd && [3, 5, 8].includes(illum) && Math.max(...kd) < 0.1 && ks?.some((value) => value > 0.3);

  // A map takes the place of its constant, which exporters fill with black or grey.
  const color: Paint = paintOf('kd') ?? (isGlass ? grey(1) : isMirror && ks ? ks : kd);
  const cover = paintOf('d', 'cover');
  const base = colorSlot(color, cover);
  const gloss = paintOf('ns', 'mean');
  const phong = gloss
    ? mapPaint(gloss, (value) => 1 - value)
    : grey(ns ? roughnessOf(ns[0]) : isGlass || isMirror ? 0 : 0.5);
  const { texture, ...finish } = roughnessSlot(
    paintOf('pr', 'mean') ?? pr ?? phong,
    paintOf('pm', 'mean') ?? pm ?? grey(isMirror ? 1 : 0),
  );
  const material = createMaterial({
    name,
    ...finish,
    doubleSided: true,
    baseColor: base.factor,
    alpha: isGlass || cover ? 1 : opacity,
    alphaMode: cover || (opacity < 1 && !isGlass) ? 'blend' : 'opaque',
    // An index of 1 is the format's default, and would take away every highlight.
    ior: ni && ni[0] > 1.01 ? Math.min(ni[0], 10) : 1.5,
    specular: isPbr || isGlass || maps.ks ? 1 : illum < 2 ? 0 : ks ? clamp(2 * Math.max(...ks)) : 1,
    clearcoat: clamp(values.pc?.[0] ?? 0),
    clearcoatRoughness: clamp(values.pcr?.[0] ?? 0),
    anisotropy: clamp(values.aniso?.[0] ?? 0),
    anisotropyRotationRadians: 2 * Math.PI * clamp(values.anisor?.[0] ?? 0, -1, 1),
  });
  const { textures } = material;
  if (base.texture) textures.baseColor = base.texture;
  if (texture) textures.metallicRoughness = texture;
  if (isGlass) {
    material.transmission = 1;
    if (tf && Math.max(...tf) > 0.2 && isConstant(color)) material.baseColor = colorSlot(tf).factor;
    if (illum !== 4) material.volume = { attenuationColor: grey(1), attenuationDistance: Infinity };
  }

  const [glow, sheen, shine] = [paintOf('ke'), paintOf('ps'), paintOf('ks', 'mean')];
  material.emissive = (ke?.some(Boolean) ? ke : grey(glow ? 1 : 0)).map((value) => Math.max(value, 0)) as Rgb;
  if (glow) textures.emissive = colorSlot(glow).texture;
  material.sheenColor = colorSlot(sheen ?? values.ps ?? grey(0)).factor;
  material.sheenRoughness = 0.5;
  if (sheen) textures.sheenColor = colorSlot(sheen).texture;
  if (shine)
    textures.specular = bake(
      grey(1),
      'linear',
      mapPaint(shine, (value) => 2 * value),
    );
  const bumpSlot = images.norm ? 'norm' : 'bump';
  const [bumpMap, bumpImage] = [maps[bumpSlot], images[bumpSlot]];
  if (bumpMap && bumpImage) {
    textures.normal =
      'rgb' in bumpImage
        ? bake(imagePaint(bumpImage, { ...bumpMap, filter: 'linear', encoding: 1, channel: undefined }), 'linear')
        : placeImage(bumpSlot === 'norm' ? bumpImage : normalsFromBump(bumpImage), { ...bumpMap, filter: 'linear' });
    material.normalScale = bumpMap.bumpScale;
  }
  return material;
}
