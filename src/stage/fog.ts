import { linearColor } from '../job/color.ts';
import type { JobFog } from '../job/job.ts';
import type { Warn } from '../platform/errors.ts';
import { length, scale, subtract } from '../scene/matrix.ts';
import type { Fog } from '../scene/medium.ts';
import type { Lamp, Rgb } from '../scene/scene.ts';
import type { Hull } from './hull.ts';

/** Enough that the fog's rim lies outside a picture that frames the model. */
const RADII = 2;
/** Optical depths from the rim to the centre. */
const DEFAULT_DEPTH = 0.25;
const BLINDING_DEPTH = 10;
const DEFAULT_ANISOTROPY = 0.3;

export function fogOf(fog: JobFog, hull: Hull, lamps: Lamp[], warn: Warn): Fog | undefined {
  const reachOf = (lamp: Lamp): number =>
    lamp.type === 'directional' ? 0 : length(subtract(lamp.positionWorld, hull.center));
  const radius = fog.radius ?? RADII * lamps.reduce((most, lamp) => Math.max(most, reachOf(lamp)), hull.radius);
  const { density = DEFAULT_DEPTH / radius, anisotropy = DEFAULT_ANISOTROPY } = fog;
  if (density === 0) return undefined;
  if (density * radius > BLINDING_DEPTH) {
    const [reach, sight] = [radius, 1 / density].map((value) => Number(value.toPrecision(2)));
    warn(
      `The fog has a radius of ${reach}, and light gets about ${sight} through it, so little will reach the model from outside. Lower fog.density or fog.radius.`,
    );
  }
  const albedo = linearColor(fog.color).map((value) => Math.min(value, 1)) as Rgb;
  return {
    absorption: scale(subtract([1, 1, 1], albedo), density),
    scattering: scale(albedo, density),
    anisotropy,
    centerWorld: hull.center,
    radius,
  };
}
