import type { Object3D } from 'three';

/** How messages refer to an object: by its name, or else by that of the nearest ancestor that has one. */
export function describe(object: Object3D): string {
  if (object.name) return `${object.type} "${object.name}"`;
  let owner = object.parent;
  while (owner && !owner.name) owner = owner.parent;
  return `${object.type} ${object.id}${owner ? ` in "${owner.name}"` : ''}`;
}
