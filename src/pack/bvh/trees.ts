import type { WorkerThread } from '../../platform/calls.ts';
import { startWorker } from '../../platform/workers.ts';
import { BinaryTree } from './binary-tree.ts';
import { createJob, type Job, type Outcome, primitiveCount, runJob } from './job.ts';
import { type Crown, PieceBuilder, tipsOf } from './pieces.ts';
import type { Primitives } from './references.ts';
import type { Subtree } from './rows.ts';
import { SHAPES } from './shapes.ts';
import { compileSplitter, type SplitterProgram } from './splitter.ts';
import { TaskQueue } from './task-queue.ts';
import type { BvhFormat } from './types.ts';
import type { TreeThread } from './worker.ts';

const MIN_PRIMITIVES_FOR_WORKERS = 4000;
/** Each worker has to start, which takes as long as building this many. */
const PRIMITIVES_PER_WORKER = 70_000;
/** Workers wait this long for another build. Ending them frees the shared memory that they last saw. */
const IDLE_MILLISECONDS = 5000;

/** A memory up to this size is kept for the next build, since each takes 10 GB of addresses until it is collected. */
const MOST_SPARE_BYTES = 2 ** 26;

let program: SplitterProgram | undefined;
let spareMemory: WebAssembly.Memory | undefined;
const workers: WorkerThread<TreeThread>[] = [];
let runningJobs = 0;
let idleTimer: NodeJS.Timeout | undefined;

function endWorkers(): void {
  for (const worker of workers.splice(0)) worker.terminate();
}

async function runInWorkers(job: Job, workerCount: number, signal?: AbortSignal): Promise<Outcome[]> {
  clearTimeout(idleTimer);
  const stop = (): void => new TaskQueue(job.queue).close();
  signal?.addEventListener('abort', stop);
  runningJobs++;
  try {
    return (
      await Promise.all(workers.slice(0, workerCount).map((worker, thread) => worker.call('runJob', job, thread)))
    ).flat();
  } catch (error) {
    // The others would wait for ever for the failed worker's task.
    stop();
    endWorkers();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    if (--runningJobs === 0) {
      idleTimer = setTimeout(endWorkers, IDLE_MILLISECONDS);
      // A browser's timer is a number.
      idleTimer.unref?.();
    }
  }
}

/** Builds one tree over each set. Workers have all they need by the time this returns its promise. */
export async function buildTrees(
  trees: Primitives[],
  format: BvhFormat,
  threads: number,
  signal?: AbortSignal,
): Promise<Subtree[]> {
  if (trees.length === 0) return [];
  signal?.throwIfAborted();
  const total = trees.reduce((sum, tree) => sum + primitiveCount(tree), 0);
  const isShared = threads > 1 && total >= MIN_PRIMITIVES_FOR_WORKERS;
  const workerCount = isShared ? Math.min(threads, Math.ceil(total / PRIMITIVES_PER_WORKER)) : 0;
  while (workers.length < workerCount) workers.push(startWorker('bvh'));
  program ??= compileSplitter();
  const job = createJob(trees, format, workerCount || 1, program, spareMemory);
  spareMemory = undefined;
  const outcomes = isShared ? await runInWorkers(job, workerCount, signal) : runJob(job, 0);
  if (job.memory.buffer.byteLength <= MOST_SPARE_BYTES) spareMemory = job.memory;
  signal?.throwIfAborted();
  outcomes.sort((a, b) => a.ticket - b.ticket);
  const joinCrowns = (ticket: number): Crown => {
    const outcome = outcomes[ticket];
    if ('crown' in outcome) return outcome.crown;
    return { kind: 'fork', children: [joinCrowns(outcome.children[0]), joinCrowns(outcome.children[1])] };
  };
  const shape = SHAPES[format];
  return trees.map((primitives, tree) => {
    const crown = joinCrowns(tree);
    if (crown.kind === 'whole') return crown.subtree;
    return new PieceBuilder(shape, new BinaryTree(tipsOf(crown).length * shape.maxLeafTriangles)).finish(
      primitives,
      crown,
    );
  });
}
