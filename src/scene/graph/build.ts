// Makes a graph's nodes. What is constant is worked out at once, and what changes nothing is left out.
import { type Arithmetic, calculate } from './arithmetic.ts';
import type { GraphNode, NoiseKind, Quantity, Space, Vec4 } from './graph.ts';

export type Operand = GraphNode | number | readonly number[];

/** A short list repeats its last number, so that a grey is the same as a single number. */
export function node(operand: Operand): GraphNode {
  if (typeof operand === 'object' && 'op' in operand) return operand;
  const list = typeof operand === 'number' ? [operand] : operand;
  const value = [0, 1, 2, 3].map((lane) => list[Math.min(lane, list.length - 1)]) as Vec4;
  return { op: 'constant', inputs: [], value };
}

export function constantOf(operand: Operand): Vec4 | undefined {
  const made = node(operand);
  return made.op === 'constant' ? made.value : undefined;
}

export function isAlways(operand: Operand, number: number): boolean {
  return constantOf(operand)?.every((lane) => lane === number) ?? false;
}

const LARGEST_VALUE = 3e38;

function apply(op: Arithmetic, ...operands: Operand[]): GraphNode {
  const inputs = operands.map(node);
  const values = inputs.flatMap((input) => (input.op === 'constant' ? [input.value] : []));
  if (values.length < inputs.length) return { op, inputs };
  const value: Vec4 = [0, 0, 0, 0];
  calculate(op, value, 4, values);
  return node(value.map((lane) => Math.min(Math.max(lane || 0, -LARGEST_VALUE), LARGEST_VALUE)));
}

export function add(...terms: Operand[]): GraphNode {
  return terms.map(node).reduce((a, b) => (isAlways(a, 0) ? b : isAlways(b, 0) ? a : apply('add', a, b)));
}

/** A constant factor ends up as the second input of the outermost product. */
export function multiply(...factors: Operand[]): GraphNode {
  const parts = factors.map(splitFactor);
  const factor = parts.reduce((product, [constant]) => apply('multiply', product, constant), node(1));
  const varying = parts.flatMap(([, rest]) => rest ?? []);
  if (varying.length === 0 || isAlways(factor, 0)) return factor;
  const product = varying.reduce((a, b) => apply('multiply', a, b));
  return isAlways(factor, 1) ? product : apply('multiply', product, factor);
}

/** A value as a constant times what varies. */
export function splitFactor(operand: Operand): [Vec4, GraphNode | undefined] {
  const made = node(operand);
  if (made.op === 'constant') return [made.value, undefined];
  const factor = made.op === 'multiply' ? constantOf(made.inputs[1]) : undefined;
  return factor ? [factor, made.inputs[0]] : [[1, 1, 1, 1], made];
}

export function subtract(a: Operand, b: Operand): GraphNode {
  return constantOf(b) ? add(a, multiply(b, -1)) : apply('subtract', a, b);
}

export function divide(a: Operand, b: Operand): GraphNode {
  return constantOf(b) || isAlways(a, 0) ? multiply(a, apply('divide', 1, b)) : apply('divide', a, b);
}

function isSame(a: Operand, b: Operand): boolean {
  const [first, second] = [constantOf(a), constantOf(b)];
  return a === b || (first?.every((value, lane) => value === second?.[lane]) ?? false);
}

export function mix(a: Operand, b: Operand, share: Operand): GraphNode {
  if (isAlways(share, 0) || isSame(a, b)) return node(a);
  if (isAlways(share, 1)) return node(b);
  return isAlways(a, 0) ? multiply(b, share) : apply('mix', a, b, share);
}

/** Lane by lane, `yes` where the test is not 0. */
export function select(no: Operand, yes: Operand, test: Operand): GraphNode {
  if (isAlways(test, 0) || isSame(no, yes)) return node(no);
  return constantOf(test)?.every(Boolean) ? node(yes) : apply('select', no, yes, test);
}

export function power(base: Operand, exponent: Operand): GraphNode {
  if (isAlways(exponent, 1)) return node(base);
  if (isAlways(exponent, 2)) return multiply(base, base);
  return isAlways(exponent, 0.5) ? sqrt(base) : apply('power', base, exponent);
}

export function swizzle(vector: Operand, lanes: Operand): GraphNode {
  const made = node(vector);
  if (isSame(lanes, [0, 1, 2, 3])) return made;
  if (made.op === 'swizzle') return swizzle(made.inputs[0], swizzle(made.inputs[1], lanes));
  const [factor, rest] = splitFactor(made);
  return rest && rest !== made ? multiply(swizzle(rest, lanes), swizzle(factor, lanes)) : apply('swizzle', made, lanes);
}

