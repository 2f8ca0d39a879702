// The denoiser's guides and the passes, of scenes whose every value is known.
import { expect, test } from 'vitest';
import { Denoiser } from '../../src/finish/denoise/denoiser.ts';
import { PassGatherer } from '../../src/finish/passes.ts';
import { PASSES, passesOf as passNames } from '../../src/job/passes.ts';
import { copyMeans, FIRST_TRIPLE, SECOND_TRIPLE } from '../../src/render/features.ts';
import { Scratch } from '../../src/render/scratch.ts';
import { Tracer } from '../../src/render/tracer.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { compose } from '../../src/scene/matrix.ts';
import { eachDevice } from '../support/kernels.ts';
import { collector } from './denoise-tiles.ts';

const PASS_NAMES = passNames('all');
const UPRIGHT = [0, 0, 0, 1];
const turned = (degrees) => [0, Math.sin((degrees * Math.PI) / 360), 0, Math.cos((degrees * Math.PI) / 360)];
const matte = (baseColor, more) => createMaterial({ baseColor, metallic: 0, roughness: 0.75, ...more });
const MATERIALS = [
  matte([0.75, 0.25, 0.125]),
  matte([0.125, 0.5, 0.25], { metallic: 0.25 }),
  createMaterial({ baseColor: [1, 0.5, 0.5], roughness: 0 }),
  matte([1, 1, 1], { roughness: 0, transmission: 1, volume: { attenuationColor: [1, 1, 1], attenuationDistance: 1 } }),
  matte([1, 1, 1], { alphaMode: 'blend', alpha: 0.25 }),
  matte([1, 1, 1], { alphaMode: 'blend', alpha: 0.4 }),
];
const [RED, GREEN, MIRROR, GLASS, VEIL, GAUZE] = MATERIALS.keys();

/** A square from -1 to 1 that faces +Z. */
function square(material, position, rotation = UPRIGHT, size = 1) {
  const positions = Float32Array.of(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0);
  const uvs = [Float32Array.of(0, 1, 1, 1, 1, 0, 0, 0)];
  const mesh = { name: '', primitives: [{ positions, uvs, indices: Uint32Array.of(0, 1, 2, 0, 2, 3), material }] };
  return { name: '', mesh, worldFromObject: compose(position, rotation, [size, size, size]) };
}

// 16 pixels span -2 to 2, so a pixel is a quarter wide.
const SETTINGS = {
  camera: { worldFromCamera: compose([0, 0, 5], UPRIGHT, [1, 1, 1]), projection: { type: 'orthographic', height: 4 } },
  ...{ width: 16, height: 16, samples: 64, seed: 0, maxBounces: 8, filter: 'box' },
  ...{ clamp: 0, noiseThreshold: 0, transparent: true, caustics: false },
};
const near = (...values) => values.map((value) => expect.closeTo(value, 3));

async function traceScene(device, instances, onTile, { settings = SETTINGS, ...options } = {}) {
  const tracer = new Tracer(device);
  const environment = { tint: [1, 1, 1], rotationRadians: 0 };
  const scene = {
    file: 'test',
    instances: instances.map((placed, id) => ({ id, ...placed })),
    materials: MATERIALS,
    lamps: [],
  };
  await tracer.setScene(scene, { environment, backfaces: 'show', ...options }, { transparent: true });
  await tracer.trace(settings, { onTile: (tile) => onTile(tile, tracer) });
  tracer.dispose();
}

async function guidesAt(device, instances, x, y) {
  const [albedo, normal] = [0, 1].map(() => ({ values: new Float32Array(3 * 256), width: 16, channels: 3 }));
  await traceScene(device, instances, (tile) =>
    tile.readFeatures('guides', (rows) => {
      copyMeans(rows, FIRST_TRIPLE, albedo);
      copyMeans(rows, SECOND_TRIPLE, normal);
    }),
  );
  return [albedo, normal].map(({ values }) => [...values.subarray(3 * (16 * y + x)).subarray(0, 3)]);
}

async function passesOf(device, instances, options = {}) {
  let gatherer;
  const add = (tile, tracer) => {
    gatherer ??= new PassGatherer(PASS_NAMES, options.settings ?? SETTINGS, tracer.arrangement);
    return gatherer.add(tile);
  };
  await traceScene(device, instances, add, options);
  const valueAt = (name, pixel, count = PASSES[name].channels.length) =>
    Array.from(gatherer.values[name].subarray(count * pixel, count * (pixel + 1)));
  return (x, y) => Object.fromEntries(PASS_NAMES.map((name) => [name, valueAt(name, 16 * y + x)]));
}

