// What each map is made from, and how its values go into a file.
import type { Conversion } from '../finish/convert.ts';
import { type Encoding, isLinear, type Raster } from '../formats/images/raster.ts';
import type { BakedMap } from '../job/bake.ts';
import { linearFromSrgb } from '../job/color.ts';
import type { Oven } from './oven.ts';
import type { Measure } from './source.ts';

const MEASURE_OF: Record<BakedMap, Measure> = {
  color: 'color',
  irradiance: 'light',
  direct: 'light',
  indirect: 'indirect',
  occlusion: 'occlusion',
  normal: 'bumps',
  baseColor: 'baseColor',
  roughness: 'finish',
  metallic: 'finish',
};

export const measureOf = (map: BakedMap, hasDetail: boolean): Measure => (hasDetail ? 'detail' : MEASURE_OF[map]);

export const isIrradiance = (map: BakedMap): boolean => map === 'irradiance' || map === 'direct' || map === 'indirect';

export const isOfMaterial = (map: BakedMap): boolean => map === 'baseColor' || MEASURE_OF[map] === 'finish';

export const UNCHANGED: Conversion = { scale: 1, toneMap: 'none', dither: false };

/** Numbers and not colours, so a display encoding holds them without its curve. */
export function dataRaster(oven: Oven, pixels: Float32Array, encoding: Encoding): Promise<Raster> {
  return oven.convert(isLinear(encoding) ? pixels : pixels.map(linearFromSrgb), UNCHANGED, encoding);
}

/** Irradiance is traced as what a white surface reflects. A display shows just that, and a file of floats has lux. */
export function mapRaster(
  oven: Oven,
  map: BakedMap,
  pixels: Float32Array,
  conversion: Conversion,
  encoding: Encoding,
): Promise<Raster> {
  if (map === 'baseColor') return oven.convert(pixels, UNCHANGED, encoding);
  if (map === 'color') return oven.convert(pixels, conversion, encoding);
  if (isIrradiance(map)) {
    return oven.convert(
      pixels,
      { ...conversion, scale: conversion.scale * (isLinear(encoding) ? Math.PI : 1) },
      encoding,
    );
  }
  if (!isOfMaterial(map)) return dataRaster(oven, pixels, encoding);
  const lane = map === 'roughness' ? 1 : 2;
  return dataRaster(
    oven,
    pixels.map((value, at) => (at % 4 === 3 ? value : pixels[at - (at % 4) + lane])),
    encoding,
  );
}
