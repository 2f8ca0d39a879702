// The launch plan: how a picture is cut into tiles and ranges of samples, and how many paths are in flight.
// Only `firstNoiseCheck` changes the picture, and it depends on neither memory nor threads.
import type { DeviceInfo } from '../devices/device.ts';
import { MOST_PHASES, NOISE_BLOCK, PATH_BLOCK } from '../kernels/generated/layouts.ts';
import { FIELD_BYTES, type PoolLayout, pathBytes } from '../kernels/paths/layout.ts';
import { InputError } from '../platform/errors.ts';

/** Besides its film record, a pixel has a resolved colour and a place in the pixel list. */
export const PIXEL_BYTES = 16 + 4;
/** Leaves a u32 counter room for every wavefront to reach past the end. */
export const MAX_WORK_ITEMS = 2 ** 30;
/** From here on a GPU hardly waits for the host, and twice the pool is worth its memory. */
export const LONG_PICTURE_PATHS = 2 ** 28;
const MAX_SAMPLES_IN_FLIGHT = 32;
/** In one pass through all phases. An interrupted picture has only some phases of the last. */
const MAX_CYCLE_SAMPLES = 64;
/** The pixel list holds 16 bits for each coordinate. */
const MAX_TILE_SIDE = 32_768;
const MAX_TILE_PIXELS = 2 ** 24;
/** Noise is first measured here, and first judged at the next step. */
const FIRST_NOISE_CHECK = 4;
/** Each check drains the pool, in which time a GPU could trace millions of paths. So a small picture has fewer checks. */
const GPU_PATHS_PER_CHECK = 2 ** 23;
const LATEST_FIRST_CHECK = 32;

export interface PlanRequest {
  width: number;
  height: number;
  samples: number;
  filmWords: number;
  layout: PoolLayout;
  /** For the pools of all wavefronts and the film together. */
  memoryBytes: number;
  /** The device's largest buffer. */
  bufferBytes: number;
  wavefronts: number;
  /** The pool with which one wavefront runs best. */
  bestPoolSize: number;
}

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface LaunchPlan {
  /** Paths in each wavefront: a multiple of the workgroup. */
  poolSize: number;
  tiles: Rectangle[];
  /** The pixels of the largest tile. */
  tilePixels: number;
}

export interface RangeRequest {
  /** The samples that the tile has, and is to have. */
  firstSample: number;
  samples: number;
  pixels: number;
  /** In all wavefronts together. */
  paths: number;
  adaptive: boolean;
  /** From `firstNoiseCheck`. */
  firstCheck?: number;
}

export interface SampleRange {
  firstSample: number;
  sampleCount: number;
  samplesInFlight: number;
  /** The parts of the exposure that are traced one after the other. Default: 1. */
  phases?: number;
  /** Where noise is measured before this range: the sample count of the measurement before, 0 for the first. */
  measuredSamples?: number;
}

const floorTo = (value: number, step: number): number => Math.floor(value / step) * step;
const floorToPower = (value: number): number => 2 ** (31 - Math.clz32(value));
const ceilTo = (value: number, step: number): number => Math.ceil(value / step) * step;

/** Bands of whole rows where they fit, and as even as whole blocks allow. */
function cutIntoTiles(width: number, height: number, maxPixels: number): Rectangle[] {
  const even = (length: number, most: number): number =>
    length <= most ? length : ceilTo(length / Math.ceil(length / floorTo(most, NOISE_BLOCK)), NOISE_BLOCK);
  const tileWidth = even(width, Math.min(MAX_TILE_SIDE, maxPixels / Math.min(height, NOISE_BLOCK)));
  const tileHeight = even(height, Math.min(MAX_TILE_SIDE, maxPixels / tileWidth));
  const tiles: Rectangle[] = [];
  for (let y = 0; y < height; y += tileHeight) {
    for (let x = 0; x < width; x += tileWidth) {
      tiles.push({ x, y, width: Math.min(tileWidth, width - x), height: Math.min(tileHeight, height - y) });
    }
  }
  return tiles;
}

/** A thread's pool stays in its cache; a GPU's keeps every core busy through each launch. */
export function poolSizeFor({ kind, software }: DeviceInfo, picturePaths: number): number {
  if (kind === 'cpu') return 1024;
  if (software) return 2 ** 14;
  return picturePaths >= LONG_PICTURE_PATHS ? 2 ** 22 : 2 ** 21;
}

