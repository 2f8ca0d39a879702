import { beforeAll, expect, test } from 'vitest';
import { MediaTable } from '../../src/pack/media.ts';
import { pathRound } from '../../src/render/round.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { mediumFromAlbedo } from '../../src/scene/medium.ts';
import { bulb, DARK, eachTracer, expectNear, orthographic, sun } from '../support/render.ts';
import {
  boundary,
  CUBE,
  emitter,
  exact,
  integrate,
  lambert,
  medium,
  placed,
  QUAD,
  rgbOf,
  SPHERE,
  sceneOf,
  shareFeatures,
} from '../support/scenes.ts';

const NONE = [0, 0, 0];
const WHITE = [1, 1, 1];
const COLOURED = [0.2, 1, 3];
const SLAB = [100, 100, 0.25];
const FLOOR = [QUAD, lambert(WHITE), placed(100)];
/** Just above the floor, so that it looks through nothing. */
const ON_FLOOR = { camera: orthographic([0, 0, 0.01], NONE, 0.001), environment: DARK, maxBounces: 0 };
const UNLIMITED = { maxBounces: 1000, samples: 128 };

const ratios = (picture, expected) => rgbOf(picture).map((value, channel) => value / expected[channel]);
const phase = (g, cosine) => (1 - g * g) / (4 * Math.PI * (1 + g * g - 2 * g * cosine) ** 1.5);
const solid = (subsurface, more) =>
  createMaterial({ metallic: 0, subsurface, volume: { attenuationColor: WHITE, attenuationDistance: 1 }, ...more });

async function expectSameBits(shoot, scene, light) {
  const options = { ...light, width: 48, height: 48, samples: 2 };
  const whole = await shoot(scene, options);
  const cramped = await shoot(scene, { ...options, memoryBytes: 2 ** 17 });
  expect(cramped.stats.poolSize).toBeLessThan(whole.stats.poolSize);
  expect(cramped.rgba).toEqual(whole.rgba);
}

eachTracer('media behind interfaces', (shoot, device) => {
  beforeAll(() =>
    shareFeatures(device(), 'HAS_SHAPES HAS_EMITTERS SAMPLES_EMITTERS HAS_DIRECTIONAL_LAMPS HAS_AREA_LAMPS'),
  );

  test('slabs absorb as Beer and Lambert say, and take no bounce', async () => {
    const scene = sceneOf([
      [CUBE, boundary(medium(COLOURED, NONE)), placed(SLAB)],
      [CUBE, boundary(medium(WHITE, NONE)), placed(SLAB, [0, 0, 1])],
    ]);
    const picture = await shoot(scene, { maxBounces: 0, samples: 1 });
    expectNear(
      ratios(
        picture,
        COLOURED.map((value) => Math.exp(-0.5 * (value + 1))),
      ),
      1,
      1e-3,
    );
  });

  test('a shadow ray loses what is absorbed and what is scattered', async () => {
    const scene = sceneOf([FLOOR, [CUBE, boundary(medium(COLOURED, WHITE)), placed(SLAB, [0, 0, 1])]]);
    const picture = await shoot(scene, { ...ON_FLOOR, lamps: [sun([0.6, 0, -0.8])] });
    expectNear(
      ratios(
        picture,
        COLOURED.map((value) => 0.8 * Math.exp((-0.5 * (value + 1)) / 0.8)),
      ),
      1,
      1e-3,
    );
  });

  test('a wall behind an interface still casts its shadow', async () => {
    const slab = [CUBE, boundary(medium(NONE, NONE)), placed(SLAB, [0, 0, 1])];
    const scene = sceneOf([FLOOR, slab, [QUAD, lambert(WHITE), placed(9, [0, 0, 2])]]);
    expect(rgbOf(await shoot(scene, { ...ON_FLOOR, lamps: [sun([0, 0, -1])] }))).toEqual(NONE);
  });

  test('an area lamp is dimmed only by the media before it', async () => {
    const slabs = [1, 3].map((z) => [CUBE, boundary(medium(COLOURED, WHITE)), placed(SLAB, [0, 0, z])]);
    const halves = { halfWidthWorld: [0, 40, 0], halfHeightWorld: [40, 0, 0] };
    const lamps = [{ type: 'area', name: '', color: WHITE, positionWorld: [0, 0, 2], luminanceNits: 1, ...halves }];
    const picture = await shoot(sceneOf([FLOOR, ...slabs]), { ...ON_FLOOR, lamps, samples: 512 });
    const expected = COLOURED.map((value) => integrate(0, 1, (mu) => 2 * mu * Math.exp((-0.5 * (value + 1)) / mu)));
    expectNear(ratios(picture, expected), 1, 0.03);
  });

  test('a coloured cloud of albedo 1 vanishes in a furnace', async () => {
    const scene = sceneOf([[SPHERE, boundary(medium(NONE, [0, 2, 6], 0.5)), placed(1.5)]]);
    expectNear(rgbOf(await shoot(scene, UNLIMITED)), 1, 0.02);
  });

  test('and inside a glowing sphere, which light sampling and scattered rays share', async () => {
    const scene = sceneOf([
      [CUBE, boundary(medium(NONE, COLOURED, -0.3))],
      [exact({ type: 'sphere', isReversed: true }), emitter(1), placed([7, 8, 6])],
    ]);
    expectNear(rgbOf(await shoot(scene, { ...UNLIMITED, environment: DARK })), 1, 0.02);
  });

  test('the picture has the same bits in any memory', async () => {
    const scene = sceneOf([FLOOR, [SPHERE, boundary(medium(WHITE, COLOURED)), placed(1, [0, 0, 1.5])]]);
    await expectSameBits(shoot, scene, { lamps: [sun([1, 0, -1])] });
  });
});

