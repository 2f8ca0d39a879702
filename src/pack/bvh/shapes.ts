import { CPU_TRIANGLE_GROUP, GPU_TRIANGLE_GROUP } from '../../kernels/generated/layouts.ts';
import type { BvhFormat } from './types.ts';

/** What the builder needs to know of a format. Costs are in units of one node test. */
export interface Shape {
  format: BvhFormat;
  /** A node has up to `2 ** widthLog2` children. */
  widthLog2: number;
  /** In wide nodes; the traversal's stack is sized for it. */
  maxDepth: number;
  nodeRows: number;
  /** An address is stored shifted left by this many bits. */
  addressShift: number;
  maxLeafTriangles: number;
  /** Triangles are tested in blocks of `2 ** blockShift`. */
  blockShift: number;
  blockCost: number;
  /** Triangles that fit one leaf are parted only if that brings their cost down to this share. */
  leafSplitShare: number;
  /** The deforming triangles that one leaf stands for. */
  groupSize: number;
}

export const SHAPES: Record<BvhFormat, Shape> = {
  wide4: {
    format: 'wide4',
    widthLog2: 2,
    maxDepth: 31,
    nodeRows: 8,
    addressShift: 2,
    maxLeafTriangles: 4,
    blockShift: 2,
    blockCost: 1.7,
    leafSplitShare: 0.7,
    groupSize: CPU_TRIANGLE_GROUP,
  },
  wide8: {
    format: 'wide8',
    widthLog2: 3,
    maxDepth: 15,
    nodeRows: 8,
    addressShift: 0,
    maxLeafTriangles: 3,
    blockShift: 0,
    blockCost: 0.4,
    leafSplitShare: 0.9,
    groupSize: GPU_TRIANGLE_GROUP,
  },
};

/** How many wide nodes deep a subtree may be whose root is at this depth of the binary tree. */
export function wideLevelsLeft(shape: Shape, binaryDepth: number): number {
  return shape.maxDepth - Math.ceil(binaryDepth / shape.widthLog2);
}
