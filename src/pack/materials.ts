// Writes the `materials` arena that kernels/materials/record.wesl describes.
import * as layouts from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { InputError } from '../platform/errors.ts';
import { hairAbsorption } from '../scene/hair.ts';
import type { Material, Texture, TextureSlot } from '../scene/material.ts';
import { MaterialArena } from './arena.ts';
import { materialFeatures, SLOTS, texturesInUse } from './materials-features.ts';
import type { MediaTable } from './media.ts';
import { imageRow, type TextureLayout } from './textures.ts';

export interface PackedMaterials {
  arena: MaterialArena;
  constants: Constants;
}

/** glTF's IOR of 0 means a Fresnel term of 1, which a solid gets from a very dense medium. */
const DENSEST_IOR = 1e4;
/** Times any distance that a kernel passes, this stays finite. */
const GREATEST_ABSORPTION = 1e18;
const CLEARCOAT_F0 = 0.04;
const OPACITY_MODES = { opaque: layouts.OPACITY_OPAQUE, mask: layouts.OPACITY_MASK, blend: layouts.OPACITY_BLEND };

const floatScratch = new Float32Array(1);
const wordScratch = new Uint32Array(floatScratch.buffer);

function floatBits(...values: number[]): number[] {
  return values.map((value) => {
    floatScratch[0] = value;
    return wordScratch[0];
  });
}

/** Files stray out of range, and a weight above 1 would make energy. */
function unitBits(...values: number[]): number[] {
  return floatBits(...values.map((value) => Math.min(Math.max(value, 0), 1)));
}

/** A row may be short of its four words. */
function wordsOf(rows: readonly number[][]): Uint32Array {
  const words = new Uint32Array(4 * rows.length);
  for (const [index, row] of rows.entries()) words.set(row, 4 * index);
  return words;
}

function textureRows(material: Material, slot: TextureSlot, texture: Texture, layout: TextureLayout): number[][] {
  const { encoding = SLOTS[slot].isColor ? 'srgb' : 'linear', channel = -1 } = texture;
  const flags =
    ((channel + 1) << layouts.TEXTURE_CHANNEL_SHIFT) |
    (texture.uvTransform ? layouts.TEXTURE_TRANSFORMED : 0) |
    (SLOTS[slot].code << layouts.TEXTURE_SLOT_SHIFT) |
    (texture.uvSet << layouts.TEXTURE_UV_SET_SHIFT);
  const m = texture.uvTransform ?? [1, 0, 0, 0, 1, 0];
  const normalScale = slot === 'clearcoatNormal' ? material.clearcoatNormalScale : material.normalScale;
  return [
    imageRow({ ...texture, encoding }, layout, flags),
    floatBits(m[0], m[3], m[1], m[4]),
    floatBits(m[2], m[5], normalScale),
  ];
}

/** Specular-glossiness is a dielectric of IOR 0, whose specular colour is then its f0. */
function asMetallicRoughness(material: Material): Material {
  if (!material.specularGlossiness) return material;
  const { specular, glossiness } = material.specularGlossiness;
  return { ...material, metallic: 0, roughness: 1 - glossiness, ior: 0, specular: 1, specularColor: specular };
}

function fresnelRow(ior: number): number[] {
  if (ior <= 0) return floatBits(1, 1.5);
  const eta = Math.max(ior, 1 / ior);
  return floatBits(((eta - 1) / (eta + 1)) ** 2, Math.min(eta, layouts.TABLE_GREATEST_ETA));
}

/** The distinct media, numbered as interiors know them. */
class Solids {
  readonly rows: number[][] = [floatBits(0, 0, 0, 1), floatBits(0)];
  private readonly numbers = new Map<string, number>();

  get count(): number {
    return this.numbers.size;
  }

  /** 0 for a material that no path can enter. */
  numberOf(material: Material, features: number, filling: number): number {
    const canBeEntered = (features & (layouts.FEATURE_SOLID_GLASS | layouts.FEATURE_DIFFUSE_TRANSMISSION)) !== 0;
    if (!material.volume || !canBeEntered) return 0;
    const { attenuationColor, attenuationDistance } = material.volume;
    const absorption = attenuationColor.map((channel) => {
      const opticalDepth = -Math.log(Math.min(Math.max(channel, 1e-30), 1));
      return attenuationDistance > 0 ? Math.min(opticalDepth / attenuationDistance, GREATEST_ABSORPTION) : 0;
    });
    const ior = material.ior > 0 ? Math.min(material.ior, DENSEST_IOR) : DENSEST_IOR;
    // glTF's dispersion is 20 over the Abbe number.
    const rows = [floatBits(...absorption, ior), [...floatBits(((ior - 1) * material.dispersion) / 20), filling]];
    const key = rows.join();
    if (!this.numbers.has(key)) {
      this.numbers.set(key, this.numbers.size + 1);
      this.rows.push(...rows);
    }
    return this.numbers.get(key) ?? 0;
  }

