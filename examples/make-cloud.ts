// Writes a cumulus cloud, two units wide, for cloud.json: `npx tsx examples/make-cloud.ts [voxels a side] [file]`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { leavesOf, writeVdb } from './write-vdb.ts';

const [, , sideText = '192', output = fileURLToPath(new URL('cloud.vdb', import.meta.url))] = process.argv;
const side = 16 * Math.ceil(Number(sideText) / 16);

/** Each one's centre and radius. */
const PUFFS = [
  [0, -0.25, 0, 0.5],
  [-0.5, -0.42, 0.1, 0.33],
  [0.52, -0.38, -0.05, 0.33],
  [0.12, 0.2, -0.1, 0.38],
  [-0.25, 0.02, 0.05, 0.3],
  [0.15, -0.42, 0.48, 0.3],
  [-0.1, -0.38, -0.5, 0.32],
  [0.05, 0.55, -0.1, 0.24],
];
const BASE = -0.62;
const ROUGHNESS = 0.13;

function random(x: number, y: number, z: number): number {
  const bits = Math.imul(x, 0x2c1b3c6d) ^ Math.imul(y, 0x297a2d39) ^ Math.imul(z, 0x1b873593);
  return (Math.imul(bits ^ (bits >>> 15), 0x7feb352d) >>> 8) / 2 ** 23 - 1;
}

const between = (a: number, b: number, t: number): number => a + t * t * (3 - 2 * t) * (b - a);

function alongX(x: number, j: number, k: number): number {
  const i = Math.floor(x);
  return between(random(i, j, k), random(i + 1, j, k), x - i);
}

/** Smooth, from -1 to 1. */
function noise(x: number, y: number, z: number): number {
  const j = Math.floor(y);
  const k = Math.floor(z);
  const near = between(alongX(x, j, k), alongX(x, j + 1, k), y - j);
  return between(near, between(alongX(x, j, k + 1), alongX(x, j + 1, k + 1), y - j), z - k);
}

function densityAt(x: number, y: number, z: number): number {
  let depth = -1;
  for (const puff of PUFFS)
    depth = Math.max(depth, puff[3] - Math.sqrt((x - puff[0]) ** 2 + (y - puff[1]) ** 2 + (z - puff[2]) ** 2));
  depth = Math.min(depth, 1.5 * (y - BASE));
  if (depth < -1.3 * ROUGHNESS) return 0;
  // Folded noise has round crests and sharp valleys, as billows do.
  for (let octave = 1; octave <= 8; octave *= 2) {
    const [u, v, w] = [0.8 * x + 0.6 * y, 0.48 * x - 0.64 * y + 0.6 * z, 0.36 * x - 0.48 * y - 0.8 * z];
    depth +=
      (ROUGHNESS / octave ** 0.85) * (Math.abs(noise(5.3 * octave * u, 5.3 * octave * v, 5.3 * octave * w)) - 0.35);
  }
  return Math.max(Math.min(depth / 0.03, 1), 0) * (0.85 + 0.15 * noise(4 * x, 4 * y, 4 * z));
}

const [half, voxelSize] = [side / 2, 2 / side];
const leaves = leavesOf([-half, -half, -half], [half, half, half], (i, j, k) =>
  densityAt(i * voxelSize, j * voxelSize, k * voxelSize),
);
writeFileSync(output, await writeVdb([{ name: 'density', leaves, voxelSize }], { compression: 'blosc', half: true }));
