// Runs WESL on both back ends.
import { afterAll, beforeAll, describe } from 'vitest';
import { groupsFor } from '../../src/devices/device.ts';
import { listDevices, openDevice } from '../../src/devices/open.ts';
import { programFrom } from '../../tools/kernel-library.ts';

const { devices, missing } = await listDevices();

/** Whether there is any WebGPU adapter, software ones included. */
export const hasWebGpu = devices.some((device) => device.kind === 'gpu');

if (!hasWebGpu) {
  if (process.env.SPLITRAY_TEST_WEBGPU === 'required') throw new Error(`WebGPU is required: ${missing}`);
  process.stderr.write(`\n!!! SKIPPING THE WEBGPU TESTS: ${missing} conda-forge's mesa-lavapipe will do.\n`);
}

/** Declares the suite once for each back end. `device()` works inside tests and hooks. */
export function eachDevice(title, suite, { threads = 2 } = {}) {
  for (const kind of ['cpu', 'gpu']) {
    describe.skipIf(kind === 'gpu' && !hasWebGpu)(`${title} (${kind})`, () => {
      let device;
      beforeAll(async () => {
        device = await openDevice({ device: kind, threads });
      });
      afterAll(() => device?.dispose());
      suite(() => device, kind);
    });
  }
}

const programs = new Map();

export function testProgram(source) {
  if (!programs.has(source)) programs.set(source, programFrom('test', source));
  return programs.get(source);
}

/**
 * Runs `main` of `source`, rounded up to whole workgroups. Each buffer is given as its contents or its size in bytes,
 * and those given by size or named in `readBack` come back as ArrayBuffers.
 */
export async function runKernel(device, source, options) {
  const { invocations, constants = {}, buffers = {}, texels, entry = 'main', readBack = [] } = options;
  const kernel = await device.compile(testProgram(source), entry, constants);
  const made = {};
  for (const [name, contents] of Object.entries(buffers)) {
    made[name] = device.createBuffer(name, contents.byteLength ?? contents);
    if (typeof contents !== 'number') device.write(made[name], 0, contents);
  }
  made.texels ??= device.createTexels(texels?.length ?? 0);
  if (texels) device.write(made.texels, 0, texels);
  await device.run([{ kernel, buffers: made, groups: groupsFor(invocations, kernel.workgroupSize) }]);
  const results = {};
  for (const [name, contents] of Object.entries(buffers)) {
    if (typeof contents === 'number' || readBack.includes(name)) results[name] = await device.read(made[name]);
  }
  for (const buffer of Object.values(made)) buffer.destroy();
  return results;
}
