// Values that vary over a surface, and arithmetic on them. What glTF's texture slots cannot take as it is gets baked.
import type { Texture, TextureImage, Wrap } from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import { clamp, linearFromSrgb, srgbFromLinear } from './numbers.ts';

/** How a grid of texels lies on a surface: at `scale * uv + offset`, which runs from 0 to 1 across the grid. */
export interface Layout {
  size: [width: number, height: number];
  scale: [number, number];
  offset: [number, number];
  wrap: Wrap;
  filter: Texture['filter'];
}

/** The array that it returns is overwritten by the next call. */
export type Sampler = (u: number, v: number) => Rgb;

export interface Pattern {
  name: string;
  layout: Layout;
  /** Its values need more than 8 bits. */
  isDeep: boolean;
  /** Its parts repeat out of step with each other, so its layout is right only for UVs from 0 to 1. */
  isLoose?: boolean;
  /** How many images and operations a sample of it takes. */
  steps: number;
  /** Set where it is just an sRGB image times a factor, and then perhaps a curve: that needs no sampling. */
  plain?: { image: TextureImage; factor: Rgb; curve?: (value: number) => number };
  load(): Promise<Sampler>;
}

/** Linear rgb; a single value fills all three. */
export type Paint = Rgb | Pattern;

export function isConstant(paint: Paint): paint is Rgb {
  return Array.isArray(paint);
}

export function grey(value: number): Rgb {
  return [value, value, value];
}

/** The longest side of a grid that is made finer than any of its parts. */
const LARGEST_RESAMPLED_SIDE = 2048;
/** Two-texel checks need far more texels before their edges fall right in another grid. */
const TEXELS_PER_CHECK = 32;

function commonLayout(layouts: Layout[]): { layout: Layout; isLoose: boolean } {
  const [first] = layouts;
  const placement = ({ scale, offset, wrap }: Layout): string => `${scale} ${offset} ${wrap}`;
  const filter = layouts.every((layout) => layout.filter === 'nearest') ? 'nearest' : 'linear';
  const largest = (side: (layout: Layout, axis: number) => number): [number, number] =>
    [0, 1].map((axis) => Math.max(...layouts.map((layout) => side(layout, axis)))) as [number, number];
  const fineSide = (layout: Layout, axis: number): number => Math.max(layout.size[axis], 2 * TEXELS_PER_CHECK);
  if (layouts.every((layout) => placement(layout) === placement(first))) {
    const isMixed = layouts.some((layout) => layout.filter !== filter);
    return {
      layout: { ...first, filter, size: largest(isMixed ? fineSide : ({ size }, axis) => size[axis]) },
      isLoose: false,
    };
  }
  const size = largest((layout, axis) => {
    const wanted = Math.ceil(fineSide(layout, axis) * Math.abs(layout.scale[axis]));
    return clamp(wanted, 1, Math.max(layout.size[axis], LARGEST_RESAMPLED_SIDE));
  });
  const isLoose = layouts.some(({ scale, wrap }) => wrap !== 'repeat' || !scale.every(Number.isInteger));
  return { layout: { size, scale: [1, 1], offset: [0, 0], wrap: 'repeat', filter }, isLoose };
}

export async function samplerOf(paint: Paint): Promise<Sampler> {
  return isConstant(paint) ? () => paint : paint.load();
}

/** A paint whose every channel is `compute` of the values of `paints` at the same point. */
export function combine(paints: Paint[], compute: (channel: number, values: Rgb[]) => number): Paint {
  if (paints.every(isConstant)) return [compute(0, paints), compute(1, paints), compute(2, paints)];
  const patterns = paints.filter((paint): paint is Pattern => !isConstant(paint));
  const { layout, isLoose } = commonLayout(patterns.map((pattern) => pattern.layout));
  return {
    name: patterns[0].name,
    layout,
    isDeep: patterns.some((pattern) => pattern.isDeep),
    isLoose: isLoose || patterns.some((pattern) => pattern.isLoose),
    steps: patterns.reduce((sum, pattern) => sum + pattern.steps, 1),
    async load() {
      const samplers = await Promise.all(paints.map(samplerOf));
      const values: Rgb[] = [];
      const result = grey(0);
      return (u, v) => {
        for (let at = 0; at < samplers.length; at++) values[at] = samplers[at](u, v);
        for (let channel = 0; channel < 3; channel++) result[channel] = compute(channel, values);
        return result;
      };
    },
  };
}

export function mapPaint(paint: Paint, change: (value: number) => number): Paint {
  const mapped = combine([paint], (channel, values) => change(values[0][channel]));
  if (isConstant(paint) || !paint.plain) return mapped;
  const { curve = Number } = paint.plain;
  return { ...(mapped as Pattern), plain: { ...paint.plain, curve: (value) => change(curve(value)) } };
}

