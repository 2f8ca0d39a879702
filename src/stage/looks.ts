// Materials made from others: tinted, or clay.

import { srgbFromLinear } from '../formats/images/raster.ts';
import { linearFromSrgb } from '../job/color.ts';
import { withoutGraphsFor } from '../scene/graph/inputs.ts';
import { createMaterial, type Material, type Texture, type TextureImage } from '../scene/material.ts';
import { scale } from '../scene/matrix.ts';
import type { Rgb } from '../scene/scene.ts';

type Texels = Uint8Array | Uint16Array;

/** How many times its mean a tinted texture's light parts may be. */
const HEADROOM = 2;
/** A sheen is brighter than its cloth, but a black cloth's is still dark. */
const MOST_SHEEN_GAIN = 4;
const CLAY: Rgb = [0.62, 0.6, 0.57];
const SHAPE_OR_LIGHT = new Set(['alpha', 'normal', 'displacement', 'emissive']);
const GREY_LEVELS = 4096;

/** Each image is repainted as one object, so that colourways share it on the device. */
function repainter(paint: (texels: Texels, largest: number) => void): (texture?: Texture) => Texture | undefined {
  const made = new WeakMap<TextureImage, TextureImage>();
  return (texture) => {
    if (!texture) return undefined;
    const source = texture.image;
    const decode = async (): Promise<Texels> => {
      const texels = await source.decode();
      paint(texels, 2 ** source.bitDepth - 1);
      return texels;
    };
    const image = made.get(source) ?? { ...source, decode };
    made.set(source, image);
    return { ...texture, image };
  };
}

/** Grey, with a mean of 1 / HEADROOM. */
const greyed = repainter((texels, largest) => {
  const linear = Float32Array.from({ length: largest + 1 }, (_, value) => linearFromSrgb(value / largest));
  const encoded = Uint16Array.from({ length: GREY_LEVELS + 1 }, (_, level) =>
    Math.round(largest * srgbFromLinear(level / GREY_LEVELS)),
  );
  const luminanceAt = (at: number): number =>
    0.2126 * linear[texels[at]] + 0.7152 * linear[texels[at + 1]] + 0.0722 * linear[texels[at + 2]];
  // The black between an atlas's charts is not part of the material.
  let [sum, weight] = [0, 0];
  for (let at = 0; at < texels.length; at += 4) {
    const luminance = luminanceAt(at);
    sum += luminance * texels[at + 3];
    if (luminance > 0) weight += texels[at + 3];
  }
  for (let at = 0; at < texels.length; at += 4) {
    const grey = (sum > 0 ? (luminanceAt(at) * weight) / sum : 1) / HEADROOM;
    texels[at] = texels[at + 1] = texels[at + 2] = encoded[Math.round(GREY_LEVELS * Math.min(grey, 1))];
  }
});

/** Only its alpha is left. */
const whitened = repainter((texels, largest) => {
  for (let at = 0; at < texels.length; at += 4) texels[at] = texels[at + 1] = texels[at + 2] = largest;
});

const greyOf = (color: Rgb): Rgb => scale([1, 1, 1], Math.max(...color));

/** Its mean colour becomes `tint`, whatever colours its textures, sheen or volume had. */
export function tinted(material: Material, tint: Rgb): Material {
  const { textures, sheenColor, specularColor, volume } = material;
  const { specularColor: _, ...kept } = textures;
  for (const slot of ['baseColor', 'sheenColor', 'diffuseTransmissionColor'] as const) {
    if (kept[slot]) kept[slot] = greyed(kept[slot]);
  }
  const under = (texture: Texture | undefined, color: Rgb): Rgb => (texture ? scale(color, HEADROOM) : color);
  const sheenGain = Math.min(Math.max(...sheenColor) / (Math.max(...tint) || 1), MOST_SHEEN_GAIN);
  return {
    ...withoutGraphsFor(material, ['baseColor', 'sheenColor', 'specularColor', 'diffuseTransmissionColor']),
    openPbr: material.openPbr && {
      ...material.openPbr,
      transmissionColor: tint,
      clearcoatColor: [1, 1, 1],
      metalEdgeColor: [1, 1, 1],
    },
    textures: kept,
    baseColor: under(kept.baseColor, tint),
    // Its texture's own mean is not known yet, and is taken to be the greyed one's.
    sheenColor: scale(tint, sheenGain),
    specularColor: greyOf(specularColor),
    diffuseTransmissionColor: under(kept.diffuseTransmissionColor, tint),
    volume: volume && { ...volume, attenuationColor: greyOf(volume.attenuationColor) },
    conductor: undefined,
  };
}

/** Glass and lamps stay, so that the same light comes in. So do cut-outs and bumps, which are shape. */
export function clay(material: Material): Material {
  const { name, alpha, alphaMode, alphaCutoff, doubleSided, normalScale, emissive, textures, media } = material;
  if (material.transmission > 0 || material.isInterface) return material;
  const kept: Material['textures'] = {};
  if (textures.normal) kept.normal = textures.normal;
  if (textures.alpha) kept.alpha = textures.alpha;
  if (textures.emissive) kept.emissive = textures.emissive;
  if (textures.baseColor && alphaMode !== 'opaque') kept.baseColor = whitened(textures.baseColor);
  return createMaterial({
    ...{ name, alpha, alphaMode, alphaCutoff, doubleSided, normalScale, emissive, media },
    blendCutoff: material.blendCutoff,
    emitsFromFrontOnly: material.emitsFromFrontOnly,
    graph:
      material.graph &&
      Object.fromEntries(Object.entries(material.graph).filter(([input]) => SHAPE_OR_LIGHT.has(input))),
    baseColor: CLAY,
    metallic: 0,
    roughness: 0.8,
    specular: 0.3,
    textures: kept,
  });
}
