// Where the declared fields and queues lie, for the features that a picture uses.
import type { Constants } from '../program.ts';
import { type Optional, PATH_STATE, QUEUES } from './declarations.ts';

export const FIELD_BYTES = 16;

/** The `override` constants that place a path's state. Each optional field that is there has its `FIELD_` too. */
export type PoolLayout = Readonly<Record<string, number> & { PATH_FIELDS: number; QUEUES_IN_USE: number }>;

export const upperSnake = (name: string): string => name.replace(/[A-Z]/g, '_$&').toUpperCase();

/** Those that every path has. They come first, so their places are plain constants. */
export const FIXED_FIELDS = Object.keys(PATH_STATE).filter((name) => !PATH_STATE[name].needs);

/** Without `features`, everything has its place: that is the kernels' default. */
export function poolLayout(features?: Constants): PoolLayout {
  const isNeeded = ({ needs }: Optional): boolean => !needs || !features || needs.some((name) => features[name]);
  const optional = Object.keys(PATH_STATE).filter((name) => PATH_STATE[name].needs && isNeeded(PATH_STATE[name]));
  return {
    ...Object.fromEntries(optional.map((name, index) => [`FIELD_${upperSnake(name)}`, FIXED_FIELDS.length + index])),
    PATH_FIELDS: FIXED_FIELDS.length + optional.length,
    QUEUES_IN_USE: Object.values(QUEUES).map(isNeeded).lastIndexOf(true) + 1,
  };
}

/** A path's state, and its place in every queue. */
export const pathBytes = (layout: PoolLayout): number => FIELD_BYTES * layout.PATH_FIELDS + 4 * layout.QUEUES_IN_USE;
