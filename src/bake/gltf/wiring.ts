// Wires maps into a glTF material.
import type { GLTF } from '@gltf-transform/core';
import type { Raster } from '../../formats/images/raster.ts';
import type { BakedMap } from '../../job/bake.ts';
import { encodeDisplayImage } from '../../platform/index.ts';
import type { Material, TextureSlot } from '../../scene/material.ts';
import { isIrradiance } from '../maps.ts';
import type { GltfFile } from './file.ts';
import { hasBumps } from './materials.ts';

const [LINEAR, MIPMAPPED, CLAMP] = [9729, 9987, 33071];

/** Each has the atlases one below the other. */
export interface Maps {
  map: BakedMap;
  vertexColors: boolean;
  main: Raster;
  /** What white stands for in a light map. */
  whiteLux?: number;
  /** Whether a material takes the three that follow. */
  isRedone(material: Material): boolean;
  baseColor?: Raster;
  /** Opacity, roughness and metallic. */
  finish?: Raster;
  bumps?: Raster;
}

export interface TextureOptions {
  atlases: number;
  texCoord: number;
  hasMipmaps: boolean;
  /** Makes JPEGs of the maps that can bear it. */
  quality?: number;
}

type Layer = 'main' | 'baseColor' | 'finish' | 'bumps';

/** Whether the base colour of the material, with that of its vertices, gives way to a map. */
export const losesColor = (maps: Maps, material: Material): boolean =>
  maps.map === 'color' || maps.map === 'baseColor' || maps.isRedone(material);

export function replacedSlots(maps: Maps, material: Material): (slot: TextureSlot) => boolean {
  const { map, vertexColors } = maps;
  return (slot) => {
    if (slot === 'baseColor') return losesColor(maps, material);
    if (map === 'color' || (vertexColors && isIrradiance(map))) return true;
    return slot === 'normal' ? map === 'normal' : slot === 'metallicRoughness' && maps.isRedone(material);
  };
}

function unlitOf(material: GLTF.IMaterial, color: GLTF.IMaterialPbrMetallicRoughness = {}): GLTF.IMaterial {
  const { name, extras, doubleSided, alphaMode, alphaCutoff, extensions = {} } = material;
  const others = Object.entries(extensions).filter(([key]) => !/^KHR_materials_|^MOZ_lightmap$/.test(key));
  const { baseColorFactor, baseColorTexture } = color;
  return {
    ...{ name, extras, doubleSided, alphaMode, alphaCutoff },
    pbrMetallicRoughness: { baseColorFactor, baseColorTexture, metallicFactor: 0 },
    extensions: { ...Object.fromEntries(others), KHR_materials_unlit: {} },
  };
}

export class Wiring {
  readonly #file: GltfFile;
  readonly #maps: Maps;
  readonly #options: TextureOptions;
  readonly #textures = new Map<string, number>();
  /** Of the materials that are baked. */
  readonly #hasAlpha: boolean;
  #sampler?: number;

  constructor(file: GltfFile, maps: Maps, options: TextureOptions, hasAlpha: boolean) {
    this.#file = file;
    this.#maps = maps;
    this.#options = options;
    this.#hasAlpha = hasAlpha;
  }

  /** A changed copy. Without `worn`, it is a variant's, which was not the one that was traced. */
  async wire(original: GLTF.IMaterial, atlas: number, worn?: Material): Promise<GLTF.IMaterial> {
    const maps = this.#maps;
    const { map, vertexColors } = maps;
    const material = structuredClone(original);
    const texture = (layer: Layer): Promise<GLTF.ITextureInfo> => this.#texture(layer, atlas);
    const { pbrMetallicRoughness: pbr = {} } = material;
    // The map's alpha is the share of a texel that is there.
    if (worn && losesColor(maps, worn)) material.alphaCutoff = undefined;
    if (map === 'color')
      return unlitOf(material, { baseColorTexture: vertexColors ? undefined : await texture('main') });
    if (vertexColors) {
      if (isIrradiance(map)) return unlitOf(material, pbr);
      if (map === 'baseColor')
        material.pbrMetallicRoughness = { ...pbr, baseColorFactor: undefined, baseColorTexture: undefined };
      return material;
    }
    if (worn && maps.isRedone(worn)) {
      const textures = {
        baseColorTexture: await texture('baseColor'),
        metallicRoughnessTexture: await texture('finish'),
      };
      material.pbrMetallicRoughness = textures;
      delete material.extensions?.KHR_materials_pbrSpecularGlossiness;
      if (maps.bumps && hasBumps(worn)) material.normalTexture = await texture('bumps');
    }
    if (map === 'occlusion') material.occlusionTexture = await texture('main');
    if (map === 'normal') material.normalTexture = await texture('main');
    if (isIrradiance(map)) {
      material.extensions = {
        ...material.extensions,
        MOZ_lightmap: { ...(await texture('main')), intensity: maps.whiteLux },
      };
    }
    return material;
  }

  async #texture(layer: Layer, atlas: number): Promise<GLTF.ITextureInfo> {
    const key = `${layer} ${atlas}`;
    const index = this.#textures.get(key) ?? (await this.#addTexture(layer, atlas));
    this.#textures.set(key, index);
    return { index, texCoord: this.#options.texCoord };
  }

  async #addTexture(layer: Layer, atlas: number): Promise<number> {
    const { atlases, hasMipmaps, quality } = this.#options;
    const { map, finish } = this.#maps;
    const { width, height, samples: all } = this.#maps[layer] as Raster;
    const first = (atlas * all.length) / atlases;
    const samples = all.slice(first, first + all.length / atlases);
    const name = { main: map, baseColor: 'baseColor', finish: 'metallicRoughness', bumps: 'normal' }[layer];
    const opacity = this.#hasAlpha && (name === 'color' || name === 'baseColor') ? finish?.samples : undefined;
    const widening = samples.BYTES_PER_ELEMENT === 2 ? 257 : 1;
    for (let at = 0; opacity && at < samples.length; at += 4) samples[at + 3] = widening * opacity[first + at];
    const format = quality !== undefined && !opacity && name !== 'normal' && widening === 1 ? 'jpeg' : 'png';
    const image = { width, height: height / atlases, samples };
    const bytes = await encodeDisplayImage(image, format, opacity !== undefined, quality ?? 100);
    const filters = { magFilter: LINEAR, minFilter: hasMipmaps ? MIPMAPPED : LINEAR };
    this.#sampler ??= this.#file.add('samplers', { ...filters, wrapS: CLAMP, wrapT: CLAMP });
    const source = this.#file.addImage(atlases > 1 ? `${name} ${atlas}` : name, bytes, `image/${format}`);
    return this.#file.add('textures', { source, sampler: this.#sampler });
  }
}
