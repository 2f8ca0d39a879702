// Calls: constructors, built-in functions, and the program's own, which are inlined unless large and much used.
import type { FnElem, FunctionCallExpression } from 'wesl';
import { INTRINSICS, NUMERIC_BUILTINS, pointerBuiltin, storeLanes, takesPointer } from './builtins.ts';
import { Emitter } from './emitter.ts';
import { evaluate } from './expressions.ts';
import { findType, nameOf, resolveType } from './globals.ts';
import { bitcast, broadcast, concatenate, convert } from './lanes.ts';
import { allocate, load } from './references.ts';
import { moduleScope, type Scope } from './scope.ts';
import { declaredName, hasMark, type Source, soleResult } from './source.ts';
import { compileStatements } from './statements.ts';
import { commonScalar, leavesOf, numeric, Refusal, type Type, typeName, wasmType } from './types.ts';
import { asNumeric, coerce, computed, fromLeaves, leafValues, type Value, withScalar, zeroOf } from './values.ts';

/** Characters of WGSL, callees included, above which three or more copies of a function cost more than calls. */
const INLINE_LIMIT = 3000;

function construct(out: Emitter, type: Type, args: Value[]): Value {
  if (args.length === 0) return zeroOf(type);
  if (type.kind === 'struct' && args.length === type.members.length) {
    return { kind: 'struct', type, fields: args.map((arg, index) => out.pin(coerce(arg, type.members[index].type))) };
  }
  if (type.kind === 'array' && args.length === type.count) {
    return { kind: 'array', type, fields: args.map((arg) => out.pin(coerce(arg, type.element))) };
  }
  if (type.kind !== 'numeric') throw new Refusal(`${typeName(type)} takes another number of values`);
  const parts = args.map(asNumeric);
  if (parts.length === 1) return broadcast(out, convert(out, parts[0], type.scalar), type.lanes);
  const converted = parts.map((part) => withScalar(part, type.scalar));
  return coerce(concatenate(out, converted), type);
}

/** The type of `vec3(...)` or `array(...)`, from the arguments. */
function inferType(name: string, args: readonly Value[]): Type | undefined {
  if (name !== 'array' && !/^vec[234]$/.test(name)) return undefined;
  const first = args[0]?.type;
  if (first?.kind === 'struct') return { kind: 'array', element: first, count: args.length };
  const scalar = commonScalar(args.map((arg) => asNumeric(arg).type.scalar));
  if (name !== 'array') return numeric(scalar, Number(name[3]));
  return { kind: 'array', element: numeric(scalar, asNumeric(args[0]).type.lanes), count: args.length };
}

export function inline(caller: Scope, source: Source, fn: FnElem, args: readonly Value[]): Value | undefined {
  const { out } = caller;
  const scope = moduleScope(caller, source);
  for (const [index, { name }] of fn.params.entries())
    scope.names.set(name.decl.ident.originalName, out.argument(args[index]));
  const type = fn.returnType && resolveType(scope, fn.returnType);
  const statements = fn.body.body;
  const sole = soleResult(fn);
  // What is known about its value survives.
  if (type && sole) {
    compileStatements(scope, statements.slice(0, -1));
    return coerce(evaluate(scope, sole), type);
  }
  const exit = { label: out.label(), type, result: type && allocate(out, type) };
  out.emit(`(block ${exit.label} ${out.capture(() => compileStatements({ ...scope, exit }, statements))})`);
  return exit.result && load(out, exit.result);
}

/**
 * A function that opens with `const isRare = true;` is always called, and adds nothing to its callers' size. V8 compiles
 * a function when it is first run, so a scene that never gets there does not wait for it.
 */
function isRare(source: Source, name: string): boolean {
  const fn = source.declarations.get(name);
  return fn?.kind === 'fn' && hasMark(fn, 'isRare');
}

function inlinedSize(source: Source, name: string): number {
  const fn = source.declarations.get(name);
  if (fn?.kind !== 'fn' || isRare(source, name)) return 0;
  return source.mentions(name).reduce((sum, callee) => sum + inlinedSize(source, callee), fn.end - fn.start);
}

function isWorthCalling(source: Source, name: string): boolean {
  if (isRare(source, name)) return true;
  const uses = [...source.declarations.keys()].flatMap((user) => source.mentions(user)).filter((used) => used === name);
  return uses.length >= 3 && inlinedSize(source, name) > INLINE_LIMIT;
}

