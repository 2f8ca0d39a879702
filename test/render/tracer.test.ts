import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { WebGpuDevice } from '../../src/devices/webgpu/webgpu-device.ts';
import { pathBytes, poolLayout } from '../../src/kernels/paths/layout.ts';
import { DeviceError } from '../../src/platform/errors.ts';
import { webGpu } from '../../src/platform/index.ts';
import { Tracer } from '../../src/render/tracer.ts';
import { box, read } from '../support/gltf.ts';
import { hasWebGpu } from '../support/kernels.ts';
import {
  BLACK,
  bulb,
  eachTracer,
  expectNear,
  glass,
  glow,
  LEVEL,
  Model,
  matte,
  metal,
  perspective,
  shareKernels,
  shooter,
  sized,
  sphere,
  square,
} from '../support/render.ts';

/** Sends paths through every queue. */
const BUSY = await new Model()
  .put(square(), matte([0.8, 0.7, 0.6, 1]), { ...sized(2), rotation: LEVEL })
  .put(sphere(12), metal(0.3), sized(0.4, [-1, 0.4, 0]), sized(0.3, [1.2, 0.3, 0.5]))
  .put(sphere(12), glass(), sized(0.4, [0, 0.4, 0.6]))
  .put(square(), matte([1, 0, 0, 0.5], { alphaMode: 'BLEND' }), sized(0.5, [0.5, 0.5, 1.2]))
  .put(square(), glow(5), sized(0.3, [0, 1, -1]))
  .pose();
const VIEW = { camera: perspective([0, 1.5, 4], [0, 0.4, 0], 0.7), lamps: [bulb([1, 2, 1], 3)], filter: 'gaussian' };
const ODD = { ...VIEW, width: 67, height: 33 };
const SHOTS = [
  ['1x1', { ...VIEW, width: 1, height: 1, samples: 301 }],
  ['67x33', { ...ODD, samples: 5 }],
  ['67x33, adaptive', { ...ODD, samples: 27, noiseThreshold: 0.01 }],
];

const bytesOf = ({ rgba }) => Buffer.from(rgba.buffer);
const smallestMemory = (device) => 2 * 64 * pathBytes(poolLayout()) * device.wavefronts;

/** It would take minutes. */
const ROOM = await new Model().put(box([2, 2, 2], 'inward'), matte()).pose();
const ENDLESS = { camera: perspective([0, 0, 0], [1, 0, 0], 1), width: 64, height: 64, samples: 4096, maxBounces: 64 };

describe('threads', () => {
  test('1, 2 and 5 give the same bytes', async () => {
    const pictures = [];
    for (const threads of [1, 2, 5]) {
      const device = await openDevice({ device: 'cpu', threads });
      const shoot = shooter(device);
      const own = [];
      for (const [, options] of SHOTS) own.push(bytesOf(await shoot(BUSY, options)));
      pictures.push(Buffer.concat(own));
      device.dispose();
    }
    expect(pictures.map((bytes) => bytes.equals(pictures[0]))).toEqual([true, true, true]);
  });
});

