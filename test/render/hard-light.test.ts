import { expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { exposedScene } from '../../src/stage/shutter.ts';
import { DARK, eachTracer, expectNear, orthographic, sun } from '../support/render.ts';
import { CUBE, emitter, lambert, placed, QUAD, rgbOf, SPHERE, sceneOf } from '../support/scenes.ts';

const WHITE = [1, 1, 1];
const FLOOR = [QUAD, lambert(WHITE), placed(100)];
const CLEAR = { metallic: 0, roughness: 0, transmission: 1, doubleSided: true };
const solid = (attenuationColor = WHITE) =>
  createMaterial({ ...CLEAR, volume: { attenuationColor, attenuationDistance: 0.02 } });
const OVERHEAD = { environment: DARK, lamps: [sun([0, 0, -1])] };
/** Just above the floor, so that it looks through nothing. */
const onFloor = (height = 0.001) => orthographic([0, 0, 0.01], [0, 0, 0], height);

eachTracer('hard light', (shoot, _device, kind) => {
  // Software Vulkan takes long over each kernel, so it runs few of the scenes.
  const onCpu = test.runIf(kind === 'cpu');

  test('the sun passes a solid pane, with both its Fresnel losses and its absorption', async () => {
    const scene = sceneOf([FLOOR, [CUBE, solid([0.9, 0.5, 0.2]), placed([5, 5, 0.01], [0, 0, 1])]]);
    const picture = await shoot(scene, { ...OVERHEAD, camera: onFloor(), maxBounces: 0 });
    expectNear(
      rgbOf(picture),
      [0.9, 0.5, 0.2].map((share) => share * 0.96 ** 2),
      0.003,
    );
  });

  onCpu('the sun passes a thin pane with its tint, unless the job forbids it', async () => {
    const scene = sceneOf([FLOOR, [QUAD, createMaterial({ ...CLEAR, baseColor: [1, 0.5, 0] }), placed(5, [0, 0, 1])]]);
    const options = { ...OVERHEAD, camera: onFloor(), maxBounces: 0 };
    expectNear(rgbOf(await shoot(scene, options)), [0.96, 0.48, 0], 0.003);
    expectNear(rgbOf(await shoot(scene, { ...options, windows: false })), 0, 0);
  });

  onCpu.each([
    ['thin', [QUAD, createMaterial(CLEAR), placed(5, [0, 0, 0.7])]],
    ['solid', [CUBE, solid(), placed([5, 5, 0.005], [0, 0, 0.7])]],
  ])('an emitter behind a %s pane is counted once', async (_, pane) => {
    const scene = sceneOf([FLOOR, pane, [QUAD, emitter(1), placed(1, [0, 0, 1])]]);
    const options = { environment: DARK, camera: onFloor(), samples: 128, guiding: false };
    const [passing, plain] = [await shoot(scene, options), await shoot(scene, { ...options, windows: false })];
    expectNear(passing.mean() / plain.mean(), 1, 0.015);
  });

  const lens = sceneOf([FLOOR, [SPHERE, solid(), placed(0.5, [0, 0, 0.8])]]);
  const focus = { caustics: true, environment: DARK, camera: onFloor(1), width: 32, height: 32, guiding: false };
  const wideSun = [{ ...sun([0, 0, -1]), angularRadiusRadians: 0.3 }];

  test('photons bring the light that camera paths find through a ball, once, whatever the tiles', async () => {
    const options = { ...focus, lamps: wideSun, samples: 32 };
    const picture = await shoot(lens, options);
    expect(picture.stats.methods).toEqual(['caustics']);
    const plain = await shoot(lens, { ...options, caustics: false, samples: 128 });
    expectNear(picture.mean() / plain.mean(), 1, 0.03);
    if (kind !== 'cpu') return;
    const tiled = await shoot(lens, { ...options, memoryBytes: 50_000 });
    expect(tiled.stats.tiles).toBeGreaterThan(1);
    expect(tiled.rgba).toEqual(picture.rgba);
  });

  const ballAt = (x, material = solid()) => [FLOOR, [SPHERE, material, placed(0.5, [x, 0, 0.8])]];
  onCpu.each([
    ['that moves', exposedScene((time) => sceneOf(ballAt(0.6 * time - 0.3)), 0, 1)],
    ['that disperses', sceneOf(ballAt(0, { ...solid(), dispersion: 4 }))],
    ['that a section cuts', sceneOf(ballAt(0), { section: { point: [0.2, 0, 0], normal: [1, 0, 0] } })],
  ])('photons put the light of a ball %s where camera paths find it', async (_, scene) => {
    const options = { ...focus, lamps: wideSun, samples: 128 };
    const [gathered, plain] = [
      await shoot(scene, options),
      await shoot(scene, { ...options, caustics: false, samples: 512 }),
    ];
    expect(gathered.stats.methods).toEqual(['caustics']);
    const regions = [0, 8, 16].flatMap((x) => [0, 2].map((channel) => [channel, [x, 0, 8, 32]]));
    expectNear(
      regions.map((region) => gathered.mean(...region) / plain.mean(...region)),
      1,
      0.05,
    );
  });

  onCpu('a ball focuses a sun that no ray can find', async () => {
    expect((await shoot(lens, { ...focus, ...OVERHEAD })).mean(0, [14, 14, 4, 4])).toBeGreaterThan(10);
  });

  onCpu('clear glass takes from its own shadow on the floor', async () => {
    const ball = sceneOf([[SPHERE, solid(), placed(0.5, [0, 0.8, 0])]]);
    const ground = { centerWorld: [0, 0, 0], fadeStartRadius: 10, fadeEndRadius: 20 };
    const camera = orthographic([0, 0.01, 0], [0, 0, 0], 0.6, [0, 0, -1]);
    const options = { camera, ground, samples: 64, guiding: false };
    expect((await shoot(ball, { ...options, caustics: false })).mean()).toBeLessThan(0.7);
    expectNear((await shoot(ball, options)).mean(), 1, 0.07);
  });

  onCpu('the guide finds a skylight, and leaves the light as it was', async () => {
    const black = lambert([0, 0, 0], { doubleSided: true });
    const roof = [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ].map(([x, y]) => [QUAD, black, placed(500, [500.1 * x, 500.1 * y, 1])]);
    const options = { camera: onFloor(0.02), width: 64, height: 64, samples: 64, maxBounces: 1 };
    const picture = await shoot(sceneOf([FLOOR, ...roof]), options);
    expect(picture.stats.methods).toEqual(['guiding']);
    // The form factor of a square of side 0.2 at height 1. The BSDF alone leaves pixels 1.1 times that apart.
    const light = (8 / Math.PI / 2) * (0.1 / Math.hypot(1, 0.1)) * Math.atan(0.1 / Math.hypot(1, 0.1));
    expectNear(picture.mean() / light, 1, 0.03);
    const errors = picture.values().map((value) => Math.abs(value / light - 1));
    expect(errors.toSorted((a, b) => a - b)[errors.length / 2]).toBeLessThan(0.25);
  });

  onCpu('an open scene gets neither photons nor a guide', async () => {
    expect((await shoot(sceneOf([FLOOR]), { width: 64, height: 64 })).stats.methods).toEqual([]);
  });
});
