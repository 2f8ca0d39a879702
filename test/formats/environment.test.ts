import { join } from 'node:path';
import { encodeRgbExr, init } from 'exrs';
import { expect, test, vi } from 'vitest';
import { readRadianceMap } from '../../src/formats/environment.ts';
import { InputError } from '../../src/platform/errors.ts';
import { folderWith } from '../support/gltf.ts';

await init();

function hdr(size: string, bytes: number[]) {
  return Buffer.concat([Buffer.from(`#?RADIANCE\n# comment\nFORMAT=32-bit_rle_rgbe\n\n${size}\n`), Buffer.from(bytes)]);
}

function exr(rgb: number[], compression: 'zip' | 'piz' | 'none' = 'zip', precision: 'f16' | 'f32' = 'f32') {
  return encodeRgbExr({
    width: 1,
    height: rgb.length / 3,
    interleavedRgbPixels: new Float32Array(rgb),
    precision,
    compression,
  });
}

async function read(name: string, bytes: Uint8Array | string, warn?: () => void) {
  const { width, height, rgb } = await readRadianceMap(join(folderWith({ [name]: bytes }), name), warn);
  return { width, height, rgb: [...rgb] };
}

test('plain .hdr rows come top first, and reach beyond half floats', async () => {
  const bytes = [128, 64, 32, 129, 128, 0, 0, 149];
  expect(await read('a.hdr', hdr('-Y 2 +X 1', bytes))).toEqual({
    width: 1,
    height: 2,
    rgb: [1, 0.5, 0.25, 2 ** 20, 0, 0],
  });
  expect((await read('A.HDR', hdr('+Y 2 +X 1', bytes))).rgb).toEqual([2 ** 20, 0, 0, 1, 0.5, 0.25]);
});

const CODED_ROW = [2, 2, 0, 8, 8, 0, 1, 2, 3, 4, 5, 6, 7, 136, 9, 132, 1, 132, 2, 136, 136];

test('run-length coded .hdr rows are expanded', async () => {
  const row = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((x) => [x, 9, x < 4 ? 1 : 2]);
  expect((await read('a.hdr', hdr('-Y 2 +X 8', [...CODED_ROW, ...CODED_ROW]))).rgb).toEqual([...row, ...row]);
});

test.each([
  ['zip', 'f32'],
  ['piz', 'f16'],
  ['none', 'f16'],
] as const)('.exr in %s %s comes top first', async (compression, precision) => {
  const rgb = [1, 2, 3, 0.5, 0.25, 4096];
  expect(await read('a.exr', exr(rgb, compression, precision))).toEqual({ width: 1, height: 2, rgb });
});

test('values that are not light are replaced, with a warning', async () => {
  const warn = vi.fn();
  expect((await read('a.exr', exr([NaN, -1, Infinity, 1e6, 0, 1]), warn)).rgb).toEqual([0, 0, 65504, 1e6, 0, 1]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('2 values are not finite')]]);
});

test.each([
  ['a.hdr', '', 'it is empty'],
  ['a.hdr', '<html>', 'no Radiance header'],
  ['a.hdr', hdr('-Y 2 +X 8', CODED_ROW), 'cut short'],
  ['a.hdr', hdr('-Y 1 +X 8', CODED_ROW.slice(0, -1)), 'cut short'],
  ['a.hdr', hdr('-Y 1 +X 8', CODED_ROW.with(4, 0)), 'damaged'],
  ['a.hdr', hdr('-Y 99999 +X 99999', []), '99999x99999 is past the limit on texture size'],
  ['a.exr', '<html></html>', 'not a readable .exr'],
  ['a.png', '', 'ends in .hdr or .exr'],
])('a bad %s is refused (case %#)', async (name, bytes, message) => {
  const error = await read(name, bytes).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(name);
  expect(error.message).toContain(message);
});

test('an .exr that is cut short anywhere is refused', async () => {
  const whole = exr(Array(3 * 40).fill(1), 'piz');
  for (let length = 8; length < whole.length; length += 3) {
    await expect(read('a.exr', whole.subarray(0, length))).rejects.toThrow('it is cut short');
  }
});
