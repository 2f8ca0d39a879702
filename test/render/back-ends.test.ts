// Both back ends draw the same random numbers, so their pictures differ only where rounding sends a path elsewhere.
// Here WebGPU compiles each scene's own features, as it does for users, and not the shared set of the other tests.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { hasWebGpu } from '../support/kernels.ts';
import {
  bulb,
  glass,
  glow,
  LEVEL,
  Model,
  matte,
  mean,
  metal,
  pane,
  perspective,
  shooter,
  sized,
  sphere,
  square,
} from '../support/render.ts';

const VIEW = {
  camera: perspective([0, 1.5, 4], [0, 0.4, 0], 0.7),
  width: 32,
  height: 24,
  samples: 8,
  backfaces: 'show',
};
const FLOOR = { ...sized(2), rotation: LEVEL };

const bare = new Model().put(square(), metal(0.6), FLOOR).put(sphere(8), metal(0.2), sized(0.5, [0, 0.5, 0]));

const textured = new Model();
textured
  .put(square(), matte(undefined, {}, await textured.paint(2, 2, [30, 250, 200, 90])), FLOOR)
  .put(sphere(8), matte([0.9, 0.2, 0.2, 1]), sized(0.4, [-1, 0.4, 0]), sized(0.3, [1, 0.3, 0.5]))
  .put(square(), matte([0, 0, 1, 0.5], { alphaMode: 'BLEND' }), sized(0.5, [0, 0.5, 1]))
  .put(square(), glow(5), sized(0.3, [0, 1, -1]));

const glassy = new Model()
  .put(sphere(8), glass(), sized(0.5, [-0.6, 0.5, 0]))
  .put(square(), pane([0.5, 0.9, 0.7]), { ...sized(0.5, [0.7, 0.6, 0]), rotation: LEVEL });
const ground = { centerWorld: [0, 0, 0], fadeStartRadius: 2, fadeEndRadius: 3 };

describe.runIf(hasWebGpu)('the CPU and WebGPU give the same picture', () => {
  let devices;
  beforeAll(async () => {
    devices = await Promise.all(['cpu', 'gpu'].map((device) => openDevice({ device, threads: 1 })));
  });
  afterAll(() => {
    for (const device of devices) device.dispose();
  });

  test.each([
    ['no feature', bare, {}],
    [
      'textures, instances, a blend, an emitter and a lamp',
      textured,
      { lamps: [bulb([1, 2, 1], 3)], backfaces: 'cull' },
    ],
    // Each back end traces its own number of photons.
    ['solid and thin glass on the shadow floor', glassy, { ground, transparent: true, caustics: false }],
  ])('with %s', async (_, model, options) => {
    const [cpu, gpu] = await Promise.all(devices.map((device) => shooter(device)(model, { ...VIEW, ...options })));
    const reseeded = await shooter(devices[0])(model, { ...VIEW, ...options, seed: 2 });
    const distance = ({ rgba }) => mean(rgba.map((value, at) => Math.abs(value - cpu.rgba[at])));
    expect(distance(reseeded)).toBeGreaterThan(1e-3);
    expect(distance(gpu)).toBeLessThan(distance(reseeded) / 50);
  });
});
