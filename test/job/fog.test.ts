import { expect, test } from 'vitest';
import { checkJob } from '../../src/job/check.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { normalizer } from '../../src/stage/normalize.ts';
import { box, Gltf } from '../support/gltf.ts';
import { plainPlanOf } from '../support/posed.ts';
import { medium, sceneOf } from '../support/scenes.ts';

/** Half its diagonal is 3. */
const gltf = new Gltf();
gltf.node({ mesh: gltf.mesh(box([2, 4, 4])), translation: [10, 0, 0] });
const model = await gltf.read();

const prepare = (job, warn = expect.unreachable) =>
  plainPlanOf(checkJob({ scene: 'model.glb', ...job }), model, warn).shots[0].prepare();
const fogOf = (...args) => prepare(...args).lit.scene.fog;

test('the default is a haze that is as thick at any size', () => {
  expect(fogOf({ fog: {} })).toEqual({
    ...medium([0, 0, 0], Array(3).fill(0.25 / 6), 0.3),
    centerWorld: [10, 0, 0],
    radius: 6,
  });
  const { scattering, radius, centerWorld } = fogOf({ fog: {}, normalize: true });
  expect([scattering[0] * radius, radius, centerWorld]).toEqual([0.25, 1.5, [0, 0, 0]]);
});

test('it takes in the lamps, unless it has a radius', () => {
  const lights = [{ type: 'area', position: [10, 8, 0], size: 1, intensity: 1 }, { type: 'sun' }];
  expect(fogOf({ fog: {}, lights }).radius).toBe(16);
  expect(fogOf({ fog: { radius: 2 }, lights }).radius).toBe(2);
});

test('its colour shares the density between scattering and absorption, and makes no light', () => {
  const fog = { density: 0.5, color: [3, 0.25, 0], anisotropy: -0.5 };
  expect(fogOf({ fog })).toMatchObject(medium([0, 0.375, 0.5], [0.5, 0.125, 0], -0.5));
});

test('a density of 0 is no fog', () => {
  expect(fogOf({ fog: { density: 0 } })).toBeUndefined();
});

test('it does not fade toward the edge with the shadow', () => {
  expect(prepare({}).fadeMargins).toBeDefined();
  expect(prepare({ fog: {} }).fadeMargins).toBeUndefined();
});

test('fog that hides the model gets a warning', () => {
  const warnings = [];
  fogOf({ fog: { density: 4 } }, (message) => warnings.push(message));
  expect(warnings).toEqual([expect.stringMatching(/radius of 6, and light gets about 0.25 through/)]);
});

test.each([
  [0.1, /fog: expected an object/],
  [{ density: -1 }, /fog.density/],
  [{ anisotropy: 1 }, /fog.anisotropy/],
  [{ densty: 1 }, /density/],
])('%j is refused', (fog, message) => {
  expect(() => prepare({ fog })).toThrow(message);
});

test("normalizing keeps the optical depth of the file's media", () => {
  const [before, after] = [1, 4].map((factor) => medium([factor, 0, 0], [0, 2 * factor, 0], 0.5));
  const materials = [createMaterial({ subsurface: before, media: { inside: before, outside: before } })];
  const scene = normalizer({ scale: 0.25, translation: [0, 0, 0] })(sceneOf([], { materials, cameraMedium: before }));
  expect(scene).toMatchObject({
    cameraMedium: after,
    materials: [{ subsurface: after, media: { inside: after, outside: after } }],
  });
});
