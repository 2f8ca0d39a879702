// Node, 8 rows at a multiple of 4: the centre and half the size along x, then y, then z, child words, a spare row; one child to a lane.
// Child word: row << 2 | kind.
// Triangle block, 10 rows: x of vertices 0, 1 and 2, then y, then z, then the words; one triangle to a lane.
import { UNSHARED } from './binary-tree.ts';
import { Encoder } from './encoder.ts';
import { boxHalfArea, NO_HIT } from './references.ts';
import { instanceRow } from './rows.ts';
import type { TriangleSet } from './types.ts';

const NODE_ROWS = 8;
const BLOCK_ROWS = 10;
const KIND_BLOCK = 1;
const KIND_INSTANCE = 2;
const EMPTY_CHILD = 0xffffffff;
/** No ray is within such a box. */
const EMPTY_HALF = -Infinity;
/** For what the slab test rounds in proportion to a box's coordinates. Rays start further off their surface. */
const CENTRE_MARGIN = 2 ** -23;
const HALF_MARGIN = 1 + 2 ** -21;

const areas = new Float64Array(4);

export class Wide4Encoder extends Encoder {
  protected writeNode(set: TriangleSet, _node: number, row: number, level: number, count: number): void {
    const { tree, collapse, writer, children } = this;
    const first = 8 * level;
    const childWords = row * 4 + 24;
    this.sortByArea(first, count);
    for (let lane = 0; lane < 4; lane++) {
      const { floats } = writer;
      const child = children[first + lane];
      for (let axis = 0; axis < 3; axis++) {
        const at = row * 4 + axis * 8 + lane;
        floats[at + 4] = EMPTY_HALF;
        if (lane >= count) continue;
        const lo = tree.boxes[child * 6 + axis];
        const hi = tree.boxes[child * 6 + 3 + axis];
        const centre = Math.fround((lo + hi) / 2);
        floats[at] = centre;
        floats[at + 4] = (Math.max(hi - centre, centre - lo) + CENTRE_MARGIN * Math.abs(centre)) * HALF_MARGIN;
      }
      writer.words[childWords + lane] = EMPTY_CHILD;
      if (lane >= count || !collapse.isLeaf(child)) continue;
      if (tree.triangleCounts[child] === UNSHARED) {
        const instance = tree.primitives[tree.firsts[child]] - set.words.length;
        writer.words[childWords + lane] = instanceRow(instance) * 4 + KIND_INSTANCE;
      } else {
        writer.writeAddress(childWords + lane, this.writeBlock(set, child) * 4 + KIND_BLOCK);
      }
    }
    // The next node starts on a cache line.
    writer.align(4);
    for (let lane = 0; lane < count; lane++) {
      const child = children[first + lane];
      if (collapse.isLeaf(child)) continue;
      const childRow = writer.allocate(NODE_ROWS);
      writer.writeAddress(childWords + lane, childRow * 4);
      this.visit(set, child, childRow, level + 1);
    }
  }

  /** The largest child is the likeliest to stop a shadow ray, so it goes first. */
  private sortByArea(first: number, count: number): void {
    const { children } = this;
    for (let i = 0; i < count; i++) {
      const child = children[first + i];
      const area = boxHalfArea(this.tree.boxes, child * 6);
      let to = i;
      for (; to > 0 && areas[to - 1] < area; to--) {
        areas[to] = areas[to - 1];
        children[first + to] = children[first + to - 1];
      }
      areas[to] = area;
      children[first + to] = child;
    }
  }

  private writeBlock(set: TriangleSet, leaf: number): number {
    const { tree, writer } = this;
    const { positions, indices } = set;
    const row = writer.allocate(BLOCK_ROWS);
    const { floats, words } = writer;
    for (let lane = 0; lane < 4; lane++) {
      const at = row * 4 + lane;
      if (lane >= tree.triangleCounts[leaf]) {
        words[at + 36] = NO_HIT;
        continue;
      }
      const triangle = tree.primitives[tree.firsts[leaf] + lane];
      for (let corner = 0; corner < 3; corner++) {
        const vertex = indices[3 * triangle + corner] * 3;
        floats[at + 4 * corner] = positions[vertex];
        floats[at + 4 * corner + 12] = positions[vertex + 1];
        floats[at + 4 * corner + 24] = positions[vertex + 2];
      }
      words[at + 36] = set.words[triangle];
    }
    return row;
  }
}
