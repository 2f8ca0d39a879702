import { expect, test } from 'vitest';
import * as layouts from '../../src/kernels/generated/layouts.ts';
import { dot, normalize } from '../../src/scene/matrix.ts';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice } from '../support/kernels.ts';
import {
  eachDirection,
  findLights,
  irradiance,
  lightScene,
  nearlyGreatest,
  sampledDirections,
  sampleLights,
  seededRandom,
} from '../support/lights.ts';

function environmentOf(width, height, level, rotationRadians = 0) {
  const rgb = Float32Array.from({ length: 3 * width * height }, (_, at) =>
    level(Math.floor(at / 3) % width, Math.floor(at / 3 / width), at % 3),
  );
  return { tint: [1, 1, 1], map: { width, height, rgb }, rotationRadians };
}

function directionAt(u, v) {
  const azimuth = 2 * Math.PI * (u - 0.5);
  return [Math.cos(azimuth) * Math.sin(Math.PI * v), Math.cos(Math.PI * v), Math.sin(azimuth) * Math.sin(Math.PI * v)];
}

const skyLevel = (x, y) =>
  0.2 + (y < 16 ? 1 + Math.sin(x / 5) ** 2 : 0) + (x === 63 && y === 9 ? 300 : 0) + (x > 9 && x < 15 && y > 17 ? 9 : 0);

