// Sets a material's inputs from graphs. Constants and plain textures go into its own fields, which are the fast path.
import { type GraphFactor, type GraphInput, type Material, PLAIN_LAYERS, type TextureSlot } from '../material.ts';
import { sameItems } from '../same.ts';
import type { Texture, TextureImage } from '../texture.ts';
import * as g from './build.ts';
import type { GraphNode } from './graph.ts';
import { asLookup, textureNode } from './lookup.ts';

interface FactorRule {
  /** The channel that the texture of the same name gives. Without one, it is a colour. */
  channel?: number;
  /** It may be above 1. */
  isUnbounded?: boolean;
  hasNoSlot?: boolean;
}

export const FACTORS: Readonly<Record<GraphFactor, FactorRule>> = {
  baseColor: {},
  alpha: { channel: 3 },
  metallic: { channel: 0 },
  roughness: { channel: 0 },
  emissive: { isUnbounded: true },
  specular: { channel: 3 },
  specularColor: { isUnbounded: true },
  transmission: { channel: 0 },
  clearcoat: { channel: 0 },
  clearcoatRoughness: { channel: 1 },
  sheenColor: {},
  sheenRoughness: { channel: 3 },
  iridescence: { channel: 0 },
  anisotropy: { channel: 2, hasNoSlot: true },
  diffuseTransmission: { channel: 3 },
  diffuseTransmissionColor: {},
  diffuseRoughness: { channel: 0, hasNoSlot: true },
  metalEdgeColor: { hasNoSlot: true },
  transmissionColor: { hasNoSlot: true },
  clearcoatColor: { hasNoSlot: true },
};

export type Inputs = Partial<Record<GraphInput, g.Operand>>;

const alphaImages = new WeakMap<TextureImage, TextureImage[]>();

/** Traversal reads only alpha. */
function withChannelAsAlpha(image: TextureImage, channel: number): TextureImage {
  const made = alphaImages.get(image) ?? [];
  alphaImages.set(image, made);
  made[channel] ??= {
    ...image,
    async decode() {
      const texels = await image.decode();
      for (let at = 0; at < texels.length; at += 4) texels[at + 3] = texels[at + channel];
      return texels;
    },
  };
  return made[channel];
}

function textureFor(input: GraphFactor, node: GraphNode): Texture | undefined {
  const { channel, hasNoSlot } = FACTORS[input];
  const lookup = hasNoSlot ? undefined : asLookup(node);
  if (!lookup) return undefined;
  const used = (lanes: number[]): number[] => lanes.slice(0, channel === undefined ? 3 : 1);
  if (used(lookup.scale).some((value) => value !== 1) || used(lookup.bias).some(Boolean)) return undefined;
  const { encoding = 'linear', ...placed } = lookup.texture;
  const texture = encoding === (channel === undefined ? 'srgb' : 'linear') ? placed : { ...placed, encoding };
  const channels = used(lookup.channels);
  const [first] = channels;
  if (sameItems(channels, channel === undefined ? [0, 1, 2] : [channel])) return texture;
  if (channels.some((other) => other !== first)) return undefined;
  if (input !== 'alpha') return { ...texture, channel: first };
  return encoding === 'linear' ? { ...texture, image: withChannelAsAlpha(texture.image, first) } : undefined;
}

function setFactor(material: Material, input: GraphFactor, node: GraphNode): void {
  const { channel, isUnbounded } = FACTORS[input];
  let [factor, rest] = g.splitFactor(node);
  const lanes = channel === undefined ? 3 : 1;
  if (rest && factor.slice(0, lanes).some((value) => value < 0 || (value > 1 && !isUnbounded))) {
    [factor, rest] = [[1, 1, 1, 1], node];
  }
  if (input in PLAIN_LAYERS) material.openPbr = { ...(material.openPbr ?? PLAIN_LAYERS) };
  const value = lanes === 1 ? factor[0] : factor.slice(0, 3);
  Object.assign((input in PLAIN_LAYERS && material.openPbr) || material, { [input]: value });
  const texture = rest && textureFor(input, rest);
  if (texture) material.textures[input as TextureSlot] = texture;
  else if (rest) material.graph = { ...material.graph, [input]: rest };
}

