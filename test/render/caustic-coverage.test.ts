import { expect, test } from 'vitest';
import { areFaint, causticCoverage } from '../../src/render/transport/photon-sets.ts';

const blocks = (shares) => Object.assign(new Float64Array(256), shares);
const even = (share) => new Float64Array(256).fill(share);

test('photons pay for a small caustic that stands out, and for caustics all over', () => {
  expect([blocks({ 40: 0.6 }), even(0.1), even(0.045), even(0)].map(causticCoverage)).toEqual([1 / 256, 1, 0, 0]);
});

test('a small caustic is not faint if other photons show it in the same place', async () => {
  expect(await areFaint(blocks({ 40: 0.6 }), async () => blocks({ 40: 0.4 }))).toBe(false);
});

test('blocks that single photons have lit are', async () => {
  expect(await areFaint(blocks({ 40: 0.7, 90: 0.7 }), async () => blocks({ 7: 0.7, 200: 0.7 }))).toBe(true);
});

test('caustics all over need no second look', async () => {
  expect(await areFaint(even(0.1), () => expect.unreachable())).toBe(false);
});
