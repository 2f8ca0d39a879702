import { DataUtils } from 'three';
import { expect, test } from 'vitest';
import { Converter } from '../../src/finish/convert.ts';
import { createRaster } from '../../src/formats/images/raster.ts';
import { eachDevice } from '../support/kernels.ts';

const saturate = (x) => Math.min(1, Math.max(0, x));
const srgb = (x) => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);
const times = (rows, rgb) => rows.map((row) => row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2]);

/** As the Khronos specification states it. */
function neutral(color) {
  const [f90, ks, kd] = [0.04, 0.76, 0.15];
  const x = Math.min(...color);
  const f = x <= 2 * f90 ? x - (x * x) / (4 * f90) : f90;
  const p = Math.max(...color) - f;
  if (p <= ks) return color.map((c) => c - f);
  const pn = 1 - (1 - ks) ** 2 / (p + 1 - 2 * ks);
  const g = 1 / (kd * (p - pn) + 1);
  return color.map((c) => (((c - f) * pn) / p) * g + pn * (1 - g));
}

function aces(color) {
  const into = [
    [0.59719, 0.35458, 0.04823],
    [0.076, 0.90834, 0.01566],
    [0.0284, 0.13383, 0.83777],
  ];
  const back = [
    [1.60475, -0.53108, -0.07367],
    [-0.10208, 1.10813, -0.00605],
    [-0.00327, -0.07276, 1.07602],
  ];
  const fit = (v) => (v * v + 0.0245786 * v - 0.000090537) / (0.983729 * v * v + 0.432951 * v + 0.238081);
  return times(
    back,
    times(into, color).map((v) => fit(v / 0.6)),
  );
}

const reinhard = (color) => color.map((c) => c / (1 + c));
const hejl = (x) => (6.2 * x * x + 0.5 * x) / (6.2 * x * x + 1.7 * x + 0.06);
const cineon = (color) => color.map((c) => hejl(Math.max(0, c - 0.004)) ** 2.2);

const CURVES = { none: (color) => color, neutral, aces, reinhard, cineon };

function display([r, g, b, coverage], { scale, toneMap, backdrop }) {
  const light = [r, g, b].map((c) => c * scale);
  const alpha = saturate(Math.max(coverage, Math.max(...light) / 2));
  const straight = CURVES[toneMap](light.map((c) => (alpha ? c / alpha : 0))).map((c) => srgb(saturate(c)));
  return backdrop
    ? [...straight.map((c, at) => c * alpha + srgb(backdrop[at]) * (1 - alpha)), 1]
    : [...straight, alpha];
}

function linear([r, g, b, alpha], { scale, backdrop }) {
  const behind = backdrop ? [...backdrop, 1] : [0, 0, 0, 0];
  return [r * scale, g * scale, b * scale, alpha].map((c, at) => c + (1 - alpha) * behind[at]);
}

/** Dark to bright, and clear to solid. */
function randomPixels(count) {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return Float32Array.from(
    Array.from({ length: count }, () => {
      const [alpha, level] = [saturate(3 * random() - 0.3), 2 ** (12 * random() - 8)];
      return [level * random() * alpha, level * random() * alpha, level * random() * alpha, alpha];
    }).flat(),
  );
}

const filled = (count, pixel) => Float32Array.from({ length: 4 * count }, (_, at) => pixel[at % 4]);
const PLAIN = { scale: 1, toneMap: 'none', dither: false };

