// What an expression evaluates to while it is being compiled.
import type { Settled } from './settled.ts';
import {
  type ArrayType,
  commonScalar,
  concreteScalar,
  isAbstract,
  type NumericType,
  numeric,
  Refusal,
  type Scalar,
  type StructType,
  type Type,
  typeName,
} from './types.ts';

/** A lane of a v128 that is held in a local; `lane` is absent where all four are alike. */
export interface LaneSource {
  vector: string;
  lane?: number;
}

/**
 * A scalar or vector. The spare lanes of a v128 repeat real ones (xyxy, xyzz), so they never hold slow denormals
 * and `all` and `any` need no mask.
 */
export interface Numeric {
  kind: 'numeric';
  type: NumericType;
  /** Side-effect-free WebAssembly text; empty for constants. */
  code: string;
  constant?: number[];
  /** Where the components came from, so that swizzles and constructors merge into few shuffles. */
  sources?: LaneSource[];
  /** A scalar bool as a lane mask, where that is as cheap. */
  mask?: string;
  /** The scalars that a vector was made from, where they are at hand. */
  components?: Numeric[];
  /** The i32 that an integer vector repeats. */
  splatOf?: string;
  /** An integer's summands, so that an index can be split into parts that fold or leave a loop. */
  terms?: [Numeric, Numeric];
  /** The code of a float's two factors, so that a sum can be fused with them. */
  factors?: string;
  settled?: Settled;
}

export interface Struct {
  kind: 'struct';
  type: StructType;
  fields: Value[];
}

export interface ArrayValue {
  kind: 'array';
  type: ArrayType;
  fields: Value[];
}

/** Pointers exist only at compile time, because every function that takes one is inlined. */
export interface Pointer {
  kind: 'pointer';
  type: { kind: 'pointer' };
  target: Reference;
}

export type Value = Numeric | Struct | ArrayValue | Pointer;

export type Reference =
  | { kind: 'locals'; type: Type; locals: string[] }
  | { kind: 'lane'; type: NumericType; vector: Reference; index: Numeric }
  | { kind: 'memory'; type: Type; address: string; offset: number; binding?: number };

export type Operand = Value | Reference;

export function isReference(operand: Operand): operand is Reference {
  return operand.kind === 'locals' || operand.kind === 'lane' || operand.kind === 'memory';
}

export function computed(type: NumericType, code: string): Numeric {
  return { kind: 'numeric', type, code };
}

function wrap(scalar: Scalar, value: number): number {
  if (scalar === 'f32') return Math.fround(value);
  if (scalar === 'u32') return value >>> 0;
  if (scalar === 'i32') return value | 0;
  if (scalar === 'bool') return value ? 1 : 0;
  return scalar === 'int' ? Math.trunc(value) : value;
}

export function constant(scalar: Scalar, components: readonly number[]): Numeric {
  const type = numeric(scalar, components.length);
  return { kind: 'numeric', type, code: '', constant: components.map((value) => wrap(scalar, value)) };
}

export function zeroOf(type: Type): Value {
  if (type.kind === 'numeric') return constant(type.scalar, new Array<number>(type.lanes).fill(0));
  if (type.kind === 'struct') return { kind: 'struct', type, fields: type.members.map((m) => zeroOf(m.type)) };
  if (type.kind === 'pointer') throw new Refusal('a pointer has no zero value');
  return { kind: 'array', type, fields: Array.from({ length: type.count ?? 0 }, () => zeroOf(type.element)) };
}

export function asNumeric(value: Value): Numeric {
  if (value.kind !== 'numeric') throw new Refusal(`a scalar or vector is needed here, not ${typeName(value.type)}`);
  return value;
}

/** Applies WGSL's only automatic conversion: from an abstract constant to a concrete one. */
export function withScalar(value: Numeric, scalar: Scalar): Numeric {
  const from = value.type.scalar;
  if (from === scalar) return value;
  const converts = from === 'int' ? scalar !== 'bool' : from === 'float' && scalar === 'f32';
  if (!converts || !value.constant) throw new Refusal(`${typeName(value.type)} does not convert to ${scalar}`);
  return constant(scalar, value.constant);
}

export function unify(values: readonly Numeric[]): Numeric[] {
  const scalar = commonScalar(values.map((value) => value.type.scalar));
  return values.map((value) => withScalar(value, scalar));
}

export function concrete<V extends Value>(value: V): V | Numeric {
  if (value.kind !== 'numeric' || !isAbstract(value.type.scalar)) return value;
  return withScalar(value, concreteScalar(value.type.scalar));
}

export function coerce(value: Value, type: Type): Value {
  if (value.kind === 'numeric' && type.kind === 'numeric' && value.type.lanes === type.lanes) {
    return withScalar(value, type.scalar);
  }
  if (value.kind === 'array' && type.kind === 'array') {
    return { kind: 'array', type, fields: value.fields.map((field) => coerce(field, type.element)) };
  }
  if (typeName(value.type) === typeName(type)) return value;
  throw new Refusal(`${typeName(type)} is needed here, not ${typeName(value.type)}`);
}

export function leafValues(value: Value): Numeric[] {
  return value.kind === 'struct' ? value.fields.flatMap(leafValues) : [asNumeric(value)];
}

/** The inverse of `leafValues`: `next` gives each leaf's code in turn. */
export function fromLeaves(type: Type, next: (leaf: NumericType) => string): Value {
  if (type.kind === 'numeric') return computed(type, next(type));
  if (type.kind !== 'struct') throw new Refusal(`${type.kind}s cannot be copied or returned`);
  return { kind: 'struct', type, fields: type.members.map((member) => fromLeaves(member.type, next)) };
}

/** For each of a v128's four lanes, the component it holds. */
export function laneComponents(lanes: number): number[] {
  return [0, 1, 2, 3].map((lane) => (lanes === 3 ? Math.min(lane, 2) : lane % lanes));
}

/** A constant's components as the bits that a register holds. */
export function constantBits(scalar: Scalar, components: readonly number[]): number[] {
  if (concreteScalar(scalar) === 'f32') return [...new Uint32Array(Float32Array.from(components).buffer)];
  return components.map((value) => (scalar === 'bool' && components.length > 1 ? -value : value) >>> 0);
}
