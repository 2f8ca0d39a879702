import type { BinaryTree } from './binary-tree.ts';
import type { Collapse } from './collapse.ts';
import { RowWriter, type Subtree } from './rows.ts';
import type { TriangleSet } from './types.ts';

/** The root of a tree with nothing in it. */
export const NO_NODE = -1;

/** Walks a collapsed tree depth first, for a format to write its nodes. */
export abstract class Encoder {
  protected readonly collapse: Collapse;
  protected readonly tree: BinaryTree;
  protected readonly writer = new RowWriter();
  /** Eight places for the children of each node on the way down. */
  protected readonly children: Int32Array;
  private levels = 0;

  constructor(collapse: Collapse) {
    this.collapse = collapse;
    this.tree = collapse.tree;
    this.children = new Int32Array(8 * collapse.shape.maxDepth);
  }

  /** Encodes `root` as an inner node, even if it is a leaf, and all below it, at most `levels` nodes deep. */
  encode(set: TriangleSet, root: number, levels: number): Subtree {
    this.levels = levels;
    const { nodeRows } = this.collapse.shape;
    this.visit(set, root, this.writer.allocate(nodeRows), 0);
    this.writer.align(nodeRows);
    return this.writer.finish();
  }

  protected visit(set: TriangleSet, node: number, row: number, level: number): void {
    const { tree, writer } = this;
    const subtree = tree.subtrees.size > 0 ? tree.subtrees.get(node) : undefined;
    if (subtree) {
      writer.link(row, subtree, level);
      return;
    }
    writer.depth = Math.max(writer.depth, level + 1);
    const count =
      node === NO_NODE ? 0 : this.collapse.listChildren(node, this.levels - level, this.children, 8 * level);
    this.writeNode(set, node, row, level, count);
  }

  /** Writes a node whose `count` children are at `children[8 * level]`, and its leaves, and visits the others. */
  protected abstract writeNode(set: TriangleSet, node: number, row: number, level: number, count: number): void;
}
