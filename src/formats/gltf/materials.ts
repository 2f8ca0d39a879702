import type { Material as GltfMaterial, Texture as GltfTexture, TextureInfo } from '@gltf-transform/core';
import type {
  Anisotropy,
  Clearcoat,
  DiffuseTransmission,
  Dispersion,
  EmissiveStrength,
  IOR,
  Iridescence,
  PBRSpecularGlossiness,
  Sheen,
  Specular,
  Transform,
  Transmission,
  Volume,
} from '@gltf-transform/extensions';
import {
  createMaterial,
  type Material,
  type Texture,
  type TextureImage,
  type TextureSlot,
  type Wrap,
} from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import { readScatter } from './volume-scatter.ts';

/** Undefined for an image that is to be left out. */
export type ImageOf = (texture: GltfTexture) => Promise<TextureImage | undefined>;

type Slots = Partial<Record<TextureSlot, [GltfTexture | null, TextureInfo | null]>>;

const WRAPS = new Map<number, Wrap>([
  [33071, 'clamp'],
  [33648, 'mirror'],
]);
const NEAREST = 9728;

// Exporters overshoot glTF's ranges, and a reflectance above 1 would make light.
function fraction(value: number): number {
  return Math.min(Math.max(value, 0), 1);
}

function reflectance([r, g, b]: number[]): Rgb {
  return [fraction(r), fraction(g), fraction(b)];
}

/** Far enough below the largest 32-bit float that the product of two stays finite. */
const BRIGHTEST = 1e18;

export function brightness(value: number): number {
  return Math.min(Math.max(value, 0), BRIGHTEST);
}

export function nonNegative([r, g, b]: number[], factor = 1): Rgb {
  return [brightness(r * factor), brightness(g * factor), brightness(b * factor)];
}

function convertTexture(image: TextureImage, info: TextureInfo): Texture {
  const transform = info.getExtension<Transform>('KHR_texture_transform');
  const texture: Texture = {
    image,
    uvSet: transform?.getTexCoord() ?? info.getTexCoord(),
    wrapU: WRAPS.get(info.getWrapS()) ?? 'repeat',
    wrapV: WRAPS.get(info.getWrapT()) ?? 'repeat',
    filter: info.getMagFilter() === NEAREST ? 'nearest' : 'linear',
  };
  if (transform) {
    const [offsetU, offsetV] = transform.getOffset();
    const [scaleU, scaleV] = transform.getScale();
    const [cos, sin] = [Math.cos(transform.getRotation()), Math.sin(transform.getRotation())];
    // Counter-clockwise as the image is seen, with v pointing down.
    texture.uvTransform = [cos * scaleU, sin * scaleV, offsetU, -sin * scaleU, cos * scaleV, offsetV];
  }
  return texture;
}

function readCore(source: GltfMaterial, material: Material, slots: Slots): void {
  const alphaMode = source.getAlphaMode();
  const strength = source.getExtension<EmissiveStrength>('KHR_materials_emissive_strength')?.getEmissiveStrength();
  material.baseColor = reflectance(source.getBaseColorFactor());
  material.alpha = fraction(source.getAlpha());
  material.alphaMode = alphaMode === 'MASK' ? 'mask' : alphaMode === 'BLEND' ? 'blend' : 'opaque';
  material.alphaCutoff = source.getAlphaCutoff();
  material.doubleSided = Boolean(source.getDoubleSided());
  slots.baseColor = [source.getBaseColorTexture(), source.getBaseColorTextureInfo()];
  material.unlit = source.getExtension('KHR_materials_unlit') !== null;
  // Whatever else an unlit material says is a fallback for viewers without the extension.
  if (material.unlit) return;
  material.metallic = fraction(source.getMetallicFactor());
  material.roughness = fraction(source.getRoughnessFactor());
  material.normalScale = source.getNormalScale();
  material.emissive = nonNegative(source.getEmissiveFactor(), strength);
  slots.metallicRoughness = [source.getMetallicRoughnessTexture(), source.getMetallicRoughnessTextureInfo()];
  slots.normal = [source.getNormalTexture(), source.getNormalTextureInfo()];
  if (material.emissive.some(Boolean)) slots.emissive = [source.getEmissiveTexture(), source.getEmissiveTextureInfo()];
}

function readSpecular(source: GltfMaterial, material: Material, slots: Slots): void {
  const ior = source.getExtension<IOR>('KHR_materials_ior')?.getIOR() ?? material.ior;
  // The extension allows 0, which stands for an infinite index.
  material.ior = ior === 0 ? 0 : Math.max(ior, 1);
  const specular = source.getExtension<Specular>('KHR_materials_specular');
  if (specular) {
    material.specular = fraction(specular.getSpecularFactor());
    material.specularColor = nonNegative(specular.getSpecularColorFactor());
    slots.specular = [specular.getSpecularTexture(), specular.getSpecularTextureInfo()];
    slots.specularColor = [specular.getSpecularColorTexture(), specular.getSpecularColorTextureInfo()];
  }
  const anisotropy = source.getExtension<Anisotropy>('KHR_materials_anisotropy');
  if (anisotropy?.getAnisotropyStrength()) {
    material.anisotropy = fraction(anisotropy.getAnisotropyStrength());
    material.anisotropyRotationRadians = anisotropy.getAnisotropyRotation();
    slots.anisotropy = [anisotropy.getAnisotropyTexture(), anisotropy.getAnisotropyTextureInfo()];
  }
  const old = source.getExtension<PBRSpecularGlossiness>('KHR_materials_pbrSpecularGlossiness');
  if (old) {
    const glossiness = fraction(old.getGlossinessFactor());
    material.specularGlossiness = { specular: reflectance(old.getSpecularFactor()), glossiness };
    material.baseColor = reflectance(old.getDiffuseFactor());
    material.alpha = fraction(old.getDiffuseFactor()[3]);
    material.metallic = 0;
    material.roughness = 1 - glossiness;
    slots.baseColor = [old.getDiffuseTexture(), old.getDiffuseTextureInfo()];
    slots.specularGlossiness = [old.getSpecularGlossinessTexture(), old.getSpecularGlossinessTextureInfo()];
    delete slots.metallicRoughness;
  }
}