eachDevice('features', (device) => {
  test('a guide follows a mirror, and takes its tint', async () => {
    const scene = [square(MIRROR, [0, 0, 0], turned(45)), square(GREEN, [3, 0, 0], turned(-90))];
    expect(await guidesAt(device(), scene, 8, 8)).toEqual([near(0.125, 0.25, 0.125), near(-1, 0, 0)]);
  });

  test('a guide bends through glass', async () => {
    // At 45 degrees into an IOR of 1.5 a ray turns by 16.9 degrees, and so misses the red square straight behind.
    const behind = [square(RED, [0, 0, -10]), square(GREEN, [-3, 0, -10])];
    const scene = [square(GLASS, [0, 0, 0], turned(45)), ...behind];
    expect(await guidesAt(device(), scene, 8, 8)).toEqual([near(0.125, 0.5, 0.25), near(0, 0, 1)]);
  });

  test.each([false, true])('passes hold the first surface (instanced: %s)', async (animated) => {
    const scene = [square(GREEN, [0, 0, -1], UPRIGHT, 1.3), square(RED, [0.5, 0, 1], UPRIGHT, 0.5)];
    const ground = { centerWorld: [0, -1.5, 0], fadeStartRadius: 9, fadeEndRadius: 10 };
    const at = await passesOf(device(), scene, { animated, ground });
    expect(at(9, 6)).toEqual({
      ...{ alpha: [1], albedo: near(0.75, 0.25, 0.125), roughness: near(0.75), metallic: [0] },
      ...{ normal: near(0, 0, 1), cameraNormal: near(0, 0, 1), depth: near(4), distance: near(4) },
      ...{ position: near(0.375, 0.375, 1), uv: near(0.375, 0.125), objectId: [2], materialId: [RED + 1] },
    });
    expect(at(5, 5)).toMatchObject({ metallic: near(0.25), depth: near(6), objectId: [1], materialId: [GREEN + 1] });
    expect(new Set(Object.values(at(0, 15)).flat())).toEqual(new Set([0]));
    // The square covers a fifth of this pixel, and not its centre.
    expect(at(2, 8)).toMatchObject({
      alpha: [expect.closeTo(0.2, 0.8)],
      normal: near(0, 0, 1),
      depth: [0],
      objectId: [0],
    });
  });

  test.each([false, true])(
    "object ids are the instances' own, whatever is missing (instanced: %s)",
    async (animated) => {
      const scene = [
        { ...square(GREEN, [-1, 0, 0]), id: 7 },
        { ...square(RED, [1, 0, 0]), id: 2 },
      ];
      const at = await passesOf(device(), scene, { animated });
      expect([at(4, 8).objectId, at(12, 8).objectId]).toEqual([[8], [3]]);
    },
  );

  test('alpha is that of the picture behind blended surfaces', async () => {
    const scene = [square(GAUZE, [0, 0, 0]), square(VEIL, [0, 0, 1])];
    let picture;
    await traceScene(device(), scene, async ({ pixels }) => {
      picture = new Float32Array(await device().read(pixels, 0, 16 * 256));
    });
    const at = await passesOf(device(), scene);
    const pixels = [...Array(256).keys()];
    expect(picture[4 * (16 * 8 + 6) + 3]).toBeCloseTo(0.55, 0.6);
    expect(pixels.flatMap((pixel) => at(pixel % 16, pixel >> 4).alpha)).toEqual(
      near(...pixels.map((pixel) => picture[4 * pixel + 3])),
    );
  });

  test('depth and ids are where blended surfaces add up to half opaque', async () => {
    const layers = [square(GAUZE, [-0.5, 0, 2]), square(GAUZE, [0.5, 0, 1]), square(RED, [0, 1, 0], UPRIGHT, 1)];
    const at = await passesOf(device(), [...layers, square(GAUZE, [0, 1, 0], UPRIGHT, 1)]);
    // Two layers; one layer; two before a wall; one before a wall that has another on it.
    const seen = [at(8, 10), at(3, 10), at(8, 6), at(4, 6)].map(({ depth, objectId }) => [...depth, ...objectId]);
    expect(seen.slice(0, 3)).toEqual([near(4, 2), [0, 0], near(4, 2)]);
    expect(seen[3][0]).toBeCloseTo(5, 3);
    // The wall, under a single layer that lies on it.
    expect(at(8, 2)).toMatchObject({ depth: near(5), objectId: [3] });
  });

  test('camera normals turn with the camera, and a faint veil has no depth', async () => {
    const camera = { ...SETTINGS.camera, worldFromCamera: compose([5, 0, 0], turned(90), [1, 1, 1]) };
    const scene = [square(RED, [0, 0, 0], turned(120)), square(VEIL, [2, 0, 0], turned(120), 3)];
    const at = await passesOf(device(), scene, { settings: { ...SETTINGS, camera } });
    expect(at(8, 8)).toMatchObject({ normal: near(0.866, 0, -0.5), cameraNormal: near(0.5, 0, 0.866) });
    expect([6, 7, 8, 9].flatMap((x) => [6, 7, 8, 9].flatMap((y) => at(x, y).objectId))).toEqual(Array(16).fill(1));
  });
});

eachDevice('denoising a traced picture', (device) => {
  const scene = [square(GREEN, [0, 0, 0], turned(30), 1.8), square(RED, [0, 0, 1], UPRIGHT, 0.3)];
  const size = { width: 12, height: 400 };
  async function denoised(options, memoryBytes) {
    const denoiser = new Denoiser(new Scratch(device()), size, { alpha: true, tileSide: 100, ...options });
    const { values, onPixels } = collector(device(), size);
    const settings = { ...SETTINGS, ...size, samples: 2, memoryBytes };
    let tiles = 0;
    const onTile = (tile) => denoiser.add(tile, onPixels).then(() => tiles++);
    await traceScene(device(), scene, onTile, { settings });
    await denoiser.flush(onPixels);
    return { values, tiles };
  }

  test.each([1, undefined])('gives the same bits however it was tiled, with the exposure %s', async (exposure) => {
    const [whole, tiled] = [await denoised({ exposure }), await denoised({ exposure }, 2 ** 17)];
    expect([whole.tiles, tiled.tiles > 3]).toEqual([1, true]);
    expect(whole.values[4 * (200 * 12 + 6)]).toBeGreaterThan(0.5);
    expect(tiled.values).toEqual(whole.values);
  });
});
