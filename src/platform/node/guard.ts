// The one rule for all that is written: never over an input, and never over a side file that splitray did not make.
import { AsyncLocalStorage } from 'node:async_hooks';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { InputError } from '../errors.ts';

const HEAD_BYTES = 16_384;

/** Any file but a picture. `mark` matches the first 16 KiB of each one that any release has written. */
export interface SideFile {
  file: string;
  mark: RegExp;
}

/** A file that is to be written. A bare name, as a picture's, may replace anything but an input. */
export type Target = string | SideFile;

/** The work would have destroyed a file. */
export class OverwriteError extends InputError {}

const guarded = new AsyncLocalStorage<{ inputs: Set<string>; targets: Target[] }>();

/**
 * Notes each file that `work` reads, for `refuseOverwriting`, on top of those that the work around it has read.
 * `targets` are those that the caller will write itself.
 */
export function guardFiles<Result>(work: () => Promise<Result>, targets: Target[] = []): Promise<Result> {
  const outer = guarded.getStore();
  return guarded.run({ inputs: new Set(outer?.inputs), targets: [...(outer?.targets ?? []), ...targets] }, work);
}

export function noteInput(path: string): void {
  guarded.getStore()?.inputs.add(resolve(path));
}

/** The same for names that some file system takes for one: in another case, or with an accent spelled otherwise. */
export const foldedName = (path: string): string => resolve(path).normalize().toLowerCase();

/** Follows the links in as much of the path as exists. */
export function realPathOf(path: string): Promise<string> {
  const folder = dirname(path);
  return realpath(path).catch(async () => (folder === path ? path : join(await realPathOf(folder), basename(path))));
}

/** Two paths that share one of these are one file. */
async function identitiesOf(path: string): Promise<string[]> {
  const [real, status] = await Promise.all([realPathOf(path), stat(path, { bigint: true }).catch(() => undefined)]);
  // Some network drives give every file the number 0.
  return [foldedName(real), ...(status?.ino ? [`${status.dev} ${status.ino}`] : [])];
}

/** Tells whether a path leads to one of `files`, by whatever name or link. */
export async function matcherOf(files: Iterable<string>): Promise<(path: string) => Promise<boolean>> {
  const known = new Set((await Promise.all([...files].map(identitiesOf))).flat());
  return async (path) => (await identitiesOf(path)).some((identity) => known.has(identity));
}

/** Whether replacing or deleting it would lose something that splitray did not make. */
export async function isForeign({ file, mark }: SideFile): Promise<boolean> {
  const status = await stat(file).catch(() => undefined);
  if (!status || (status.isFile() && status.size === 0)) return false;
  const head = status.isFile() ? await text(createReadStream(file, { end: HEAD_BYTES })).catch(() => '') : '';
  return !mark.test(head);
}

/** Call it once the inputs have been read, and before anything is written. */
export async function refuseOverwriting(targets: Target[]): Promise<void> {
  const { inputs = [], targets: announced = [] } = guarded.getStore() ?? {};
  const isInput = await matcherOf(inputs);
  const written = new Set<string>();
  for (const target of [...targets, ...announced]) {
    const file = typeof target === 'string' ? target : target.file;
    const remedy = 'Write to another name';
    if (await isInput(file)) throw new OverwriteError({ file, problem: 'the job reads it', remedy });
    const name = foldedName(await realPathOf(file));
    if (written.has(name)) throw new InputError({ file, problem: 'two outputs would be written to it', remedy });
    written.add(name);
    if (typeof target === 'string' || !(await isForeign(target))) continue;
    const problem = 'it would be replaced, and splitray did not make it';
    throw new OverwriteError({ file, problem, remedy: 'Move it away, or write to another folder' });
  }
}
