// What the parts that turn a stage into an asset share.
import { InputError } from '../../../platform/errors.ts';
import type { Limits } from '../../../scene/limits.ts';
import type { Where } from '../../shared/files.ts';
import type { LayerStacks } from '../compose/layer-stacks.ts';
import type { Prim } from '../compose/prim.ts';

/** The time code of an asset at rest. What does not move with time, such as a material, is read at it too. */
export const REST = 0;

export interface Reading {
  file: string;
  root: Prim;
  stacks: LayerStacks;
  limits?: Partial<Limits>;
  metersPerUnit: number;
  timeCodesPerSecond: number;
  /** Warns of each problem once, with the first prim that has it. */
  note(prim: Prim, problem: string): void;
}

/** A prim where it is shown. One in a prototype has a place in each instance. */
export interface Place {
  prim: Prim;
  path: string;
  parent?: Place;
}

export function placeBelow(parent: Place, prim: Prim): Place {
  return { prim, parent, path: `${parent.path}/${prim.name}` };
}

/** From the place itself upward. */
export function* upFrom(place: Place | undefined): Generator<Place> {
  for (let at = place; at; at = at.parent) yield at;
}

/** The place of a prim that `near` refers to, within the same instance where they share one. */
export function placeOf(prim: Prim, near: Place): Place {
  const holder = [...upFrom(near)].find(({ prim: { children } }) => children.get(prim.name) === prim);
  if (holder) return placeBelow(holder, prim);
  return prim.parent ? placeBelow(placeOf(prim.parent, near), prim) : { prim, path: '' };
}

export function whereIs({ opinions, path }: Prim): Where {
  return { file: opinions[0].layer.file, place: path };
}

export function invalid(prim: Prim, problem: string): InputError {
  return new InputError({ ...whereIs(prim), problem, remedy: 'Export the model again' });
}
