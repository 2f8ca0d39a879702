// What flows between MaterialX's nodes, and how a node of the library is defined.
import type { Operand } from '../../scene/graph/build.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import type { Wrap } from '../../scene/texture.ts';
import type { Shading } from './shading.ts';

/** The rgba of an opened image, in linear Rec. 709 where it holds colours, at UVs whose v runs upward. */
export type Picture = (
  uv: Operand,
  use: { wrapU: Wrap; wrapV: Wrap; isNearest: boolean; isWanted: Operand },
) => GraphNode;

/** A number, a vector, an EDF's radiance or a displacement's offset; the rows of a matrix or a VDF; and the rest. */
export type Content = GraphNode | GraphNode[] | string | Picture | Shading | undefined;

export interface Value {
  type: string;
  content: Content;
}

/** Without a prototype, since the keys come from files. */
const byType = (counts: object): Readonly<Record<string, number | undefined>> =>
  Object.assign(Object.create(null), counts);

export const LANES = byType({
  float: 1,
  integer: 1,
  boolean: 1,
  vector2: 2,
  vector3: 3,
  color3: 3,
  vector4: 4,
  color4: 4,
  EDF: 3,
  displacementshader: 3,
});

/** A VDF's rows are its absorption, scattering and anisotropy. */
export const ROWS = byType({ matrix33: 3, matrix44: 4, VDF: 3 });

/** One use of a node. */
export interface Call {
  /** Of its output. */
  type: string;
  lanes: number;
  /** An input, with its default if it is not given. */
  value(name: string): Value;
  /** The value of an input that is a string. */
  text(name: string): string;
  /** The value of an input that must be the same everywhere. */
  fixed(name: string): number;
  /** No other node of the material has the same. */
  serial: number;
  warn(problem: string): void;
  fail(problem: string, remedy?: string): never;
}

export type Numbers = Readonly<Record<string, GraphNode>>;
type Result = Content | Operand | { outputs: Record<string, Operand> };
export type Make = (inputs: Numbers, call: Call) => Result;

/**
 * The signature lists `name:type=default`, and after `>` the output's type, or several as `name:type`. Besides the
 * short names of `signature.ts`, a type may be T for the output's, or S for that or a float.
 */
export type Definition = readonly [signature: string, make: Make];
export type Definitions = Readonly<Record<string, Definition>>;

export const lanesOf = (call: Call, input: string): number => LANES[call.value(input).type] ?? 1;
export const rowsOf = (call: Call, input: string): GraphNode[] => call.value(input).content as GraphNode[];
