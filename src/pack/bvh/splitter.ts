// Runs the kernels that split references (kernels/bvh) on this thread. As WebAssembly SIMD they are several times as
// quick as JavaScript, and no thread has to warm them up.
import { hasten, type KernelFunction, kernelIn } from '../../devices/wasm/instance.ts';
import { specialise } from '../../devices/wasm/patch.ts';
import { makeStrict } from '../../devices/wasm/relaxed.ts';
import { PIECE_CAPACITY, TREE_SAMPLES, TreeTask } from '../../kernels/generated/layouts.ts';
import { build } from '../../kernels/generated/programs/splitter.cpu.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import { BinaryTree } from './binary-tree.ts';
import { REFERENCE_BYTES } from './references.ts';
import type { Shape } from './shapes.ts';
import type { Task } from './task-queue.ts';
import type { TriangleSet } from './types.ts';

/** The memory starts with the kernels' constants. */
export const POOL_BYTES = 4096;
const FRAME_BYTES = 16384;
const TREE_OFFSET = FRAME_BYTES + REFERENCE_BYTES * TREE_SAMPLES;
/** A thread's frame, which ends with its task, then its sample and its tree. */
export const THREAD_BYTES = TREE_OFFSET + BinaryTree.bytesFor(PIECE_CAPACITY);

export interface SplitterProgram {
  module: WebAssembly.Module;
  pool: number[];
  bindings: Record<string, number>;
}

let program: SplitterProgram | undefined;

/** Strict, so that a tree is the same on every machine. Asking ahead of need lets V8 optimise it meanwhile. */
export function splitterProgram(): SplitterProgram {
  if (program) return program;
  if (build.frameBytes + TreeTask.bytes > FRAME_BYTES || 4 * build.pool.words.length > POOL_BYTES) {
    throw new Error("the splitter's arrays or constants do not fit");
  }
  const wasm = specialise(build, {}, 0);
  makeStrict(wasm);
  const module = new WebAssembly.Module(wasm);
  hasten(kernelIn(module, 'splitTask', new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }), 0));
  program = { module, pool: build.pool.words, bindings: build.entries.splitTask.bindings };
  return program;
}

/** One tree's arrays, in the splitter's memory. */
export interface TreeInput {
  set: TriangleSet;
  references: Int32Array;
  typicalHalfArea: number;
}

export class Splitter {
  readonly tree: BinaryTree;
  readonly #shape: Shape;
  readonly #bindings: Record<string, number>;
  readonly #frame: Uint32Array;
  readonly #task: Uint32Array;
  readonly #kernel: KernelFunction;

  /** `address` is that of this thread's bytes, which lie after all references. */
  constructor({ module, bindings }: SplitterProgram, memory: WebAssembly.Memory, address: number, shape: Shape) {
    this.#shape = shape;
    this.#bindings = bindings;
    this.#frame = new Uint32Array(memory.buffer, address, FRAME_BYTES / 4);
    this.#task = this.#frame.subarray(-TreeTask.bytes / 4);
    this.#kernel = kernelIn(module, 'splitTask', memory, address);
    this.tree = new BinaryTree(PIECE_CAPACITY, memory.buffer, address + TREE_OFFSET);
  }

  /** For more than a piece. The children are the ranges up to `middle` and from there to `end`. The left may use `leftRoom` of the free places. */
  split(input: TreeInput, task: Task): { middle: number; end: number; leftRoom: number } {
    const result = this.#run(input, task);
    return { middle: result('middle'), end: result('end'), leftRoom: result('leftRoom') };
  }

  /** Fills `tree` with the whole subtree over a piece. */
  fillTree(input: TreeInput, task: Task): void {
    this.tree.nodeCount = task.begin === task.end ? 0 : this.#run(input, task)('nodeCount');
  }

  #run({ set, references, typicalHalfArea }: TreeInput, task: Task): (name: keyof typeof TreeTask.members) => number {
    const arrays = {
      treeTask: this.#task,
      references,
      treePositions: set.positions,
      treeIndices: set.indices,
      treeNodes: this.tree.boxes,
    };
    for (const [name, { byteOffset }] of Object.entries(arrays)) this.#frame[this.#bindings[name]] = byteOffset;
    const values = {
      ...this.#shape,
      ...task,
      middle: 0,
      leftRoom: 0,
      nodeCount: 0,
      triangleCount: set.words.length,
      firstSample: (this.#frame.byteOffset + FRAME_BYTES - references.byteOffset) / REFERENCE_BYTES,
      mostLevels: (this.#shape.maxDepth - 1) * this.#shape.widthLog2,
      unit: Math.min(typicalHalfArea ** -0.5, 1e37),
    };
    this.#task.set(encodeStruct<keyof typeof TreeTask.members>(TreeTask, values));
    this.#kernel(0, 1, 1, 1);
    return (name) => this.#task[TreeTask.members[name].word];
  }
}
