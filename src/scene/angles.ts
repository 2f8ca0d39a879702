import type { Vec3 } from './scene.ts';

/** Azimuth and elevation in degrees. Azimuth 0 is +Z, the front of a glTF model, and 90 is +X. */
export type Orbit = readonly [azimuthDegrees: number, elevationDegrees: number];

export function radians(degrees: number): number {
  return (degrees * Math.PI) / 180;
}

export function degrees(radians: number): number {
  return (radians * 180) / Math.PI;
}

/** The unit vector from the model toward something at `orbit`. */
export function orbitDirection(orbit: Orbit): Vec3 {
  const [azimuth, elevation] = orbit.map(radians);
  return [Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation), Math.cos(azimuth) * Math.cos(elevation)];
}

/** Up in a picture taken from `orbit`; it stays defined straight above and below. */
export function orbitUp([azimuthDegrees, elevationDegrees]: Orbit): Vec3 {
  return orbitDirection([azimuthDegrees, elevationDegrees + 90]);
}
