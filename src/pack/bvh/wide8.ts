// The compressed nodes of Ylitie, Karras and Laine, 2017. Node, 5 rows:
//   origin xyz; bytes: the exponent of each axis's step, and a mask of the slots that are inner nodes
//   row of the first inner child; row of the first triangle; a meta byte for each slot
//   then a byte for each slot of loX, loY, loZ, hiX, hiY and hiZ, in steps from the origin
// Triangle, 3 rows: (x0, x1, x2, word), then y, then z. An instance is 3 rows of (its record's row, 0, 0, NO_HIT).
import { UNSHARED } from './binary-tree.ts';
import { Encoder, NO_NODE } from './encoder.ts';
import { NO_HIT } from './references.ts';
import { instanceRow } from './rows.ts';
import type { TriangleSet } from './types.ts';

const NODE_ROWS = 5;
const TRIANGLE_ROWS = 3;
const INNER_META = 0b001_00000 | 24;

const STEPS = Float64Array.from({ length: 255 }, (_, exponent) => 2 ** (exponent - 127));
const oneFloat = new Float32Array(1);
const oneFloatBits = new Int32Array(oneFloat.buffer);

/** At `8 * child + slot`: how far the child lies towards the slot's corner. */
const fits = new Float64Array(64);
const childInSlot = new Int32Array(8);
const unplaced = new Int32Array(8);

/** The biased exponent of the least power of two of which 255 steps reach from `lo` to `hi`. */
function stepExponent(lo: number, hi: number): number {
  oneFloat[0] = (hi - lo) / 255;
  let exponent = Math.max(1, oneFloatBits[0] >> 23);
  while (lo + 255 * STEPS[exponent] < hi) exponent++;
  return exponent;
}

export class Wide8Encoder extends Encoder {
  protected writeNode(set: TriangleSet, node: number, row: number, level: number, count: number): void {
    const { tree, collapse, writer, children } = this;
    const first = 8 * level;
    this.assignSlots(node, first, count);
    const firstTriangleRow = writer.rowCount;
    let innerMask = 0;
    let innerCount = 0;
    let triangleCount = 0;
    for (let slot = 0; slot < 8; slot++) {
      const child = children[first + slot];
      if (child === NO_NODE) continue;
      let meta = INNER_META + slot;
      if (collapse.isLeaf(child)) {
        const size = tree.triangleCounts[child] === UNSHARED ? 1 : tree.triangleCounts[child];
        for (let i = 0; i < size; i++) this.writePrimitive(set, tree.primitives[tree.firsts[child] + i]);
        meta = (((1 << size) - 1) << 5) | triangleCount;
        triangleCount += size;
      } else {
        innerMask |= 1 << slot;
        innerCount++;
      }
      writer.words[row * 4 + 6 + (slot >> 2)] |= meta << (8 * (slot & 3));
    }
    let childRow = writer.allocate(innerCount * NODE_ROWS);
    writer.words[row * 4 + 3] = innerMask << 24;
    writer.writeAddress(row * 4 + 4, childRow);
    writer.writeAddress(row * 4 + 5, firstTriangleRow);
    for (let axis = 0; axis < 3; axis++) this.quantise(node, row, first, axis);
    for (let slot = 0; slot < 8; slot++) {
      if ((innerMask & (1 << slot)) === 0) continue;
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

  private quantise(node: number, row: number, first: number, axis: number): void {
    const { boxes } = this.tree;
    const { words, floats } = this.writer;
    const origin = node === NO_NODE ? 0 : boxes[node * 6 + axis];
    const exponent = stepExponent(origin, node === NO_NODE ? 0 : boxes[node * 6 + 3 + axis]);
    const step = STEPS[exponent];
    const stepsPerUnit = 1 / step;
    floats[row * 4 + axis] = origin;
    words[row * 4 + 3] |= exponent << (8 * axis);
    for (let slot = 0; slot < 8; slot++) {
      const child = this.children[first + slot];
      let loSteps = 255;
      let hiSteps = 0;
      if (child !== NO_NODE) {
        const lo = boxes[child * 6 + axis];
        const hi = boxes[child * 6 + 3 + axis];
        loSteps = ((lo - origin) * stepsPerUnit) | 0;
        hiSteps = ((hi - origin) * stepsPerUnit) | 0;
        // Checked by decoding, since the differences above round when the origin dwarfs the bound.
        loSteps -= +(origin + loSteps * step > lo);
        hiSteps += +(origin + hiSteps * step < hi);
      }
      const at = row * 4 + 8 + 2 * axis + (slot >> 2);
      words[at] |= loSteps << (8 * (slot & 3));
      words[at + 6] |= hiSteps << (8 * (slot & 3));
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
