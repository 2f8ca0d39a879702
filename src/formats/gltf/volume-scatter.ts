// The draft KHR_materials_volume_scatter, which glTF-Transform does not read.
import type { Document, GLTF, Material as GltfMaterial } from '@gltf-transform/core';
import type { Warn } from '../../platform/errors.ts';
import type { Material } from '../../scene/material.ts';
import { mediumFromAlbedo } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/scene.ts';

export const VOLUME_SCATTER = 'KHR_materials_volume_scatter';

/** An attenuation colour of 0 stands for this, whose logarithm is finite. */
const DARKEST = 1e-30;

interface Scatter {
  /** Later drafts add "Factor" to the name. */
  multiscatterColor?: number[];
  multiscatterColorFactor?: number[];
  multiscatterColorTexture?: unknown;
  scatterAnisotropy?: number;
}

const stored = new WeakMap<GltfMaterial, Scatter | undefined>();

/** Takes the extension out of each material, so that its texture is never read. */
export function takeScatter(json: GLTF.IGLTF, file: string, warn: Warn): (Scatter | undefined)[] {
  return (json.materials ?? []).map(({ extensions }, index) => {
    const scatter = extensions?.[VOLUME_SCATTER] as Scatter | undefined;
    if (scatter) delete extensions?.[VOLUME_SCATTER];
    if (scatter?.multiscatterColorTexture)
      warn(`${file}: /materials/${index}: multiscatterColorTexture is not supported, so the solid has one colour.`);
    return scatter;
  });
}

export function keepScatter(document: Document, taken: (Scatter | undefined)[]): void {
  for (const [index, material] of document.getRoot().listMaterials().entries()) stored.set(material, taken[index]);
}

/** The volume's attenuation becomes the medium's extinction, of which the scatter colour says how much is scattering. */
export function readScatter(source: GltfMaterial, material: Material): void {
  const scatter = stored.get(source);
  if (!scatter || !material.volume || material.transmission + material.diffuseTransmission === 0) return;
  const { attenuationColor, attenuationDistance } = material.volume;
  const extinction = attenuationColor.map((value) => -Math.log(Math.max(value, DARKEST)) / attenuationDistance) as Rgb;
  const albedo = (scatter.multiscatterColorFactor ?? scatter.multiscatterColor ?? [0, 0, 0]).slice(0, 3) as Rgb;
  if (albedo.some((value, channel) => value > 0 && extinction[channel] > 0))
    material.subsurface = mediumFromAlbedo(albedo, extinction, scatter.scatterAnisotropy);
}
