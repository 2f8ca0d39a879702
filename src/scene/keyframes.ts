// The value of an animated property between its keys.

export interface Keyframes {
  interpolation: 'step' | 'linear' | 'cubic';
  /** Not empty, and never falling. */
  timesSeconds: Float32Array;
  /** As many numbers for each key. A cubic spline has an in-tangent, a value and an out-tangent, per second. */
  values: Float32Array | Float64Array;
  /** The values are quaternions, which go along the shorter arc. They may come out not quite of unit length. */
  isRotation?: boolean;
}

/** The weights of two unit quaternions along the shorter arc between them. */
function slerpWeights(a: number[], b: number[], t: number): [number, number] {
  const cos = a.reduce((sum, value, at) => sum + value * b[at], 0);
  const sign = cos < 0 ? -1 : 1;
  const angle = Math.acos(Math.min(sign * cos, 1));
  if (angle < 1e-4) return [1 - t, sign * t];
  return [Math.sin((1 - t) * angle) / Math.sin(angle), (sign * Math.sin(t * angle)) / Math.sin(angle)];
}

/** Holds the first and last keys outside their span. */
export function sampleKeys({ timesSeconds, values, interpolation, isRotation }: Keyframes, seconds: number): number[] {
  const cubic = interpolation === 'cubic';
  const size = values.length / timesSeconds.length / (cubic ? 3 : 1);
  const element = (index: number): number[] => Array.from(values.subarray(index * size, (index + 1) * size));
  // Key times are single precision, so 0.1 must be rounded the same way to land on its key.
  const rounded = Math.fround(seconds);
  const key = Math.max(
    timesSeconds.findLastIndex((time) => time <= rounded),
    0,
  );
  const from = element(cubic ? 3 * key + 1 : key);
  if (interpolation === 'step' || key === timesSeconds.length - 1 || rounded <= timesSeconds[key]) return from;
  const span = timesSeconds[key + 1] - timesSeconds[key];
  const t = (seconds - timesSeconds[key]) / span;
  const to = element(cubic ? 3 * key + 4 : key + 1);
  if (cubic) {
    const [leaving, arriving] = [element(3 * key + 2), element(3 * key + 3)];
    const eased = t * t * (3 - 2 * t);
    return from.map(
      (value, at) => value + eased * (to[at] - value) + span * t * (1 - t) * ((1 - t) * leaving[at] - t * arriving[at]),
    );
  }
  // A value that holds still must come out exactly, or its mesh would be rebuilt for nothing.
  if (from.every((value, at) => value === to[at])) return from;
  const [fromWeight, toWeight] = isRotation ? slerpWeights(from, to, t) : [1 - t, t];
  return from.map((value, at) => fromWeight * value + toWeight * to[at]);
}
