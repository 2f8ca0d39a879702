// Pitfalls of lights, and of what the picture does with them.
import { expect, test } from 'vitest';
import { box } from '../support/gltf.ts';
import {
  BLACK,
  bulb,
  DARK,
  expectNear,
  FURNACE,
  glass,
  glow,
  LEVEL,
  Model,
  matte,
  metal,
  orthographic,
  pane,
  sized,
  sphere,
  square,
  sun,
} from '../support/render.ts';

const floor = (material = matte()) => new Model().put(square(), material, { ...sized(50), rotation: LEVEL });
const fromAbove = (height, width) => orthographic([0, height, 0], [0, 0, 0], width, [0, 0, -1]);
const ON_FLOOR = { camera: fromAbove(0.1, 0.01), width: 4, height: 4, environment: DARK };

export function lightTests(shoot) {
  test.each([
    ['1 cd at 1 m', bulb([0, 1, 0], 1), 1],
    ['1 cd at 2 m', bulb([0, 2, 0], 1), 0.25],
    ['1 lux', sun([0, -1, 0], 1), 1],
  ])('%s lights white matte by its unit', async (_, lamp, lux) => {
    expectNear((await shoot(floor(), { ...ON_FLOOR, lamps: [lamp] })).values(), lux / Math.PI, 1e-4);
  });

  test('one texel of 1e6 gives its irradiance without fireflies, and a map of one texel is a furnace', async () => {
    const [width, height, row] = [64, 32, 6];
    const at = 3 * (row * width + 20);
    const map = { width, height, rgb: new Float32Array(3 * width * height).fill(1e6, at, at + 3) };
    const sineSquared = (edge) => Math.sin((Math.PI * edge) / height) ** 2;
    const radiance = (1e6 * (sineSquared(row + 1) - sineSquared(row))) / width;
    const picture = await shoot(floor(), { ...ON_FLOOR, samples: 256, environment: { ...FURNACE, map } });
    expectNear(picture.mean() / radiance, 1, 0.01);
    expectNear(picture.values(), radiance, 0.1 * radiance);

    const environment = { ...FURNACE, map: { width: 1, height: 1, rgb: Float32Array.of(1, 1, 1) } };
    expectNear((await shoot(floor(), { ...ON_FLOOR, samples: 256, environment })).mean(), 1, 0.01);
  });

  const overhead = (model) => model.put(square(), glow(2), { translation: [0, 1, 0], rotation: LEVEL });

  test('a glowing square gives its closed form, whatever emitters of no area there are', async () => {
    const options = { ...ON_FLOOR, samples: 256 };
    const alone = await shoot(overhead(floor()), options);
    expectNear(alone.mean(), 2 * (4 / Math.PI) * Math.SQRT1_2 * Math.atan(Math.SQRT1_2), 0.01);
    const nothing = { POSITION: Array(20).fill([0, 0, 0, 1, 1, 1, 2, 2, 2]).flat() };
    const more = overhead(floor()).put(nothing, glow(1000), sized(1, [0, 1, 0]), sized(2, [1, 1, 0]));
    expectNear((await shoot(more, options)).rgba, alone.rgba, 1e-3);
  });

  test('an emitter 1e-4 wide and 100 away gives finite light, on matte and on a mirror', async () => {
    const speck = (model) => model.put({ POSITION: [0, 100, 0, 1e-4, 100, 0, 0, 100, 1e-4] }, glow(1e12));
    expectNear((await shoot(speck(floor()), ON_FLOOR)).values(), 0.5 / Math.PI, 0.002);
    expectNear((await shoot(speck(floor(metal(0))), ON_FLOOR)).values(), 0, 0);
  });

  test.each([0, 1, 3, 40])('a glowing room sums the series of its albedo to %i bounces', async (maxBounces) => {
    const room = new Model().put(box([1, 2, 3], 'inward'), matte([0.5, 0.5, 0.5, 1], { emissiveFactor: [1, 1, 1] }));
    const picture = await shoot(room, { ...ON_FLOOR, width: 16, height: 16, samples: 64, maxBounces });
    expectNear(picture.mean(), 2 - 0.5 ** (maxBounces + 1), 0.015);
  });

  test('the clamp limits indirect light, keeps its hue, and leaves direct light alone', async () => {
    const options = {
      ...ON_FLOOR,
      environment: { ...DARK, tint: [100, 50, 0] },
      clamp: 4,
      camera: orthographic([0, 1, 1], [0, 0, 0], 0.01),
    };
    expectNear((await shoot(floor(metal(0)), options)).at(0, 0), [100, 50, 0, 1], 0.1);
    const twoMirrors = floor(metal(0)).put(square(), metal(0), sized(3, [0, 0, -1]));
    expectNear((await shoot(twoMirrors, options)).at(0, 0), [4, 2, 0, 1], 0.01);
    expectNear((await shoot(twoMirrors, { ...options, clamp: 0 })).at(0, 0), [100, 50, 0, 1], 0.1);
  });

  test.each([
    ['an opaque', matte()],
    ['a glass', glass()],
  ])('%s sphere on a transparent background composites to the picture with the background', async (_, material) => {
    const scene = await new Model().put(sphere(), material, sized(0.8)).pose();
    const cutOut = await shoot(scene, { transparent: true, maxBounces: 32 });
    const alphas = cutOut.values(3);
    const overWhite = cutOut.values().map((value, at) => value + 1 - alphas[at]);
    expectNear(overWhite, (await shoot(scene, { maxBounces: 32 })).values(), 1e-3);
    expect(cutOut.at(0, 0)).toEqual([0, 0, 0, 0]);
    const isGlass = 'KHR_materials_transmission' in material.extensions;
    expectNear(cutOut.mean(3, [6, 6, 4, 4]), isGlass ? 0.078 : 1, isGlass ? 0.03 : 1e-6);
    // A path that the limit cuts short stays opaque.
    expectNear((await shoot(scene, { transparent: true, maxBounces: 0 })).values(3, [6, 6, 4, 4]), 1, 1e-6);
  });

  test('the shadow floor holds the share of the light that is blocked, and fades out', async () => {
    const roof = await new Model().put(square(), BLACK, { translation: [0, 1, 0], rotation: LEVEL }).pose();
    const ground = { centerWorld: [0, 0, 0], fadeStartRadius: 5, fadeEndRadius: 6 };
    const options = { ...ON_FLOOR, ground, environment: FURNACE, transparent: true, samples: 256 };
    const blocked = (4 / Math.PI) * Math.SQRT1_2 * Math.atan(Math.SQRT1_2);
    const beneath = await shoot(roof, options);
    expectNear([beneath.mean(0), beneath.mean(3)], [0, blocked], 0.02);
    expectNear((await shoot(roof, { ...options, transparent: false })).mean(), 1 - blocked, 0.02);
    const faded = await shoot(roof, { ...options, ground: { ...ground, centerWorld: [7, 0, 0] } });
    expectNear(faded.rgba, 0, 0);
  });

  test('thin glass shades the shadow floor only by what it reflects and absorbs', async () => {
    const ground = { centerWorld: [0, 0, 0], fadeStartRadius: 5, fadeEndRadius: 6 };
    const options = { ...ON_FLOOR, ground, lamps: [sun([0, -1, 0])], transparent: true };
    const shadowUnder = async (...materials) => {
      const model = new Model();
      for (const [index, material] of materials.entries()) {
        model.put(square(), material, { translation: [0, 1 + index, 0], rotation: LEVEL });
      }
      return (await shoot(model, options)).mean(3);
    };
    expectNear(await shadowUnder(pane()), 0.04, 0.002);
    expectNear(await shadowUnder(pane([0.2, 0.5, 0.8]), pane(undefined, 0.5)), 1 - 0.5 * 0.96 ** 2, 0.002);
    expectNear([await shadowUnder(pane(), BLACK), await shadowUnder(BLACK, pane())], 1, 0);
  });
}