/** A real call. Results come back in globals. */
function outline(caller: Scope, fn: FnElem, args: readonly Value[]): Value | undefined {
  const { module, source } = caller;
  const name = `$fn.${declaredName(fn)}`;
  const type = fn.returnType && resolveType(moduleScope(caller, source), fn.returnType);
  const results = (type ? leavesOf(type) : []).map((leaf, index) => {
    const [global, kind] = [`$result.${wasmType(leaf)}.${index}`, wasmType(leaf)];
    const zero = kind === 'i32' ? '(i32.const 0)' : '(v128.const i32x4 0 0 0 0)';
    module.definitions.set(global, `(global ${global} (mut ${kind}) ${zero})`);
    return global;
  });
  if (!module.definitions.has(name)) {
    const out = new Emitter(caller.out.memory);
    const params: string[] = [];
    const inner = args.map((arg) =>
      fromLeaves(
        arg.type,
        (leaf) => `(local.get $p${params.push(`(param $p${params.length} ${wasmType(leaf)})`) - 1})`,
      ),
    );
    const result = inline(moduleScope({ module, out }, source), source, fn, inner);
    for (const [index, leaf] of (result ? leafValues(result) : []).entries()) {
      out.emit(`(global.set ${results[index]} ${out.code(leaf)})`);
    }
    module.definitions.set(name, out.finish(`${name} ${params.join(' ')}`));
  }
  const { out } = caller;
  out.emit(
    `(call ${name} ${args
      .flatMap(leafValues)
      .map((leaf) => out.code(leaf))
      .join(' ')})`,
  );
  return type && fromLeaves(type, (leaf) => out.snapshot(wasmType(leaf), `(global.get ${results.shift()})`));
}

export function parameterTypes(caller: Scope, source: Source, fn: FnElem, count: number): Type[] {
  if (count !== fn.params.length) throw new Refusal(`${declaredName(fn)} takes ${fn.params.length} arguments`);
  return fn.params.flatMap(({ name }) => (name.typeRef ? resolveType(moduleScope(caller, source), name.typeRef) : []));
}

export function callOwn(scope: Scope, fn: FnElem, given: readonly Value[]): Value | undefined {
  const { source } = scope;
  const args = parameterTypes(scope, source, fn, given.length).map((type, index) => coerce(given[index], type));
  const callable = args.every((arg) => arg.kind !== 'pointer') && isWorthCalling(source, declaredName(fn));
  return callable ? outline(scope, fn, args) : inline(scope, source, fn, args);
}

export const isLanewise = (fn: FnElem): boolean => fn.returnType !== undefined && nameOf(fn.returnType) === 'vec4f';

/** Every float is a v128 with valid spare lanes, so a function on vec4f serves smaller sizes unchanged. */
export function callPrelude(scope: Scope, fn: FnElem, given: readonly Value[]): Value | undefined {
  const { out, module } = scope;
  const types = parameterTypes(scope, module.prelude, fn, given.length);
  const lanewise = isLanewise(fn);
  const args = given.map((arg, index) => {
    if (!lanewise) return coerce(arg, types[index]);
    return computed(numeric('f32', 4), out.code(withScalar(asNumeric(arg), 'f32')));
  });
  const result = inline(scope, module.prelude, fn, args);
  if (!lanewise || !result) return result;
  const lanes = Math.max(...given.map((arg) => asNumeric(arg).type.lanes));
  return computed(numeric('f32', lanes), out.code(asNumeric(result)));
}

export function call(scope: Scope, node: FunctionCallExpression): Value | undefined {
  const { out, source, module } = scope;
  const name = nameOf(node.function);
  const template = (node.function.kind === 'type' ? node.function.templateParams : node.templateArgs) ?? [];
  const args = node.arguments.map((argument) => evaluate(scope, argument));
  const own = source.declarations.get(name);
  if (own && name === 'storeLanes') return storeLanes(out, args);
  if (own?.kind === 'fn' && !Object.hasOwn(INTRINSICS, name)) return callOwn(scope, own, args);
  const builtin = own ? INTRINSICS[name] : NUMERIC_BUILTINS[name];
  if (builtin) return builtin(out, ...args.map((arg) => out.pin(asNumeric(arg))));
  if (takesPointer(name)) return pointerBuiltin(out, name, args);
  if (name === 'bitcast')
    return bitcast(out, asNumeric(args[0]), asNumeric(zeroOf(resolveType(scope, template[0]))).type);
  const library = module.prelude.declarations.get(name);
  if (!own && library?.kind === 'fn') return callPrelude(scope, library, args);
  const type = findType(scope, name, template) ?? inferType(name, args);
  if (!type) throw new Refusal(`${name} is not supported on the CPU`);
  return construct(out, type, args);
}
