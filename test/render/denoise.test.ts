import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { denoise as denoiseIn, prepareDenoiser } from '../../src/render/denoise/denoise.ts';
import { networkExposure } from '../../src/render/denoise/exposure.ts';
import { Mask } from '../../src/render/denoise/masks.ts';
import { split } from '../../src/render/denoise/rect.ts';
import { denoiseTiles } from '../../src/render/denoise/tiles.ts';
import { Scratch } from '../../src/render/scratch.ts';
import { eachDevice } from '../support/kernels.ts';
import { cutOut, room } from './denoise-pictures.ts';

const colorOf = (rgba) => rgba.filter((_, at) => at % 4 < 3);
const alphaOf = (rgba) => rgba.filter((_, at) => at % 4 === 3);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const squaredError = (a, b) => mean(a.map((value, at) => (value - b[at]) ** 2));
const worstError = (a, b) => a.reduce((worst, value, at) => Math.max(worst, Math.abs(value - b[at])), 0);

async function denoise(device, picture, options) {
  const scratch = new Scratch(device);
  return denoiseIn(scratch, picture, options).finally(() => scratch.dispose());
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
    const clean = await denoise(device(), room(37, 21, 2));
    for (const [pixel, rgb] of Object.entries(intel))
      expect(worstError(clean.slice(4 * pixel, 4 * pixel + 3), rgb)).toBeLessThan(5e-5);
  });

  // Each picture is longer than the network's field of view.
  test.each([
    [250, 9],
    [9, 250],
  ])('leaves no seams between the tiles of %ix%i', async (width, height) => {
    const picture = room(width, height, 1);
    const whole = { left: 0, top: 0, right: width, bottom: height };
    const [untiled, tiled] = [picture.color.slice(), picture.color.slice()];
    const scratch = new Scratch(device());
    await denoiseTiles(scratch, picture, { tiles: [whole], exposure: 1 }, untiled);
    await denoiseTiles(scratch, picture, { tiles: split(whole, 90), exposure: 1 }, tiled);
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

  test('does not depend on the unit of radiance', async () => {
    const picture = room(20, 12, 2);
    const bright = await denoise(device(), { ...picture, color: picture.color.map((value) => 4096 * value) });
    const scaledBack = colorOf(bright).map((value) => value / 4096);
    expect(worstError(scaledBack, colorOf(await denoise(device(), picture)))).toBeLessThan(5e-5);
  });

  test('reads values that are not finite as 0', async () => {
    const withValues = (...values) => {
      const picture = room(20, 12, 2);
      for (const plane of [picture.color, picture.albedo, picture.normal]) plane.set(values, 400);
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

  test('leaves nothing of one picture in the next', async () => {
    const scratch = new Scratch(device());
    await denoiseIn(scratch, room(70, 50, 1));
    const held = device().allocatedBytes;
    const after = await denoiseIn(scratch, cutOut(48, 48, 2), { alpha: true });
    expect(device().allocatedBytes).toBe(held);
    expect(after).toEqual(await denoise(device(), cutOut(48, 48, 2), { alpha: true }));
  });

  test('stops when aborted, and frees its tiles', async () => {
    await prepareDenoiser(device());
    const before = device().allocatedBytes;
    const signal = AbortSignal.abort(new Error('enough'));
    await expect(denoise(device(), room(8, 8, 1), { signal })).rejects.toThrow('enough');
    await denoise(device(), room(8, 8, 1));
    expect(device().allocatedBytes).toBe(before);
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

test('exposure brings the geometric mean of the lit cells to middle grey', () => {
  const color = Float32Array.from({ length: 4 * 48 }, (_, at) => [2, 0, 8][Math.floor(at / 64)]);
  expect(networkExposure(color, 48, 1)).toBeCloseTo(0.18 / 4, 6);
  expect(networkExposure(new Float32Array(4), 1, 1)).toBe(1);
});

function maskOf(rows) {
  const mask = new Mask({ width: rows[0].length, height: rows.length });
  for (const [y, row] of rows.entries()) for (const [x, bit] of [...row].entries()) if (bit === '1') mask.add(x, y);
  return mask;
}

test('regions keep their edges and lose their specks, and tiles shrink to what is left', () => {
  const regions = maskOf(['1110010', '1111000', '1110111', '1110111']).regions(1);
  expect(regions).toEqual(maskOf(['1110000', '1110000', '1110111', '1110111']));
  expect(regions.inverse().tiles()).toEqual([{ left: 3, top: 0, right: 7, bottom: 4 }]);
  expect(new Mask(regions).tiles()).toEqual([]);
});

test('a mask grows, and is covered by tiles, as a plain loop says, across the words of its rows', () => {
  const widths = fc.constantFrom(1, 31, 32, 33, 64, 70, 600, 1100);
  const dots = fc.array(fc.tuple(fc.nat(), fc.nat(8)), { maxLength: 12 });
  fc.assert(
    fc.property(widths, dots, fc.integer({ min: 1, max: 4 }), (width, dots, radius) => {
      const mask = new Mask({ width, height: 9 });
      for (const [x, y] of dots) mask.add(x % width, y);
      const isNear = (x, y) => dots.some(([a, b]) => Math.abs((a % width) - x) <= radius && Math.abs(b - y) <= radius);
      const expected = Array.from({ length: 9 * width }, (_, at) => [at % width, Math.floor(at / width)]).filter(
        ([x, y]) => isNear(x, y),
      );
      const [grown, found] = [mask.grown(radius), []];
      grown.forEach((x, y) => void found.push([x, y]));
      expect(found).toEqual(expected);
      const covered = grown.tiles().flatMap((tile) => {
        const own = expected.filter(([x, y]) => x >= tile.left && x < tile.right && y >= tile.top && y < tile.bottom);
        const xs = own.map(([x]) => x);
        expect([tile.left, tile.right - 1]).toEqual([Math.min(...xs), Math.max(...xs)]);
        return own;
      });
      expect(covered.length).toBe(expected.length);
    }),
    { seed: 1, numRuns: 200 },
  );
});
