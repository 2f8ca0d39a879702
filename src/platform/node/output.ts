import { createWriteStream } from 'node:fs';
import { access, appendFile, constants, mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deflate as zlibDeflate } from 'node:zlib';
import { InputError, SplitrayError } from '../errors.ts';
import { systemReason as reason } from '../explain.ts';
import { loadSharp } from './images.ts';

/** What a rename meets while a virus scanner, an indexer or a viewer holds either file. */
const LOCKED = ['EPERM', 'EACCES', 'EBUSY'];
const LOCK_WAITS_MILLISECONDS = [10, 20, 50, 100, 200, 400, 800, 1600, 3200];

/** `path` as it is meant when `file` names it. */
export function pathBeside(file: string, path: string): string {
  return isAbsolute(path) ? path : join(dirname(file), path);
}

/** How `file` would name `path`, with forward slashes. */
export function pathFrom(file: string, path: string): string {
  return relative(dirname(file), path).split(sep).join('/');
}

/** Refuses, before any work is spent, a file that could not be written. Folders below `folder` are made as needed. */
export async function checkWritable(file: string, folder: string = dirname(file)): Promise<void> {
  const refuse = (problem: string, remedy?: string): never => {
    throw new InputError({ file, problem, remedy });
  };
  const holder = await stat(folder).catch(() => undefined);
  if (!holder?.isDirectory()) refuse(`the folder ${folder} does not exist`, 'Make it first');
  await access(folder, constants.W_OK).catch((error) => refuse(`cannot write in ${folder}: ${reason(error)}`));
  const existing = await stat(file).catch((error) => (error.code === 'ENOENT' ? undefined : refuse(reason(error))));
  if (existing && !existing.isFile()) refuse('it exists and is not a plain file', 'Choose another name');
}

const isLocked = (error: unknown): boolean => LOCKED.includes((error as NodeJS.ErrnoException).code ?? '');

async function renamePatiently(from: string, to: string): Promise<void> {
  for (const milliseconds of LOCK_WAITS_MILLISECONDS) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!isLocked(error)) throw error;
      await sleep(milliseconds);
    }
  }
  await rename(from, to);
}

function unwritten(file: string, cause: unknown, remedy?: string): SplitrayError {
  return new SplitrayError({ file, problem: `it could not be written: ${reason(cause)}`, remedy }, { cause });
}

export interface WriteOptions {
  /** It is on the disk before it takes the old file's place. */
  durable?: boolean;
  /** It will be written again, so it is not worth keeping under another name if its own stays locked. */
  expendable?: boolean;
}

/** Readers see the old file or the whole new one, never a part. */
export async function writeAtomically(
  file: string,
  content: string | Iterable<Uint8Array>,
  { durable = false, expendable = false }: WriteOptions = {},
): Promise<void> {
  // A link keeps pointing at the new file.
  const target = await realpath(file).catch(() => file);
  const temporary = join(dirname(target), `.splitray-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const pieces = typeof content === 'string' || content instanceof Uint8Array ? [content] : content;
  let isWhole = false;
  try {
    await mkdir(dirname(target), { recursive: true });
    // Under Yarn's Plug'n'Play, `writeFile` takes no iterable.
    await pipeline(pieces, createWriteStream(temporary, { flags: 'wx', flush: durable }));
    isWhole = true;
    await renamePatiently(temporary, target);
  } catch (cause) {
    if (isWhole && !expendable && isLocked(cause)) {
      throw unwritten(file, cause, `Close whatever holds it, and rename ${temporary}, which has the result`);
    }
    await rm(temporary, { force: true }).catch(() => {});
    throw unwritten(file, cause);
  }
}

export function appendText(file: string, text: string): Promise<void> {
  return appendFile(file, text).catch((cause) => {
    throw unwritten(file, cause);
  });
}

export function deflate(bytes: Uint8Array): Promise<Uint8Array> {
  // Higher levels take twice as long to save a hundredth on noisy floats.
  return promisify(zlibDeflate)(bytes, { level: 4 });
}

/** Starts loading what `encodeDisplayImage` needs. */
export async function loadDisplayEncoder(): Promise<ReturnType<typeof loadSharp>> {
  return loadSharp();
}

/** Encodes 8-bit or 16-bit sRGB rgba, off the main thread. */
export async function encodeDisplayImage(
  { width, height, samples }: { width: number; height: number; samples: Uint8Array | Uint16Array | Float32Array },
  format: 'png' | 'jpeg' | 'webp',
  alpha: boolean,
  quality: number,
): Promise<Uint8Array> {
  const sharp = await loadDisplayEncoder();
  const image = sharp(samples, { raw: { width, height, channels: 4 }, limitInputPixels: false });
  if (samples.BYTES_PER_ELEMENT === 2) image.toColourspace('rgb16');
  if (!alpha) image.removeAlpha();
  const options = {
    png: { adaptiveFiltering: true, compressionLevel: 4 },
    jpeg: { quality, chromaSubsampling: quality >= 90 ? '4:4:4' : '4:2:0' },
    webp: { quality, smartSubsample: true },
  };
  return image.toFormat(format, options[format]).toBuffer();
}
