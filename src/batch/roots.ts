import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { InputError } from '../api/index.ts';

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Where the part of `path` that exists really lies. */
function realStart(path: string): Promise<string> {
  return realpath(path).catch(() => (dirname(path) === path ? path : realStart(dirname(path))));
}

/** Refuses a path that leaves the roots, by its spelling or through a link. Without roots, every path passes. */
export async function checkWithin(roots: string[] | undefined, path: string): Promise<void> {
  if (!roots) return;
  const realRoots = await Promise.all(roots.map((root) => realpath(root)));
  // After a link, ".." leads elsewhere than its spelling says.
  const isPlain = isAbsolute(path) && !path.split(/[\\/]/).includes('..');
  if (isPlain && [...roots, ...realRoots].some((root) => isInside(root, path))) {
    const real = await realStart(path);
    if (realRoots.some((root) => isInside(root, real))) return;
  }
  const remedy = 'Move it into one of them, or give the workers another --root';
  throw new InputError({ file: path, problem: "it lies outside the worker's roots", remedy });
}
