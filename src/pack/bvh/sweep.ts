// Small subtrees, which hold most of a tree's nodes: the references are sorted once along each axis, and then every
// split of those orders is tried.
import { type BinaryTree, UNSHARED } from './binary-tree.ts';
import { halfArea, PRIMITIVE, type References, roughMax, roughMin, STRIDE } from './references.ts';
import { mustHalve, type Shape } from './shapes.ts';

export const MAX_SWEPT = 32;

const boxes = new Float32Array(MAX_SWEPT * 6);
const primitives = new Int32Array(MAX_SWEPT);
const centres = new Float64Array(MAX_SWEPT);
/** For each axis, the references in order of their centres. A node is the same range of all three. */
const orders = new Uint8Array(3 * MAX_SWEPT);
const rightCosts = new Float64Array(MAX_SWEPT);
const rightSide = new Uint8Array(MAX_SWEPT);
/** One bit per reference. */
let instanceMask = 0;

function sortAlong(axis: number, count: number): void {
  for (let i = 0; i < count; i++) centres[i] = boxes[i * 6 + axis] + boxes[i * 6 + axis + 3];
  const first = axis * MAX_SWEPT;
  for (let i = 0; i < count; i++) {
    const centre = centres[i];
    let to = first + i;
    for (; to > first && centres[orders[to - 1]] > centre; to--) orders[to] = orders[to - 1];
    orders[to] = i;
  }
}

/** Returns the place in `orders` where the best split's right child begins, or -1 if a leaf is better. */
function findSplit(shape: Shape, begin: number, end: number, mayBeLeaf: boolean): number {
  const { blockShift } = shape;
  const roundUp = (1 << blockShift) - 1;
  const count = end - begin;
  let bestCost = Infinity;
  let best = begin + (count >> 1);
  for (let axis = 0; axis < (count === 2 ? 1 : 3); axis++) {
    const first = axis * MAX_SWEPT + begin;
    // Leftwards to note the cost of each right child, then rightwards.
    for (let pass = 0; pass < 2; pass++) {
      const step = 2 * pass - 1;
      let place = pass === 0 ? first + count - 1 : first;
      let at = orders[place] * 6;
      let x0 = boxes[at];
      let y0 = boxes[at + 1];
      let z0 = boxes[at + 2];
      let x1 = boxes[at + 3];
      let y1 = boxes[at + 4];
      let z1 = boxes[at + 5];
      for (let taken = 1; taken < count; taken++) {
        const cost = halfArea(x1 - x0, y1 - y0, z1 - z0) * ((taken + roundUp) >> blockShift);
        place += step;
        if (pass === 0) {
          rightCosts[count - taken] = cost;
        } else {
          // Ties go to the middle, or equal boxes would make a chain.
          const total = (cost + rightCosts[taken]) * (1 + 1e-6 * Math.abs(2 * taken - count));
          if (total < bestCost) {
            bestCost = total;
            best = place;
          }
        }
        at = orders[place] * 6;
        x0 = roughMin(x0, boxes[at]);
        y0 = roughMin(y0, boxes[at + 1]);
        z0 = roughMin(z0, boxes[at + 2]);
        x1 = roughMax(x1, boxes[at + 3]);
        y1 = roughMax(y1, boxes[at + 4]);
        z1 = roughMax(z1, boxes[at + 5]);
      }
      if (mayBeLeaf && axis + pass === 0) {
        bestCost = halfArea(x1 - x0, y1 - y0, z1 - z0) * ((count + roundUp) >> blockShift) * shape.leafSplitShare;
        best = -1;
      }
    }
  }
  return best;
}

function maskOf(begin: number, end: number): number {
  let mask = 0;
  for (let place = begin; place < end; place++) mask |= 1 << orders[place];
  return mask;
}

/** Moves the references in `leftMask` to the front of a range of `orders`, keeping both sides sorted. */
function partition(begin: number, end: number, leftMask: number): void {
  let left = begin;
  let right = 0;
  for (let place = begin; place < end; place++) {
    const reference = orders[place];
    const isLeft = (leftMask >>> reference) & 1;
    orders[left] = rightSide[right] = reference;
    left += isLeft;
    right += 1 - isLeft;
  }
  for (let i = 0; i < right; i++) orders[left + i] = rightSide[i];
}

function addLeaf(tree: BinaryTree, begin: number, end: number): number {
  const head = orders[begin];
  const node = tree.addLeaf(boxes, head * 6, (instanceMask >>> head) & 1 ? UNSHARED : end - begin);
  tree.addPrimitive(primitives[head]);
  const nodeBoxes = tree.boxes;
  for (let place = begin + 1; place < end; place++) {
    const at = orders[place] * 6;
    for (let i = 0; i < 3; i++) {
      nodeBoxes[node * 6 + i] = Math.min(nodeBoxes[node * 6 + i], boxes[at + i]);
      nodeBoxes[node * 6 + i + 3] = Math.max(nodeBoxes[node * 6 + i + 3], boxes[at + i + 3]);
    }
    tree.addPrimitive(primitives[orders[place]]);
  }
  return node;
}

function addNode(tree: BinaryTree, shape: Shape, begin: number, end: number, depth: number): number {
  const count = end - begin;
  let place = -1;
  if (count > 1) {
    const mayBeLeaf = count <= shape.maxLeafTriangles && (maskOf(begin, end) & instanceMask) === 0;
    place = findSplit(shape, begin, end, mayBeLeaf);
  }
  if (place < 0) return addLeaf(tree, begin, end);
  const order = place - (place % MAX_SWEPT);
  const middle = mustHalve(shape, depth, count) ? begin + (count >> 1) : place - order;
  const leftMask = maskOf(order + begin, order + middle);
  for (let other = 0; other < 3 * MAX_SWEPT; other += MAX_SWEPT) {
    if (other !== order) partition(other + begin, other + end, leftMask);
  }
  return tree.join(addNode(tree, shape, begin, middle, depth + 1), addNode(tree, shape, middle, end, depth + 1));
}

/** Adds a subtree over at most `MAX_SWEPT` references, and returns its root. */
export function addSweptSubtree(
  tree: BinaryTree,
  shape: Shape,
  { floats, integers }: References,
  begin: number,
  end: number,
  depth: number,
  triangleCount: number,
): number {
  const count = end - begin;
  instanceMask = 0;
  for (let i = 0; i < count; i++) {
    const at = (begin + i) * STRIDE;
    for (let k = 0; k < 6; k++) boxes[i * 6 + k] = floats[at + k];
    primitives[i] = integers[at + PRIMITIVE];
    instanceMask |= +(primitives[i] >= triangleCount) << i;
  }
  for (let axis = 0; axis < 3; axis++) sortAlong(axis, count);
  return addNode(tree, shape, 0, count, depth);
}