eachTracer('fog and translucent solids', (shoot, device) => {
  beforeAll(() => shareFeatures(device(), 'HAS_SHAPES HAS_POINT_LAMPS HAS_DIFFUSE_TRANSMISSION'));
  /** Seen along Z through the origin, it reaches from -2 to 2. The speck moves the scene's own origin. */
  const ball = (filling) => ({ ...filling, centerWorld: [0, 1.5, 0], radius: 2.5 });
  const SPECK = [[QUAD, lambert(WHITE), placed(1e-4, [2, 2, 2])]];
  const RAY = { camera: orthographic([0, 0, 5], NONE, 0.001) };

  test.each([
    ['the camera’s medium', 'cameraMedium', 5, -40],
    ['fog', 'fog', 2, -2],
  ])('single scattering from a point lamp in %s', async (_, field, from, to) => {
    const haze = medium([0.05, 0.1, 0], [0.1, 0.2, 0.4], 0.4);
    const options = { ...RAY, environment: DARK, lamps: [bulb([1, 0, 0], 10)], maxBounces: 0, samples: 256 };
    const picture = await shoot(sceneOf(SPECK, { [field]: ball(haze) }), options);
    const expected = haze.scattering.map((scattering, channel) =>
      integrate(to, from, (z) => {
        const reach = Math.hypot(1, z);
        const left = Math.exp(-(scattering + haze.absorption[channel]) * (from - z + reach));
        return (10 * scattering * phase(0.4, z / reach) * left) / reach ** 2;
      }),
    );
    expectNear(ratios(picture, expected), 1, 0.02);
  });

  test('the environment shines through fog, which covers a transparent background', async () => {
    expectNear(rgbOf(await shoot(sceneOf(SPECK, { fog: ball(medium(NONE, [0.2, 0.5, 1])) }), UNLIMITED)), 1, 0.02);
    const picture = await shoot(sceneOf(SPECK, { fog: ball(medium([0.25, 0.25, 0.25], NONE)) }), {
      ...RAY,
      transparent: true,
    });
    expectNear(picture.mean(3), 1 - Math.exp(-1), 0.005);
  });

  test.each([
    ['glass', { transmission: 1, roughness: 0, ior: 1.3 }, 1000],
    ['a diffuse skin, in two bounces', { diffuseTransmission: 1, specular: 0 }, 1],
  ])('a white solid under %s vanishes in a furnace', async (_, surface, maxBounces) => {
    const scene = sceneOf([[SPHERE, solid(medium(NONE, [1, 4, 10], 0.3), surface), placed(1.5)]]);
    expectNear(rgbOf(await shoot(scene, { maxBounces, samples: 128 })), 1, 0.025);
  });

  test('a thick block has the albedo that it was made for', async () => {
    const albedo = [0.8, 0.5, 0.2];
    const wax = solid(mediumFromAlbedo(albedo, [10, 20, 30]), { diffuseTransmission: 1, specular: 0 });
    expectNear(rgbOf(await shoot(sceneOf([[CUBE, wax, placed(4)]]), { samples: 64 })), albedo, 0.02);
  });

  test('walks that span several rounds give the same bits in any memory', async () => {
    const jade = solid(medium([0.1, 0, 0.2], [8, 10, 12]), { transmission: 1, roughness: 0 });
    await expectSameBits(shoot, sceneOf([[SPHERE, jade]]), {});
  });
});

test('a scene without media runs none of their kernels', () => {
  const plain = sceneOf([[QUAD, lambert(WHITE)]]);
  const { constants } = new MediaTable(plain, plain.materials);
  expect(Object.values(constants).filter(Boolean)).toEqual([]);
  const ofMedia = pathRound(undefined, constants).filter(({ entry }) => /cross|Medium/.test(entry));
  expect(ofMedia.map(({ when }) => when)).toEqual([false, false, false]);
});
