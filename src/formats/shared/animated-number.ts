// One animated number, as modelling tools store it: Bézier segments whose handles reach in time as well as in value.

export interface CurveKey {
  seconds: number;
  value: number;
  /** How the curve goes on to the next key: holding this value, holding the next one, straight, or by handles. */
  next: 'hold' | 'jump' | 'line' | Handles;
}

/** The two inner control points of a segment: as shares of its duration from its start, and as values. */
export type Handles = [share: number, value: number, share: number, value: number];

function bezier(a: number, b: number, c: number, d: number, t: number): number {
  const s = 1 - t;
  return s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d;
}

/** Holds the first and last keys outside their span. `keys` is not empty, and rises in time. */
export function sampleCurve(keys: CurveKey[], seconds: number): number {
  // Times that were stored in single precision or in ticks must still land on their keys.
  const late = seconds + 1e-6;
  let low = 0;
  for (let high = keys.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (keys[middle].seconds <= late) low = middle;
    else high = middle;
  }
  const [from, to] = [keys[low], keys[low + 1]];
  if (!to || seconds <= from.seconds + 1e-9 || from.next === 'hold') return from.value;
  if (from.next === 'jump') return to.value;
  const share = (seconds - from.seconds) / (to.seconds - from.seconds);
  if (from.next === 'line') return from.value + share * (to.value - from.value);
  const [leaveShare, leaveValue, arriveShare, arriveValue] = from.next;
  let t = 0.5;
  for (let step = 0.25; step > 1e-10; step /= 2) t += bezier(0, leaveShare, arriveShare, 1, t) < share ? step : -step;
  // Measured from the first value, so that a curve that holds still gives exactly that.
  return from.value + bezier(0, leaveValue - from.value, arriveValue - from.value, to.value - from.value, t);
}
