import { TEXEL_EXPONENT_BIAS } from '../../kernels/generated/layouts.ts';
import type { RadianceMap } from '../../scene/scene.ts';

/** Larger maps are averaged down to this size before they are cut into regions. */
const GUIDE_WIDTH = 2048;
const GUIDE_HEIGHT = 1024;

/** A map's brightness, in the units of its texels. */
export interface Guide {
  width: number;
  height: number;
  levels: Float32Array;
}

export interface Levels {
  /** The brightness, averaged over the sphere. */
  mean: number;
  /** In any channel. */
  most: number;
}

export interface EncodedMap {
  /** Three 9-bit mantissas and a shared exponent. Full precision reaches down to 2^-32 of the brightest texel. */
  texels: Uint32Array;
  /** The radiance of a decoded 1. */
  unit: number;
  guide: Guide;
}

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);
const STEPS = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (exponent - TEXEL_EXPONENT_BIAS));
const INVERSE_STEPS = STEPS.map((step) => 1 / step);

/** Encodes one row, and adds its brightness to the guide row, `guideStep` guide texels to each of its own. */
function encodeRow(
  rgb: Float32Array,
  scale: number,
  texels: Uint32Array,
  guide: Float32Array,
  guideStep: number,
): void {
  for (let x = 0; x < texels.length; x++) {
    const red = rgb[3 * x] > 0 ? rgb[3 * x] * scale : 0;
    const green = rgb[3 * x + 1] > 0 ? rgb[3 * x + 1] * scale : 0;
    const blue = rgb[3 * x + 2] > 0 ? rgb[3 * x + 2] * scale : 0;
    // The factor keeps the largest mantissa from rounding up to 512.
    float[0] = Math.max(red, green, blue) * 1.001;
    const exponent = Math.max(0, (floatBits[0] >> 23) - 127 - 8 + TEXEL_EXPONENT_BIAS);
    const r = (red * INVERSE_STEPS[exponent] + 0.5) | 0;
    const g = (green * INVERSE_STEPS[exponent] + 0.5) | 0;
    const b = (blue * INVERSE_STEPS[exponent] + 0.5) | 0;
    texels[x] = r | (g << 9) | (b << 18) | (exponent << 27);
    guide[((x + 0.5) * guideStep) | 0] += (r + g + b) * STEPS[exponent] * (1 / 3);
  }
}

/** A guide texel spans one texel or at least two, so that its bilinear footprint covers theirs. */
function guideSize(size: number, most: number): number {
  return Math.floor(size / Math.ceil(size / most));
}

/** Gives the sum of the positive values, and raises `most[0]` to the greatest. */
function measureRow(values: Float32Array, most: Float32Array): number {
  let sum = 0;
  let greatest = most[0];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (value > 0) sum += value;
    if (value > greatest) greatest = value;
  }
  most[0] = greatest;
  return sum;
}

export function measureMap({ width, height, rgb }: RadianceMap): Levels {
  const most = new Float32Array(1);
  let mean = 0;
  // Row by row, like every loop over a map: short calls are compiled sooner than one long one.
  for (let y = 0; y < height; y++) {
    const band = (Math.cos((Math.PI * y) / height) - Math.cos((Math.PI * (y + 1)) / height)) / 2;
    mean += (band * measureRow(rgb.subarray(3 * y * width, 3 * (y + 1) * width), most)) / (3 * width);
  }
  return { mean, most: most[0] };
}

/** Negative values count as 0. */
export function encodeMap(map: RadianceMap, { most }: Levels = measureMap(map)): EncodedMap {
  const { width, height, rgb } = map;
  const unit = 2 ** Math.ceil(Math.log2(1.002 * (most || 1)));
  // Shared, so that it passes between threads without two copies.
  const texels = new Uint32Array(new SharedArrayBuffer(4 * width * height));
  const [guideWidth, guideHeight] = [guideSize(width, GUIDE_WIDTH), guideSize(height, GUIDE_HEIGHT)];
  // A page that is read before it is written faults twice.
  const levels = new Float32Array(guideWidth * guideHeight).fill(0);
  for (let y = 0; y < height; y++) {
    const guideRow = levels.subarray(Math.floor(((y + 0.5) * guideHeight) / height) * guideWidth);
    const row = texels.subarray(y * width, (y + 1) * width);
    encodeRow(rgb.subarray(3 * y * width), 1 / unit, row, guideRow, guideWidth / width);
  }
  const share = levels.length / texels.length;
  if (share < 1) for (let at = 0; at < levels.length; at++) levels[at] *= share;
  return { texels, unit, guide: { width: guideWidth, height: guideHeight, levels } };
}