  /** The fewer bits a solid takes, the deeper a path's one word lets them nest. */
  stackBits(): number {
    const bits = [4, 8, 10, 16].find((candidate) => this.count < 2 ** candidate);
    if (bits) return bits;
    throw new InputError({
      problem: `the scene has ${this.count} volumes that differ in IOR, dispersion or attenuation, and the limit is 65535`,
      remedy: 'Let similar objects share a material',
    });
  }
}

/** Where a material's parts ended up. A texture's row is 0 if there is none. */
interface Placement {
  features: number;
  firstTextureRow: number;
  endTextureRow: number;
  alphaTextureRow: number;
  emissiveTextureRow: number;
  solid: number;
}

function materialRows(m: Material, at: Placement): number[][] {
  // Emission has no direction here, so it loses what the coat reflects head-on.
  const emissionScale = m.unlit ? 0 : 1 - CLEARCOAT_F0 * Math.min(Math.max(m.clearcoat, 0), 1);
  const radiance = m.emissive.map((channel) => Math.max(channel, 0) * emissionScale);
  const rotation = m.anisotropyRotationRadians;
  const rows: number[][] = [];
  const brightest = (m.textures.baseColor ?? m.graph?.baseColor) ? Infinity : 1;
  rows[layouts.MATERIAL_ROW_BASE] = [
    ...floatBits(...m.baseColor.map((channel) => Math.min(Math.max(channel, 0), brightest))),
    ...unitBits(m.metallic),
  ];
  rows[layouts.MATERIAL_ROW_FEATURES] = [at.features, at.firstTextureRow, at.endTextureRow, ...unitBits(m.roughness)];
  rows[layouts.MATERIAL_ROW_SPECULAR] = [
    ...floatBits(...m.specularColor.map((channel) => Math.max(channel, 0))),
    ...unitBits(m.specular),
  ];
  rows[layouts.MATERIAL_ROW_FRESNEL] = fresnelRow(m.ior);
  rows[layouts.MATERIAL_ROW_OPACITY] = [
    ...unitBits(m.alpha),
    ...floatBits(m.alphaMode === 'blend' ? (m.blendCutoff ?? 0) : m.alphaCutoff),
    at.alphaTextureRow,
    OPACITY_MODES[m.alphaMode],
  ];
  rows[layouts.MATERIAL_ROW_EMISSION] = [...floatBits(...radiance), at.emissiveTextureRow];
  rows[layouts.MATERIAL_ROW_TRANSMISSION] = [...unitBits(m.transmission), at.solid];
  rows[layouts.MATERIAL_ROW_CLEARCOAT] = unitBits(m.clearcoat, m.clearcoatRoughness);
  rows[layouts.MATERIAL_ROW_SHEEN] = unitBits(...m.sheenColor, m.sheenRoughness);
  rows[layouts.MATERIAL_ROW_IRIDESCENCE] = [
    ...unitBits(m.iridescence),
    ...floatBits(Math.max(m.iridescenceIor, 1), ...m.iridescenceThicknessNm),
  ];
  rows[layouts.MATERIAL_ROW_ANISOTROPY] = [
    ...floatBits(Math.cos(rotation), Math.sin(rotation)),
    ...unitBits(m.anisotropy),
  ];
  rows[layouts.MATERIAL_ROW_DIFFUSE_TRANSMISSION] = unitBits(...m.diffuseTransmissionColor, m.diffuseTransmission);
  if (m.hair) {
    const { roughness = 0.3, radialRoughness = 0.3, scaleAngle = 2 } = m.hair;
    rows[layouts.MATERIAL_ROW_BASE] = unitBits(...m.baseColor, 0);
    rows[layouts.MATERIAL_ROW_PIGMENT] = floatBits(...hairAbsorption(m.hair).map((value) => Math.max(value, 0)), m.ior);
    rows[layouts.MATERIAL_ROW_CUTICLE] = [
      ...unitBits(roughness, radialRoughness),
      ...floatBits((scaleAngle * Math.PI) / 180),
    ];
  }
  return rows;
}

