// A picture's samples, traced range by range. Films hold integer sums, so they add up to exactly the whole.
import manifest from '../../package.json' with { type: 'json' };
import { decodeCheckpoint, encodeCheckpoint } from '../formats/checkpoint.ts';
import { FILM_SAMPLE_COUNT } from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import { readBytes, writeAtomically } from '../platform/index.ts';
import type { Rectangle } from '../render/plan.ts';
import type { FilmKeeper } from '../render/tracer.ts';
import type { Size } from '../scene/projection.ts';

/** As kernels/film/record.wesl lays out a pixel. */
const FIRST_SUM_WORD = 2;
const FIRST_OVERFLOW_BIT = FILM_SAMPLE_COUNT + 1;

/** Films that add up have all of this in common. */
export interface FilmIdentity extends Size {
  inputs: string;
  settings: string;
  picture: number;
}

export function addFilm(total: Uint32Array, part: Uint32Array, pixelWords: number): void {
  for (let record = 0; record < total.length; record += pixelWords) {
    total[record] = (total[record] + (part[record] & FILM_SAMPLE_COUNT)) | (part[record] & ~FILM_SAMPLE_COUNT);
    for (let word = record + FIRST_SUM_WORD, channel = 0; word < record + pixelWords; word += 2, channel++) {
      const low = total[word] + part[word];
      const high = total[word + 1] + part[word + 1] + Number(low >= 2 ** 32);
      total[word] = low;
      total[word + 1] = high;
      if (high >= 2 ** 32) total[record] |= FIRST_OVERFLOW_BIT << channel;
    }
  }
}

/** Holds one picture's film, either to trace a range into or as the sum of ranges. */
export class RangeFilm implements FilmKeeper {
  readonly #firstSample: number;
  #identity?: FilmIdentity;
  #film?: Uint32Array;
  #pixelWords = 0;

  /** The tracer goes on from a pixel's sample count, so an empty film that claims `firstSample` starts there. */
  constructor(firstSample: number) {
    this.#firstSample = firstSample;
  }

  /** Starts as the sum of `files`. */
  async open(identity: FilmIdentity, files: string[]): Promise<void> {
    this.#identity = identity;
    for (const file of files) {
      const saved = decodeCheckpoint(await readBytes(file), file);
      const isOurs = (Object.keys(identity) as (keyof FilmIdentity)[]).every((name) => saved[name] === identity[name]);
      if (
        !isOurs ||
        saved.release !== manifest.version ||
        saved.pixelWords !== (this.#pixelWords || saved.pixelWords)
      ) {
        const problem = 'these samples were made from other files, or by another release';
        throw new InputError({ file, problem, remedy: 'Submit the job again' });
      }
      this.#pixelWords = saved.pixelWords;
      if (this.#film) addFilm(this.#film, saved.film, saved.pixelWords);
      else this.#film = saved.film;
    }
  }

  isDue(): boolean {
    return false;
  }

  load(tile: Rectangle, pixelWords: number): Uint32Array {
    this.#pixelWords = pixelWords;
    const words = new Uint32Array(tile.width * tile.height * pixelWords);
    for (const [index, row] of this.#rowsOf(tile).entries()) words.set(row, index * row.length);
    for (let record = 0; record < words.length; record += pixelWords) words[record] += this.#firstSample;
    return words;
  }

  async keep(tile: Rectangle, words: Uint32Array): Promise<void> {
    for (let record = 0; record < words.length; record += this.#pixelWords) words[record] -= this.#firstSample;
    for (const [index, row] of this.#rowsOf(tile).entries()) {
      row.set(words.subarray(index * row.length, (index + 1) * row.length));
    }
  }

  async save(file: string, exposure: number): Promise<void> {
    if (!this.#identity || !this.#film) throw new Error('no samples were traced');
    const header = {
      ...this.#identity,
      release: manifest.version,
      outputs: '',
      exposure,
      pixelWords: this.#pixelWords,
    };
    await writeAtomically(file, encodeCheckpoint({ ...header, film: this.#film }), { durable: true });
  }

  #rowsOf(tile: Rectangle): Uint32Array[] {
    if (!this.#identity) throw new Error('the film has not been opened');
    const { width, height } = this.#identity;
    this.#film ??= new Uint32Array(width * height * this.#pixelWords);
    const film = this.#film;
    return Array.from({ length: tile.height }, (_, row) => {
      const start = ((tile.y + row) * width + tile.x) * this.#pixelWords;
      return film.subarray(start, start + tile.width * this.#pixelWords);
    });
  }
}
