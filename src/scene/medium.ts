import type { Matrix4, Rgb, Vec3 } from './vectors.ts';

/** A cube of voxels. Its origin and its side are multiples of 8. */
export interface Brick {
  origin: Vec3;
  side: number;
  /** One value for each channel; or, with a side of 8, 512 for each channel in turn, at 64 x + 8 y + z. */
  values: Float32Array;
}

/** Values at whole indices, trilinear between them and 0 outside the bricks. `makeGrid` makes one. */
export interface Grid {
  bricks: Brick[];
  channels: 1 | 3;
  objectFromIndex: Matrix4;
  /** The lowest and highest indices at which it is above 0. */
  bounds: { min: Vec3; max: Vec3 };
  greatest: number;
  /** In index space. Outside it, the grid is 0. */
  cut?: { min: Vec3; max: Vec3 };
}

export interface Grids {
  /** Multiplies absorption and scattering. */
  density: Grid;
  /** From 0 to 1. It multiplies scattering, and the rest is absorbed. */
  albedo?: Grid;
  /** Multiplies emission. */
  glow?: Grid;
  /** What `glow` was made from, if anything. */
  temperature?: Grid;
  /** It is only there for rays that a boundary or the camera has put in this medium. */
  isConfined?: boolean;
}

/** The coefficients are per unit of length in world space. */
export interface Medium {
  absorption: Rgb;
  scattering: Rgb;
  /** Henyey and Greenstein's g, between -1 and 1: above 0 it scatters forward. */
  anisotropy: number;
  /** Without them it is homogeneous. With them it lies wherever a primitive with `isVolume` puts them. */
  grids?: Grids;
  /** The radiance that it adds per unit of length, where `grids.glow` is 1. */
  emission?: Rgb;
}

/** The medium that looks the same in a scene which is `factor` times as large. */
export function scaledMedium(medium: Medium, factor: number): Medium {
  const thinned = (rgb: Rgb): Rgb => rgb.map((value) => value * (1 / factor)) as Rgb;
  const { absorption, scattering, emission } = medium;
  return {
    ...medium,
    absorption: thinned(absorption),
    scattering: thinned(scattering),
    emission: emission && thinned(emission),
  };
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
