// What the host needs to know about a module: its entry points and its constants.
import { readFileSync } from 'node:fs';
import type { FnElem } from 'wesl';
import type { EntryPoint } from '../../src/kernels/program.ts';
import type { StructLayout } from '../../src/kernels/struct.ts';
import { Emitter, StaticMemory } from './emitter.ts';
import { bindingOf, constantInteger, findType, lookUp } from './globals.ts';
import { moduleScope, type Scope } from './scope.ts';
import { attributeArguments, declaredName, Source } from './source.ts';
import { memberOffsets, Refusal, roundUp, sizeOf } from './types.ts';

const prelude = new Source(readFileSync(new URL('./prelude.wgsl', import.meta.url), 'utf8'));

export function openModule(wgsl: string): Scope {
  const source = new Source(wgsl);
  const module = { source, prelude, definitions: new Map(), overrides: new Map(), deadIn: [], privates: new Map() };
  return moduleScope({ module, out: new Emitter(new StaticMemory()) }, source);
}

export function entryFunctions(source: Source): FnElem[] {
  return [...source.declarations.values()].flatMap((fn) =>
    fn.kind === 'fn' && attributeArguments(fn, 'compute') ? fn : [],
  );
}

export function entryPoints(scope: Scope): Record<string, EntryPoint> {
  const describe = (fn: FnElem): [string, EntryPoint] => {
    const sizes = (attributeArguments(fn, 'workgroup_size') ?? []).map((size) => constantInteger(scope, size));
    if (sizes.length !== 1) throw Object.assign(new Refusal('workgroups have one dimension'), { position: fn.start });
    const entry: EntryPoint = { workgroupSize: sizes[0], bindings: {}, overrides: [] };
    for (const used of scope.source.reachable(declaredName(fn))) {
      const binding = used.kind === 'gvar' ? bindingOf(scope, used) : undefined;
      if (binding !== undefined) entry.bindings[declaredName(used)] = binding;
      if (used.kind === 'override') entry.overrides.push(declaredName(used));
    }
    return [declaredName(fn), entry];
  };
  return Object.fromEntries(entryFunctions(scope.source).map(describe));
}

export function structLayout(scope: Scope, name: string): StructLayout | undefined {
  const type = findType(scope, name);
  if (type?.kind !== 'struct') return undefined;
  const offsets = memberOffsets(type);
  const members = type.members.map((member, index) => {
    const leaf = member.type.kind === 'array' ? member.type.element : member.type;
    const isFloat = leaf.kind === 'numeric' && leaf.scalar === 'f32';
    return [member.name, { word: offsets[index] / 4, isFloat }];
  });
  return { bytes: roundUp(sizeOf(type), 16), members: Object.fromEntries(members) };
}

/** The value of a module-level constant, if it is a number that can be worked out here. */
export function scalarConstant(scope: Scope, name: string): number | undefined {
  const value = lookUp(scope, name);
  return value.kind === 'numeric' && value.constant?.length === 1 ? value.constant[0] : undefined;
}
