// A graph's noises on the host. kernels/graph/noise.wesl says where they come from.
import type { Lanes } from './arithmetic.ts';
import type { NoiseKind } from './graph.ts';

export const MOST_OCTAVES = 24;

/** From Ken Perlin's "Improving Noise", 2002. */
export const PERLIN_PERMUTATION = [
  151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240, 21,
  10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88, 237, 149,
  56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83, 111, 229,
  122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216, 80, 73, 209,
  76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186, 3, 64, 52, 217,
  226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17, 182, 189, 28, 42,
  223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129, 22, 39, 253, 19, 98,
  108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238, 210, 144, 12, 191, 179,
  162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184, 84, 204, 176, 115, 121, 50,
  45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195, 78, 66, 215, 61, 156, 180,
];

const MIX_TURNS = [4, 6, 8, 16, 19, 4];
const FINAL_TURNS = [14, 11, 25, 16, 4, 14, 24];

const turn = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** Bob Jenkins's lookup3, of the first `count` numbers. */
function hash(count: number, x: number, y: number, z = 0, w = 0): number {
  const seed = 0xdeadbeef + 4 * count + 13;
  let a = (seed + x) | 0;
  let b = (seed + y) | 0;
  let c = (seed + z) | 0;
  // Each step changes one word, and the names move on by one.
  for (let step = 0; count === 4 && step < 6; step++) {
    const changed = (a - c) ^ turn(c, MIX_TURNS[step]);
    a = b;
    b = (b + c) | 0;
    c = changed;
  }
  a = (a + w) | 0;
  for (let step = 0; step < 7; step++) {
    const changed = ((c ^ b) - turn(b, FINAL_TURNS[step])) | 0;
    c = a;
    a = b;
    b = changed;
  }
  return b >>> 0;
}

const signed = (bits: number, u: number, v: number): number => (bits & 1 ? -u : u) + (bits & 2 ? -v : v);
const fade = (t: number): number => t * t * t * (t * (t * 6 - 15) + 10);
const permute = (index: number): number => PERLIN_PERMUTATION[index & 255];

function gradient({ dimensions, isPbrt }: NoiseKind, bits: number, x: number, y: number, z: number): number {
  if (dimensions === 2) return 0.6616 * (bits & 4 ? signed(bits, y, 2 * x) : signed(bits, x, 2 * y));
  const h = bits & 15;
  if (isPbrt) return signed(h, h < 8 || h >> 1 === 6 ? x : y, h < 4 || h >> 1 === 6 ? y : z);
  return 0.982 * signed(h, h < 8 ? x : y, h < 4 ? y : h === 12 || h === 14 ? x : z);
}

function octave(kind: NoiseKind, channel: number, x: number, y: number, z: number): number {
  let sum = 0;
  for (let corner = 0; corner < 1 << kind.dimensions; corner++) {
    const i = Math.floor(x) + (corner & 1);
    const j = Math.floor(y) + ((corner >> 1) & 1);
    const k = Math.floor(z) + (corner >> 2);
    const bits = kind.isPbrt ? permute(permute(permute(i) + j) + k) : hash(kind.dimensions, i, j, k) >>> (8 * channel);
    const weight = fade(1 - Math.abs(x - i)) * fade(1 - Math.abs(y - j)) * fade(1 - Math.abs(z - k));
    sum += weight * gradient(kind, bits, x - i, y - j, z - k);
  }
  return kind.isTurbulent ? Math.abs(sum) : sum;
}

function cellValue(dimensions: number, channel: number | undefined, x: number, y: number, z: number): number {
  if (channel === undefined) return hash(dimensions, x, y, z) / 0xffffffff;
  return (dimensions === 2 ? hash(3, x, y, channel) : hash(4, x, y, z, channel)) / 0xffffffff;
}

type Noise = (kind: NoiseKind, point: number[], shape: number[]) => number[];

const channelsOf = ({ isVector }: NoiseKind): number[] => (isVector ? [0, 1, 2] : [0]);

const NOISES: Record<'perlin' | 'cell' | 'worley', Noise> = {
  perlin: (kind, [x, y, z], [octaves, lacunarity, gain]) =>
    channelsOf(kind).map((channel) => {
      let sum = 0;
      for (let level = 0, size = 1; level + 1 <= Math.min(octaves, MOST_OCTAVES); level++, size *= lacunarity) {
        sum += gain ** level * octave(kind, channel, x * size, y * size, z * size);
      }
      return sum;
    }),
  cell(kind, point) {
    const [x, y, z] = point.map(Math.floor);
    return channelsOf(kind).map((channel) => cellValue(kind.dimensions, kind.isVector ? channel : undefined, x, y, z));
  },
  worley({ dimensions, givesPoint }, [x, y, z], [jitter]) {
    let [first, second, third] = [Infinity, Infinity, Infinity];
    let nearest: number[] = [];
    for (let index = 0; index < 3 ** dimensions; index++) {
      const i = Math.floor(x) + (index % 3) - 1;
      const j = Math.floor(y) + (Math.floor(index / 3) % 3) - 1;
      const k = dimensions === 3 ? Math.floor(z) + Math.floor(index / 9) - 1 : 0;
      // Most cells are too far along their first axes to need the others hashed.
      const dx = i + 0.5 + jitter * (cellValue(dimensions, 0, i, j, k) - 0.5) - x;
      if (dx * dx >= third) continue;
      const dy = j + 0.5 + jitter * (cellValue(dimensions, 1, i, j, k) - 0.5) - y;
      if (dx * dx + dy * dy >= third) continue;
      const dz = dimensions === 3 ? k + 0.5 + jitter * (cellValue(3, 2, i, j, k) - 0.5) - z : 0;
      const squared = dx * dx + dy * dy + dz * dz;
      if (squared < first) nearest = [x + dx, y + dy, z + dz];
      third = Math.min(third, Math.max(second, squared));
      second = Math.min(second, Math.max(first, squared));
      first = Math.min(first, squared);
    }
    return givesPoint ? nearest : [first, second, third].map(Math.sqrt);
  },
};

/** Fills the first `length` lanes of `out`. */
export function sampleNoise(
  op: keyof typeof NOISES,
  kind: NoiseKind,
  out: Lanes,
  length: number,
  [p, s]: Lanes[],
): void {
  for (let at = 0; at < length; at += 4) {
    const point = [p[at], p[at + 1], kind.dimensions === 3 ? p[at + 2] : 0];
    const values = NOISES[op](kind, point, [s[at], s[at + 1], s[at + 2]]);
    for (let lane = 0; lane < 4; lane++) out[at + lane] = values[Math.min(lane, values.length - 1)];
  }
}
