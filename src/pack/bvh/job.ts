// The trees of one build, laid out in shared memory, and the loop that every thread runs over them.
import { type Crown, PieceBuilder } from './pieces.ts';
import { type Primitives, STRIDE, typicalHalfArea, viewReferences, writeReferences } from './references.ts';
import { SHAPES } from './shapes.ts';
import { Splitter } from './splitter.ts';
import { TaskQueue } from './task-queue.ts';
import type { BvhFormat } from './types.ts';

/** Spatial splits may add this share to a tree's references, and a few more, which matter to the smallest trees. */
const GROWTH_SHARE = 0.3;
const GROWTH_COUNT = 64;
/** A range with room for more references than this is split into two tasks. */
const PIECE_CAPACITY = 8192;

export interface Job {
  format: BvhFormat;
  /** Every tree's `Primitives`, end to end. */
  inputs: SharedArrayBuffer;
  /** Per tree, and once more for the end: the word of `inputs` where each array begins, and the first reference. */
  starts: Float64Array;
  references: SharedArrayBuffer;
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

function primitivesOf({ inputs, starts }: Job, tree: number): Primitives {
  const at = tree * STARTS_PER_TREE;
  return {
    positions: new Float32Array(inputs, starts[at] * 4, starts[at + 1] - starts[at]),
    indices: new Uint32Array(inputs, starts[at + 1] * 4, starts[at + 2] - starts[at + 1]),
    words: new Uint32Array(inputs, starts[at + 2] * 4, starts[at + 3] - starts[at + 2]),
    instanceBoxes: new Float32Array(inputs, starts[at + 3] * 4, starts[at + STARTS_PER_TREE] - starts[at + 3]),
  };
}

/** The first task of tree i has ticket i. */
export function createJob(trees: Primitives[], format: BvhFormat, threads: number): Job {
  const capacities = trees.map(
    (tree) => primitiveCount(tree) + Math.floor(tree.words.length * GROWTH_SHARE) + GROWTH_COUNT,
  );
  const starts = new Float64Array((trees.length + 1) * STARTS_PER_TREE);
  let wordCount = 0;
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
  const job: Job = {
    format,
    inputs: new SharedArrayBuffer(wordCount * 4),
    starts,
    references: new SharedArrayBuffer(referenceCount * STRIDE * 4),
    typicalHalfAreas: new Float64Array(new SharedArrayBuffer(trees.length * 8)),
    queue: TaskQueue.allocate(trees.length + 2 * maxSplits + threads),
  };
  const queue = new TaskQueue(job.queue);
  trees.forEach((primitives, tree) => {
    const copy = primitivesOf(job, tree);
    for (const name of ARRAYS) copy[name].set(primitives[name]);
    queue.add({ tree, begin: 0, end: 0, limit: capacities[tree], depth: 0 });
  });
  return job;
}

/** Does tasks until there are none left for any thread. */
export function runJob(job: Job): Outcome[] {
  const shape = SHAPES[job.format];
  const queue = new TaskQueue(job.queue);
  const pieces = new PieceBuilder(shape, PIECE_CAPACITY);
  const outcomes: Outcome[] = [];
  for (let next = queue.take(); next; next = queue.take()) {
    const { ticket, task } = next;
    const { tree, begin, depth } = task;
    const primitives = primitivesOf(job, tree);
    const first = job.starts[tree * STARTS_PER_TREE + ARRAYS.length];
    const references = viewReferences(job.references, first, task.limit);
    if (depth === 0) {
      task.end = writeReferences(primitives, references);
      job.typicalHalfAreas[tree] = typicalHalfArea(references.floats, task.end);
    }
    const splitter = new Splitter(shape, primitives, references, job.typicalHalfAreas[tree]);
    // Few references cannot use much room.
    task.limit = Math.min(task.limit, task.end + 4 * (task.end - begin));
    if (task.limit - begin <= PIECE_CAPACITY) {
      outcomes.push({ ticket, crown: pieces.build(primitives, splitter, task) });
    } else {
      splitter.split(begin, task.end, task.limit, depth);
      const { middle, end, leftRoom } = splitter;
      // The left child's room opens between the two. Order is of no account, so only the references in the way move.
      const moved = Math.min(leftRoom, end - middle);
      references.integers.copyWithin((end + leftRoom - moved) * STRIDE, middle * STRIDE, (middle + moved) * STRIDE);
      const left = { tree, begin, end: middle, limit: middle + leftRoom, depth: depth + 1 };
      const right = { tree, begin: left.limit, end: end + leftRoom, limit: task.limit, depth: depth + 1 };
      outcomes.push({ ticket, children: [queue.add(left), queue.add(right)] });
    }
    queue.finish();
  }
  return outcomes;
}
