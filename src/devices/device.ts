import type { Constants, Program } from '../kernels/program.ts';

export interface DeviceInfo {
  kind: 'gpu' | 'cpu';
  /** For people, such as "NVIDIA H100 80GB HBM3" or "WebAssembly SIMD, 16 threads". */
  name: string;
  /** WebGPU on a driver that only emulates a GPU. */
  software: boolean;
}

export interface DeviceLimits {
  /** The largest buffer that a kernel can be given. */
  bufferBytes: number;
  /** The most words that `createTexels` can hold. */
  texelWords: number;
}

/** Zeroed when made. */
export interface DeviceBuffer {
  readonly label: string;
  /** Of one copy, where each wavefront has its own. */
  readonly byteLength: number;
  destroy(): void;
}

/** The first bytes of a buffer, as a `status` for `advance`. */
export const headOf = (buffer: DeviceBuffer, byteLength: number): DeviceBuffer => ({ ...buffer, byteLength });

export interface BufferOptions {
  /** `launch` buffers are storage that can also size an indirect launch. Default `storage`. */
  usage?: 'storage' | 'uniform' | 'launch';
  /** One copy for each of the device's wavefronts. */
  perWavefront?: boolean;
}

export interface Kernel {
  readonly name: string;
  readonly workgroupSize: number;
}

export interface Launch {
  kernel: Kernel;
  /** By WGSL variable name. Those that the kernel does not use are ignored. */
  buffers: Readonly<Record<string, DeviceBuffer | undefined>>;
  /** Workgroups in x and y, or where a kernel has left the three counts. */
  groups: readonly [number, number] | { buffer: DeviceBuffer; byteOffset: number };
}

/** WebGPU's limit for each dimension of a launch. */
export const MAX_GROUPS = 65_535;

/** Writes to the texel store start on a multiple of this many words. */
export const TEXEL_ROW_WORDS = 4096;

/** Workgroups for at least `invocations`, folded into two dimensions; the kernel undoes that with `flatIndex`. */
export function groupsFor(invocations: number, workgroupSize: number): [number, number] {
  const groups = Math.ceil(invocations / workgroupSize);
  const rows = Math.max(1, Math.ceil(groups / MAX_GROUPS));
  return [Math.ceil(groups / rows), rows];
}

/**
 * Where kernels run. Writes, launches and reads take effect in the order they were called.
 * Once the device is lost, every promise rejects with a `DeviceError`.
 */
export interface Device {
  readonly info: DeviceInfo;
  readonly limits: DeviceLimits;
  /** How many independent wavefronts it runs side by side: one on a GPU, one a thread on the CPU. */
  readonly wavefronts: number;
  /** The bytes in live buffers. */
  readonly allocatedBytes: number;
  /** While set, the seconds spent in each kernel are added to it, by kernel name. */
  kernelSeconds: Map<string, number> | undefined;

  /** Throws an `InputError` that names `label` if the device cannot hold it. */
  createBuffer(label: string, byteLength: number, options?: BufferOptions): DeviceBuffer;
  /** The store that `fetchTexel` reads, bound as `texels`: a run of 32-bit words that may outgrow any buffer. */
  createTexels(words: number): DeviceBuffer;
  /** Offset and length are multiples of 4. `data` may be reused as soon as this returns. */
  write(target: DeviceBuffer, byteOffset: number, data: ArrayBufferView): void;
  /** Where the host shares the device's memory: the words of a buffer that no launch or write has been given yet. */
  wordsOf?(fresh: DeviceBuffer): Uint32Array;
  /** Reads the first wavefront's copy unless told otherwise. */
  read(source: DeviceBuffer, byteOffset?: number, byteLength?: number, wavefront?: number): Promise<ArrayBuffer>;
  /** As `read`, without the copy: `use` has the words only until it returns. */
  lend(source: DeviceBuffer, byteOffset: number, byteLength: number, use: (words: Int32Array) => void): Promise<void>;
  /** Kernels are cached by program, entry point and the constants that they read. */
  compile(program: Program, entry: string, constants?: Constants): Promise<Kernel>;
  /**
   * Runs each launch once, one after another, with its workgroups spread over the whole device. After the signal,
   * workgroups that have not begun may be left out.
   */
  run(launches: readonly Launch[], signal?: AbortSignal): Promise<void>;
  /**
   * As `run`, for work that nothing waits for. A GPU may hold it back until there is more to submit. If the device is
   * lost, whatever reads the result reports that.
   */
  queue(launches: readonly Launch[]): void;
  /** Queues the launches once in every wavefront, each on its own copy of the per-wavefront buffers. */
  queueInWavefronts(launches: readonly Launch[]): void;
  /**
   * Repeats `round` in every wavefront for some tens of milliseconds, then gives each one's copy of `status`.
   * A wavefront may stop early once the first word of its status is 0; more rounds must then be harmless.
   * If it is known how many `rounds` that will take, a GPU runs them all at one go, unless they would take too long.
   */
  advance(round: readonly Launch[], status: DeviceBuffer, rounds?: number): Promise<Uint32Array[]>;
  dispose(): void;
}
