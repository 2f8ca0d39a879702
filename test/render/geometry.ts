// Pitfalls of meshes, transforms and scale.
import { Ray, Triangle, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { add, dot, normalize, scale } from '../../src/scene/matrix.ts';
import { box, TRIANGLE } from '../support/gltf.ts';
import {
  BLACK,
  DARK,
  expectNear,
  glass,
  LEVEL,
  Model,
  matte,
  metal,
  orthographic,
  perspective,
  sized,
  sphere,
  square,
  sun,
} from '../support/render.ts';

const LEFT = [1, 1, 6, 14];
const RIGHT = [9, 1, 6, 14];
const TO_LIGHT = normalize([0.4, 0.3, 1]);
const SUNLIT = { environment: DARK, lamps: [sun(scale(TO_LIGHT, -1))] };
const TILT = [179, 166, 238];
const TILTED = normalize(TILT.map((byte) => byte / 127.5 - 1));

/** For each pixel of the default view, 32 wide: the cosine to the light, by the normal that the sphere is shaded with. */
function cosinesOn({ POSITION, indices }, toLight, isSmooth) {
  const corner = (at) => new Vector3().fromArray(POSITION, 3 * indices[at]);
  const facets = indices.flatMap((_, at) => (at % 3 ? [] : new Triangle(corner(at), corner(at + 1), corner(at + 2))));
  return Array.from({ length: 32 * 32 }, (_, pixel) => {
    const ray = new Ray(new Vector3(((pixel % 32) - 15.5) / 16, (15.5 - (pixel >> 5)) / 16, 5), new Vector3(0, 0, -1));
    // On a unit sphere, the blend of the corners' normals points at the hit.
    const hit = new Vector3();
    const facet = facets.find(({ a, b, c }) => ray.intersectTriangle(a, b, c, true, hit));
    return facet ? Math.max(0, dot((isSmooth ? hit.normalize() : facet.getNormal(hit)).toArray(), toLight)) : 0;
  });
}

export function geometryTests(shoot) {
  // A small mesh is copied into the world, and a larger one is instanced.
  test.each([1, 4])('a mirrored quad of %i cells a side is the mirror image, normal map included', async (cells) => {
    const model = new Model();
    const material = matte(undefined, { normalTexture: await model.paint(1, 1, TILT) });
    const side = (sign) => ({ translation: [sign, 0, 0], scale: [sign, 1, 1] });
    const picture = await shoot(model.put(square(cells), material, side(1), side(-1)), SUNLIT);
    expectNear(picture.values(0, RIGHT), dot(TILTED, TO_LIGHT), 0.005);
    expectNear(picture.values(0, LEFT), dot(TILTED.with(0, -TILTED[0]), TO_LIGHT), 0.005);
  });

  test.each([false, true])('normals take the inverse transpose (instanced: %s)', async (animated) => {
    const model = new Model().put(square(1, [0.6, 0, 0.8]), matte(), { scale: [-3, 1, 1] });
    const picture = await shoot(model, { ...SUNLIT, animated });
    expectNear(picture.values(), dot(normalize([-0.2, 0, 0.8]), TO_LIGHT), 0.005);
  });

  test('every form of vertex data gives one picture, and is left as it was', async () => {
    const forms = {
      floats: () => ({ POSITION: TRIANGLE, indices: [0, 1, 2] }),
      integers: (model) => ({
        POSITION: model.accessor(
          'VEC3',
          Int16Array.from(TRIANGLE, (x) => 32_767 * x),
          { normalized: true },
        ),
      }),
      interleaved(model) {
        const bufferView = model.view(Float32Array.of(7, 0, 0, 0, 7, 1, 0, 0, 7, 0, 1, 0), { byteStride: 16 });
        return {
          POSITION: model.add('accessors', { bufferView, byteOffset: 4, componentType: 5126, type: 'VEC3', count: 3 }),
        };
      },
    };
    const expected = await shoot(new Model().put({ POSITION: TRIANGLE }, matte()), SUNLIT);
    expectNear(expected.at(9, 6)[0], TO_LIGHT[2], 1e-3);
    for (const form of Object.values(forms)) {
      const model = new Model();
      const scene = await model.put(form(model), matte()).pose();
      const before = structuredClone(scene.instances);
      expectNear((await shoot(scene, SUNLIT)).rgba, expected.rgba, 1e-5);
      expect(scene.instances).toEqual(before);
    }
  });

  test('RGB vertex colours are opaque beside RGBA ones', async () => {
    const model = new Model();
    for (const [x, color] of [
      [-1, [0.5, 0.25, 0]],
      [1, [0.5, 0.25, 0, 0.5]],
    ]) {
      const COLOR_0 = model.accessor(`VEC${color.length}`, Array(4).fill(color).flat());
      model.put({ ...square(), COLOR_0 }, matte(undefined, { alphaMode: 'BLEND' }), { translation: [x, 0, 0] });
    }
    const picture = await shoot(model, { samples: 64 });
    const means = (side) => [0, 1, 2].map((channel) => picture.mean(channel, side));
    expectNear([...means(LEFT), ...means(RIGHT)], [0.5, 0.25, 0, 0.75, 0.625, 0.5], 0.01);
  });

  test('positions alone give a flat triangle of the default material', async () => {
    const bare = await shoot(new Model().put({ POSITION: TRIANGLE }), SUNLIT);
    const NORMAL = [0, 0, 1, 0, 0, 1, 0, 0, 1];
    expect(bare.at(9, 6)[0]).toBeGreaterThan(0.2);
    expectNear(bare.rgba, (await shoot(new Model().put({ POSITION: TRIANGLE, NORMAL }, metal(1)), SUNLIT)).rgba, 1e-3);
  });

  test('a normal map on UVs that are all equal keeps its tilt', async () => {
    const model = new Model();
    const material = matte(undefined, { normalTexture: await model.paint(1, 1, TILT) });
    model.put({ ...square(), TEXCOORD_0: Array(8).fill(0.5) }, material);
    expectNear((await shoot(model, { environment: DARK, lamps: [sun([0, 0, -1])] })).values(), TILTED[2], 0.005);
  });

  test('a morphed and skinned triangle looks as the same one stored in its pose', async () => {
    const model = new Model();
    const bound = { JOINTS_0: new Uint8Array(12), WEIGHTS_0: [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0] };
    const targets = [{ POSITION: model.accessor('VEC3', [0, 0, 0, -0.5, 0, 0.25, 0, 0, 0]) }];
    const mesh = model.mesh({ POSITION: TRIANGLE, ...bound }, { targets, material: model.add('materials', matte()) });
    const joints = [model.node({ rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] })];
    model.node({ mesh, weights: [1], skin: model.add('skins', { joints }) });
    const stored = await shoot(new Model().put({ POSITION: [0, 0, 0, 0, 0.5, 0.25, -1, 0, 0] }, matte()), SUNLIT);
    expect(stored.mean()).toBeGreaterThan(0.03);
    expectNear((await shoot(model, SUNLIT)).rgba, stored.rgba, 1e-4);
  });

  test('no camera ray leaves a closed cube at an edge or a corner, and no light gets in', async () => {
    const cube = (material) => new Model().put(box([2, 2, 2]), { ...material, doubleSided: true }).pose();
    const [black, white] = [await cube(BLACK), await cube(matte())];
    const look = async (scene, target, fov) =>
      (await shoot(scene, { camera: perspective([0, 0, 0], target, fov), samples: 4 })).values();
    for (const target of [
      [1, 1, 1],
      [-1, 1, 0],
      [1, 0, -0],
      [-0, 0, -1],
    ]) {
      expectNear([...(await look(black, target, 1e-6)), ...(await look(white, target, 2))], 0, 0);
    }
  });

  test('identical triangles and one of no area render as one; a NaN vertex is reported', async () => {
    const one = await shoot(new Model().put({ POSITION: TRIANGLE }, matte()), SUNLIT);
    const POSITION = [...Array(1000).fill(TRIANGLE).flat(), 0, 0, 0, 0.5, 0.5, 0, 0.25, 0.25, 0];
    expectNear((await shoot(new Model().put({ POSITION }, matte()), SUNLIT)).rgba, one.rgba, 1e-5);
    const broken = new Model().put({ POSITION: TRIANGLE.with(7, Number.NaN) });
    const warnings = [];
    (await broken.read({ warn: (message) => warnings.push(message) })).pose();
    expect(warnings[0]).toContain('a vertex that is not finite leaves out 1 of 1 triangles');
  });

  test('an empty scene shows the background, and a cube with no light is black', async () => {
    const environment = { ...DARK, tint: [0.25, 0.5, 2] };
    const empty = await shoot({ file: '', instances: [], materials: [], lamps: [] }, { environment });
    expectNear(empty.rgba, Array(256).fill([0.25, 0.5, 2, 1]).flat(), 1e-6);
    expectNear((await shoot(new Model().put(box([1, 1, 1]), matte()), { environment: DARK })).values(), 0, 0);
  });

  async function stillLife(size, origin = [0, 0, 0]) {
    const model = new Model();
    const place = (by, at) => sized(by * size, add(origin, scale(at, size)));
    const checks = matte(undefined, {}, await model.paint(2, 2, [255, 60, 60, 255]));
    model.put(square(), checks, { ...place(2, [0, 0, 0]), rotation: LEVEL });
    model.put(
      { ...box([1, 1, 1]), TEXCOORD_0: [0, 0, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 1, 1, 0, 1] },
      checks,
      place(1, [0, 0.5, 0]),
    );
    model.put(sphere(12), matte(), place(0.3, [1, 0.3, 0.2]), place(0.3, [-0.3, 0.3, 1]));
    return shoot(model, { camera: perspective(add(origin, scale([2, 2, 3], size)), origin, 0.7), samples: 64 });
  }

  test.each([
    ['scaled by 1e-4', 1e-4, undefined],
    ['scaled by 1e4', 1e4, undefined],
    ['moved 4,000 km', 1, [4e6 + 0.1, -4e6, 4e6]],
  ])('a scene %s gives the same picture', async (_, size, origin) => {
    const [moved, expected] = [await stillLife(size, origin), await stillLife(1)];
    expectNear(moved.rgba, expected.rgba, 0.03);
    expectNear(moved.mean(), expected.mean(), 5e-4);
  });

  test.each([1e-4, 1, 1e4])(
    'rays through a glass shell 5e-5 larger meet the sphere in it, at scale %d',
    async (size) => {
      // A ray that passed the inner sphere's skin would bring no red back, and one that passed both would bring green.
      const model = new Model().put(sphere(), matte([1, 0, 0, 1]), sized(size));
      model.put(sphere(), glass(), sized(size * (1 + 5e-5))).put(sphere(), BLACK, sized(0.9 * size));
      const picture = await shoot(model, { camera: orthographic([0, 0, 3 * size], [0, 0, 0], size), maxBounces: 100 });
      expectNear([picture.mean(0), picture.mean(1)], [1, 0.04], 0.03);
    },
  );

  test('a mirror with a steep normal map has no black patches, and shows nothing behind it', async () => {
    for (const texel of [
      [128, 238, 191],
      [128, 17, 191],
      [238, 128, 191],
    ]) {
      const model = new Model();
      model.put(square(), metal(0, { normalTexture: await model.paint(1, 1, texel) }), {
        ...sized(9),
        rotation: LEVEL,
      });
      model.put(square(), BLACK, { ...sized(9, [0, -0.01, 0]), rotation: LEVEL });
      expectNear((await shoot(model, { camera: perspective([0, 0.3, 3], [0, 0, 0], 0.1) })).values(), 1, 0.01);
    }
  });

  test.each([
    ['smooth', false],
    ['smooth', true],
    ['flat', false],
  ])('the shadow on a %s sphere of 12 by 6 follows its normals (instanced: %s)', async (shading, animated) => {
    const { NORMAL, ...flat } = sphere(12);
    const model = new Model().put(shading === 'flat' ? flat : { ...flat, NORMAL }, matte());
    for (const toLight of [normalize([1, 0.1, 0.2]), normalize([-0.6, 1, -0.3]), normalize([0.3, -1, 0.5])]) {
      const view = { width: 32, height: 32, filter: 'center', samples: 1, maxBounces: 0, animated };
      const picture = await shoot(model, { ...view, environment: DARK, lamps: [sun(scale(toLight, -1))] });
      expectNear(picture.values(), cosinesOn(flat, toLight, shading === 'smooth'), 0.02);
    }
  });

  test('camera rays pass the back of a single-sided surface, unless backfaces are shown; light does not', async () => {
    const model = new Model()
      .put(square(), matte())
      .put(square(), BLACK, { ...sized(9, [0, 0, 1]), rotation: [0, 1, 0, 0] });
    const look = async (options) => (await shoot(model, { transparent: true, ...options })).mean();
    const between = { environment: DARK, lamps: [sun([-1, 0, -0.05], 20 * Math.PI)] };
    expectNear(await look(between), 1, 0.01);
    expect([await look({ ...between, backfaces: 'show' }), await look(SUNLIT)]).toEqual([0, 0]);
  });
}
