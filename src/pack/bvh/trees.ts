import { borrowHelpers, inHelpers, startHelpers } from '../helpers.ts';
import { BinaryTree } from './binary-tree.ts';
import { createJob, type Job, type Outcome, primitiveCount, runJob } from './job.ts';
import { type Crown, PieceBuilder, tipsOf } from './pieces.ts';
import type { Primitives } from './references.ts';
import type { Subtree } from './rows.ts';
import { SHAPES } from './shapes.ts';
import { splitterProgram } from './splitter.ts';
import { TaskQueue } from './task-queue.ts';
import type { BvhFormat } from './types.ts';

const MIN_PRIMITIVES_FOR_WORKERS = 4000;
/** Each worker has to start, which takes as long as building this many. */
const PRIMITIVES_PER_WORKER = 70_000;

/** A thread holds on to the build's memory until it ends, which a borrowed one does only after the picture. */
const MOST_FOR_BORROWED = 1e6;
/** A memory up to this size is kept for the next build, since each takes 10 GB of addresses until it is collected. */
const MOST_SPARE_BYTES = 2 ** 26;

let spareMemory: WebAssembly.Memory | undefined;

/** Starts the helpers that build trees over that many primitives, and counts them; 0 if this thread does. */
export function startBuilders(primitives: number, threads: number): number {
  if (threads === 1 || primitives < MIN_PRIMITIVES_FOR_WORKERS) return 0;
  if (primitives > MOST_FOR_BORROWED) borrowHelpers([]);
  const count = Math.min(threads, Math.ceil(primitives / PRIMITIVES_PER_WORKER));
  startHelpers(count);
  return count;
}

async function runInHelpers(job: Job, count: number, signal?: AbortSignal): Promise<Outcome[]> {
  const stop = (): void => new TaskQueue(job.queue).close();
  signal?.addEventListener('abort', stop);
  try {
    return (await inHelpers(count, (call, thread) => call('runJob', job, thread))).flat();
  } catch (error) {
    stop();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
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
  const workerCount = startBuilders(total, threads);
  const job = createJob(trees, format, workerCount || 1, splitterProgram(), spareMemory);
  spareMemory = undefined;
  const outcomes = workerCount > 0 ? await runInHelpers(job, workerCount, signal) : runJob(job, 0);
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
