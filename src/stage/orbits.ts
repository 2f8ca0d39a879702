import type { Job } from '../job/job.ts';
import { degrees, type Orbit } from '../scene/angles.ts';
import { subtract } from '../scene/matrix.ts';
import type { Hull } from './hull.ts';

/** A three-quarter view. Light that is fixed in the world is set up for it. */
export const DEFAULT_AZIMUTH_DEGREES = 30;

const GOLDEN_ANGLE_DEGREES = 180 * (3 - Math.sqrt(5));

/** A number in [0, 1) for each seed and index, by MurmurHash3's finaliser. */
function uniform(seed: number, index: number): number {
  const mix = (word: number): number => {
    const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  return mix(mix(seed + 0x9e3779b9) + index) / 2 ** 32;
}

/** Directions spread evenly by area: on a Fibonacci spiral that the seed turns, or each drawn on its own. */
function scatter(views: string, seed: number): Orbit[] {
  const [kind, digits] = views.split(':');
  const count = Number(digits);
  return Array.from({ length: count }, (_, index) => {
    const random = kind === 'random';
    const azimuth = random ? 360 * uniform(seed, 2 * index) : 360 * uniform(seed, 0) + index * GOLDEN_ANGLE_DEGREES;
    const fromTop = random ? uniform(seed, 2 * index + 1) : (index + 0.5) / count;
    return [azimuth % 360, degrees(Math.asin(1 - (kind === 'hemisphere' ? 1 : 2) * fromTop))];
  });
}

/** Flat things, such as a rug or a circuit board, are seen from higher up. */
function defaultOrbit(hull: Hull): Orbit {
  const [width, height, depth] = subtract(hull.max, hull.min);
  return [DEFAULT_AZIMUTH_DEGREES, height < 0.15 * Math.min(width, depth) ? 45 : 18];
}

/** Where a job's framing cameras stand. */
export function orbitsOf(job: Job, hull: Hull): Orbit[] {
  if (job.views) return scatter(job.views, job.seed ?? 0);
  const [azimuth, elevation] = job.orbit ?? defaultOrbit(hull);
  const count = job.turntable ?? 1;
  return Array.from({ length: count }, (_, index) => [azimuth + (360 * index) / count, elevation]);
}
