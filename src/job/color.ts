import type { Rgb } from '../scene/scene.ts';

/** Linear Rec. 709, or sRGB as `"#rgb"`, `"#rrggbb"`, `"white"` or `"black"`. */
export type Color = Rgb | string;

const NAMED: Record<string, string> = { white: '#fff', black: '#000' };

export function linearFromSrgb(encoded: number): number {
  return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
}

export function linearColor(color: Color = 'white'): Rgb {
  if (typeof color !== 'string') return color;
  const digits = (NAMED[color] ?? color).slice(1);
  const pairs = digits.length === 3 ? digits.replace(/./g, '$&$&') : digits;
  return [0, 2, 4].map((at) => linearFromSrgb(Number.parseInt(pairs.slice(at, at + 2), 16) / 255)) as Rgb;
}
