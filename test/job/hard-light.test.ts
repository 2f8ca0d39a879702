import { expect, test } from 'vitest';
import { hardLightOf } from '../../src/session/hard-light.ts';

/** Of 128x64 texels, with a square on the horizon that is `side` across and holds four fifths of the light. */
function mapWith(side) {
  const rgb = new Float32Array(3 * 128 * 64).fill(1);
  for (let y = 32 - side / 2; y < 32 + side / 2; y++) rgb.fill(21_000 / side ** 2, 3 * 128 * y, 3 * (128 * y + side));
  return { width: 128, height: 64, rgb };
}

test.each([
  ['a map with a sun', true, { map: mapWith(2) }],
  ['a map with a softbox', false, { map: mapWith(16) }],
  ['a softbox, if the job asks', true, { map: mapWith(16), job: { caustics: true } }],
  ['a point lamp', true, { lamps: [{ type: 'point' }] }],
  ['an area lamp', false, { lamps: [{ type: 'area' }] }],
])('the shadow floor under %s gets caustics: %s', (_, expected, { map, lamps = [], job = {} }) => {
  const lit = { ground: {}, scene: { lamps }, environment: { map } };
  expect(hardLightOf({ job, plan: { isInStudio: false }, lit }).caustics).toBe(expected);
});
