import * as layouts from '../kernels/generated/layouts.ts';
import type { GraphInput, Material, Texture, TextureSlot } from '../scene/material.ts';

/** The FEATURE_ bits of the lobes that can show. A factor of 0 turns a lobe off whatever its texture holds. */
export function materialFeatures(material: Material): number {
  const { textures, graph = {} } = material;
  const general =
    (Object.keys(graph).some((input) => !/^(alpha|emissive|displacement)$/.test(input)) ? layouts.FEATURE_GRAPH : 0) |
    (material.ignoresVertexColors ? layouts.FEATURE_NO_VERTEX_COLORS : 0);
  if (material.unlit) return general | layouts.FEATURE_UNLIT;
  if (material.hair) return general | layouts.FEATURE_HAIR;
  const varies = (input: TextureSlot & GraphInput): boolean => (textures[input] ?? graph[input]) !== undefined;
  const hasDefaultSpecular =
    material.ior === 1.5 &&
    material.specular === 1 &&
    material.specularColor.every((channel) => channel === 1) &&
    !(material.specularGlossiness || varies('specular') || varies('specularColor'));
  const features: [boolean, number][] = [
    [varies('normal'), layouts.FEATURE_NORMAL_MAP],
    [!hasDefaultSpecular, layouts.FEATURE_SPECULAR],
    [material.transmission > 0, material.volume ? layouts.FEATURE_SOLID_GLASS : layouts.FEATURE_THIN_GLASS],
    [material.clearcoat > 0, layouts.FEATURE_CLEARCOAT],
    [material.clearcoat > 0 && varies('clearcoatNormal'), layouts.FEATURE_CLEARCOAT_NORMAL_MAP],
    [material.sheenColor.some((channel) => channel > 0), layouts.FEATURE_SHEEN],
    [material.iridescence > 0, layouts.FEATURE_IRIDESCENCE],
    [material.anisotropy > 0 || Boolean(material.openPbr?.clearcoatAnisotropy), layouts.FEATURE_ANISOTROPY],
    [material.openPbr !== undefined, layouts.FEATURE_OPEN_PBR],
    [material.diffuseTransmission > 0, layouts.FEATURE_DIFFUSE_TRANSMISSION],
  ];
  return features.reduce((bits, [isPresent, bit]) => (isPresent ? bits | bit : bits), general);
}

interface SlotRule {
  code: number;
  /** Its rgb is sRGB. */
  isColor?: boolean;
  /** It is read only by a material with one of these features. */
  features?: number;
}

export const SLOTS: Readonly<Record<TextureSlot, SlotRule>> = {
  baseColor: { code: layouts.SLOT_BASE_COLOR, isColor: true },
  metallicRoughness: { code: layouts.SLOT_METALLIC_ROUGHNESS },
  normal: { code: layouts.SLOT_NORMAL },
  emissive: { code: layouts.SLOT_EMISSIVE, isColor: true },
  specular: { code: layouts.SLOT_SPECULAR },
  specularColor: { code: layouts.SLOT_SPECULAR_COLOR, isColor: true },
  specularGlossiness: { code: layouts.SLOT_SPECULAR_GLOSSINESS, isColor: true },
  transmission: {
    code: layouts.SLOT_TRANSMISSION,
    features: layouts.FEATURE_THIN_GLASS | layouts.FEATURE_SOLID_GLASS,
  },
  clearcoat: { code: layouts.SLOT_CLEARCOAT, features: layouts.FEATURE_CLEARCOAT },
  clearcoatRoughness: { code: layouts.SLOT_CLEARCOAT_ROUGHNESS, features: layouts.FEATURE_CLEARCOAT },
  clearcoatNormal: { code: layouts.SLOT_CLEARCOAT_NORMAL, features: layouts.FEATURE_CLEARCOAT },
  sheenColor: { code: layouts.SLOT_SHEEN_COLOR, isColor: true, features: layouts.FEATURE_SHEEN },
  sheenRoughness: { code: layouts.SLOT_SHEEN_ROUGHNESS, features: layouts.FEATURE_SHEEN },
  iridescence: { code: layouts.SLOT_IRIDESCENCE, features: layouts.FEATURE_IRIDESCENCE },
  iridescenceThickness: { code: layouts.SLOT_IRIDESCENCE_THICKNESS, features: layouts.FEATURE_IRIDESCENCE },
  anisotropy: { code: layouts.SLOT_ANISOTROPY, features: layouts.FEATURE_ANISOTROPY },
  diffuseTransmission: { code: layouts.SLOT_DIFFUSE_TRANSMISSION, features: layouts.FEATURE_DIFFUSE_TRANSMISSION },
  diffuseTransmissionColor: {
    code: layouts.SLOT_DIFFUSE_TRANSMISSION_COLOR,
    isColor: true,
    features: layouts.FEATURE_DIFFUSE_TRANSMISSION,
  },
  alpha: { code: layouts.SLOT_ALPHA },
  roughness: { code: layouts.SLOT_ROUGHNESS },
  metallic: { code: layouts.SLOT_METALLIC },
};

function readsSlot(material: Material, slot: TextureSlot): boolean {
  if (slot === 'baseColor') return true;
  if (slot === 'alpha') return material.alphaMode !== 'opaque';
  if (material.unlit) return false;
  if (slot === 'emissive') return material.emissive.some((channel) => channel > 0);
  if (slot === 'specularGlossiness') return material.specularGlossiness !== undefined;
  if (slot === 'metallicRoughness' || slot === 'specular' || slot === 'specularColor') {
    return material.specularGlossiness === undefined;
  }
  const { features } = SLOTS[slot];
  return features === undefined || (materialFeatures(material) & features) !== 0;
}

/** The textures that can change the picture, in slot order. */
export function texturesInUse(material: Material): [TextureSlot, Texture][] {
  return (Object.keys(SLOTS) as TextureSlot[]).flatMap((slot): [TextureSlot, Texture][] => {
    const texture = material.textures[slot];
    return texture && readsSlot(material, slot) ? [[slot, texture]] : [];
  });
}
