// Type names and module-level names.
import type { ExpressionElem, GlobalVarElem, OverrideElem, TypedDeclElem } from 'wesl';
import { MAX_BINDINGS } from '../../src/devices/wasm/frame.ts';
import { evaluate } from './expressions.ts';
import { bitcast } from './lanes.ts';
import { at, moduleScope, type Scope } from './scope.ts';
import { settledBy } from './settled.ts';
import { attributeArguments, declaredName } from './source.ts';
import { numeric, Refusal, type Scalar, sizeOf, type Type } from './types.ts';
import { asNumeric, coerce, computed, concrete, constantBits, type Operand, type Value, zeroOf } from './values.ts';

const SUFFIXES: Record<string, Scalar> = { f: 'f32', u: 'u32', i: 'i32' };

export function nameOf(node: ExpressionElem): string {
  if (node.kind === 'ref') return node.ident.originalName;
  if (node.kind === 'type') return node.name.originalName;
  throw new Refusal('a name is needed here');
}

export function constantInteger(scope: Scope, node: ExpressionElem): number {
  const known = asNumeric(evaluate(scope, node)).constant;
  if (!known) throw new Refusal('a constant is needed here');
  return known[0];
}

/** The type that a name with template arguments stands for, if it is one. */
export function findType(scope: Scope, name: string, args: readonly ExpressionElem[] = []): Type | undefined {
  const declaration = scope.source.declarations.get(name);
  const outer = moduleScope(scope, scope.source);
  if (declaration?.kind === 'alias') return resolveType(outer, declaration.typeRef);
  if (declaration?.kind === 'struct') {
    const members = declaration.members.map((member) => {
      if (member.attributes?.length) throw new Refusal(`the attributes in ${name} are not supported on the CPU`);
      return { name: member.name.name, type: resolveType(outer, member.typeRef) };
    });
    return { kind: 'struct', name, members };
  }
  if (name === 'bool' || name === 'i32' || name === 'u32' || name === 'f32') return numeric(name);
  if (name === 'ptr') return { kind: 'pointer' };
  const [, lanes, suffix] = /^vec([234])([fui]?)$/.exec(name) ?? [];
  if (suffix) return numeric(SUFFIXES[suffix], Number(lanes));
  if (args.length === 0 || !(lanes || name === 'atomic' || name === 'array')) return undefined;
  const element = resolveType(scope, args[0]);
  if (name === 'array') return { kind: 'array', element, count: args[1] && constantInteger(scope, args[1]) };
  return element.kind === 'numeric' ? numeric(element.scalar, Number(lanes ?? 1)) : undefined;
}

export function resolveType(scope: Scope, node: ExpressionElem): Type {
  return at(scope, node, () => {
    const type = findType(scope, nameOf(node), node.kind === 'type' ? node.templateParams : undefined);
    if (!type) throw new Refusal(`the type ${nameOf(node)} is not supported on the CPU`);
    return type;
  });
}

/** A declaration's initial value, in its stated type if it has one. */
export function initialValue(scope: Scope, { name, init }: { name: TypedDeclElem; init?: ExpressionElem }): Value {
  const type = name.typeRef && resolveType(scope, name.typeRef);
  if (init) return type ? coerce(evaluate(scope, init), type) : evaluate(scope, init);
  if (!type) throw new Refusal('a type or a value is needed');
  return zeroOf(type);
}

/** One whose default depends on others is a formula, and cannot be set. */
function overrideValue(scope: Scope, declaration: OverrideElem): Value {
  const initial = concrete(asNumeric(initialValue(scope, declaration)));
  if (!initial.constant) return initial;
  const name = declaredName(declaration);
  scope.module.overrides.set(name, constantBits(initial.type.scalar, initial.constant)[0]);
  const word = `(global.get $override.${name})`;
  if (initial.type.scalar === 'bool') return { ...computed(initial.type, word), settled: settledBy(name) };
  if (initial.type.scalar !== 'f32') return computed(initial.type, word);
  return bitcast(scope.out, computed(numeric('u32'), word), initial.type);
}

export function bindingOf(scope: Scope, declaration: GlobalVarElem): number | undefined {
  const [binding] = attributeArguments(declaration, 'binding') ?? [];
  return binding && constantInteger(scope, binding);
}

function variable(scope: Scope, declaration: GlobalVarElem): Operand {
  const { out, module } = scope;
  const name = declaredName(declaration);
  const space = declaration.template?.[0].name;
  if (space !== 'private' && space !== 'storage' && space !== 'uniform') {
    throw new Refusal(`${name}: ${space ? `${space} memory is` : 'textures are'} not supported on the CPU`);
  }
  const { typeRef } = declaration.name;
  const type = typeRef ? resolveType(scope, typeRef) : concrete(initialValue(scope, declaration)).type;
  if (space === 'private') {
    const offset = module.privates.get(name) ?? out.memory.frameOffset(sizeOf(type));
    module.privates.set(name, offset);
    return { kind: 'memory', type, address: out.frame(), offset };
  }
  const binding = bindingOf(scope, declaration) ?? MAX_BINDINGS;
  if (binding >= MAX_BINDINGS) throw new Refusal(`${name} needs a binding below ${MAX_BINDINGS}`);
  const address = out.hoisted(`(i32.load offset=${4 * binding} (global.get $frame))`);
  return { kind: 'memory', type, address, offset: 0, binding };
}

export function lookUp(scope: Scope, name: string): Operand {
  const local = scope.names.get(name);
  if (local) return local;
  const declaration = scope.source.declarations.get(name);
  const outer = moduleScope(scope, scope.source);
  if (declaration?.kind === 'const') return initialValue(outer, declaration);
  if (declaration?.kind === 'override') return overrideValue(outer, declaration);
  if (declaration?.kind === 'gvar') return variable(outer, declaration);
  throw new Refusal(`${name} is not a value`);
}
