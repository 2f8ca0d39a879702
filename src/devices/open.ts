// Finds and opens devices.
import { DeviceError } from '../platform/errors.ts';
import { coreCount, HAS_GPU_THREAD, mayHaveGpu, missingGpuRemedy, webGpu } from '../platform/index.ts';
import type { Device, DeviceInfo } from './device.ts';
import { cpuInfo, WasmDevice } from './wasm/wasm-device.ts';
import { type Found, findGpu, type Wanted } from './webgpu/adapter.ts';
import { findThreadedGpu } from './webgpu/threaded-device.ts';

export interface DeviceOptions {
  /** `auto` is a hardware GPU, else the CPU. `gpu` is WebGPU on whatever adapter there is. */
  device?: 'auto' | 'gpu' | 'cpu';
  /** For the CPU. Default: one for each core. */
  threads?: number;
  /** Makes the lack of a hardware GPU an error. */
  requireGpu?: boolean;
}

/** `adapterName` counts only in Node, and only the first time. */
function find(wanted: Wanted, adapterName?: string): Promise<Found<Device>> {
  return HAS_GPU_THREAD ? findThreadedGpu(wanted, adapterName) : findGpu(webGpu(), wanted);
}

export async function openDevice(options: DeviceOptions = {}, adapterName?: string): Promise<Device> {
  const { device = 'auto', threads, requireGpu } = options;
  if (device === 'gpu' || (device === 'auto' && (requireGpu || mayHaveGpu()))) {
    const found = await find(device === 'gpu' && !requireGpu ? 'any' : 'hardware', adapterName);
    if (found.device) return found.device;
    if (device === 'gpu' || requireGpu) {
      throw new DeviceError({
        problem: `there is no hardware GPU: ${found.problem}`,
        remedy: found.remedy ?? missingGpuRemedy(),
      });
    }
  }
  return new WasmDevice(threads ?? coreCount());
}

/** The devices that `openDevice` chooses from, and why no hardware GPU is among them. */
export async function listDevices(): Promise<{ devices: DeviceInfo[]; missing?: string }> {
  const found = await find('none');
  return {
    devices: [...(found.info ? [found.info] : []), cpuInfo(coreCount())],
    missing: found.problem && `${found.problem}. ${found.remedy ?? missingGpuRemedy()}.`,
  };
}