eachTracer('the tracer', (shoot, device, kind) => {
  test.each(SHOTS)('gives the same bytes run after run, whatever the memory and tiles: %s', async (_, options) => {
    const first = await shoot(BUSY, options);
    const paths = options.width * options.height * options.samples;
    expect(first.mean()).toBeGreaterThan(0.1);
    if (options.noiseThreshold) expectNear(first.stats.paths / paths, 0.8, 0.19);
    else expect(first.stats.paths).toBe(paths);
    for (const memoryBytes of [2 ** 30, 2 ** 24, smallestMemory(device())]) {
      const again = await shoot(BUSY, { ...options, memoryBytes });
      expect(bytesOf(again).equals(bytesOf(first)), `with ${memoryBytes} bytes`).toBe(true);
      expect(again.stats.workingBytes).toBeLessThanOrEqual(memoryBytes);
      if (memoryBytes < 2 ** 24 && options.width > 1) expect(again.stats.tiles).toBeGreaterThan(4);
    }
    expect(bytesOf(await shoot(BUSY, { ...options, seed: 2 })).equals(bytesOf(first))).toBe(false);
  });

  test('a time limit leaves every pixel of every tile with a sample, and is a finished picture', async () => {
    const wall = new Model().put(square(), matte([0.5, 0.5, 0.5, 1]));
    const options = { width: 40, height: 40, samples: 2 ** 20, memoryBytes: smallestMemory(device()) };
    for (const timeLimitSeconds of [1e-6, 0.2]) {
      const picture = await shoot(wall, { ...options, timeLimitSeconds });
      expect([picture.complete, picture.stats.tiles > 1]).toEqual([true, true]);
      expectNear(picture.values(), 0.5, 1e-3);
    }
  });

  test('an abort stops long work early, and the next picture is unharmed', async () => {
    const before = await shoot(BUSY, ODD);
    const controller = new AbortController();
    const onProgress = (fraction) => fraction > 0 && controller.abort();
    const { complete, stats } = await shoot(ROOM, {
      ...ENDLESS,
      samples: 2 ** 20,
      signal: controller.signal,
      onProgress,
    });
    expect(complete).toBe(false);
    // A pool's paths all start at once, and a real GPU's pool holds millions.
    expect(stats.paths).toBeLessThan(Math.max(64 * 64 * 4096 * 0.05, 4 * stats.poolSize));
    expect(bytesOf(await shoot(BUSY, ODD)).equals(bytesOf(before))).toBe(true);
  });

  test('an edited scene renders as a fresh load of it does', async () => {
    const cubes = await new Model()
      .put(box([0.4, 0.4, 0.4]), matte([0.5, 0.5, 0.5, 1]), ...[0, 0.6, -0.6].map((x) => sized(1, [x, x, 0])))
      .pose();
    const recoloured = {
      ...cubes,
      materials: cubes.materials.map((old) => ({ ...old, alphaMode: 'blend', alpha: 0.5 })),
    };
    let last = await shoot({ ...cubes, instances: cubes.instances.slice(0, 1) });
    for (const scene of [cubes, recoloured]) {
      const edited = await shoot(scene);
      expect(edited.mean()).not.toBe(last.mean());
      expect(edited.rgba).toEqual((await shooter(device())(scene)).rgba);
      last = edited;
    }
  });

  test('200 scenes leave nothing behind', async () => {
    const model = new Model();
    model.put(sphere(8), matte(undefined, {}, await model.paint(1, 1, [128])));
    const path = model.save();
    const baseline = device().allocatedBytes;
    const meshes = [];
    const cycle = async () => {
      const tracer = new Tracer(device());
      const scene = (await read(path)).pose();
      meshes.push(new WeakRef(scene.instances[0].mesh.primitives[0].positions));
      await shooter(device(), tracer)(scene, { width: 2, height: 2, samples: 1, maxBounces: 0 });
      tracer.dispose();
    };
    /** Only the CPU has addresses. There a large buffer lands at the top of all that the WebAssembly memory holds. */
    const heapTop = async () => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      const probe = device().createBuffer('a probe', 2 ** 25);
      probe.destroy();
      return probe.address;
    };
    await cycle();
    const top = await heapTop();
    for (let count = 1; count < 200; count++) await cycle();
    if (kind === 'cpu') expect((await heapTop()) - top).toBe(0);
    expect(device().allocatedBytes).toBe(baseline);
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
    expect(meshes.filter((mesh) => mesh.deref()).length).toBeLessThan(3);
  });

  test('the loss of the device in mid-render is a clear error, then and afterwards', async () => {
    const doomed = shareKernels(await openDevice({ device: kind, threads: 2 }));
    const onProgress = (fraction) => fraction > 0 && doomed.dispose();
    for (const options of [{ ...ENDLESS, onProgress }, {}]) {
      const error = await shooter(doomed)(ROOM, options).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(DeviceError);
      expect(error.message).toMatch(/was lost/);
    }
  });
});

async function withDefaultLimits(kind) {
  if (kind === 'cpu') return openDevice({ device: 'cpu', threads: 2 });
  const adapter = await (await webGpu()).requestAdapter();
  return shareKernels(new WebGpuDevice(await adapter.requestDevice(), { kind, name: 'a plain GPU', software: true }));
}

describe.each(hasWebGpu ? ['cpu', 'gpu'] : ['cpu'])("within WebGPU's default limits (%s)", (kind) => {
  let device;
  beforeAll(async () => {
    device = await withDefaultLimits(kind);
  });
  afterAll(() => device?.dispose());

  test('a picture of 4096 by 4096 is whole', async () => {
    const corner = new Model().put(square(), BLACK, sized(1 / 16, [15 / 16, -15 / 16, 0]));
    const { rgba, stats } = await shooter(device)(corner, { width: 4096, height: 4096, samples: 1, filter: 'center' });
    let wrong = 0;
    for (let pixel = 0; pixel < 2 ** 24; pixel++) {
      const isCovered = pixel % 4096 >= 3840 && pixel >> 12 >= 3840;
      if (rgba[4 * pixel] !== Number(!isCovered) || rgba[4 * pixel + 3] !== 1) wrong++;
    }
    expect([wrong, stats.paths]).toEqual([0, 2 ** 24]);
  });

  test('a texture 8,193 wide keeps every texel', async () => {
    const model = new Model();
    const stripes = Array.from({ length: 8193 }, (_, x) => Number(x % 3 === 2));
    const texture = await model.paint(
      8193,
      1,
      stripes.map((bit) => 255 * bit),
      { magFilter: 9728 },
    );
    model.put(square(), matte(undefined, {}, texture), { scale: [8193, 1, 1] });
    const picture = await shooter(device)(model, { width: 8193, height: 1, samples: 1, filter: 'center' });
    expectNear(picture.values(), stripes, 1e-3);
  });

  test('geometry over 128 MiB renders, or is refused with the limit and a remedy', async () => {
    const scene = await new Model().put(square(), BLACK).pose();
    const { primitives } = scene.instances[0].mesh;
    const indices = Uint32Array.from({ length: 3_600_000 }).map((_, vertex) => vertex);
    primitives.unshift({
      positions: new Float32Array(3 * indices.length),
      indices,
      uvs: [],
      material: primitives[0].material,
    });
    const picture = shooter(device)(scene);
    if (kind === 'cpu') expectNear((await picture).values(), 0, 0);
    else await expect(picture).rejects.toThrow(/geometry.*limit for a buffer \(128 MiB\).*--device/);
  });
});
