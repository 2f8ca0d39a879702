// The trees of one build, laid out in shared memory, and the loop that every thread runs over them.
import { tooLarge } from '../../devices/limits.ts';
import { PIECE_CAPACITY } from '../../kernels/generated/layouts.ts';
import { type Crown, PieceBuilder } from './pieces.ts';
import { type Primitives, REFERENCE_BYTES, STRIDE, typicalHalfArea, writeReferences } from './references.ts';
import { SHAPES } from './shapes.ts';
import { POOL_BYTES, Splitter, type SplitterProgram, THREAD_BYTES } from './splitter.ts';
import { TaskQueue } from './task-queue.ts';
import type { BvhFormat } from './types.ts';

/** Spatial splits may add this share to a tree's references, and a few more, which matter to the smallest trees. */
const GROWTH_SHARE = 0.3;
const GROWTH_COUNT = 64;
const PAGE_BYTES = 2 ** 16;
const MOST_BYTES = 2 ** 32;

export interface Job {
  format: BvhFormat;
  program: SplitterProgram;
  /** The program's constants, every tree's `Primitives` end to end, their references, and each thread's own bytes. */
  memory: WebAssembly.Memory;
  referencesAddress: number;
  threadsAddress: number;
  /** Per tree, and once more for the end: the word of the memory where each array begins, and the first reference. */
  starts: Float64Array;
  /** Per tree; written by its first task. */
  typicalHalfAreas: Float64Array;
  queue: SharedArrayBuffer;
}

/** What came of a task: two more tasks, or a piece. */
export type Outcome = { ticket: number; children: [number, number] } | { ticket: number; crown: Crown };

const ARRAYS = ['positions', 'indices', 'words', 'instanceBoxes'] as const;
const STARTS_PER_TREE = ARRAYS.length + 1;

export function primitiveCount({ words, instanceBoxes }: Primitives): number {
  return words.length + instanceBoxes.length / 6;
}

function primitivesOf({ memory, starts }: Job, tree: number): Primitives {
  const inputs = memory.buffer;
  const at = tree * STARTS_PER_TREE;
  return {
    positions: new Float32Array(inputs, starts[at] * 4, starts[at + 1] - starts[at]),
    indices: new Uint32Array(inputs, starts[at + 1] * 4, starts[at + 2] - starts[at + 1]),
    words: new Uint32Array(inputs, starts[at + 2] * 4, starts[at + 3] - starts[at + 2]),
    instanceBoxes: new Float32Array(inputs, starts[at + 3] * 4, starts[at + STARTS_PER_TREE] - starts[at + 3]),
  };
}

function memoryFor(bytes: number, spare?: WebAssembly.Memory): WebAssembly.Memory {
  if (bytes > MOST_BYTES) throw tooLarge("the scene's trees", bytes, 'their builder can address', MOST_BYTES);
  const pages = Math.ceil(bytes / PAGE_BYTES);
  return spare && spare.buffer.byteLength >= bytes
    ? spare
    : new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
}

/** The first task of tree i has ticket i. `spare` is used if it is large enough. */
export function createJob(
  trees: Primitives[],
  format: BvhFormat,
  threads: number,
  program: SplitterProgram,
  spare?: WebAssembly.Memory,
): Job {
  const capacities = trees.map(
    (tree) => primitiveCount(tree) + Math.floor(tree.words.length * GROWTH_SHARE) + GROWTH_COUNT,
  );
  const starts = new Float64Array((trees.length + 1) * STARTS_PER_TREE);
  let wordCount = POOL_BYTES / 4;
  let referenceCount = 0;
  for (let tree = 0; tree <= trees.length; tree++) {
    ARRAYS.forEach((name, i) => {
      starts[tree * STARTS_PER_TREE + i] = wordCount;
      wordCount += trees[tree]?.[name].length ?? 0;
    });
    starts[tree * STARTS_PER_TREE + ARRAYS.length] = referenceCount;
    referenceCount += capacities[tree] ?? 0;
  }
  // The ranges that are split at one depth are disjoint, and each is larger than a piece.
  const { maxDepth, widthLog2 } = SHAPES[format];
  const maxSplits = Math.floor(referenceCount / PIECE_CAPACITY) * maxDepth * widthLog2;
  const referencesAddress = 64 * Math.ceil(wordCount / 16);
  const threadsAddress = referencesAddress + referenceCount * REFERENCE_BYTES;
  const job: Job = {
    format,
    program,
    memory: memoryFor(threadsAddress + threads * THREAD_BYTES, spare),
    referencesAddress,
    threadsAddress,
    starts,
    typicalHalfAreas: new Float64Array(new SharedArrayBuffer(trees.length * 8)),
    queue: TaskQueue.allocate(trees.length + 2 * maxSplits + threads),
  };
  new Uint32Array(job.memory.buffer, 0, program.pool.length).set(program.pool);
  const queue = new TaskQueue(job.queue);
  trees.forEach((primitives, tree) => {
    const copy = primitivesOf(job, tree);
    for (const name of ARRAYS) copy[name].set(primitives[name]);
    queue.add({ tree, begin: 0, end: 0, limit: capacities[tree], depth: 0 });
  });
  return job;
}

/** Does tasks until there are none left for any thread. */
export function runJob(job: Job, thread: number): Outcome[] {
  const shape = SHAPES[job.format];
  const queue = new TaskQueue(job.queue);
  const splitter = new Splitter(job.program, job.memory, job.threadsAddress + thread * THREAD_BYTES, shape);
  const pieces = new PieceBuilder(shape, splitter.tree);
  const outcomes: Outcome[] = [];
  for (let next = queue.take(); next; next = queue.take()) {
    const { ticket, task } = next;
    const { tree, begin, depth } = task;
    const primitives = primitivesOf(job, tree);
    const first = job.starts[tree * STARTS_PER_TREE + ARRAYS.length];
    const references = new Int32Array(
      job.memory.buffer,
      job.referencesAddress + first * REFERENCE_BYTES,
      task.limit * STRIDE,
    );
    if (depth === 0) {
      task.end = writeReferences(primitives, references);
      job.typicalHalfAreas[tree] = typicalHalfArea(references, task.end);
    }
    const input = { set: primitives, references, typicalHalfArea: job.typicalHalfAreas[tree] };
    // Few references cannot use much room.
    task.limit = Math.min(task.limit, task.end + 4 * (task.end - begin));
    if (task.limit - begin <= PIECE_CAPACITY) {
      splitter.fillTree(input, task);
      outcomes.push({ ticket, crown: pieces.build(primitives, depth) });
    } else {
      const { middle, end, leftRoom } = splitter.split(input, task);
      // The left child's room opens between the two. Order is of no account, so only the references in the way move.
      const moved = Math.min(leftRoom, end - middle);
      references.copyWithin((end + leftRoom - moved) * STRIDE, middle * STRIDE, (middle + moved) * STRIDE);
      const left = { tree, begin, end: middle, limit: middle + leftRoom, depth: depth + 1 };
      const right = { tree, begin: left.limit, end: end + leftRoom, limit: task.limit, depth: depth + 1 };
      outcomes.push({ ticket, children: [queue.add(left), queue.add(right)] });
    }
    queue.finish();
  }
  return outcomes;
}
