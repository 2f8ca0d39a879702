// Turns a UsdPreviewSurface into the layered model.
import { createMaterial, type Material, type TextureImage, type TextureSlot } from '../../../scene/material.ts';
import type { Rgb } from '../../../scene/scene.ts';
import type { Image } from '../../shared/image-paint.ts';
import { clamp } from '../../shared/numbers.ts';
import { bake, colorSlot, grey, isConstant, mapPaint, type Paint, roughnessSlot } from '../../shared/paint.ts';
import type { Look, TextureFeed } from './network.ts';
import { channelsOf, isSrgb, placeTexture, texturePaint } from './textures.ts';

const DEFAULTS = {
  diffuseColor: 0.18,
  emissiveColor: 0,
  useSpecularWorkflow: 0,
  specularColor: 0,
  metallic: 0,
  roughness: 0.5,
  clearcoat: 0,
  clearcoatRoughness: 0.01,
  opacity: 1,
  opacityThreshold: 0,
  ior: 1.5,
  normal: 0,
};
type Input = keyof typeof DEFAULTS;

const isColor = (input: Input): boolean => input.endsWith('Color');
const placementOf = ({ uvName, uvTransform }: TextureFeed): string => `${uvName} ${uvTransform}`;
const rgbOf = ([r, g = r, b = r]: number[]): Rgb => [r, g, b];

/** A look that reads no primvars, with its images. */
export interface OpenedLook extends Look {
  images: Map<TextureFeed, Image | undefined>;
  /** By UV set. */
  uvNames: (string | undefined)[];
}

class Converter {
  readonly material: Material;
  readonly #look: OpenedLook;
  readonly #note: (problem: string) => void;

  constructor(look: OpenedLook, note: (problem: string) => void) {
    this.#look = look;
    this.#note = note;
    this.material = createMaterial({ name: look.name, doubleSided: true, ior: clamp(this.#number('ior'), 1, 10) });
    this.#base();
    if (this.#number('useSpecularWorkflow')) this.#specular();
    else this.#metal();
    this.#emission();
    this.#normal();
    this.material.clearcoat = this.#single('clearcoat', 'r');
    if (this.material.clearcoat > 0) this.material.clearcoatRoughness = this.#single('clearcoatRoughness', 'g');
  }

  #number(input: Input): number {
    return this.#look.feeds[input]?.constant?.[0] ?? DEFAULTS[input];
  }

  #textured(input: Input): [TextureFeed, Image] | undefined {
    const feed = this.#look.feeds[input]?.texture;
    const image = feed && this.#look.images.get(feed);
    return image && [feed, image];
  }

  #paint(input: Input): Paint {
    const { constant = [DEFAULTS[input]], texture } = this.#look.feeds[input] ?? {};
    const textured = this.#textured(input);
    if (textured) return texturePaint(...textured, isColor(input));
    // Exporters seldom give a fallback, and a missing file should not turn a surface black or a mirror.
    const hasFallback = texture && texture.fallback.join() !== '0,0,0,1';
    return hasFallback ? channelsOf(texture, texture.fallback) : rgbOf(constant);
  }

  /** The image itself and a factor, if the input is a channel of it that a slot can read as it is. */
  #direct(input: Input, output: string): { image: TextureImage; factor: number } | undefined {
    const [feed, image] = this.#textured(input) ?? [];
    if (!feed || !image || 'rgb' in image || feed.output !== output) return undefined;
    const [[factor], [bias]] = [channelsOf(feed, feed.scale), channelsOf(feed, feed.bias)];
    const isAsStored = bias === 0 && factor >= 0 && factor <= 1 && (output === 'a' || !isSrgb(feed, false));
    return isAsStored ? { image, factor } : undefined;
  }

  #fill(slot: TextureSlot, image: TextureImage | undefined, ...inputs: Input[]): void {
    const feeds = inputs.flatMap((input) => this.#textured(input)?.[0] ?? []);
    if (!image || feeds.length === 0) return;
    if (feeds.some((feed) => placementOf(feed) !== placementOf(feeds[0]))) {
      this.#note(`the textures of ${inputs.join(' and ')} lie differently, and both are laid as the first is`);
    }
    const uvSet = this.#look.uvNames.indexOf(feeds[0].uvName);
    this.material.textures[slot] = placeTexture(image, feeds[0], uvSet, slot !== 'normal');
  }

