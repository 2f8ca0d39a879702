// Finds what a job's names stand for.
import { nearestNames } from '../job/values.ts';
import { InputError } from '../platform/errors.ts';

const SUGGESTIONS = 3;

/** `*` is any run of characters and `?` any one. It goes back only to the last `*`, so no pattern is slow. */
function matchesGlob(pattern: string, text: string): boolean {
  let [at, from, star, mark] = [0, 0, -1, 0];
  while (from < text.length) {
    if (pattern[at] === '*') [star, mark] = [++at, from];
    else if (pattern[at] === '?' || pattern[at] === text[from]) [at, from] = [at + 1, from + 1];
    else if (star < 0) return false;
    else [at, from] = [star, ++mark];
  }
  return /^\**$/.test(pattern.slice(at));
}

/** A list of things, each of which answers to some names. */
export class Names {
  readonly #kind: string;
  readonly #count: number;
  readonly #positions = new Map<string, number[]>();

  constructor(kind: string, names: string[][]) {
    this.#kind = kind;
    this.#count = names.length;
    for (const [at, own] of names.entries()) {
      for (const name of new Set(own.map((text) => text.normalize()))) {
        const positions = this.#positions.get(name) ?? [];
        positions.push(at);
        this.#positions.set(name, positions);
      }
    }
  }

  /** The positions of all that have this very name, or else that match it as a glob. There is at least one. */
  find(key: string, place: string): number[] {
    const pattern = key.normalize();
    const exact = this.#positions.get(pattern);
    if (exact) return exact;
    const names = [...this.#positions.keys()];
    const found = names.filter((name) => matchesGlob(pattern, name)).flatMap((name) => this.#positions.get(name) ?? []);
    if (found.length > 0) return [...new Set(found)];
    const alike = names.filter((name) => name.includes('/') === key.includes('/'));
    const [nearest, ...others] = nearestNames(key, alike.length > 0 ? alike : names, SUGGESTIONS).map(
      (name) => `"${name}"`,
    );
    const remedy = nearest && `The nearest is ${nearest}${others.length > 0 ? `, then ${others.join(' and ')}` : ''}`;
    throw new InputError({
      place,
      problem: `the scene has no ${this.#kind} "${key}" among its ${this.#count}`,
      remedy,
    });
  }

  /** As `find`, but a number that is nobody's name is a position. */
  findOrCount(key: string, place: string): number[] {
    const isPosition = !this.#positions.has(key) && /^\d+$/.test(key) && Number(key) < this.#count;
    return isPosition ? [Number(key)] : this.find(key, place);
  }
}

/** A node answers to its name, and to its path with or without the first slash. */
export function nodeNamesOf(tree: { name: string; path: string }[]): Names {
  return new Names(
    'node',
    tree.map(({ name, path }) => [name, path, path.slice(1)]),
  );
}
