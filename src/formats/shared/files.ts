// Reads a scene's files, unpacking those that are gzipped.
import { type Fault, InputError, SplitrayError } from '../../platform/errors.ts';
import { asUtf8, isUtf16 } from '../../platform/text.ts';
import { checkLimit, LimitError, type Limits } from '../../scene/limits.ts';
import type { SceneFiles } from '../reader.ts';

export type Where = Pick<Fault, 'file' | 'place'>;

/** Far below the largest array that an engine gives, and what a file on disk may have too. */
const LARGEST_WHOLE_BYTES = 2 ** 31;

export function isAbsolute(path: string): boolean {
  return /^(\/|[a-z]:)/i.test(path);
}

/** The path from the scene's folder of what the file at `from` calls `path`, spelled in one way. */
export function joinPaths(from: string, path: string): string {
  // A backslash parts folders, unless it escapes a space.
  const own = path.replaceAll('\\ ', ' ').replaceAll('\\', '/');
  if (isAbsolute(own)) return own;
  const steps: string[] = [];
  for (const step of `${from.replace(/[^/]*$/, '')}${own}`.split('/')) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
    else if (step !== '.' && (step !== '' || steps.length === 0)) steps.push(step);
  }
  return steps.join('/');
}

export function baseName(path: string): string {
  return path.replace(/.*[/\\]/s, '');
}

/** Where a file that the one at `from` names may be: by its path, or beside that one. `SceneFiles` searches from each. */
export function pathsToTry(from: string, path: string): string[] {
  const named = joinPaths(from, path);
  const beside = joinPaths(from, baseName(named));
  if (!from.includes('/') || beside === named) return [named];
  return isAbsolute(joinPaths('', path)) ? [beside, named] : [named, beside];
}

/** What messages call a file that the scene names. */
export function nameOf(files: SceneFiles, path?: string): string {
  if (path === undefined) return files.name;
  return isAbsolute(path) ? path : files.name.replace(/[^/\\]*$/, '') + path;
}

/** Puts a failure to read a file down to the place that names it. */
export function blame(error: unknown, where: Where, otherRemedy = ''): never {
  if (!(error instanceof InputError) || error instanceof LimitError) throw error;
  const { file, place, problem, remedy = 'Check the file' } = error.fault;
  const inner = [file === where.file ? undefined : file, place, problem].filter(Boolean).join(': ');
  throw new InputError({ ...where, problem: inner, remedy: remedy + otherRemedy }, { cause: error });
}

async function* gunzip(first: Uint8Array, rest: AsyncIterator<Uint8Array>, file: string): AsyncGenerator<Uint8Array> {
  const packed = new ReadableStream<BufferSource>({
    start: (controller) => controller.enqueue(first as Uint8Array<ArrayBuffer>),
    async pull(controller) {
      const { done, value } = await rest.next();
      if (done) controller.close();
      else controller.enqueue(value as Uint8Array<ArrayBuffer>);
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) yield piece.value;
  } catch (cause) {
    if (cause instanceof SplitrayError) throw cause;
    const problem = 'its gzip data is damaged or cut short';
    throw new InputError({ file, problem, remedy: 'Download or compress it again' }, { cause });
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function* inOnePiece(files: SceneFiles, path?: string): AsyncGenerator<Uint8Array> {
  yield await files.read(path);
}

/** A file's contents in pieces. Its first bytes tell whether it is gzipped, since servers unpack without renaming. */
export async function* unpackedPieces(files: SceneFiles, path?: string): AsyncGenerator<Uint8Array> {
  const pieces = (files.stream?.(path) ?? inOnePiece(files, path))[Symbol.asyncIterator]();
  try {
    let piece = await pieces.next();
    if (piece.value?.[0] === 0x1f && piece.value[1] === 0x8b) yield* gunzip(piece.value, pieces, nameOf(files, path));
    else for (; !piece.done; piece = await pieces.next()) yield piece.value;
  } finally {
    await pieces.return?.();
  }
}

/** The same for a text file, as UTF-8. */
export async function* textPieces(
  files: SceneFiles,
  path?: string,
  limits?: Partial<Limits>,
): AsyncGenerator<Uint8Array> {
  let isFirst = true;
  for await (const piece of unpackedPieces(files, path)) {
    if (isFirst && isUtf16(piece)) return yield asUtf8(await readUnpacked(files, path, limits), nameOf(files, path));
    isFirst = false;
    yield piece;
  }
}

export async function readUnpacked(files: SceneFiles, path?: string, limits?: Partial<Limits>): Promise<Uint8Array> {
  const file = nameOf(files, path);
  const pieces: Uint8Array[] = [];
  let length = 0;
  for await (const piece of unpackedPieces({ ...files, stream: undefined }, path)) {
    pieces.push(piece);
    length += piece.length;
    checkLimit('decompressedBytes', length, limits, { file });
    if (length > LARGEST_WHOLE_BYTES) {
      throw new InputError({ file, problem: 'it unpacks to more than 2 GiB', remedy: 'Split it into several files' });
    }
  }
  return joinBytes(pieces);
}

export function joinBytes(pieces: Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  for (let index = 0, at = 0; index < pieces.length; at += pieces[index++].length) whole.set(pieces[index], at);
  return whole;
}
