import { InputError } from '../../platform/errors.ts';
import { checkLimit, type Limits } from '../../scene/limits.ts';
import type { ReadOptions } from '../reader.ts';

/** What a reader has to say about one file, and what the file has asked for so far. */
export class Report {
  readonly file: string;
  readonly options: ReadOptions;
  readonly #told = new Set<string>();
  readonly #totals: Partial<Limits> = {};

  constructor(file: string, options: ReadOptions) {
    this.file = file;
    this.options = options;
  }

  fault(place: string | undefined, problem: string, remedy = 'Export the model again'): InputError {
    return new InputError({ file: this.file, place, problem, remedy });
  }

  /** Each problem is told once, with the first place that has it. */
  warn(place: string | undefined, problem: string): void {
    if (!this.#told.has(problem)) this.options.warn(`${[this.file, place, problem].filter(Boolean).join(': ')}.`);
    this.#told.add(problem);
  }

  /** Throws if the file's total is then past the limit. */
  add(limit: 'triangles' | 'instances' | 'decompressedBytes', count: number, place?: string): void {
    this.#totals[limit] = (this.#totals[limit] ?? 0) + count;
    checkLimit(limit, this.#totals[limit], this.options.limits, { file: this.file, place });
  }

  checkDepth(depth: number, place?: string): void {
    checkLimit('nodeDepth', depth, this.options.limits, { file: this.file, place });
  }
}

/** `compute` runs once for each key. */
export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