function sceneConstants(
  materials: readonly Material[],
  placements: readonly Placement[],
  solids: Solids,
  layout: TextureLayout,
): Constants {
  const has = (features: number): boolean => placements.some((at) => (at.features & features) !== 0);
  const textures = materials.flatMap((material) => texturesInUse(material).map(([, texture]) => texture));
  return {
    HAS_TEXTURES: placements.some((at) => at.endTextureRow > at.firstTextureRow),
    HAS_ALPHA_TEXTURES: placements.some((at) => at.alphaTextureRow !== 0),
    HAS_EMISSIVE_TEXTURES: placements.some((at) => at.emissiveTextureRow !== 0),
    HAS_UV_TRANSFORMS: textures.some((texture) => texture.uvTransform !== undefined),
    HAS_TEXTURE_CHANNELS: textures.some((texture) => texture.channel !== undefined),
    HAS_SINGLE_SLOTS: materials.some(
      ({ textures, graph }) => textures.roughness ?? textures.metallic ?? graph?.roughness ?? graph?.metallic,
    ),
    HAS_16_BIT_IMAGES: [...layout.addresses.keys()].some((image) => image.bitDepth === 16),
    HAS_NORMAL_MAPS: has(layouts.FEATURE_NORMAL_MAP | layouts.FEATURE_CLEARCOAT_NORMAL_MAP),
    HAS_SPECULAR: has(layouts.FEATURE_SPECULAR),
    HAS_THIN_GLASS: has(layouts.FEATURE_THIN_GLASS),
    HAS_SOLID_GLASS: has(layouts.FEATURE_SOLID_GLASS),
    HAS_DISPERSION: materials.some((material, index) => placements[index].solid !== 0 && material.dispersion > 0),
    HAS_CLEARCOAT: has(layouts.FEATURE_CLEARCOAT),
    HAS_SHEEN: has(layouts.FEATURE_SHEEN),
    HAS_IRIDESCENCE: has(layouts.FEATURE_IRIDESCENCE),
    HAS_ANISOTROPY: has(layouts.FEATURE_ANISOTROPY),
    HAS_DIFFUSE_TRANSMISSION: has(layouts.FEATURE_DIFFUSE_TRANSMISSION),
    HAS_UNLIT: has(layouts.FEATURE_UNLIT),
    HAS_HAIR: has(layouts.FEATURE_HAIR),
    HAS_INTERIORS: solids.count > 0,
    HAS_RELATIVE_IORS: materials.some((material) => material.iorIsRelative),
    SOLID_BITS: solids.stackBits(),
  };
}

/** The `materials` binding, and the overrides that leave out of the kernels whatever no material uses. */
export function packMaterials(
  materials: readonly Material[],
  layout: TextureLayout,
  media?: MediaTable,
): PackedMaterials {
  const arena = new MaterialArena();
  const firstRecordRow = arena.allocate(materials.length * layouts.MATERIAL_ROWS);
  const solids = new Solids();
  const placements = materials.map((given, index): Placement => {
    const material = asMetallicRoughness(given);
    const features = materialFeatures(material);
    const textures = texturesInUse(material);
    const append = ([slot, texture]: [TextureSlot, Texture]): number =>
      arena.append(wordsOf(textureRows(material, slot, texture, layout)));
    // The BSDF reads neither.
    const apart = ['emissive', 'alpha'].map((wanted) => textures.find(([slot]) => slot === wanted));
    const [emissiveTextureRow, alphaTextureRow] = apart.map((entry) => (entry ? append(entry) : 0));
    const firstTextureRow = arena.rows;
    for (const entry of textures) if (!apart.includes(entry)) append(entry);
    const placement = {
      features,
      firstTextureRow,
      endTextureRow: arena.rows,
      // Base colour is the first slot.
      alphaTextureRow:
        alphaTextureRow || (material.alphaMode !== 'opaque' && material.textures.baseColor ? firstTextureRow : 0),
      emissiveTextureRow,
      solid: solids.numberOf(material, features, media?.fillingOf(material) ?? 0),
    };
    arena.words.set(wordsOf(materialRows(material, placement)), 4 * (firstRecordRow + index * layouts.MATERIAL_ROWS));
    return placement;
  });
  arena.addSection('solids', wordsOf(solids.rows));
  return { arena, constants: sceneConstants(materials, placements, solids, layout) };
}
