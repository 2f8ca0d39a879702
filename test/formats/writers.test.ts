import { decodeExr, init } from 'exrs';
import sharp from 'sharp';
import { DataUtils } from 'three';
import { beforeAll, expect, test } from 'vitest';
import { encodeImage } from '../../src/formats/images/encode.ts';
import { encodeExr } from '../../src/formats/images/exr.ts';
import { createRaster } from '../../src/formats/images/raster.ts';

beforeAll(init);

function raster(width, height, encoding, sampleAt) {
  const made = createRaster(width, height, encoding);
  for (const at of made.samples.keys()) made.samples[at] = sampleAt(at);
  return made;
}

async function encode(picture, format, options = {}, warn = expect.unreachable) {
  return Buffer.concat([...(await encodeImage(picture, { format, alpha: false, quality: 92, ...options }, warn))]);
}

const withoutAlpha = (samples) => samples.filter((_, at) => at % 4 !== 3);

test.each([
  [1, 1],
  [3, 2],
  [701, 401],
])('a %ix%i PFM is little-endian rgb from the bottom row up', async (width, height) => {
  const bytes = await encode(
    raster(width, height, 'float', (at) => at),
    'pfm',
  );
  const header = `PF\n${width} ${height}\n-1.0\n`;
  expect(bytes.toString('latin1', 0, header.length)).toBe(header);
  expect(bytes.length).toBe(header.length + 12 * width * height);
  for (let row = 0; row < height; row++) {
    const lastBlue = bytes.readFloatLE(header.length + 12 * width * (row + 1) - 4);
    expect(lastBlue).toBe(4 * width * (height - row) - 2);
  }
});

test.each([
  [1, 1],
  [67, 33],
  [5, 150],
])('another reader gets every value of a %ix%i EXR', async (width, height) => {
  const floats = raster(width, height, 'float', (at) => (at < 200 ? Math.sin(at) * 1e7 : at % 7));
  const rgba = decodeExr(await encode(floats, 'exr', { alpha: true }));
  expect([rgba.width, rgba.height]).toEqual([width, height]);
  expect(rgba.layers[0].getInterleavedPixels(['R', 'G', 'B', 'A'])).toEqual(floats.samples);

  const halves = raster(width, height, 'half', (at) => (at * 7919) % 0x7bff);
  const [rgb] = decodeExr(await encode(halves, 'exr')).layers;
  expect(rgb.channelNamesAlphabetical).toEqual(['B', 'G', 'R']);
  expect(rgb.getInterleavedPixels(['R', 'G', 'B'])).toEqual(
    Float32Array.from(withoutAlpha(halves.samples), DataUtils.fromHalfFloat),
  );
});

test('an EXR holds half and float channels together', async () => {
  const channels = [
    { name: 'Z', samples: Float32Array.of(0.1, 1e9, 3), offset: 0, stride: 1 },
    { name: 'R', samples: Uint16Array.from([9, 1, 9, 2, 9, 0.5], DataUtils.toHalfFloat), offset: 1, stride: 2 },
  ];
  const [layer] = decodeExr(Buffer.concat(await encodeExr(3, 1, channels))).layers;
  expect(layer.getInterleavedPixels(['R', 'Z'])).toEqual(Float32Array.of(1, 0.1, 2, 1e9, 0.5, 3));
});

test('an EXR whose half floats overflowed says so', async () => {
  const warnings = [];
  await encode(
    raster(1, 1, 'half', () => 0x7bff),
    'exr',
    {},
    (message) => warnings.push(message),
  );
  expect(warnings).toEqual([expect.stringContaining('--bit-depth 32')]);
});

test.each([true, false])('PNG is exact at 8 and 16 bits (alpha: %s)', async (alpha) => {
  const kept = (samples) => (alpha ? samples : withoutAlpha(samples));
  const bytes = raster(13, 7, 'srgb8', (at) => at * 37);
  expect(
    new Uint8Array(
      await sharp(await encode(bytes, 'png', { alpha }))
        .raw()
        .toBuffer(),
    ),
  ).toEqual(kept(bytes.samples));

  const words = raster(13, 7, 'srgb16', (at) => at * 7919);
  const read = await sharp(await encode(words, 'png', { alpha }))
    .toColourspace('rgb16')
    .raw({ depth: 'ushort' })
    .toBuffer();
  expect(new Uint16Array(new Uint8Array(read).buffer)).toEqual(kept(words.samples));
});

test.each(['jpeg', 'webp'])('%s trades size for quality, and keeps white white', async (format) => {
  const picture = raster(64, 64, 'srgb8', (at) => (at < 8192 || at % 4 === 3 ? 255 : (at * at) % 251));
  const [small, large] = [await encode(picture, format, { quality: 30 }), await encode(picture, format)];
  expect(small.length).toBeLessThan(0.7 * large.length);
  expect((await sharp(large).metadata()).format).toBe(format);
  expect([...(await sharp(large).raw().toBuffer()).subarray(0, 3)]).toEqual([255, 255, 255]);
});
