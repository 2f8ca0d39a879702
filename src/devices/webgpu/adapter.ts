// Finds WebGPU's adapter, and opens it on this thread.
import { DeviceError, type Fault } from '../../platform/errors.ts';
import type { DeviceInfo } from '../device.ts';
import { WebGpuDevice } from './webgpu-device.ts';

/** Which adapters are to be opened. */
export type Wanted = 'any' | 'hardware' | 'none';

/** The best adapter there is, and what keeps it from being hardware. */
export interface Found<Opened> extends Partial<Fault> {
  info?: DeviceInfo;
  /** If it is among the wanted. */
  device?: Opened;
}

async function openAdapter(adapter: GPUAdapter, info: DeviceInfo): Promise<WebGpuDevice> {
  const { maxBufferSize, maxStorageBufferBindingSize, maxTextureArrayLayers } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxTextureArrayLayers },
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
  return new WebGpuDevice(device, info);
}

export async function findGpu(gpu: Promise<GPU>, wanted: Wanted): Promise<Found<WebGpuDevice>> {
  let adapter: GPUAdapter | null;
  try {
    adapter = await (await gpu).requestAdapter({ powerPreference: 'high-performance' });
  } catch (error) {
    if (error instanceof DeviceError) return error.fault;
    return { problem: `WebGPU did not load (${(error as Error).message.split('\n')[0]})` };
  }
  if (!adapter) return { problem: 'WebGPU found no adapter' };
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const software =
    isFallbackAdapter || /software|swiftshader|llvmpipe/i.test(`${architecture} ${device} ${description}`);
  const name = device || description || `${vendor} ${architecture}`;
  const info: DeviceInfo = { kind: 'gpu', name, software };
  return {
    info,
    device: wanted === 'any' || (wanted === 'hardware' && !software) ? await openAdapter(adapter, info) : undefined,
    problem: software ? `WebGPU found only a software adapter, ${name}` : undefined,
  };
}
