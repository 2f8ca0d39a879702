// Variables: reaching into them, reading them and writing them.
import { type Emitter, POOL } from './emitter.ts';
import { boolMask, broadcast, concatenate, split, swizzle } from './lanes.ts';
import { binary } from './operators.ts';
import {
  inVector,
  leavesOf,
  memberOffsets,
  type NumericType,
  numeric,
  Refusal,
  sizeOf,
  strideOf,
  type Type,
  typeName,
  wasmType,
} from './types.ts';
import {
  type ArrayValue,
  asNumeric,
  coerce,
  computed,
  concrete,
  constant,
  constantBits,
  fromLeaves,
  isReference,
  leafValues,
  type Numeric,
  type Operand,
  type Reference,
  type Value,
} from './values.ts';

type Memory = Extract<Reference, { kind: 'memory' }>;

/** Arrays go to the thread's frame, and all else to locals. */
export function allocate(out: Emitter, type: Type): Reference {
  if (type.kind !== 'array') return { kind: 'locals', type, locals: leavesOf(type).map((leaf) => out.localFor(leaf)) };
  return { kind: 'memory', type, address: out.frame(), offset: out.memory.frameOffset(sizeOf(type)) };
}

function parts(place: Memory): Memory[] {
  const { type, address, offset } = place;
  const at = (part: Type, bytes: number): Memory => ({ ...place, type: part, address, offset: offset + bytes });
  if (type.kind === 'struct') return type.members.map((part, index) => at(part.type, memberOffsets(type)[index]));
  if (type.kind !== 'array' || !type.count) throw new Refusal(`this ${typeName(type)} cannot be copied`);
  return Array.from({ length: type.count }, (_, index) => at(type.element, index * strideOf(type)));
}

function loadNumeric(out: Emitter, type: NumericType, { address, offset }: Memory): Numeric {
  const vectorLoads = ['v128.load32_splat', 'v128.load64_splat', 'v128.load', 'v128.load'];
  const instruction = inVector(type) ? vectorLoads[type.lanes - 1] : 'i32.load';
  out.effects++;
  const code = out.snapshot(wasmType(type), `(${instruction} offset=${offset} ${address})`);
  if (type.lanes !== 3) return computed(type, code);
  return swizzle(out, computed(numeric(type.scalar, 4), code), [0, 1, 2]);
}

export function load(out: Emitter, operand: Operand): Value {
  if (!isReference(operand)) return operand;
  if (operand.kind === 'lane') return load(out, element(out, load(out, operand.vector), operand.index));
  if (operand.kind === 'locals') {
    const locals = [...operand.locals];
    return fromLeaves(operand.type, (leaf) => out.snapshot(wasmType(leaf), `(local.get ${locals.shift()})`));
  }
  const { type } = operand;
  if (type.kind === 'numeric') return loadNumeric(out, type, operand);
  if (type.kind !== 'struct') throw new Refusal('arrays cannot be copied; index them in place');
  return { kind: 'struct', type, fields: parts(operand).map((part) => load(out, part)) };
}

function storeNumeric(out: Emitter, { address, offset }: Memory, value: Numeric): void {
  const { type } = value;
  const code = out.pinned(value);
  if (!inVector(type)) out.emit(`(i32.store offset=${offset} ${address} ${code})`);
  else if (type.lanes === 4) out.emit(`(v128.store offset=${offset} ${address} ${code})`);
  else if (type.lanes === 1) out.emit(`(f32.store offset=${offset} ${address} (f32x4.extract_lane 0 ${code}))`);
  else out.emit(`(f64.store offset=${offset} align=4 ${address} (f64x2.extract_lane 0 ${code}))`);
  if (type.lanes === 3) out.emit(`(i32.store offset=${offset + 8} ${address} (i32x4.extract_lane 2 ${code}))`);
}

function withLane(out: Emitter, vector: Numeric, index: Numeric, value: Numeric): Numeric {
  const { lanes } = vector.type;
  if (index.constant) return concatenate(out, split(out, vector).with(index.constant[0], value));
  const chosen = binary(out, '==', index, constant('int', [0, 1, 2, 3].slice(0, lanes)));
  const replacement = out.code(broadcast(out, value, lanes));
  return computed(vector.type, `(v128.bitselect ${replacement} ${out.code(vector)} ${boolMask(out, chosen)})`);
}

