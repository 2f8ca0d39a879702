// Finds and opens devices.
import { DeviceError, type Fault } from '../platform/errors.ts';
import { coreCount, mayHaveGpu, missingGpuRemedy, webGpu } from '../platform/index.ts';
import type { Device, DeviceInfo } from './device.ts';
import { cpuInfo, WasmDevice } from './wasm/wasm-device.ts';
import { WebGpuDevice } from './webgpu/webgpu-device.ts';

export interface DeviceOptions {
  /** `auto` is a hardware GPU, else the CPU. `gpu` is WebGPU on whatever adapter there is. */
  device?: 'auto' | 'gpu' | 'cpu';
  /** For the CPU. Default: one for each core. */
  threads?: number;
  /** Makes the lack of a hardware GPU an error. */
  requireGpu?: boolean;
}

type Search = ({ adapter: GPUAdapter; info: DeviceInfo } & Partial<Fault>) | ({ adapter?: undefined } & Fault);

/** The best adapter there is, and what keeps it from being hardware. */
async function findAdapter(): Promise<Search> {
  let adapter: GPUAdapter | null;
  try {
    adapter = await (await webGpu()).requestAdapter({ powerPreference: 'high-performance' });
  } catch (error) {
    if (error instanceof DeviceError) return error.fault;
    return { problem: `WebGPU did not load (${(error as Error).message.split('\n')[0]})` };
  }
  if (!adapter) return { problem: 'WebGPU found no adapter' };
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const software =
    isFallbackAdapter || /software|swiftshader|llvmpipe/i.test(`${architecture} ${device} ${description}`);
  const name = device || description || `${vendor} ${architecture}`;
  return {
    adapter,
    info: { kind: 'gpu', name, software },
    problem: software ? `WebGPU found only a software adapter, ${name}` : undefined,
  };
}

async function openGpu(adapter: GPUAdapter, info: DeviceInfo): Promise<Device> {
  const { maxBufferSize, maxStorageBufferBindingSize, maxTextureArrayLayers } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxTextureArrayLayers },
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
  return new WebGpuDevice(device, info);
}

export async function openDevice({ device = 'auto', threads, requireGpu }: DeviceOptions = {}): Promise<Device> {
  if (device === 'gpu' || (device === 'auto' && (requireGpu || mayHaveGpu()))) {
    const found = await findAdapter();
    if (found.adapter && (!found.problem || (device === 'gpu' && !requireGpu)))
      return openGpu(found.adapter, found.info);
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
  const found = await findAdapter();
  return {
    devices: [...(found.adapter ? [found.info] : []), cpuInfo(coreCount())],
    missing: found.problem && `${found.problem}. ${found.remedy ?? missingGpuRemedy()}.`,
  };
}
