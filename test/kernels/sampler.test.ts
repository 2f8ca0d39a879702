import { expect, test } from 'vitest';
import { sequenceTables } from '../../src/pack/sequence.ts';
import { eachDevice, runKernel } from '../support/kernels.ts';

const SOURCE = `
import package::sampling::sampler::{makeSampler, sample1, sample4};
// Pixel, sample, seed and group: the first, then the step from one invocation to the next.
@group(0) @binding(20) var<storage, read> input: array<vec4u>;
@group(0) @binding(21) var<storage, read_write> points: array<vec4f>;
@group(0) @binding(22) var<storage, read_write> scalars: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let key = input[0] + input[1] * id.x;
  let state = makeSampler(key.x, key.y, key.z);
  points[id.x] = sample4(state, key.w);
  scalars[id.x] = sample1(state, key.w);
}`;

/** Each of the four dimensions of sample4, and then sample1. */
async function draw(device, count, first, step) {
  const input = Uint32Array.of(...first, ...step);
  const buffers = { lights: sequenceTables(), input, points: 16 * count, scalars: 4 * count };
  const out = await runKernel(device, SOURCE, { invocations: count, buffers });
  const points = new Float32Array(out.points);
  return [...[0, 1, 2, 3].map((axis) => points.filter((_, at) => at % 4 === axis)), new Float32Array(out.scalars)];
}

/** How many boxes hold a point, on a grid with 2^bits[k] steps along axis k. */
function boxesFilled(axes, bits) {
  const box = (at) => axes.reduce((index, axis, k) => index * 2 ** bits[k] + Math.floor(axis[at] * 2 ** bits[k]), 0);
  return new Set(Array.from(axes[0], (_, at) => box(at))).size;
}

/** Pearson's statistic on a 16 by 16 grid, in standard deviations from that of independent, uniform numbers. */
function dependence(a, b) {
  const counts = new Float64Array(256);
  for (let at = 0; at < a.length; at++) counts[16 * Math.floor(16 * a[at]) + Math.floor(16 * b[at])]++;
  const expected = a.length / 256;
  return Math.abs(counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0) - 255) / Math.sqrt(510);
}

const NEXT_SAMPLE = [0, 1, 0, 0];
const NEXT_PIXEL = [1, 0, 0, 0];

eachDevice('the sampler', (device) => {
  test.each([
    [7, 0],
    [10, 0],
    [9, 3 << 9],
    [8, 2 ** 24 - 256],
  ])('2^%i samples from %i on are perfectly stratified in xy, in zw and in sample1', async (bits, start) => {
    const [x, y, z, w, scalar] = await draw(device(), 2 ** bits, [12_345, start, 7, bits], NEXT_SAMPLE);
    for (let across = 0; across <= bits; across++) {
      expect(boxesFilled([x, y], [across, bits - across])).toBe(2 ** bits);
      expect(boxesFilled([z, w], [across, bits - across])).toBe(2 ** bits);
    }
    expect(boxesFilled([scalar], [bits])).toBe(2 ** bits);
    expect([x, y, z, w, scalar].every((axis) => axis.every((u) => u >= 0 && u < 1))).toBe(true);
  });

  test('256 samples fill every 4D box whose sides are powers of 1/4', async () => {
    const axes = (await draw(device(), 256, [3, 0, 0, 2], NEXT_SAMPLE)).slice(0, 4);
    for (let shape = 0; shape < 5 ** 4; shape++) {
      const bits = [1, 5, 25, 125].map((place) => 2 * (Math.floor(shape / place) % 5));
      if (bits[0] + bits[1] + bits[2] + bits[3] === 8) expect(boxesFilled(axes, bits)).toBe(256);
    }
  });

  test.each([
    ['the next pixel', [1, 5, 1, 2]],
    ['the pixel below', [1280, 5, 1, 2]],
    ['the next seed', [0, 5, 2, 2]],
    ['the next group', [0, 5, 1, 3]],
  ])('is independent of %s', async (_, other) => {
    const here = await draw(device(), 16_384, [0, 5, 1, 2], NEXT_PIXEL);
    const there = await draw(device(), 16_384, other, NEXT_PIXEL);
    for (const a of here) for (const b of there) expect(dependence(a, b)).toBeLessThan(4.5);
  });

  test('the dimensions of one sample are independent and uniform', async () => {
    const axes = await draw(device(), 65_536, [0, 0, 0, 0], NEXT_PIXEL);
    for (const [k, a] of axes.entries()) for (const b of axes.slice(k + 1)) expect(dependence(a, b)).toBeLessThan(4.5);
  });

  test('two groups cover their joint square within one pixel', async () => {
    const first = await draw(device(), 16_384, [9, 0, 0, 1], NEXT_SAMPLE);
    const second = await draw(device(), 16_384, [9, 0, 0, 2], NEXT_SAMPLE);
    for (const [k, axis] of first.entries()) expect(boxesFilled([axis, second[k]], [4, 4])).toBe(256);
  });

  test('the place in the pixel is stratified with the direction and the light at the first surface', async () => {
    const groups = [];
    for (const group of [0, 1, 2]) groups.push(await draw(device(), 256, [9, 0, 0, group], NEXT_SAMPLE));
    // Independent groups would fill about 63% of the boxes.
    for (const other of [groups[1], groups[2]]) {
      expect(boxesFilled([...groups[0].slice(0, 2), ...other.slice(0, 2)], [2, 2, 2, 2])).toBe(256);
    }
  });

  test('gives each pixel its own numbers, even for the same seed and pixel swapped', async () => {
    const [a] = await draw(device(), 64, [1, 0, 2, 0], NEXT_SAMPLE);
    const [b] = await draw(device(), 64, [2, 0, 1, 0], NEXT_SAMPLE);
    expect(a.filter((u, at) => u === b[at])).toHaveLength(0);
  });
});
