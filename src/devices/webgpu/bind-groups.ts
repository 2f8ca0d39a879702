// Bind groups are kept for as long as their pipeline and resources live: every picture makes the same launches anew.
import type { DeviceBuffer } from '../device.ts';

export interface GpuBuffer extends DeviceBuffer {
  resource: GPUBuffer | GPUTexture;
}

interface Branch {
  next: WeakMap<object, Branch>;
  group?: GPUBindGroup;
}

export class BindGroups {
  readonly #device: GPUDevice;
  readonly #root: Branch = { next: new WeakMap() };

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  get(pipeline: GPUComputePipeline, bound: [binding: number, buffer: DeviceBuffer][]): GPUBindGroup {
    const resources = bound.map(([, buffer]) => (buffer as GpuBuffer).resource);
    let branch = this.#root;
    for (const key of [pipeline, ...resources]) {
      const next = branch.next.get(key) ?? { next: new WeakMap() };
      branch.next.set(key, next);
      branch = next;
    }
    branch.group ??= this.#device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, index) => ({
        binding: bound[index][0],
        resource: 'createView' in resource ? resource.createView({ dimension: '2d-array' }) : { buffer: resource },
      })),
    });
    return branch.group;
  }
}
