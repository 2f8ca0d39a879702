// Moving components between lanes: swizzles, constructors, conversions and bit casts.
import type { Emitter } from './emitter.ts';
import { inVector, isFloat, type NumericType, numeric, Refusal, type Scalar, typeName } from './types.ts';
import { computed, concrete, constant, constantBits, type LaneSource, laneComponents, type Numeric } from './values.ts';

/** Lanes 0 to 3 are those of `a`, 4 to 7 those of `b`. */
export function shuffle(a: string, b: string, lanes: readonly number[]): string {
  return `(i8x16.shuffle ${lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)).join(' ')} ${a} ${b})`;
}

export function boolMask(out: Emitter, value: Numeric): string {
  if (value.type.lanes > 1) return out.code(value);
  return value.mask ?? `(i32x4.splat (i32.sub (i32.const 0) ${out.code(value)}))`;
}

function sourcesOf(out: Emitter, value: Numeric): LaneSource[] {
  if (value.sources) return value.sources;
  if (value.type.lanes === 1) {
    if (value.type.scalar === 'bool') return [{ vector: out.once('v128', boolMask(out, value)) }];
    const vector = inVector(value.type) ? out.code(value) : `(i32x4.splat ${out.code(value)})`;
    return [{ vector: out.once('v128', vector) }];
  }
  const vector = out.pinned(value);
  return Array.from({ length: value.type.lanes }, (_, lane) => ({ vector, lane }));
}

/** One shuffle for each source whose lanes must move, and one blend for each source after the first. */
function gather(sources: readonly LaneSource[]): string {
  const wanted = laneComponents(sources.length).map((component) => sources[component]);
  const vectors = [...new Set(wanted.map((source) => source.vector))];
  // V8 knows the pairs of shuffles that are one instruction.
  if (vectors.length === 2) {
    return shuffle(
      vectors[0],
      vectors[1],
      wanted.map((source, lane) => (source.lane ?? lane) + 4 * vectors.indexOf(source.vector)),
    );
  }
  const [{ lane: own }] = wanted;
  if (vectors.length === 4 && own !== undefined && wanted.every(({ lane }) => lane === own)) {
    // A column of four rows. V8 shares the first two steps with the other columns.
    const [pair, half] = [own & 2, 2 * (own & 1)];
    const [left, right] = [0, 2].map((at) =>
      shuffle(vectors[at], vectors[at + 1], [pair, pair + 4, pair + 1, pair + 5]),
    );
    return shuffle(left, right, [half, half + 1, half + 4, half + 5]);
  }
  let result = '';
  for (const vector of vectors) {
    const lanes = wanted.map((source, lane) => (source.vector === vector ? (source.lane ?? lane) : lane));
    const placed = lanes.every((from, lane) => from === lane) ? vector : shuffle(vector, vector, lanes);
    const blend = wanted.map((source, lane) => (source.vector === vector ? lane + 4 : lane));
    result = result ? shuffle(result, placed, blend) : placed;
  }
  return result;
}

function fromSources(scalar: Scalar, sources: LaneSource[]): Numeric {
  const type = numeric(scalar, sources.length);
  if (inVector(type)) return { ...computed(type, gather(sources)), sources };
  const word = `(i32x4.extract_lane ${sources[0].lane ?? 0} ${sources[0].vector})`;
  if (scalar !== 'bool') return { ...computed(type, word), sources };
  return { ...computed(type, `(i32.and ${word} (i32.const 1))`), sources, mask: gather(sources) };
}

export function swizzle(out: Emitter, value: Numeric, components: readonly number[]): Numeric {
  if (components.some((component) => component < 0 || component >= value.type.lanes)) {
    throw new Refusal(`${typeName(value.type)} has no such component`);
  }
  if (value.components && components.length === 1) return value.components[components[0]];
  const known = value.constant;
  const pick = <T>(list: readonly T[]): T[] => components.map((component) => list[component]);
  return known ? constant(value.type.scalar, pick(known)) : fromSources(value.type.scalar, pick(sourcesOf(out, value)));
}

