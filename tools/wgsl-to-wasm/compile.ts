// WGSL to WebAssembly SIMD. An entry point becomes an export that runs a range of workgroups.
import type { FnElem } from 'wesl';
import type { CpuProgram } from '../../src/kernels/program.ts';
import { assemble, placesAmong } from './assemble.ts';
import { inline } from './calls.ts';
import { Emitter } from './emitter.ts';
import { initialValue, lookUp } from './globals.ts';
import { concatenate } from './lanes.ts';
import { store } from './references.ts';
import { entryFunctions, entryPoints, openModule } from './reflect.ts';
import { at, moduleScope, type Scope } from './scope.ts';
import { declaredName, hasMark, isPrivate } from './source.ts';
import { numeric, Refusal } from './types.ts';
import { computed, constant, isReference, type Numeric } from './values.ts';
import { compileWide } from './wide/entry.ts';
import { WIDTH } from './wide/values.ts';

function builtinInput(out: Emitter, name: string | undefined, workgroupSize: number): Numeric {
  const word = (code: string | number): Numeric =>
    typeof code === 'number' ? constant('u32', [code]) : out.pin(computed(numeric('u32'), code));
  const triple = (...codes: (string | number)[]): Numeric => {
    const parts = codes.map(word);
    return { ...concatenate(out, parts), components: parts };
  };
  const [x, y, local] = ['(local.get $x)', '(local.get $y)', '(local.get $local)'];
  if (name === 'local_invocation_index') return word(local);
  if (name === 'local_invocation_id') return triple(local, 0, 0);
  if (name === 'workgroup_id') return triple(x, y, 0);
  if (name === 'num_workgroups') return triple('(local.get $columns)', '(local.get $rows)', 1);
  if (name === 'global_invocation_id')
    return triple(`(i32.add (i32.mul ${x} (i32.const ${workgroupSize})) ${local})`, y, 0);
  throw new Refusal(`the input ${name} is not supported on the CPU`);
}

/** Private arrays are scratch space, such as a stack: clearing them for each invocation would cost more than using them. */
function resetPrivates(scope: Scope, fn: FnElem): void {
  for (const used of scope.source.reachable(declaredName(fn))) {
    if (!isPrivate(used)) continue;
    const place = lookUp(scope, declaredName(used));
    if (isReference(place) && (used.init || place.type.kind !== 'array'))
      store(scope.out, place, initialValue(scope, used));
  }
}

function entryText(outer: Scope, fn: FnElem, workgroupSize: number): string {
  const isWide = hasMark(fn, 'isWide');
  const out = new Emitter(outer.out.memory, true);
  const scope = moduleScope({ module: outer.module, out }, outer.source);
  if (isWide && workgroupSize % WIDTH !== 0) throw new Refusal(`a wide kernel's workgroup is a multiple of ${WIDTH}`);
  const invocation = out.capture(() => {
    const inputs = fn.params.map((param) => {
      const attribute = param.attributes?.[0]?.attribute;
      const name = attribute?.kind === '@builtin' ? attribute.param.name : undefined;
      return {
        first: at(scope, param, () => builtinInput(out, name, workgroupSize)),
        counts: /_invocation_/.test(name ?? ''),
      };
    });
    if (isWide) return compileWide(scope, fn, inputs);
    resetPrivates(scope, fn);
    inline(
      scope,
      scope.source,
      fn,
      inputs.map(({ first }) => first),
    );
  });
  const step = (name: string, by = 1): string => `(local.tee ${name} (i32.add (local.get ${name}) (i32.const ${by})))`;
  out.emit(`(if (i32.lt_u (local.get $group) (local.get $end)) (then (loop $groups
    (local.set $x (i32.rem_u (local.get $group) (local.get $columns)))
    (local.set $y (i32.div_u (local.get $group) (local.get $columns)))
    (local.set $local (i32.const 0))
    (loop $invocations ${invocation} (br_if $invocations (i32.lt_u ${step('$local', isWide ? WIDTH : 1)} (i32.const ${workgroupSize}))))
    (br_if $groups (i32.lt_u ${step('$group')} (local.get $end))))))`);
  const name = declaredName(fn);
  const params = ['$group', '$end', '$columns', '$rows'].map((param) => `(param ${param} i32)`).join(' ');
  return out.finish(`$${name} (export "${name}") ${params} (local $x i32) (local $y i32) (local $local i32)`);
}

/** Throws a `Refusal`, with its position in `wgsl`, for what the CPU back end does not take. */
export async function compileToWasm(name: string, wgsl: string): Promise<CpuProgram> {
  const scope = openModule(wgsl);
  const entries = entryPoints(scope);
  const functions = entryFunctions(scope.source).map((fn) =>
    entryText(scope, fn, entries[declaredName(fn)].workgroupSize),
  );
  const { definitions, overrides, deadIn } = scope.module;
  const late = ['pool', ...[...overrides.keys()].map((override) => `override.${override}`)];
  const places = deadIn.map((_, index) => `branch.${index}`);
  const { wasm, offsets } = await assemble([...definitions.values(), ...functions], [...late, ...places]);
  const { poolWords, frameBytes } = scope.out.memory;
  const patches = [...overrides].map(([override, initial], index) => {
    const value = lookUp(scope, override);
    const isFloat = value.type.kind === 'numeric' && value.type.scalar === 'f32';
    return [override, { initial, isFloat, offsets: offsets[index + 1] }];
  });
  return {
    name,
    wasm: wasm.toString('base64'),
    entries,
    overrides: Object.fromEntries(patches),
    branches: deadIn.map((json, index) => ({
      deadIn: JSON.parse(json),
      offsets: placesAmong(wasm, offsets[late.length + index]),
    })),
    pool: { words: poolWords, offsets: offsets[0] },
    frameBytes,
  };
}
