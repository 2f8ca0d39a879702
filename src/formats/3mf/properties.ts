// Property groups: base materials, colours, textures, and their mixtures and layers.
import type { Material, Texture, Wrap } from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import { imagePaint } from '../shared/image-paint.ts';
import type { Images } from '../shared/images.ts';
import { linearFromSrgb } from '../shared/numbers.ts';
import { colorSlot, combine, grey } from '../shared/paint.ts';
import { childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { attributeOf, numbersOf, type Part } from './part.ts';
import { parseColor } from './rows.ts';

/** What the entries of one group stand for. */
export interface Group {
  count: number;
  /** Linear rgba for each. */
  colors?: Float32Array;
  /** Each entry of a group that has names is a material. */
  names?: string[];
  /** Metalness, roughness and the like, for each entry or one for all. */
  finishes: Partial<Material>[];
  /** `under` shows through where the image is clear, or with `isMultiplied` tints it. */
  texture?: { element: XmlElement; uvs: Float64Array; under?: Rgb; isMultiplied?: boolean };
}

const GREY = 0xb4b4b4ff;
const MOST_LAYERS = 16;
const LINEAR = new Float32Array(256).map((_, code) => linearFromSrgb(code / 255));
const WRAPS: Record<string, Wrap | undefined> = { mirror: 'mirror', clamp: 'clamp', none: 'clamp' };

function linearColors(packed: ArrayLike<number>): Float32Array {
  return new Float32Array(4 * packed.length).map((_, at) => {
    const code = ((Number.isNaN(packed[at >> 2]) ? GREY : packed[at >> 2]) >>> (24 - 8 * (at % 4))) & 255;
    return at % 4 < 3 ? LINEAR[code] : code / 255;
  });
}

function finishesOf(group: XmlElement, part: Part): Partial<Material>[] {
  const display = part.find(attributeOf(group, 'displaypropertiesid'));
  if (display && localName(display).includes('texture'))
    part.report.warn(undefined, 'display properties that are textures are left out');
  return childrenOf(display).map((entry): Partial<Material> => {
    const { metallicness = '0', roughness, glossiness = '0', refractiveindex } = entry.attributes;
    if (localName(entry) === 'pbspecular') return { roughness: 1 - Number(glossiness) };
    if (localName(entry) === 'pbmetallic') return { metallic: Number(metallicness), roughness: Number(roughness ?? 1) };
    const volume = { attenuationColor: grey(1), attenuationDistance: Infinity };
    return { transmission: 1, volume, roughness: Number(roughness ?? 0), ior: numbersOf(refractiveindex)[1] ?? 1.5 };
  });
}

function mixtures(element: XmlElement, { colors = new Float32Array(0) }: Group): Group {
  const bases = numbersOf(element.attributes.matindices);
  const mixed = childrenOf(element, 'composite').flatMap(({ attributes }) => {
    const shares = numbersOf(attributes.values).slice(0, bases.length);
    const total = shares.reduce((sum, share) => sum + share, 0);
    return [0, 1, 2, 3].map((channel) =>
      shares.reduce((sum, share, at) => sum + (share / total) * colors[4 * bases[at] + channel], 0),
    );
  });
  return { count: mixed.length / 4, colors: new Float32Array(mixed), finishes: [] };
}

function layered(element: XmlElement, layers: Group[], part: Part): Group {
  const methods = element.attributes.blendmethods?.split(/\s+/) ?? [];
  const entries = childrenOf(element, 'multi').map(({ attributes }) => numbersOf(attributes.pindices));
  const blend = (indices: number[] = []): Rgb =>
    layers.reduce((below, { colors }, layer) => {
      if (!colors) return below;
      const at = 4 * (indices[layer] ?? 0);
      const cover = layer === 0 ? 1 : colors[at + 3];
      const isMultiplied = methods[layer - 1] === 'multiply';
      return below.map((value, channel) =>
        isMultiplied ? value * colors[at + channel] : value + cover * (colors[at + channel] - value),
      ) as Rgb;
    }, grey(1));
  const common = { count: entries.length, finishes: layers[0]?.finishes.slice(0, 1) ?? [] };
  const top = layers.findLastIndex(({ texture }) => texture);
  const texture = layers[top]?.texture;
  if (!texture) return { ...common, colors: new Float32Array(entries.flatMap((indices) => [...blend(indices), 1])) };
  if (layers.filter((layer) => layer.texture).length > 1)
    part.report.warn(undefined, 'of layered textures, only the top one is used');
  const uvs = new Float64Array(2 * entries.length).map(
    (_, at) => texture.uvs[2 * (entries[at >> 1][top] ?? 0) + (at % 2)],
  );
  const under = top > 0 ? blend(entries[0]) : undefined;
  return { ...common, texture: { ...texture, uvs, under, isMultiplied: methods[top - 1] === 'multiply' } };
}

/** Groups build on simpler ones only, so `levels` bounds a cycle. */
export function readGroup(element: XmlElement, part: Part, levels = 3): Group {
  if (levels === 0) throw part.fault(element, 'property groups refer to each other in a cycle');
  const inner = (id: unknown): Group => readGroup(part.resource(id, element), part, levels - 1);
  const finishes = finishesOf(element, part);
  switch (localName(element)) {
    case 'basematerials': {
      const bases = childrenOf(element, 'base').map(({ attributes }) => attributes);
      const colors = linearColors(bases.map(({ displaycolor = '' }) => parseColor(displaycolor)));
      return { count: bases.length, colors, names: bases.map(({ name = '' }) => name), finishes };
    }
    case 'colorgroup': {
      const packed = part.rows(element, 'color');
      return { count: packed.length, colors: linearColors(packed), finishes };
    }
    case 'texture2dgroup': {
      const uvs = part.rows(element, 'tex2coord');
      return {
        count: uvs.length / 2,
        finishes,
        texture: { element: part.resource(element.attributes.texid, element), uvs },
      };
    }
    case 'compositematerials':
      return mixtures(element, inner(element.attributes.matid));
    case 'multiproperties':
      return layered(element, numbersOf(element.attributes.pids).slice(0, MOST_LAYERS).map(inner), part);
    default:
      throw part.fault(element, 'it is used as a property group, and is none');
  }
}

export async function openTexture({ texture }: Group, images: Images, file: string): Promise<Texture | undefined> {
  if (!texture) return undefined;
  const { element, under, isMultiplied } = texture;
  const { path = '', tilestyleu, tilestylev, filter } = element.attributes;
  const image = await images.open([path], { file });
  if (!image) return undefined;
  const use = {
    scale: [1, 1],
    offset: [0, 0],
    wrap: 'repeat',
    filter: filter === 'nearest' ? 'nearest' : 'linear',
    encoding: 'srgb',
  } satisfies Parameters<typeof imagePaint>[1];
  const color = imagePaint(image, use);
  const paint = !under
    ? color
    : combine(
        [color, 'rgb' in image ? grey(1) : imagePaint(image, { ...use, channel: 3 })],
        (channel, [own, [cover]]) =>
          isMultiplied ? under[channel] * own[channel] : under[channel] + cover * (own[channel] - under[channel]),
      );
  const placed = colorSlot(paint).texture;
  return placed && { ...placed, wrapU: WRAPS[tilestyleu] ?? 'repeat', wrapV: WRAPS[tilestylev] ?? 'repeat' };
}
