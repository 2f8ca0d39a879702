// Makes the .glb of a bake: the model, with its maps wired in.
import type { Conversion } from '../finish/convert.ts';
import type { Raster } from '../formats/images/raster.ts';
import type { ReadOptions } from '../formats/reader.ts';
import type { Job } from '../job/job.ts';
import type { Material } from '../scene/material.ts';
import type { Shot } from '../stage/plan.ts';
import type { FileAccess } from '../stage/shelf.ts';
import type { Stage } from '../stage/stage.ts';
import { flattenedHost } from './gltf/flattened.ts';
import { hasBumps, isPlain } from './gltf/materials.ts';
import { openOriginal } from './gltf/original.ts';
import type { Maps } from './gltf/wiring.ts';
import { writeModel } from './gltf/write.ts';
import { dataRaster, isIrradiance, isOfMaterial, UNCHANGED } from './maps.ts';
import type { Oven } from './oven.ts';
import type { Surface } from './surface.ts';

/** The share of a light map's texels that its 8 bits hold. The rest are the glare right beside a lamp. */
const HELD_SHARE = 0.999;
const METERED_TEXELS = 2 ** 16;

/** A job's map, finished and as its picture, while the oven can still trace others. */
interface Baked {
  oven: Oven;
  surface: Surface;
  shot: Shot;
  pixels: Float32Array;
  raster: Raster;
  conversion: Conversion;
}

export interface ModelMaker {
  needsTangents: boolean;
  /** Does all that needs the device, and gives what does the rest. */
  gather(baked: Baked): Promise<() => Promise<Iterable<Uint8Array>>>;
}

function brightestOf(pixels: Float32Array, owners: Int32Array): number {
  const peaks: number[] = [];
  for (let texel = 0; texel < owners.length; texel += Math.ceil(owners.length / METERED_TEXELS) | 1) {
    if (owners[texel] >= 0) peaks.push(Math.max(pixels[4 * texel], pixels[4 * texel + 1], pixels[4 * texel + 2]));
  }
  return Float32Array.from(peaks).sort()[Math.floor(HELD_SHARE * peaks.length)] || 1;
}

async function mapsOf({ bake = {} }: Job, { oven, surface, pixels, raster, conversion }: Baked): Promise<Maps> {
  const { map = 'color', vertexColors = false } = bake;
  const worn = [...new Set(surface.mapped.map(({ primitive }) => surface.undressed.materials[primitive.material]))];
  const isRedone = (material: Material): boolean =>
    !vertexColors && map !== 'color' && (isOfMaterial(map) || !isPlain(material));
  const redone = worn.filter(isRedone);
  const maps: Maps = { map, vertexColors, isRedone, main: raster };
  if (isIrradiance(map) && !vertexColors) {
    const brightest = brightestOf(pixels, surface.owners);
    maps.main = await oven.convert(pixels, { ...conversion, scale: 1 / brightest, toneMap: 'none' }, 'srgb8');
    maps.whiteLux = Math.PI * brightest;
  }
  if (redone.length > 0 || (map === 'color' && worn.some(({ alphaMode }) => alphaMode !== 'opaque'))) {
    maps.finish = await dataRaster(
      oven,
      isOfMaterial(map) && map !== 'baseColor' ? pixels : await oven.plain('finish'),
      'srgb8',
    );
  }
  if (redone.length > 0) {
    maps.baseColor = await oven.convert(
      map === 'baseColor' ? pixels : await oven.plain('baseColor'),
      UNCHANGED,
      'srgb8',
    );
  }
  if (map !== 'normal' && redone.some(hasBumps))
    maps.bumps = await dataRaster(oven, await oven.plain('bumps'), 'srgb8');
  return maps;
}

/** A glTF is edited, so that all else in it stays. Any other scene is written as it stands. */
export async function openModel(
  job: Job,
  stages: Stage[],
  access: FileAccess,
  options: ReadOptions,
): Promise<ModelMaker> {
  const { warn } = options;
  const { scene = '', bake = {} } = job;
  const isEdited = /\.gl(b|tf)$/i.test(scene) && stages.every((stage) => !stage.job.objects?.length);
  const original = isEdited ? await openOriginal(await access.open(scene, 'model', options), options) : undefined;
  const { map = 'color' } = bake;
  if (!isEdited && stages.some(({ cast }) => cast.animations.length > 0)) {
    warn('Only a glTF without "objects" keeps its clips, so the model is written in one pose.');
  }
  if (isEdited && stages[0].cast.variants.length > 0 && (map === 'color' || isOfMaterial(map))) {
    warn(
      `A map of "${map}" is that of one variant, and the others keep their own materials. --map irradiance serves all.`,
    );
  }
  return {
    needsTangents: map !== 'color' && stages.some((stage) => stage.undressed(job.time ?? 0).materials.some(hasBumps)),
    async gather(baked) {
      const maps = await mapsOf(job, baked);
      const { surface, shot } = baked;
      return () => {
        const host = original?.(surface, shot.cast, job.gltfScene) ?? flattenedHost(surface, warn);
        return writeModel(host, surface, maps, job.quality);
      };
    },
  };
}
