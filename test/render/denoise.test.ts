import { expect, onTestFinished, test, vi } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { Denoiser, prepareDenoiser } from '../../src/finish/denoise/denoiser.ts';
import { networkExposure } from '../../src/finish/denoise/exposure.ts';
import { tracedPicture } from '../../src/finish/denoise/noisy.ts';
import { Scratch } from '../../src/render/scratch.ts';
import { eachDevice } from '../support/kernels.ts';
import { cutOut, room } from './denoise-pictures.ts';
import { collector, tileOf } from './denoise-tiles.ts';

const colorOf = (rgba) => rgba.filter((_, at) => at % 4 < 3);
const alphaOf = (rgba) => rgba.filter((_, at) => at % 4 === 3);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const squaredError = (a, b) => mean(a.map((value, at) => (value - b[at]) ** 2));
const worstError = (a, b) => a.reduce((worst, value, at) => Math.max(worst, Math.abs(value - b[at])), 0);

async function denoise(device, picture, options = {}, scratch = new Scratch(device)) {
  const { values, onPixels } = collector(device, picture);
  const denoiser = new Denoiser(scratch, picture, options);
  await denoiser.add(tileOf(scratch, picture), onPixels);
  await denoiser.flush(onPixels);
  return values;
}

const truth = { room: room(56, 40, 200).color, cutOut: cutOut(64, 64, 200).color };

