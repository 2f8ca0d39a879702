// Checks and copies a scene that was built in code.

import { checkValue } from '../../job/values.ts';
import { InputError } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import { createMaterial, type Texture, type TextureImage } from '../../scene/material.ts';
import { normalize } from '../../scene/matrix.ts';
import type { Lamp, Mesh, Primitive, RadianceMap } from '../../scene/scene.ts';
import { stillAsset } from '../../scene/still.ts';
import { changeMaterial, DEFAULT_SAMPLER, given } from '../../stage/materials.ts';
import type { MaterialChange } from '../../stage/overrides.ts';
import type { ImagePixels, PrimitiveData, SceneData, TextureData } from '../scene-data.ts';
import { lampSchema, materialSchema, meshSchema, sceneSchema } from './data-schema.ts';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const MATTE_GREY = createMaterial({ name: 'default', baseColor: [0.6, 0.6, 0.6], metallic: 0 });

function refuse(place: string, problem: string): never {
  throw new InputError({ place, problem });
}

/** Copies each array and each image once, however often it is used. */
export class DataCopier {
  readonly #floats = new Map<ArrayLike<number>, Float32Array>();
  readonly #images = new Map<ImagePixels, TextureImage>();

  materialChange(data: unknown, place: string): MaterialChange {
    const { textures = {}, ...fields } = checkValue(materialSchema, data, { place });
    const changed = Object.entries(textures).map(([slot, texture]) => [
      slot,
      texture && this.#texture(texture, `${place}.textures.${slot}`),
    ]);
    return (before) => changeMaterial(before, fields, Object.fromEntries(changed));
  }

  primitive(data: PrimitiveData, materialCount: number, place: string): Primitive {
    const vertexCount = data.positions.length / 3;
    if (vertexCount % 1) refuse(`${place}.positions`, `${data.positions.length} numbers are not three for each vertex`);
    const attribute = (values: ArrayLike<number> | undefined, size: number, name: string): Float32Array | undefined =>
      values && this.floats(values, size * vertexCount, `${place}.${name}`);
    const source = data.indices ?? new Uint32Array(vertexCount).map((_, vertex) => vertex);
    if (source.length % 3) refuse(place, `${source.length} corners are not three for each triangle`);
    const indices = new Uint32Array(source);
    const stray = indices.findIndex((vertex, corner) => vertex >= vertexCount || vertex !== source[corner]);
    if (stray >= 0) refuse(`${place}.indices[${stray}]`, `${source[stray]} is not one of the ${vertexCount} vertices`);
    if (data.material !== undefined && data.material >= materialCount) {
      refuse(`${place}.material`, `${data.material} is not one of the ${materialCount} materials`);
    }
    return {
      indices,
      positions: this.floats(data.positions, 3 * vertexCount, `${place}.positions`),
      normals: attribute(data.normals, 3, 'normals'),
      tangents: attribute(data.tangents, 4, 'tangents'),
      uvs: data.uvs?.map((uv, set) => attribute(uv, 2, `uvs[${set}]`)) ?? [],
      colors: attribute(data.colors, 4, 'colors'),
      material: data.material ?? materialCount,
    };
  }

  floats(values: ArrayLike<number>, count: number, place: string): Float32Array {
    if (values.length !== count) refuse(place, `expected ${count} numbers, not ${values.length}`);
    const known = this.#floats.get(values);
    if (known) return known;
    const copy = new Float32Array(values);
    for (let at = 0; at < count; at++) {
      if (!Number.isFinite(copy[at])) refuse(`${place}[${at}]`, `expected a finite number, not ${values[at]}`);
    }
    this.#floats.set(values, copy);
    return copy;
  }

  #texture({ image: pixels, ...sampling }: TextureData, place: string): Texture {
    const image = this.#images.get(pixels) ?? copyImage(pixels, `${place}.image`);
    this.#images.set(pixels, image);
    return { image, ...DEFAULT_SAMPLER, ...given(sampling) };
  }
}

function copyImage({ width, height, data }: ImagePixels, name: string): TextureImage {
  if (data.length !== 4 * width * height) {
    refuse(name, `${width}x${height} rgba pixels take ${4 * width * height} numbers, not ${data.length}`);
  }
  const texels = data instanceof Uint16Array ? new Uint16Array(data) : new Uint8Array(data);
  return { name, width, height, bitDepth: data instanceof Uint16Array ? 16 : 8, decode: async () => texels.slice() };
}

export function lampFromData(data: unknown, place: string): Lamp {
  const lamp: Lamp = { name: '', color: [1, 1, 1], ...given(checkValue(lampSchema, data, { place })) };
  if (lamp.type === 'spot' && lamp.innerConeRadians > lamp.outerConeRadians) {
    refuse(place, 'its inner cone is wider than its outer cone');
  }
  if ('range' in lamp && lamp.range === Infinity) lamp.range = undefined;
  return 'directionWorld' in lamp ? { ...lamp, directionWorld: normalize(lamp.directionWorld) } : lamp;
}

export function mapFromData({ width, height, rgb }: RadianceMap): RadianceMap {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0) || !rgb) {
    refuse('environment', 'expected a file, or a width, a height and rgb floats');
  }
  const copy = new DataCopier().floats(rgb, 3 * width * height, 'environment.rgb');
  for (let at = 0; at < copy.length; at++) copy[at] = Math.max(0, copy[at]);
  return { width, height, rgb: copy };
}

export function assetFromData(data: SceneData): Asset {
  const { instances, materials = [], lamps = [], ground } = checkValue(sceneSchema, data, { place: 'scene' });
  const copier = new DataCopier();
  const meshes = new Map<object, Mesh>();
  const meshOf = (source: object, name: string, place: string): Mesh => {
    const mesh = meshes.get(source) ?? {
      name,
      primitives: checkValue(meshSchema, source, { place })
        .primitives.map((primitive, at) => copier.primitive(primitive, materials.length, `${place}.primitives[${at}]`))
        .filter(({ indices }) => indices.length > 0),
    };
    meshes.set(source, mesh);
    return mesh;
  };
  const asset = stillAsset({
    file: 'the scene',
    instances: instances.map(({ name = '', mesh, worldFromObject = IDENTITY }, at) => ({
      name,
      mesh: meshOf(mesh, name, `scene.instances[${at}].mesh`),
      worldFromObject: Array.from(worldFromObject),
    })),
    materials: [
      ...materials.map((material, at) => copier.materialChange(material, `scene.materials[${at}]`)(createMaterial())),
      MATTE_GREY,
    ],
    lamps: lamps.map((lamp, at) => lampFromData(lamp, `scene.lamps[${at}]`)),
  });
  return { ...asset, ground };
}