export function split(out: Emitter, value: Numeric): Numeric[] {
  const pinned = out.pin(value);
  return Array.from({ length: value.type.lanes }, (_, lane) => swizzle(out, pinned, [lane]));
}

export function broadcast(out: Emitter, value: Numeric, lanes: number): Numeric {
  if (value.type.lanes === lanes) return value;
  if (value.type.lanes !== 1) throw new Refusal(`${typeName(value.type)} does not have ${lanes} components`);
  const type = numeric(value.type.scalar, lanes);
  if (value.constant) return constant(type.scalar, new Array<number>(lanes).fill(value.constant[0]));
  if (type.scalar === 'f32') return { ...computed(type, value.code), factors: value.factors };
  if (type.scalar === 'bool') return computed(type, boolMask(out, value));
  const splatOf = out.pinned(value);
  return { ...computed(type, value.sources ? gather(value.sources) : `(i32x4.splat ${splatOf})`), splatOf };
}

/** The parts, which share one scalar type, one after another. */
export function concatenate(out: Emitter, parts: readonly Numeric[]): Numeric {
  const { scalar } = parts[0].type;
  const known = parts.flatMap((part) => part.constant ?? new Array<number>(part.type.lanes).fill(0));
  if (parts.every((part) => part.constant)) return constant(scalar, known);
  // All constant components come from one vector that has them in place.
  const vector = parts.some((part) => part.constant) ? out.pinned(constant(scalar, known)) : '';
  const sources: LaneSource[] = [];
  for (const part of parts) {
    const first = sources.length;
    sources.push(...(part.constant?.map((_, index) => ({ vector, lane: first + index })) ?? sourcesOf(out, part)));
  }
  return fromSources(scalar, sources);
}

export function bitcast(out: Emitter, operand: Numeric, type: NumericType): Numeric {
  const value = concrete(operand);
  if (value.type.lanes !== type.lanes) throw new Refusal('bitcast needs types of one size');
  if (value.constant) {
    const bits = Uint32Array.from(constantBits(value.type.scalar, value.constant));
    const components = type.scalar === 'f32' ? [...new Float32Array(bits.buffer)] : [...bits];
    if (components.every(Number.isFinite)) return constant(type.scalar, components);
  }
  if (inVector(type) === inVector(value.type)) return { ...computed(type, out.code(value)), sources: value.sources };
  return fromSources(type.scalar, sourcesOf(out, value));
}

function convertConstant(components: readonly number[], from: Scalar, to: Scalar): Numeric {
  const [low, high] = to === 'u32' ? [0, 2 ** 32 - 1] : [-(2 ** 31), 2 ** 31 - 1];
  const saturates = isFloat(from) && (to === 'u32' || to === 'i32');
  return constant(to, saturates ? components.map((value) => Math.min(Math.max(value, low), high)) : components);
}

/** What `f32(x)`, `vec3u(x)` and the like do. */
export function convert(out: Emitter, value: Numeric, to: Scalar): Numeric {
  const { scalar: from, lanes } = value.type;
  const type = numeric(to, lanes);
  if (from === to) return value;
  if (value.constant) return convertConstant(value.constant, from, to);
  const { code } = value;
  if (from === 'bool') {
    const one = out.code(constant(to, new Array<number>(lanes).fill(1)));
    return computed(type, inVector(type) ? `(v128.and ${boolMask(out, value)} ${one})` : code);
  }
  if (to === 'bool') throw new Refusal('compare with zero instead of converting to bool');
  if (to === 'f32') {
    if (lanes > 1) return computed(type, `(f32x4.convert_i32x4_${from === 'u32' ? 'u' : 's'} ${code})`);
    return computed(type, `(f32x4.splat (f32.convert_i32_${from === 'u32' ? 'u' : 's'} ${code}))`);
  }
  if (from !== 'f32') return bitcast(out, value, type);
  const sign = to === 'u32' ? 'u' : 's';
  if (lanes > 1) return computed(type, `(i32x4.trunc_sat_f32x4_${sign} ${code})`);
  return computed(type, `(i32.trunc_sat_f32_${sign} (f32x4.extract_lane 0 ${code}))`);
}
