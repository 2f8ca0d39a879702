// The variables of four invocations: reaching into them, reading them and writing them.
import { NUMERIC_BUILTINS } from '../builtins.ts';
import type { Emitter } from '../emitter.ts';
import { broadcast } from '../lanes.ts';
import { binary } from '../operators.ts';
import * as narrow from '../references.ts';
import { memberOffsets, numeric, Refusal, type Scalar, strideOf, type Type, typeName } from '../types.ts';
import { computed, concrete, constant, type Numeric } from '../values.ts';
import { blend, type WideScope } from './flow.ts';
import { gather, type Memory, scatter } from './memory.ts';
import {
  asWide,
  inLanes,
  isPlace,
  isUniform,
  type Place,
  pinned,
  scalarsOf,
  typed,
  vectorOf,
  WIDTH,
  type Wide,
  type WideOperand,
  type WideValue,
  widened,
} from './values.ts';

export function localPart(out: Emitter, scalar: Scalar, lanes = WIDTH): Numeric {
  const type = numeric(scalar, lanes);
  return computed(type, `(local.get ${out.localFor(type)})`);
}

export const setPart = (local: Numeric, code: string): string =>
  `(local.set ${local.code.slice('(local.get '.length, -1)} ${code})`;

export function allocate({ out, owner }: WideScope, type: Type, lanes = WIDTH): Place & { kind: 'locals' } {
  return { kind: 'locals', type, owner, parts: scalarsOf(type).map((scalar) => localPart(out, scalar, lanes)) };
}

export function choose(out: Emitter, no: Numeric, yes: Numeric, test: Numeric): Numeric {
  const [ifFalse, ifTrue] = [no, yes].map((part) => (isUniform(test) ? part : broadcast(out, part, WIDTH)));
  return NUMERIC_BUILTINS.select(out, out.pin(ifFalse), out.pin(ifTrue), out.pin(test));
}

const isAt = (out: Emitter, index: Numeric, at: number): Numeric => binary(out, '==', index, constant('int', [at]));

export function load(scope: WideScope, operand: WideOperand): WideValue {
  const { out } = scope;
  if (!isPlace(operand)) return operand;
  const { type } = operand;
  if (operand.kind === 'component') return load(scope, element(scope, load(scope, operand.vector), operand.index));
  if (operand.kind === 'locals') {
    return { kind: 'wide', type, parts: operand.parts.map((part) => out.copy(part)) };
  }
  return operand.spread
    ? { kind: 'wide', type, parts: gather(scope, operand) }
    : widened(out, narrow.load(out, operand));
}

export function store(scope: WideScope, place: Place, value: Wide): void {
  const { out, active } = scope;
  const { parts } = typed(value.parts, place.type);
  if (place.kind === 'memory') {
    scatter(scope, place, parts);
  } else if (place.kind === 'component') {
    const old = asWide(load(scope, place.vector)).parts;
    const fresh = out.pin(parts[0]);
    store(scope, place.vector, vectorOf(old.map((part, at) => choose(out, part, fresh, isAt(out, place.index, at)))));
  } else {
    for (const [at, local] of place.parts.entries()) {
      const code = isUniform(local) ? out.code(parts[at]) : inLanes(out, parts[at]);
      const isWhole = isUniform(local) || place.owner === scope.owner;
      out.emit(setPart(local, isWhole ? code : blend(code, local.code, active.mask)));
    }
  }
}

export function member(scope: WideScope, base: WideOperand, name: string): WideOperand {
  if (base.kind === 'pointer') return member(scope, base.target, name);
  const { type } = base;
  if (type.kind === 'numeric') {
    const components = narrow.componentsNamed(name);
    if (components.length === 1) return element(scope, base, constant('u32', components));
    const { parts } = pinned(scope.out, asWide(load(scope, base)));
    return vectorOf(components.map((component) => parts[component]));
  }
  const index = type.kind === 'struct' ? type.members.findIndex((candidate) => candidate.name === name) : -1;
  if (type.kind !== 'struct' || index < 0 || base.kind === 'component')
    throw new Refusal(`${typeName(type)} has no member ${name}`);
  const own = type.members[index].type;
  if (base.kind === 'memory') return { ...base, type: own, offset: base.offset + memberOffsets(type)[index] };
  const first = type.members.slice(0, index).flatMap((before) => scalarsOf(before.type)).length;
  return { ...base, type: own, parts: base.parts.slice(first, first + scalarsOf(own).length) };
}

function indexed(out: Emitter, base: Memory, type: Type, stride: number, index: Numeric): Memory {
  if (isUniform(index)) return { ...narrow.indexed(out, base, type, stride, index), spread: base.spread };
  const terms = narrow.summands(index);
  const known = terms.filter((term) => narrow.isOffset(term, stride));
  const rest = terms.filter((term) => !known.includes(term));
  const sum = rest.length === 0 ? constant('u32', [0]) : rest.reduce((a, b) => binary(out, '+', a, b));
  const bytes = inLanes(out, binary(out, '*', concrete(sum), constant('int', [stride])));
  const offset = known.reduce((total, term) => total + (term.constant?.[0] ?? 0) * stride, base.offset);
  return {
    ...base,
    type,
    offset,
    spread: out.snapshot('v128', base.spread ? `(i32x4.add ${base.spread} ${bytes})` : bytes),
  };
}

export function element(scope: WideScope, base: WideOperand, index: Numeric): WideOperand {
  const { out } = scope;
  if (base.kind === 'pointer') return element(scope, base.target, index);
  const { type } = base;
  if (type.kind !== 'numeric' && type.kind !== 'array') throw new Refusal(`${typeName(type)} cannot be indexed`);
  const own = type.kind === 'array' ? type.element : numeric(type.scalar);
  if (base.kind === 'memory') return indexed(out, base, own, type.kind === 'array' ? strideOf(type) : 4, index);
  const size = scalarsOf(own).length;
  if (index.constant && base.kind !== 'component') {
    return { ...base, type: own, parts: base.parts.slice(index.constant[0] * size, (index.constant[0] + 1) * size) };
  }
  const held = out.pin(index);
  if (isPlace(base)) return { kind: 'component', type: own, vector: base, index: held };
  const parts = base.parts.slice(0, size).map(concrete);
  for (let at = size; at < base.parts.length; at++) {
    parts[at % size] = choose(out, parts[at % size], concrete(base.parts[at]), isAt(out, held, Math.floor(at / size)));
  }
  return own.kind === 'numeric' ? vectorOf(parts) : typed(parts, own);
}
