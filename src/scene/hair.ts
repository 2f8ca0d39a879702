import type { Rgb } from './scene.ts';

/**
 * A fibre that scatters as in Chiang, Bitterli, Tappan and Burley, "A Practical and Controllable Hair and Fur Model for
 * Production Path Tracing", 2016. Its pigment is `absorption` if that is given, else the melanin, and else whatever
 * makes a head of such hair look like the base colour. The material's `ior` is the fibre's.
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

/** Undefined where the base colour decides it. */
export function hairAbsorption({ absorption, eumelanin, pheomelanin }: Hair): Rgb | undefined {
  if (absorption || (eumelanin === undefined && pheomelanin === undefined)) return absorption;
  return EUMELANIN.map((brown, channel) => (eumelanin ?? 0) * brown + (pheomelanin ?? 0) * PHEOMELANIN[channel]) as Rgb;
}
