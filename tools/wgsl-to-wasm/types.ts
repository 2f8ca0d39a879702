// WGSL's types, as far as the compiler takes them, and their layout in memory.

/** `int` and `float` are WGSL's abstract types, which only constants have. */
export type Scalar = 'bool' | 'i32' | 'u32' | 'f32' | 'int' | 'float';

/** A scalar is a vector of one lane. */
export interface NumericType {
  kind: 'numeric';
  scalar: Scalar;
  lanes: number;
}

export interface StructType {
  kind: 'struct';
  name: string;
  members: { name: string; type: Type }[];
}

export interface ArrayType {
  kind: 'array';
  element: Type;
  count: number | undefined;
}

export type Type = NumericType | StructType | ArrayType | { kind: 'pointer' };

/** WGSL that is wrong, or that the compiler does not take. Whoever knows the source position adds it. */
export class Refusal extends Error {
  position: number | undefined;
}

export function numeric(scalar: Scalar, lanes = 1): NumericType {
  return { kind: 'numeric', scalar, lanes };
}

export const isAbstract = (scalar: Scalar): boolean => scalar === 'int' || scalar === 'float';
export const isFloat = (scalar: Scalar): boolean => scalar === 'f32' || scalar === 'float';

export function concreteScalar(scalar: Scalar): Scalar {
  if (scalar === 'int') return 'i32';
  return scalar === 'float' ? 'f32' : scalar;
}

export function commonScalar(scalars: readonly Scalar[]): Scalar {
  const concrete = scalars.find((scalar) => !isAbstract(scalar));
  return concrete ?? (scalars.includes('float') ? 'float' : 'int');
}

/** Even a lone f32 lives in all lanes of a v128: it then scales vectors, and takes min and select, at no cost. */
export function inVector(type: NumericType): boolean {
  return type.lanes > 1 || isFloat(type.scalar);
}

export const wasmType = (type: NumericType): 'v128' | 'i32' => (inVector(type) ? 'v128' : 'i32');

export function typeName(type: Type): string {
  if (type.kind === 'numeric') return type.lanes === 1 ? type.scalar : `vec${type.lanes}<${type.scalar}>`;
  return type.kind === 'struct' ? type.name : type.kind;
}

/** The numeric members of a type, depth first: each takes one WebAssembly local. */
export function leavesOf(type: Type): NumericType[] {
  if (type.kind === 'numeric') return [type];
  if (type.kind === 'struct') return type.members.flatMap((member) => leavesOf(member.type));
  throw new Refusal(`${type.kind}s cannot be copied, returned or held in a local struct`);
}

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

export function alignOf(type: Type): number {
  if (type.kind === 'numeric') return type.lanes === 3 ? 16 : 4 * type.lanes;
  if (type.kind === 'struct') return Math.max(...type.members.map((member) => alignOf(member.type)));
  if (type.kind === 'array') return alignOf(type.element);
  throw new Refusal('pointers cannot be stored');
}

/** The offset of each member, then the end of the last. */
export function memberOffsets(type: StructType): number[] {
  let end = 0;
  const offsets = type.members.map((member) => {
    const offset = roundUp(end, alignOf(member.type));
    end = offset + sizeOf(member.type);
    return offset;
  });
  return [...offsets, end];
}

export const strideOf = (type: ArrayType): number => roundUp(sizeOf(type.element), alignOf(type.element));

export function sizeOf(type: Type): number {
  if (type.kind === 'numeric') return 4 * type.lanes;
  if (type.kind === 'struct') return roundUp(memberOffsets(type)[type.members.length], alignOf(type));
  if (type.kind === 'array') return strideOf(type) * (type.count ?? 0);
  throw new Refusal('pointers cannot be stored');
}
