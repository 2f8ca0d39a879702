// In Node the GPU is driven from a thread of its own. Dawn opens a device, parses shaders and encodes launches on the
// thread that calls it, and in that time this one reads and packs the scene.
import type { Constants, GpuProgram, Program } from '../../kernels/program.ts';
import { moved, type WorkerThread } from '../../platform/calls.ts';
import { DeviceError } from '../../platform/errors.ts';
import { startWorker } from '../../platform/workers.ts';
import type { BufferOptions, Device, DeviceBuffer, DeviceInfo, DeviceLimits, Kernel, Launch } from '../device.ts';
import { type BoundKernel, boundBuffers, KernelCache } from '../kernel-cache.ts';
import { checkBufferSize, checkTexelCount } from '../limits.ts';
import type { Found, Wanted } from './adapter.ts';
import type { GpuThread, SentLaunch, Step, Task } from './worker.ts';

/** Writes of this size go at once. */
const HELD_BYTES = 2 ** 18;
const KEPT_ROUNDS = 8;
/** The longest that an ending process waits for pipelines that are still compiling. */
const HALT_MILLISECONDS = 20_000;

interface Numbered {
  id: number;
}

const idOf = (held: DeviceBuffer | Kernel): number => (held as Partial<Numbered>).id ?? -1;

function sent(launch: Launch): SentLaunch {
  const { kernel, groups } = launch;
  const names = Object.keys((kernel as BoundKernel).bindings);
  return {
    kernel: idOf(kernel),
    buffers: Object.fromEntries(boundBuffers(launch).map(([, buffer], at) => [names[at], idOf(buffer)])),
    groups: 'buffer' in groups ? { ...groups, buffer: idOf(groups.buffer) } : groups,
  };
}

class ThreadedDevice implements Device {
  readonly info: DeviceInfo;
  readonly limits: DeviceLimits;
  readonly wavefronts = 1;
  allocatedBytes = 0;
  kernelSeconds: Map<string, number> | undefined;
  readonly #thread: WorkerThread<GpuThread>;
  readonly #id: number;
  readonly #kernels = new KernelCache<BoundKernel & Numbered>();
  readonly #programs = new WeakMap<GpuProgram, number>();
  #count = 0;
  #steps: Step[] = [];
  /** The latest, which the thread keeps in the same places. */
  readonly #rounds: (readonly Launch[])[] = [];
  #roundCount = 0;
  #isProfiling = false;
  #failure?: Error;

  constructor(thread: WorkerThread<GpuThread>, id: number, info: DeviceInfo, limits: DeviceLimits) {
    this.#thread = thread;
    this.#id = id;
    this.info = info;
    this.limits = limits;
  }

  createBuffer(label: string, byteLength: number, options?: BufferOptions): DeviceBuffer {
    checkBufferSize(label, byteLength, this.limits);
    this.#steps.push(['buffer', this.#count, label, byteLength, options]);
    return this.#allocate(label, byteLength);
  }

  createTexels(words: number): DeviceBuffer {
    checkTexelCount(words, this.limits);
    this.#steps.push(['texels', this.#count, words]);
    return this.#allocate('textures', 4 * words);
  }

  write(target: DeviceBuffer, byteOffset: number, data: ArrayBufferView): void {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    this.#steps.push(['write', idOf(target), byteOffset, bytes]);
    if (bytes.length >= HELD_BYTES) this.#flush([bytes.buffer]);
  }

  read(source: DeviceBuffer, byteOffset = 0, byteLength = source.byteLength - byteOffset): Promise<ArrayBuffer> {
    return this.#ask(['read', idOf(source), byteOffset, byteLength]);
  }

  async lend(
    source: DeviceBuffer,
    byteOffset: number,
    byteLength: number,
    use: (words: Int32Array) => void,
  ): Promise<void> {
    use(new Int32Array(await this.read(source, byteOffset, byteLength)));
  }

