// The built-in functions that map to a few instructions. The longer ones are written in prelude.wgsl.
import { BINDING_LENGTHS_OFFSET } from '../../src/devices/wasm/frame.ts';
import { STAND_INS } from './assemble.ts';
import type { Emitter } from './emitter.ts';
import { boolMask, broadcast, concatenate, split, swizzle } from './lanes.ts';
import { binary, signSuffix, unary } from './operators.ts';
import { element, store } from './references.ts';
import { inVector, numeric, Refusal, strideOf } from './types.ts';
import {
  asNumeric,
  coerce,
  computed,
  concrete,
  constant,
  type Numeric,
  unify,
  type Value,
  withScalar,
} from './values.ts';

type Builtin = (out: Emitter, ...args: Numeric[]) => Numeric;

const float = (value: number): Numeric => constant('f32', [value]);
const bool = (code: string): Numeric => computed(numeric('bool'), code);

/** The arguments with one concrete scalar type and one size. */
function alike(out: Emitter, args: readonly Numeric[]): Numeric[] {
  const lanes = Math.max(...args.map((arg) => arg.type.lanes));
  return unify(args).map((arg) => broadcast(out, concrete(arg), lanes));
}

function floatInstruction(name: string): Builtin {
  return (out, x) => computed(numeric('f32', x.type.lanes), `(f32x4.${name} ${out.code(withScalar(x, 'f32'))})`);
}

function extremum(name: 'min' | 'max'): Builtin {
  return (out, ...args) => {
    const [a, b] = alike(out, args);
    const { type } = a;
    // f32x4.min and max spend several instructions on NaN, which WGSL leaves open.
    if (type.scalar === 'f32') return computed(type, `(f32x4.p${name} ${out.code(a)} ${out.code(b)})`);
    if (type.lanes > 1)
      return computed(type, `(i32x4.${name}${signSuffix(type.scalar)} ${out.code(a)} ${out.code(b)})`);
    return select(out, b, a, binary(out, name === 'min' ? '<' : '>', a, b));
  };
}

const min = extremum('min');
const max = extremum('max');
const sqrt = floatInstruction('sqrt');
const clamp: Builtin = (out, x, low, high) => {
  const [value, from, to] = alike(out, [x, low, high]);
  return min(out, max(out, value, from), to);
};

const select: Builtin = (out, ifFalse, ifTrue, condition) => {
  const [no, yes] = alike(out, [ifFalse, ifTrue]);
  if (condition.constant?.length === 1) return condition.constant[0] ? yes : no;
  // A mask is all ones where it is set.
  if (inVector(no.type) && yes.constant?.every((x) => x === -1) && no.type.scalar === 'i32') {
    return computed(no.type, `(v128.or ${out.code(no)} ${boolMask(out, condition)})`);
  }
  if (inVector(no.type) && no.constant?.every((x) => Object.is(x, 0))) {
    return computed(no.type, `(v128.and ${out.code(yes)} ${boolMask(out, condition)})`);
  }
  const choices = `${out.code(yes)} ${out.code(no)}`;
  if (!inVector(no.type)) return computed(no.type, `(select ${choices} ${out.code(condition)})`);
  return computed(no.type, `(${STAND_INS.blend.name} ${choices} ${boolMask(out, condition)})`);
};

const dot: Builtin = (out, a, b) => {
  const product = out.pin(concrete(binary(out, '*', a, b)));
  const { type } = product;
  if (type.lanes === 3 || type.scalar !== 'f32') return split(out, product).reduce((x, y) => binary(out, '+', x, y));
  // Swapping and adding leaves the sum in every lane.
  let sum = product;
  if (type.lanes > 1) sum = out.pin(binary(out, '+', sum, swizzle(out, sum, [1, 0, 3, 2].slice(0, type.lanes))));
  if (type.lanes > 2) sum = binary(out, '+', sum, swizzle(out, sum, [2, 3, 0, 1]));
  return computed(numeric('f32'), out.code(sum));
};

const length: Builtin = (out, v) => sqrt(out, dot(out, v, v));

