import { beforeAll, expect, test } from 'vitest';
import { denseGrid, makeGrid, volumeGeometry } from '../../src/scene/grid.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { DARK, eachTracer, expectNear, orthographic, seeded, sun } from '../support/render.ts';
import {
  boundary,
  CUBE,
  integrate,
  lambert,
  medium,
  placed,
  QUAD,
  rgbOf,
  sceneOf,
  shareFeatures,
} from '../support/scenes.ts';

const NONE = [0, 0, 0];
const WHITE = [1, 1, 1];
const COLOURED = [0.3, 1, 2];
const MANY = { samples: 128, maxBounces: 0 };

/** A slab that fills the view, with voxels of 1/16 in depth from z = 0. Its integral along z is their sum over 16. */
function slab(valueAt, channels = 1, depth = 16) {
  return denseGrid([24, 24, depth], channels, placed([1, 1, 1 / 16], [-12, -12, 1 / 32]), (_x, _y, z, channel) =>
    valueAt(z, channel),
  );
}

/** With an integral of 1. */
const RAMP = slab((z) => z / 7.5);
const EVEN = slab(() => 1);

function volume(coefficients, grids, transform?) {
  const mesh = (material) => ({ name: '', primitives: [{ ...volumeGeometry(grids), material }] });
  return [mesh, createMaterial({ media: { inside: { ...coefficients, grids } } }), transform];
}

const beer = (depths) => depths.map((depth) => Math.exp(-depth));
const phase = (g, cosine) => (1 - g * g) / (4 * Math.PI * (1 + g * g - 2 * g * cosine) ** 1.5);

