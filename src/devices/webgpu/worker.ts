// The thread that holds Node's GPUs. threaded-device.ts is the other end, and names everything by numbers.
import type { Constants, GpuProgram, Program } from '../../kernels/program.ts';
import { moved } from '../../platform/calls.ts';
import { webGpu } from '../../platform/node/gpu.ts';
import { serveRequests } from '../../platform/workers.ts';
import {
  type BufferOptions,
  type DeviceBuffer,
  type DeviceLimits,
  headOf,
  type Kernel,
  type Launch,
} from '../device.ts';
import { type Found, findGpu, type Wanted } from './adapter.ts';
import type { WebGpuDevice } from './webgpu-device.ts';

/** What needs no answer. It travels with the next call. */
export type Step =
  | [kind: 'buffer', id: number, label: string, byteLength: number, options?: BufferOptions]
  | [kind: 'texels', id: number, words: number]
  | [kind: 'write', id: number, byteOffset: number, bytes: Uint8Array]
  | [kind: 'queue', launches: SentLaunch[]]
  | [kind: 'destroy', id: number]
  | [kind: 'program', id: number, build: GpuProgram]
  | [kind: 'round', place: number, launches: SentLaunch[]]
  | [kind: 'profile', isOn: boolean];

export interface SentLaunch {
  kernel: number;
  buffers: Record<string, number>;
  groups: readonly [number, number] | { buffer: number; byteOffset: number };
}

export type Task =
  | [kind: 'compile', id: number, program: number, entry: string, constants: Constants]
  | [kind: 'read', id: number, byteOffset: number, byteLength: number]
  | [kind: 'run', launches: SentLaunch[]]
  | [kind: 'advance', round: number, status: number, byteLength: number, rounds?: number];

export interface Answer {
  bytes?: ArrayBuffer;
  /** Since the last answer. */
  kernelSeconds?: Map<string, number>;
}

class Served {
  readonly device: WebGpuDevice;
  readonly #buffers = new Map<number, DeviceBuffer>();
  readonly #programs: Pick<Program, 'gpu'>[] = [];
  readonly #kernels: Kernel[] = [];
  readonly #seconds = new Map<string, number>();
  readonly #rounds: Launch[][] = [];

  constructor(device: WebGpuDevice) {
    this.device = device;
  }

  take(step: Step): unknown {
    const { device } = this;
    switch (step[0]) {
      case 'buffer':
        return this.#buffers.set(step[1], device.createBuffer(step[2], step[3], step[4]));
      case 'texels':
        return this.#buffers.set(step[1], device.createTexels(step[2]));
      case 'write':
        return device.write(this.#buffer(step[1]), step[2], step[3]);
      case 'queue':
        return device.queue(step[1].map((launch) => this.#launch(launch)));
      case 'destroy':
        this.#buffer(step[1]).destroy();
        return this.#buffers.delete(step[1]);
      case 'program':
        this.#programs[step[1]] = { gpu: async () => step[2] };
        return;
      case 'round':
        this.#rounds[step[1]] = step[2].map((launch) => this.#launch(launch));
        return;
      case 'profile':
        device.kernelSeconds = step[1] ? this.#seconds : undefined;
    }
  }

  async answer(task: Task): Promise<Answer> {
    const bytes = await this.#perform(task);
    const kernelSeconds = this.#seconds.size > 0 ? new Map(this.#seconds) : undefined;
    this.#seconds.clear();
    return moved({ bytes, kernelSeconds }, bytes ? [bytes] : []);
  }

  async #perform(task: Task): Promise<ArrayBuffer | undefined> {
    const { device } = this;
    switch (task[0]) {
      case 'compile':
        this.#kernels[task[1]] = await device.compile(this.#programs[task[2]], task[3], task[4]);
        return;
      case 'read':
        return device.read(this.#buffer(task[1]), task[2], task[3]);
      case 'run':
        await device.run(task[1].map((launch) => this.#launch(launch)));
        return;
      case 'advance': {
        const [words] = await device.advance(this.#rounds[task[1]], headOf(this.#buffer(task[2]), task[3]), task[4]);
        return words.buffer as ArrayBuffer;
      }
    }
  }

  #buffer(id: number): DeviceBuffer {
    const buffer = this.#buffers.get(id);
    if (!buffer) throw new Error('a buffer is used after it was destroyed');
    return buffer;
  }

  #launch({ kernel, buffers, groups }: SentLaunch): Launch {
    return {
      kernel: this.#kernels[kernel],
      buffers: Object.fromEntries(Object.entries(buffers).map(([name, id]) => [name, this.#buffer(id)])),
      groups: 'buffer' in groups ? { ...groups, buffer: this.#buffer(groups.buffer) } : groups,
    };
  }
}

const served = new Map<number, Served>();
const unsettled = new Set<Promise<unknown>>();

function tracked<Result>(work: Promise<Result>): Promise<Result> {
  unsettled.add(work);
  return work.finally(() => unsettled.delete(work));
}

async function find(id: number, wanted: Wanted, adapterName?: string): Promise<Found<DeviceLimits>> {
  const { device, ...found } = await findGpu(webGpu(adapterName), wanted);
  if (device) served.set(id, new Served(device));
  return { ...found, device: device?.limits };
}

const methods = {
  find: (...args: Parameters<typeof find>): ReturnType<typeof find> => tracked(find(...args)),
  async send(id: number, steps: Step[], task?: Task): Promise<Answer> {
    const own = served.get(id);
    if (!own) throw new Error('the device is closed');
    for (const step of steps) own.take(step);
    return task ? tracked(own.answer(task)) : {};
  },
  close(id: number): void {
    const own = served.get(id);
    served.delete(id);
    if (own) tracked(own.device.close());
  },
  /** Dawn aborts the process if its thread ends while any of its promises is open. */
  async halt(done: Int32Array): Promise<void> {
    while (served.size + unsettled.size > 0) {
      for (const id of served.keys()) methods.close(id);
      await Promise.allSettled(unsettled);
    }
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  },
};
export type GpuThread = typeof methods;

serveRequests(methods);
