import { beforeAll, expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { DARK, eachTracer, expectNear, orthographic, sun } from '../support/render.ts';
import {
  DISK,
  emitter,
  exact,
  lambert,
  placed,
  QUAD,
  rgbOf,
  SPHERE,
  sceneOf,
  shareFeatures,
} from '../support/scenes.ts';

const WHITE = [1, 1, 1];
const FRONT = { emitsFromFrontOnly: true };
const FLOOR = [QUAD, lambert(WHITE), placed(10)];
const ON_FLOOR = {
  camera: orthographic([0, 0, 0.01], [0, 0, 0], 0.001),
  environment: DARK,
  maxBounces: 0,
  samples: 64,
};
const RING = exact({ type: 'disk', innerRadius: 0.5, isReversed: true });
/** A material that is not used still turns its feature on, so these scenes share their kernels. */
const shared = (objects) => sceneOf(objects, { materials: [emitter(1, FRONT)] });

/** Fresnel's amplitudes, in complex numbers. */
function metalReflectance(cosine, n, k) {
  const [real, imaginary] = [n * n - k * k, 2 * n * k];
  const size = Math.sqrt(Math.hypot(real - 1 + cosine * cosine, imaginary));
  const angle = Math.atan2(imaginary, real - 1 + cosine * cosine) / 2;
  const [a, b] = [size * Math.cos(angle), size * Math.sin(angle)];
  const power = (x, y) => ((x - a) ** 2 + (y - b) ** 2) / ((x + a) ** 2 + (y + b) ** 2);
  return (power(cosine, 0) + power(real * cosine, imaginary * cosine)) / 2;
}

eachTracer('exact shapes, conductors and mixes', (shoot, device) => {
  beforeAll(() =>
    shareFeatures(
      device(),
      'HAS_SHAPES HAS_EMITTERS SAMPLES_EMITTERS HAS_DIRECTIONAL_LAMPS HAS_EMISSIVE_TEXTURES HAS_16_BIT_IMAGES HAS_CONDUCTORS HAS_MIXES HAS_THIN_GLASS',
    ),
  );

  test.each([
    ['a sphere', SPHERE, placed(1), Math.PI],
    [
      'a sheared, mirrored ellipsoid',
      SPHERE,
      [-0.5, 0, 0.3, 0, 0, 0.9, 0.2, 0, 0, 0, 2, 0, 0.2, 0, 0, 1],
      0.45 * Math.PI,
    ],
    ['a ring', RING, placed([1, 0.5, 1]), 0.375 * Math.PI],
  ])('%s covers its area', async (_, shape, transform, area) => {
    const picture = await shoot(shared([[shape, lambert([0, 0, 0]), transform]]), { samples: 256, backfaces: 'show' });
    expectNear(4 * (1 - picture.mean()), area, 0.003);
  });

  // The form factor of an ellipse, seen along its axis.
  const ellipse = (a, b, height) => (a * b) / Math.sqrt((a * a + height * height) * (b * b + height * height));
  test.each([
    ['a near sphere', SPHERE, placed(1, [0, 0, 1.2]), 1 / 1.2 ** 2],
    ['a tiny sphere, aslant', SPHERE, placed(0.002, [3, 0, 4]), (0.002 / 5) ** 2 * 0.8],
    ['an ellipsoid', SPHERE, placed([2, -0.5, 1], [0, 0, 2]), ellipse(2, 0.5, Math.sqrt(3))],
    ['a mirrored disk', DISK, placed([2, 1, -1], [0, 0, 1]), ellipse(2, 1, 1)],
    ['a reversed ring', RING, placed(1, [0, 0, 1]), ellipse(1, 1, 1) - ellipse(0.5, 0.5, 1)],
    ['a mirrored square', QUAD, placed([1, 1, -1], [0, 0, 1]), (4 / Math.PI) * Math.SQRT1_2 * Math.atan(Math.SQRT1_2)],
  ])('%s that glows in front lights a floor by its form factor', async (_, shape, transform, factor) => {
    const picture = await shoot(shared([FLOOR, [shape, emitter(1 / factor, FRONT), transform]]), ON_FLOOR);
    expectNear(picture.mean(), 1, 0.01);
  });

  test.each([
    ['disk', DISK],
    ['square', QUAD],
    ['reversed sphere', exact({ type: 'sphere', isReversed: true })],
  ])('the back of a %s is dark, unless it glows on both sides', async (_, shape) => {
    const lit = async (more) =>
      (await shoot(shared([FLOOR, [shape, emitter(1, more), placed(1, [0, 0, 2])]]), ON_FLOOR)).mean();
    expect(await lit(FRONT)).toBe(0);
    expect(await lit({})).toBeGreaterThan(0.19);
  });

  test('a sphere that glows inward and reflects half fills with twice its radiance', async () => {
    const wall = emitter(1, { ...FRONT, baseColor: [0.5, 0.5, 0.5] });
    const scene = shared([[exact({ type: 'sphere', isReversed: true }), wall, placed(8)]]);
    expectNear((await shoot(scene, { environment: DARK, maxBounces: 30, samples: 64 })).mean(), 2, 0.02);
  });

  test.each([
    ['small and far from the origin', [0.01, 0.01, 0.01], [3, 2, 1]],
    ['huge', [1000, 1000, 1000], [0, 0, -1000]],
    ['flat', [1, 1, 0.01], [0, 0, 0]],
  ])('a sphere that is %s does not shade itself', async (_, size, [x, y, z]) => {
    const scene = shared([
      [SPHERE, lambert(WHITE), placed(size, [x, y, z])],
      [DISK, lambert(WHITE), placed(1, [-9, -9, -9])],
      [QUAD, lambert(WHITE), placed(1, [-9, -9, -8])],
    ]);
    const camera = orthographic([x, y, z + 2 * size[2]], [x, y, z], size[0]);
    const picture = await shoot(scene, { camera, maxBounces: 0, samples: 4 });
    expectNear(picture.values(), 1, 1e-3);
  });

  test('a sphere has smooth normals', async () => {
    const options = { environment: DARK, lamps: [sun([0, 0, -1])], filter: 'center', samples: 1 };
    const picture = await shoot(shared([[SPHERE, lambert(WHITE)]]), options);
    const heightAt = (i) => Math.sqrt(Math.max(0, 1 - (((i % 16) - 7.5) / 8) ** 2 - (((i >> 4) - 7.5) / 8) ** 2));
    expectNear(
      picture.values(),
      Array.from({ length: 256 }, (_, i) => heightAt(i)),
      1e-3,
    );
  });

  test('u turns from +X toward +Y, and v runs toward +Z or inward', async () => {
    const texels = Uint16Array.from({ length: 4 * 256 * 256 }, (_, i) => {
      const linear = ([(i >> 2) & 255, i >> 10, 0, 255][i & 3] + 0.5) / 256;
      return Math.round(65535 * (1.055 * linear ** (1 / 2.4) - 0.055));
    });
    const image = { name: '', width: 256, height: 256, bitDepth: 16, decode: async () => texels };
    const emissive = { image, uvSet: 0, wrapU: 'repeat', wrapV: 'clamp', filter: 'linear' };
    const camera = orthographic([-0.3, 0.4, 5], [-0.3, 0.4, 0], 1e-4);
    for (const [shape, v] of [
      [SPHERE, 5 / 6],
      [exact({ type: 'disk', innerRadius: 0.2 }), 0.5 / 0.8],
    ]) {
      const picture = await shoot(shared([[shape, emitter(1, { textures: { emissive } })]]), { camera, samples: 1 });
      expectNear(rgbOf(picture).slice(0, 2), [Math.atan2(0.4, -0.3) / (2 * Math.PI), v], 0.003);
    }
  });

  const conductor = { eta: [0.2, 0.92, 2.87], k: [3.91, 2.45, 3.03] };
  const materials = [
    createMaterial({ conductor, roughness: 0 }),
    lambert([1, 0, 0]),
    createMaterial({ mix: { first: 4, second: 5, amount: 0.4 } }),
    lambert([0, 1, 0]),
    lambert([0, 0, 1]),
    emitter(1, FRONT),
  ];

  test.each([1, 0.5, 1 / 7])('a conductor follows Fresnel at a cosine of %f', async (cosine) => {
    const camera = orthographic([5 * Math.sqrt(1 - cosine * cosine), 0, 5 * cosine], [0, 0, 0], 0.01);
    const picture = await shoot(sceneOf([[QUAD, materials[0]]], { materials }), { camera, samples: 1 });
    const expected = conductor.eta.map((eta, channel) => metalReflectance(cosine, eta, conductor.k[channel]));
    expectNear(rgbOf(picture), expected, cosine === 0.5 ? 0.015 : 1e-3);
  });

  test('nested mixes take each material by its share', async () => {
    const mix = createMaterial({ mix: { first: 2, second: 3, amount: 0.75 } });
    expectNear(rgbOf(await shoot(sceneOf([[QUAD, mix]], { materials }), { samples: 64 })), [0.25, 0.45, 0.3], 0.01);
  });
});
