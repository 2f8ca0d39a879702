// The fixtures were written by OpenEXR 3.4. Each holds red 1 + x / 8, green 2 + y / 16 and blue 1.5. Those that are
// 37 wide have floats for red, blue and a depth, and halves for green and alpha.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeRadianceMap } from '../../src/formats/environment.ts';
import { InputError } from '../../src/platform/errors.ts';
import { close } from '../support/scene-files.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.exr`, import.meta.url));
const decode = (bytes) => decodeRadianceMap(bytes, '.exr', 'a.exr', undefined, { texturePixels: 1e5 });

const CASES = [
  ['mixed-piz', 37, 41, 0],
  ['mixed-pxr24', 37, 41, 0],
  ['mixed-dwab', 37, 41, 0.01],
  ['tiled-dwaa', 37, 41, 0.01],
  ['parts', 37, 41, 0],
  ['window', 38, 42, 0],
  // Chroma is stored for every other pixel.
  ['chroma-b44', 38, 42, 0.12],
] as const;

test.each(CASES)('%s is read', async (name, width, height, tolerance) => {
  const { rgb, ...size } = await decode(fixture(name));
  expect(size).toEqual({ width, height });
  const stored = (at) => [1 + (Math.floor(at / 3) % width) / 8, 2 + Math.floor(at / 3 / width) / 16, 1.5][at % 3];
  expect(Math.max(...rgb.map((value, at) => Math.abs(value / stored(at) - 1)))).toBeLessThanOrEqual(tolerance);
});

test('ACEScg becomes Rec. 709', async () => {
  const { rgb } = await decode(fixture('acescg'));
  const published = [
    [1.70505, -0.62179, -0.08326],
    [-0.13026, 1.1408, -0.01055],
    [-0.024, -0.12897, 1.15297],
  ];
  expect([...rgb.subarray(0, 3)]).toEqual(
    close(
      published.map(([r, g, b]) => r + 2 * g + 1.5 * b),
      3,
    ),
  );
});

test('a damaged file is read or refused, and that comes to an end', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...CASES), damage, async ([name], changes) => {
      const bytes = fixture(name);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      const outcome = await decode(bytes).catch((error) => error);
      expect(outcome instanceof InputError || outcome.rgb.every((value) => value >= 0 && value < Infinity)).toBe(true);
    }),
    { seed: 1, numRuns: 100 },
  );
});