/** A built-in on the bits of each integer component. */
function bitwise(build: (x: string, signed: boolean) => string): Builtin {
  const apply: Builtin = (out, x) => computed(x.type, build(out.pinned(x), x.type.scalar === 'i32'));
  return (out, operand) => {
    const x = concrete(operand);
    const results = x.type.lanes === 1 ? [apply(out, x)] : split(out, x).map((part) => apply(out, part));
    return results.length === 1 ? results[0] : concatenate(out, results);
  };
}

const reverseBits: Builtin = (out, operand) => {
  const x = concrete(operand);
  if (x.type.lanes === 1) return swizzle(out, reverseBits(out, broadcast(out, x, 4)), [0]);
  const code = out.pinned(x);
  const bytes = out.snapshot('v128', `(i8x16.shuffle 3 2 1 0 7 6 5 4 11 10 9 8 15 14 13 12 ${code} ${code})`);
  const low = out.snapshot('v128', out.vectorConstant(new Array<number>(4).fill(0x0f0f0f0f)));
  // Each nibble looks up its mirror image.
  const mirrored = [0x0c040800, 0x0e060a02, 0x0d050901, 0x0f070b03];
  const lookUp = (table: number[], nibbles: string): string =>
    `(${STAND_INS.pick.name} ${out.vectorConstant(table)} (v128.and ${nibbles} ${low}))`;
  const raised = mirrored.map((word) => (word << 4) >>> 0);
  return computed(
    x.type,
    `(v128.or ${lookUp(raised, bytes)} ${lookUp(mirrored, `(i32x4.shr_u ${bytes} (i32.const 4))`)})`,
  );
};

function unpack(lanes: number, widen: (word: string) => string, scale: number): Builtin {
  return (out, word) => {
    const integers = widen(out.code(broadcast(out, withScalar(word, 'u32'), 4)));
    // The product is exactly 1 at the top of the range, as long as it is not fused with a sum.
    const floats = computed(numeric('f32', lanes), `(f32x4.convert_i32x4_s ${integers})`);
    return out.pin(binary(out, '*', floats, float(1 / scale)));
  };
}

const unpackSigned = unpack(2, (word) => `(i32x4.extend_low_i16x8_s ${word})`, 32767);
const laneBits: Builtin = (out, mask) => computed(numeric('u32'), `(i32x4.bitmask ${out.code(mask)})`);

export const NUMERIC_BUILTINS: Record<string, Builtin> = {
  min,
  max,
  clamp,
  select,
  dot,
  length,
  sqrt,
  reverseBits,
  floor: floatInstruction('floor'),
  ceil: floatInstruction('ceil'),
  trunc: floatInstruction('trunc'),
  round: floatInstruction('nearest'),
  saturate: (out, x) => clamp(out, x, float(0), float(1)),
  abs: (out, operand) => {
    const x = concrete(operand);
    if (x.type.scalar === 'f32') return computed(x.type, `(f32x4.abs ${out.code(x)})`);
    return x.type.scalar === 'u32' ? x : max(out, x, unary(out, '-', x));
  },
  distance: (out, a, b) => length(out, out.pin(binary(out, '-', a, b))),
  normalize: (out, v) => binary(out, '/', v, length(out, v)),
  reflect: (out, v, n) => binary(out, '-', v, binary(out, '*', n, binary(out, '*', float(2), dot(out, n, v)))),
  cross: (out, a, b) => {
    const turn = (v: Numeric): Numeric => swizzle(out, v, [1, 2, 0]);
    return turn(binary(out, '-', binary(out, '*', a, turn(b)), binary(out, '*', turn(a), b)));
  },
  all: (out, x) => (x.type.lanes === 1 ? x : bool(`(i32.eq ${laneBits(out, x).code} (i32.const 15))`)),
  any: (out, x) => (x.type.lanes === 1 ? x : bool(`(i32.ne ${laneBits(out, x).code} (i32.const 0))`)),
  countOneBits: bitwise((x) => `(i32.popcnt ${x})`),
  countLeadingZeros: bitwise((x) => `(i32.clz ${x})`),
  countTrailingZeros: bitwise((x) => `(i32.ctz ${x})`),
  firstTrailingBit: bitwise((x) => `(select (i32.ctz ${x}) (i32.const -1) ${x})`),
  firstLeadingBit: bitwise(
    (x, signed) =>
      `(i32.sub (i32.const 31) (i32.clz ${signed ? `(i32.xor ${x} (i32.shr_s ${x} (i32.const 31)))` : x}))`,
  ),
  extractBits: (out, x, offset, count) => {
    if (count.constant?.[0] === 0 || !count.constant) throw new Refusal('extractBits needs a constant count above 0');
    const spare = constant('u32', [32 - count.constant[0]]);
    return binary(out, '>>', binary(out, '<<', concrete(x), binary(out, '-', spare, offset)), spare);
  },
  unpack4x8unorm: unpack(4, (word) => `(i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u ${word}))`, 255),
  unpack2x16unorm: unpack(2, (word) => `(i32x4.extend_low_i16x8_u ${word})`, 65535),
  unpack2x16snorm: (out, word) => max(out, unpackSigned(out, word), float(-1)),
};

