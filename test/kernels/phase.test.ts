import { expect, test } from 'vitest';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice, runKernel } from '../support/kernels.ts';
import { seeded } from '../support/render.ts';

const SOURCE = `
import package::media::phase::{phase, samplePhase};
@group(0) @binding(20) var<storage, read> setting: array<vec4f>;
@group(0) @binding(21) var<storage, read> input: array<vec4f>;
@group(0) @binding(22) var<storage, read_write> result: array<vec4f>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&input)) { return; }
  let given = input[id.x];
  result[id.x] = vec4f(samplePhase(setting[0].w, setting[0].xyz, given.xy), phase(setting[0].w, setting[0].xyz, given.xyz));
}`;
const SAMPLES = 2 ** 16;

eachDevice('the phase function', (device) => {
  test.each([
    [0, [0, 0, -1]],
    [1e-4, [0, 1, 0]],
    [-0.6, [0.6, 0, 0.8]],
    [0.9, [-0.48, 0.6, -0.64]],
  ])('draws from its density, with a mean cosine of %f', async (g, direction) => {
    const run = async (input) => {
      const buffers = { setting: Float32Array.of(...direction, g), input, result: input.byteLength };
      return new Float32Array((await runKernel(device(), SOURCE, { invocations: input.length / 4, buffers })).result);
    };
    const samples = await run(Float32Array.from({ length: 4 * SAMPLES }, seeded(7)));
    const pdfSolidAngle = async (directions) => (await run(directions)).filter((_, i) => i % 4 === 3);
    const { pValue, pdfIntegral } = await chiSquareOnSphere({ samples, pdfSolidAngle });
    expect(pValue).toBeGreaterThan(0.001);
    expect(pdfIntegral).toBeCloseTo(1, 2);
    const cosines = samples.reduce((sum, value, i) => sum + value * (direction[i % 4] ?? 0), 0);
    expect(Math.abs(cosines / SAMPLES - g)).toBeLessThan(0.01);
  });
});
