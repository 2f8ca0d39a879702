// Chooses which binary nodes become wide nodes, by the dynamic programme of Ylitie, Karras and Laine, "Efficient
// Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017, section 3.
import { type BinaryTree, UNSHARED } from './binary-tree.ts';
import { boxHalfArea } from './references.ts';
import type { Shape } from './shapes.ts';

export class Collapse {
  readonly tree: BinaryTree;
  readonly shape: Shape;
  /** At `node * width + i`: the least cost of a node's subtree when it may fill i + 1 slots of a wide node. */
  private readonly costs: Float64Array;
  /** Likewise, how many of those slots go to the first child if the node is opened. */
  private readonly shares: Uint8Array;
  /** Per node, the most slots that it can fill. */
  private readonly spans: Uint8Array;
  private readonly isWideLeaf: Uint8Array;
  /** Per node, the binary levels below it. A wide node can always take away `widthLog2` of them. */
  private readonly heights: Uint8Array;

  constructor(tree: BinaryTree, shape: Shape) {
    const capacity = tree.firsts.length;
    this.tree = tree;
    this.shape = shape;
    this.costs = new Float64Array(capacity << shape.widthLog2);
    this.shares = new Uint8Array(capacity << shape.widthLog2);
    this.spans = new Uint8Array(capacity);
    this.isWideLeaf = new Uint8Array(capacity);
    this.heights = new Uint8Array(capacity);
  }

  /** Must follow any change to the tree. */
  plan(): void {
    const { tree } = this;
    for (let node = 0; node < tree.nodeCount; node++) {
      if (tree.isLeaf(node)) this.planLeaf(node);
      else this.planInner(node);
    }
  }

  /** Whether the node, when it takes one slot, is a leaf of triangles or an instance. */
  isLeaf(node: number): boolean {
    return this.isWideLeaf[node] === 1;
  }

  /**
   * Writes the children of the wide node made from `node` to `out` from `at` on, and returns how many there are.
   * None of them needs `levels` levels or more.
   */
  listChildren(node: number, levels: number, out: Int32Array, at: number): number {
    const { widthLog2 } = this.shape;
    const count = this.listCheapest(node, this.spans[node], out, at, true) - at;
    const maxHeight = (levels - 1) * widthLog2;
    for (let i = 0; i < count; i++) {
      if (this.heights[out[at + i]] > maxHeight) return this.listShallowest(node, widthLog2, out, at) - at;
    }
    return count;
  }

  private listCheapest(node: number, slots: number, out: Int32Array, at: number, mustOpen: boolean): number {
    const row = (node << this.shape.widthLog2) - 1;
    if (slots === 1 || (!mustOpen && this.costs[row + 1] <= this.costs[row + slots])) {
      out[at] = node;
      return at + 1;
    }
    const { children } = this.tree;
    const share = this.shares[row + slots];
    const next = this.listCheapest(children[2 * node], share, out, at, false);
    return this.listCheapest(children[2 * node + 1], slots - share, out, next, false);
  }

  private listShallowest(node: number, binaryLevels: number, out: Int32Array, at: number): number {
    if (binaryLevels === 0 || this.tree.isLeaf(node) || this.isLeaf(node)) {
      out[at] = node;
      return at + 1;
    }
    const { children } = this.tree;
    const next = this.listShallowest(children[2 * node], binaryLevels - 1, out, at);
    return this.listShallowest(children[2 * node + 1], binaryLevels - 1, out, next);
  }

  private leafCost(node: number): number {
    const { blockShift, blockCost } = this.shape;
    return ((this.tree.triangleCounts[node] + (1 << blockShift) - 1) >> blockShift) * blockCost;
  }

  private planLeaf(node: number): void {
    const { tree, shape } = this;
    const isUnshared = tree.triangleCounts[node] === UNSHARED;
    const subtree = isUnshared ? tree.subtrees.get(node) : undefined;
    // An instance or a finished subtree costs the same whatever is chosen above it.
    this.costs[node << shape.widthLog2] = isUnshared ? 0 : boxHalfArea(tree.boxes, node * 6) * this.leafCost(node);
    this.spans[node] = 1;
    this.isWideLeaf[node] = subtree ? 0 : 1;
    this.heights[node] = subtree ? subtree.depth * shape.widthLog2 : 0;
  }

  private planInner(node: number): void {
    const { tree, costs, shares, spans, heights } = this;
    const { widthLog2, maxLeafTriangles } = this.shape;
    const a = tree.children[2 * node];
    const b = tree.children[2 * node + 1];
    const spanA = spans[a];
    const spanB = spans[b];
    const span = Math.min(spanA + spanB, 1 << widthLog2);
    const row = (node << widthLog2) - 1;
    const rowA = (a << widthLog2) - 1;
    const rowB = (b << widthLog2) - 1;
    for (let slots = 2; slots <= span; slots++) {
      let best = Infinity;
      let bestShare = 0;
      const most = Math.min(spanA, slots - 1);
      for (let share = Math.max(1, slots - spanB); share <= most; share++) {
        const cost = costs[rowA + share] + costs[rowB + slots - share];
        if (cost < best) {
          best = cost;
          bestShare = share;
        }
      }
      costs[row + slots] = best;
      shares[row + slots] = bestShare;
    }
    const area = boxHalfArea(tree.boxes, node * 6);
    const asNode = area + costs[row + span];
    const asLeaf = tree.triangleCounts[node] <= maxLeafTriangles ? area * this.leafCost(node) : Infinity;
    const closed = Math.min(asNode, asLeaf);
    costs[row + 1] = closed;
    for (let slots = 2; slots <= span; slots++) if (closed < costs[row + slots]) costs[row + slots] = closed;
    spans[node] = span;
    this.isWideLeaf[node] = asLeaf <= asNode ? 1 : 0;
    heights[node] = asLeaf <= asNode ? 0 : 1 + Math.max(heights[a], heights[b]);
  }
}
