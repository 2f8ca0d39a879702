import { resolve } from 'node:path';
import { foldedName } from '../api/internal.ts';

/** Which model each output belongs to. Names that differ in the pattern can meet once views and variants are filled in. */
export class Claims {
  readonly #folder: string;
  readonly #owners = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Gives the outputs to `model`, or says why not. */
  take(model: string, outputs: string[]): string | undefined {
    const keys = outputs.map((file) => foldedName(resolve(this.#folder, file)));
    const at = keys.findIndex((key) => (this.#owners.get(key) ?? model) !== model);
    if (at >= 0) {
      return `${outputs[at]}: it collides with an output of ${this.#owners.get(keys[at])}. Put {path}/ in the pattern.`;
    }
    for (const key of keys) this.#owners.set(key, model);
    return undefined;
  }
}
