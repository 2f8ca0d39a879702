import { expect, test } from 'vitest';
import { CameraSource } from '../../src/kernels/generated/layouts.ts';
import { encodeStruct } from '../../src/kernels/struct.ts';
import { chiSquareTail } from '../support/chi-square.ts';
import { eachDevice, runKernel } from '../support/kernels.ts';
import { expectNear, frameWith, seeded } from '../support/render.ts';

const SOURCE = `
import package::sources::camera::cameraRay;

@group(0) @binding(20) var<storage, read> numbers: array<vec4f>;
@group(0) @binding(21) var<storage, read_write> result: array<vec4f>;

// Where the ray crosses the lens, and the plane at distance 2.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = cameraRay(vec2u(0u), numbers[id.x]);
  result[id.x] = vec4f(ray.origin.xy, ray.origin.xy - 2.0 * ray.direction.xy / ray.direction.z);
}`;

const COUNT = 2 ** 17;
const CELLS = 24;

/** A pixel is one unit wide on the plane of focus, and centred on the axis. */
async function crossings(device, { filterDeviation = 0, apertureRadius = 0 }) {
  const pose = { right: [1, 0, 0], up: [0, 1, 0], back: [0, 0, 1], position: 0 };
  const lens = { isOrthographic: 0, apertureRadius, focusDistance: 2 };
  const source = encodeStruct(CameraSource, { ...pose, ...lens, planeFromPixel: [0.5, 0.5, -0.25, -0.25] });
  const numbers = Float32Array.from({ length: 4 * COUNT }, seeded(3));
  numbers.fill(0, 0, 4).fill(1 - 2 ** -24, 4, 8);
  const buffers = { frame: frameWith({ filterDeviation }), source, numbers, result: 16 * COUNT };
  const result = new Float32Array((await runKernel(device, SOURCE, { invocations: COUNT, buffers })).result);
  const points = (first) => Array.from({ length: COUNT }, (_, i) => [result[4 * i + first], result[4 * i + first + 1]]);
  return { onLens: points(0), inFocus: points(2) };
}

/** The points have been through their distribution function, so they should fill the unit square evenly. */
function expectEven(points) {
  expectNear(points.flat(), 0.5, 0.5001);
  const counts = new Array(CELLS ** 2).fill(0);
  const cell = (u) => Math.min(CELLS - 1, Math.max(0, Math.floor(u * CELLS)));
  for (const [u, v] of points) counts[cell(u) * CELLS + cell(v)]++;
  const expected = points.length / counts.length;
  const statistic = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  expect(chiSquareTail(statistic, counts.length - 1)).toBeGreaterThan(0.002);
}

const turns = (x, y) => 0.5 + Math.atan2(y, x) / (2 * Math.PI);

eachDevice('the camera', (device) => {
  test('samples the box filter and the lens evenly, and is sharp on the plane of focus', async () => {
    const { onLens, inFocus } = await crossings(device(), { apertureRadius: 3 });
    const onDisc = onLens.map(([x, y]) => [(x * x + y * y) / 9, turns(x, y)]);
    expectEven(onDisc);
    expectEven(inFocus.map(([x, y]) => [x + 0.5, y + 0.5]));
    expectEven(inFocus.map(([x], i) => [x + 0.5, onDisc[i][0]]));
  });

  test('samples the Gaussian filter out to 3.3 deviations', async () => {
    const { inFocus } = await crossings(device(), { filterDeviation: 0.42 });
    const within = (deviations) => 1 - Math.exp(-(deviations ** 2) / 2);
    expectEven(inFocus.map(([x, y]) => [within(Math.hypot(x, y) / 0.42) / within(3.3), turns(x, y)]));
  });
});
