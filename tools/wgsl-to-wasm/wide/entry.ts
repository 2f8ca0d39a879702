// An entry point that opens with `const isWide = true;` runs four invocations at a time, one in each lane. One
// invocation's shading is a long chain of steps that each wait for the last, and four such chains take little longer.
import type { FnElem } from 'wesl';
import { initialValue } from '../globals.ts';
import { binary } from '../operators.ts';
import type { Scope } from '../scope.ts';
import { declaredName, isPrivate } from '../source.ts';
import { constant, type Numeric } from '../values.ts';
import { inline } from './calls.ts';
import { Activity, type WideScope } from './flow.ts';
import { allocate, store } from './places.ts';
import { concreted, vectorOf, widened } from './values.ts';

/** `inputs` are the first invocation's, each with whether it counts invocations. */
export function compileWide(narrow: Scope, fn: FnElem, inputs: { first: Numeric; counts: boolean }[]): void {
  const { out, source } = narrow;
  const region = { label: out.label() };
  const scope: WideScope = {
    narrow,
    out,
    active: new Activity(out),
    privates: new Map(),
    names: new Map(),
    region,
    owner: region,
  };
  out.emit(scope.active.set('(v128.const i32x4 -1 -1 -1 -1)'));
  for (const used of source.reachable(declaredName(fn))) {
    if (!isPrivate(used)) continue;
    const initial = initialValue(narrow, used);
    // Only serial functions reach arrays.
    if (initial.kind === 'array') continue;
    const value = concreted(widened(out, initial));
    const place = allocate(scope, value.type);
    store(scope, place, value);
    scope.privates.set(declaredName(used), place);
  }
  const args = inputs.map(({ first, counts }) => {
    const [x, ...rest] = widened(out, first).parts;
    return vectorOf([counts ? binary(out, '+', x, constant('u32', [0, 1, 2, 3])) : x, ...rest]);
  });
  inline(scope, source, fn, args);
}
