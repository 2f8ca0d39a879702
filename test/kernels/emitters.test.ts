import { expect, test } from 'vitest';
import {
  compose,
  cross,
  dot,
  identity,
  normalize,
  subtract,
  transformPoint,
  vectorAt,
} from '../../src/scene/matrix.ts';
import { chiSquareOnSphere } from '../support/chi-square.ts';
import { eachDevice } from '../support/kernels.ts';
import {
  eachDirection,
  findLights,
  irradiance,
  lightScene,
  nearlyGreatest,
  part,
  sampledDirections,
  sampleLights,
  seededRandom,
} from '../support/lights.ts';

/** A square from -1 to 1 in x and z, of `cells` by `cells` quads. */
function square(cells, material = {}) {
  const positions = [];
  const indices = [];
  for (let z = 0; z <= cells; z++) {
    for (let x = 0; x <= cells; x++) {
      const at = positions.push((2 * x) / cells - 1, 0, (2 * z) / cells - 1) / 3 - 1;
      if (x < cells && z < cells) indices.push(at, at + 1, at + cells + 2, at, at + cells + 2, at + cells + 1);
    }
  }
  return part(positions, indices, material);
}

function cube() {
  const positions = Array.from({ length: 24 }, (_, at) => ((Math.floor(at / 3) >> (at % 3)) & 1 ? 1 : -1));
  const faces = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
  ];
  return part(
    positions,
    faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]),
  );
}

const placed = (instance, parts, position, size = [1, 1, 1], rotation = [0, 0, 0, 1]) => ({
  instance,
  parts,
  worldFromObject: compose(position, rotation, size),
});

/** Below the centre of a square of radiance 1 whose half side is half its height. */
const SQUARE_IRRADIANCE = (4 / Math.sqrt(5)) * Math.atan(1 / Math.sqrt(5));

/** Gives a function that lists every emissive triangle along a direction from the origin. */
function rayCaster(emitters) {
  const triangles = emitters.flatMap(({ instance, parts, worldFromObject }) =>
    parts.flatMap(({ positions, indices, firstTriangle }) =>
      Array.from({ length: indices.length / 3 }, (_, index) => {
        const [a, b, c] = [0, 1, 2].map((k) =>
          transformPoint(worldFromObject, vectorAt(positions, indices[3 * index + k])),
        );
        const normal = cross(subtract(b, a), subtract(c, a));
        return {
          instance,
          triangle: firstTriangle + index,
          edges: [cross(a, b), cross(b, c), cross(c, a)],
          normal,
          height: dot(normal, a),
        };
      }),
    ),
  );
  return (wi) =>
    triangles
      .filter(
        ({ edges: [a, b, c], height }) =>
          dot(a, wi) * height >= 0 && dot(b, wi) * height >= 0 && dot(c, wi) * height >= 0,
      )
      .map(({ instance, triangle, normal, height }) => ({
        wi,
        instance,
        triangle,
        distance: height / dot(normal, wi),
      }));
}

