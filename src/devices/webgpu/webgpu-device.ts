// The GPU back end.
import type { Constants, Program } from '../../kernels/program.ts';
import { DeviceError, InputError } from '../../platform/errors.ts';
import type { BufferOptions, Device, DeviceBuffer, DeviceInfo, DeviceLimits, Kernel, Launch } from '../device.ts';
import { addSeconds, type BoundKernel, boundBuffers, KernelCache } from '../kernel-cache.ts';
import { checkBufferSize, checkTexelCount } from '../limits.ts';
import { BindGroups, type GpuBuffer } from './bind-groups.ts';
import { BufferUsage, MAP_MODE_READ } from './flags.ts';
import { RoundPacer } from './pacing.ts';
import { specialise } from './specialise.ts';
import { StagingPool } from './staging.ts';
import { createTexelPages, PAGE_WORDS, writeTexelPages } from './texel-pages.ts';

interface GpuKernel extends BoundKernel {
  pipeline: GPUComputePipeline;
}

/** Sent one by one, such pieces pass through the same staging memory. Fresh memory takes longer to get than to fill. */
const PIECE_BYTES = 2 ** 20;

const bufferOf = (buffer: DeviceBuffer): GPUBuffer => (buffer as GpuBuffer).resource as GPUBuffer;
const copyOf = (bytes: ArrayBuffer): ArrayBuffer => bytes.slice(0);

export class WebGpuDevice implements Device {
  readonly info: DeviceInfo;
  readonly limits: DeviceLimits;
  readonly wavefronts = 1;
  allocatedBytes = 0;
  kernelSeconds: Map<string, number> | undefined;
  readonly #device: GPUDevice;
  readonly #staging: StagingPool;
  readonly #kernels = new KernelCache<GpuKernel>();
  readonly #bindGroups: BindGroups;
  readonly #launchGroups = new WeakMap<Launch, GPUBindGroup>();
  /** By the bind group of a round's last launch, which stands for its kernels, its scene and its pool. */
  readonly #pacers = new WeakMap<GPUBindGroup, RoundPacer>();
  readonly #waiting = new Set<(error: Error) => void>();
  readonly #unsettled = new Set<Promise<unknown>>();
  /** They go with the next submission, which costs more than a small kernel. */
  readonly #queued: Launch[] = [];
  #failure: Error | undefined;
  #lastFinish = 0;

  constructor(device: GPUDevice, info: DeviceInfo) {
    this.#device = device;
    this.#staging = new StagingPool(device);
    this.#bindGroups = new BindGroups(device);
    this.info = info;
    const { maxBufferSize, maxStorageBufferBindingSize, maxTextureArrayLayers } = device.limits;
    this.limits = {
      bufferBytes: Math.min(maxBufferSize, maxStorageBufferBindingSize),
      texelWords: Math.min(2 ** 32 - 1, maxTextureArrayLayers * PAGE_WORDS),
    };
    void device.lost.then(({ message }) => {
      const remedy = 'Try again, or render with --device cpu';
      this.#fail(new DeviceError({ problem: `the GPU was lost (${message.trim() || 'no reason given'})`, remedy }));
    });
  }