eachTracer('volumes', (shoot, device) => {
  beforeAll(() => shareFeatures(device(), 'HAS_DIRECTIONAL_LAMPS HAS_CONFINED_VOLUMES HAS_GLOWING_VOLUMES'));

  test('a ray keeps what Beer and Lambert say, through volumes that overlap each other and fog', async () => {
    const colored = slab((z, channel) => (z % 2) * [0.8, 0.4, 0][channel], 3);
    const objects = [
      volume(medium(COLOURED, NONE), { density: RAMP }, placed([1, 1, 0.5])),
      volume(medium(WHITE, NONE), { density: colored }),
    ];
    const fog = { ...medium([0.001, 0.001, 0.001], NONE), centerWorld: NONE, radius: 100 };
    const picture = await shoot(sceneOf(objects, { fog }), MANY);
    expectNear(rgbOf(picture), beer([0.655, 0.805, 1.105]), 0.01);
  });

  test('a slanting ray through a sparse grid meets the trilinear density, and its loss is alpha', async () => {
    const random = seeded(3);
    const brick = (origin) => ({
      origin,
      side: 8,
      values: new Float32Array(512).map(() => (random() < 0.3 ? random() : 0)),
    });
    const tile = { origin: [128, 128, 128], side: 128, values: Float32Array.of(0.01) };
    const bricks = [brick([-72, -72, -72]), brick([-8, -8, -8]), brick([0, 0, 0]), brick([56, 56, 56]), tile];
    const voxel = (index) => {
      const own = bricks.find(({ origin, side }) =>
        index.every((at, axis) => at >= origin[axis] && at < origin[axis] + side),
      );
      return own?.values[own === tile ? 0 : index.reduce((sum, at) => 8 * sum + (at & 7), 0)] ?? 0;
    };
    const trilinear = (point) =>
      [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, bits) => {
        const index = point.map((at, axis) => Math.floor(at) + ((bits >> axis) & 1));
        return sum + index.reduce((weight, at, axis) => weight * (1 - Math.abs(at - point[axis])), voxel(index));
      }, 0);
    const depth = Math.sqrt(3) * integrate(-80, 260, (t) => trilinear([t + 0.3, t - 1.4, t]), 4000);
    const scene = sceneOf([volume(medium([0.1, 0.1, 0.1], NONE), { density: makeGrid(bricks, 1, placed(1)) })]);
    const camera = orthographic([300.3, 298.6, 300], [0.3, -1.4, 0], 0.01);
    const picture = await shoot(scene, { ...MANY, camera, transparent: true });
    expect(depth).toBeGreaterThan(6);
    expectNear(picture.mean(3), 1 - Math.exp(-0.1 * depth), 0.01);
  });

  test('a surface within a volume hides the rest of it, and is lit through it', async () => {
    const objects = [
      volume(medium(COLOURED, NONE), { density: RAMP }),
      [QUAD, lambert(WHITE), placed(100, [0, 0, 0.5])],
    ];
    const picture = await shoot(sceneOf(objects), { ...MANY, environment: DARK, lamps: [sun([0.6, 0, -0.8])] });
    // The samples from z = 8 on, with half of what lies between 7 and 8 moved across.
    const above = (92 - 1 / 8) / 120;
    const expected = beer(COLOURED.map((own) => own * above * (1 + 1 / 0.8))).map((left) => 0.8 * left);
    expectNear(rgbOf(picture), expected, 0.006);
  });

  test('single scattering has the albedo of its voxels and the phase function', async () => {
    const albedo = slab((_, channel) => [1, 0.5, 0.25][channel], 3);
    const scene = sceneOf([volume(medium([1, 1, 1], [3, 3, 3], -0.5), { density: RAMP, albedo })]);
    const picture = await shoot(scene, { ...MANY, environment: DARK, lamps: [sun([0.6, 0, -0.8], 10)] });
    const white = (10 * 0.75 * phase(-0.5, -0.8) * (1 - Math.exp(-4 * 2.25))) / 2.25;
    expectNear(rgbOf(picture), [white, white / 2, white / 4], 0.012);
  });

  test('volumes that absorb nothing vanish in a furnace, whatever the threads or memory', async () => {
    const objects = [
      volume(medium(NONE, [1, 3, 6], 0.5), { density: RAMP }),
      volume(medium(NONE, WHITE), { density: EVEN }),
    ];
    expectNear(rgbOf(await shoot(sceneOf(objects), { samples: 64, maxBounces: 1000 })), 1, 0.03);
    const options = { width: 48, height: 48, samples: 2 };
    const [whole, cramped] = [
      await shoot(sceneOf(objects), options),
      await shoot(sceneOf(objects), { ...options, memoryBytes: 2 ** 17 }),
    ];
    expect(cramped.stats.poolSize).toBeLessThan(whole.stats.poolSize);
    expect(cramped.rgba).toEqual(whole.rgba);
  });

  test('a glow is dimmed by what lies before it, and needs no density', async () => {
    const fire = volume({ ...medium(COLOURED, NONE), emission: WHITE }, { density: RAMP, glow: RAMP });
    const flame = volume(
      { ...medium(NONE, NONE), emission: [1, 0, 0] },
      { density: EVEN, glow: RAMP },
      placed(1, [0, 0, 2]),
    );
    const picture = await shoot(sceneOf([fire, flame]), { ...MANY, environment: DARK });
    const expected = COLOURED.map((own, channel) => (1 - Math.exp(-own)) / own + Number(channel === 0));
    expectNear(rgbOf(picture), expected, 0.02);
  });

  test('a section cuts a volume', async () => {
    const scene = sceneOf([volume(medium(COLOURED, NONE), { density: EVEN })], {
      section: { point: [0, 0, 0.25], normal: [0, 0, 1] },
    });
    expectNear(rgbOf(await shoot(scene, MANY)), beer(COLOURED.map((own) => own / 4)), 0.01);
  });

  test('a confined volume is only there inside its boundary, for rays and shadow rays', async () => {
    const grids = { density: EVEN, isConfined: true };
    const half = [CUBE, boundary({ ...medium(COLOURED, NONE), grids }), placed([10, 10, 0.25], [0, 0, 0.5])];
    const objects = [volume(medium(COLOURED, NONE), grids), half, [QUAD, lambert(WHITE), placed(100, [0, 0, -1])]];
    const picture = await shoot(sceneOf(objects), { ...MANY, environment: DARK, lamps: [sun([0, 0, -1])] });
    expectNear(rgbOf(picture), beer(COLOURED), 0.01);
  });
});
