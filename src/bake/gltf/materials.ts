// Writes a material of any format as glTF's.
import type { GLTF } from '@gltf-transform/core';
import { encodeDisplayImage } from '../../platform/index.ts';
import type { Material, Texture, TextureImage, TextureSlot } from '../../scene/material.ts';
import type { GltfFile } from './file.ts';

const WRAPS = { repeat: 10497, clamp: 33071, mirror: 33648 };
const FILTERS = { nearest: 9728, linear: 9729 };

/** Whether glTF's factors and textures can give its colour, roughness and metallic. Those of any other are baked. */
export function isPlain(material: Material): boolean {
  const { graph, mix, hair, specularGlossiness, textures } = material;
  const isPacked = !['alpha', 'roughness', 'metallic'].some((slot) => slot in textures);
  const isWhole = Object.values(textures).every((texture) => texture?.channel === undefined);
  return !graph && !mix && !hair && !specularGlossiness && isPacked && isWhole && Math.max(...material.baseColor) <= 1;
}

export const hasBumps = (material: Material): boolean => material.graph?.normal !== undefined;

function transformOf([a, b, u, c, d, v]: NonNullable<Texture['uvTransform']>): object {
  const rotation = Math.atan2(-c, a);
  return { offset: [u, v], rotation, scale: [Math.hypot(a, c), b * Math.sin(rotation) + d * Math.cos(rotation)] };
}

type Fields = Record<string, unknown>;

/** An extension's fields, by its name after `KHR_materials_`, if the material needs it. A slot stands for its texture. */
function layersOf(m: Material): Record<string, Fields | false | undefined> {
  const strength = Math.max(...m.emissive);
  const slots = (...names: TextureSlot[]): Fields => Object.fromEntries(names.map((slot) => [`${slot}Texture`, slot]));
  const [iridescenceThicknessMinimum, iridescenceThicknessMaximum] = m.iridescenceThicknessNm;
  const hasSpecular =
    m.specular !== 1 || m.specularColor.some((value) => value !== 1) || m.textures.specular || m.textures.specularColor;
  return {
    emissive_strength: strength > 1 && { emissiveStrength: strength },
    ior: m.ior !== 1.5 && { ior: m.ior && Math.max(m.ior, 1) },
    specular: hasSpecular && {
      specularFactor: Math.min(m.specular, 1),
      specularColorFactor: m.specularColor,
      ...slots('specular', 'specularColor'),
    },
    transmission: m.transmission > 0 && { transmissionFactor: m.transmission, ...slots('transmission') },
    volume: m.transmission > 0 &&
      m.volume && {
        thicknessFactor: 1,
        attenuationColor: m.volume.attenuationColor,
        attenuationDistance: m.volume.attenuationDistance < Infinity ? m.volume.attenuationDistance : undefined,
      },
    clearcoat: m.clearcoat > 0 && {
      clearcoatFactor: m.clearcoat,
      clearcoatRoughnessFactor: m.clearcoatRoughness,
      ...slots('clearcoat', 'clearcoatRoughness', 'clearcoatNormal'),
    },
    sheen: m.sheenColor.some(Boolean) && {
      sheenColorFactor: m.sheenColor.map((value) => Math.min(value, 1)),
      sheenRoughnessFactor: m.sheenRoughness,
      ...slots('sheenColor', 'sheenRoughness'),
    },
    iridescence: m.iridescence > 0 && {
      ...{
        iridescenceFactor: m.iridescence,
        iridescenceIor: m.iridescenceIor,
        iridescenceThicknessMinimum,
        iridescenceThicknessMaximum,
      },
      ...slots('iridescence', 'iridescenceThickness'),
    },
  };
}

export class MaterialWriter {
  readonly #file: GltfFile;
  readonly #images = new Map<TextureImage, number>();

  constructor(file: GltfFile) {
    this.#file = file;
  }

  /** It leaves out the textures of the slots that are `replaced`. */
  async write(material: Material, replaced: (slot: TextureSlot) => boolean): Promise<GLTF.IMaterial> {
    const { name, baseColor, alpha, alphaMode, alphaCutoff, doubleSided, emissive, unlit } = material;
    const info = async (slot: TextureSlot): Promise<GLTF.ITextureInfo | undefined> => {
      const texture = material.textures[slot];
      return texture && !replaced(slot) ? this.#texture(texture) : undefined;
    };
    const extensions: Fields = unlit ? { KHR_materials_unlit: {} } : {};
    for (const [layer, fields] of Object.entries(unlit ? {} : layersOf(material))) {
      if (!fields) continue;
      for (const key of Object.keys(fields))
        if (key.endsWith('Texture')) fields[key] = await info(fields[key] as TextureSlot);
      extensions[`KHR_materials_${layer}`] = fields;
    }
    const normalTexture = await info('normal');
    return {
      name,
      pbrMetallicRoughness: {
        baseColorFactor: [...baseColor, alpha].map((value) => Math.min(value, 1)),
        baseColorTexture: await info('baseColor'),
        metallicFactor: material.metallic,
        roughnessFactor: Math.min(material.roughness, 1),
        metallicRoughnessTexture: await info('metallicRoughness'),
      },
      normalTexture: normalTexture && { ...normalTexture, scale: material.normalScale },
      emissiveFactor: emissive.map((value) => value / Math.max(1, ...emissive)),
      emissiveTexture: await info('emissive'),
      alphaMode: alphaMode.toUpperCase() as GLTF.MaterialAlphaMode,
      alphaCutoff: alphaMode === 'mask' ? alphaCutoff : undefined,
      doubleSided,
      extensions,
    };
  }

  async #texture({ image, uvSet, uvTransform, wrapU, wrapV, filter }: Texture): Promise<GLTF.ITextureInfo> {
    const file = this.#file;
    if (!this.#images.has(image)) {
      const png = await encodeDisplayImage({ ...image, samples: await image.decode() }, 'png', true, 100);
      this.#images.set(image, file.addImage(image.name, png, 'image/png'));
    }
    const sampler = file.add('samplers', { wrapS: WRAPS[wrapU], wrapT: WRAPS[wrapV], magFilter: FILTERS[filter] });
    const index = file.add('textures', { source: this.#images.get(image), sampler });
    if (uvTransform) file.use('KHR_texture_transform');
    return { index, texCoord: uvSet, extensions: uvTransform && { KHR_texture_transform: transformOf(uvTransform) } };
  }
}
