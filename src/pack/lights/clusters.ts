import type { Bounds } from '../../scene/bounds.ts';
import type { Vec3 } from '../../scene/scene.ts';

/** A light, or a group of them, as the tree sees it. */
export interface Glow extends Bounds {
  /** The centre of its power. */
  centre: Vec3;
  /** Its intensity is about `power * (sqrt(t * t + spreadOf(axis)) + oneSided * t)`, where t is axis . direction. */
  power: number;
  /** The mean normal: of length 1 for a flat light, and 0 for one that shines alike in all directions. */
  axis: Vec3;
  oneSided: number;
  /** No light leaves further than this from the axis. Only spots have less than pi. */
  coneRadians: number;
}

/** With it, a light without an axis has half its power as its intensity: what a sphere of one-sided triangles has. */
export function spreadOf(axisLengthSquared: number): number {
  return Math.max(0, 1 - axisLengthSquared) / 4;
}

/** A run of a `GlowList`'s order. */
export interface Cluster extends Glow {
  start: number;
  end: number;
  /** The mean and the variance, by power, of the centres' and then the axes' coordinates. */
  means: number[];
  variances: number[];
}

const [CENTRE, AXIS, MIN, MAX, POWER, ONE_SIDED, CONE, STRIDE] = [0, 3, 6, 9, 12, 13, 14, 15];

/** Many glows in one array, with an order that the tree's builder rearranges. */
export class GlowList {
  count = 0;
  readonly order: Uint32Array;
  /** What the tree's leaf for each glow links to. */
  readonly links: Uint32Array;
  private readonly values: Float32Array;

  constructor(capacity: number) {
    this.order = new Uint32Array(capacity);
    this.links = new Uint32Array(capacity);
    this.values = new Float32Array(STRIDE * capacity);
  }

  /** Gives its index, or -1 if it has no power and is left out. */
  add(glow: Glow, link: number): number {
    if (!(Math.fround(glow.power) > 0)) return -1;
    const { values } = this;
    const at = STRIDE * this.count;
    for (let axis = 0; axis < 3; axis++) {
      values[at + CENTRE + axis] = glow.centre[axis];
      values[at + AXIS + axis] = glow.axis[axis];
      values[at + MIN + axis] = glow.min[axis];
      values[at + MAX + axis] = glow.max[axis];
    }
    values[at + POWER] = Math.min(glow.power, 1e30);
    values[at + ONE_SIDED] = glow.oneSided;
    values[at + CONE] = glow.coneRadians;
    this.order[this.count] = this.count;
    this.links[this.count] = link;
    return this.count++;
  }

  cluster(start: number, end: number): Cluster {
    const { values, order } = this;
    const min: Vec3 = [Infinity, Infinity, Infinity];
    const max: Vec3 = [-Infinity, -Infinity, -Infinity];
    const axis: Vec3 = [0.0, 0.0, 0.0];
    const means = [0, 0, 0, 0, 0, 0];
    const variances = [0, 0, 0, 0, 0, 0];
    let power = 0;
    let oneSided = 0;
    let onlySpots = true;
    for (let place = start; place < end; place++) {
      const at = STRIDE * order[place];
      const weight = values[at + POWER];
      power += weight;
      oneSided += weight * values[at + ONE_SIDED];
      onlySpots &&= values[at + CONE] < 3;
      for (let key = 0; key < 6; key++) {
        means[key] += weight * values[at + key];
        variances[key] += weight * values[at + key] * values[at + key];
      }
      // A two-sided light's normal may point either way.
      const agreement = axis[0] * values[at + AXIS] + axis[1] * values[at + AXIS + 1] + axis[2] * values[at + AXIS + 2];
      const signed = agreement < 0 && values[at + ONE_SIDED] === 0 ? -weight : weight;
      for (let k = 0; k < 3; k++) {
        axis[k] += signed * values[at + AXIS + k];
        if (values[at + MIN + k] < min[k]) min[k] = values[at + MIN + k];
        if (values[at + MAX + k] > max[k]) max[k] = values[at + MAX + k];
      }
    }
    for (let key = 0; key < 6; key++) {
      means[key] /= power;
      variances[key] = Math.max(0, variances[key] / power - means[key] * means[key]);
    }
    for (let k = 0; k < 3; k++) axis[k] /= power;
    const centre: Vec3 = [means[0], means[1], means[2]];
    const coneRadians = onlySpots ? this.coneAround(axis, start, end) : Math.PI;
    return { start, end, min, max, centre, power, axis, oneSided: oneSided / power, coneRadians, means, variances };
  }

  private coneAround([x, y, z]: Vec3, start: number, end: number): number {
    let cone = 0;
    for (let place = start; place < end; place++) {
      const at = STRIDE * this.order[place];
      const [a, b, c] = this.values.subarray(at + AXIS);
      const apart = Math.atan2(Math.hypot(y * c - z * b, z * a - x * c, x * b - y * a), x * a + y * b + z * c);
      cone = Math.max(cone, apart + this.values[at + CONE]);
    }
    return Math.min(cone, Math.PI);
  }

  /** Moves the glows whose coordinate `key` is below the cluster's mean to its front, and gives the end of those. */
  partition({ start, end, means }: Cluster, key: number): number {
    const { values, order } = this;
    let middle = start;
    for (let place = start; place < end; place++) {
      const glow = order[place];
      if (values[STRIDE * glow + key] >= means[key]) continue;
      order[place] = order[middle];
      order[middle++] = glow;
    }
    return middle;
  }
}
