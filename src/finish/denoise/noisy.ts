// Where the denoiser finds a noisy picture: on the device if it was traced in one tile, and otherwise on the host.
import type { DeviceBuffer } from '../../devices/device.ts';
import { type FeatureFilm, type FeatureRows, FIRST_TRIPLE } from '../../render/features.ts';
import type { Scratch } from '../../render/scratch.ts';
import type { Tile } from '../../render/settings.ts';
import { areaOf, type Rect, rectOf, type Size, widthOf } from './rect.ts';

/** Some of a picture on the device, top row first. */
export interface NoisyWindow {
  rect: Rect;
  /** Premultiplied linear rgba. */
  pixels: DeviceBuffer;
  /** The sums of albedo and normal. */
  guides?: { sums: DeviceBuffer; pixelWords: number; firstWord: number; scale: number };
}

export interface NoisyPicture extends Size {
  /** At least `rect`, for the launches that are run before the next call. */
  window(rect: Rect, isGuided: boolean): NoisyWindow;
}

const GUIDE_WORDS = 6;

/** A picture that is one tile, where the tracer has left it. */
export function tracedPicture({ width, height, pixels }: Tile, features?: FeatureFilm): NoisyPicture {
  const guides = features && { ...features, sums: features.film, firstWord: FIRST_TRIPLE };
  return { width, height, window: () => ({ rect: rectOf({ width, height }), pixels, guides }) };
}

/** A run of a picture's rows, which moves down it. */
export class HeldRows implements NoisyPicture {
  readonly width: number;
  readonly height: number;
  readonly #scratch: Scratch;
  /** Both hold the device's words as they are. */
  readonly #pixels: Int32Array;
  readonly #guides: Int32Array;
  #staging = new Int32Array(0);
  #guideScale = 0;
  #top = 0;

  constructor(scratch: Scratch, { width, height }: Size, rows: number) {
    this.width = width;
    this.height = height;
    this.#scratch = scratch;
    this.#pixels = new Int32Array(4 * width * rows);
    this.#guides = new Int32Array(GUIDE_WORDS * width * rows);
  }

  addPixels({ x, y, width, height, pixels }: Tile): Promise<void> {
    return this.#scratch.device.lend(pixels, 0, 16 * width * height, (words) => {
      for (let row = 0; row < height; row++) {
        this.#pixels.set(words.subarray(4 * width * row, 4 * width * (row + 1)), 4 * this.#at(x, y + row));
      }
    });
  }

  addGuides({ x, y, width, height, words, pixelWords, scale }: FeatureRows): void {
    this.#guideScale ||= scale;
    // Under a time limit, tiles differ in their samples.
    const factor = scale / this.#guideScale;
    const guides = this.#guides;
    for (let row = 0, from = FIRST_TRIPLE; row < height; row++) {
      let to = GUIDE_WORDS * this.#at(x, y + row);
      for (let column = 0; column < width; column++, from += pixelWords) {
        for (let word = 0; word < GUIDE_WORDS; word++) guides[to++] = factor * words[from + word];
      }
    }
  }

  dropRowsAbove(row: number): void {
    const dropped = this.#at(0, row);
    this.#pixels.copyWithin(0, 4 * dropped).fill(0, this.#pixels.length - 4 * dropped);
    this.#guides.copyWithin(0, GUIDE_WORDS * dropped);
    this.#top = row;
  }

  window(rect: Rect, isGuided: boolean): NoisyWindow {
    const pixels = this.#upload('noisy pixels', this.#pixels, 4, rect);
    if (!isGuided) return { rect, pixels };
    const sums = this.#upload("the denoiser's guides", this.#guides, GUIDE_WORDS, rect);
    return { rect, pixels, guides: { sums, pixelWords: GUIDE_WORDS, firstWord: 0, scale: this.#guideScale } };
  }

  #at(x: number, y: number): number {
    return (y - this.#top) * this.width + x;
  }

  #upload(name: string, plane: Int32Array, pixelWords: number, rect: Rect): DeviceBuffer {
    const [words, rowWords] = [pixelWords * areaOf(rect), pixelWords * widthOf(rect)];
    if (this.#staging.length < words) this.#staging = new Int32Array(words);
    for (let y = rect.top; y < rect.bottom; y++) {
      const from = pixelWords * this.#at(rect.left, y);
      this.#staging.set(plane.subarray(from, from + rowWords), (y - rect.top) * rowWords);
    }
    const buffer = this.#scratch.buffer(name, 4 * words);
    this.#scratch.device.write(buffer, 0, this.#staging.subarray(0, words));
    return buffer;
  }
}
