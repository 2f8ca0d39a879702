import type { MaterialData, SceneEdit } from '../api/browser.ts';
import type { Converted } from './convert.ts';
import { idOf } from './memo.ts';

const textOf = (value: unknown): string =>
  JSON.stringify(value, (key, inner) => (key === 'image' ? idOf(inner) : inner)) ?? '';

/** What an edit cannot change: the meshes, the textures, the floor, and the kinds of material and lamp. */
function structureOf({ instances, materials, lamps, ground }: Converted): string {
  return textOf([
    instances.map(({ mesh }) => idOf(mesh)),
    materials.map((material) => [Object.keys(material), material.textures, Boolean(material.anisotropy)]),
    lamps.map(({ type }) => type),
    ground,
  ]);
}

function changed<Item>(before: Item[], after: Item[]): Record<number, Item> {
  return Object.fromEntries([...after.entries()].filter(([index, item]) => textOf(item) !== textOf(before[index])));
}

/** The edit that turns one scene into the other, or undefined if it has to be loaded again. */
export function editBetween(before: Converted, after: Converted): SceneEdit | undefined {
  if (structureOf(before) !== structureOf(after)) return undefined;
  const factors = ({ materials }: Converted): MaterialData[] => materials.map(({ textures, name, ...rest }) => rest);
  const places = ({ instances }: Converted): { worldFromObject: ArrayLike<number> }[] =>
    instances.map(({ worldFromObject = [] }) => ({ worldFromObject }));
  return {
    materials: changed(factors(before), factors(after)),
    lamps: changed(before.lamps, after.lamps),
    instances: changed(places(before), places(after)),
  };
}
