// A whole picture's film outside the device, as kernels/film/record.wesl lays out its pixels.
import type { Checkpoint } from '../formats/checkpoint.ts';
import {
  BACKGROUND_CHANNEL,
  BLOCKED_CHANNEL,
  FILM_SAMPLE_COUNT,
  LAYERED_FILM_WORDS,
} from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import type { Rectangle } from '../render/plan.ts';
import type { FilmLayout } from '../render/settings.ts';
import type { Size } from '../scene/projection.ts';
import { unstatedScale } from './film-scale.ts';

/** 8K fits, and the file stays below the 2 GiB that can be read at once. */
export const MAX_FILM_PIXELS = Math.floor(2e9 / (4 * LAYERED_FILM_WORDS));

const FIRST_SUM_WORD = 2;
const FIRST_OVERFLOW_BIT = FILM_SAMPLE_COUNT + 1;

export type Film = Required<Pick<Checkpoint, 'width' | 'height' | 'pixelWords' | 'filmScale' | 'film'>>;

export function emptyFilm({ width, height }: Size, { pixelWords, filmScale }: FilmLayout): Film {
  return { width, height, pixelWords, filmScale, film: new Uint32Array(width * height * pixelWords) };
}

function multiplySums(film: Uint32Array, pixelWords: number, factor: number): void {
  for (let record = 0; record < film.length; record += pixelWords) {
    for (let word = record + FIRST_SUM_WORD, channel = 0; word < record + pixelWords; word += 2, channel++) {
      if (channel === BACKGROUND_CHANNEL) continue;
      const sum = Math.round((film[word + 1] * 2 ** 32 + film[word]) * factor);
      film[word] = sum % 2 ** 32;
      film[word + 1] = Math.floor(sum / 2 ** 32);
      if (sum >= 2 ** 64) film[record] |= FIRST_OVERFLOW_BIT << channel;
    }
  }
}

/** Takes over the words of a saved film, and brings them to the scale that is traced at now. */
export function adoptFilm(
  saved: Checkpoint,
  { pixelWords, filmScale, typicalRadiance }: FilmLayout,
  file: string,
): Film {
  if (saved.pixelWords !== pixelWords) {
    throw new InputError({ file, problem: 'the checkpoint is damaged: its film is of another kind' });
  }
  const { width, height, film, filmScale: savedScale = unstatedScale(typicalRadiance) } = saved;
  if (savedScale !== filmScale) multiplySums(film, pixelWords, filmScale / savedScale);
  return { width, height, pixelWords, filmScale, film };
}

/** Films hold integer sums, so the parts of a picture's samples add up to exactly the whole. */
export function addFilm(total: Uint32Array, part: Uint32Array, pixelWords: number): void {
  for (let record = 0; record < total.length; record += pixelWords) {
    total[record] = (total[record] + (part[record] & FILM_SAMPLE_COUNT)) | (part[record] & ~FILM_SAMPLE_COUNT);
    for (let word = record + FIRST_SUM_WORD, channel = 0; word < record + pixelWords; word += 2, channel++) {
      const low = total[word] + part[word];
      const high = total[word + 1] + part[word + 1] + Number(low >= 2 ** 32);
      total[word] = low;
      total[word + 1] = high;
      if (high >= 2 ** 32 && channel !== BLOCKED_CHANNEL) total[record] |= FIRST_OVERFLOW_BIT << channel;
    }
  }
}

function rowsOf({ film, width, pixelWords }: Film, tile: Rectangle): Uint32Array[] {
  return Array.from({ length: tile.height }, (_, row) => {
    const start = ((tile.y + row) * width + tile.x) * pixelWords;
    return film.subarray(start, start + tile.width * pixelWords);
  });
}

export function readTile(film: Film, tile: Rectangle): Uint32Array {
  const words = new Uint32Array(tile.width * tile.height * film.pixelWords);
  for (const [index, row] of rowsOf(film, tile).entries()) words.set(row, index * row.length);
  return words;
}

export function writeTile(film: Film, tile: Rectangle, words: Uint32Array): void {
  for (const [index, row] of rowsOf(film, tile).entries()) {
    row.set(words.subarray(index * row.length, (index + 1) * row.length));
  }
}
