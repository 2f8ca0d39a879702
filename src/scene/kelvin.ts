// The colours of glowing bodies.
import { dot, scale } from './matrix.ts';
import type { Rgb } from './vectors.ts';

export const WHITE_KELVIN = 6500;

export const luminanceOf = (color: Rgb): number => dot(color, [0.2126, 0.7152, 0.0722]);

/** Krystek's fit of the Planckian locus (1985), good from 1,000 to 15,000 K, in linear Rec. 709. */
function planckian(kelvin: number): Rgb {
  const powers: Rgb = [1, kelvin, kelvin ** 2];
  const u = dot(powers, [0.860117757, 1.54118254e-4, 1.28641212e-7]) / dot(powers, [1, 8.42420235e-4, 7.08145163e-7]);
  const v = dot(powers, [0.317398726, 4.22806245e-5, 4.20481691e-8]) / dot(powers, [1, -2.89741816e-5, 1.61456053e-7]);
  const xyz: Rgb = [3 * u, 2 * v, 4 - u - 10 * v];
  return [
    dot(xyz, [3.24097, -1.53738, -0.49861]),
    dot(xyz, [-0.96924, 1.87597, 0.04156]),
    dot(xyz, [0.05563, -0.20398, 1.05697]),
  ];
}

/** Of luminance 1, and exactly white at `WHITE_KELVIN`. Below about 1,900 K it is cut to the gamut. */
export function kelvinColor(kelvin: number): Rgb {
  const white = planckian(WHITE_KELVIN);
  const color = planckian(kelvin).map((value, channel) => Math.max(value / white[channel], 0)) as Rgb;
  return scale(color, 1 / luminanceOf(color));
}

/** What to multiply each channel by, so that light of this colour comes out grey and as bright as it was. */
export function balancingGains(color: Rgb): Rgb {
  return color.map((value) => luminanceOf(color) / value) as Rgb;
}