  createBuffer(label: string, byteLength: number, { usage = 'storage' }: BufferOptions = {}): DeviceBuffer {
    checkBufferSize(label, byteLength, this.limits);
    const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST } = BufferUsage;
    const flags =
      { storage: STORAGE | UNIFORM, uniform: UNIFORM, launch: STORAGE | INDIRECT }[usage] | COPY_SRC | COPY_DST;
    // An empty binding is an error, and a runtime array needs room for one element.
    const size = Math.ceil(byteLength / 4) * 4 || 256;
    return this.#allocate(label, byteLength, () => this.#device.createBuffer({ label, size, usage: flags }));
  }

  createTexels(words: number): DeviceBuffer {
    checkTexelCount(words, this.limits);
    return this.#allocate('textures', 4 * words, () => createTexelPages(this.#device, words));
  }

  write(target: DeviceBuffer, byteOffset: number, data: ArrayBufferView): void {
    const { resource } = target as GpuBuffer;
    const { queue } = this.#device;
    this.#submitQueued();
    this.#checked(() => {
      for (let at = 0; at < data.byteLength; at += PIECE_BYTES) {
        const [start, size] = [data.byteOffset + at, Math.min(PIECE_BYTES, data.byteLength - at)];
        if ('createView' in resource)
          writeTexelPages(queue, resource, (byteOffset + at) / 4, new Uint8Array(data.buffer, start, size));
        else queue.writeBuffer(resource, byteOffset + at, data.buffer as ArrayBuffer, start, size);
        if (size >= PIECE_BYTES / 4 && !this.info.software) queue.submit([]);
      }
    });
  }

  read(source: DeviceBuffer, byteOffset = 0, byteLength = source.byteLength - byteOffset): Promise<ArrayBuffer> {
    return this.#readBack(bufferOf(source), byteOffset, byteLength, copyOf);
  }

  lend(source: DeviceBuffer, byteOffset: number, byteLength: number, use: (words: Int32Array) => void): Promise<void> {
    return this.#readBack(bufferOf(source), byteOffset, byteLength, (bytes) => use(new Int32Array(bytes)));
  }

  async compile(program: Pick<Program, 'gpu'>, entry: string, constants: Constants = {}): Promise<Kernel> {
    const build = await program.gpu();
    return this.#kernels.get(build, entry, constants, async (kernel, used) => {
      const code = specialise(build, entry, used);
      const module = this.#checked(() => this.#device.createShaderModule({ label: build.name, code }));
      const compute = { module, entryPoint: entry, constants: used };
      const pipeline = await this.#guard(
        this.#device.createComputePipelineAsync({ label: entry, layout: 'auto', compute }),
      );
      return { ...kernel, pipeline };
    });
  }

  async run(launches: readonly Launch[]): Promise<void> {
    await Promise.all([this.#submit(launches), this.#guard(this.#device.queue.onSubmittedWorkDone())]);
  }

  queue(launches: readonly Launch[]): void {
    if (this.#isTimed) this.#submit(launches).catch((error) => this.#fail(error));
    else this.#queued.push(...launches);
  }

  queueInWavefronts(launches: readonly Launch[]): void {
    this.queue(launches);
  }

  async advance(round: readonly Launch[], status: DeviceBuffer, rounds?: number): Promise<Uint32Array[]> {
    const key = this.#checked(() => this.#bindGroupOf(round[round.length - 1]));
    const pacer = this.#pacers.get(key) ?? new RoundPacer();
    this.#pacers.set(key, pacer);
    const repeats = rounds ? pacer.allow(rounds) : pacer.rounds;
    const start = performance.now();
    const batches = Array.from({ length: Math.ceil(repeats / pacer.rounds) }, (_, batch) =>
      Array.from({ length: Math.min(pacer.rounds, repeats - batch * pacer.rounds) }, () => round).flat(),
    );
    const last = this.#isTimed ? undefined : batches.pop();
    const [, words] = await Promise.all([
      Promise.all(batches.map((launches) => this.#submit(launches))),
      this.#readBack(bufferOf(status), 0, status.byteLength, copyOf, last),
    ]);
    // With another submission ahead of it, this one began only when that one ended.
    const milliseconds = performance.now() - Math.max(start, this.#lastFinish);
    this.#lastFinish = performance.now();
    const counters = new Uint32Array(words);
    pacer.record(repeats, milliseconds, counters[0] !== 0);
    return [counters];
  }

  dispose(): void {
    this.#device.destroy();
  }

  /** Disposes of it, and waits until every promise that WebGPU has given has settled. */
  async close(): Promise<void> {
    this.dispose();
    await Promise.allSettled([this.#device.lost, ...this.#unsettled]);
  }

  #noted<T>(work: Promise<T>): Promise<T> {
    const forget = (): void => void this.#unsettled.delete(work);
    this.#unsettled.add(work);
    work.then(forget, forget);
    return work;
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const reject of this.#waiting) reject(this.#failure);
  }

  /** Rejects as soon as the device fails, so that nothing hangs and no result of failed work gets out. */
  async #guard<T>(work: Promise<T>): Promise<T> {
    let reject: (error: Error) => void = () => {};
    const failed = new Promise<never>((_, rejectFailed) => {
      reject = rejectFailed;
    });
    this.#waiting.add(reject);
    if (this.#failure) reject(this.#failure);
    try {
      const result = await Promise.race([failed, this.#noted(work)]);
      if (this.#failure) throw this.#failure;
      return result;
    } catch (cause) {
      // The reason for a loss arrives just after the calls that it broke.
      await new Promise((resolve) => setTimeout(resolve, 20));
      throw this.#failure ?? new DeviceError({ problem: `the GPU failed (${(cause as Error).message})` }, { cause });
    } finally {
      this.#waiting.delete(reject);
    }
  }

  /** WebGPU reports errors late and carries on; here the first one ends the device's work. */
  #checked<T>(action: () => T, label = 'the work'): T {
    const device = this.#device;
    device.pushErrorScope('validation');
    device.pushErrorScope('out-of-memory');
    try {
      return action();
    } finally {
      const remedy = 'Lower --max-texture-size or --memory, or render with --device cpu';
      const watch = (describe: (message: string) => Error): void => {
        this.#noted(device.popErrorScope()).then(
          (error) => error && this.#fail(describe(error.message)),
          () => {},
        );
      };
      watch(() => new InputError({ problem: `the GPU has no memory left for ${label}`, remedy }));
      watch((message) => new DeviceError({ problem: `the GPU refused ${label} (${message.trim()})` }));
    }
  }

  #allocate(label: string, byteLength: number, create: () => GPUBuffer | GPUTexture): GpuBuffer {
    const resource = this.#checked(create, label);
    let liveBytes = byteLength;
    this.allocatedBytes += liveBytes;
    const destroy = (): void => {
      this.allocatedBytes -= liveBytes;
      liveBytes = 0;
      this.#submitQueued();
      resource.destroy();
    };
    return { label, byteLength, resource, destroy };
  }

  /** The launches that come `before` the copy share its submission. */
  async #readBack<T>(
    source: GPUBuffer,
    byteOffset: number,
    size: number,
    use: (bytes: ArrayBuffer) => T,
    before: readonly Launch[] = [],
  ): Promise<T> {
    const device = this.#device;
    const staging = this.#checked(() => {
      const buffer = this.#staging.take(size);
      const encoder = this.#encoderWith(before);
      encoder.copyBufferToBuffer(source, byteOffset, buffer, 0, size);
      device.queue.submit([encoder.finish()]);
      return buffer;
    });
    await this.#guard(staging.mapAsync(MAP_MODE_READ, 0, size));
    try {
      return use(staging.getMappedRange(0, size));
    } finally {
      this.#staging.giveBack(staging);
    }
  }

  #bindGroupOf(launch: Launch): GPUBindGroup {
    const { pipeline } = launch.kernel as GpuKernel;
    const bindGroup = this.#launchGroups.get(launch) ?? this.#bindGroups.get(pipeline, boundBuffers(launch));
    this.#launchGroups.set(launch, bindGroup);
    return bindGroup;
  }

  #encode(pass: GPUComputePassEncoder, launch: Launch): void {
    pass.setPipeline((launch.kernel as GpuKernel).pipeline);
    pass.setBindGroup(0, this.#bindGroupOf(launch));
    const { groups } = launch;
    if ('buffer' in groups) pass.dispatchWorkgroupsIndirect(bufferOf(groups.buffer), groups.byteOffset);
    else pass.dispatchWorkgroups(groups[0], groups[1]);
  }

  #encoderWith(launches: readonly Launch[]): GPUCommandEncoder {
    const encoder = this.#device.createCommandEncoder();
    const all = [...this.#queued.splice(0), ...launches];
    if (all.length === 0) return encoder;
    const pass = encoder.beginComputePass();
    for (const launch of all) this.#encode(pass, launch);
    pass.end();
    return encoder;
  }

  get #isTimed(): boolean {
    return this.kernelSeconds !== undefined && this.#device.features.has('timestamp-query');
  }

  #submitQueued(): void {
    if (this.#queued.length > 0) this.#submit([]).catch((error) => this.#fail(error));
  }

  async #submit(launches: readonly Launch[]): Promise<void> {
    if (this.#isTimed && launches.length > 0) return this.#submitTimed(launches);
    this.#checked(() => this.#device.queue.submit([this.#encoderWith(launches).finish()]));
  }

  /** Timestamps are taken around passes, so each launch gets its own. */
  async #submitTimed(launches: readonly Launch[]): Promise<void> {
    const device = this.#device;
    const totals = this.kernelSeconds;
    const count = 2 * launches.length;
    const querySet = device.createQuerySet({ type: 'timestamp', count });
    const stamps = device.createBuffer({ size: 8 * count, usage: BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC });
    this.#checked(() => {
      const encoder = this.#encoderWith([]);
      for (const [index, launch] of launches.entries()) {
        const timestampWrites = { querySet, beginningOfPassWriteIndex: 2 * index, endOfPassWriteIndex: 2 * index + 1 };
        const pass = encoder.beginComputePass({ timestampWrites });
        this.#encode(pass, launch);
        pass.end();
      }
      encoder.resolveQuerySet(querySet, 0, count, stamps, 0);
      device.queue.submit([encoder.finish()]);
    });
    const nanoseconds = new BigUint64Array(await this.#readBack(stamps, 0, 8 * count, copyOf));
    for (const [index, { kernel }] of launches.entries()) {
      addSeconds(totals, kernel, Math.max(0, Number(nanoseconds[2 * index + 1] - nanoseconds[2 * index])) / 1e9);
    }
    querySet.destroy();
    stamps.destroy();
  }
}
