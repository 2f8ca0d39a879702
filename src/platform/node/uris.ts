import { readdir } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.ts';
import { followLinks, readBytes } from './files.ts';

/** How far the names inside a scene may reach. */
export interface Reach {
  /** Fetch `http:` and `https:` URIs. */
  allowNetwork?: boolean;
  /** Read files outside the scene's folder. */
  allowOutside?: boolean;
}

const DOWNLOAD_TIMEOUT_MS = 120_000;

function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Finds the file that a scene names by `path`, which is relative to the scene's folder. */
export async function locateBeside(scenePath: string, path: string, reach: Reach): Promise<string> {
  const folder = resolve(dirname(scenePath));
  // Exporters on Windows write backslashes.
  const target = resolve(folder, path.replaceAll('\\', '/'));
  if (reach.allowOutside) return target;
  // The spelling is judged first, so that a message never tells which files exist outside the folder.
  const realTarget = isInside(folder, target) && (await followLinks(target, path));
  if (realTarget && isInside(await followLinks(folder), realTarget)) return realTarget;
  throw new InputError({
    file: path,
    problem: "it lies outside the scene's folder",
    remedy: 'Move it into that folder, or pass --allow-outside if you trust the scene',
  });
}

/** The names in a folder that a scene may reach, and none in any other. */
export function listBeside(scenePath: string, folder: string, reach: Reach): Promise<string[]> {
  return locateBeside(scenePath, folder, reach)
    .then((path) => readdir(path))
    .catch(() => []);
}

async function download(url: string): Promise<Uint8Array<ArrayBuffer>> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const { message } = ((cause as Error).cause ?? cause) as Error;
    throw new InputError(
      { file: url, problem: `the download failed (${message})`, remedy: 'Check the URL' },
      { cause },
    );
  }
}

/** Reads what a scene names by `uri`: a percent-encoded path, or a `file:`, `http:` or `https:` URL. */
export async function readUri(scenePath: string, uri: string, reach: Reach): Promise<Uint8Array<ArrayBuffer>> {
  // One letter before the colon is a Windows drive.
  const scheme = /^([a-z][a-z\d+.-]+):/i.exec(uri)?.[1].toLowerCase();
  if (scheme === 'http' || scheme === 'https') {
    if (reach.allowNetwork) return download(uri);
    const remedy = 'Store it beside the scene, or pass --allow-network if you trust the scene';
    throw new InputError({ file: uri, problem: 'it is on the network', remedy });
  }
  const unreadable = { file: uri, problem: 'this kind of URI cannot be read', remedy: 'Use a relative path' };
  if (scheme && scheme !== 'file') throw new InputError(unreadable);
  let path: string;
  try {
    path = scheme ? fileURLToPath(uri) : decodePercents(uri);
  } catch (cause) {
    throw new InputError(unreadable, { cause });
  }
  // Two slashes start a host's name, which Windows would open as a network share.
  if (/^[/\\]{2}/.test(path)) throw new InputError(unreadable);
  return readBytes(await locateBeside(scenePath, path, reach), path);
}