eachDevice('emissive triangles', (device) => {
  const measure = async (emitters, receiver = {}, size = 100) =>
    irradiance(await sampleLights(device(), lightScene({ emitters, size }), receiver, 4096), receiver.normal);

  test.each([1e-4, 1, 1e4])('a square gives its irradiance from both sides at scale %d', async (unit) => {
    for (const side of [1, -1]) {
      const scene = lightScene({ emitters: [placed(1, [square(12)], [0, 2 * side * unit, 0], [unit, unit, unit])] });
      const samples = await sampleLights(device(), scene, { normal: [0, side, 0] }, 4096);
      expect(irradiance(samples, [0, side, 0]).mean).toBeCloseTo(SQUARE_IRRADIANCE, 2.7);
      const heights = samples.map(({ wi, distance }) => (side * wi[1] * distance) / (2 * unit));
      expect(heights.every((height) => height > 0.9999 && height < 1 - 1e-6)).toBe(true);
    }
  });

  test('a half transparent square gives half', async () => {
    const { mean } = await measure([placed(1, [square(1, { alphaMode: 'blend', alpha: 0.5 })], [0, 2, 0])]);
    expect(mean).toBeCloseTo(SQUARE_IRRADIANCE / 2, 2.7);
  });

  test.each([
    ['dark', 'emissive', {}],
    ['cut away', 'baseColor', { alphaMode: 'mask' }],
  ])('a square whose texture is half %s gives half', async (_, slot, material) => {
    const texels = Uint32Array.of(0, 0xffffffff);
    const image = { name: '', width: 2, height: 1, bitDepth: 8 };
    const textures = { [slot]: { image, uvSet: 0, wrapU: 'clamp', wrapV: 'clamp', filter: 'nearest' } };
    const half = square(4, { ...material, textures });
    half.uvs = [half.positions.filter((_, at) => at % 3 !== 1).map((x) => (x + 1) / 2)];
    half.emissiveTexels = new Uint8Array(texels.buffer);
    const scene = { ...lightScene({ emitters: [placed(1, [half], [0, 2, 0])] }), texels };
    const { mean, relativeVariance } = irradiance(await sampleLights(device(), scene, {}, 4096));
    expect(mean).toBeCloseTo(SQUARE_IRRADIANCE / 2, 2.7);
    if (slot === 'emissive') expect(relativeVariance).toBeLessThan(0.1);
  });

  test.each([
    ['a cube', [1, 1, 1]],
    ['a mirrored cube', [-1, 1, 1]],
  ])('%s is sampled only on the side that can be seen', async (_, size) => {
    const { mean, relativeVariance } = await measure([placed(2, [cube()], [0, 3, 0], size)]);
    expect(mean).toBeCloseTo(SQUARE_IRRADIANCE, 2.3);
    expect(relativeVariance).toBeLessThan(0.5);
  });

  test('a cube that holds the scene is sampled from inside', async () => {
    const { mean } = await measure([{ instance: 0, parts: [cube()], worldFromObject: identity() }], {}, 1);
    expect(mean / Math.PI).toBeCloseTo(1, 1.7);
  });

  test('emitters without area change nothing, and scattered rays keep all their light', async () => {
    const empty = [part([0, 0, 0, 1, 0, 0, 2, 0, 0], [0, 1, 2]), part([], [])];
    const real = placed(1, [square(1)], [0, 2, 0]);
    const emitters = [real, placed(2, empty, [0, 1, 0]), placed(3, empty, [1, 1, 0])];
    expect(await measure(emitters)).toEqual(await measure([real]));
    expect((await measure(emitters.slice(1))).mean).toBe(0);
    const scene = lightScene({ emitters });
    const hits = [
      [1, 0],
      [1, 4],
      [2, empty[0].firstTriangle],
      [0, 2],
      [9, 2],
    ];
    const rays = hits.map(([instance, triangle]) => ({ wi: [0, 1, 0], distance: 2, instance, triangle }));
    expect((await findLights(device(), scene, {}, rays)).map((found) => found.misPdf)).toEqual([0, 0, 0, 0, 0]);
  });

  test('a triangle 1e-4 wide and 100 away gives finite samples', async () => {
    const emitters = [placed(1, [part([0, 0, 0, 1e-4, 0, 0, 0, 0, 1e-4], [0, 1, 2])], [0, 100, 0])];
    const samples = await sampleLights(device(), lightScene({ emitters }), {}, 64, 'extremes');
    expect(samples.flatMap((sample) => Object.values(sample).flat()).every(Number.isFinite)).toBe(true);
    expect(irradiance(samples).mean / 0.5e-12).toBeCloseTo(1, 3);
  });

  test('stretched and turned instances pass chi-square against the density that MIS uses', async () => {
    const shared = [cube(), square(1, { emissive: [3, 1, 0] })];
    shared[1].positions = shared[1].positions.map((x, at) => (at % 3 === 1 ? 1.5 : x));
    const emitters = [
      placed(1, shared, [2, 2, 0], [0.8, 0.2, 0.5], [0.3, 0.1, 0.2, 0.9]),
      placed(4, shared, [-2, 0.3, 1], [-0.5, 0.5, 0.5], [0.7, 0.1, 0, 0.5]),
      placed(3, [square(2)], [0, 1, -2]),
    ];
    const receiver = { normal: normalize([0.2, 1, 0.1]) };
    const scene = lightScene({ emitters });
    const cast = rayCaster(emitters);
    const samples = await sampleLights(device(), scene, receiver, 16_384, 'independent');
    const fit = await chiSquareOnSphere({
      samples: sampledDirections(samples),
      async pdfSolidAngle(directions) {
        const hits = eachDirection(directions).map(cast);
        const found = await findLights(device(), scene, receiver, hits.flat());
        let next = 0;
        return hits.map((along) => along.reduce((sum) => sum + found[next++].misPdf, 0));
      },
    });
    expect(fit.pValue, fit.worstCell).toBeGreaterThan(0.002);

    const kept = samples.filter((sample) => sample.misPdf > 0.01).slice(0, 2048);
    const rays = kept.map(
      ({ wi, distance }) =>
        cast(wi).sort((a, b) => Math.abs(a.distance - distance) - Math.abs(b.distance - distance))[0],
    );
    const found = await findLights(device(), scene, receiver, rays);
    expect(nearlyGreatest(kept.map((sample, k) => Math.abs(sample.misPdf / found[k].misPdf - 1)))).toBeLessThan(0.001);
  });

  test('thousands of glowing cubes cost little more noise than ten', async () => {
    const parts = [cube()];
    const noise = async (count) => {
      const random = seededRandom(3);
      const across = () => 3 * Math.sqrt(count) * (random() - 0.5);
      const emitters = Array.from({ length: count }, (_, index) =>
        placed(index + 1, parts, [across(), 2 + random(), across()], [0.05, 0.05, 0.05]),
      );
      const scene = lightScene({ emitters });
      let sum = 0;
      for (let trial = 0; trial < 16; trial++) {
        sum += irradiance(
          await sampleLights(device(), scene, { position: [across(), 0, across()] }, 1024),
        ).relativeVariance;
      }
      return sum / 16;
    };
    expect(await noise(10)).toBeLessThan(1);
    expect(await noise(4000)).toBeLessThan(2.5);
  });
});
