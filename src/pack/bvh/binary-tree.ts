import { TREE_UNSHARED as UNSHARED } from '../../kernels/generated/layouts.ts';
import type { Subtree } from './rows.ts';

export const NO_CHILD = -1;
export { UNSHARED };

/** A binary tree built from the leaves up: children come before their parent, and so does every primitive below it. */
export class BinaryTree {
  nodeCount = 0;
  primitiveCount = 0;
  /** Lo xyz and hi xyz per node. */
  readonly boxes: Float32Array;
  /** Two per node. */
  readonly children: Int32Array;
  /** Per node, where its primitives begin in `primitives`. */
  readonly firsts: Int32Array;
  /** Per node, up to `UNSHARED`. */
  readonly triangleCounts: Int32Array;
  readonly primitives: Int32Array;
  /** The leaves that stand for subtrees already encoded. */
  readonly subtrees = new Map<number, Subtree>();

  static bytesFor(capacity: number): number {
    return 4 * 21 * capacity;
  }

  /** `capacity` counts primitives and subtrees. The splitter fills a tree that lies in its own memory. */
  constructor(
    capacity: number,
    buffer: ArrayBufferLike = new ArrayBuffer(BinaryTree.bytesFor(capacity)),
    byteOffset = 0,
  ) {
    const words = new Int32Array(buffer, byteOffset, 21 * capacity);
    const part = (begin: number, end: number): Int32Array => words.subarray(begin * capacity, end * capacity);
    this.boxes = new Float32Array(buffer, byteOffset, 12 * capacity);
    this.children = part(12, 16);
    this.firsts = part(16, 18);
    this.triangleCounts = part(18, 20);
    this.primitives = part(20, 21);
  }

  isLeaf(node: number): boolean {
    return this.children[2 * node] === NO_CHILD;
  }

  /** Adds a leaf with the box at `boxes[at]`. Its primitives must be added next. */
  addLeaf(boxes: Float32Array, at: number, triangleCount: number): number {
    const node = this.nodeCount++;
    for (let i = 0; i < 6; i++) this.boxes[node * 6 + i] = boxes[at + i];
    this.children[2 * node] = NO_CHILD;
    this.firsts[node] = this.primitiveCount;
    this.triangleCounts[node] = triangleCount;
    return node;
  }

  addPrimitive(primitive: number): void {
    this.primitives[this.primitiveCount++] = primitive;
  }

  /** Adds the parent of the last two subtrees added, given in that order. */
  join(a: number, b: number): number {
    const node = this.nodeCount++;
    const { boxes } = this;
    for (let i = 0; i < 3; i++) {
      boxes[node * 6 + i] = Math.min(boxes[a * 6 + i], boxes[b * 6 + i]);
      boxes[node * 6 + i + 3] = Math.max(boxes[a * 6 + i + 3], boxes[b * 6 + i + 3]);
    }
    this.children[2 * node] = a;
    this.children[2 * node + 1] = b;
    this.firsts[node] = this.firsts[a];
    this.triangleCounts[node] = Math.min(this.triangleCounts[a] + this.triangleCounts[b], UNSHARED);
    return node;
  }
}