export function multiplyPaints(a: Paint, b: Paint): Paint {
  if (isConstant(a) && !isConstant(b)) return multiplyPaints(b, a);
  const product = combine([a, b], (channel, values) => values[0][channel] * values[1][channel]);
  if (isConstant(a) || !a.plain || a.plain.curve || !isConstant(b)) return product;
  const factor = a.plain.factor.map((value, channel) => value * b[channel]) as Rgb;
  return { ...(product as Pattern), plain: { image: a.plain.image, factor } };
}

export function placeImage(image: TextureImage, { scale, offset, wrap, filter }: Omit<Layout, 'size'>): Texture {
  const isMoved = scale.some((value) => value !== 1) || offset.some(Boolean);
  const uvTransform: Texture['uvTransform'] = [scale[0], 0, offset[0], 0, scale[1], offset[1]];
  return { image, uvSet: 0, uvTransform: isMoved ? uvTransform : undefined, wrapU: wrap, wrapV: wrap, filter };
}

/** Grids up to this many texels always get 16 bits, as that costs nothing. */
const SMALL_TEXELS = 2 ** 16;

/** A texture of these values, cut to the range from 0 to 1. One of the two must vary. The work waits for `decode`. */
export function bake(color: Paint, encoding: 'srgb' | 'linear', alpha: Paint = grey(1)): Texture {
  const { name, layout, isDeep } = combine([color, alpha], () => 0) as Pattern;
  const { size, scale, offset } = layout;
  const [width, height] = size;
  const bitDepth = isDeep || width * height <= SMALL_TEXELS ? 16 : 8;
  const decode = async (): Promise<Uint8Array | Uint16Array> => {
    const [colorAt, alphaAt] = await Promise.all([samplerOf(color), samplerOf(alpha)]);
    const texels = new (bitDepth === 16 ? Uint16Array : Uint8Array)(4 * width * height);
    const top = 2 ** bitDepth - 1;
    for (let y = 0, to = 0; y < height; y++) {
      const v = ((y + 0.5) / height - offset[1]) / (scale[1] || 1);
      for (let x = 0; x < width; x++) {
        const u = ((x + 0.5) / width - offset[0]) / (scale[0] || 1);
        const rgb = colorAt(u, v);
        for (let channel = 0; channel < 3; channel++) {
          const value = clamp(rgb[channel]);
          texels[to++] = top * (encoding === 'srgb' ? srgbFromLinear(value) : value) + 0.5;
        }
        texels[to++] = top * clamp(alphaAt(u, v)[0]) + 0.5;
      }
    }
    return texels;
  };
  return placeImage({ name, width, height, bitDepth, decode }, layout);
}

/** Changes each texel by a table, which is many times quicker than baking. */
function recolor({ image, factor, curve = Number }: NonNullable<Pattern['plain']>): TextureImage {
  const decode = async (): Promise<Uint8Array | Uint16Array> => {
    const texels = await image.decode();
    const top = 2 ** image.bitDepth - 1;
    for (let channel = 0; channel < 3; channel++) {
      const changed = (code: number): number => clamp(curve(factor[channel] * linearFromSrgb(code / top)));
      const table = new Uint16Array(top + 1).map((_, code) => top * srgbFromLinear(changed(code)) + 0.5);
      for (let at = channel; at < texels.length; at += 4) texels[at] = table[texels[at]];
    }
    return texels;
  };
  return { ...image, decode };
}

/** The factor and texture of a colour slot. */
export function colorSlot(color: Paint, alpha?: Pattern): { factor: Rgb; texture?: Texture } {
  if (isConstant(color)) {
    return { factor: color.map((value) => clamp(value)) as Rgb, texture: alpha && bake(grey(1), 'srgb', alpha) };
  }
  const { plain } = color;
  if (alpha || !plain) return { factor: grey(1), texture: bake(color, 'srgb', alpha) };
  if (plain.curve || plain.factor.some((value) => value < 0 || value > 1))
    return { factor: grey(1), texture: placeImage(recolor(plain), color.layout) };
  return { factor: plain.factor, texture: placeImage(plain.image, color.layout) };
}

/** The factors and texture of glTF's metallic-roughness slot, whose green is roughness and whose blue is metal. */
export function roughnessSlot(
  roughness: Paint,
  metallic: Paint,
): { roughness: number; metallic: number; texture?: Texture } {
  const factorOf = (paint: Paint): number => (isConstant(paint) ? clamp(paint[0]) : 1);
  const varying = [roughness, metallic].map((paint) => (isConstant(paint) ? grey(1) : paint));
  const packed = combine(varying, (channel, values) => values[channel >> 1][0]);
  const texture = isConstant(packed) ? undefined : bake(packed, 'linear');
  return { roughness: factorOf(roughness), metallic: factorOf(metallic), texture };
}