function setNormal(material: Material, input: 'normal' | 'clearcoatNormal', node: GraphNode): void {
  if (node.op === 'geometry' && node.quantity === 'normal' && node.space === 'world') return;
  if (node.op === 'fromTangentSpace' && sameItems(g.constantOf(node.inputs[0])?.slice(0, 2) ?? [], [0, 0])) return;
  const lookup = node.op === 'fromTangentSpace' ? asLookup(node.inputs[0]) : undefined;
  const scale = -(lookup?.bias[0] ?? 0);
  const found = lookup && [lookup.channels, lookup.scale, lookup.bias].flatMap((lanes) => lanes.slice(0, 3));
  if (found && sameItems(found, [0, 1, 2, 2 * scale, 2 * scale, 2, -scale, -scale, -1])) {
    material.textures[input] = lookup.texture;
    material[`${input}Scale`] = scale;
  } else material.graph = { ...material.graph, [input]: node };
}

const placeOf = ({ image, uvSet, uvTransform, wrapU, wrapV, filter, encoding }: Texture): unknown[] => [
  ...[image, uvSet, wrapU, wrapV, filter, encoding],
  ...(uvTransform ?? []),
];

/** Gives each input textures of its own, where glTF lets two share one. */
function separateTextures({ textures, alphaMode }: Material): void {
  const { metallicRoughness, baseColor } = textures;
  if (baseColor && alphaMode !== 'opaque') textures.alpha ??= baseColor;
  if (!metallicRoughness) return;
  textures.roughness = { ...metallicRoughness, channel: 1 };
  textures.metallic = { ...metallicRoughness, channel: 2 };
  delete textures.metallicRoughness;
}

const CLEAR_IMAGE: TextureImage = {
  name: 'white',
  width: 1,
  height: 1,
  bitDepth: 8,
  decode: async () => new Uint8Array(4).fill(255),
};

function shareTextures({ textures, alphaMode }: Material): void {
  const { roughness, metallic, baseColor, alpha } = textures;
  if (roughness?.channel === 1 && metallic?.channel === 2 && sameItems(placeOf(roughness), placeOf(metallic))) {
    textures.metallicRoughness = { ...roughness, channel: undefined };
    delete textures.roughness;
    delete textures.metallic;
  }
  // The base colour's alpha would count otherwise.
  if (baseColor && !alpha && alphaMode !== 'opaque') textures.alpha = { ...baseColor, image: CLEAR_IMAGE };
}

/** A copy of the material with these inputs in place of its own. An `alpha` counts only if its mode is not opaque. */
export function withInputs(from: Material, inputs: Inputs): Material {
  const material = { ...from, textures: { ...from.textures } };
  separateTextures(material);
  for (const [input, operand] of Object.entries(inputs) as [GraphInput, g.Operand | undefined][]) {
    if (operand === undefined) continue;
    const [node, constant] = [g.node(operand), g.constantOf(operand)];
    const { [input]: _, ...others } = material.graph ?? {};
    material.graph = Object.keys(others).length > 0 ? others : undefined;
    delete material.textures[input as TextureSlot];
    if (input === 'normal' || input === 'clearcoatNormal') setNormal(material, input, node);
    else if (input in FACTORS) setFactor(material, input as GraphFactor, node);
    else if (input === 'iridescenceThickness' && constant) material.iridescenceThicknessNm = [0, constant[0]];
    else if (!g.isAlways(node, 0)) material.graph = { ...material.graph, [input]: node };
  }
  shareTextures(material);
  return material;
}

/**
 * A copy of the material in which one input is made from what it was: its factor, texture and graph together.
 *
 * @example changeInput(material, 'baseColor', (color) => mix(color, 0, less(geometry('edgeDistance'), 0.01)))
 */
export function changeInput(from: Material, input: GraphFactor, change: (value: GraphNode) => g.Operand): Material {
  const material = { ...from, textures: { ...from.textures } };
  separateTextures(material);
  const { channel, hasNoSlot } = FACTORS[input];
  const texture = hasNoSlot ? undefined : material.textures[input as TextureSlot];
  const texel = texture ? textureNode(texture, channel === undefined ? 'srgb' : 'linear') : 1;
  const factor = { ...PLAIN_LAYERS, ...material.openPbr, ...material }[input];
  const tint = input === 'baseColor' && !material.ignoresVertexColors ? g.geometry('color') : 1;
  if (input === 'baseColor') material.ignoresVertexColors = true;
  const value = g.multiply(factor, g.swizzle(texel, channel ?? [0, 1, 2, 3]), material.graph?.[input] ?? 1, tint);
  return withInputs(material, { [input]: change(value) });
}

/** For one who sets these fields or textures of the material, and expects to see them. */
export function withoutGraphsFor(material: Material, names: string[]): Material {
  if (!material.graph) return material;
  const inputs = names.includes('metallicRoughness') ? [...names, 'metallic', 'roughness'] : names;
  const kept = Object.entries(material.graph).filter(([input]) => !inputs.includes(input));
  return { ...material, graph: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}
