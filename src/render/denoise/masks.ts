// Masks of one bit a pixel, which say what the denoiser must leave as it is. 32 pixels take one step.
import { type Rect, split } from './rect.ts';
import { TILE_SIDE } from './unet.ts';

export interface Size {
  width: number;
  height: number;
}

export class Mask {
  readonly width: number;
  readonly height: number;
  readonly rowWords: number;
  /** Pixel x is bit `x & 31` of word `x >> 5` in its row. The bits past a row's end are 0. */
  readonly words: Int32Array;

  constructor({ width, height }: Size) {
    this.width = width;
    this.height = height;
    this.rowWords = Math.ceil(width / 32);
    this.words = new Int32Array(this.rowWords * height);
  }

  has(x: number, y: number): boolean {
    return ((this.words[y * this.rowWords + (x >> 5)] >> x) & 1) === 1;
  }

  add(x: number, y: number): void {
    this.words[y * this.rowWords + (x >> 5)] |= 1 << x;
  }

  /** In reading order. */
  forEach(visit: (x: number, y: number) => void): void {
    const { words, rowWords } = this;
    for (let at = 0; at < words.length; at++) {
      for (let left = words[at]; left !== 0; left &= left - 1) {
        visit(32 * (at % rowWords) + lowestBit(left), Math.floor(at / rowWords));
      }
    }
  }

  with(other: Mask): Mask {
    const result = new Mask(this);
    for (let at = 0; at < this.words.length; at++) result.words[at] = this.words[at] | other.words[at];
    return result;
  }

  without(other: Mask): Mask {
    const result = new Mask(this);
    for (let at = 0; at < this.words.length; at++) result.words[at] = this.words[at] & ~other.words[at];
    return result;
  }

  inverse(): Mask {
    const all = new Mask(this);
    all.words.fill(-1);
    return all.#trimmed().without(this);
  }

  /** Adds every pixel within `radius` of one that is set, along both axes. */
  grown(radius: number): Mask {
    const { words, rowWords } = this;
    const wide = new Int32Array(words.length);
    for (let row = 0; row < words.length; row += rowWords) {
      for (let at = row; at < row + rowWords; at++) {
        const before = at > row ? words[at - 1] : 0;
        const after = at + 1 < row + rowWords ? words[at + 1] : 0;
        let word = words[at];
        for (let step = 1; step <= radius; step++) {
          word |= (words[at] << step) | (before >>> -step) | (words[at] >>> step) | (after << -step);
        }
        wide[at] = word;
      }
    }
    const result = new Mask(this);
    for (let offset = -radius * rowWords; offset <= radius * rowWords; offset += rowWords) {
      const end = Math.min(wide.length, wide.length - offset);
      for (let at = Math.max(0, -offset); at < end; at++) result.words[at] |= wide[at + offset];
    }
    return result.#trimmed();
  }

  /** The picture's edge takes nothing off. */
  shrunk(radius: number): Mask {
    return this.inverse().grown(radius).inverse();
  }

  /** The pixels that lie in a square of set ones, `2 * radius + 1` wide: whole regions, without specks. */
  regions(radius: number): Mask {
    return this.shrunk(radius).grown(radius);
  }

  /** Tiles that cover what is set, and little else. */
  tiles(): Rect[] {
    return this.#boundsIn({ left: 0, top: 0, right: this.width, bottom: this.height })
      .flatMap((bounds) => split(bounds, TILE_SIDE))
      .flatMap((tile) => this.#boundsIn(tile));
  }

  #boundsIn({ left, top, right, bottom }: Rect): Rect[] {
    const bounds = { left: right, top: bottom, right: left, bottom: top };
    for (let y = top; y < bottom; y++) {
      for (let x = left & -32; x < right; x += 32) {
        const inside = (x < left ? -1 << left : -1) & (x + 32 > right ? -1 >>> -right : -1);
        const word = this.words[y * this.rowWords + (x >> 5)] & inside;
        if (word === 0) continue;
        bounds.left = Math.min(bounds.left, x + lowestBit(word));
        bounds.right = Math.max(bounds.right, x + 32 - Math.clz32(word));
        bounds.top = Math.min(bounds.top, y);
        bounds.bottom = y + 1;
      }
    }
    return bounds.left < bounds.right ? [bounds] : [];
  }

  #trimmed(): this {
    const { words, rowWords, width } = this;
    for (let at = rowWords - 1; at < words.length; at += rowWords) words[at] &= -1 >>> -width;
    return this;
  }
}

function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}
