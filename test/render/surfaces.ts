// Pitfalls of textures, alpha and materials.
import { expect, test } from 'vitest';
import { createMaterial } from '../../src/scene/material.ts';
import { dot, normalize } from '../../src/scene/matrix.ts';
import {
  BLACK,
  DARK,
  expectNear,
  glass,
  Model,
  matte,
  metal,
  orthographic,
  seeded,
  sized,
  sphere,
  square,
  sun,
} from '../support/render.ts';

/** White matte shows as 1, so each pixel is the base colour at its centre. */
const HEAD_ON = { environment: DARK, lamps: [sun([0, 0, -1])], filter: 'center', samples: 1 };
const eachPixel = (valueAt) =>
  Array.from({ length: 256 }, (_, i) => valueAt(((i % 16) + 0.5) / 16, ((i >> 4) + 0.5) / 16));
const WRAPS = {
  10497: (texel) => texel & 1,
  33071: (texel) => Math.min(Math.max(texel, 0), 1),
  33648: (texel) => ((texel + 1) >> 1) & 1,
};

/** Of a 2 by 2 image whose top left texel is 1, and the rest 0. */
function bilinear(u, v, wrap) {
  const weight = (at) => {
    const first = Math.floor(2 * at - 0.5);
    const share = 2 * at - 0.5 - first;
    return (1 - share) * (1 - wrap(first)) + share * (1 - wrap(first + 1));
  };
  return weight(u) * weight(v);
}

