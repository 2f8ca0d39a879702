// A large tree is built in pieces. Each is encoded where it is built, except for its top few binary nodes, its crown.
// The crowns are joined and collapsed together at the end, so the seams between pieces cost rays next to nothing.
import { type BinaryTree, UNSHARED } from './binary-tree.ts';
import { Collapse } from './collapse.ts';
import { type Encoder, NO_NODE } from './encoder.ts';
import type { Subtree } from './rows.ts';
import { type Shape, wideLevelsLeft } from './shapes.ts';
import type { TriangleSet } from './types.ts';
import { Wide4Encoder } from './wide4.ts';
import { Wide8Encoder } from './wide8.ts';

export type Crown =
  | { kind: 'fork'; children: [Crown, Crown] }
  | { kind: 'leaf'; box: number[]; triangleCount: number; primitives: number[] }
  | { kind: 'subtree'; box: number[]; subtree: Subtree }
  /** The only piece of a small tree. */
  | { kind: 'whole'; subtree: Subtree };

export function tipsOf(crown: Crown): Crown[] {
  return crown.kind === 'fork' ? crown.children.flatMap(tipsOf) : [crown];
}

/** Builds one piece after another in the same memory. */
export class PieceBuilder {
  private readonly shape: Shape;
  private readonly tree: BinaryTree;
  private readonly collapse: Collapse;
  private readonly encoder: Encoder;

  constructor(shape: Shape, tree: BinaryTree) {
    this.shape = shape;
    this.tree = tree;
    this.collapse = new Collapse(this.tree, shape);
    this.encoder = shape.format === 'wide4' ? new Wide4Encoder(this.collapse) : new Wide8Encoder(this.collapse);
  }

  /** From the tree as the splitter has left it, for a piece at that depth. */
  build(set: TriangleSet, depth: number): Crown {
    const { tree, shape, collapse } = this;
    const root = tree.nodeCount === 0 ? NO_NODE : tree.nodeCount - 1;
    collapse.plan();
    if (depth === 0) return { kind: 'whole', subtree: this.encoder.encode(set, root, shape.maxDepth) };
    const tips = new Int32Array(8).fill(NO_NODE);
    collapse.listChildren(root, shape.maxDepth, tips, 0);
    return this.crownOf(set, root, depth, tips);
  }

  /** Encodes the top of a tree from the joined crowns of its pieces, in a tree that is empty. */
  finish(set: TriangleSet, crown: Crown): Subtree {
    const root = this.graft(crown);
    this.collapse.plan();
    return this.encoder.encode(set, root, this.shape.maxDepth);
  }

  private crownOf(set: TriangleSet, node: number, depth: number, tips: Int32Array): Crown {
    const { tree } = this;
    if (!tips.includes(node)) {
      const child = (side: number): Crown => this.crownOf(set, tree.children[2 * node + side], depth + 1, tips);
      return { kind: 'fork', children: [child(0), child(1)] };
    }
    const box = Array.from(tree.boxes.subarray(node * 6, node * 6 + 6));
    if (!this.collapse.isLeaf(node)) {
      return { kind: 'subtree', box, subtree: this.encoder.encode(set, node, wideLevelsLeft(this.shape, depth)) };
    }
    const triangleCount = tree.triangleCounts[node];
    const end = tree.firsts[node] + (triangleCount === UNSHARED ? 1 : triangleCount);
    return {
      kind: 'leaf',
      box,
      triangleCount,
      primitives: Array.from(tree.primitives.subarray(tree.firsts[node], end)),
    };
  }

  private graft(crown: Crown): number {
    const { tree } = this;
    if (crown.kind === 'whole') throw new Error('a whole tree cannot be part of another');
    if (crown.kind === 'fork') return tree.join(this.graft(crown.children[0]), this.graft(crown.children[1]));
    const node = tree.addLeaf(Float32Array.from(crown.box), 0, crown.kind === 'leaf' ? crown.triangleCount : UNSHARED);
    if (crown.kind === 'subtree') tree.subtrees.set(node, crown.subtree);
    else for (const primitive of crown.primitives) tree.addPrimitive(primitive);
    return node;
  }
}
