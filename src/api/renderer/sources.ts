// Reads scenes and environment maps from wherever the caller has them.
import type { Document } from '@gltf-transform/core';
import type { Model, ReadOptions } from '../../formats/model.ts';
import { adjustModel, OTHER_FORMATS, readOtherFormat } from '../../formats/readers.ts';
import { InputError, type Warn } from '../../platform/errors.ts';
import type { RadianceMap } from '../../scene/scene.ts';
import type { FileSet, FileSource, SceneSource } from '../renderer-types.ts';
import type { GroundData } from '../scene-data.ts';
import { mapFromData, modelFromData } from './data-model.ts';

type Bytes = Uint8Array<ArrayBuffer>;
type Content = FileSet['files'][string];

/** What a host with a file system adds. */
export interface Disk {
  readModel(path: string | URL, options: ReadOptions): Promise<Model>;
  readMap(path: string | URL, warn: Warn): Promise<RadianceMap>;
}

interface OpenedFile {
  name: string;
  bytes: Bytes;
  readUri(uri: string): Promise<Bytes>;
}

const isContent = (source: unknown): source is Content =>
  source instanceof Uint8Array || source instanceof ArrayBuffer || source instanceof Blob;
const isLocation = (source: unknown): source is string | URL => typeof source === 'string' || source instanceof URL;
const isOnDisk = (source: unknown): source is string | URL =>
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
async function openUrl(url: URL, options: ReadOptions, signal: AbortSignal): Promise<OpenedFile> {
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
  return { name: nameOf(url), bytes: await download(url, signal), readUri };
}

function mainOf({ files, main }: FileSet): string {
  const paths = Object.keys(files ?? {});
  const stray = paths.find((path) => !isContent(files[path]));
  if (stray) throw new InputError({ file: stray, problem: 'expected a Uint8Array, an ArrayBuffer or a Blob' });
  // A pbrt scene comes with meshes of its own.
  const kinds = main === undefined ? [/\.(glb|gltf)$/i, /\.pbrt(\.gz)?$/i, OTHER_FORMATS] : [];
  const kind = kinds.find((pattern) => paths.some((path) => pattern.test(path)));
  const models = paths.filter((path) => kind?.test(path) ?? path === main);
  if (models.length === 1) return models[0];
  if (models.length > 1) {
    throw new InputError({ problem: `there are several models: ${models.join(', ')}`, remedy: 'Give one' });
  }
  throw new InputError({ problem: `there is no ${main ?? 'model'} among the files`, remedy: 'Add it' });
}

function decodePercents(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    // Some exporters write a file's name as it is.
    return uri;
  }
}

function joinPath(file: string, relative: string): string {
  const steps: string[] = [];
  for (const step of [...file.split('/').slice(0, -1), ...relative.split(/[/\\]/)]) {
    if (step === '..') steps.pop();
    else if (step !== '.' && step !== '') steps.push(step);
  }
  return steps.join('/');
}

async function openSet(set: FileSet, options: ReadOptions, signal: AbortSignal): Promise<OpenedFile> {
  const name = mainOf(set);
  const files = new Map(Object.entries(set.files).map(([path, content]) => [joinPath('', path), content]));
  const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  const readUri = async (uri: string): Promise<Bytes> => {
    if (/^https?:/i.test(uri)) {
      if (options.allowNetwork) return download(urlOf(uri), signal);
      const remedy = 'Set allowNetwork if you trust the scene';
      throw new InputError({ file: uri, problem: 'it is on the network', remedy });
    }
    const path = joinPath(name, decodePercents(uri));
    // Files that were picked one by one have lost their folders.
    const content = files.get(path) ?? files.get(joinPath(name, baseName(path)));
    if (content) return bytesOf(content);
    throw new InputError({ file: uri, problem: 'it is not among the files given', remedy: 'Give it with the model' });
  };
  return { name, bytes: await bytesOf(set.files[name]), readUri };
}

function openFile(source: FileSource | FileSet, options: ReadOptions, signal: AbortSignal): Promise<OpenedFile> {
  if (isLocation(source)) return openUrl(urlOf(source), options, signal);
  if (!isContent(source)) return openSet(source, options, signal);
  const main = (source as Partial<File>).name ?? 'the file';
  return openSet({ files: { [main]: source }, main }, options, signal);
}

function refuseKind(place: string, expected: string): never {
  throw new InputError({ place, problem: `expected a path, a URL, bytes, ${expected}` });
}

async function readOpened({ name, bytes, readUri }: OpenedFile, options: ReadOptions): Promise<Model> {
  if (OTHER_FORMATS.test(name)) {
    const read = async (path?: string): Promise<Bytes> =>
      path === undefined ? bytes : readUri(path.split('/').map(encodeURIComponent).join('/'));
    return readOtherFormat({ name, read }, options);
  }
  const [{ readDocument }, { modelFromDocument }] = await Promise.all([
    import('../../formats/gltf/document.ts'),
    import('../../formats/gltf/model.ts'),
  ]);
  return modelFromDocument(await readDocument(bytes, name, readUri, options), name, options);
}

export async function readScene(
  source: SceneSource,
  options: ReadOptions,
  signal: AbortSignal,
  disk?: Disk,
): Promise<{ model: Model; ground?: GroundData }> {
  if (disk && isOnDisk(source)) return { model: await disk.readModel(source, options) };
  const isFile = isLocation(source) || isContent(source);
  if (!isFile && (typeof source !== 'object' || !source)) refuseKind('scene', 'files, a Document or arrays');
  if (!isFile && !('files' in source) && !('getRoot' in source)) {
    const { model, ground } = await modelFromData(source);
    return { model: await adjustModel(model, 'the scene', options), ground };
  }
  if (!isFile && 'getRoot' in source) {
    const { modelFromDocument } = await import('../../formats/gltf/model.ts');
    const name = 'the document';
    return { model: await adjustModel(await modelFromDocument(source as Document, name, options), name, options) };
  }
  const file = await openFile(source as FileSource | FileSet, options, signal);
  return { model: await adjustModel(await readOpened(file, options), file.name, options) };
}

export async function readEnvironment(
  source: FileSource | RadianceMap,
  warn: Warn,
  signal: AbortSignal,
  disk?: Disk,
): Promise<RadianceMap> {
  if (disk && isOnDisk(source)) return disk.readMap(source, warn);
  if (!isLocation(source) && !isContent(source)) {
    return typeof source === 'object' && source ? mapFromData(source) : refuseKind('environment', 'or floats');
  }
  const { name, bytes } = await openFile(source, { warn }, signal);
  const { decodeRadianceMap } = await import('../../formats/environment.ts');
  // An OpenEXR file starts with "v/".
  return decodeRadianceMap(bytes, bytes[0] === 0x76 && bytes[1] === 0x2f ? '.exr' : '.hdr', name, warn);
}
