// One USD file, as text and crate both give it: opinions about prims, before any composition.
import { InputError } from '../../../platform/errors.ts';
import type { Limits } from '../../../scene/limits.ts';

export type Numbers = Float32Array | Float64Array | Int32Array;

/**
 * Vectors, matrices and arrays of them are flat, with quaternions as xyzw. Booleans are 0 and 1, and tokens and asset
 * paths are strings. Null is a value that is blocked, or of a type that nothing here uses.
 */
export type Value = number | string | Numbers | string[] | null;

/** Edits to the list that weaker opinions give, or with `explicit` a list in its place. */
export type ListEdits<Item> = Partial<Record<'explicit' | 'delete' | 'add' | 'prepend' | 'append' | 'reorder', Item[]>>;

/** Takes a time code `t` of a layer to `offset + scale * t` in the one that names it. */
export interface Clock {
  offset: number;
  scale: number;
}

export const SAME_CLOCK: Clock = { offset: 0, scale: 1 };

/** Without `asset` it is internal, and without `path` it is to the default prim. */
export interface Reference extends Clock {
  asset: string;
  path: string;
}

export interface Samples {
  /** Rising. */
  timeCodes: ArrayLike<number>;
  at(index: number): Value;
}

export interface PropertySpec {
  typeName?: string;
  /** A crate's values are unpacked when they are asked for. Each call gives the same object. */
  value?: () => Value;
  samples?: Samples;
  /** Of a relationship, or the connections of an attribute. */
  targets?: ListEdits<string>;
  metadata?: Map<string, Value>;
}

export interface PrimSpec {
  specifier: 'def' | 'over' | 'class';
  typeName?: string;
  metadata: Map<string, Value>;
  references?: ListEdits<Reference>;
  payload?: ListEdits<Reference>;
  inherits?: ListEdits<string>;
  specializes?: ListEdits<string>;
  variantSets?: ListEdits<string>;
  apiSchemas?: ListEdits<string>;
  inactiveIds?: ListEdits<number>;
  selections?: Map<string, string>;
  childOrder?: string[];
  children: Map<string, PrimSpec>;
  /** By `variantStep`. */
  variants?: Map<string, PrimSpec>;
  properties: Map<string, PropertySpec>;
}

export interface Layer {
  /** For messages. */
  file: string;
  /** Its metadata is the layer's. */
  root: PrimSpec;
  sublayers: Reference[];
  /** What it holds that is not read, in words. */
  skipped: Set<string>;
}

export interface LayerOptions {
  file: string;
  limits?: Partial<Limits>;
}

/** By the name of their field or keyword. */
export const SKIPPED_FEATURES = new Map([
  ['clips', 'value clips'],
  ['relocates', 'relocates'],
  ['layerRelocates', 'relocates'],
  ['spline', 'animation splines'],
  ['expressionVariables', 'variable expressions'],
]);

export function emptyPrim(): PrimSpec {
  return { specifier: 'over', metadata: new Map(), children: new Map(), properties: new Map() };
}

/** A variant's step in a path, as in `/Car/{paint=red}/Body`. */
export function variantStep(set: string, variant: string): string {
  return `{${set}=${variant}}`;
}

export function damaged(file: string, problem: string, place?: string): InputError {
  return new InputError({ file, place, problem, remedy: 'Export or download the file again' });
}

export function floatFromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return (bits & 0x8000 ? -1 : 1) * (exponent < 31 ? size : fraction ? Number.NaN : Infinity);
}

/** To the nearest half float, and to the even one in a tie. */
export function roundToHalf(value: number): number {
  const step = 2 ** Math.max(Math.floor(Math.log2(Math.abs(value))) - 10, -24);
  const steps = Math.fround(value) / step;
  return step * (Math.abs(steps % 1) === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps));
}