/** Kernel functions whose portable WGSL body is replaced by the instruction that WGSL lacks. */
export const INTRINSICS: Record<string, Builtin> = {
  laneBits,
  shuffleBytes: (out, v, bytes) => computed(v.type, `(${STAND_INS.pick.name} ${out.code(v)} ${out.code(bytes)})`),
};

/** The intrinsic that writes a vector to four words of an array, at any index. */
export function storeLanes(out: Emitter, [words, index, vector]: readonly Value[]): undefined {
  const first = element(out, words, asNumeric(index));
  if (first.kind !== 'memory') throw new Refusal('storeLanes needs a pointer to an array');
  store(out, { ...first, type: vector.type }, vector);
}

const ATOMIC_INSTRUCTIONS: Record<string, string> = {
  atomicAdd: 'rmw.add',
  atomicSub: 'rmw.sub',
  atomicAnd: 'rmw.and',
  atomicOr: 'rmw.or',
  atomicXor: 'rmw.xor',
  atomicExchange: 'rmw.xchg',
  atomicStore: 'rmw.xchg',
  atomicLoad: 'load',
};

export const takesPointer = (name: string): boolean =>
  name in ATOMIC_INSTRUCTIONS || ['atomicMin', 'atomicMax', 'arrayLength'].includes(name);

/** Atomics, which all give the old value, and `arrayLength`. */
export function pointerBuiltin(out: Emitter, name: string, [pointer, operand]: readonly Value[]): Numeric {
  const place = pointer.kind === 'pointer' ? pointer.target : undefined;
  if (place?.kind !== 'memory') throw new Refusal(`${name} needs a pointer into a buffer`);
  const { type, address, offset } = place;
  if (type.kind === 'array' && place.binding !== undefined) {
    const bytes = out.hoisted(`(i32.load offset=${BINDING_LENGTHS_OFFSET + 4 * place.binding} (global.get $frame))`);
    const rest = `(i32.sub ${bytes} (i32.const ${offset}))`;
    return computed(numeric('u32'), `(i32.div_u ${rest} (i32.const ${strideOf(type)}))`);
  }
  if (type.kind !== 'numeric') throw new Refusal(`${name} cannot take this pointer`);
  const old = out.local('i32');
  const result = computed(type, `(local.get ${old})`);
  const value = operand && out.pin(asNumeric(coerce(operand, type)));
  const at = `offset=${offset} ${address}`;
  if (name in ATOMIC_INSTRUCTIONS) {
    out.emit(`(local.set ${old} (i32.atomic.${ATOMIC_INSTRUCTIONS[name]} ${at} ${value ? out.code(value) : ''}))`);
    return result;
  }
  const retry = out.label();
  const wanted = (name === 'atomicMin' ? min : max)(out, result, value).code;
  out.emit(`(loop ${retry} (local.set ${old} (i32.atomic.load ${at}))
    (br_if ${retry} (i32.ne (i32.atomic.rmw.cmpxchg ${at} ${result.code} ${wanted}) ${result.code})))`);
  return result;
}
