// WGSL's unary and binary operators on scalars and vectors.
import { STAND_INS } from './assemble.ts';
import type { Emitter } from './emitter.ts';
import { broadcast, concatenate, split } from './lanes.ts';
import { both, either, negated } from './settled.ts';
import { isFloat, numeric, Refusal, type Scalar, typeName } from './types.ts';
import { computed, concrete, constant, type Numeric, unify, withScalar } from './values.ts';

const COMPARISONS: Record<string, string> = { '==': 'eq', '!=': 'ne', '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge' };
const ARITHMETIC: Record<string, string> = { '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'rem' };
const BITWISE: Record<string, string> = { '&': 'and', '|': 'or', '^': 'xor' };

export const signSuffix = (scalar: Scalar): string => (scalar === 'u32' ? '_u' : '_s');

function fold(operator: string, scalar: Scalar, a: number, b: number): number {
  const exact = (result: bigint): number => Number(scalar === 'int' ? result : BigInt.asIntN(32, result));
  const results: Record<string, () => number | boolean> = {
    '+': () => a + b,
    '-': () => a - b,
    '*': () => (isFloat(scalar) ? a * b : exact(BigInt(a) * BigInt(b))),
    '/': () => a / b,
    '%': () => a % b,
    '&': () => exact(BigInt(a) & BigInt(b)),
    '|': () => exact(BigInt(a) | BigInt(b)),
    '^': () => exact(BigInt(a) ^ BigInt(b)),
    '<<': () => exact(BigInt(a) << BigInt(b & 31)),
    '>>': () => exact(BigInt(a) >> BigInt(b & 31)),
    '==': () => a === b,
    '!=': () => a !== b,
    '<': () => a < b,
    '<=': () => a <= b,
    '>': () => a > b,
    '>=': () => a >= b,
  };
  return Number(results[operator]());
}

function laneByLane(out: Emitter, operator: string, a: Numeric, b: Numeric): Numeric {
  const rights = split(out, b);
  const results = split(out, a).map((left, lane) => binary(out, operator, left, rights[lane]));
  return concatenate(out, results);
}

function compare(out: Emitter, operator: string, a: Numeric, b: Numeric): Numeric {
  const { scalar, lanes } = a.type;
  const type = numeric('bool', lanes);
  const name = COMPARISONS[operator];
  if (scalar !== 'f32') {
    const suffix = name === 'eq' || name === 'ne' ? '' : signSuffix(scalar);
    return computed(type, `(${lanes > 1 ? 'i32x4' : 'i32'}.${name}${suffix} ${out.code(a)} ${out.code(b)})`);
  }
  const [left, right] = [out.pinned(a), out.pinned(b)];
  const mask = `(f32x4.${name} ${left} ${right})`;
  if (lanes > 1) return computed(type, mask);
  return { ...computed(type, `(f32.${name} (f32x4.extract_lane 0 ${left}) (f32x4.extract_lane 0 ${right}))`), mask };
}

function shift(out: Emitter, operator: string, a: Numeric, b: Numeric): Numeric {
  const name = operator === '<<' ? 'shl' : `shr${signSuffix(a.type.scalar)}`;
  if (a.type.lanes === 1) return computed(a.type, `(i32.${name} ${out.code(a)} ${out.code(b)})`);
  const count = b.constant && new Set(b.constant).size === 1 ? `(i32.const ${b.constant[0]})` : b.splatOf;
  return count ? computed(a.type, `(i32x4.${name} ${out.code(a)} ${count})`) : laneByLane(out, operator, a, b);
}

/** WebAssembly traps where WGSL divides by one instead. */
function divideIntegers(out: Emitter, operator: string, a: Numeric, b: Numeric): Numeric {
  if (a.type.lanes > 1) return laneByLane(out, operator, a, b);
  const [left, right] = [out.pinned(a), out.pinned(b)];
  const overflows = `(i32.and (i32.eq ${left} (i32.const 0x80000000)) (i32.eq ${right} (i32.const -1)))`;
  const traps = a.type.scalar === 'u32' ? `(i32.eqz ${right})` : `(i32.or (i32.eqz ${right}) ${overflows})`;
  const divisor = b.constant && b.constant[0] > 0 ? right : `(select (i32.const 1) ${right} ${traps})`;
  return computed(a.type, `(i32.${ARITHMETIC[operator]}${signSuffix(a.type.scalar)} ${left} ${divisor})`);
}

/** A difference of two products is left alone: fused, a cross product of parallel vectors would not be 0. */
function fused(out: Emitter, operator: string, a: Numeric, b: Numeric): string | undefined {
  const { product, negation, sum, difference } = STAND_INS;
  const plus = (factors: string, addend: Numeric): string =>
    `(${sum.name} (${product.name} ${factors}) ${out.code(addend)})`;
  if (operator === '+' && b.factors) return plus(b.factors, a);
  if (operator === '+' && a.factors) return plus(a.factors, b);
  if (operator !== '-') return undefined;
  if (a.factors) return b.constant && plus(a.factors, unary(out, '-', b));
  return b.factors && `(${difference.name} (${negation.name} (${product.name} ${b.factors})) ${out.code(a)})`;
}

function arithmetic(out: Emitter, operator: string, a: Numeric, b: Numeric): Numeric {
  const { type } = a;
  const name = ARITHMETIC[operator];
  if (type.scalar === 'f32') {
    const operands = `${out.code(a)} ${out.code(b)}`;
    if (operator === '*') return { ...computed(type, `(f32x4.mul ${operands})`), factors: operands };
    if (operator !== '%') return computed(type, fused(out, operator, a, b) ?? `(f32x4.${name} ${operands})`);
    const [left, right] = [out.pinned(a), out.pinned(b)];
    return computed(type, `(f32x4.sub ${left} (f32x4.mul ${right} (f32x4.trunc (f32x4.div ${left} ${right}))))`);
  }
  // V8 does this for scalars alone.
  const bits = type.lanes > 1 && new Set(b.constant).size === 1 ? Math.log2(b.constant?.[0] ?? 0) : 0.5;
  if (Number.isInteger(bits) && (operator === '*' || (type.scalar === 'u32' && '/%'.includes(operator)))) {
    if (operator === '%') return binary(out, '&', a, constant('u32', [2 ** bits - 1]));
    return binary(out, operator === '*' ? '<<' : '>>', a, constant('u32', [bits]));
  }
  if (operator === '/' || operator === '%') return divideIntegers(out, operator, a, b);
  const result = computed(type, `(${type.lanes > 1 ? 'i32x4' : 'i32'}.${name} ${out.code(a)} ${out.code(b)})`);
  return operator === '+' ? { ...result, terms: [a, b] } : result;
}

export function binary(out: Emitter, operator: string, left: Numeric, right: Numeric): Numeric {
  const shifts = operator === '<<' || operator === '>>';
  const lanes = Math.max(left.type.lanes, right.type.lanes);
  const operands = shifts ? [right.constant ? left : concrete(left), withScalar(right, 'u32')] : unify([left, right]);
  const [a, b] = operands.map((operand) => broadcast(out, operand, lanes));
  const { scalar } = a.type;
  if (isFloat(scalar) ? shifts || operator in BITWISE : scalar === 'bool' && (shifts || operator in ARITHMETIC)) {
    throw new Refusal(`${operator} does not take ${typeName(a.type)}`);
  }
  const known = b.constant && a.constant?.map((value, lane) => fold(operator, scalar, value, b.constant?.[lane] ?? 0));
  if (known?.every(Number.isFinite)) return constant(operator in COMPARISONS ? 'bool' : scalar, known);
  if (operator in COMPARISONS) return compare(out, operator, a, b);
  if (shifts) return shift(out, operator, a, b);
  if (operator in ARITHMETIC) return arithmetic(out, operator, concrete(a), concrete(b));
  const name = BITWISE[operator];
  const result = computed(a.type, `(${lanes > 1 ? 'v128' : 'i32'}.${name} ${out.code(a)} ${out.code(b)})`);
  if (scalar === 'bool' && operator !== '^')
    result.settled = (operator === '&' ? both : either)(left.settled, right.settled);
  return a.mask && b.mask ? { ...result, mask: `(v128.${name} ${a.mask} ${b.mask})` } : result;
}

export function unary(out: Emitter, operator: string, value: Numeric): Numeric {
  const { scalar, lanes } = value.type;
  if (value.constant) {
    const apply = (x: number): number => (operator === '-' ? -x : operator === '!' ? 1 - x : -x - 1);
    return constant(scalar, value.constant.map(apply));
  }
  const code = out.code(value);
  if (operator === '-') {
    if (scalar === 'f32') return computed(value.type, `(f32x4.neg ${code})`);
    return computed(value.type, lanes > 1 ? `(i32x4.neg ${code})` : `(i32.sub (i32.const 0) ${code})`);
  }
  if (lanes > 1) return { ...computed(value.type, `(v128.not ${code})`), settled: negated(value.settled) };
  if (operator === '~') return computed(value.type, `(i32.xor ${code} (i32.const -1))`);
  const mask = value.mask && `(v128.not ${value.mask})`;
  return { ...computed(value.type, `(i32.eqz ${code})`), mask, settled: negated(value.settled) };
}