eachDevice('film conversion', (device) => {
  let converter: Converter;
  async function convert(floats, size, encoding, conversion, rectangles = [{ x: 0, y: 0, ...size }]) {
    converter ??= new Converter(device());
    const pixels = device().createBuffer('pixels', floats.byteLength);
    device().write(pixels, 0, floats);
    const raster = createRaster(size.width, size.height, encoding);
    for (const rectangle of rectangles)
      await converter.convert({ ...rectangle, pixels }, { ...PLAIN, ...conversion }, raster);
    pixels.destroy();
    return raster.samples;
  }

  const ENCODINGS = {
    srgb8: { plain: display, read: (v) => v / 255, error: () => 0.51 / 255 },
    srgb16: { plain: display, read: (v) => v / 65535, error: () => 2 / 65535 },
    half: { plain: linear, read: DataUtils.fromHalfFloat, error: (v) => v / 1024 + 2 ** -14 },
    float: { plain: linear, read: (v) => v, error: (v) => v * 1e-6 + 1e-7 },
  };
  const CONVERSIONS = [
    PLAIN,
    { scale: 0.37, toneMap: 'neutral' },
    { scale: 2, toneMap: 'reinhard' },
    { scale: 0.8, toneMap: 'cineon' },
    { scale: 3, toneMap: 'aces', backdrop: [0.9, 0.2, 0.002] },
  ];
  for (const [encoding, { plain, read, error }] of Object.entries(ENCODINGS)) {
    test.each(CONVERSIONS)(`${encoding} of an odd rectangle agrees with a plain loop: %j`, async (conversion) => {
      const floats = randomPixels(700);
      const size = { width: 41, height: 19 };
      for (const rectangle of [
        { x: 3, y: 5, width: 37, height: 13, offset: 7, stride: 53 },
        { x: 1, y: 2, width: 5, height: 3, offset: 11, stride: 5 },
        { x: 40, y: 18, width: 1, height: 1, offset: 699, stride: 1 },
      ]) {
        const samples = await convert(floats, size, encoding, conversion, [rectangle]);
        const wrong = [];
        for (let at = 0; at < size.width * size.height; at++) {
          const [x, y] = [(at % size.width) - rectangle.x, Math.floor(at / size.width) - rectangle.y];
          const from = 4 * (rectangle.offset + y * rectangle.stride + x);
          const inside = x >= 0 && x < rectangle.width && y >= 0 && y < rectangle.height;
          const expected = inside ? plain([...floats.subarray(from, from + 4)], conversion) : [0, 0, 0, 0];
          const actual = [...samples.subarray(4 * at, 4 * at + 4)].map(read);
          if (!expected.every((v, c) => Math.abs(actual[c] - v) <= error(v))) wrong.push({ x, y, actual, expected });
        }
        expect(wrong.slice(0, 3)).toEqual([]);
      }
    });
  }

  test('tiles and bands do not show, with dither and fading', async () => {
    const size = { width: 811, height: 653 };
    const floats = filled(size.width * size.height, [0.11, 0.23, 0.3, 0.7]);
    const conversion = { dither: true, toneMap: 'agx', fadeMargins: { left: 30, top: 9, right: 0, bottom: 400 } };
    const tiles = [
      [0, 0, 301, 97],
      [301, 0, 510, 97],
      [0, 97, 811, 555],
      [0, 652, 811, 1],
    ].map(([x, y, width, height]) => ({
      x,
      y,
      width,
      height,
      offset: y * size.width + x,
      stride: size.width,
    }));
    const whole = await convert(floats, size, 'srgb8', conversion);
    expect(Buffer.compare(await convert(floats, size, 'srgb8', conversion, tiles), whole)).toBe(0);
    const alphaAt = (x, y) => whole[4 * (y * size.width + x) + 3];
    expect([alphaAt(0, 100), alphaAt(100, 0), alphaAt(100, 652)]).toEqual([0, 0, 0]);
    expect(alphaAt(15, 100)).toBe(Math.round(0.35 * 255));
    expect(alphaAt(810, 100)).toBeGreaterThanOrEqual(178);
  });

  test('dither keeps the mean between two steps, and leaves a backdrop exact', async () => {
    const size = { width: 64, height: 64 };
    const level = ((100.3 / 255 + 0.055) / 1.055) ** 2.4;
    const reds = (await convert(filled(4096, [level, 0, 0, 1]), size, 'srgb8', { dither: true })).filter(
      (_, at) => at % 4 === 0,
    );
    expect(new Set(reds)).toEqual(new Set([100, 101]));
    expect(reds.reduce((a, b) => a + b) / 4096).toBeCloseTo(100.3, 1);

    const backdrop = [1, ((128 / 255 + 0.055) / 1.055) ** 2.4, 0];
    const clear = await convert(filled(4096, [0, 0, 0, 0]), size, 'srgb8', { dither: true, toneMap: 'agx', backdrop });
    expect(clear).toEqual(Uint8Array.from(filled(4096, [255, 128, 0, 255])));
  });

  test('AgX takes middle grey to half way, keeps greys grey and rises to white', async () => {
    const levels = [0, 0.01, 0.18, 1, 4, 17, 1e30];
    const floats = Float32Array.from(levels.flatMap((level) => [level, level, level, 1]));
    const bytes = await convert(floats, { width: levels.length, height: 1 }, 'srgb8', { toneMap: 'agx' });
    const greens = levels.map((_, at) => bytes[4 * at + 1]);
    expect(greens[0]).toBe(0);
    expect(Math.abs(greens[2] - 128)).toBeLessThanOrEqual(1);
    expect(greens).toEqual(greens.toSorted((a, b) => a - b));
    expect(greens[6]).toBeGreaterThanOrEqual(254);
    for (const at of levels.keys()) expect(Math.abs(bytes[4 * at] - bytes[4 * at + 2])).toBeLessThanOrEqual(1);
  });

  test('radiance too large for a half float stays finite', async () => {
    const halves = await convert(Float32Array.of(1e6, 65504, 1, 1), { width: 1, height: 1 }, 'half', {});
    expect([...halves].map(DataUtils.fromHalfFloat)).toEqual([65504, 65504, 1, 1]);
  });
});
