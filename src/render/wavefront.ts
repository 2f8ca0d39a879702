// Drives the wavefronts through one range of samples of one tile.
import { type Device, type DeviceBuffer, groupsFor, headOf, type Kernel, type Launch } from '../devices/device.ts';
import { NOISE_BLOCK, Queues, SIFT_RUN, Work } from '../kernels/generated/layouts.ts';
import develop from '../kernels/generated/programs/develop.ts';
import schedule from '../kernels/generated/programs/schedule.ts';
import sift from '../kernels/generated/programs/sift.ts';
import type { Constants } from '../kernels/program.ts';
import { MAX_WORK_ITEMS, type Rectangle } from './plan.ts';
import { type CompiledCall, compileRound, type KernelCall } from './round.ts';
import { Tally } from './stats.ts';
import type { WorkBuffers } from './workspace.ts';

export interface WavefrontKernels {
  round: CompiledCall[];
  initPaths: Kernel;
  listPixels: Kernel;
  /** A source's own, which comes before the listing. */
  excludePixels?: Kernel;
  /** With it, pixels that show only the background skip the wavefront. */
  siftPixels?: Kernel;
}

/** With these, a ray that misses the scene's boxes and the floor's shadow may still show more than the background. */
const FILLS_OPEN_PIXELS = ['HAS_MEDIA', 'HAS_MOTION', 'HAS_MIRROR_GROUND', 'HAS_PROJECTED_GROUND'];

/** For the camera's paths. */
export async function compileSift(device: Device, constants: Constants): Promise<Kernel | undefined> {
  return FILLS_OPEN_PIXELS.some((name) => constants[name]) ? undefined : device.compile(sift, 'siftPixels', constants);
}

export async function compileWavefront(
  device: Device,
  calls: readonly KernelCall[],
  constants: Constants,
): Promise<WavefrontKernels> {
  const [round, initPaths, listPixels] = await Promise.all([
    compileRound(device, calls, constants),
    device.compile(schedule, 'initPaths', constants),
    device.compile(develop, 'listPixels', constants),
  ]);
  return { round, initPaths, listPixels };
}

/** A longer range is not foreseen, since the host must be able to stop it. */
const MOST_FORESEEN_ROUNDS = 24;
/** By the kernel that ends a round: the most rounds that a short range has taken. The next picture's are much the same. */
const roundsTaken = new WeakMap<Kernel, number>();

export class Wavefront {
  readonly tally = new Tally();
  readonly #device: Device;
  readonly #kernels: WavefrontKernels;
  readonly #buffers: WorkBuffers;
  readonly #lastCounters: Uint32Array[];
  readonly #init: Launch;
  #round: Launch[] = [];

  /** `buffers` holds the scene's and the source's too. */
  constructor(
    device: Device,
    kernels: WavefrontKernels,
    buffers: WorkBuffers & Record<string, DeviceBuffer>,
    poolSize: number,
    lastCounters: Uint32Array[],
  ) {
    this.#device = device;
    this.#kernels = kernels;
    this.#buffers = buffers;
    this.#lastCounters = lastCounters;
    this.#init = this.#launch(kernels.initPaths, poolSize);
    this.useRound();
  }

  /** For the ranges from now on; by default the one that it was made with. */
  useRound(round = this.#kernels.round, buffers: Record<string, DeviceBuffer> = this.#buffers): void {
    this.#round = round.map(({ kernel, launch }) =>
      launch === undefined
        ? this.#launch(kernel, 1)
        : { kernel, buffers, groups: { buffer: buffers.launches, byteOffset: 16 * launch } },
    );
  }

  /**
   * Adds the range that `uniforms` describe to the film, and gives the number of paths that it took.
   * `goOn` hears how many samples of each listed pixel have started; once it gives false, no more paths start and those in flight finish.
   */
  async traceRange(
    uniforms: Record<'frame' | 'source', Uint32Array>,
    tile: Rectangle,
    goOn: (samples: number) => boolean,
  ): Promise<number> {
    const device = this.#device;
    const buffers = this.#buffers;
    const before = this.tally.paths;
    device.write(buffers.frame, 0, uniforms.frame);
    device.write(buffers.source, 0, uniforms.source);
    device.write(buffers.work, 4 * Work.members.pixelCount.word, Uint32Array.of(0, 0, 0));
    device.queue(this.#listing(tile));
    device.queueInWavefronts([this.#init]);
    const { kernel } = this.#round[this.#round.length - 1];
    const [foreseen, roundsBefore] = [roundsTaken.get(kernel), this.tally.rounds];
    let batch = this.#advance(foreseen);
    let stopping = false;
    for (let busy = true, isFirst = true; busy; isFirst = false) {
      // A second batch is always on its way, unless the first is likely to be all that it takes.
      const next = isFirst && foreseen ? undefined : this.#advance();
      busy = await batch;
      if (!stopping && !goOn((this.tally.paths - before) / this.#listedPixels())) {
        stopping = true;
        device.write(buffers.work, 4 * Work.members.nextItem.word, Uint32Array.of(MAX_WORK_ITEMS));
      }
      if (next || busy) batch = next ?? this.#advance();
    }
    await batch;
    // The round that finds the pool drained is not counted.
    const rounds = this.tally.rounds - roundsBefore + 1;
    if (rounds > MOST_FORESEEN_ROUNDS) roundsTaken.delete(kernel);
    else roundsTaken.set(kernel, Math.max(rounds, foreseen ?? 0));
    return this.tally.paths - before;
  }

  #listedPixels(): number {
    const { coveredPixels, openPixels } = Queues.members;
    return this.#lastCounters[0][coveredPixels.word] + this.#lastCounters[0][openPixels.word] || 1;
  }

  #listing({ width, height }: Rectangle): Launch[] {
    const { excludePixels, listPixels, siftPixels } = this.#kernels;
    const list = this.#launch(listPixels, Math.ceil(width / NOISE_BLOCK) * Math.ceil(height / NOISE_BLOCK));
    if (excludePixels) return [this.#launch(excludePixels, width * height), list];
    if (!siftPixels) return [list];
    // The tile is resolved afresh after a range, so until then its colours can hold the first list.
    const listed = this.#buffers.colors;
    return [
      { ...list, buffers: { ...this.#buffers, pixels: listed } },
      { ...this.#launch(siftPixels, Math.ceil((width * height) / SIFT_RUN)), buffers: { ...this.#buffers, listed } },
    ];
  }

  #launch(kernel: Kernel, invocations: number): Launch {
    return { kernel, buffers: this.#buffers, groups: groupsFor(invocations, kernel.workgroupSize) };
  }

  /** Gives whether any wavefront still has paths. */
  #advance(rounds?: number): Promise<boolean> {
    const status = headOf(this.#buffers.queues, Queues.bytes);
    const busy = this.#device.advance(this.#round, status, rounds).then((counters) => {
      for (const [wavefront, words] of counters.entries()) {
        this.tally.add(this.#lastCounters[wavefront], words);
        this.#lastCounters[wavefront] = words;
      }
      return counters.some((words) => words[0] !== 0);
    });
    // If the device is lost, the batch before this one reports it.
    busy.catch(() => {});
    return busy;
  }
}
