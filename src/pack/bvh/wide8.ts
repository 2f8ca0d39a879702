// Node, 8 rows at a multiple of 8, which is one line of a GPU's cache:
//   centre xyz, and the step in which planes are counted from there
//   row of the first inner child; row of the first triangle; the contents, as kernels/geometry/wide8.wesl describes them
//   a half float for each slot of loX, hiX, loY, hiY, loZ and hiZ. Bytes would be smaller, but cost more to unpack.
// Triangle, 3 rows: (x0, x1, x2, word), then y, then z. An instance is 3 rows of (its record's row, 0, 0, NO_HIT).
import { WIDE8_NODE_ROWS as NODE_ROWS, WIDE8_REACH } from '../../kernels/generated/layouts.ts';
import { UNSHARED } from './binary-tree.ts';
import { Encoder, NO_NODE } from './encoder.ts';
import { NO_HIT } from './references.ts';
import { instanceRow } from './rows.ts';
import type { TriangleSet } from './types.ts';

const TRIANGLE_ROWS = 3;
/** A GPU may read smaller half floats as 0, and smaller steps. */
const LEAST_HALF = 2 ** -14;
const LEAST_STEP = 2 ** -120;
const HALF_SIGN = 0x8000;

const oneFloat = new Float32Array(1);
const oneFloatBits = new Int32Array(oneFloat.buffer);

/** At `8 * child + slot`: how far the child lies towards the slot's corner. */
const fits = new Float64Array(64);
const childInSlot = new Int32Array(8);
const unplaced = new Int32Array(8);

/** The bits of a half float that is just above `value`, or is 0 like it. */
function halfAbove(value: number): number {
  if (value > 0) {
    oneFloat[0] = Math.max(value, LEAST_HALF);
    return (oneFloatBits[0] >> 13) - (112 << 10) + 1;
  }
  oneFloat[0] = -value * (1 - 2 ** -22);
  return oneFloat[0] < LEAST_HALF ? 0 : HALF_SIGN | ((oneFloatBits[0] >> 13) - (112 << 10));
}

export class Wide8Encoder extends Encoder {
  protected writeNode(set: TriangleSet, node: number, row: number, level: number, count: number): void {
    const { tree, collapse, writer, children } = this;
    const first = 8 * level;
    this.assignSlots(node, first, count);
    const firstTriangleRow = writer.rowCount;
    let contents = 0;
    let innerCount = 0;
    for (let slot = 0; slot < 8; slot++) {
      const child = children[first + slot];
      if (child === NO_NODE) continue;
      if (collapse.isLeaf(child)) {
        const size = tree.triangleCounts[child] === UNSHARED ? 1 : tree.triangleCounts[child];
        for (let i = 0; i < size; i++) this.writePrimitive(set, tree.primitives[tree.firsts[child] + i]);
        contents |= ((1 << size) - 1) << (3 * slot);
      } else {
        contents |= 1 << (24 + slot);
        innerCount++;
      }
    }
    if (innerCount > 0) writer.align(NODE_ROWS);
    let childRow = writer.allocate(innerCount * NODE_ROWS);
    writer.writeAddress(row * 4 + 4, childRow);
    writer.writeAddress(row * 4 + 5, firstTriangleRow);
    writer.words[row * 4 + 6] = contents;
    if (node !== NO_NODE) this.writePlanes(node, row, first);
    for (let slot = 0; slot < 8; slot++) {
      if ((contents & (1 << (24 + slot))) === 0) continue;
      this.visit(set, children[first + slot], childRow, level + 1);
      childRow += NODE_ROWS;
    }
  }

