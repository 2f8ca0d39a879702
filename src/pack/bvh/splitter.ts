import type { BinaryTree } from './binary-tree.ts';
import { boundChildren, FAR, MAX_BINS, Split } from './bins.ts';
import { applyObjectSplit, findObjectSplit } from './object-split.ts';
import { boxHalfArea, halfArea, type References, STRIDE, sortReferences } from './references.ts';
import { drawSample, isWorthSampling, sample } from './sample.ts';
import { mustHalve, type Shape } from './shapes.ts';
import { applySpatialSplit, findSpatialSplit } from './spatial-split.ts';
import { addSweptSubtree, MAX_SWEPT } from './sweep.ts';
import type { TriangleSet } from './types.ts';

/** A spatial split is sought where children overlap by this many typical primitives' areas... */
const MIN_OVERLAP_IN_PRIMITIVES = 100;
/** ...and by this share of their parent's area. */
const MIN_OVERLAP_SHARE = 0.1;
/** A node with few references is swept, and so no longer cut, if its area is at most this many of those overlaps. */
const MAX_SWEPT_AREA_IN_OVERLAPS = 10;
const MIN_BINS = 6;
const REFERENCES_PER_EXTRA_BIN = 16;
const MAX_SLABS = 16;

const objectSplit = new Split();
const spatialSplit = new Split();
const box = new Float32Array(6);

function boundReferences(floats: Float32Array, begin: number, end: number): void {
  for (let axis = 0; axis < 3; axis++) {
    let lo = FAR;
    let hi = -FAR;
    for (let at = begin * STRIDE + axis; at < end * STRIDE; at += STRIDE) {
      if (floats[at] < lo) lo = floats[at];
      if (floats[at + 3] > hi) hi = floats[at + 3];
    }
    box[axis] = lo;
    box[axis + 3] = hi;
  }
}

/** Sets `box` to the union of a split's children, and returns the half area of their intersection. */
function measureOverlap({ boxes }: Split): number {
  for (let axis = 0; axis < 3; axis++) {
    box[axis] = Math.min(boxes[axis], boxes[axis + 6]);
    box[axis + 3] = Math.max(boxes[axis + 3], boxes[axis + 9]);
  }
  const x = Math.min(boxes[3], boxes[9]) - Math.max(boxes[0], boxes[6]);
  const y = Math.min(boxes[4], boxes[10]) - Math.max(boxes[1], boxes[7]);
  const z = Math.min(boxes[5], boxes[11]) - Math.max(boxes[2], boxes[8]);
  return Math.min(x, y, z) < 0 ? 0 : halfArea(x, y, z);
}

/** Splits ranges of one tree's references. A range may grow up to its `limit`, as spatial splits cut references. */
export class Splitter {
  /** After `split`, the children are the ranges from `begin` to `middle` and from there to `end`. */
  middle = 0;
  end = 0;
  /** After `split`, how many of the places still free the left child may use. */
  leftRoom = 0;
  private readonly shape: Shape;
  private readonly set: TriangleSet;
  private readonly references: References;
  private readonly minOverlap: number;
  /** How many references spatial splits have added. */
  private added = 0;

  constructor(shape: Shape, set: TriangleSet, references: References, typicalHalfArea: number) {
    this.shape = shape;
    this.set = set;
    this.references = references;
    this.minOverlap = typicalHalfArea * MIN_OVERLAP_IN_PRIMITIVES;
  }

  split(begin: number, end: number, limit: number, depth: number): void {
    const { shape, set, references } = this;
    const count = end - begin;
    const binCount = Math.min(MAX_BINS, MIN_BINS + Math.floor(count / REFERENCES_PER_EXTRA_BIN));
    const isSampled = isWorthSampling(count);
    const source = isSampled ? sample : references;
    const sourceBegin = isSampled ? 0 : begin;
    const sourceEnd = isSampled ? drawSample(references, begin, end) : end;
    findObjectSplit(source, sourceBegin, sourceEnd, binCount, shape.blockShift, objectSplit);
    const found = objectSplit.cost < Infinity;
    if (!found || mustHalve(shape, depth, count)) {
      if (found) sortReferences(references, begin, end, objectSplit.axis);
      this.middle = begin + (count >> 1);
      this.end = end;
      this.leftRoom = (limit - end) >> 1;
      return;
    }
    boundChildren(objectSplit, binCount);
    const overlap = measureOverlap(objectSplit);
    if (limit > end && overlap > this.minOverlap && overlap > MIN_OVERLAP_SHARE * boxHalfArea(box, 0)) {
      const slabCount = Math.min(MAX_SLABS, binCount);
      findSpatialSplit(
        set,
        source,
        sourceBegin,
        sourceEnd,
        limit - end,
        box,
        slabCount,
        shape.blockShift,
        spatialSplit,
      );
      if (spatialSplit.cost < objectSplit.cost) {
        boundChildren(spatialSplit, slabCount);
        applySpatialSplit(set, references, begin, end, limit, spatialSplit);
        // Unsplitting can empty a side, but then it has cut nothing.
        if (spatialSplit.leftCount > 0 && spatialSplit.rightCount > 0) {
          this.adopt(spatialSplit, begin, limit);
          return;
        }
      }
    }
    applyObjectSplit(references, begin, end, objectSplit);
    this.adopt(objectSplit, begin, limit);
  }

  /** Adds the whole subtree over a range to `tree`, and returns its root. */
  addSubtree(tree: BinaryTree, begin: number, end: number, limit: number, depth: number): number {
    if (this.isForSweeping(begin, end, limit)) {
      return addSweptSubtree(tree, this.shape, this.references, begin, end, depth, this.set.words.length);
    }
    const addedBefore = this.added;
    this.split(begin, end, limit, depth);
    const { middle, end: grownEnd, leftRoom } = this;
    this.added += grownEnd - end;
    // The right child goes first, so that each child in turn has free places after it. The left inherits unused room.
    const right = this.addSubtree(tree, middle, grownEnd, limit - leftRoom, depth + 1);
    const roomLeft = limit - end - (this.added - addedBefore);
    return tree.join(right, this.addSubtree(tree, begin, middle, middle + roomLeft, depth + 1));
  }

  /** Sweeping cuts nothing, so a few large triangles are better binned. */
  private isForSweeping(begin: number, end: number, limit: number): boolean {
    if (end - begin > MAX_SWEPT) return false;
    if (end - begin <= this.shape.maxLeafTriangles || limit === end) return true;
    boundReferences(this.references.floats, begin, end);
    return boxHalfArea(box, 0) <= MAX_SWEPT_AREA_IN_OVERLAPS * this.minOverlap;
  }

  private adopt({ leftCount, rightCount, boxes }: Split, begin: number, limit: number): void {
    this.middle = begin + leftCount;
    this.end = this.middle + rightCount;
    const leftNeed = Math.sqrt(leftCount * boxHalfArea(boxes, 0));
    const rightNeed = Math.sqrt(rightCount * boxHalfArea(boxes, 6));
    this.leftRoom = ((limit - this.end) * (leftNeed / (leftNeed + rightNeed))) | 0;
  }
}