  async compile(program: Program, entry: string, constants: Constants = {}): Promise<Kernel> {
    const build = await program.gpu();
    return this.#kernels.get(build, entry, constants, async (kernel, used) => {
      const programId = this.#programs.get(build) ?? this.#count++;
      if (!this.#programs.has(build)) this.#steps.push(['program', programId, build]);
      this.#programs.set(build, programId);
      const id = this.#count++;
      await this.#ask(['compile', id, programId, entry, used]);
      return { ...kernel, id };
    });
  }

  async run(launches: readonly Launch[]): Promise<void> {
    await this.#ask(['run', launches.map(sent)]);
  }

  queue(launches: readonly Launch[]): void {
    this.#noteProfiling();
    this.#steps.push(['queue', launches.map(sent)]);
  }

  queueInWavefronts(launches: readonly Launch[]): void {
    this.queue(launches);
  }

  async advance(round: readonly Launch[], status: DeviceBuffer, rounds?: number): Promise<Uint32Array[]> {
    let place = this.#rounds.indexOf(round);
    if (place < 0) {
      place = this.#roundCount++ % KEPT_ROUNDS;
      this.#rounds[place] = round;
      this.#steps.push(['round', place, round.map(sent)]);
    }
    return [new Uint32Array(await this.#ask(['advance', place, idOf(status), status.byteLength, rounds]))];
  }

  dispose(): void {
    this.#failure ??= new DeviceError({ problem: 'the GPU was lost (its device was closed)' });
    this.#thread.call('close', this.#id).catch(() => {});
  }

  #allocate(label: string, byteLength: number): DeviceBuffer & Numbered {
    const id = this.#count++;
    let isLive = true;
    this.allocatedBytes += byteLength;
    const destroy = (): void => {
      if (!isLive) return;
      isLive = false;
      this.allocatedBytes -= byteLength;
      this.#steps.push(['destroy', id]);
      this.#flush();
    };
    return { id, label, byteLength, destroy };
  }

  #send(task?: Task, handedOver: ArrayBuffer[] = []): ReturnType<GpuThread['send']> {
    const steps = moved(this.#steps, handedOver);
    this.#steps = [];
    return this.#failure ? Promise.reject(this.#failure) : this.#thread.call('send', this.#id, steps, task);
  }

  #flush(handedOver?: ArrayBuffer[]): void {
    this.#send(undefined, handedOver).catch((error) => {
      this.#failure ??= error;
    });
  }

  #noteProfiling(): void {
    const isOn = this.kernelSeconds !== undefined;
    if (this.#isProfiling !== isOn) this.#steps.push(['profile', isOn]);
    this.#isProfiling = isOn;
  }

  async #ask(task: Task): Promise<ArrayBuffer> {
    const totals = this.kernelSeconds;
    this.#noteProfiling();
    const { bytes = new ArrayBuffer(0), kernelSeconds = [] } = await this.#send(task);
    for (const [name, seconds] of kernelSeconds) totals?.set(name, (totals.get(name) ?? 0) + seconds);
    if (this.#failure) throw this.#failure;
    return bytes;
  }
}

let thread: WorkerThread<GpuThread> | undefined;
let deviceCount = 0;
/** Is 1 once the thread has closed its devices. */
let halted: Int32Array | undefined;

/** Closes every device, for a process that will open no other. */
export function endGpuThread(): void {
  if (!thread || halted) return;
  const { call, terminate } = thread;
  halted = new Int32Array(new SharedArrayBuffer(4));
  call('halt', halted).then(
    () => terminate(),
    () => {},
  );
}

function startThread(): WorkerThread<GpuThread> {
  process.once('exit', () => {
    endGpuThread();
    if (halted) Atomics.wait(halted, 0, 0, HALT_MILLISECONDS);
  });
  return startWorker<GpuThread>('gpu');
}

/** As `findGpu`. The first call may name the adapter. */
export async function findThreadedGpu(wanted: Wanted, adapterName?: string): Promise<Found<Device>> {
  thread ??= startThread();
  const id = deviceCount++;
  const { device: limits, ...found } = await thread.call('find', id, wanted, adapterName);
  return { ...found, device: limits && found.info && new ThreadedDevice(thread, id, found.info, limits) };
}