  /** Spreads the children over 8 slots, so that slot bits 4, 2 and 1 stand for the +X, +Y and +Z sides. */
  private assignSlots(node: number, first: number, count: number): void {
    const { children } = this;
    const { boxes } = this.tree;
    let freeSlots = 0xff;
    for (let i = 0; i < 8; i++) {
      const child = i < count ? children[first + i] : NO_NODE;
      unplaced[i] = child;
      let x = 0;
      let y = 0;
      let z = 0;
      if (i < count) {
        x = boxes[child * 6] + boxes[child * 6 + 3] - boxes[node * 6] - boxes[node * 6 + 3];
        y = boxes[child * 6 + 1] + boxes[child * 6 + 4] - boxes[node * 6 + 1] - boxes[node * 6 + 4];
        z = boxes[child * 6 + 2] + boxes[child * 6 + 5] - boxes[node * 6 + 2] - boxes[node * 6 + 5];
      }
      let best = 31 - Math.clz32(freeSlots);
      for (let slot = 7; slot >= 0; slot--) {
        const fit = x * (((slot >> 1) & 2) - 1) + y * ((slot & 2) - 1) + z * (((slot << 1) & 2) - 1);
        fits[8 * i + slot] = fit;
        if ((freeSlots >> slot) & 1 && fit > fits[8 * i + best]) best = slot;
      }
      childInSlot[best] = i;
      freeSlots ^= 1 << best;
    }
    // Swapping pairs brings that first choice close to the best assignment.
    for (let round = 0, swapped = true; swapped && round < 3; round++) {
      swapped = false;
      for (let s = 1; s < 8; s++) {
        for (let t = 0; t < s; t++) {
          const a = childInSlot[s];
          const b = childInSlot[t];
          if (fits[8 * a + t] + fits[8 * b + s] <= fits[8 * a + s] + fits[8 * b + t]) continue;
          childInSlot[s] = b;
          childInSlot[t] = a;
          swapped = true;
        }
      }
    }
    for (let slot = 0; slot < 8; slot++) children[first + slot] = unplaced[childInSlot[slot]];
  }

  private writePlanes(node: number, row: number, first: number): void {
    const { boxes } = this.tree;
    const { words, floats } = this.writer;
    let reach = 0;
    for (let axis = 0; axis < 3; axis++) {
      const lo = boxes[node * 6 + axis];
      const hi = boxes[node * 6 + 3 + axis];
      floats[row * 4 + axis] = (lo + hi) / 2;
      reach = Math.max(reach, hi - floats[row * 4 + axis], floats[row * 4 + axis] - lo);
    }
    // A little short of the reach, for the rounding outward.
    floats[row * 4 + 3] = Math.max(LEAST_STEP, reach / (0.99 * WIDE8_REACH));
    const stepsPerUnit = 1 / floats[row * 4 + 3];
    for (let slot = 0; slot < 8; slot++) {
      const child = this.children[first + slot];
      if (child === NO_NODE) continue;
      const shift = 16 * (slot & 1);
      for (let axis = 0, at = row * 4 + 8 + (slot >> 1); axis < 3; axis++, at += 8) {
        const centre = floats[row * 4 + axis];
        words[at] |= (halfAbove((centre - boxes[child * 6 + axis]) * stepsPerUnit) ^ HALF_SIGN) << shift;
        words[at + 4] |= halfAbove((boxes[child * 6 + 3 + axis] - centre) * stepsPerUnit) << shift;
      }
    }
  }

  private writePrimitive(set: TriangleSet, primitive: number): void {
    const first = this.writer.allocate(TRIANGLE_ROWS) * 4;
    const { words, floats } = this.writer;
    const { positions, indices } = set;
    if (primitive >= set.words.length) {
      for (let at = first; at < first + 12; at += 4) {
        words[at] = instanceRow(primitive - set.words.length);
        words[at + 3] = NO_HIT;
      }
      return;
    }
    for (let corner = 0; corner < 3; corner++) {
      const vertex = indices[3 * primitive + corner] * 3;
      floats[first + corner] = positions[vertex];
      floats[first + corner + 4] = positions[vertex + 1];
      floats[first + corner + 8] = positions[vertex + 2];
      words[first + 4 * corner + 3] = set.words[primitive];
    }
  }
}
