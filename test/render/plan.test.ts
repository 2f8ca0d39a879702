import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupsFor, MAX_GROUPS } from '../../src/devices/device.ts';
import { LAYERED_FILM_WORDS, NOISE_BLOCK, PLAIN_FILM_WORDS } from '../../src/kernels/generated/layouts.ts';
import { pathBytes, poolLayout } from '../../src/kernels/paths/layout.ts';
import { firstNoiseCheck, nextRange, PIXEL_BYTES, planLaunches } from '../../src/render/plan.ts';

const RUNS = { seed: 1, numRuns: 300 };

/** As likely in each octave. */
const spread = (leastBits, mostBits) =>
  fc.integer({ min: 1000 * leastBits, max: 1000 * mostBits }).map((bits) => Math.round(2 ** (bits / 1000)));

const requests = fc
  .record({
    width: spread(0, 16),
    height: spread(0, 16),
    samples: spread(0, 20),
    filmWords: fc.constantFrom(PLAIN_FILM_WORDS, LAYERED_FILM_WORDS),
    layout: fc.constantFrom(poolLayout({}), poolLayout()),
    memoryBytes: spread(16, 36),
    bufferBytes: spread(27, 32),
    wavefronts: spread(0, 7),
    bestPoolSize: fc.constantFrom(1024, 2 ** 14, 2 ** 21, 2 ** 23),
  })
  .filter(
    ({ width, height, memoryBytes, wavefronts }) => memoryBytes >= Math.max(2 ** 16 * wavefronts, width * height),
  );

function checkLaunch(invocations) {
  const [columns, rows] = groupsFor(invocations, 64);
  expect(Math.max(columns, rows)).toBeLessThanOrEqual(MAX_GROUPS);
  expect(64 * columns * rows).toBeGreaterThanOrEqual(invocations);
  expect(64 * columns * rows).toBeLessThan(invocations + 64 * rows);
}

function checkPlan(request) {
  const { poolSize, tiles, tilePixels } = planLaunches(request);
  // Each tile starts where the last one ended, so they cover the picture once.
  let [x, y, bandHeight] = [0, 0, 0];
  for (const tile of tiles) {
    if (x === 0) bandHeight = tile.height;
    const fits =
      tile.width > 0 && tile.width * tile.height <= tilePixels && Math.max(tile.width, tile.height) < 2 ** 16;
    const follows = tile.x === x && tile.y === y && tile.height === bandHeight;
    if (!fits || !follows || x % NOISE_BLOCK || y % NOISE_BLOCK) expect.fail(`misplaced: ${JSON.stringify(tile)}`);
    x += tile.width;
    if (x === request.width) [x, y] = [0, y + bandHeight];
  }
  expect([x, y]).toEqual([0, request.height]);

  expect(poolSize).toBeGreaterThan(0);
  expect(poolSize % 64).toBe(0);
  const filmBytes = 4 * request.filmWords * tilePixels;
  const poolBytes = poolSize * request.wavefronts * pathBytes(request.layout);
  expect(poolBytes + filmBytes + PIXEL_BYTES * tilePixels).toBeLessThanOrEqual(request.memoryBytes);
  expect(Math.max(filmBytes, 16 * request.layout.PATH_FIELDS * poolSize)).toBeLessThanOrEqual(request.bufferBytes);
  checkLaunch(poolSize);
  checkLaunch(filmBytes / 4);
  return { poolSize, tilePixels };
}

/** Gives the sample counts at which noise is measured. */
function checkRanges(request) {
  const checks = [];
  let firstSample = 0;
  while (firstSample < request.samples) {
    const range = nextRange({ ...request, firstSample });
    const { sampleCount, samplesInFlight, measuredSamples } = range;
    const isSound = range.firstSample === firstSample && samplesInFlight >= 1 && samplesInFlight <= sampleCount;
    if (!isSound || sampleCount * request.pixels > 2 ** 30) expect.fail(`unsound: ${JSON.stringify(range)}`);
    if (measuredSamples !== undefined) {
      expect(measuredSamples).toBe(checks.at(-1) ?? 0);
      checks.push(firstSample);
    }
    firstSample += sampleCount;
  }
  expect(firstSample).toBe(request.samples);
  return checks;
}

test('tiles cover a picture once, within the budget and the limits', () => {
  fc.assert(
    fc.property(requests, (request) => void checkPlan(request)),
    RUNS,
  );
});

test('ranges cover the samples once, far below 2^31 items, and measure noise at counts that no plan moves', () => {
  const ranges = fc.record({
    samples: spread(0, 16),
    pixels: spread(0, 24),
    paths: spread(6, 23),
    firstCheck: fc.constantFrom(4, 8, 16, 32),
  });
  fc.assert(
    fc.property(ranges, (request) => {
      expect(checkRanges({ ...request, adaptive: false })).toEqual([]);
      const plainest = { ...request, pixels: 1, paths: 64, adaptive: true };
      expect(checkRanges({ ...request, adaptive: true })).toEqual(checkRanges(plainest));
    }),
    RUNS,
  );
});

test('a real GPU measures the noise of a small picture less often', () => {
  const checksOf = (device, side, isCutOut) => {
    const request = { samples: 128, pixels: side * side, paths: 2 ** 21, adaptive: true };
    const firstCheck = firstNoiseCheck(device, side * side, isCutOut);
    const counts = Array.from({ length: 128 }, (_, count) => count);
    return counts.filter((firstSample) => nextRange({ ...request, firstCheck, firstSample }).measuredSamples >= 0);
  };
  const gpu = { kind: 'gpu', software: false };
  expect(checksOf({ kind: 'cpu' }, 64)).toEqual([4, 8, 16, 24, 32, 48, 64, 96]);
  expect(checksOf(gpu, 2000)).toEqual([4, 8, 16, 24, 32, 48, 64, 96]);
  expect(checksOf(gpu, 800)).toEqual([16, 32, 48, 64, 96]);
  expect(checksOf(gpu, 64)).toEqual([32, 64, 96]);
  expect(checksOf(gpu, 512, true)).toEqual([64]);
  expect(checksOf({ kind: 'cpu' }, 512, true)).toEqual(checksOf({ kind: 'cpu' }, 512));
});

test('a pool of 2^23 paths, and 4096 by 4096 pixels at 1,024 samples, overflow nothing', () => {
  const picture = { width: 4096, height: 4096, samples: 1024, filmWords: PLAIN_FILM_WORDS, layout: poolLayout() };
  const device = { memoryBytes: 2 ** 34, bufferBytes: 2 ** 32, wavefronts: 1, bestPoolSize: 2 ** 23 };
  expect(checkPlan({ ...picture, ...device })).toEqual({ poolSize: 2 ** 23, tilePixels: 2 ** 24 });
  checkRanges({ samples: 1024, pixels: 2 ** 24, paths: 2 ** 23, adaptive: false });
});

test('a budget that holds nothing is refused by name', () => {
  const [request] = fc.sample(requests, { seed: 1, numRuns: 1 });
  expect(() => planLaunches({ ...request, memoryBytes: 1000 })).toThrow(/--memory.*Give at least/);
});