eachDevice('denoising', (device) => {
  test('removes most of the noise, and keeps the brightness and alpha', async () => {
    const noisy = room(56, 40, 4);
    const clean = await denoise(device(), noisy);
    const expected = colorOf(truth.room);
    expect(squaredError(colorOf(clean), expected)).toBeLessThan(squaredError(colorOf(noisy.color), expected) / 10);
    expect(Math.abs(mean(colorOf(clean)) / mean(expected) - 1)).toBeLessThan(0.03);
    expect(alphaOf(clean)).toEqual(alphaOf(noisy.color));
  });

  test("gives what Intel's library gives", async () => {
    // Open Image Denoise 2.5.1's RT filter, in HDR mode, on the same picture.
    const intel = {
      0: [0.148213, 0.190602, 0.368295],
      36: [0.499261, 0.359621, 0.467671],
      200: [0.992591, 0.350719, 0.117946],
      386: [0.729782, 0.275655, 0.103215],
      555: [0.723696, 0.709432, 0.615905],
      776: [0.089096, 0.153768, 0.228845],
    };
    const clean = await denoise(device(), room(37, 21, 2), { isMirrored: false });
    for (const [pixel, rgb] of Object.entries(intel))
      expect(worstError(clean.slice(4 * pixel, 4 * pixel + 3), rgb)).toBeLessThan(5e-5);
  });

  // Each picture is longer than the network's field of view.
  test.each([
    [250, 9],
    [9, 250],
  ])('leaves no seams between the tiles of %ix%i', async (width, height) => {
    const picture = room(width, height, 1);
    const [untiled, tiled] = [await denoise(device(), picture), await denoise(device(), picture, { tileSide: 90 })];
    expect(worstError(colorOf(untiled), colorOf(picture.color))).toBeGreaterThan(0.1);
    expect(worstError(colorOf(tiled), colorOf(untiled))).toBeLessThan(5e-5);
  });

  test.each([
    [1, 1],
    [1, 17],
    [3, 2],
    [4, 4],
    [17, 5],
  ])('keeps the brightness of a flat %ix%i picture', async (width, height) => {
    const plane = (...rgba) => Float32Array.from({ length: 4 * width * height }, (_, at) => rgba[at % 4]);
    const picture = { width, height, color: plane(4, 4, 4, 1), albedo: plane(1, 1, 1, 0), normal: plane(0, 0, 1, 0) };
    for (const alpha of [false, true]) {
      const clean = await denoise(device(), picture, { alpha });
      expect(Math.abs(mean(colorOf(clean)) / 4 - 1)).toBeLessThan(0.05);
      expect(alphaOf(clean)).toEqual(alphaOf(picture.color));
    }
  });

  test.each([
    [32, 32],
    [37, 21],
  ])('leaves the edge of a white %ix%i picture white', async (width, height) => {
    const plane = (...rgba) => Float32Array.from({ length: 4 * width * height }, (_, at) => rgba[at % 4]);
    const picture = {
      width,
      height,
      color: plane(1, 1, 1, 1),
      albedo: plane(0.5, 0.5, 0.5, 0),
      normal: plane(0, 0, 0, 0),
    };
    const clean = colorOf(await denoise(device(), picture));
    expect(worstError(clean, colorOf(picture.color))).toBeLessThan(0.003);
  });

  test('does not depend on the unit of radiance', async () => {
    const picture = room(20, 12, 2);
    const bright = await denoise(device(), { ...picture, color: picture.color.map((value) => 4096 * value) });
    const scaledBack = colorOf(bright).map((value) => value / 4096);
    expect(worstError(scaledBack, colorOf(await denoise(device(), picture)))).toBeLessThan(5e-5);
  });

  test('reads values that are not finite as 0', async () => {
    const withValues = (...values) => {
      const picture = room(20, 12, 2);
      picture.color.set(values, 400);
      return denoise(device(), picture);
    };
    expect(await withValues(Number.NaN, Infinity, -Infinity)).toEqual(await withValues(0, 0, 0));
  });

  test('smooths a shadow in alpha, and keeps the model solid and the background clear', async () => {
    const noisy = cutOut(64, 64, 8);
    const clean = await denoise(device(), noisy, { alpha: true });
    const [alpha, expected] = [alphaOf(clean), alphaOf(truth.cutOut)];
    expect(squaredError(alpha, expected)).toBeLessThan(squaredError(alphaOf(noisy.color), expected) / 3);
    expect(Math.abs(mean(alpha) / mean(expected) - 1)).toBeLessThan(0.02);
    for (let pixel = 0; pixel < alpha.length; pixel++) {
      const [x, y] = [(pixel % 64) + 0.5, Math.floor(pixel / 64) + 0.5];
      const beyondBall = Math.hypot(x - 0.45 * 64, y - 0.45 * 64) - 0.3 * 64;
      if (beyondBall < -2) expect(alpha[pixel]).toBe(1);
      if (beyondBall > 1) expect([...clean.slice(4 * pixel, 4 * pixel + 3)]).toEqual([0, 0, 0]);
      if (beyondBall > 1 && y < 28) expect(alpha[pixel]).toBe(0);
    }
  });

  test('has no seams in the outline or the shadow of a cut-out', async () => {
    const picture = cutOut(40, 40, 4);
    const whole = await denoise(device(), picture, { alpha: true });
    expect(worstError(await denoise(device(), picture, { alpha: true, tileSide: 20 }), whole)).toBeLessThan(5e-5);
  });

  test('keeps a region exact, but not a speck', async () => {
    const picture = cutOut(32, 32, 1);
    for (let pixel = 0; pixel < 32 * 32; pixel++) picture.color.set([0.2, 0.2, 0.2, 0.5], 4 * pixel);
    for (const plane of [picture.albedo, picture.normal]) plane.fill(0);
    const clear = (x, y) => picture.color.fill(0, 4 * (32 * y + x), 4 * (32 * y + x + 1));
    for (let at = 0; at < 25; at++) clear(4 + (at % 5), 4 + Math.floor(at / 5));
    clear(20, 20);
    const clean = await denoise(device(), picture, { alpha: true });
    const isClear = (pixel) => clean.subarray(4 * pixel, 4 * pixel + 4).every((value) => value === 0);
    expect([...Array(32 * 32).keys()].filter(isClear)).toEqual(
      Array.from({ length: 25 }, (_, at) => 32 * (4 + Math.floor(at / 5)) + 4 + (at % 5)),
    );
  });

  test('runs the network over just what is not exact, and not at all for a clear picture or after a signal', async () => {
    const run = vi.spyOn(device(), 'run');
    onTestFinished(() => run.mockRestore());
    const decodedGroups = async (picture, options) => {
      run.mockClear();
      await denoise(device(), picture, { alpha: true, ...options });
      const launches = run.mock.calls.flatMap(([launches]) => launches);
      return launches.filter(({ kernel }) => kernel.name === 'decodeOutput').map(({ groups }) => groups[0]);
    };
    const picture = cutOut(64, 64, 1);
    picture.color.fill(0);
    expect(await decodedGroups(picture)).toEqual([]);
    // 16x8 pixels are two workgroups, for the colour and again for alpha.
    for (let y = 20; y < 28; y++) picture.color.fill(0.5, 4 * (64 * y + 28), 4 * (64 * y + 44));
    expect(await decodedGroups(picture)).toEqual([2, 2]);
    expect(await decodedGroups(picture, { signal: AbortSignal.abort() })).toEqual([]);
  });

  test('gives the same colours where it skips what lies between two models', async () => {
    const picture = room(150, 24, 1);
    const isLit = (pixel) => pixel % 150 < 13 || (pixel % 150 > 130 && pixel > 150 * 9);
    for (let pixel = 0; pixel < 150 * 24; pixel++) if (!isLit(pixel)) picture.color.fill(0, 4 * pixel, 4 * pixel + 4);
    // The outline is finished in another way.
    const isInside = (pixel) => pixel % 150 < 11 || (pixel % 150 > 132 && pixel > 150 * 12);
    const inside = (rgba) => colorOf(rgba.filter((_, at) => isInside(at >> 2)));
    const [skipping, whole] = [await denoise(device(), picture, { alpha: true }), await denoise(device(), picture)];
    expect(worstError(inside(skipping), inside(whole))).toBeLessThan(1e-4);
  });

  test('leaves nothing of one picture in the next, and needs no new memory for it', async () => {
    const scratch = new Scratch(device());
    await denoise(device(), room(70, 50, 1), { alpha: true }, scratch);
    await denoise(device(), cutOut(48, 48, 1), { alpha: true }, scratch);
    const held = device().allocatedBytes;
    const after = await denoise(device(), cutOut(48, 48, 2), { alpha: true }, scratch);
    expect(device().allocatedBytes).toBe(held);
    expect(after).toEqual(await denoise(device(), cutOut(48, 48, 2), { alpha: true }));
  });

  test('gives the rest as it is after a signal, and frees its tiles', async () => {
    await prepareDenoiser(device());
    const before = device().allocatedBytes;
    const [picture, scratch, controller] = [room(24, 16, 1), new Scratch(device()), new AbortController()];
    const { values, onPixels } = collector(device(), picture);
    const denoiser = new Denoiser(scratch, picture, { signal: controller.signal, tileSide: 8 });
    await denoiser.add(tileOf(scratch, picture), (part) => onPixels(part).then(() => controller.abort()));
    await denoiser.flush(onPixels);
    const isFirstTile = (at) => (at >> 2) % 24 < 8 && at >> 2 < 8 * 24;
    const [rest, noisyRest] = [values, picture.color].map((all) => all.filter((_, at) => !isFirstTile(at)));
    expect(rest).toEqual(noisyRest);
    expect(worstError(values, picture.color)).toBeGreaterThan(0.1);
    scratch.dispose();
    expect(device().allocatedBytes).toBe(before);
  });

  test('exposure brings the geometric mean of the lit cells to middle grey', async () => {
    const exposureOf = (width, level) => {
      const scratch = new Scratch(device());
      const color = Float32Array.from({ length: 4 * width }, (_, at) => level(at >> 2));
      const picture = { width, height: 1, color, albedo: color, normal: color };
      return networkExposure(scratch, tracedPicture(tileOf(scratch, picture)));
    };
    expect(await exposureOf(48 * 20, (x) => [2, 0, 8][(x >> 4) % 3])).toBeCloseTo(0.18 / 4, 6);
    expect(await exposureOf(1, () => 0)).toBe(1);
  });
});

test('the number of threads does not change a bit', async () => {
  const results = [];
  for (const threads of [1, 3]) {
    const device = await openDevice({ device: 'cpu', threads });
    results.push(await denoise(device, room(70, 30, 1)));
    device.dispose();
  }
  expect(results[0]).toEqual(results[1]);
});
