// Calls by four invocations. The program's own functions are inlined, or called for each in turn.
import type { FnElem, FunctionCallExpression } from 'wesl';
import { NUMERIC_BUILTINS } from '../builtins.ts';
import { callPrelude, isLanewise, parameterTypes } from '../calls.ts';
import { findType, nameOf, resolveType } from '../globals.ts';
import { bitcast, convert } from '../lanes.ts';
import { moduleScope } from '../scope.ts';
import { type Source, soleResult } from '../source.ts';
import { commonScalar, numeric, Refusal, type Type } from '../types.ts';
import { asNumeric, computed, type Value } from '../values.ts';
import { WIDE_BUILTINS } from './builtins.ts';
import { evaluate } from './expressions.ts';
import { blend, type Exit, enter, jump, NO_LANES, type WideScope } from './flow.ts';
import { allocate, localPart, setPart } from './places.ts';
import { callSerially, isSerial } from './serial.ts';
import { compileStatements } from './statements.ts';
import {
  asWide,
  inLanes,
  isUniform,
  partwise,
  pinned,
  scalarsOf,
  typed,
  vectorOf,
  type Wide,
  type WideValue,
  zeroed,
} from './values.ts';

const NOTHING: Type = { kind: 'struct', name: 'nothing', members: [] };

export function compileReturn(scope: WideScope, exit: Exit, value?: Wide): void {
  const { out, active } = scope;
  const { parts } = pinned(out, typed(value?.parts ?? [], exit.result.type));
  const isApart = scope.owner !== exit.result.owner;
  const vectors = parts.map((part) => out.copy(computed(numeric('u32', 4), inLanes(out, part))));
  // In a loop, this very statement may have run before.
  if (isApart && scope.loop) exit.isSplit ??= out.local('i32');
  if (exit.isSplit) {
    const kept = vectors.map((own, at) => setPart(own, blend(own.code, exit.result.parts[at].code, active.mask)));
    out.emit(`(if (local.get ${exit.isSplit}) (then ${kept.join('\n')}))`);
  }
  for (const [at, part] of parts.entries()) {
    out.emit(setPart(exit.result.parts[at], vectors[at].code));
    const scalar = isApart || !isUniform(part) ? undefined : exit.uniform[at];
    if (scalar) out.emit(setPart(scalar, out.code(part)));
    exit.uniform[at] = scalar;
  }
  if (isApart) {
    exit.isSplit ??= out.local('i32');
    out.emit(`(local.set ${exit.isSplit} (i32.const 1))`);
  }
  jump(scope, exit.region);
}

export function inline(caller: WideScope, source: Source, fn: FnElem, args: readonly WideValue[]): Wide | undefined {
  const { out, active } = caller;
  const passed = args.map((arg) =>
    arg.kind === 'wide' ? { ...arg, parts: arg.parts.map((part) => out.argument(part)) } : arg,
  );
  const names = new Map(fn.params.map(({ name }, at) => [name.decl.ident.originalName, passed[at]]));
  const scope = { ...caller, narrow: moduleScope(caller.narrow, source), names, loop: undefined };
  const type = fn.returnType && resolveType(scope.narrow, fn.returnType);
  const statements = fn.body.body;
  const sole = soleResult(fn);
  if (type && sole) {
    compileStatements(scope, statements.slice(0, -1));
    return typed(asWide(evaluate(scope, sole)).parts, type);
  }
  const inner = enter(scope);
  const result = allocate(inner, type ?? NOTHING);
  const uniform = scalarsOf(result.type).map((scalar) => localPart(out, scalar, 1));
  const exit: Exit = { region: inner.region, result, uniform };
  const before = out.snapshot('v128', active.mask);
  const body = out.capture(() => compileStatements({ ...inner, exit }, statements));
  const start = result.parts.map((part) => setPart(part, NO_LANES));
  if (exit.isSplit) start.push(`(local.set ${exit.isSplit} (i32.const 0))`);
  out.emit(`${start.join('\n')} (block ${inner.region.label} ${body}) ${exit.isSplit ? active.set(before) : ''}`);
  return type && { kind: 'wide', type, parts: result.parts.map((part, at) => out.copy(exit.uniform[at] ?? part)) };
}

function callFunction(scope: WideScope, source: Source, fn: FnElem, given: readonly WideValue[]): Wide | undefined {
  const args = parameterTypes(scope.narrow, source, fn, given.length).map((type, at) =>
    type.kind === 'pointer' ? given[at] : typed(asWide(given[at]).parts, type),
  );
  if (!isSerial(source, fn)) return inline(scope, source, fn, args);
  const held = args.map((arg) => pinned(scope.out, arg));
  return callSerially(scope, fn, held);
}

function construct({ out }: WideScope, type: Type, args: readonly Wide[]): Wide {
  if (args.length === 0) return zeroed(type);
  if (type.kind !== 'numeric' || args.length > 1)
    return typed(
      args.flatMap(({ parts }) => parts),
      type,
    );
  const { parts } = pinned(out, vectorOf(args[0].parts.map((part) => convert(out, part, type.scalar))));
  return vectorOf(Array.from({ length: type.lanes }, (_, at) => parts[at % parts.length]));
}

export function call(scope: WideScope, node: FunctionCallExpression): Wide | undefined {
  const { out, narrow } = scope;
  const name = nameOf(node.function);
  const template = (node.function.kind === 'type' ? node.function.templateParams : node.templateArgs) ?? [];
  const given = node.arguments.map((argument) => evaluate(scope, argument));
  const own = narrow.source.declarations.get(name);
  if (own?.kind === 'fn') return callFunction(scope, narrow.source, own, given);
  const args = given.map((arg) => pinned(out, asWide(arg)));
  if (!own && name in WIDE_BUILTINS) return WIDE_BUILTINS[name](out, ...args);
  if (!own && name in NUMERIC_BUILTINS) return partwise(out, args, (...parts) => NUMERIC_BUILTINS[name](out, ...parts));
  if (name === 'bitcast') {
    const [scalar] = scalarsOf(resolveType(narrow, template[0]));
    return partwise(out, args, (part) => bitcast(out, part, numeric(scalar, part.type.lanes)));
  }
  const library = narrow.module.prelude.declarations.get(name);
  if (!own && library?.kind === 'fn') {
    if (!isLanewise(library)) return callFunction(scope, narrow.module.prelude, library, args);
    return partwise(out, args, (...parts) => asNumeric(callPrelude(narrow, library, parts) as Value));
  }
  const scalar = commonScalar(args.flatMap(({ parts }) => parts.map((part) => part.type.scalar)));
  const type = findType(narrow, name, template) ?? (/^vec[234]$/.test(name) && numeric(scalar, Number(name[3])));
  if (!type) throw new Refusal(`${name} is not supported in a wide kernel`);
  return construct(scope, type, args);
}
