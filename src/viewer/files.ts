// The files that were dropped, picked or served, sorted into a model and an environment.
import type { Job } from 'splitray';
import { type FileSet, mapJobFiles, modelsAmong, SCENE_EXTENSIONS } from '../api/internal-browser.ts';
import type { ServedFile, Session } from './session.ts';

export interface Given<Source> {
  source: Source;
  /** For people. */
  name: string;
  /** For a job. It is relative if the file was dropped or picked, since a page is not told where that lies. */
  path: string;
  isRelative: boolean;
}

export interface GivenModel extends Given<FileSet> {
  /** How a job names the models of the set. */
  fields: Pick<Job, 'scene' | 'objects'>;
}

export interface Delivery extends Pick<Session, 'settings' | 'reading' | 'links'> {
  model?: GivenModel;
  environment?: Given<File>;
}

const MAP_EXTENSIONS = ['.hdr', '.exr'];
/** macOS leaves such a twin beside each file on other systems' disks and in archives. */
const RESOURCE_FORK = /(^|\/)(\._|__MACOSX\/)/;

export const baseName = (path: string): string => path.replace(/^.*[/\\]/s, '');

function given<Source>(source: Source, path: string, isRelative = true): Given<Source> {
  return { source, name: baseName(path), path, isRelative };
}

export function sortFiles(files: Record<string, File>): Delivery {
  const paths = Object.keys(files)
    .filter((path) => !RESOURCE_FORK.test(path))
    .sort();
  const models = modelsAmong(paths);
  // A pbrt scene names its own maps, which need not be panoramas.
  const map = /\.pbrt(\.gz)?$/i.test(models[0])
    ? undefined
    : paths.find((path) => MAP_EXTENSIONS.some((ending) => path.toLowerCase().endsWith(ending)));
  if (models.length > 1) throw new Error(`There are several models: ${models.join(', ')}. Open one of them.`);
  if (models.length === 0 && !map) {
    const what = paths.length === 1 ? `${paths[0]}: this is not` : 'None of these files is';
    const endings = [...SCENE_EXTENSIONS, ...MAP_EXTENSIONS].join(', ');
    throw new Error(`${what} a model or an environment. Open a file that ends in ${endings}.`);
  }
  const [main] = models;
  const folder = main?.replace(/[^/]*$/, '') ?? '';
  const besideModel = (path: string): string => (path.startsWith(folder) ? path.slice(folder.length) : baseName(path));
  return {
    model: main ? { ...given({ files, main }, besideModel(main)), fields: { scene: besideModel(main) } } : undefined,
    environment: map ? given(files[map], besideModel(map)) : undefined,
  };
}

async function filesUnder(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: [string, File][][] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return files.flat();
    files.push(...(await Promise.all(some.map(filesUnder))));
  }
}

export function pickedFiles(list: FileList): Record<string, File> {
  return Object.fromEntries(Array.from(list, (file) => [file.name, file]));
}

/** With all that is in any folder. Call it during the event, after which the items are gone. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<Record<string, File>> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return pickedFiles(files);
  return Object.fromEntries((await Promise.all(entries.map(filesUnder))).flat());
}

export async function fetchFile({ name, url }: Pick<ServedFile, 'name' | 'url'>): Promise<File> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new File([await response.arrayBuffer()], name);
  } catch (cause) {
    throw new Error(`${name}: the download failed (${(cause as Error).message}). Reload the page.`, { cause });
  }
}

export async function servedFiles(): Promise<Delivery> {
  const session: Session = JSON.parse(await (await fetchFile({ name: 'The scene', url: 'session.json' })).text());
  const { files: served = [], scene, objects, environment, error, ...rest } = session;
  if (error) throw new Error(error);
  const files = Object.fromEntries((await Promise.all(served.map(fetchFile))).map((file) => [file.name, file]));
  const names = new Map(served.map(({ path, name }) => [path, name]));
  const inSet = mapJobFiles({ scene, objects }, (path) => names.get(path) ?? path);
  const source = { files, main: inSet.scene, objects: inSet.objects };
  const first = scene ?? objects?.[0]?.scene;
  return {
    ...rest,
    model: first ? { ...given(source, first, false), fields: { scene, objects } } : undefined,
    environment: environment && given(await fetchFile(environment), environment.path, false),
  };
}
