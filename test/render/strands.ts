import { expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { bezierWeights, pointCloud, strandGeometry } from '../../src/scene/strands.ts';
import { DARK, expectNear, FURNACE, orthographic, seeded, sun } from '../support/render.ts';
import { emitter, lambert, placed, QUAD, sceneOf } from '../support/scenes.ts';

const meshOf = (geometry) => (material) => ({ name: '', primitives: [{ ...geometry, material }] });
const balls = (xyz, radius, more = {}) => meshOf(pointCloud({ positions: Float32Array.from(xyz), ...more }, radius));
const strands = (type, xyz, indices, radius, { profile, ...more } = {}) =>
  meshOf(
    strandGeometry(
      { positions: Float32Array.from(xyz), ...more },
      { type, indices: Uint32Array.from(indices), radius, profile },
    ),
  );

const BLACK = lambert([0, 0, 0]);
const S_CURVE = [-0.8, -0.6, 0.3, 1.4, -0.5, -0.9, -1.4, 0.6, 0.8, 0.7, 0.7, -0.2];
const S_RADII = Float32Array.of(0.15, 0.1, 0.08, 0.01);
const SIZE = 48;
const CENTRES = { width: SIZE, height: SIZE, samples: 1, filter: 'center' };

/** Closely spaced balls along one segment. */
function beads(xyz, radii) {
  return Array.from({ length: 8001 }, (_, step) => {
    const weights = bezierWeights(step / 8000);
    const blend = (at) => weights.reduce((sum, weight, control) => sum + weight * at(control), 0);
    return [
      ...[0, 1, 2].map((axis) => blend((control) => xyz[3 * control + axis])),
      blend((control) => radii[control]),
    ];
  });
}

/** For each pixel of the default view, the z of the normal where the balls are first met: 0 for none, NaN at an edge. */
function facings(all) {
  const [nearest, facing, isClose] = [-Infinity, 0, 0].map((first) => new Float64Array(SIZE * SIZE).fill(first));
  const pixelAt = (value) => Math.max(0, Math.min(SIZE - 1, Math.floor(((value + 1) * SIZE) / 2)));
  for (const [x, y, z, radius] of all) {
    for (let row = pixelAt(-y - radius); row <= pixelAt(radius - y); row++) {
      for (let column = pixelAt(x - radius); column <= pixelAt(x + radius); column++) {
        const pixel = row * SIZE + column;
        const squared = radius ** 2 - ((2 * column + 1) / SIZE - 1 - x) ** 2 - (1 - (2 * row + 1) / SIZE - y) ** 2;
        if (Math.abs(squared) < 0.01 * radius ** 2) isClose[pixel] = 1;
        if (!(z + Math.sqrt(squared) > nearest[pixel])) continue;
        nearest[pixel] = z + Math.sqrt(squared);
        facing[pixel] = Math.sqrt(squared) / radius;
      }
    }
  }
  return Array.from(facing, (value, pixel) => (isClose[pixel] && value < 0.15 ? Number.NaN : value));
}

export function strandTests(shoot) {
  /** Lit from the camera, white matte shows the z of its normal, unless it shadows itself by mistake. */
  const expectShape = async (geometry, all, transform?) => {
    const options = { ...CENTRES, environment: DARK, lamps: [sun([0, 0, -1])], maxBounces: 0 };
    const seen = (await shoot(sceneOf([[geometry, lambert([1, 1, 1]), transform]]), options)).values();
    const wanted = facings(all).map((value, pixel) => (Number.isNaN(value) ? seen[pixel] : value));
    expect(wanted.filter((value) => value > 0).length).toBeGreaterThan(50);
    expectNear(seen, wanted, 0.03);
  };

  test('points are balls, in any number', async () => {
    const random = seeded(4);
    const all = Array.from({ length: 301 }, () => [...[0, 1, 2].map(() => 2 * random() - 1), 0.02 + 0.08 * random()]);
    await expectShape(
      balls(
        all.flatMap((ball) => ball.slice(0, 3)),
        Float32Array.from(all, (ball) => ball[3]),
      ),
      all,
    );
  });

  test.each([1e-4, 1, 1e4])('a curve is all that its ball sweeps, in units of %f', async (unit) => {
    const curve = strands(
      'curves',
      S_CURVE.map((value) => value * unit),
      [0],
      S_RADII.map((value) => value * unit),
    );
    await expectShape(curve, beads(S_CURVE, S_RADII), placed(1 / unit));
  });

  test('rods have round ends, also when they are seen end on or have no length', async () => {
    const ends = [
      [-0.8, -0.7, 0, 0.1, 0.6, -0.2, 0.9, 0.2],
      [-0.5, 0.5, -1, 0.3, -0.5, 0.5, 1, 0.05],
      [0.1, 0.6, -1, 0.02, 0.12, 0.6, 1, 0.2],
      [0.7, 0.3, -1, 0.15, 0.7, 0.3, 1, 0.15],
      [0.7, -0.7, 0, 0.15, 0.7, -0.7, 0, 0.15],
    ];
    const vertices = ends.flatMap((rod) => [rod.slice(0, 4), rod.slice(4)]);
    const all = ends.flatMap((rod) => {
      const controls = [0, 1, 2, 3].map((third) =>
        [0, 1, 2, 3].map((at) => rod[at] + ((rod[at + 4] - rod[at]) * third) / 3),
      );
      return beads(
        controls.flatMap((control) => control.slice(0, 3)),
        controls.map((control) => control[3]),
      );
    });
    const radii = Float32Array.from(vertices, (vertex) => vertex[3]);
    await expectShape(
      strands(
        'lines',
        vertices.flatMap((vertex) => vertex.slice(0, 3)),
        vertices.keys(),
        radii,
      ),
      all,
    );
  });

  test('a flat strip faces every ray, and a ribbon its normals', async () => {
    const cover = async (more, camera = orthographic([0, 0, 5], [0, 0, 0], 2)) => {
      const strip = strands('curves', [-0.5, 0, 0, -0.3, 0, 0, 0.2, 0, 0, 0.5, 0, 0], [0], 0.25, more);
      return 4 * (1 - (await shoot(sceneOf([[strip, BLACK]]), { camera, samples: 64 })).mean());
    };
    const normals = Float32Array.from({ length: 12 }, (_, at) => [0, 0.8, 0.6][at % 3]);
    const above = orthographic([0, 5, 0], [0, 0, 0], 2);
    expectNear([await cover({ profile: 'flat' }), await cover({ profile: 'flat' }, above)], 0.5, 0.01);
    expectNear(
      [await cover({ profile: 'ribbon', normals }), await cover({ profile: 'ribbon', normals }, above)],
      [0.3, 0.4],
      0.01,
    );
  });

  test('colours multiply the base colour, and blend along a rod', async () => {
    const colors = Float32Array.of(1, 0, 0, 1, 0, 1, 0, 1);
    const rod = strands('lines', [-1, 0.5, 0, 1, 0.5, 0], [0, 1], 0.3, { colors });
    const material = createMaterial({ unlit: true, baseColor: [0.5, 1, 1] });
    const cloud = balls([-0.5, -0.5, 0, 0.5, -0.5, 0], 0.3, { colors });
    const picture = await shoot(
      sceneOf([
        [rod, material],
        [cloud, material],
      ]),
      { samples: 1, filter: 'center' },
    );
    expectNear(picture.at(3, 4), [0.5 * (1 - 3.5 / 16), 3.5 / 16, 0, 1], 0.002);
    expectNear([...picture.at(4, 12), ...picture.at(12, 12)], [0.5, 0, 0, 1, 0, 1, 0, 1], 0.002);
  });

  test.each([
    ['matte', lambert([1, 1, 1]), undefined],
    ['flat matte', lambert([1, 1, 1]), 'flat'],
    ['clear hair', createMaterial({ ior: 1.55, hair: {} }), undefined],
  ])('a tangle of white %s vanishes in a furnace', async (_, material, profile) => {
    const random = seeded(9);
    const xyz = Array.from({ length: 12 * 30 }, () => 2 * random() - 1);
    const tangle = strands(
      'curves',
      xyz,
      Array.from({ length: 30 }, (__, curve) => 4 * curve),
      0.03,
      { profile },
    );
    expectNear((await shoot(sceneOf([[tangle, material]]), { environment: FURNACE, maxBounces: 64 })).mean(), 1, 0.01);
  });

  test('light crosses a hair once, and leaves it', async () => {
    const hair = strands(
      'curves',
      [-2, 0, 0, -1.6, 0, 0, -1, 0, 0, -0.2, 0, 0, 0.6, 0, 0, 1, 0, 0, 2, 0, 0],
      [0, 3],
      0.25,
    );
    const picture = await shoot(sceneOf([[hair, createMaterial({ hair: { roughness: 0.6 } })]]), { maxBounces: 0 });
    expectNear(picture.mean(0, [0, 6, 16, 4]), 1, 0.005);
  });

  test('glowing balls and rods light what is near them', async () => {
    const options = {
      environment: DARK,
      camera: orthographic([3, 0, 1], [0, 0, 0], 0.01, [0, 0, 1]),
      maxBounces: 0,
      samples: 256,
    };
    const lit = async (geometry) =>
      (
        await shoot(
          sceneOf([
            [QUAD, lambert([1, 1, 1])],
            [geometry, emitter(10)],
          ]),
          options,
        )
      ).mean();
    expectNear(await lit(balls([0, 0, 2], 0.1)), 10 * (0.1 / 2) ** 2, 0.0005);
    // The form factor of an endless rod is its radius over its height.
    expectNear(await lit(strands('lines', [0, -30, 2, 0, 30, 2], [0, 1], 0.1)), (10 * 0.1) / 2, 0.02);
  });
}
