import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { NodeIO } from '@gltf-transform/core';
import sharp from 'sharp';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { createRenderer, InputError, render, SplitrayError } from '../../src/api/index.ts';
import { buildTrees } from '../../src/pack/bvh/trees.ts';
import { SceneStore } from '../../src/pack/scene-store.ts';
import { serveFolder } from '../support/browser.ts';
import { scratchPaths, writeBox } from '../support/models.ts';

vi.mock('../../src/pack/bvh/trees.ts', { spy: true });

const path = scratchPaths();
const box = await writeBox(path('box.glb'), { color: [0.7, 0.3, 0.1] });
const CPU = { device: 'cpu', threads: 1 };
const SMALL = { width: 24, height: 16, samples: 4, denoise: false };
const renderer = await createRenderer(CPU);
afterAll(() => renderer.dispose());

const at = ({ pixels, width }, x, y) => [...pixels.subarray(4 * (y * width + x)).subarray(0, 4)];

/** A square of side 1 that faces +Z, seen so that a unit is 8 pixels. */
const square = (material) => ({
  primitives: [
    {
      positions: [-0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0],
      indices: [0, 1, 2, 0, 2, 3],
      uvs: [[0, 1, 1, 1, 1, 0, 0, 0]],
      material,
    },
  ],
});
const moved = (x, y = 0, z = 0) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
const FRONT = {
  ...SMALL,
  camera: { position: [0, 0, 5], target: [0, 0, 0], orthoHeight: 2 },
  environment: { color: 'black' },
  toneMap: 'none',
  filter: 'box',
};
const TWO_SQUARES = {
  instances: [
    { name: 'left', mesh: square(0), worldFromObject: moved(-1) },
    { name: 'right', mesh: square(1), worldFromObject: moved(1, 0, 1) },
  ],
  materials: [
    { name: 'red', unlit: true, baseColor: [1, 0, 0] },
    { name: 'matte', metallic: 0, specular: 0 },
  ],
  lamps: [{ name: 'sun', type: 'directional', directionWorld: [0, 0, -2], illuminanceLux: Math.PI * 0.2158 }],
};

describe('pictures', () => {
  test.each([
    { samples: 40, denoise: true, background: 'transparent' },
    { rig: 'sunset', orbit: [70, 30], exposure: 'auto', toneMap: 'agx', normalize: true },
  ])('the last frame is the picture that the same job writes: %o', async (fields) => {
    const settings = { ...SMALL, ...fields };
    await render({ scene: box, ...settings }, { output: path('job.png'), ...CPU });
    await renderer.load(box);
    const frames = [];
    for await (const frame of renderer.frames(settings)) frames.push(frame);
    const counts = frames.map(({ samples }) => samples);
    expect(counts[0]).toBe(1);
    expect(counts).toEqual(counts.toSorted((a, b) => a - b));
    expect(frames.map(({ final }) => final)).toEqual(frames.map((_, index) => index === frames.length - 1));
    expect([...frames.at(-1).pixels]).toEqual([...(await sharp(path('job.png')).ensureAlpha().raw().toBuffer())]);
    expect(await renderer.render(settings)).toMatchObject({ pixels: frames.at(-1).pixels, samples: counts.at(-1) });
  });

  test("a frame's camera gives the same view, and its stats name queues and kernels", async () => {
    await renderer.load(box);
    const settings = { ...SMALL, passes: ['depth'] };
    const framed = await renderer.render({ ...settings, orbit: [20, 40] }, { profile: true });
    const posed = await renderer.render({ ...settings, camera: framed.camera });
    expect(Math.max(...framed.passes.depth)).toBeGreaterThan(1);
    for (const [pixel, depth] of framed.passes.depth.entries()) expect(posed.passes.depth[pixel]).toBeCloseTo(depth, 4);
    expect(framed.stats.queueFill.rays).toBeGreaterThan(0);
    expect(Object.keys(framed.stats.kernelSeconds).length).toBeGreaterThan(3);
  });

  test('picking agrees with the passes, and leaves a loop as it was', async () => {
    await renderer.load(box);
    const settings = { ...SMALL, samples: 16, passes: ['depth'] };
    const whole = await renderer.render(settings);
    let last;
    for await (last of renderer.frames(settings)) {
      expect((await renderer.pick(settings, 10, 9)).depth).toBeCloseTo(whole.passes.depth[9 * 24 + 10], 4);
    }
    expect(last.pixels).toEqual(whole.pixels);
    expect(await renderer.pick(settings, 0, 0)).toBeUndefined();
    await expect(renderer.pick(settings, 24, 0)).rejects.toThrow('not in a picture of 24x16');
    await renderer.load(TWO_SQUARES);
    const hit = await renderer.pick(FRONT, 20, 6);
    expect(hit).toMatchObject({ instance: 1, material: 1, depth: expect.closeTo(4, 4) });
    expect(hit.position).toEqual([1.0625, 0.1875, 1].map((value) => expect.closeTo(value, 4)));
  });
});

