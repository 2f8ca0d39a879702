// The keys of animation curves, in the layouts of versions 7 and 6.
import type { CurveKey } from '../shared/animated-number.ts';
import { clamp } from '../shared/numbers.ts';
import { child, type FbxRecord, numbersIn } from './record.ts';

interface StoredKey {
  seconds: number;
  value: number;
  shape: 'hold' | 'jump' | 'line' | 'cubic';
  /** Per second, on leaving this key and on reaching the next. Without them, they follow from the keys around. */
  slopes?: number[];
  /** How far the two handles reach, as shares of the segment. */
  weights?: number[];
}

const FLAGS = { hold: 0x2, cubic: 0x8, jump: 0x100, given: 0x400, leaveWeight: 0x1000000, arriveWeight: 0x2000000 };
const THIRD = 1 / 3;

/** Along the neighbours, but level at the ends and at a peak. */
function slopeAt(keys: StoredKey[], at: number): number {
  const [before, { value }, after] = [keys[at - 1], keys[at], keys[at + 1]];
  if (!before || !after || (value - before.value) * (after.value - value) <= 0) return 0;
  return (after.value - before.value) / (after.seconds - before.seconds);
}

function curveOf(stored: StoredKey[]): CurveKey[] {
  const keys = stored.filter(({ seconds, value }) => Math.abs(seconds) < 1e9 && Math.abs(value) < 1e30);
  return keys.map(({ seconds, value, shape, slopes, weights = [THIRD, THIRD] }, at): CurveKey => {
    const to = keys[at + 1];
    if (shape !== 'cubic' || !to) return { seconds, value, next: shape === 'cubic' ? 'hold' : shape };
    const [leave, arrive] = slopes ?? [slopeAt(keys, at), slopeAt(keys, at + 1)];
    const [near, far] = weights.map((weight) => clamp(weight));
    const span = to.seconds - seconds;
    const [first, second] = [value + leave * near * span, to.value - arrive * far * span];
    return { seconds, value, next: Number.isFinite(first + second) ? [near, first, 1 - far, second] : 'line' };
  });
}

/** Runs of keys share their flags and four words: two slopes, two 16-bit weights, and velocities. */
export function readCurve(curve: FbxRecord, ticksPerSecond: number): CurveKey[] {
  const [times = [], values = [], flags = [], runs = [], given = []] = [
    'KeyTime',
    'KeyValueFloat',
    'KeyAttrFlags',
    'KeyAttrRefCount',
    'KeyAttrDataFloat',
  ].map((name) => numbersIn(curve, name));
  // The text encoding mostly writes the bits of those words, as integers.
  const isBits = given instanceof Float64Array && given.every(Number.isInteger);
  const floats = isBits ? new Float32Array(new Int32Array(given).buffer) : new Float32Array(given);
  const halves = new Uint16Array(floats.buffer);
  const keys: StoredKey[] = [];
  for (let at = 0, run = 0, runEnd = runs[0]; at < times.length; at++) {
    while (at >= runEnd) runEnd += runs[++run];
    const has = (flag: keyof typeof FLAGS): boolean => (flags[run] & FLAGS[flag]) !== 0;
    const shape = has('cubic') ? 'cubic' : has('hold') ? (has('jump') ? 'jump' : 'hold') : 'line';
    const key: StoredKey = { seconds: times[at] / ticksPerSecond, value: values[at], shape };
    keys.push(key);
    if (shape !== 'cubic') continue;
    if (has('given')) key.slopes = [floats[4 * run], floats[4 * run + 1]];
    key.weights = [
      has('leaveWeight') ? halves[8 * run + 4] / 9999 : THIRD,
      has('arriveWeight') ? halves[8 * run + 5] / 9999 : THIRD,
    ];
  }
  return curveOf(keys);
}

/** Version 6 has one list: a time, a value, a capital letter for the shape, and then small letters with numbers. */
export function readOldCurve(channel: FbxRecord, ticksPerSecond: number): CurveKey[] {
  const items = child(channel, 'Key')?.values ?? [];
  const marks = [...items.keys()].filter((at) => items[at] === 'U' || items[at] === 'L' || items[at] === 'C');
  const keys = marks.map((mark, index): StoredKey => {
    const key = { seconds: Number(items[mark - 2]) / ticksPerSecond, value: Number(items[mark - 1]) };
    const [mode, leave, arrive, weighting, first, second] = items.slice(
      mark + 1,
      Math.min(mark + 7, (marks[index + 1] ?? Infinity) - 2),
    );
    if (items[mark] !== 'U') return { ...key, shape: items[mark] === 'L' ? 'line' : mode === 'n' ? 'jump' : 'hold' };
    if (mode !== 's' && mode !== 'b') return { ...key, shape: 'cubic' };
    const weights = [
      weighting === 'a' || weighting === 'r' ? first : THIRD,
      weighting === 'a' ? second : weighting === 'l' ? first : THIRD,
    ];
    return { ...key, shape: 'cubic', slopes: [leave, arrive].map(Number), weights: weights.map(Number) };
  });
  const still = numbersIn(channel, 'Default')?.[0];
  return curveOf(keys.length > 0 || still === undefined ? keys : [{ seconds: 0, value: still, shape: 'hold' }]);
}
