import type { Subtree } from './rows.ts';

export const NO_CHILD = -1;
/** Stands in `triangleCounts` for an instance or a finished subtree, which no leaf can share with anything. */
export const UNSHARED = 255;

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
  readonly triangleCounts: Uint8Array;
  readonly primitives: Int32Array;
  /** The leaves that stand for subtrees already encoded. */
  readonly subtrees = new Map<number, Subtree>();

  /** `capacity` counts primitives and subtrees. */
  constructor(capacity: number) {
    this.boxes = new Float32Array(capacity * 12);
    this.children = new Int32Array(capacity * 4);
    this.firsts = new Int32Array(capacity * 2);
    this.triangleCounts = new Uint8Array(capacity * 2);
    this.primitives = new Int32Array(capacity);
  }

  clear(): void {
    this.nodeCount = 0;
    this.primitiveCount = 0;
    this.subtrees.clear();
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
