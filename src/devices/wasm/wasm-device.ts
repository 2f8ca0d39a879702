// The CPU back end: kernels compiled to WebAssembly SIMD, run by worker threads over one shared memory.
import type { Constants, Program } from '../../kernels/program.ts';
import type { Call, WorkerThread } from '../../platform/calls.ts';
import { DeviceError } from '../../platform/errors.ts';
import { startWorker } from '../../platform/workers.ts';
import type { BufferOptions, Device, DeviceBuffer, DeviceInfo, DeviceLimits, Kernel, Launch } from '../device.ts';
import { addSeconds, type BoundKernel, boundBuffers, KernelCache } from '../kernel-cache.ts';
import { tooLarge } from '../limits.ts';
import { FRAME_BYTES } from './frame.ts';
import { alignedSize, HEAP_BYTES, Heap } from './heap.ts';
import { specialise } from './patch.ts';
import { hasRelaxedSimd, makeStrict } from './relaxed.ts';
import type { KernelThread, ThreadLaunch, ThreadReply } from './worker.ts';

const ADVANCE_MILLISECONDS = 40;

interface WasmBuffer extends DeviceBuffer {
  address: number;
  /** From one wavefront's copy to the next; 0 if they share one. */
  stride: number;
}

interface WasmKernel extends BoundKernel {
  id: number;
}

function addressOf(buffer: DeviceBuffer, wavefront: number): number {
  const { address, stride } = buffer as WasmBuffer;
  return address + wavefront * stride;
}

function forThread(launch: Launch, wavefront: number): ThreadLaunch {
  const { groups } = launch;
  return {
    kernel: (launch.kernel as WasmKernel).id,
    bindings: boundBuffers(launch).flatMap(([binding, buffer]) => [
      binding,
      addressOf(buffer, wavefront),
      buffer.byteLength,
    ]),
    groups: 'buffer' in groups ? addressOf(groups.buffer, wavefront) + groups.byteOffset : groups,
  };
}

export function cpuInfo(threads: number): DeviceInfo {
  return { kind: 'cpu', name: `WebAssembly SIMD, ${threads} ${threads === 1 ? 'thread' : 'threads'}`, software: false };
}

export class WasmDevice implements Device {
  readonly info: DeviceInfo;
  readonly limits: DeviceLimits = { bufferBytes: HEAP_BYTES, texelWords: HEAP_BYTES / 4 };
  readonly threads: WorkerThread<KernelThread>[];
  readonly wavefronts: number;
  allocatedBytes = 0;
  kernelSeconds: Map<string, number> | undefined;
  readonly #isStrict: boolean;
  readonly #heap = new Heap();
  readonly #kernels = new KernelCache<WasmKernel>();
  readonly #cursor = this.#allocate('the launch cursor', 4);
  #kernelCount = 0;
  /** Settles when all that was asked for so far is done. */
  #idle: Promise<unknown> = Promise.resolve();
  /** The same, leaving out calls of `advance` at the end of the line, which each thread keeps in order by itself. */
  #barrier: Promise<unknown> = Promise.resolve();
  #pending = 0;
  #failure?: DeviceError;

  /** A strict one does without relaxed SIMD even where the runtime has it. */
  constructor(threads: number, isStrict = false) {
    this.#isStrict = isStrict;
    this.info = cpuInfo(threads);
    this.wavefronts = threads;
    this.threads = Array.from({ length: threads }, () => startWorker('wasm'));
    const { memory } = this.#heap;
    this.#ask((call) => call('start', memory, this.#allocate('a thread', FRAME_BYTES))).catch(() => {});
  }

  createBuffer(label: string, byteLength: number, { perWavefront }: BufferOptions = {}): DeviceBuffer {
    const stride = perWavefront ? alignedSize(byteLength) : 0;
    const bytes = stride * this.wavefronts || byteLength;
    const address = this.#allocate(label, bytes);
    this.allocatedBytes += bytes;
    let live = true;
    const destroy = (): void => {
      if (!live) return;
      live = false;
      this.allocatedBytes -= bytes;
      this.#whenIdle(() => this.#heap.release(address, bytes));
    };
    const buffer: WasmBuffer = { label, byteLength, address, stride, destroy };
    return buffer;
  }

  createTexels(words: number): DeviceBuffer {
    return this.createBuffer('textures', 4 * words);
  }

