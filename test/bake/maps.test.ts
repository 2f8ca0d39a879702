// Maps against closed forms, on both back ends.
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { box } from '../support/gltf.ts';
import { eachDevice } from '../support/kernels.ts';
import { LEVEL, Model, matte, mean, shareKernels, sized, sphere, square } from '../support/render.ts';
import { floor, GREY, greens, lamp, ovenOn, SKY } from './support.ts';

const centreOf = (texel, side = 16) => (2 * (texel + 0.5)) / side - 1;

eachDevice(
  'a baked map',
  (device, kind) => {
    const oven = ovenOn(() => shareKernels(device()));
    const onCpu = test.runIf(kind === 'cpu');

    test("irradiance is a lamp's candela by the cosine over the distance squared, with v down", async () => {
      const map = await oven.map(lamp(floor(), [0.5, 1, -0.25], 2), { bake: { map: 'irradiance' } });
      for (const [x, y] of [
        [0, 0],
        [12, 5],
        [3, 14],
      ]) {
        const squared = 1 + (centreOf(x) - 0.5) ** 2 + (centreOf(y) + 0.25) ** 2;
        expect(map.at(x, y)[1] / (2 / squared ** 1.5)).toBeCloseTo(1, 1);
      }
    });

    test('a ball occludes the square of its radius over its distance, within reach', async () => {
      const model = floor().put(sphere(), GREY, sized(0.5, [0, 1, 0]));
      const under = async (distance) =>
        (
          await oven.map(model, {
            width: 15,
            samples: 256,
            ...SKY,
            bake: { map: 'occlusion', instance: 'floor', distance },
          })
        ).at(7, 7)[0];
      expect(await under(9)).toBeCloseTo(0.75, 1);
      expect(await under(0.4)).toBe(1);
    });

    onCpu('direct and indirect light add up to all, and colour is what the surface reflects of it', async () => {
      const model = lamp(floor(), [0, 0.5, 0], 1).put(box([2, 0.1, 2]), GREY, { translation: [0, 1, 0] });
      const means = {};
      for (const map of ['irradiance', 'direct', 'indirect', 'color']) {
        means[map] = mean(greens(await oven.map(model, { samples: 64, bake: { map, instance: 'floor' } })));
      }
      expect(means.indirect).toBeGreaterThan(0.1 * means.direct);
      expect(means.direct + means.indirect).toBeCloseTo(means.irradiance, 4);
      expect(means.color / ((0.5 * means.irradiance) / Math.PI)).toBeCloseTo(1, 1.5);
    });

    onCpu.each([1, -1])('normals of the detail are in the tangent space of a tile scaled by %i', async (mirror) => {
      const model = new Model().put(square(), GREY, { name: 'tile', scale: [mirror, 1, 1] });
      model.put(square(1, [0.36, 0.48, 0.8]), GREY, {
        name: 'detail',
        translation: [0, 0, -0.1],
        scale: [1.1, 1.1, 1.1],
      });
      model.put(square(), GREY, { name: 'bystander', translation: [0, 0, 0.1] });
      const normalWithin = async (distance) =>
        (
          await oven.map(model, {
            samples: 1,
            ...SKY,
            bake: { map: 'normal', instance: 'tile', from: 'detail', distance },
          })
        ).at(4, 9);
      expect(await normalWithin(0.2)).toEqual(
        [0.5 + 0.18 * mirror, 0.74, 0.9].map((value) => expect.closeTo(value, 3)),
      );
      expect(await normalWithin(0.05)).toEqual([0.5, 0.5, 1]);
    });

    onCpu("a material's numbers go into a PNG without a curve, whatever the light", async () => {
      const model = lamp(
        floor({
          pbrMetallicRoughness: { baseColorFactor: [0.214, 0, 1, 1], roughnessFactor: 0.4, metallicFactor: 0.8 },
        }),
        [0, 1, 0],
        1e9,
      );
      const bytesOf = async (map) => [
        ...(
          await sharp((await oven.run(model, { samples: 1, bake: { map } }, 'png')).output)
            .raw()
            .toBuffer()
        ).subarray(0, 3),
      ];
      expect(await bytesOf('roughness')).toEqual([102, 102, 102]);
      expect(await bytesOf('metallic')).toEqual([204, 204, 204]);
      expect(await bytesOf('baseColor')).toEqual([127, 0, 255]);
    });

    onCpu("a triangle that holds no texel's centre has texels, and a margin", async () => {
      const sliver = { POSITION: [0, 0, 0, 1, 0, 0, 0, 1, 0], TEXCOORD_0: [0.1, 0.01, 0.9, 0.01, 0.1, 0.02] };
      const map = await oven.map(new Model().put(sliver, GREY), { ...SKY, bake: { map: 'irradiance' } });
      for (const y of [0, 3]) expect(map.at(12, y)[0]).toBeCloseTo(Math.PI, 3);
      expect(map.at(12, 15)[0]).toBe(0);
    });

    onCpu.each([
      [0.57, 0],
      [0.2, 1.04],
    ])('a floor under a wall %f thick at %f is no darker there than beside it', async (thickness, x) => {
      const model = floor().put(box([thickness, 1, 3]), matte(), { translation: [x, 0.4, 0] });
      const map = await oven.map(model, { samples: 64, ...SKY, bake: { map: 'irradiance', instance: 'floor' } });
      expect(Math.min(...greens(map))).toBeGreaterThan(0.7 * Math.PI);
    });

    onCpu('the dark side of a sheet takes no light from the other', async () => {
      const model = lamp(floor(), [0, 0.5, 0.5], 1).put(square(), { ...GREY, doubleSided: true }, sized(9));
      const map = await oven.map(model, { bake: { map: 'direct', instance: 'floor' } });
      expect([map.at(8, 7)[0], map.at(8, 8)[0] > 1]).toEqual([0, true]);
    });

    onCpu('denoising smooths each chart, and takes no light into a dim one from a bright one beside it', async () => {
      const half = (left) => ({
        ...square(),
        TEXCOORD_0: square().TEXCOORD_0.map((value, at) => (at % 2 ? value : left + value / 2)),
      });
      const model = new Model().put(half(0), GREY, { name: 'tile', rotation: LEVEL });
      model.put(half(0.5), GREY, { name: 'tile', rotation: LEVEL, translation: [0, -9, 0] });
      model.put(square(), matte([0, 0, 0, 1]), { rotation: LEVEL, ...sized(12, [0, -4, 0]) });
      const [noisy, clean] = [
        await oven.map(lamp(model, [0, 9, 0], 1e6), {
          width: 32,
          ...SKY,
          bake: { map: 'irradiance', instance: 'tile' },
        }),
        await oven.map(model, { width: 32, ...SKY, denoise: true, bake: { map: 'irradiance', instance: 'tile' } }),
      ];
      const dim = (map, end = 32) => greens(map).filter((_, at) => at % 32 >= 16 && at % 32 < end);
      const spread = (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)));
      expect(clean.at(15, 9)[1]).toBeGreaterThan(1e4);
      expect(mean(dim(clean, 17)) / mean(dim(noisy))).toBeCloseTo(1, 0.5);
      expect(spread(dim(clean))).toBeLessThan(spread(dim(noisy)) / 2);
    });

    onCpu('it is the same in tiles, and after a checkpoint', async () => {
      const model = lamp(floor(), [0, 1, 0], 1)
        .put(box([1, 1, 1]), GREY)
        .save();
      const job = { width: 96, samples: 2, bake: { map: 'irradiance', unwrap: true } };
      const bytesOf = async (fields, options?) => readFileSync((await oven.run(model, fields, 'pfm', options)).output);
      const checkpoint = oven.path('map.checkpoint');
      const whole = await bytesOf(job);
      await bytesOf({ ...job, samples: 1 }, { checkpoint });
      expect(whole.equals(await bytesOf(job, { checkpoint }))).toBe(true);
      expect(whole.equals(await bytesOf(job, { memoryBytes: 2 ** 20 }))).toBe(true);
    });

    const flat = { POSITION: [0, 0, 0, 1, 0, 0, 2, 0, 0], TEXCOORD_0: [0, 0, 1, 0, 0, 1] };
    onCpu.each([
      [
        new Model().put(square(), GREY, { name: 'a' }, { name: 'b', translation: [3, 0, 0] }),
        {},
        /overlap in 100% .* "b".*Name one "instance"/,
      ],
      [new Model().put(flat, GREY, { name: 'line' }), {}, /"line" has no area.*Check its scale/],
      [new Model().put(box([1, 1, 1]), GREY, { name: 'box' }), {}, /"box" has no UV set 0.*write a \.glb/],
      [
        new Model().put(box([1, 1, 1]), GREY),
        { unwrap: true, margin: 4 },
        /16x16 is too small for its 6 charts.*--size 64x64/,
      ],
      [floor(), { instance: 'flor' }, /bake.instance.*nearest is "floor"/],
      [floor(), { from: 'floor' }, /"from" is only for normals/],
      [floor(), { unwrap: true, uvSet: 0 }, /both to unwrap and to keep/],
      [floor(), { vertexColors: true }, /Write a \.glb/],
    ])('fault %# is refused with its remedy', async (model, bake, message) => {
      await expect(oven.map(model, { ...SKY, bake })).rejects.toThrow(message);
    });
  },
  { threads: 1 },
);
