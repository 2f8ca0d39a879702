// Which samples share a set of photons, how many it has and how fine its cells are. All follow from the sample's index,
// the picture and the kind of device, so any split of the work makes the same sets.
import type { DeviceInfo } from '../../devices/device.ts';
import { CELL_WORDS, PhotonSet } from '../../kernels/generated/layouts.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { Casters } from './casters.ts';
import type { PathLog } from './pilot.ts';

/** A thread's table should stay near its cache. A GPU needs long ranges, since each set drains its pool twice. */
const LIMITS = {
  cpu: { leastPhotons: 2 ** 12, mostPhotons: 3 * 2 ** 17, longestPaths: 0 },
  gpu: { leastPhotons: 2 ** 19, mostPhotons: 3 * 2 ** 19, longestPaths: 2 ** 26 },
};
/** For each camera path in the part of the picture that has caustics. */
const PHOTONS_PER_PATH = 0.5;
const LEAST_COVERAGE = 0.1;
const FIRST_SET_END = 4;
/** In the first set, cells are from half as wide as this to as wide. They shrink with the sixth root of the samples. */
const CELL_PIXELS = 1.5;
/** Cells grow to hold the photons of a vast caster, but no further. */
const WIDEST_CELL_PIXELS = 8;
const UNITS_PER_PHOTON = 1024;

const BLOCKS_ACROSS = 16;
/** Photons pay if they bring the first share of the light in two blocks of the picture, or the second in all of it. */
const STRIKING_SHARE = 0.22;
const LEAST_MEAN_SHARE = 0.05;
/** And if one block has this share, and so many times the mean: a small caustic, in a shadow that would be black. */
const DISTINCT = { share: 0.06, contrast: 15 };
/** On the shadow floor no number of samples would make up for them. */
const FLOOR_EMPHASIS = 3;
/** A block has caustics from this share on. */
const NOTICEABLE_SHARE = 0.04;

export interface SetPlan {
  /** Its first sample, which names it, and the one after its last. */
  start: number;
  end: number;
  photons: number;
  cellPixels: number;
}

export const PILOT_SET: SetPlan = { start: 0, end: 0, photons: 2 ** 14, cellPixels: 2 };

/** Sets start at sample 1, and double in length until they have the most photons. */
export function setAt(sample: number, pixels: number, coverage: number, { kind, software }: DeviceInfo): SetPlan {
  const { leastPhotons, mostPhotons, longestPaths } = LIMITS[software ? 'cpu' : kind];
  const perSample = PHOTONS_PER_PATH * pixels * Math.max(coverage, LEAST_COVERAGE);
  const longest = 2 ** Math.max(Math.round(Math.log2(Math.max(mostPhotons / perSample, longestPaths / pixels))), 0);
  const length = Math.min(longest, Math.max(FIRST_SET_END, 2 ** (31 - Math.clz32(sample))));
  const start = sample - (sample % length);
  return {
    start: Math.max(start, 1),
    end: start + length,
    photons: Math.min(Math.max(Math.round(perSample * length), leastPhotons), mostPhotons),
    cellPixels: CELL_PIXELS * Math.min(1, (FIRST_SET_END / start) ** (1 / 6)),
  };
}

const slotsFor = (photons: number): number => 2 ** Math.ceil(Math.log2(photons / 0.75));
export const cellBytesFor = (photons: number): number => 4 * CELL_WORDS * slotsFor(photons);

/** A pixel is `size + slope * distance` wide; one of the two is 0. */
export interface Footprint {
  eyeWorld: Vec3;
  size: number;
  slope: number;
}

export function encodeSet(
  plan: SetPlan,
  pixel: Footprint,
  casters: Casters,
  typicalRadiance: number,
  seed: number,
): Uint32Array {
  const { start, photons, cellPixels } = plan;
  // Each set has its own grid, so that cells leave no mark.
  const [x, y, z, octave] = [2, 3, 5, 7].map((prime) => ((start + 1 + 0.37 * (seed % 65_521)) * Math.sqrt(prime)) % 1);
  const casterPixel = pixel.size + pixel.slope * casters.distance;
  const spacing = Math.min(0.5 * Math.sqrt(casters.area / photons), WIDEST_CELL_PIXELS * casterPixel);
  const leastCellSize = Math.max(spacing, cellPixels * (pixel.size || casterPixel / 16)) / 2 ** octave;
  return encodeStruct(PhotonSet, {
    eyeWorld: pixel.eyeWorld,
    gridOrigin: [x, y, z].map((share, axis) => pixel.eyeWorld[axis] + 64 * casterPixel * share),
    leastCellSize,
    cellSlope: Math.min(cellPixels * pixel.slope, 0.1),
    unitsPerLumen: (UNITS_PER_PHOTON * photons) / (4 * Math.PI * typicalRadiance * casters.area),
    slotMask: slotsFor(photons) - 1,
  });
}

/** From the same pilot without photons and with them: the share of each block's light that they bring. */
export function causticShares(plain: PathLog, gathered: PathLog): Float64Array {
  const means = (value: (path: number) => number): Float64Array => plain.blockMeans(BLOCKS_ACROSS, value);
  const light = means((path) => gathered.brightness(path));
  const caustic = means((path) => gathered.brightness(path) - plain.brightness(path));
  const floorLight = means(plain.floorLight);
  const floorCaustic = means((path) => plain.floorBlocked(path) - gathered.floorBlocked(path));
  const dim = 0.1 * light.toSorted()[Math.floor(0.75 * light.length)];
  return light.map((level, at) =>
    Math.max(
      caustic[at] / (level + dim) || 0,
      FLOOR_EMPHASIS * (floorCaustic[at] / (floorLight[at] + floorCaustic[at]) || 0),
    ),
  );
}

const meanOf = (shares: Float64Array): number => shares.reduce((sum, share) => sum + share) / shares.length;
const blocksAbove = (shares: Float64Array, least: number): number => shares.filter((share) => share > least).length;

const standsOut = (shares: Float64Array, mean: number): boolean =>
  blocksAbove(shares, STRIKING_SHARE) >= 2 ||
  blocksAbove(shares, Math.max(DISTINCT.share, DISTINCT.contrast * mean)) > 0;

/** The share of the picture with caustics, or 0 if they do not pay. */
export function causticCoverage(shares: Float64Array): number {
  const mean = meanOf(shares);
  return mean > LEAST_MEAN_SHARE || standsOut(shares, mean) ? blocksAbove(shares, NOTICEABLE_SHARE) / shares.length : 0;
}

/**
 * Whether single photons made the blocks stand out, so that other photons, whose shares `again` gives, light other blocks.
 * Such caustics are faint, and their fireflies only matter once the rest of the picture is clean.
 */
export async function areFaint(shares: Float64Array, again: () => Promise<Float64Array>): Promise<boolean> {
  const mean = meanOf(shares);
  if (mean > LEAST_MEAN_SHARE) return false;
  const inBoth = (await again()).map((share, at) => Math.min(share, shares[at]));
  return !standsOut(inBoth, mean);
}

/** The first sample that gathers faint caustics. A GPU's photons cost too little to wait for. */
export const firstFaintSample = ({ kind, software }: DeviceInfo): number => (kind === 'cpu' || software ? 256 : 1);
