// A model's files, from a URL, from bytes or from a set of files in memory.
import type { ReadOptions, SceneFiles } from '../../formats/reader.ts';
import { modelsAmong } from '../../formats/registry.ts';
import { withSearch } from '../../formats/shared/find.ts';
import { filesInSet } from '../../formats/shared/memory.ts';
import { InputError } from '../../platform/errors.ts';
import type { FileSet, FileSource } from '../renderer-types.ts';

type Bytes = Uint8Array<ArrayBuffer>;
type Content = FileSet['files'][string];

export const isContent = (source: unknown): source is Content =>
  source instanceof Uint8Array || source instanceof ArrayBuffer || source instanceof Blob;
export const isLocation = (source: unknown): source is string | URL =>
  typeof source === 'string' || source instanceof URL;
export const isOnDisk = (source: unknown): source is string | URL =>
  isLocation(source) && !/^(https?|blob|data):/i.test(String(source));

/** A copy, since readers keep and change what they are given. */
async function bytesOf(content: Content): Promise<Bytes> {
  return new Uint8Array(content instanceof Blob ? await content.arrayBuffer() : new Uint8Array(content));
}

/** Without the query, which may hold a token, or a data URL's data. */
function nameOf(url: URL): string {
  return url.protocol === 'data:' ? 'a data URL' : url.href.replace(/[?#].*/s, '');
}

function urlOf(text: string | URL, base?: URL): URL {
  if (URL.canParse(text, base)) return new URL(text, base);
  throw new InputError({ file: String(text), problem: 'this is not a URL that can be read', remedy: 'Check it' });
}

async function download(url: URL, signal: AbortSignal): Promise<Bytes> {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    signal.throwIfAborted();
    const problem = `the download failed (${(((cause as Error).cause ?? cause) as Error).message})`;
    throw new InputError({ file: nameOf(url), problem, remedy: 'Check the URL' }, { cause });
  }
}

/** A model's URIs reach as far from its URL as they would from its path. */
async function openUrl(url: URL, options: ReadOptions, signal: AbortSignal): Promise<SceneFiles> {
  const readUri = async (uri: string): Promise<Bytes> => {
    const target = urlOf(uri, url);
    const isOwnSite = target.origin === url.origin;
    const isBeside = isOwnSite && target.pathname.startsWith(url.pathname.replace(/[^/]*$/, ''));
    if (isBeside || (isOwnSite ? options.allowOutside : options.allowNetwork)) return download(target, signal);
    const [problem, option] = isOwnSite
      ? ["it lies outside the scene's folder", 'allowOutside']
      : ['it is on another site', 'allowNetwork'];
    throw new InputError({ file: uri, problem, remedy: `Set ${option} if you trust the scene` });
  };
  const bytes = await download(url, signal);
  const read = async (path?: string): Promise<Bytes> =>
    path === undefined ? bytes : readUri(path.split('/').map(encodeURIComponent).join('/'));
  return withSearch({ name: nameOf(url), read, readUri }, undefined, options.warn);
}

function mainOf({ files, main }: FileSet): string {
  const paths = Object.keys(files ?? {});
  const stray = paths.find((path) => !isContent(files[path]));
  if (stray) throw new InputError({ file: stray, problem: 'expected a Uint8Array, an ArrayBuffer or a Blob' });
  const models = main === undefined ? modelsAmong(paths) : paths.filter((path) => path === main);
  if (models.length === 1) return models[0];
  if (models.length > 1) {
    throw new InputError({ problem: `there are several models: ${models.join(', ')}`, remedy: 'Give one' });
  }
  throw new InputError({ problem: `there is no ${main ?? 'model'} among the files`, remedy: 'Add it' });
}

function openSet(set: FileSet, options: ReadOptions, signal: AbortSignal): SceneFiles {
  const main = mainOf(set);
  const files = filesInSet(
    main,
    Object.entries(set.files).map(([path, content]) => [path, () => bytesOf(content)]),
  );
  const readUri = async (uri: string): Promise<Bytes> => {
    if (!/^https?:/i.test(uri)) return files.readUri(uri);
    if (options.allowNetwork) return download(urlOf(uri), signal);
    const remedy = 'Set allowNetwork if you trust the scene';
    throw new InputError({ file: uri, problem: 'it is on the network', remedy });
  };
  return { ...files, readUri };
}

export async function openFiles(
  source: FileSource | FileSet,
  options: ReadOptions,
  signal: AbortSignal,
): Promise<SceneFiles> {
  if (isLocation(source)) return openUrl(urlOf(source), options, signal);
  if (!isContent(source)) return openSet(source, options, signal);
  const main = (source as Partial<File>).name ?? 'the file';
  return openSet({ files: { [main]: source }, main }, options, signal);
}