describe('sources', () => {
  test('every kind gives the same picture', async () => {
    const document = await new NodeIO().read(box);
    const { json, resources } = await new NodeIO().writeJSON(document, { basename: 'a b' });
    const text = Buffer.from(JSON.stringify(json));
    for (const [name, bytes] of Object.entries({ ...resources, 'box.gltf': text })) writeFileSync(path(name), bytes);
    const server = await serveFolder(path());
    const bytes = readFileSync(box);
    await renderer.load(box);
    const { pixels } = await renderer.render(SMALL);
    const files = { 'drop/box.gltf': new Blob([text]), 'drop/a b.bin': resources['a b.bin'] };
    const urls = [pathToFileURL(box), new URL('box.gltf', server.url)];
    for (const source of [...urls, bytes, new Uint8Array(bytes).buffer, new Blob([bytes]), document, { files }]) {
      await renderer.load(source);
      expect((await renderer.render(SMALL)).pixels).toEqual(pixels);
    }

    await expect(renderer.load(new URL('none.glb?token=1', server.url))).rejects.toThrow(/none.glb: .*answered 404/);
    json.buffers[0].uri = `${server.url}a%20b.bin`;
    const remote = Buffer.from(JSON.stringify(json));
    server.requests.length = 0;
    await expect(renderer.load(remote)).rejects.toThrow('allowNetwork');
    expect(server.requests).toEqual([]);
    await renderer.load(remote, { allowNetwork: true });
    server.close();
    await expect(renderer.load(text)).rejects.toThrow('a b.bin: it is not among the files');
    expect((await renderer.render(SMALL)).pixels).toEqual(pixels);
  });

  test('arrays are copied, and their textures lie top row first', async () => {
    const image = { width: 1, height: 2, data: Uint8Array.of(0, 255, 0, 255, 0, 0, 255, 255) };
    const materials = [{ unlit: true, textures: { baseColor: { image, filter: 'nearest' } } }];
    const info = await renderer.load({ instances: [{ mesh: square(0) }], materials });
    image.data.fill(0);
    expect(info.bounds).toEqual({ min: [-0.5, -0.5, 0], max: [0.5, 0.5, 0] });
    const frame = await renderer.render(FRONT);
    expect([...at(frame, 12, 5), ...at(frame, 12, 10)]).toEqual([0, 255, 0, 255, 0, 0, 255, 255]);
  });

  test('a loaded environment lights pictures that name no other light', async () => {
    await renderer.load(TWO_SQUARES);
    const sky = async (fields) => at(await renderer.render({ ...FRONT, environment: undefined, ...fields }), 12, 8);
    await renderer.loadEnvironment({ width: 2, height: 1, rgb: Float32Array.of(0, 0, 1, 0, 0, 1) });
    expect(await sky()).toEqual([0, 0, 255, 255]);
    expect(await sky({ environment: { color: [1, 0, 0] } })).toEqual([255, 0, 0, 255]);
    const header = Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n');
    await renderer.loadEnvironment(Buffer.concat([header, Buffer.of(0, 255, 0, 129, 0, 255, 0, 129)]));
    expect((await sky())[1]).toBe(255);
    await renderer.loadEnvironment(undefined);
    expect(await sky()).toEqual([0, 0, 0, 255]);
  });

  test("a scene's own ground catches its shadow", async () => {
    const ground = { centerWorld: [0, -0.5, 0], fadeStartRadius: 5, fadeEndRadius: 6 };
    const lamps = [{ type: 'directional', directionWorld: [0, -1, -1], illuminanceLux: 3 }];
    await renderer.load({ instances: [{ mesh: square() }], lamps, ground });
    const camera = { position: [0, 5, 0], target: [0, 0, 0], up: [0, 0, -1], orthoHeight: 2 };
    const above = { ...FRONT, camera, background: 'transparent' };
    const frame = await renderer.render(above);
    expect([at(frame, 12, 4)[3], at(frame, 12, 12)[3]]).toEqual([255, 0]);
    expect(at(await renderer.render({ ...above, ground: 'none' }), 12, 4)[3]).toBe(0);
  });

  const withPrimitive = (fields) => ({
    instances: [{ mesh: { primitives: [{ ...square().primitives[0], ...fields }] } }],
  });
  test.each([
    [withPrimitive({ indices: [0, 1, 4] }), 'scene.instances[0].mesh.primitives[0].indices[2]: 4 is not one of the 4'],
    [withPrimitive({ normals: [0, 0, 1] }), 'normals: expected 12 numbers, not 3'],
    [withPrimitive({ positions: [0, 0, Number.NaN], indices: [0, 0, 0], uvs: [] }), 'positions[2]: expected a finite'],
    [withPrimitive({ material: 0 }), '0 is not one of the 0 materials'],
    [{ instances: [], materials: [{ metalness: 1 }] }, 'The nearest is "metallic"'],
    [{ instances: [], lamps: [{ type: 'point', positionWorld: [0, 0, 0] }] }, 'lamps[0].intensityCandela'],
    [{ files: { 'a.txt': new Blob([]) } }, 'no model among the files'],
    [Buffer.from('junk'), 'not a glTF file'],
    [undefined, 'expected a path'],
  ])('bad scene %# is refused', async (source, message) => {
    const error = await renderer.load(source).catch((refusal) => refusal);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});

describe('edits', () => {
  test('change the picture, and rebuild only what they must', async () => {
    await renderer.load(TWO_SQUARES);
    const before = await renderer.render(FRONT);
    expect(at(before, 4, 8)).toEqual([255, 0, 0, 255]);
    expect(Math.abs(at(before, 20, 8)[0] - 128)).toBeLessThanOrEqual(1);
    const pack = vi.spyOn(SceneStore.prototype, 'pack');
    buildTrees.mockClear();

    await renderer.render({ ...FRONT, camera: { position: [1, 2, 3] }, exposure: 1, width: 8 });
    expect(pack).not.toHaveBeenCalled();

    await renderer.edit({ materials: { red: { baseColor: [0, 1, 0] } }, lamps: { 0: { color: [0, 0, 1] } } });
    await renderer.edit({ lamps: { sun: { illuminanceLux: 10 } } });
    const after = await renderer.render(FRONT);
    expect([...at(after, 4, 8), ...at(after, 20, 8)]).toEqual([0, 255, 0, 255, 0, 0, 255, 255]);
    expect(buildTrees).not.toHaveBeenCalled();

    await renderer.edit({ instances: { left: { worldFromObject: moved(-0.5) } } });
    await renderer.render(FRONT);
    await renderer.edit({ instances: { left: { worldFromObject: moved(0) } } });
    const last = await renderer.render(FRONT);
    expect([at(last, 4, 8)[1], at(last, 12, 8)[1]]).toEqual([0, 255]);
    expect(buildTrees.mock.lastCall[0].map(({ words }) => words.length)).toEqual([0]);

    await renderer.edit({ materials: { red: { alphaMode: 'mask', alpha: 0 } } });
    expect(at(await renderer.render(FRONT), 12, 8)).toEqual([0, 0, 0, 255]);
  });

  test('a bad one changes nothing', async () => {
    await renderer.load(TWO_SQUARES);
    const edit = { materials: { red: { baseColor: [0, 1, 0] } }, instances: { lfet: { worldFromObject: moved(0) } } };
    await expect(renderer.edit(edit)).rejects.toThrow('The nearest is "left"');
    expect(at(await renderer.render(FRONT), 4, 8)).toEqual([255, 0, 0, 255]);
  });
});

describe('stopping', () => {
  const ENDLESS = { ...SMALL, samples: 2 ** 23, noiseThreshold: 0 };

  test('by leaving the loop, by another call or by a signal leaves the renderer as good as new', async () => {
    await renderer.load(box);
    const { pixels } = await renderer.render(SMALL);
    for await (const _ of renderer.frames(ENDLESS)) break;
    let count = 0;
    for await (const _ of renderer.frames(ENDLESS)) {
      count++;
      expect((await renderer.render(SMALL)).pixels).toEqual(pixels);
    }
    expect(count).toBe(1);

    const controller = new AbortController();
    const loop = async () => {
      for await (const _ of renderer.frames(ENDLESS, { signal: controller.signal })) controller.abort('enough');
    };
    await expect(loop()).rejects.toBe('enough');
    const timedOut = renderer.render(ENDLESS, { signal: AbortSignal.timeout(50) });
    await expect(timedOut).rejects.toMatchObject({ name: 'TimeoutError' });
    expect((await renderer.render(SMALL)).pixels).toEqual(pixels);
  });

  test('by dispose rejects the work in hand and all that follows', async () => {
    const other = await createRenderer(CPU);
    await expect(other.render()).rejects.toThrow('Call load() first');
    await other.load(box);
    await expect(other.render({ turntable: 4 })).rejects.toThrow('there is no field "turntable"');
    const work = other.render(ENDLESS).catch((error) => error);
    await other.dispose();
    expect(await work).toBeInstanceOf(SplitrayError);
    await expect(other.load(box)).rejects.toThrow('disposed');
    await other.dispose();
  });
});