  #base(): void {
    const { material } = this;
    const [color, opacity] = [this.#paint('diffuseColor'), this.#paint('opacity')];
    const alpha = this.#direct('opacity', 'a');
    const isOneImage = alpha && !isConstant(color) && color.plain?.image === alpha.image;
    const { factor, texture } = colorSlot(color, isConstant(opacity) || isOneImage ? undefined : opacity);
    this.#fill('baseColor', texture?.image, 'diffuseColor', 'opacity');
    material.baseColor = factor;
    material.alpha = isConstant(opacity) ? clamp(opacity[0]) : isOneImage ? alpha.factor : 1;
    const threshold = this.#number('opacityThreshold');
    const isCovering = isConstant(opacity) && material.alpha === 1 && !this.#look.feeds.opacity?.primvar;
    if (!isCovering) material.alphaMode = threshold > 0 ? 'mask' : 'blend';
    if (threshold > 0) material.alphaCutoff = threshold;
    // The image's own alpha would count too.
    if (!isCovering && isConstant(opacity) && !isConstant(color)) {
      this.#fill('baseColor', bake(color, 'srgb').image, 'diffuseColor');
      material.baseColor = grey(1);
    }
  }

  #metal(): void {
    const [roughness, metallic] = [this.#direct('roughness', 'g'), this.#direct('metallic', 'b')];
    const metal = this.#paint('metallic');
    const isPacked = roughness && (metallic?.image === roughness.image || (isConstant(metal) && metal[0] <= 0));
    const { texture, ...factors } = isPacked
      ? { texture: roughness, roughness: roughness.factor, metallic: metallic?.factor ?? 0 }
      : roughnessSlot(this.#paint('roughness'), metal);
    Object.assign(this.material, factors);
    this.#fill('metallicRoughness', texture?.image, 'roughness', 'metallic');
  }

  #specular(): void {
    const gloss = mapPaint(this.#paint('roughness'), (roughness) => 1 - roughness);
    const specular = this.#paint('specularColor');
    // Glossiness is the texture's alpha, so a colour map's own must not get through.
    const { factor, texture } =
      isConstant(specular) || !isConstant(gloss)
        ? colorSlot(specular, isConstant(gloss) ? undefined : gloss)
        : { factor: grey(1), texture: bake(specular, 'srgb') };
    this.material.specularGlossiness = { specular: factor, glossiness: isConstant(gloss) ? clamp(gloss[0]) : 1 };
    this.#fill('specularGlossiness', texture?.image, 'specularColor', 'roughness');
  }

  /** A texture holds values up to 1, so what is brighter goes into the factor. */
  #emission(): void {
    const glow = this.#paint('emissiveColor');
    const [feed, image] = this.#textured('emissiveColor') ?? [];
    if (isConstant(glow) || !feed || !image) {
      this.material.emissive = (glow as Rgb).map((value) => clamp(value, 0, 1e30)) as Rgb;
      return;
    }
    const brightest = 'rgb' in image ? image.rgb.reduce((most, value) => Math.max(most, value), 1) : 1;
    const [scale, bias] = [channelsOf(feed, feed.scale), channelsOf(feed, feed.bias)];
    const peak = clamp(Math.max(...scale.map((own, channel) => own * brightest + bias[channel])), 1, 1e30);
    const dimmed = { ...feed, scale: feed.scale.map((own) => own / peak), bias: feed.bias.map((own) => own / peak) };
    const { factor, texture } = colorSlot(texturePaint(dimmed, image, true));
    this.material.emissive = factor.map((own) => own * peak) as Rgb;
    this.#fill('emissive', texture?.image, 'emissiveColor');
  }

  #normal(): void {
    const [feed, image] = this.#textured('normal') ?? [];
    if (!feed || !image) return;
    const [scale, bias] = [feed.scale.slice(0, 3), feed.bias.slice(0, 3)];
    // Many files leave out the scale of 2 and bias of -1 that an image of whole numbers needs.
    const isLeftOut = `${scale} ${bias}` === '1,1,1 0,0,0';
    const isCentred = scale[2] === 2 && scale[0] === scale[1] && scale.every((own, axis) => own === -2 * bias[axis]);
    if ('rgb' in image || !(isLeftOut || isCentred)) {
      const normals = texturePaint({ ...feed, output: 'rgb', colorSpace: 'raw' }, image, false);
      this.#fill(
        'normal',
        bake(
          mapPaint(normals, (value) => (value + 1) / 2),
          'linear',
        ).image,
        'normal',
      );
    } else {
      this.#fill('normal', image, 'normal');
      this.material.normalScale = isLeftOut ? 1 : scale[0] / 2;
    }
  }

  /** For a slot of one value, which reads `output` of its texture. Returns the factor. */
  #single(input: 'clearcoat' | 'clearcoatRoughness', output: string): number {
    const paint = this.#paint(input);
    if (isConstant(paint)) return clamp(paint[0]);
    const { image, factor } = this.#direct(input, output) ?? { image: bake(paint, 'linear').image, factor: 1 };
    this.#fill(input, image, input);
    return factor;
  }
}

export function convertLook(look: OpenedLook, note: (problem: string) => void): Material {
  return new Converter(look, note).material;
}