export function surfaceTests(shoot) {
  test('each texture slot follows its own UV set and transform', async () => {
    const model = new Model();
    const transform = { offset: [0.1, 0.3], rotation: 0.5, scale: [2, 0.7] };
    const color = {
      ...(await model.paint(2, 2, [255, 0, 0, 0])),
      texCoord: 1,
      extensions: { KHR_texture_transform: transform },
    };
    const normalTexture = await model.paint(2, 1, [128, 128, 255, 204, 128, 230], { magFilter: 9728 });
    const quad = square();
    model.put({ ...quad, TEXCOORD_1: quad.TEXCOORD_0.map((x) => 1 - x) }, matte(undefined, { normalTexture }, color));
    const expected = eachPixel((u, v) => {
      const [s, t, cos, sin] = [2 * (1 - u), 0.7 * (1 - v), Math.cos(0.5), Math.sin(0.5)];
      return bilinear(0.1 + cos * s + sin * t, 0.3 - sin * s + cos * t, WRAPS[10497]) * (u < 0.5 ? 1 : 0.801);
    });
    expectNear((await shoot(model, HEAD_ON)).values(), expected, 0.005);
  });

  test.each(Object.keys(WRAPS))('each tap wraps on its own in mode %s, and nothing bleeds in', async (mode) => {
    const model = new Model();
    const red = async () => matte(undefined, {}, await model.paint(2, 2, Array(4).fill([255, 0, 0]).flat()));
    model.put(square(), await red(), sized(1, [5, 0, 0]));
    const green = await model.paint(2, 2, Array(12).fill(0).with(1, 255), { wrapS: +mode, wrapT: +mode });
    model.put({ ...square(), TEXCOORD_0: square().TEXCOORD_0.map((x) => 3 * x - 1) }, matte(undefined, {}, green));
    const picture = await shoot(model.put(square(), await red(), sized(1, [-5, 0, 0])), HEAD_ON);
    // Blending the sRGB bytes would give darker values than these.
    expectNear(
      picture.values(1),
      eachPixel((u, v) => bilinear(3 * u - 1, 3 * v - 1, WRAPS[mode])),
      0.002,
    );
    expectNear(picture.values(0), 0, 0);
  });

  test('bytes of 128 are 0.216 as a colour, and 0.502 as roughness and alpha', async () => {
    const model = new Model();
    const grey = await model.paint(1, 1, [128, 128, 128, 128]);
    const textured = { baseColorTexture: grey, metallicRoughnessTexture: grey };
    model.put(square(), { alphaMode: 'BLEND', pbrMetallicRoughness: textured });
    const factors = { baseColorFactor: [0.216, 0.216, 0.216, 0.502], roughnessFactor: 0.502, metallicFactor: 0.502 };
    const plain = new Model().put(square(), { alphaMode: 'BLEND', pbrMetallicRoughness: factors });
    const options = { ...HEAD_ON, filter: 'box', samples: 64, transparent: true };
    const [picture, expected] = [await shoot(model, options), await shoot(plain, options)];
    expectNear([picture.mean(3), picture.mean() / expected.mean()], [0.502, 1], 0.005);
  });

  test('300 images of mixed sizes each show their own texels', async () => {
    const scene = await new Model().put(square(), matte()).pose();
    const [{ mesh }] = scene.instances;
    const levels = Array.from({ length: 300 }, (_, i) => [i & 1, (i >> 1) % 3, 1].map((bit) => Number(bit === 1)));
    const materials = levels.map((rgb, i) => {
      const [width, height, bitDepth] = [1 + ((i * 37) % 200), 1 + ((i * 91) % 130), 8];
      const decode = async () => Uint8Array.from({ length: 4 * width * height }, (_, at) => 255 * (rgb[at % 4] ?? 1));
      const image = { name: `${i}`, width, height, bitDepth, decode };
      const baseColor = { image, uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', filter: 'linear' };
      return createMaterial({ metallic: 0, specular: 0, textures: { baseColor } });
    });
    const instances = materials.map((_, material) => ({
      name: '',
      mesh: { name: '', primitives: [{ ...mesh.primitives[0], material }] },
      worldFromObject: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2 * material - 299, 0, 0, 1],
    }));
    const picture = await shoot({ ...scene, materials, instances }, { ...HEAD_ON, width: 300, height: 1 });
    expectNear(
      picture.rgba,
      levels.flatMap((rgb) => [...rgb, 1]),
      1e-3,
    );
  });

  /** From between a white wall and whatever lies beyond z = 1. */
  const BEHIND = { ...HEAD_ON, camera: orthographic([0, 0, 0.5], [0, 0, 0], 2), filter: 'box', samples: 256 };

  test.each([
    ['OPAQUE', 1],
    ['MASK', 0],
    ['BLEND', 0.4],
  ])('alpha 0.4 as %s covers %d, for camera and shadow rays', async (alphaMode, coverage) => {
    const veil = new Model().put(square(), matte([0, 0, 0, 0.4], { alphaMode }), sized(2, [0, 0, 1]));
    expectNear((await shoot(veil, { samples: 64 })).mean(), 1 - coverage, 0.005);
    expectNear((await shoot(veil.put(square(), matte()), BEHIND)).mean(), 1 - coverage, 0.005);
  });

  test('32 cut-out layers use up no bounces', async () => {
    const model = new Model().put(square(), matte());
    const holes = await model.paint(2, 1, [0, 0, 0, 0, 0, 0, 0, 255], { magFilter: 9728 });
    const layers = Array.from({ length: 32 }, (_, i) => sized(1, [0, 0, 1 + i / 10]));
    model.put(square(3), matte(undefined, { alphaMode: 'MASK' }, holes), ...layers);
    const picture = await shoot(model, { ...HEAD_ON, maxBounces: 0 });
    expectNear(
      picture.values(),
      eachPixel((u) => Number(u < 0.5)),
      1e-3,
    );
  });

  test('a long blended quad among small triangles passes half the light everywhere', async () => {
    const random = seeded(6);
    const specks = Array.from({ length: 3000 }, () => {
      const [x, y, z] = [2 * random() - 1, 2 * random() - 1, 1 + 4 * random()];
      return [x, y, z, x, y + 0.03, z, x, y, z + 0.03];
    });
    const diagonal = { POSITION: [-1, -1, 1, 1, -1, 3, 1, 1, 5, -1, 1, 3], indices: [0, 1, 2, 0, 2, 3] };
    const model = new Model().put(square(), matte()).put({ POSITION: specks.flat() }, BLACK);
    const picture = await shoot(model.put(diagonal, matte([0, 0, 0, 0.5], { alphaMode: 'BLEND' })), BEHIND);
    expectNear(picture.values(), 0.5, 0.1);
    expectNear(picture.mean(), 0.5, 0.005);
  });

  const CLOSE = { camera: orthographic([0, 0, 5], [0, 0, 0], 1.4), samples: 64, maxBounces: 100 };

  test.each([
    ['metal of roughness 0', metal(0)],
    ['metal of roughness 0.5', metal(0.5)],
    ['metal of roughness 1', metal(1)],
    ['matte', matte()],
    ['plastic', { pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 0.4 } }],
    ['rough glass', glass(1.5, 0.4)],
  ])('a sphere of white %s vanishes in a furnace', async (_, material) => {
    const picture = await shoot(new Model().put(sphere(64), material), CLOSE);
    expectNear(picture.mean(), 0.995, 0.01);
    expectNear(picture.values(), 1, 0.2);
  });

  test('a white well stays white in a furnace, however often light bounces in it', async () => {
    const { POSITION, indices } = sphere(12);
    const well = new Model().put(
      { POSITION, indices: indices.filter((_, at) => at >= 6 * 12 * 2) },
      matte(undefined, { doubleSided: true }),
    );
    const picture = await shoot(well, { ...CLOSE, camera: orthographic([0, 5, 0], [0, 0, 0], 1, [0, 0, 1]) });
    expect(picture.stats.rays / picture.stats.paths).toBeGreaterThan(4);
    expectNear(picture.mean(), 1, 0.01);
  });

  test('glass inside like glass is invisible, in a furnace and before a checkerboard', async () => {
    const nested = (model) => model.put(sphere(), glass()).put(sphere(), glass(), sized(0.6));
    expectNear((await shoot(nested(new Model()), CLOSE)).values(), 1, 0.01);
    const board = async () => {
      const model = new Model();
      return model.put(square(), matte(undefined, {}, await model.paint(2, 2, [255, 0, 0, 255])), sized(2, [0, 0, -3]));
    };
    const alone = await shoot((await board()).put(sphere(), glass()), CLOSE);
    expect(Math.max(...alone.values()) - Math.min(...alone.values())).toBeGreaterThan(0.4);
    expectNear((await shoot(nested(await board()), CLOSE)).values(), alone.values(), 0.1);
  });

  test('glass of IOR 1 shows what is behind it', async () => {
    const wall = () => new Model().put(square(), BLACK, sized(1, [1, 0, -2]));
    expectNear((await shoot(wall().put(sphere(), glass(1)))).values(), (await shoot(wall())).values(), 0.002);
  });

  test('a smooth sphere is shaded by its normals', async () => {
    const toLight = normalize([0.3, 0.2, 1]);
    const options = { ...HEAD_ON, camera: orthographic([0, 0, 5], [0, 0, 0], 1), lamps: [sun(toLight.map((x) => -x))] };
    const expected = eachPixel((u, v) =>
      dot([u - 0.5, 0.5 - v, Math.sqrt(1 - (u - 0.5) ** 2 - (v - 0.5) ** 2)], toLight),
    );
    expectNear((await shoot(new Model().put(sphere(), matte()), options)).values(), expected, 0.01);
  });
}
