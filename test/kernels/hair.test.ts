import { expect, test } from 'vitest';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice, runKernel } from '../support/kernels.ts';
import { expectNear, seeded } from '../support/render.ts';

const SOURCE = `
import package::materials::hair::{Fibre, hairEval, hairSample, makeHair};
@group(0) @binding(20) var<storage, read> setting: array<vec4f>;
@group(0) @binding(21) var<storage, read> input: array<vec4f>;
@group(0) @binding(22) var<storage, read_write> result: array<vec4f>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&input)) { return; }
  let fibre = Fibre(setting[0].xyz, 1.55, setting[1].x, setting[1].y, setting[1].z);
  let wo = vec3f(cos(setting[2].x), 0.0, sin(setting[2].x));
  let hair = makeHair(fibre, vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), setting[2].y, wo);
  if (setting[2].z > 0.0) {
    result[id.x] = vec4f(hairSample(hair, input[id.x].xyz), 0.0);
  } else {
    result[id.x] = hairEval(hair, input[id.x].xyz);
  }
}`;
const CASES = [
  { roughness: 0.15, radial: 0.2, theta: 0.2, offset: 0.3 },
  { roughness: 0.3, radial: 0.3, theta: -0.9, offset: -0.8 },
  { roughness: 0.6, radial: 0.9, theta: 1.5, offset: 0 },
  { roughness: 1, radial: 1, theta: 0.5, offset: 0.999 },
];

/** Evenly spread, on a Fibonacci spiral. */
function directions(count) {
  const all = new Float32Array(4 * count);
  for (let i = 0; i < count; i++) {
    const z = 1 - (2 * i + 1) / count;
    const [ring, phi] = [Math.sqrt(1 - z * z), i * Math.PI * (3 - Math.sqrt(5))];
    all.set([ring * Math.cos(phi), ring * Math.sin(phi), z], 4 * i);
  }
  return all;
}

eachDevice('the hair BSDF', (device) => {
  const probe = ({ roughness, radial, theta, offset, absorption = [0, 0, 0], tilt = 0.035 }) => {
    const run = async (input, samples) => {
      const setting = Float32Array.of(...absorption, 0, roughness, radial, tilt, 0, theta, offset, samples, 0);
      const buffers = { setting, input, result: input.byteLength };
      return new Float32Array((await runKernel(device(), SOURCE, { invocations: input.length / 4, buffers })).result);
    };
    return { sample: (numbers) => run(numbers, 1), evaluate: (wi) => run(wi, 0) };
  };
  const sphere = directions(2 ** 15);
  const albedo = async (fibre) => {
    const sums = [0, 0, 0, 0];
    for (const [i, value] of (await probe(fibre).evaluate(sphere)).entries()) sums[i % 4] += value;
    return sums.slice(0, 3).map((sum) => (16 * Math.PI * sum) / sphere.length);
  };

  test.each(CASES)('loses no light without pigment: %o', async (fibre) => {
    expectNear(await albedo(fibre), 1, 0.003);
  });

  test.each(CASES)('draws from its density: %o', async (fibre) => {
    const { sample, evaluate } = probe({ ...fibre, absorption: [0.1, 0.3, 0.9] });
    const samples = await sample(Float32Array.from({ length: 4 * 2 ** 16 }, seeded(3)));
    const pdfSolidAngle = async (wi) => (await evaluate(wi)).filter((_, i) => i % 4 === 3);
    const { pValue, pdfIntegral, worstCell } = await chiSquareOnSphere({ samples, pdfSolidAngle });
    expect(pValue, worstCell).toBeGreaterThan(0.01 / CASES.length);
    expect(pdfIntegral).toBeCloseTo(1, 2);
  });

  test('absorbs along the diameter, when it is met head on', async () => {
    const absorption = [0.2, 1, 50];
    const f = (0.55 / 2.55) ** 2;
    const expected = absorption.map((a) => f + ((1 - f) ** 2 * Math.exp(-2 * a)) / (1 - f * Math.exp(-2 * a)));
    expectNear(await albedo({ roughness: 0.3, radial: 0.3, theta: 0, offset: 0, absorption }), expected, 0.002);
  });

  test('reflects as a tilted mirror does, on the side where it is met', async () => {
    const fibre = { roughness: 0, radial: 0, theta: 0.4, offset: 0.5, absorption: [99, 99, 99], tilt: 0.05 };
    const [x, y, z] = await probe(fibre).sample(Float32Array.of(0, 0, 0.5, 0));
    expectNear([Math.atan2(y, x), Math.asin(z)], [2 * Math.asin(0.5), -0.4 + 2 * 0.05], 1e-3);
  });
});