/** The density per steradian that the packed regions describe, for the table of one bin. */
function tablePdf(words, bin, turns) {
  const floats = new Float32Array(words.buffer);
  const regions = floats.subarray(4 * words[4 * layouts.ENVIRONMENT_MAP_ROW + 3]);
  const tableEnd = 4 * (words[4 * layouts.ENVIRONMENT_TABLES_ROW] + (bin + 1) * layouts.REGION_TABLE_ROWS - 1);
  const cumulative = floats.subarray(tableEnd - layouts.REGION_COUNT);
  return ([x, y, z]) => {
    const u = Math.atan2(z, x) / (2 * Math.PI) + 0.5 + turns;
    const v = Math.atan2(Math.hypot(x, z), y) / Math.PI;
    for (let region = 0, at = 0; region < layouts.REGION_COUNT; region++, at += 8) {
      const down = (v - regions[at + 1]) / regions[at + 3];
      if (!(down >= 0 && down <= 1)) continue;
      const across = ((u - regions[at] + 2) % 1) / regions[at + 2];
      if (across > 1) continue;
      const [a, b, c, d] = regions.subarray(at + 4, at + 8);
      const density = (a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down;
      const solidAngle = 2 * Math.PI ** 2 * Math.max(Math.hypot(x, z), 1e-3) * regions[at + 2] * regions[at + 3];
      return ((cumulative[region + 1] - cumulative[region]) * density) / solidAngle;
    }
    return 0;
  };
}

const BINS = layouts.NORMAL_BINS_ACROSS ** 2;

eachDevice('the environment', (device) => {
  test('a map has its centre toward +X, its three-quarter column toward +Z and its top row up', async () => {
    const level = (x, y, channel) => (channel === 0 ? x : y);
    const rays = [
      [1, 0, 0],
      [0, 0, 1],
      [0, 0, -1],
      [0, 1, 0],
      [0, -1, 0],
      [-1, 0, 0],
    ].map((wi) => ({ wi }));
    const found = await findLights(device(), lightScene({ environment: environmentOf(8, 4, level) }), {}, rays);
    const reds = [0, 1, 2, 5].map((ray) => found[ray].seen[0]);
    // The last lies on the seam, half way from column 7 to column 0.
    expect(reds).toEqual([3.5, 5.5, 1.5, 3.5].map((x) => expect.closeTo(x, 3)));
    expect([0, 3, 4].map((ray) => found[ray].seen[1])).toEqual([1.5, 0, 3].map((y) => expect.closeTo(y, 3)));
    const turned = lightScene({ environment: environmentOf(8, 4, level, Math.PI / 2) });
    expect((await findLights(device(), turned, {}, rays))[2].seen[0]).toBeCloseTo(3.5, 3);
  });

  test.each([
    ['up', { normal: [0, 1, 0] }, (BINS - 1) / 2],
    ['toward -X', { normal: [-1, 0, 0] }, (BINS - layouts.NORMAL_BINS_ACROSS) / 2],
    ['both ways', { transmits: true }, BINS],
  ])('samples for a receiver facing %s pass chi-square, and are weighted by that density', async (_, receiver, bin) => {
    const scene = lightScene({ environment: environmentOf(64, 32, skyLevel, 0.7) });
    const pdf = tablePdf(scene.buffers.lights, bin, 0.7 / (2 * Math.PI));
    const samples = await sampleLights(device(), scene, receiver, 16_384, 'independent');
    const fit = await chiSquareOnSphere({
      samples: sampledDirections(samples.map(({ wi }) => ({ wi, misPdf: 1 }))),
      pdfSolidAngle: async (directions) => eachDirection(directions).map(pdf),
    });
    expect(fit.pValue, fit.worstCell).toBeGreaterThan(0.002);
    const kept = samples.filter((sample) => sample.misPdf > 0.01).slice(0, 4096);
    const found = await findLights(device(), scene, receiver, kept);
    expect(
      nearlyGreatest(kept.map((s, k) => Math.abs((s.radianceOverPdf[0] * pdf(s.wi)) / found[k].radiance - 1))),
    ).toBeLessThan(0.01);
    expect(nearlyGreatest(kept.map((s, k) => Math.abs(s.misPdf / found[k].misPdf - 1)))).toBeLessThan(0.01);
  });

  test('samples reach all the light above any horizon', async () => {
    const environment = environmentOf(64, 32, skyLevel);
    const scene = lightScene({ environment });
    const rays = Array.from({ length: 256 * 128 }, (_, at) => ({
      wi: directionAt(((at % 256) + 0.5) / 256, ((at >> 8) + 0.5) / 128),
    }));
    const found = await findLights(device(), scene, {}, rays);
    const random = seededRandom(5);
    for (let trial = 0; trial < 12; trial++) {
      const normal = normalize([random() - 0.5, random() - 0.5, random() - 0.5]);
      const terms = rays.map(({ wi }, k) => found[k].seen[0] * Math.max(0, dot(wi, normal)) * Math.hypot(wi[0], wi[2]));
      const expected = (terms.reduce((a, b) => a + b) * 2 * Math.PI ** 2) / rays.length;
      const { mean } = irradiance(await sampleLights(device(), scene, { normal }, 16_384), normal);
      expect(mean / expected).toBeCloseTo(1, 1.8);
    }
  });

  test.each([
    [64, 32],
    [4100, 64],
  ])('one texel of 1e6 in a %i by %i map gives its irradiance without fireflies', async (width, height) => {
    const environment = environmentOf(width, height, (x, y) => (x === 0 && y === 10 ? 1e6 : 0));
    const polar = (Math.PI * 10.5) / height;
    const expected = (1e6 * 2 * Math.PI ** 2 * Math.sin(polar) * Math.cos(polar)) / (width * height);
    const { mean, greatest } = irradiance(await sampleLights(device(), lightScene({ environment }), {}, 4096));
    expect(mean / expected).toBeCloseTo(1, 2);
    // The wide map is sampled at a third of its width, with 2/3 of 1/3 of the peak density where the texel is.
    expect(greatest / mean).toBeLessThan(width > 2048 ? 4.5 * 1.05 : 1.2);
  });

  test('deeper in a path a dim side is sampled less often, and gets the same light', async () => {
    const scene = lightScene({ environment: environmentOf(64, 32, (x, y) => (x === 5 && y === 3 ? 4e3 : 1)) });
    const normal = [0, -1, 0];
    const all = await sampleLights(device(), scene, { normal, indirect: true }, 65_536);
    expect(irradiance(all, normal).mean / Math.PI).toBeCloseTo(1, 1.3);
    const kept = all.filter((sample) => sample.misPdf > 0);
    expect(kept.length).toBeLessThan(all.length / 4);
    const found = await findLights(device(), scene, { normal, indirect: true }, kept);
    expect(nearlyGreatest(kept.map((s, k) => Math.abs(s.misPdf - found[k].misPdf)))).toBeLessThan(1e-5);
  });

  test('a 1 by 1 map is a furnace', async () => {
    const scene = lightScene({ environment: environmentOf(1, 1, () => 1) });
    expect(irradiance(await sampleLights(device(), scene, {}, 4096)).mean).toBeCloseTo(Math.PI, 2);
    const found = await findLights(device(), scene, {}, [{ wi: [0, 1, 0] }, { wi: [-1, 0, 0] }, { wi: [0, 0.6, 0.8] }]);
    for (const { radiance } of found) expect(radiance).toBeCloseTo(1, 6);
  });

  test.each([
    ['a black map', environmentOf(4, 2, () => 0), 0],
    ['a constant colour', { tint: [0.5, 0.5, 0.5], rotationRadians: 0 }, 0.5],
  ])('%s is left to scattered rays', async (_, environment, radiance) => {
    const scene = lightScene({ environment });
    expect((await sampleLights(device(), scene, {}, 64)).every((sample) => sample.misPdf === 0)).toBe(true);
    expect(await findLights(device(), scene, {}, [{ wi: [0, 1, 0] }])).toMatchObject([{ radiance, misPdf: 0 }]);
  });

  test('random numbers of 0 and just under 1 give finite samples', async () => {
    const samples = await sampleLights(
      device(),
      lightScene({ environment: environmentOf(64, 32, skyLevel) }),
      {},
      64,
      'extremes',
    );
    expect(samples.flatMap((sample) => Object.values(sample).flat()).every(Number.isFinite)).toBe(true);
  });
});
