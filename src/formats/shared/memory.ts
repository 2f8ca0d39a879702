// A model's files from a set that is at hand: those that a user gave, or those in an archive.
import { InputError } from '../../platform/errors.ts';
import type { SceneFiles } from '../reader.ts';
import { joinPaths } from './files.ts';
import { withSearch } from './find.ts';
import { decodePercents } from './names.ts';

type Load = () => Promise<Uint8Array<ArrayBuffer>>;

/** `entries` go by their paths within the set, of which `main` is the model's. It may name any of them. */
export function filesInSet(main: string, entries: Iterable<[path: string, load: Load]>): SceneFiles {
  const inSet = (path: string): string => joinPaths('', path.replace(/^([a-z]:)?[/\\]+/i, ''));
  const loads = new Map([...entries].map(([path, load]) => [inSet(path), load]));
  const locate = (path: string): string => inSet(joinPaths(inSet(main), path));
  const read = async (path?: string): ReturnType<Load> => {
    const load = loads.get(path === undefined ? inSet(main) : locate(path));
    if (load) return load();
    throw new InputError({ file: path, problem: 'it is not among the files given', remedy: 'Give it with the model' });
  };
  const list = async (folder: string): Promise<string[]> => {
    const start = locate(folder).replace(/.$/s, '$&/');
    const inside = [...loads.keys()].filter((path) => path.startsWith(start));
    return [...new Set(inside.map((path) => path.slice(start.length).split('/')[0]))];
  };
  return withSearch({ name: main, read, readUri: (uri) => read(decodePercents(uri)) }, list);
}
