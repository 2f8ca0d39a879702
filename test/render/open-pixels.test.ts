// Pixels that show only the background skip the wavefront, and the picture must not show it.
import { expect, test } from 'vitest';
import {
  BLACK,
  eachTracer,
  expectNear,
  Model,
  orthographic,
  perspective,
  sized,
  sphere,
  square,
} from '../support/render.ts';

const map = { width: 8, height: 4, rgb: Float32Array.from({ length: 96 }, (_, at) => 1 + (at % 7)) };
const environment = { tint: [1, 1, 1], rotationRadians: 0, map };
const ahead = perspective([0, 0, 5], [0, 0, 0], 0.8);
const specks = () => new Model().put(sphere(8), BLACK, sized(0.3, [-0.5, 0.2, 0]), sized(0.03, [0.6, -0.4, 1]));

eachTracer('open pixels', (shoot) => {
  test.each([
    ['a box filter', { camera: ahead }],
    ['a Gaussian', { camera: ahead, filter: 'gaussian' }],
    ['a lens', { camera: { ...ahead, lens: { apertureRadius: 0.1, focusDistance: 2 } } }],
    ['parallel rays', { camera: orthographic([0, 0, 5], [0, 0, 0], 3), filter: 'gaussian' }],
    ['transparency', { camera: ahead, transparent: true }],
  ])('change nothing with %s', async (_, view) => {
    const settings = { ...view, environment, width: 32, height: 24, samples: 70, maxBounces: 0 };
    const sifted = await shoot(specks(), settings);
    // Rays pass through the back of this sheet, but no pixel is open before it.
    const screened = await shoot(
      specks().put(square(), BLACK, { ...sized(50, [0, 0, -2]), rotation: [0, 1, 0, 0] }),
      settings,
    );
    expectNear(sifted.rgba, screened.rgba, 1e-4);
    expect(sifted.stats.paths).toBe(32 * 24 * 70);
    expect(sifted.stats.rays).toBeLessThan(0.8 * screened.stats.rays);
  });

  test('have the same bits however their samples are grouped', async () => {
    const settings = { camera: ahead, environment, width: 40, height: 24, samples: 70 };
    const whole = await shoot(specks(), settings);
    const tiled = await shoot(specks(), { ...settings, memoryBytes: 60_000 });
    expect(tiled.stats.tiles).toBeGreaterThan(1);
    expect(tiled.rgba).toEqual(whole.rgba);
  });
});
