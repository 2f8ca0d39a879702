// Lights that are near are sampled evenly over the directions towards them.
import { expect, test } from 'vitest';
import { cross, dot, identity, normalize } from '../../src/scene/matrix.ts';
import { eachDevice } from '../support/kernels.ts';
import { findLights, irradiance, lightScene, part, sampleLights } from '../support/lights.ts';

/** Lambert's formula, for a polygon of radiance 1 above a level receiver at the origin. */
function polygonIrradiance(corners) {
  const units = corners.map(normalize);
  const edges = units.map((a, k) => [a, units[(k + 1) % units.length]]);
  return Math.abs(edges.reduce((sum, [a, b]) => sum + Math.acos(dot(a, b)) * normalize(cross(a, b))[1], 0)) / 2;
}

async function expectEven(device, scene, corners) {
  const samples = await sampleLights(device, scene, {}, 4096);
  expect(irradiance(samples).mean / polygonIrradiance(corners)).toBeCloseTo(1, 2.5);
  const densities = samples.map((sample) => sample.misPdf);
  expect(Math.min(...densities) / Math.max(...densities)).toBeGreaterThan(0.999);
  return samples;
}

eachDevice('a near light', (device) => {
  test.each([0.05, 1])('that is a triangle at height %f', async (y) => {
    const corners = [
      [-1, y, -1],
      [3, y, 0],
      [0, 2 * y, 2],
    ];
    const emitters = [{ instance: 0, parts: [part(corners.flat(), [0, 1, 2])], worldFromObject: identity() }];
    await expectEven(device(), lightScene({ emitters }), corners);
  });

  test.each([0.5, 3])('that is a lamp %f to the side', async (x) => {
    const sides = { halfWidthWorld: [2, 0, 0], halfHeightWorld: [0, 0, 1] };
    const lamp = { type: 'area', color: [1, 1, 1], positionWorld: [x, 0.4, 0.3], ...sides, luminanceNits: 1 };
    const corners = [
      [x - 2, 0.4, -0.7],
      [x + 2, 0.4, -0.7],
      [x + 2, 0.4, 1.3],
      [x - 2, 0.4, 1.3],
    ];
    const scene = lightScene({ lamps: [lamp] });
    const [{ wi, misPdf }] = await expectEven(device(), scene, corners);
    const [found] = await findLights(device(), scene, {}, [{ wi }]);
    expect(found.misPdf / misPdf).toBeCloseTo(1, 3);
  });
});
