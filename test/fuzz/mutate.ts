// Seeded changes to JSON and to bytes. Each gives a description of what it did.

const NUMBERS = [
  0,
  -1,
  1,
  2,
  3,
  0.5,
  255,
  65_536,
  2 ** 31,
  2 ** 32,
  1e-7,
  1e-20,
  1e-45,
  1e-320,
  1e7,
  1e17,
  1e30,
  1e39,
  1e300,
];
const OTHERS = [
  undefined,
  null,
  true,
  false,
  '',
  'x',
  '0',
  'all',
  'constructor',
  '__proto__',
  '%',
  [],
  [0],
  [[]],
  [null],
  {},
];
const FLOATS = [Number.NaN, Infinity, -Infinity, 0, -1, 1e-40, 1e-20, 1e10, 1e25, 3e38, -3e38];

export const pick = (random, choices) => choices[Math.floor(random() * choices.length)];

function placesIn(owner, path = '') {
  return Object.entries(owner).flatMap(([key, value]) => [
    { owner, key, path: `${path}/${key}` },
    ...(value && typeof value === 'object' ? placesIn(value, `${path}/${key}`) : []),
  ]);
}

const anyNumber = (random) => pick(random, NUMBERS) * (random() < 0.2 ? -1 : 1);

/** Mostly of the old value's own kind, which gets past the first checks. */
function replacement(random, { owner, key }, places) {
  const old = owner[key];
  const roll = random();
  if (roll < 0.25) return structuredClone(pick(random, OTHERS));
  if (roll < 0.45) {
    const isAlike = (other) =>
      other.key === key || (typeof old === 'string' && typeof other.owner[other.key] === 'string');
    const other = pick(random, roll < 0.3 ? places : places.filter(isAlike));
    return structuredClone(other.owner[other.key]);
  }
  if (typeof old === 'number') return roll < 0.6 ? old + pick(random, [-1, 1, 4]) : anyNumber(random);
  if (typeof old === 'boolean') return !old;
  if (typeof old === 'string') return old.slice(0, random() * old.length);
  if (!Array.isArray(old)) return undefined;
  if (roll < 0.7 && old.every(Number.isFinite)) return Array(old.length).fill(anyNumber(random));
  return structuredClone(pick(random, [old.slice(1), old.toReversed(), [...old, ...old]]));
}

export function mutateJson(random, json) {
  const places = placesIn(json);
  const place = pick(random, places);
  const value = replacement(random, place, places);
  place.owner[place.key] = value;
  return `${place.path} = ${String(JSON.stringify(value)).slice(0, 80)}`;
}

/** Changes a Buffer in place. */
export function mutateBytes(random, bytes) {
  const at = Math.floor(random() * (bytes.length - 3));
  if (random() < 0.5) {
    bytes[at] = pick(random, [0, 255, bytes[at] ^ (1 << (8 * random())), 256 * random()]);
    return `byte ${at} = ${bytes[at]}`;
  }
  bytes.writeFloatLE(pick(random, FLOATS), at & ~3);
  return `float at ${at & ~3} = ${bytes.readFloatLE(at & ~3)}`;
}

/** One change mostly, and up to three. */
export function several(random, change) {
  return Array.from({ length: pick(random, [1, 1, 2, 3]) }, change).join('; ');
}
