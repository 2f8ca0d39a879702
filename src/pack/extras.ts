// Packs what few scenes ask of a material, which kernels/materials/extras.wesl describes.
import * as layouts from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import type { Rgb } from '../scene/scene.ts';
import { conductorFit } from './conductor.ts';
import type { MediaTable } from './media.ts';

/** The material that the layered model holds for one with extras. */
export function layeredForm(material: Material): Material {
  const { name, isInterface, mix, conductor, subsurface, volume } = material;
  // Invisible to all but the kernels that look for interfaces.
  if (isInterface) {
    return createMaterial({ name, isInterface, media: material.media, alphaMode: 'mask', alpha: 0, doubleSided: true });
  }
  if (mix) return { ...material, transmission: mix.amount, volume: undefined };
  if (conductor) {
    const { f0 } = conductorFit(conductor);
    return { ...material, baseColor: material.baseColor.map((value, channel) => value * f0[channel]) as Rgb };
  }
  if (subsurface && volume) return { ...material, volume: { attenuationColor: [1, 1, 1], attenuationDistance: 1 } };
  return material;
}

function extraFlags(material: Material): number {
  return (
    (material.emitsFromFrontOnly && material.emissive.some((value) => value > 0) ? layouts.EXTRA_FRONT_EMISSION : 0) |
    (material.glowsUnseen ? layouts.EXTRA_UNSEEN_GLOW : 0) |
    (material.isInterface ? layouts.EXTRA_INTERFACE : 0) |
    (material.media ? layouts.EXTRA_MEDIA : 0) |
    (material.conductor && !material.mix ? layouts.EXTRA_CONDUCTOR : 0) |
    (material.mix ? layouts.EXTRA_MIX : 0)
  );
}

export function extraConstants(materials: readonly Material[]): Constants {
  const flags = materials.reduce((all, material) => all | extraFlags(material), 0);
  return {
    HAS_INTERFACES: (flags & layouts.EXTRA_INTERFACE) !== 0,
    HAS_FRONT_EMISSION: (flags & layouts.EXTRA_FRONT_EMISSION) !== 0,
    HAS_UNSEEN_GLOW: (flags & layouts.EXTRA_UNSEEN_GLOW) !== 0,
    HAS_CONDUCTORS: (flags & layouts.EXTRA_CONDUCTOR) !== 0,
    HAS_MIXES: (flags & layouts.EXTRA_MIX) !== 0,
  };
}

export function extraRows(materials: readonly Material[], media: MediaTable): Uint32Array {
  const words = new Uint32Array(4 * layouts.EXTRA_ROWS * materials.length);
  const floats = new Float32Array(words.buffer);
  for (const [index, material] of materials.entries()) {
    const word = 4 * layouts.EXTRA_ROWS * index;
    const sides = media.numberOf(material.media?.inside) + 0x10000 * media.numberOf(material.media?.outside);
    const { first = 0, second = 0 } = material.mix ?? {};
    words.set([extraFlags(material), sides, first, second], word);
    const fit = material.conductor && conductorFit(material.conductor);
    if (fit) floats.set([...fit.riseOverF0, 0, ...fit.dipOverF0], word + 4);
  }
  return words;
}
