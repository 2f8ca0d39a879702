import { expect, test } from 'vitest';
import { causticCoverage } from '../../src/render/transport/photon-sets.ts';

const blocks = (shares) => Object.assign(new Float64Array(256), shares);

test('a small caustic counts if other photons show it in the same place', async () => {
  expect(await causticCoverage(blocks({ 40: 0.6 }), async () => blocks({ 40: 0.4 }))).toBe(1 / 256);
});

test('blocks that single photons have lit do not', async () => {
  expect(await causticCoverage(blocks({ 40: 0.7, 90: 0.7 }), async () => blocks({ 7: 0.7, 200: 0.7 }))).toBe(0);
});

test.each([
  ['no caustics', 0, 0],
  ['caustics all over', 0.1, 1],
])('a picture with %s needs no second look', async (_, share, coverage) => {
  expect(await causticCoverage(new Float64Array(256).fill(share), () => expect.unreachable())).toBe(coverage);
});
