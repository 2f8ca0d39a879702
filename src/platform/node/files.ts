import { createReadStream } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.ts';
import { noteInput } from './guard.ts';
import { readWatchers } from './read-watch.ts';

export { basename, dirname, extname, resolve as resolvePath } from 'node:path';

const MISSING = { problem: 'there is no such file', remedy: 'Check the path' };
const READ_FAULTS: Record<string, { problem: string; remedy: string }> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  EACCES: { problem: 'permission to read it was denied', remedy: 'Make the file readable' },
  ERR_FS_FILE_TOO_LARGE: { problem: 'it is larger than 2 GiB', remedy: 'Split it into several files' },
};

function readFault(file: string, cause: unknown): InputError {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  return new InputError({ file, ...(READ_FAULTS[code] ?? { problem: `it cannot be read (${message})` }) }, { cause });
}

/** The whole of a regular file. Messages call it `name`. */
export async function readBytes(path: string, name: string = path): Promise<Uint8Array<ArrayBuffer>> {
  const fail = (cause: unknown): never => {
    throw readFault(name, cause);
  };
  noteInput(path);
  const watcher = readWatchers.getStore();
  await watcher?.permit(path);
  const status = await stat(path).catch(fail);
  // A pipe or a device might never end.
  if (!status.isFile()) {
    const problem = status.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file';
    throw new InputError({ file: name, problem, remedy: 'Name a file' });
  }
  const bytes = await readFile(path).catch(fail);
  watcher?.onRead(path, bytes, status.mtimeMs, name);
  return bytes;
}

const PIECE_BYTES = 2 ** 24;

/** A file of any size, in pieces. A watcher needs it whole. */
export async function* streamBytes(path: string, name: string = path): AsyncGenerator<Uint8Array> {
  const status = readWatchers.getStore() ? undefined : await stat(path).catch(() => undefined);
  if (!status?.isFile() || status.size <= PIECE_BYTES) return yield await readBytes(path, name);
  noteInput(path);
  try {
    yield* createReadStream(path, { highWaterMark: PIECE_BYTES });
  } catch (cause) {
    throw readFault(name, cause);
  }
}

/** The absolute path with every symbolic link followed. Messages call it `name`. */
export function followLinks(path: string, name: string = path): Promise<string> {
  return realpath(path).catch((cause) => {
    throw readFault(name, cause);
  });
}

/** The path that a path or a `file:` URL stands for. */
export function pathOfFile(file: string | URL): string {
  const text = String(file);
  return /^file:/i.test(text) ? fileURLToPath(text) : text;
}

export function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}
