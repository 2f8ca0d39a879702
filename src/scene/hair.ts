import type { Rgb } from './vectors.ts';

/**
 * A fibre that scatters as in Chiang, Bitterli, Tappan and Burley, "A Practical and Controllable Hair and Fur Model for
 * Production Path Tracing", 2016. Its pigment is `absorption`, or else the melanin. The base colour dyes it: hair
 * without pigment has about that colour as a whole. The material's `ior` is the fibre's.
 */
export interface Hair {
  /** Per radius of the fibre. */
  absorption?: Rgb;
  /** Concentration of the brown pigment: 0.3 is blond, 1.3 brown and 8 black. */
  eumelanin?: number;
  /** Concentration of the red pigment. */
  pheomelanin?: number;
  /** From 0 to 1, along the fibre. Default 0.3. */
  roughness?: number;
  /** From 0 to 1, around it. Default 0.3. */
  radialRoughness?: number;
  /** The tilt of the cuticle's scales, in degrees. Default 2. */
  scaleAngle?: number;
}

// Donner and Jensen's spectra, as d'Eon and others (2011) took them to RGB.
const EUMELANIN: Rgb = [0.419, 0.697, 1.37];
const PHEOMELANIN: Rgb = [0.187, 0.4, 1.05];

export function hairAbsorption({ absorption, eumelanin = 0, pheomelanin = 0 }: Hair): Rgb {
  return (
    absorption ?? (EUMELANIN.map((brown, channel) => eumelanin * brown + pheomelanin * PHEOMELANIN[channel]) as Rgb)
  );
}
