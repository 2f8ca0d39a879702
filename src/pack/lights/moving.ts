// Lights that move while the shutter is open.
import { add, scale } from '../../scene/matrix.ts';
import type { Lamp, Vec3 } from '../../scene/scene.ts';
import type { Glow } from './clusters.ts';

/** One light for the tree, which stands for all its keys. It may shine anywhere, from anywhere on its way. */
export function sweptGlow(keys: Glow[]): Glow {
  if (keys.length === 1) return keys[0];
  const corner = (side: 'min' | 'max'): Vec3 =>
    [0, 1, 2].map((axis) => Math[side](...keys.map((key) => key[side][axis]))) as Vec3;
  return {
    min: corner('min'),
    max: corner('max'),
    centre: scale(keys.map(({ centre }) => centre).reduce(add), 1 / keys.length),
    power: keys.reduce((sum, { power }) => sum + power, 0) / keys.length,
    axis: [0, 0, 0],
    oneSided: 0,
    coneRadians: Math.PI,
  };
}

function blend<Value>(a: Value, b: Value, share: number): Value {
  if (typeof a === 'number' && typeof b === 'number') return (a + share * (b - a)) as Value;
  return Array.isArray(a) && Array.isArray(b) ? (a.map((item, at) => blend(item, b[at], share)) as Value) : a;
}

function lampAt(lamp: Lamp, time: number): Lamp {
  if (!lamp.motion) return lamp;
  const place = time * (lamp.motion.length - 1);
  const [before, after] = [lamp.motion[Math.floor(place)], lamp.motion[Math.ceil(place)]];
  const fields = Object.entries(before).map(([name, value]) => [
    name,
    blend(value, after[name as keyof Lamp], place % 1),
  ]);
  return Object.fromEntries(fields);
}

/** All the lamps, at each key of the one that has most. */
export function lampsAtKeys(lamps: Lamp[]): Lamp[][] {
  const count = lamps.reduce((most, { motion }) => Math.max(most, motion?.length ?? 1), 1);
  return Array.from({ length: count }, (_, key) => lamps.map((lamp) => lampAt(lamp, key / (count - 1))));
}
