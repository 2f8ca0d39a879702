// One beacon of the guide, as kernels/guide/guide.wesl samples it: a Student distribution in space, with four degrees of
// freedom, seen from a point.
import { LEAST_BEACON_WIDTH } from '../../kernels/generated/layouts.ts';
import { length, scale } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/scene.ts';

/** A scattered ray of a pilot that brought light. */
export interface LitRay {
  origin: Vec3;
  normal: Vec3;
  direction: Vec3;
  /** To the surface that it met; infinite for none. */
  reach: number;
  /** The light that it brought, over the brightness of its part of the picture. */
  weight: number;
}

/** The upper triangle of a 3x3 matrix, by rows. */
type Triangle = [number, number, number, number, number, number];

export interface Beacon {
  centre: Vec3;
  /** Makes it a unit ball. */
  ownFromWorld: Triangle;
  strength: number;
}

/** So many rays' worth of doubt keep a beacon from shrinking onto the few that it has seen. */
const PRIOR_RAYS = 2;
const PRIOR_VARIANCE = 1.2;
/** Holds the centre where the rays say nothing of it, which is along them if they are parallel. */
const DAMPING = 0.03;
/** Of the centre, over its mean distance. */
const LONGEST_STEP = 0.3;

export const roundBeacon = (centre: Vec3, radius: number, strength: number): Beacon => ({
  centre,
  ownFromWorld: [1 / radius, 0, 0, 1 / radius, 0, 1 / radius],
  strength,
});

/** What a ray has to do with a beacon. One is used again and again, since fitting looks millions of times. */
export class Sighting {
  /** In the beacon's own space: from the origin to the centre, and the ray's direction. */
  readonly offset = new Float64Array(3);
  readonly direction = new Float64Array(3);
  /** How far the ray misses, squared, in the beacon's radii. */
  missSquared = 0;
  pull = 0;
  pdf = 0;

  look({ centre, ownFromWorld: m, strength }: Beacon, { origin, normal, direction: d }: LitRay): this {
    const x = centre[0] - origin[0];
    const y = centre[1] - origin[1];
    const z = centre[2] - origin[2];
    const { offset, direction } = this;
    offset[0] = m[0] * x + m[1] * y + m[2] * z;
    offset[1] = m[3] * y + m[4] * z;
    offset[2] = m[5] * z;
    const alongX = m[0] * d[0] + m[1] * d[1] + m[2] * d[2];
    const alongY = m[3] * d[1] + m[4] * d[2];
    const alongZ = m[5] * d[2];
    const toUnit = 1 / Math.sqrt(alongX * alongX + alongY * alongY + alongZ * alongZ);
    direction[0] = alongX * toUnit;
    direction[1] = alongY * toUnit;
    direction[2] = alongZ * toUnit;
    const spread = 1 / Math.sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2] + 1e-20);
    const versine = 1 - (offset[0] * direction[0] + offset[1] * direction[1] + offset[2] * direction[2]) * spread;
    const width = Math.min(2 * spread * spread + LEAST_BEACON_WIDTH, 16);
    const falloff = toUnit / (width + versine);
    const peak = width * (width + 2);
    const distanceSquared = x * x + y * y + z * z + 1e-30;
    const cosine = (x * normal[0] + y * normal[1] + z * normal[2]) / Math.sqrt(distanceSquared);
    this.missSquared = (4 * versine) / width;
    this.pull = (strength * Math.max(cosine + Math.min(spread, 1), 0)) / (distanceSquared * (1 + spread * spread));
    this.pdf = (m[0] * m[3] * m[5] * falloff * falloff * falloff * peak * peak) / (4 * Math.PI * (width + 1));
    return this;
  }
}

function inverted([a, b, c, d, e, f]: Triangle): Triangle {
  return [1 / a, -b / (a * d), (b * e - c * d) / (a * d * f), 1 / d, -e / (d * f), 1 / f];
}

/** The upper triangle U for which U U^T is this symmetric matrix. */
function squareRoot(s: ArrayLike<number>): Triangle {
  const f = Math.sqrt(s[5]);
  const [c, e] = [s[2] / f, s[4] / f];
  const d = Math.sqrt(s[3] - e * e);
  const b = (s[1] - c * e) / d;
  return [Math.sqrt(s[0] - b * b - c * c), b, c, d, e, f];
}

const times = (m: Triangle, [x, y, z]: Vec3): Vec3 => [m[0] * x + m[1] * y + m[2] * z, m[3] * y + m[4] * z, m[5] * z];

const ROWS = [0, 0, 0, 1, 1, 2];
const COLUMNS = [0, 1, 2, 1, 2, 2];

/** One step of expectation maximisation, in which a ray's place along itself is hidden. All is in the beacon's space. */
export class BeaconStep {
  weight = 0;
  #squaredWeight = 0;
  #reaches = 0;
  readonly #miss = new Float64Array(3);
  readonly #misses = new Float64Array(3);
  readonly #across = new Float64Array(6);
  readonly #scatter = new Float64Array(6);

  add({ offset, direction, missSquared }: Sighting, weight: number): void {
    const near = (weight * 6) / (4 + missSquared);
    const along = Math.max(offset[0] * direction[0] + offset[1] * direction[1] + offset[2] * direction[2], 0);
    // A ray's cone widens as it goes. Without this the beacon would drift to where the rays start, and lie closest.
    const outward = (2 * weight * along) / (along * along + 2);
    const miss = this.#miss;
    for (let axis = 0; axis < 3; axis++) {
      miss[axis] = along * direction[axis] - offset[axis];
      this.#misses[axis] += near * miss[axis] + outward * direction[axis];
    }
    for (let at = 0; at < 6; at++) {
      const lengthwise = direction[ROWS[at]] * direction[COLUMNS[at]];
      this.#across[at] += near * ((ROWS[at] === COLUMNS[at] ? 1 + DAMPING : 0) - lengthwise);
      this.#scatter[at] += near * miss[ROWS[at]] * miss[COLUMNS[at]] + weight * lengthwise;
    }
    this.weight += weight;
    this.#reaches += weight * along;
    this.#squaredWeight += weight * weight;
  }

  /** The beacon as it was, if the rays say nothing. */
  refit(beacon: Beacon, strength: number): Beacon {
    const rays = this.weight ** 2 / this.#squaredWeight;
    const prior = (at: number): number => (ROWS[at] === COLUMNS[at] ? PRIOR_RAYS * PRIOR_VARIANCE : 0);
    const shape = this.#scatter.map((sum, at) => ((rays * sum) / this.weight + prior(at)) / (rays + PRIOR_RAYS));
    // The point nearest to all the rays.
    const root = inverted(squareRoot(this.#across));
    const [x, y, z] = times(root, [this.#misses[0], this.#misses[1], this.#misses[2]]);
    const m = beacon.ownFromWorld;
    const own: Vec3 = [root[0] * x, root[1] * x + root[3] * y, root[2] * x + root[4] * y + root[5] * z];
    const step = times(
      inverted(m),
      scale(own, Math.min(1, (LONGEST_STEP * this.#reaches) / this.weight / length(own))),
    );
    const u = inverted(squareRoot(shape));
    const [second, third] = [times(u, [m[1], m[3], 0]), times(u, [m[2], m[4], m[5]])];
    const ownFromWorld: Triangle = [u[0] * m[0], second[0], third[0], second[1], third[1], third[2]];
    const centre = beacon.centre.map((value, axis) => value + step[axis]) as Vec3;
    return [...centre, ...ownFromWorld, strength].every(Number.isFinite) ? { centre, ownFromWorld, strength } : beacon;
  }
}
