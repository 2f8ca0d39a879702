import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';

/** A file from the package's `weights` folder. */
export function readWeights(name: string): Promise<Uint8Array> {
  return readFile(createRequire(import.meta.url).resolve(`#weights/${name}`));
}
