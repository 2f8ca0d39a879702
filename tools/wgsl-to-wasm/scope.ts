// What is in force at a point in a function.
import type { Settings } from '../../src/kernels/program.ts';
import { placeFor } from './assemble.ts';
import type { Emitter } from './emitter.ts';
import type { Source } from './source.ts';
import { Refusal, type Type } from './types.ts';
import type { Numeric, Operand, Reference } from './values.ts';

/** What the functions of one WebAssembly module share. */
export interface Module {
  source: Source;
  prelude: Source;
  /** Finished function and global definitions, by name. */
  definitions: Map<string, string>;
  /** The `override` constants in use, each with the bits of its default. */
  overrides: Map<string, number>;
  /** The settings in which some branch is never taken, as JSON. */
  deadIn: string[];
  /** Frame offsets of `var<private>` variables. */
  privates: Map<string, number>;
}

export interface Scope {
  module: Module;
  /** Where module-level names are looked up: the kernel's source or the prelude. */
  source: Source;
  out: Emitter;
  names: Map<string, Operand>;
  breakLabel?: string;
  continueLabel?: string;
  /** Where `return` goes, and where it leaves its value. */
  exit?: { label: string; type: Type | undefined; result: Reference | undefined };
}

export const nested = <Own extends { names: Map<string, unknown> }>(scope: Own): Own => ({
  ...scope,
  names: new Map(scope.names),
});

/** A scope that sees only the module's own names. */
export function moduleScope({ module, out }: Pick<Scope, 'module' | 'out'>, source: Source): Scope {
  return { module, source, out, names: new Map() };
}

/** The first statement of a branch that no scene with those settings takes. */
export function deadIn({ module }: Scope, settings: Settings = []): string {
  if (settings.length === 0) return '';
  const key = JSON.stringify(settings);
  if (!module.deadIn.includes(key)) module.deadIn.push(key);
  return placeFor(`branch.${module.deadIn.indexOf(key)}`);
}

/** Emits a branch on a scalar condition. `compile` gives the text of either side. */
export function branchOn(scope: Scope, { code, settled }: Numeric, compile: (isTrue: boolean) => string): void {
  const yes = deadIn(scope, settled?.isFalse) + compile(true);
  const no = deadIn(scope, settled?.isTrue) + compile(false);
  scope.out.emit(`(if ${code} (then ${yes}) (else ${no}))`);
}

/** Gives a refusal from `action` the position of `node`, unless a node further in has done so. */
export function at<T>(scope: Scope, node: { start: number }, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof Refusal && scope.source === scope.module.source) error.position ??= node.start;
    throw error;
  }
}