/** Lane 0 of the first, lane 1 of the second, and so on. */
export function combine(...parts: Operand[]): GraphNode {
  const from = (first: number): number[] => [0, 1, 2, 3].map((lane) => Number(lane >= first));
  return parts.map(node).reduce((vector, part, lane) => select(vector, part, from(lane)));
}

export const min = (a: Operand, b: Operand): GraphNode => apply('min', a, b);
export const max = (a: Operand, b: Operand): GraphNode => apply('max', a, b);
export const clamp = (a: Operand, low: Operand = 0, high: Operand = 1): GraphNode => apply('clamp', a, low, high);
export const less = (a: Operand, b: Operand): GraphNode => apply('less', a, b);
export const equal = (a: Operand, b: Operand): GraphNode => apply('equal', a, b);
export const floor = (a: Operand): GraphNode => apply('floor', a);
export const abs = (a: Operand): GraphNode => apply('abs', a);
export const sqrt = (a: Operand): GraphNode => apply('sqrt', a);
export const exp = (a: Operand): GraphNode => apply('exp', a);
export const log = (a: Operand): GraphNode => apply('log', a);
export const sin = (radians: Operand): GraphNode => apply('sin', radians);
export const atan2 = (y: Operand, x: Operand): GraphNode => apply('atan2', y, x);
export const dot = (a: Operand, b: Operand, lanes = 3): GraphNode => apply('dot', a, b, lanes);
export const cross = (a: Operand, b: Operand): GraphNode => apply('cross', a, b);
export const normalize = (a: Operand, lanes = 3): GraphNode => apply('normalize', a, lanes);

export const negate = (a: Operand): GraphNode => multiply(a, -1);
export const complement = (a: Operand): GraphNode => add(negate(a), 1);
export const square = (a: Operand): GraphNode => multiply(a, a);
export const fract = (a: Operand): GraphNode => subtract(a, floor(a));
export const sign = (a: Operand): GraphNode => subtract(less(0, a), less(a, 0));
export const cos = (radians: Operand): GraphNode => sin(add(radians, Math.PI / 2));
export const acos = (a: Operand): GraphNode => atan2(sqrt(complement(square(a))), a);
export const length = (a: Operand, lanes = 3): GraphNode => sqrt(dot(a, a, lanes));
export const modulo = (a: Operand, b: Operand): GraphNode => subtract(a, multiply(b, floor(divide(a, b))));
export const largest = (rgb: Operand): GraphNode => max(swizzle(rgb, 0), max(swizzle(rgb, 1), swizzle(rgb, 2)));
export const withAlpha = (rgb: Operand, alpha: Operand): GraphNode => select(rgb, alpha, [0, 0, 0, 1]);

export function smoothstep(a: Operand, low: Operand, high: Operand): GraphNode {
  const t = clamp(divide(subtract(a, low), subtract(high, low)));
  return select(complement(less(a, high)), multiply(t, t, add(multiply(t, -2), 3)), less(low, high));
}

export const uv = (uvSet = 0): GraphNode => ({ op: 'uv', inputs: [], uvSet });

export function geometry(quantity: Quantity, space: Space = 'world'): GraphNode {
  return { op: 'geometry', inputs: [], quantity, space };
}

export function transform(direction: Operand, space: Space, isNormal = false): GraphNode {
  return { op: 'transform', inputs: [node(direction)], space, isNormal };
}

/** From the other space into this one. */
export function transformPoint(point: Operand, space: Space): GraphNode {
  const offset = subtract(point, geometry('position', space === 'world' ? 'object' : 'world'));
  return add(geometry('position', space), transform(offset, space));
}

export const fromTangentSpace = (vector: Operand): GraphNode => ({ op: 'fromTangentSpace', inputs: [node(vector)] });

export type ImageNode = Extract<GraphNode, { op: 'image' }>;

/** `at` has v downward. */
export function image(texture: ImageNode['texture'], at: Operand, isWanted: Operand = 1): GraphNode {
  return { op: 'image', inputs: [node(at), node(isWanted)], texture };
}

export function noise(op: 'perlin' | 'cell' | 'worley', kind: NoiseKind, at: Operand, shape: Operand = 1): GraphNode {
  return { op, inputs: [node(at), node(shape)], noise: kind };
}
