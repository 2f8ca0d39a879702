/** `srgb8` and `srgb16` are display values with straight alpha; `half` and `float` are radiance, premultiplied. */
export type Encoding = 'srgb8' | 'srgb16' | 'half' | 'float';

/** A picture as its file will hold it: rgba, top row first. Half floats are held as their bits. */
export interface Raster {
  width: number;
  height: number;
  encoding: Encoding;
  samples: Uint8Array | Uint16Array | Float32Array;
}

const SAMPLE_ARRAYS = { srgb8: Uint8Array, srgb16: Uint16Array, half: Uint16Array, float: Float32Array };

export function createRaster(width: number, height: number, encoding: Encoding): Raster {
  return { width, height, encoding, samples: new SAMPLE_ARRAYS[encoding](4 * width * height) };
}

export function isLinear(encoding: Encoding): boolean {
  return encoding === 'half' || encoding === 'float';
}

export function srgbFromLinear(light: number): number {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * Math.min(light, 1) ** (1 / 2.4) - 0.055;
}