export function store(out: Emitter, place: Reference, operand: Value): void {
  const value = coerce(operand, place.type);
  if (place.kind === 'lane') {
    store(out, place.vector, withLane(out, asNumeric(load(out, place.vector)), place.index, asNumeric(value)));
  } else if (place.kind === 'locals') {
    for (const [index, leaf] of leafValues(value).entries()) {
      out.emit(`(local.set ${place.locals[index]} ${out.code(leaf)})`);
    }
  } else if (value.kind === 'struct' || value.kind === 'array') {
    for (const [index, part] of parts(place).entries()) store(out, part, value.fields[index]);
  } else {
    storeNumeric(out, place, asNumeric(value));
  }
}

export const componentsNamed = (name: string): number[] =>
  [...name].map((letter) => Math.max('xyzw'.indexOf(letter), 'rgba'.indexOf(letter)));

export function member(out: Emitter, base: Operand, name: string): Operand {
  if (base.kind === 'pointer') return member(out, base.target, name);
  const { type } = base;
  if (type.kind === 'numeric') {
    const components = componentsNamed(name);
    if (components.length === 1) return element(out, base, constant('u32', components));
    return swizzle(out, asNumeric(load(out, base)), components);
  }
  const index = type.kind === 'struct' ? type.members.findIndex((candidate) => candidate.name === name) : -1;
  if (type.kind !== 'struct' || index < 0) throw new Refusal(`${typeName(type)} has no member ${name}`);
  if (base.kind === 'memory') return parts(base)[index];
  if (base.kind === 'struct') return base.fields[index];
  const counts = type.members.map((candidate) => leavesOf(candidate.type).length);
  const first = counts.slice(0, index).reduce((sum, count) => sum + count, 0);
  const locals = base.kind === 'locals' ? base.locals.slice(first, first + counts[index]) : [];
  return { kind: 'locals', type: type.members[index].type, locals };
}

export const summands = (index: Numeric): Numeric[] => index.terms?.flatMap(summands) ?? [index];

export const isOffset = ({ constant: known, type }: Numeric, stride: number): boolean =>
  known !== undefined && new Set(known).size === 1 && type.scalar !== 'i32' && known[0] * stride < 2 ** 24;

/**
 * Scales each summand of the index alone: constants become the access's offset, and V8 shares or hoists the rest.
 * A sum that relies on wrapping past 2³² with a constant must be bound with `let` first.
 */
export function indexed(out: Emitter, base: Memory, type: Type, stride: number, index: Numeric): Memory {
  let { address, offset } = base;
  for (const term of summands(index)) {
    if (term.constant && isOffset(term, stride)) {
      offset += term.constant[0] * stride;
    } else {
      address = `(i32.add ${address} (i32.mul ${out.code(concrete(term))} (i32.const ${stride})))`;
    }
  }
  return { kind: 'memory', type, address: out.once('i32', address), offset };
}

/** Puts an array value where it can be indexed. */
function spill(out: Emitter, array: ArrayValue): Reference {
  const fields = array.fields.map(concrete);
  const type = { ...array.type, element: fields[0].type };
  if (fields.every((field) => field.kind === 'numeric' && field.constant)) {
    const words = fields.map(asNumeric).flatMap((field) => {
      const bits = constantBits(field.type.scalar, field.constant ?? []);
      return bits.length === 3 ? [...bits, 0] : bits;
    });
    return { kind: 'memory', type, address: POOL, offset: out.memory.poolOffset(words) };
  }
  const place = allocate(out, type);
  store(out, place, array);
  return place;
}

export function element(out: Emitter, base: Operand, index: Numeric): Operand {
  if (base.kind === 'pointer') return element(out, base.target, index);
  if (base.kind === 'array')
    return index.constant ? base.fields[index.constant[0]] : element(out, spill(out, base), index);
  const { type } = base;
  if (base.kind === 'memory' && type.kind === 'array') return indexed(out, base, type.element, strideOf(type), index);
  if (type.kind !== 'numeric' || type.lanes === 1) throw new Refusal(`${typeName(type)} cannot be indexed`);
  const scalar = numeric(type.scalar);
  if (base.kind === 'memory') return indexed(out, base, scalar, 4, index);
  if (isReference(base)) return { kind: 'lane', type: scalar, vector: base, index: out.pin(index) };
  if (index.constant) return swizzle(out, asNumeric(base), index.constant);
  // A byte swizzle moves the chosen lane to all four.
  const vector = concrete(asNumeric(base));
  const bytes = `(i32.add (i32.mul ${out.code(index)} (i32.const 0x04040404)) (i32.const 0x03020100))`;
  const moved = out.snapshot('v128', `(i8x16.swizzle ${out.code(vector)} (i32x4.splat ${bytes}))`);
  return swizzle(out, { ...computed(numeric(vector.type.scalar), moved), sources: [{ vector: moved }] }, [0]);
}
