// Follows a glTF's indices: to put changed things in the places of their originals, and to drop what they have replaced.
import type { GLTF } from '@gltf-transform/core';
import { isObject, visitPath, visitProperties } from '../../formats/gltf/json.ts';

type Holder = Record<string, unknown>;
type Reference = [holder: Holder, key: string];

/** These name accessors, views, textures and images only where we look. With any other, no list may be renumbered. */
const UNDERSTOOD =
  /^(KHR_(materials_|texture_|node_|xmp|lights_punctual|mesh_quantization|draco_|meshopt_|animation_pointer)|EXT_(texture_|meshopt_|mesh_gpu_instancing)|MOZ_lightmap)/;
/** They ask for a decoder, or for support, even where nothing uses them. */
const DEMANDING = /draco|meshopt|texture_(webp|avif|basisu)|gpu_instancing|SpecularGlossiness/;

/** Each path ends in a key, or in `*` for all. */
function referencesAt(json: GLTF.IGLTF, ...paths: string[]): Reference[] {
  const found: Reference[] = [];
  for (const path of paths) {
    const [, start, last] = /^(.*)\/([^/]+)$/.exec(path) ?? [];
    visitPath(json, start, (holder) => {
      if (!isObject(holder)) return;
      for (const key of last === '*' ? Object.keys(holder) : [last]) if (key in holder) found.push([holder, key]);
    });
  }
  return found.filter(([holder, key]) => typeof holder[key] === 'number');
}

const PRIMITIVES = 'meshes/#/primitives/#';

function textureReferences(json: GLTF.IGLTF): Reference[] {
  const found: Reference[] = [];
  visitProperties(json.materials, '', (owner, key) => {
    const slot = owner[key];
    if (/Texture$|^MOZ_lightmap$/.test(key) && isObject(slot)) found.push([slot, 'index']);
  });
  return found;
}

/** Those that name a list come before it. */
const REFERENCES = {
  textures: textureReferences,
  images: (json: GLTF.IGLTF): Reference[] =>
    (json.textures ?? []).flatMap((texture) =>
      [texture, ...Object.values(texture.extensions ?? {})].flatMap((holder): Reference[] =>
        isObject(holder) && holder.source !== undefined ? [[holder, 'source']] : [],
      ),
    ),
  accessors: (json: GLTF.IGLTF): Reference[] =>
    referencesAt(
      json,
      ...['indices', 'attributes/*', 'targets/#/*'].map((path) => `${PRIMITIVES}/${path}`),
      ...['input', 'output'].map((key) => `animations/#/samplers/#/${key}`),
      'skins/#/inverseBindMatrices',
      'nodes/#/extensions/EXT_mesh_gpu_instancing/attributes/*',
    ),
  bufferViews: (json: GLTF.IGLTF): Reference[] =>
    referencesAt(
      json,
      ...['', 'sparse/indices/', 'sparse/values/'].map((path) => `accessors/#/${path}bufferView`),
      'images/#/bufferView',
      `${PRIMITIVES}/extensions/KHR_draco_mesh_compression/bufferView`,
    ),
};

const LISTS = Object.keys(REFERENCES) as (keyof typeof REFERENCES)[];

/** Call it before the changes. It gives what drops the things that they leave unused. */
export function sweeperOf(json: GLTF.IGLTF): () => void {
  const usedIn = (references: Reference[]): Set<unknown> => new Set(references.map(([holder, key]) => holder[key]));
  const before = LISTS.map((list) => usedIn(REFERENCES[list](json)));
  return () => {
    const isSafe = (json.extensionsUsed ?? []).every((name) => UNDERSTOOD.test(name));
    for (const [at, list] of isSafe ? LISTS.entries() : []) {
      const references = REFERENCES[list](json);
      const used = usedIn(references);
      const kept: object[] = [];
      const numbers = json[list]?.map((item, index) =>
        used.has(index) || !before[at].has(index) ? kept.push(item) - 1 : -1,
      );
      for (const [holder, key] of references) holder[key] = numbers?.[holder[key] as number];
      Object.assign(json, { [list]: kept });
    }
    const text = JSON.stringify(json);
    const isNeeded = (name: string): boolean => !DEMANDING.test(name) || text.includes(`"${name}":`);
    json.extensionsUsed = json.extensionsUsed?.filter(isNeeded);
    json.extensionsRequired = json.extensionsRequired?.filter(isNeeded);
  };
}

/** A changed copy of the item at `home`, or a new one. */
export interface Newcomer<Item> {
  item: Item;
  home?: number;
}

/** Points each holder at its item. One takes its original's place if nothing else of `holders` still needs that. */
export function seat<Item, Key extends string>(
  list: Item[],
  holders: Partial<Record<Key, number>>[],
  key: Key,
  wanted: Map<Partial<Record<Key, number>>, Newcomer<Item>>,
): void {
  const taken = new Set<number | undefined>(
    holders.filter((holder) => !wanted.has(holder)).map((holder) => holder[key]),
  );
  const seats = new Map<Item, number>();
  for (const [holder, { item, home }] of wanted) {
    const index = seats.get(item) ?? (home === undefined || taken.has(home) ? list.length : home);
    list[index] = item;
    taken.add(index);
    seats.set(item, index);
    holder[key] = index;
  }
}
