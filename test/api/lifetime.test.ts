// Nothing outlives its scene, and work that is not wanted stops.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { NodeIO } from '@gltf-transform/core';
import { expect, test, vi } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { buildTrees } from '../../src/pack/bvh/trees.ts';
import { Engine } from '../../src/session/renderer/engine.ts';
import { box } from '../support/gltf.ts';
import { eachDevice } from '../support/kernels.ts';
import { scratchPaths, writeBox } from '../support/models.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const path = scratchPaths();
const SMALL = { width: 16, height: 12, samples: 4, denoise: false, environment: { color: 'white' } };
const { POSITION: positions, indices } = box([1, 1, 1]);
const placed = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
const cubes = (places, baseColor = [0.8, 0.4, 0.2]) => ({
  instances: places.map((x) => ({
    mesh: { primitives: [{ positions, indices, material: 0 }] },
    worldFromObject: placed(x),
  })),
  materials: [{ baseColor, metallic: 0 }],
});

/** A renderer whose disposal leaves the device, and its compiled kernels, to the next. */
function rendererOn(device) {
  vi.spyOn(device, 'dispose').mockImplementationOnce(() => {});
  return new Engine(device, {});
}

async function freshPicture(device, scene) {
  const renderer = rendererOn(device);
  await renderer.load(scene);
  return (await renderer.render(SMALL).finally(() => renderer.dispose())).pixels;
}

eachDevice('a renderer', (device) => {
  test('renders a changed scene as a fresh load of it would', async () => {
    const renderer = rendererOn(device());
    const document = await new NodeIO().read(await writeBox(path('box.glb')));
    await renderer.load(document);
    const one = await renderer.render(SMALL);
    const [mesh] = document.getRoot().listMeshes();
    for (const x of [-2, 2]) {
      document
        .getRoot()
        .listScenes()[0]
        .addChild(document.createNode().setMesh(mesh).setTranslation([x, 0, 0]));
    }
    await renderer.load(document);
    const three = await renderer.render(SMALL);
    expect(three.pixels).not.toEqual(one.pixels);

    await renderer.load(cubes([0, 2]));
    await renderer.render(SMALL);
    await renderer.edit({ materials: { 0: { baseColor: [0.1, 0.2, 0.9] } } });
    const painted = await renderer.render(SMALL);
    await renderer.dispose();
    expect(three.pixels).toEqual(await freshPicture(device(), document));
    expect(painted.pixels).toEqual(await freshPicture(device(), cubes([0, 2], [0.1, 0.2, 0.9])));
  });

  test('holds as much of the device after many scenes as after one', async () => {
    const renderer = rendererOn(device());
    const held = [];
    for (let round = 0; round < 20; round++) {
      await renderer.load(cubes(round % 2 ? [0, 2, 4] : [0]));
      await renderer.render(SMALL);
      held.push(device().allocatedBytes);
    }
    await renderer.dispose();
    expect(held.slice(2)).toEqual(held.slice(0, -2));
  });

  test('starts no more work after a signal than was on its way', async () => {
    const renderer = rendererOn(device());
    await renderer.load(cubes([0]));
    const controller = new AbortController();
    const { advance } = Object.getPrototypeOf(device());
    const batches = vi.spyOn(device(), 'advance').mockImplementation((...args) => {
      if (batches.mock.calls.length === 3) controller.abort('enough');
      return advance.apply(device(), args);
    });
    const endless = { ...SMALL, samples: 2 ** 23, noiseThreshold: 0, maxBounces: 1 };
    await expect(renderer.render(endless, { signal: controller.signal })).rejects.toBe('enough');
    // Calls take turns, so this one waits for the device.
    await renderer.edit({});
    expect(batches.mock.calls.length).toBeLessThan(12);
    batches.mockRestore();
    await renderer.dispose();
  });
});

test('a moved instance gives the picture of a fresh load, but for rounding', async () => {
  const device = await openDevice({ device: 'cpu', threads: 1 });
  const fresh = await freshPicture(device, cubes([0, 3]));
  const renderer = new Engine(device, {});
  await renderer.load(cubes([0, 1.5]));
  await renderer.render(SMALL);
  await renderer.edit({ instances: { 1: { worldFromObject: placed(3) } } });
  const { pixels } = await renderer.render(SMALL).finally(() => renderer.dispose());
  expect(Math.max(...pixels.map((value, at) => Math.abs(value - fresh[at])))).toBeLessThanOrEqual(1);
});

test('a scene is let go of by the next load, and the device by dispose', async () => {
  let device = await openDevice({ device: 'cpu', threads: 1 });
  const renderer = new Engine(device, {});
  let document = await new NodeIO().read(await writeBox(path('box.glb')));
  const remains = [document, document.getRoot().listAccessors()[0].getArray(), device].map((kept) => new WeakRef(kept));
  await renderer.load(document);
  await renderer.render(SMALL);
  device = document = undefined;
  const areAlive = () => {
    collectGarbage();
    return remains.map((kept) => kept.deref() !== undefined);
  };
  await renderer.load(cubes([0]));
  await renderer.render(SMALL);
  await expect.poll(areAlive, { timeout: 60_000 }).toEqual([false, false, true]);
  await renderer.dispose();
  await expect.poll(areAlive, { timeout: 60_000 }).toEqual([false, false, false]);
});

test('a signal stops the denoiser in the middle of a tile, and leaves it sound', async () => {
  const device = await openDevice({ device: 'cpu', threads: 1 });
  const renderer = new Engine(device, {});
  await renderer.load(cubes([0]));
  const settings = { ...SMALL, denoise: true };
  const whole = await renderer.render(settings);
  const controller = new AbortController();
  const run = device.run.bind(device);
  const kernelSeconds = new Map();
  vi.spyOn(device, 'run').mockImplementation((launches, signal) => {
    if (launches.some(({ kernel }) => kernel.name === 'convolve') && !controller.signal.aborted) {
      device.kernelSeconds = kernelSeconds;
      controller.abort('enough');
    }
    return run(launches, signal);
  });
  await expect(renderer.render(settings, { signal: controller.signal })).rejects.toBe('enough');
  await renderer.edit({});
  expect(kernelSeconds.has('convolve')).toBe(false);
  expect((await renderer.render(settings).finally(() => renderer.dispose())).pixels).toEqual(whole.pixels);
});

test('a signal stops a tree build in workers, which then build the next', async () => {
  const count = 5000;
  const triangles = {
    positions: Float32Array.from({ length: 9 * count }, (_, at) => Math.floor(at / 9) + ((at * at) % 7) / 7),
    indices: Uint32Array.from({ length: 3 * count }, (_, at) => at),
    words: new Uint32Array(count),
    instanceBoxes: new Float32Array(0),
  };
  const controller = new AbortController();
  const build = buildTrees([triangles], 'wide4', 2, controller.signal);
  controller.abort('enough');
  await expect(build).rejects.toBe('enough');
  expect(await buildTrees([triangles], 'wide4', 2)).toEqual(await buildTrees([triangles], 'wide4', 1));
});
