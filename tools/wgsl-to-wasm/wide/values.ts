// Values of four invocations at once. Each scalar component is a part of its own: a vector with one lane for each
// invocation, or a plain scalar if they all have the same. The ordinary compiler does the arithmetic on parts.
import type { Emitter } from '../emitter.ts';
import { broadcast, concatenate, split } from '../lanes.ts';
import { numeric, Refusal, type Scalar, type Type } from '../types.ts';
import { concrete, constant, type Numeric, type Value, withScalar } from '../values.ts';

export const WIDTH = 4;

export interface Wide {
  kind: 'wide';
  type: Type;
  /** Depth first. */
  parts: Numeric[];
}

export type Place =
  /** `owner` stands for the invocations that were active where it was declared. */
  | { kind: 'locals'; type: Type; parts: Numeric[]; owner: object }
  /** `spread` holds each invocation's bytes past the address, if they differ. */
  | { kind: 'memory'; type: Type; address: string; offset: number; spread?: string; binding?: number }
  | { kind: 'component'; type: Type; vector: Place; index: Numeric };

export interface Pointer {
  kind: 'pointer';
  target: Place;
}

export type WideValue = Wide | Pointer;
export type WideOperand = WideValue | Place;

export const isUniform = (part: Numeric): boolean => part.type.lanes === 1;
export const isPlace = (operand: WideOperand): operand is Place =>
  operand.kind !== 'wide' && operand.kind !== 'pointer';

export function scalarsOf(type: Type): Scalar[] {
  if (type.kind === 'numeric') return new Array<Scalar>(type.lanes).fill(type.scalar);
  if (type.kind === 'struct') return type.members.flatMap((member) => scalarsOf(member.type));
  if (type.kind === 'array' && type.count)
    return Array.from({ length: type.count }, () => scalarsOf(type.element)).flat();
  throw new Refusal(`${type.kind}s cannot be copied`);
}

export const vectorOf = (parts: Numeric[]): Wide => ({
  kind: 'wide',
  type: numeric(parts[0].type.scalar, parts.length),
  parts,
});

export function asWide(value: WideValue | undefined): Wide {
  if (value?.kind !== 'wide') throw new Refusal('a value is needed here');
  return value;
}

export function typed(parts: readonly Numeric[], type: Type): Wide {
  const scalars = scalarsOf(type);
  if (scalars.length !== parts.length) throw new Refusal(`${scalars.length} components are needed here`);
  return { kind: 'wide', type, parts: parts.map((part, at) => withScalar(part, scalars[at])) };
}

export const zeroed = (type: Type): Wide => ({
  kind: 'wide',
  type,
  parts: scalarsOf(type).map((scalar) => constant(scalar, [0])),
});

export const concreted = (value: Wide): Wide =>
  value.type.kind === 'numeric' ? vectorOf(value.parts.map(concrete)) : value;

export function pinned<V extends WideValue>(out: Emitter, value: V): V {
  return value.kind === 'wide' ? { ...value, parts: value.parts.map((part) => out.pin(part)) } : value;
}

/** The code of a part with a lane for each invocation. */
export const inLanes = (out: Emitter, part: Numeric): string => out.code(broadcast(out, part, WIDTH));

/** One invocation's value, as that of all. */
export function widened(out: Emitter, value: Value): Wide {
  if (value.kind === 'pointer') throw new Refusal('a value is needed here');
  if (value.kind !== 'numeric') {
    return { kind: 'wide', type: value.type, parts: value.fields.flatMap((field) => widened(out, field).parts) };
  }
  return vectorOf(value.type.lanes === 1 ? [value] : split(out, value));
}

/** The inverse, which takes its scalars from the front of `parts`. */
export function narrowed(out: Emitter, type: Type, parts: Numeric[]): Value {
  if (type.kind === 'struct') {
    return { kind: 'struct', type, fields: type.members.map((member) => narrowed(out, member.type, parts)) };
  }
  if (type.kind !== 'numeric') throw new Refusal(`${type.kind}s cannot be copied`);
  const own = parts.splice(0, type.lanes);
  return out.pin(own.length === 1 ? own[0] : concatenate(out, own));
}

/** Applies `make` to the first components of all arguments, then to the second, and so on. A scalar serves for all. */
export function partwise(out: Emitter, args: readonly Wide[], make: (...parts: Numeric[]) => Numeric): Wide {
  const count = Math.max(...args.map(({ parts }) => parts.length));
  const lists = args.map((arg) => (arg.parts.length < count ? pinned(out, arg) : arg).parts);
  return vectorOf(Array.from({ length: count }, (_, at) => make(...lists.map((parts) => parts[at % parts.length]))));
}
