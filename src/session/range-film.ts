// A picture's samples, traced range by range into files and then added up.
import manifest from '../../package.json' with { type: 'json' };
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from '../formats/checkpoint.ts';
import { InputError } from '../platform/errors.ts';
import { readBytes, writeAtomically } from '../platform/index.ts';
import type { Rectangle } from '../render/plan.ts';
import type { FilmKeeper, FilmLayout } from '../render/settings.ts';
import { addFilm, adoptFilm, emptyFilm, type Film, readTile, writeTile } from './film.ts';

/** Films that add up have all of this in common. */
export type FilmIdentity = Pick<Checkpoint, 'inputs' | 'settings' | 'picture' | 'width' | 'height'>;

/** Holds one picture's film, either to trace a range into or as the sum of ranges. */
export class RangeFilm implements FilmKeeper {
  readonly #identity: FilmIdentity;
  readonly #firstSample: number;
  /** One sum for each scale among the files, which can be brought together once the tracer has named its own. */
  readonly #sums: { file: string; saved: Checkpoint }[] = [];
  #film?: Film;

  /** The tracer goes on from a pixel's sample count, so an empty film that claims `firstSample` starts there. */
  constructor(identity: FilmIdentity, firstSample = 0) {
    this.#identity = identity;
    this.#firstSample = firstSample;
  }

  async add(file: string): Promise<void> {
    const saved = decodeCheckpoint(await readBytes(file), file);
    if (Object.entries(this.#identity).some(([name, value]) => saved[name as keyof FilmIdentity] !== value)) {
      throw new InputError({
        file,
        problem: 'these samples were made from other files',
        remedy: 'Submit the job again',
      });
    }
    const sum = this.#sums.find(
      ({ saved: { filmScale, pixelWords } }) => filmScale === saved.filmScale && pixelWords === saved.pixelWords,
    );
    if (sum) addFilm(sum.saved.film, saved.film, saved.pixelWords);
    else this.#sums.push({ file, saved });
  }

  isDue(): boolean {
    return false;
  }

  load(tile: Rectangle, layout: FilmLayout): Uint32Array {
    const [first, ...others] = this.#sums.splice(0).map(({ file, saved }) => adoptFilm(saved, layout, file));
    for (const { film } of others) addFilm(first.film, film, layout.pixelWords);
    this.#film ??= first ?? emptyFilm(this.#identity, layout);
    const words = readTile(this.#film, tile);
    for (let record = 0; record < words.length; record += layout.pixelWords) words[record] += this.#firstSample;
    return words;
  }

  async keep(tile: Rectangle, words: Uint32Array): Promise<void> {
    const film = this.#loaded();
    for (let record = 0; record < words.length; record += film.pixelWords) words[record] -= this.#firstSample;
    writeTile(film, tile, words);
  }

  async save(file: string, exposure: number): Promise<void> {
    const checkpoint = { ...this.#identity, release: manifest.version, outputs: '', exposure, ...this.#loaded() };
    await writeAtomically(file, encodeCheckpoint(checkpoint), { durable: true, expendable: true });
  }

  #loaded(): Film {
    if (!this.#film) throw new Error('no samples were traced');
    return this.#film;
  }
}
