import type { Rgb, Vec3 } from './vectors.ts';

/** A homogeneous medium. The coefficients are per unit of length in world space. */
export interface Medium {
  absorption: Rgb;
  scattering: Rgb;
  /** Henyey and Greenstein's g, between -1 and 1: above 0 it scatters forward. */
  anisotropy: number;
}

/** A ball of a medium. It has no surface, and gives way to every other medium and solid. */
export interface Fog extends Medium {
  centerWorld: Vec3;
  radius: number;
}

/** The medium of which a thick block has the colour `albedo`, by van de Hulst's fit for isotropic scattering. */
export function mediumFromAlbedo(albedo: Rgb, extinction: Rgb, anisotropy = 0): Medium {
  const scattering = albedo.map((value, channel) => {
    const a = Math.min(Math.max(value, 0), 1);
    const s = 4.09712 + 4.20863 * a - Math.sqrt(9.59217 + 41.6808 * a + 17.7126 * a * a);
    return Math.min(Math.max(1 - s * s, 0), 1) * (extinction[channel] ?? 0);
  }) as Rgb;
  const absorption = extinction.map((value, channel) => value - (scattering[channel] ?? 0)) as Rgb;
  return { absorption, scattering, anisotropy };
}