function readTransmission(source: GltfMaterial, material: Material, slots: Slots): void {
  const transmission = source.getExtension<Transmission>('KHR_materials_transmission');
  if (transmission?.getTransmissionFactor()) {
    material.transmission = fraction(transmission.getTransmissionFactor());
    slots.transmission = [transmission.getTransmissionTexture(), transmission.getTransmissionTextureInfo()];
  }
  const diffuse = source.getExtension<DiffuseTransmission>('KHR_materials_diffuse_transmission');
  if (diffuse?.getDiffuseTransmissionFactor()) {
    material.diffuseTransmission = fraction(diffuse.getDiffuseTransmissionFactor());
    material.diffuseTransmissionColor = reflectance(diffuse.getDiffuseTransmissionColorFactor());
    slots.diffuseTransmission = [diffuse.getDiffuseTransmissionTexture(), diffuse.getDiffuseTransmissionTextureInfo()];
    slots.diffuseTransmissionColor = [
      diffuse.getDiffuseTransmissionColorTexture(),
      diffuse.getDiffuseTransmissionColorTextureInfo(),
    ];
  }
  const volume = source.getExtension<Volume>('KHR_materials_volume');
  if (volume && volume.getThicknessFactor() > 0) {
    // JSON has no infinity, so exporters write null or a string for it.
    const distance = Number(volume.getAttenuationDistance());
    material.volume = {
      attenuationColor: reflectance(volume.getAttenuationColor()),
      attenuationDistance: distance > 0 ? distance : Infinity,
    };
  }
  material.dispersion = Math.max(source.getExtension<Dispersion>('KHR_materials_dispersion')?.getDispersion() ?? 0, 0);
}

function readLayers(source: GltfMaterial, material: Material, slots: Slots): void {
  const coat = source.getExtension<Clearcoat>('KHR_materials_clearcoat');
  if (coat?.getClearcoatFactor()) {
    material.clearcoat = fraction(coat.getClearcoatFactor());
    material.clearcoatRoughness = fraction(coat.getClearcoatRoughnessFactor());
    material.clearcoatNormalScale = coat.getClearcoatNormalScale();
    slots.clearcoat = [coat.getClearcoatTexture(), coat.getClearcoatTextureInfo()];
    slots.clearcoatRoughness = [coat.getClearcoatRoughnessTexture(), coat.getClearcoatRoughnessTextureInfo()];
    slots.clearcoatNormal = [coat.getClearcoatNormalTexture(), coat.getClearcoatNormalTextureInfo()];
  }
  const sheen = source.getExtension<Sheen>('KHR_materials_sheen');
  if (sheen?.getSheenColorFactor().some(Boolean)) {
    material.sheenColor = reflectance(sheen.getSheenColorFactor());
    material.sheenRoughness = fraction(sheen.getSheenRoughnessFactor());
    slots.sheenColor = [sheen.getSheenColorTexture(), sheen.getSheenColorTextureInfo()];
    slots.sheenRoughness = [sheen.getSheenRoughnessTexture(), sheen.getSheenRoughnessTextureInfo()];
  }
  const film = source.getExtension<Iridescence>('KHR_materials_iridescence');
  if (film?.getIridescenceFactor()) {
    material.iridescence = fraction(film.getIridescenceFactor());
    material.iridescenceIor = Math.max(film.getIridescenceIOR(), 1);
    material.iridescenceThicknessNm = [
      Math.max(film.getIridescenceThicknessMinimum(), 0),
      Math.max(film.getIridescenceThicknessMaximum(), 0),
    ];
    slots.iridescence = [film.getIridescenceTexture(), film.getIridescenceTextureInfo()];
    slots.iridescenceThickness = [film.getIridescenceThicknessTexture(), film.getIridescenceThicknessTextureInfo()];
  }
}

/** A lobe whose factor is 0 keeps none of its textures, so they are never decoded. */
export async function convertMaterial(source: GltfMaterial, imageOf: ImageOf): Promise<Material> {
  const material = createMaterial({ name: source.getName() });
  const slots: Slots = {};
  readCore(source, material, slots);
  if (!material.unlit)
    for (const read of [readSpecular, readTransmission, readScatter, readLayers]) read(source, material, slots);
  for (const [slot, [texture, info]] of Object.entries(slots)) {
    const image = texture && (await imageOf(texture));
    if (image && info) material.textures[slot as TextureSlot] = convertTexture(image, info);
  }
  return material;
}
