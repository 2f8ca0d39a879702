// Finds the files that a model names where people have them. Exporters write paths that held only on their own
// machine, where letter case did not matter, and users then move the files beside the model.
import { InputError, type Warn } from '../../platform/errors.ts';
import { LimitError } from '../../scene/limits.ts';
import type { SceneFiles } from '../reader.ts';
import { baseName, isAbsolute, joinPaths } from './files.ts';
import { decodePercents, matchName } from './names.ts';

/** The names in a folder, by its path from the scene's. None for one that is missing or out of reach. */
export type ListFolder = (path: string) => Promise<string[]>;

const TEXTURE_FOLDERS = ['textures', 'texture', 'tex', 'maps', 'images', '../textures'];
const MOST_FOLDERS_KEPT = 8;

function isUnreadable(error: unknown): boolean {
  return error instanceof InputError && !(error instanceof LimitError);
}

/** The path with ever fewer of its folders, and then its last name in the folders where textures are kept. */
function placesOf(path: string, scene: string): string[] {
  const steps = path.split('/').filter((step) => !/^(\.\.|[a-z]:|)$/i.test(step));
  const tails = steps.map((_, first) => steps.slice(first).join('/')).slice(-1 - MOST_FOLDERS_KEPT);
  const stem = baseName(scene).replace(/\.\w+(\.gz)?$/i, '');
  const kept = [...TEXTURE_FOLDERS, stem, `${stem}.fbm`].map((folder) => `${folder}/${baseName(path)}`);
  return [...(isAbsolute(path) ? [] : [path]), ...tails, ...kept];
}

async function respell(path: string, list: ListFolder): Promise<string | undefined> {
  const steps: string[] = [];
  for (const step of path.split('/')) {
    const name = step === '..' ? step : matchName(step, await list(steps.join('/')));
    if (name === undefined) return undefined;
    steps.push(name);
  }
  return steps.join('/');
}

/** A server shows no folders and each guess is a request, so only the likeliest are made. */
function guessesAt(path: string): string[] {
  const places = [...(isAbsolute(path) ? [] : [path]), baseName(path), `textures/${baseName(path)}`];
  return places.flatMap((place) => [
    place,
    place.normalize('NFC'),
    place.normalize('NFD'),
    place.toLowerCase(),
    place.replace(/\.\w+$/, (end) => end.toLowerCase()),
    place.replace(/\.\w+$/, (end) => end.toUpperCase()),
  ]);
}

async function* candidatesFor(path: string, scene: string, list?: ListFolder): AsyncGenerator<string> {
  if (!list) return yield* new Set(guessesAt(path));
  for (const place of new Set([path, decodePercents(path)].flatMap((spelling) => placesOf(spelling, scene)))) {
    const found = await respell(place, list);
    if (found === undefined) continue;
    yield found;
    // It is where it should be. If it cannot be read, a namesake elsewhere is no answer.
    if (place === path) return;
  }
}

/**
 * Makes `strict` look further for a file that is not where its path says. Every candidate is read through `strict`,
 * so a model reaches no further than before. `warn` hears of a relative path that is found in another folder.
 */
export function withSearch(strict: SceneFiles, listFolder?: ListFolder, warn?: Warn): SceneFiles {
  const listings = new Map<string, Promise<string[]>>();
  const list: ListFolder | undefined =
    listFolder &&
    ((folder) => {
      const names = listings.get(folder) ?? listFolder(folder);
      listings.set(folder, names);
      return names;
    });
  const told = new Set<string>();
  const depthOf = (path: string): number => path.split('/').length;

  async function search<Opened>(fault: unknown, given: string, open: (path: string) => Promise<Opened>) {
    if (!isUnreadable(fault)) throw fault;
    const path = joinPaths('', given);
    for await (const candidate of candidatesFor(path, strict.name, list)) {
      if (candidate === given || candidate === baseName(strict.name)) continue;
      try {
        const opened = await open(candidate);
        const isElsewhere = !isAbsolute(path) && depthOf(candidate) < depthOf(path);
        if (isElsewhere && !told.has(path)) warn?.(`${strict.name}: ${candidate} is read in place of ${path}.`);
        told.add(path);
        return opened;
      } catch (error) {
        if (!isUnreadable(error)) throw error;
      }
    }
    throw fault;
  }

  const { name, read, readUri, stream } = strict;
  async function* searchedStream(pieces: NonNullable<typeof stream>, path?: string): AsyncGenerator<Uint8Array> {
    const start = async (from?: string): Promise<[IteratorResult<Uint8Array>, AsyncIterator<Uint8Array>]> => {
      const rest = pieces(from)[Symbol.asyncIterator]();
      return [await rest.next(), rest];
    };
    const [first, rest] = await (path ? start(path).catch((fault) => search(fault, path, start)) : start(path));
    try {
      for (let piece = first; !piece.done; piece = await rest.next()) yield piece.value;
    } finally {
      await rest.return?.();
    }
  }
  return {
    name,
    read: (path) => (path ? read(path).catch((fault) => search(fault, path, read)) : read(path)),
    readUri(uri) {
      if (/^(?!file:)[a-z][a-z\d+.-]+:/i.test(uri)) return readUri(uri);
      return readUri(uri).catch((fault) => search(fault, decodePercents(uri.replace(/^file:/i, '')), read));
    },
    stream: stream && ((path) => searchedStream(stream, path)),
  };
}
