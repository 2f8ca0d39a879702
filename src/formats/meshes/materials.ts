// Finds the materials that a mesh's parts name.
import { InputError } from '../../platform/errors.ts';
import { LimitError } from '../../scene/limits.ts';
import type { Material } from '../../scene/material.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { nameOf, pathsToTry } from '../shared/files.ts';
import type { Image } from '../shared/image-paint.ts';
import { Images } from '../shared/images.ts';
import { matchName } from '../shared/names.ts';
import { quoted } from '../shared/numbers.ts';
import { type MapName, type MtlEntry, parseMtl, plainMap } from './mtl.ts';
import { convertMtl } from './mtl-material.ts';

/** An entry, and the path of the file that its maps are relative to, unless that is the mesh's own. */
export type Library = Map<string, { entry: MtlEntry; path?: string }>;

/** Reads what follows each `mtllib`. Meshes are often passed on without these files, so a missing one only warns. */
export async function readLibraries(lines: string[], files: SceneFiles, { warn }: ReadOptions): Promise<Library> {
  const library: Library = new Map();
  let redefined: string | undefined;
  const add = async (name: string): Promise<InputError | undefined> => {
    let fault: InputError | undefined;
    for (const path of pathsToTry('', name.replace(/^"(.*)"$/, '$1'))) {
      const bytes = await files.read(path).catch((error) => {
        if (!(error instanceof InputError) || error instanceof LimitError) throw error;
        fault ??= error;
      });
      if (!bytes) continue;
      for (const entry of parseMtl(bytes, nameOf(files, path), warn)) {
        if (library.has(entry.name)) redefined ??= `${nameOf(files, path)}: the material ${quoted(entry.name)}`;
        library.set(entry.name, { entry, path });
      }
      return undefined;
    }
    return fault;
  };
  for (const line of new Set(lines.filter(Boolean))) {
    // Spaces part several names by the format, and lie within one by custom.
    const names = line.split(/(?<=\.mtl"?)\s+/i);
    for (const name of names) {
      const fault = await add(name);
      if (fault) warn(`${files.name}: ${fault.message} Rendering without its materials.`);
    }
  }
  if (redefined) warn(`${redefined} is defined more than once, and the last counts.`);
  return library;
}

/** A PLY file names only textures. */
export function textureLibrary(paths: string[]): Library {
  const entryOf = (name: string): MtlEntry => ({ name, values: {}, maps: { kd: plainMap(name) } });
  return new Map(paths.map((path) => [path, { entry: entryOf(path) }]));
}

export async function loadMaterials(
  names: Set<string>,
  library: Library,
  files: SceneFiles,
  options: ReadOptions,
): Promise<Map<string, Material>> {
  const images = new Images(files, options);
  const materials = new Map<string, Material>();
  const converted = new Map<MtlEntry, Material>();
  const defined = [...library.keys()];
  const sourceOf = (name: string): ReturnType<Library['get']> =>
    library.get(name) ?? library.get(matchName(name, defined) ?? name);
  const unknown = [...names].filter((name) => !sourceOf(name) && !/^(\(null\)|none|default)?$/i.test(name));
  if (unknown.length > 0) {
    const others = unknown.length > 1 ? ` and ${unknown.length - 1} more` : '';
    options.warn(
      `${files.name}: no MTL file defines the material ${quoted(unknown[0])}${others}, so plain grey is used.`,
    );
  }
  for (const name of names) {
    const { entry, path } = sourceOf(name) ?? {};
    if (!entry) continue;
    const opened: Partial<Record<MapName, Image>> = {};
    for (const [slot, map] of Object.entries(entry.maps)) {
      const where = { file: nameOf(files, path), place: path && `material ${quoted(name)}` };
      opened[slot as MapName] = await images.open(pathsToTry(path ?? '', map.path), where);
    }
    converted.set(entry, converted.get(entry) ?? convertMtl(entry, opened));
    materials.set(name, converted.get(entry) as Material);
  }
  return materials;
}
