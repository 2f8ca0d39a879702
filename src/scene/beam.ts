// How a lamp's intensity varies with direction, as a goniophotometer measures it.
import { add, cross, dot, normalize, scale, subtract, transformDirection } from './matrix.ts';
import type { Matrix4, Vec3 } from './vectors.ts';

/** A table that is read bilinearly, and is 0 beyond its angles. */
export interface Profile {
  /** Tells one from another. */
  file: string;
  /** From the nadir. They rise, and there are at least two. */
  verticalRadians: Float32Array;
  /** About it, counter-clockwise as seen from behind. They rise from 0 to 2 pi. */
  horizontalRadians: Float32Array;
  /** Shares of the peak: for each horizontal angle, one for each vertical angle. */
  shares: Float32Array;
  peakCandela: number;
  /** The lumens for each candela of its peak. */
  steradians: number;
}

/** A profile in its place. The two directions are perpendicular unit vectors. */
export interface Beam {
  profile: Profile;
  /** Vertical angle 0. */
  nadirWorld: Vec3;
  /** Horizontal angle 0. */
  frontWorld: Vec3;
}

/** Tips a lamp that hangs straight down, with its front toward +X, the shortest way. It first spins on its axis. */
export function aimBeam(profile: Profile, nadirWorld: Vec3, spinRadians = 0): Beam {
  const halfway = subtract(nadirWorld, [0, 1, 0]);
  const reach = dot(halfway, halfway);
  const front: Vec3 = reach < 1e-12 ? [1, 0, 0] : subtract([1, 0, 0], scale(halfway, (2 * halfway[0]) / reach));
  const spun = add(scale(front, Math.cos(spinRadians)), scale(cross(front, nadirWorld), Math.sin(spinRadians)));
  return { profile, nadirWorld, frontWorld: normalize(spun) };
}

export function placeBeam({ profile, nadirWorld, frontWorld }: Beam, matrix: Matrix4): Beam {
  const nadir = normalize(transformDirection(matrix, nadirWorld));
  const front = transformDirection(matrix, frontWorld);
  return { profile, nadirWorld: nadir, frontWorld: normalize(subtract(front, scale(nadir, dot(front, nadir)))) };
}

/** The cell of rising `angles` that holds `angle`, and how far along it that lies. */
export function cellOf(angles: ArrayLike<number>, angle: number): [index: number, along: number] {
  let [low, high] = [0, angles.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (angles[middle] <= angle) low = middle;
    else high = middle;
  }
  return [low, (angle - angles[low]) / (angles[high] - angles[low])];
}

/** The integral of a profile's shares over the sphere, each weighed by `weightAt` its vertical angle. */
export function steradiansOf(
  { verticalRadians: down, horizontalRadians: around, shares }: Omit<Profile, 'file' | 'peakCandela' | 'steradians'>,
  weightAt: (verticalRadians: number) => number = () => 1,
): number {
  const rings = Array.from(down, (_, row) => {
    let sum = 0;
    for (let at = 1; at < around.length; at++) {
      sum += (shares[at * down.length + row] + shares[(at - 1) * down.length + row]) * (around[at] - around[at - 1]);
    }
    return sum / 2;
  });
  let total = 0;
  for (let row = 1; row < down.length; row++) {
    const span = down[row] - down[row - 1];
    const steps = Math.ceil(500 * span) + 3;
    for (let step = 0.5; step < steps; step++) {
      const angle = down[row - 1] + (span * step) / steps;
      const ring = rings[row - 1] + ((rings[row] - rings[row - 1]) * step) / steps;
      total += (ring * weightAt(angle) * Math.sin(angle) * span) / steps;
    }
  }
  return total;
}

export interface Cone {
  innerConeRadians: number;
  outerConeRadians: number;
}

/**
 * The range of cosines over which a spot fades out. glTF leaves the curve between its two cones to the renderer. This is
 * Blender's, so a spot from there looks as its author saw it: the rim from inner to outer angle, as a share of the cone.
 */
export function fadeWidth({ innerConeRadians, outerConeRadians }: Cone): number {
  const blend = outerConeRadians > 0 ? 1 - innerConeRadians / outerConeRadians : 0;
  return Math.max(1e-6, blend * (1 - Math.cos(outerConeRadians)));
}

/** The lumens for each candela of a lamp with this cone and this profile. */
export function lampSteradians(cone: Cone | undefined, profile: Profile | undefined): number {
  if (!cone) return profile?.steradians ?? 4 * Math.PI;
  const [edge, width] = [Math.cos(cone.outerConeRadians), fadeWidth(cone)];
  if (!profile) return 2 * Math.PI * (1 - edge - width / 2);
  return steradiansOf(profile, (angle) => {
    const step = Math.min(Math.max((Math.cos(angle) - edge) / width, 0), 1);
    return step * step * (3 - 2 * step);
  });
}