  write(target: DeviceBuffer, byteOffset: number, data: ArrayBufferView): void {
    if (byteOffset + data.byteLength > target.byteLength) throw new RangeError(`a write runs past ${target.label}`);
    const view = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    const bytes = this.#pending > 0 ? view.slice() : view;
    const copies = (target as WasmBuffer).stride ? this.wavefronts : 1;
    this.#whenIdle(() => {
      for (let copy = 0; copy < copies; copy++)
        this.#heap.bytes(addressOf(target, copy) + byteOffset, bytes.length).set(bytes);
    });
  }

  wordsOf(fresh: DeviceBuffer): Uint32Array {
    return new Uint32Array(this.#heap.memory.buffer, addressOf(fresh, 0), fresh.byteLength / 4);
  }

  read(
    source: DeviceBuffer,
    byteOffset = 0,
    byteLength = source.byteLength - byteOffset,
    wavefront = 0,
  ): Promise<ArrayBuffer> {
    return this.#inOrder(
      async () => this.#heap.bytes(addressOf(source, wavefront) + byteOffset, byteLength).slice().buffer,
    );
  }

  lend(source: DeviceBuffer, byteOffset: number, byteLength: number, use: (words: Int32Array) => void): Promise<void> {
    const address = addressOf(source, 0) + byteOffset;
    return this.#inOrder(async () => use(new Int32Array(this.#heap.memory.buffer, address, byteLength / 4)));
  }

  async compile(program: Program, entry: string, constants: Constants = {}): Promise<Kernel> {
    const build = await program.cpu();
    if (build.frameBytes > FRAME_BYTES) throw new Error(`the arrays of ${program.name} do not fit a thread's frame`);
    return this.#kernels.get(build, entry, constants, async (kernel, used) => {
      const pool = new Uint8Array(Uint32Array.from(build.pool.words).buffer);
      const poolAddress = this.#allocate(program.name, pool.length);
      this.#heap.bytes(poolAddress, pool.length).set(pool);
      const wasm = specialise(build, used, poolAddress);
      if (this.#isStrict || !hasRelaxedSimd()) makeStrict(wasm);
      // Awaiting it would keep it from the threads for as long as this one packs the scene.
      const module = new WebAssembly.Module(wasm);
      const id = this.#kernelCount++;
      const claim = this.#allocate(program.name, 4);
      await this.#ask((call) => call('load', id, module, entry, claim));
      return { ...kernel, id };
    });
  }

  run(launches: readonly Launch[], signal?: AbortSignal): Promise<void> {
    const skipRest = (): void =>
      void Atomics.store(new Uint32Array(this.#heap.memory.buffer, this.#cursor, 1), 0, 2 ** 31);
    return this.#inOrder(async () => {
      for (const launch of launches) {
        if (signal?.aborted) return;
        const { groups } = launch;
        const batch = 'buffer' in groups ? 1 : Math.ceil((groups[0] * groups[1]) / (64 * this.wavefronts)) || 1;
        this.#heap.bytes(this.#cursor, 4).fill(0);
        const shared = forThread(launch, 0);
        signal?.addEventListener('abort', skipRest);
        const replies = this.#ask((call) => call('share', shared, this.#cursor, batch));
        this.#account([launch], await replies.finally(() => signal?.removeEventListener('abort', skipRest)));
      }
    });
  }

  queue(launches: readonly Launch[]): void {
    this.run(launches).catch((error) => this.#lose(error));
  }

  queueInWavefronts(launches: readonly Launch[]): void {
    this.#inWavefronts(launches).catch((error) => this.#lose(error));
    this.#barrier = this.#idle;
  }

  async advance(round: readonly Launch[], status: DeviceBuffer): Promise<Uint32Array[]> {
    return (await this.#inWavefronts(round, status)).flatMap((reply) => reply.status ?? []);
  }

  dispose(): void {
    for (const thread of this.threads) thread.terminate();
  }

  #allocate(label: string, bytes: number): number {
    const address = this.#heap.allocate(bytes);
    if (address === undefined) throw tooLarge(label, bytes, "is left of the CPU back end's memory", HEAP_BYTES);
    return address;
  }

  /** Asks every thread. After one failure the memory cannot be trusted, so all later calls fail too. */
  async #ask<Reply>(request: (call: Call<KernelThread>, thread: number) => Promise<Reply>): Promise<Reply[]> {
    const replies = this.threads.map(({ call }, thread) => request(call, thread));
    return Promise.all(replies).catch((cause: Error) => {
      throw this.#lose(cause);
    });
  }

  #lose(cause: Error): DeviceError {
    for (const thread of this.threads) thread.terminate(cause);
    this.#failure ??= new DeviceError({ problem: `the CPU device was lost (${cause.message})` }, { cause });
    return this.#failure;
  }

  #account(launches: readonly Launch[], replies: readonly ThreadReply[]): void {
    for (const [index, { kernel }] of launches.entries()) {
      for (const reply of replies)
        addSeconds(this.kernelSeconds, kernel, reply.milliseconds[index] / 1000 / replies.length);
    }
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#pending++;
    const done = work.finally(() => this.#pending--);
    this.#idle = Promise.allSettled([this.#idle, done]).then(() => {});
    return done;
  }

  #inOrder<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#track(this.#idle.then(() => (this.#failure ? Promise.reject(this.#failure) : step())));
    this.#barrier = this.#idle;
    return result;
  }

  #whenIdle(step: () => void): void {
    if (this.#pending === 0) step();
    else this.#inOrder(async () => step()).catch((error) => this.#lose(error));
  }

  #inWavefronts(launches: readonly Launch[], status?: DeviceBuffer): Promise<ThreadReply[]> {
    const statusOf = (thread: number): Parameters<KernelThread['rounds']>[1] =>
      status && {
        address: addressOf(status, thread),
        words: status.byteLength / 4,
        milliseconds: ADVANCE_MILLISECONDS,
      };
    const request = (call: Call<KernelThread>, thread: number): Promise<ThreadReply> =>
      call(
        'rounds',
        launches.map((launch) => forThread(launch, thread)),
        statusOf(thread),
      );
    return this.#track(
      this.#barrier.then(async () => {
        const replies = await this.#ask(request);
        this.#account(launches, replies);
        return replies;
      }),
    );
  }
}