export function planLaunches(request: PlanRequest): LaunchPlan {
  const { width, height, samples, filmWords, layout, memoryBytes, bufferBytes, wavefronts, bestPoolSize } = request;
  const pixelBytes = 4 * filmWords + PIXEL_BYTES;
  const slotBytes = wavefronts * pathBytes(layout);
  const leastBytes = 2 * Math.max(PATH_BLOCK * slotBytes, NOISE_BLOCK ** 2 * pixelBytes);
  if (memoryBytes < leastBytes) {
    const problem = `${memoryBytes} bytes cannot hold the smallest path pool and film`;
    throw new InputError({ place: '--memory', problem, remedy: `Give at least ${Math.ceil(leastBytes / 2 ** 20)}M` });
  }
  // The film may claim up to half of the budget, and gets whatever the pools leave.
  const poolBytes = memoryBytes - Math.min(memoryBytes / 2, width * height * pixelBytes);
  const fitting = Math.min(bestPoolSize, poolBytes / slotBytes, bufferBytes / (FIELD_BYTES * layout.PATH_FIELDS));
  const poolSize = Math.min(floorTo(fitting, PATH_BLOCK), ceilTo((width * height * samples) / wavefronts, PATH_BLOCK));
  const maxPixels = Math.min(
    MAX_TILE_PIXELS,
    (memoryBytes - poolSize * slotBytes) / pixelBytes,
    bufferBytes / (4 * filmWords),
  );
  const tiles = cutIntoTiles(width, height, Math.floor(maxPixels));
  return { poolSize, tiles, tilePixels: tiles[0].width * tiles[0].height };
}

/** A power of two, for a whole picture. Most of a cut-out is background, where a check has nothing to save. */
export function firstNoiseCheck({ kind, software }: DeviceInfo, picturePixels: number, isCutOut = false): number {
  if (kind === 'cpu' || software) return FIRST_NOISE_CHECK;
  const samples = 2 ** Math.ceil(Math.log2(GPU_PATHS_PER_CHECK / picturePixels));
  return Math.min(Math.max(samples, FIRST_NOISE_CHECK), LATEST_FIRST_CHECK) * (isCutOut ? 2 : 1);
}

/** 4, 8, 16, 24, 32, 48, 64, 96, ...: counts at which the sampler is well stratified. */
function noiseCheckAfter(samples: number, firstCheck: number): number {
  if (samples < firstCheck) return firstCheck;
  const step = Math.max(2 * FIRST_NOISE_CHECK, firstCheck, 2 ** (30 - Math.clz32(samples)));
  return floorTo(samples, step) + step;
}

/** The noise check before the one at `samples`: 0 before the first, and undefined if there is none at `samples`. */
function noiseCheckBefore(samples: number, firstCheck: number): number | undefined {
  let before = 0;
  while (noiseCheckAfter(before, firstCheck) < samples) before = noiseCheckAfter(before, firstCheck);
  return noiseCheckAfter(before, firstCheck) === samples ? before : undefined;
}

/**
 * Early ranges start few samples of a pixel together, so that the whole tile is soon covered. Later ones start many,
 * whose rays are then alike.
 */
export function nextRange(request: RangeRequest): SampleRange {
  const { firstSample, samples, pixels, paths, adaptive, firstCheck = FIRST_NOISE_CHECK } = request;
  const wanted = Math.max(1, firstSample, Math.floor((16 * paths) / pixels));
  const inFlight = floorToPower(Math.min(wanted, MAX_SAMPLES_IN_FLIGHT));
  const sampleCount = Math.min(
    samples - firstSample,
    Math.floor(MAX_WORK_ITEMS / pixels),
    inFlight < MAX_SAMPLES_IN_FLIGHT ? 4 * inFlight : samples,
    adaptive ? noiseCheckAfter(firstSample, firstCheck) - firstSample : samples,
  );
  const measuredSamples = adaptive ? noiseCheckBefore(firstSample, firstCheck) : undefined;
  return { firstSample, sampleCount, samplesInFlight: Math.min(inFlight, sampleCount), measuredSamples };
}

/** The range, or the start of it, as whole cycles through the phases of the exposure. */
export function inPhases(range: SampleRange): SampleRange {
  const cycle = floorToPower(Math.min(range.sampleCount, MAX_CYCLE_SAMPLES));
  const phases = Math.min(cycle, MOST_PHASES);
  return { ...range, sampleCount: floorTo(range.sampleCount, cycle), samplesInFlight: cycle / phases, phases };
}
