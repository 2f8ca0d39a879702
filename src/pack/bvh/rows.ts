import { FIRST_RECORD_ROW, RECORD_ROWS } from '../../kernels/generated/layouts.ts';
import type { Shape } from './shapes.ts';

const MAX_STORE_WORDS = 1 << 20;

export function instanceRow(instance: number): number {
  return FIRST_RECORD_ROW + RECORD_ROWS * instance;
}

/** Encoded nodes and leaves that can be put anywhere. The root comes first, and need not stay with the rest. */
export interface Subtree {
  /** Four words a row, with addresses counted from the first row. */
  words: Uint32Array;
  /** Which of `words` hold such addresses. */
  addresses: Uint32Array;
  /** Further subtrees, each with the row left free for its root. */
  links: { row: number; subtree: Subtree }[];
  /** In wide nodes, links included. */
  depth: number;
}

/** Collects the rows of one subtree after another. */
export class RowWriter {
  words = new Uint32Array(1 << 12);
  floats = new Float32Array(this.words.buffer);
  rowCount = 0;
  depth = 0;
  private addresses = new Uint32Array(1 << 10);
  private addressCount = 0;
  private links: Subtree['links'] = [];
  private unusedStore: Uint32Array = new Uint32Array(0);
  private storeWords = 1 << 10;

  /** Returns the first of `count` new rows of zeros. It may replace `words` and `floats`. */
  allocate(count: number): number {
    const first = this.rowCount;
    this.rowCount += count;
    if (this.rowCount * 4 > this.words.length) {
      const { words, addresses } = this;
      this.words = new Uint32Array(this.rowCount * 16);
      this.words.set(words);
      this.floats = new Float32Array(this.words.buffer);
      // No format has more addresses than rows.
      this.addresses = new Uint32Array(this.rowCount * 4);
      this.addresses.set(addresses);
    }
    return first;
  }

  /** Pads up to a multiple of `rows`, which is a power of two. */
  align(rows: number): void {
    this.allocate(-this.rowCount & (rows - 1));
  }

  writeAddress(at: number, word: number): void {
    this.words[at] = word;
    this.addresses[this.addressCount++] = at;
  }

  link(row: number, subtree: Subtree, levelsAbove: number): void {
    this.links.push({ row, subtree });
    this.depth = Math.max(this.depth, levelsAbove + subtree.depth);
  }

  finish(): Subtree {
    const wordCount = this.rowCount * 4;
    const both = this.keep(wordCount + this.addressCount);
    both.set(this.words.subarray(0, wordCount));
    both.set(this.addresses.subarray(0, this.addressCount), wordCount);
    const { links, depth } = this;
    this.words.fill(0, 0, wordCount);
    this.rowCount = this.addressCount = this.depth = 0;
    this.links = [];
    return { words: both.subarray(0, wordCount), addresses: both.subarray(wordCount), links, depth };
  }

  /**
   * Finished subtrees live in shared memory. Transferring them instead would detach a buffer, upon which V8 discards
   * the worker's compiled code and checks every typed array access from then on.
   */
  private keep(wordCount: number): Uint32Array {
    if (wordCount > this.unusedStore.length) {
      this.storeWords = Math.min(4 * this.storeWords, MAX_STORE_WORDS);
      this.unusedStore = new Uint32Array(new SharedArrayBuffer(4 * Math.max(wordCount, this.storeWords)));
    }
    const kept = this.unusedStore.subarray(0, wordCount);
    // V8 copies shared memory a byte at a time, unless it starts on a multiple of eight.
    this.unusedStore = this.unusedStore.subarray(wordCount + (wordCount % 2));
    return kept;
  }
}

/** How many rows a subtree takes besides its root. */
export function bodyRowCount(subtree: Subtree, shape: Shape): number {
  const own = subtree.words.length / 4 - shape.nodeRows;
  return subtree.links.reduce((sum, link) => sum + bodyRowCount(link.subtree, shape), own);
}

/** Copies a subtree's root to `rootRow` and the rest to `bodyRow`, and returns the row after that. */
export function placeSubtree(
  out: Uint32Array,
  subtree: Subtree,
  shape: Shape,
  rootRow: number,
  bodyRow: number,
): number {
  const { words, addresses } = subtree;
  const rootWords = shape.nodeRows * 4;
  const rowOffset = bodyRow - shape.nodeRows;
  const addressOffset = rowOffset << shape.addressShift;
  out.set(words.subarray(0, rootWords), rootRow * 4);
  out.set(words.subarray(rootWords), bodyRow * 4);
  for (let i = 0; i < addresses.length; i++) {
    const at = addresses[i];
    out[at + 4 * (at < rootWords ? rootRow : rowOffset)] += addressOffset;
  }
  let nextRow = rowOffset + words.length / 4;
  for (const link of subtree.links) nextRow = placeSubtree(out, link.subtree, shape, link.row + rowOffset, nextRow);
  return nextRow;
}
