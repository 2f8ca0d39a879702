// Counts and times of one picture.
import { QUEUE_COUNT, Queues, RAY_QUEUE, SHADOW_QUEUE } from '../kernels/generated/layouts.ts';
import { QUEUES } from '../kernels/paths/declarations.ts';

export interface TraceStats {
  /** Spent waiting for kernels that did not finish compiling while the scene was packed. */
  compileSeconds: number;
  renderSeconds: number;
  paths: number;
  /** Shadow rays included. */
  rays: number;
  pathsPerSecond: number;
  raysPerSecond: number;
  /** Samples that were not finite, and were counted as black. */
  droppedSamples: number;
  poolSize: number;
  tiles: number;
  /** The bytes of the path pool and the film. */
  workingBytes: number;
  /** The mean share of the pool that is in each queue, over the rounds. */
  queueFill: Record<string, number>;
  /** Which of `windows`, `caustics` and `guiding` turned themselves on. */
  methods: string[];
  /** Only when profiling. On the CPU, the mean over the threads. */
  kernelSeconds?: Record<string, number>;
}

/** Adds up the wavefronts' counters, which wrap. */
export class Tally {
  readonly #queued = new Array<number>(QUEUE_COUNT).fill(0);
  #dropped = 0;
  rounds = 0;
  paths = 0;

  add(before: Uint32Array | undefined, after: Uint32Array): void {
    const gain = (word: number): number => (after[word] - (before?.[word] ?? 0)) >>> 0;
    const { totals, rounds, droppedSamples, startedPaths } = Queues.members;
    for (let queue = 0; queue < QUEUE_COUNT; queue++) this.#queued[queue] += gain(totals.word + queue);
    this.rounds += gain(rounds.word);
    this.#dropped += gain(droppedSamples.word);
    this.paths += gain(startedPaths.word);
  }

  summary(
    poolSize: number,
    renderSeconds: number,
  ): Omit<TraceStats, 'compileSeconds' | 'tiles' | 'workingBytes' | 'methods'> {
    const { paths } = this;
    const rays = this.#queued[RAY_QUEUE] + this.#queued[SHADOW_QUEUE];
    const slots = Math.max(1, this.rounds * poolSize);
    return {
      renderSeconds,
      paths,
      rays,
      pathsPerSecond: paths / renderSeconds,
      raysPerSecond: rays / renderSeconds,
      droppedSamples: this.#dropped,
      poolSize,
      queueFill: Object.fromEntries(
        Object.values(QUEUES).map(({ label }, queue) => [label, this.#queued[queue] / slots]),
      ),
    };
  }
}
