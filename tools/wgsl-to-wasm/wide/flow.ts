// Control flow for four invocations: a branch runs if any of them takes it, and a mask says which are active.
import { STAND_INS } from '../assemble.ts';
import type { Emitter } from '../emitter.ts';
import { deadIn, nested, type Scope } from '../scope.ts';
import { negated, type Settled } from '../settled.ts';
import type { Numeric } from '../values.ts';
import type { Place, WideOperand } from './values.ts';

export const NO_LANES = '(v128.const i32x4 0 0 0 0)';

export const blend = (yes: string, no: string, mask: string): string =>
  `(${STAND_INS.blend.name} ${yes} ${no} ${mask})`;
export const isEmpty = (mask: string): string => `(i32.eqz (i32x4.bitmask ${mask}))`;

/** The invocations that run the current statement. There is always one. */
export class Activity {
  readonly mask: string;
  readonly #name: string;
  readonly #bytes: string;

  constructor(out: Emitter) {
    [this.#name, this.#bytes] = [out.local('v128'), out.local('v128')];
    this.mask = `(local.get ${this.#name})`;
  }

  /** A statement. V8 drops its second half where nothing is mended. */
  set(mask: string): string {
    const first = `(i32.mul (i32.ctz (i32x4.bitmask ${this.mask})) (i32.const 0x04040404))`;
    const others = `(i32x4.splat (i32.add ${first} (i32.const 0x03020100)))`;
    const own = '(v128.const i32x4 0x03020100 0x07060504 0x0b0a0908 0x0f0e0d0c)';
    return `(local.set ${this.#name} ${mask}) (local.set ${this.#bytes} ${blend(own, others, this.mask)})`;
  }

  /** Gives the idle lanes an active one's value. Their own could be addresses out of range, or slow denormals. */
  mended(vector: string): string {
    return `(${STAND_INS.pick.name} ${vector} (local.get ${this.#bytes}))`;
  }
}

/** A branch, a loop or a function, which some invocations may leave before the others. */
export interface Region {
  parent?: Region;
  /** Where to go once none is left in it. */
  label: string;
  /** The local that gathers those which jump past its end, if any can. */
  gone?: string;
}

/** What a function's `return` statements share. */
export interface Exit {
  region: Region;
  result: Place & { kind: 'locals' };
  /** Each part of the result as a scalar, until one differs between invocations. */
  uniform: (Numeric | undefined)[];
  /** The local that says whether some invocations have returned before others, if they can. */
  isSplit?: string;
}

export interface WideScope {
  /** For module-level names and types. */
  narrow: Scope;
  out: Emitter;
  active: Activity;
  privates: Map<string, Place>;
  names: Map<string, WideOperand>;
  region: Region;
  /** The same object for as long as a variable's idle lanes cannot be read again, and so may be overwritten. */
  owner: object;
  loop?: { whole: Region; turn: Region };
  exit?: Exit;
}

export function enter(scope: WideScope): WideScope {
  const region = { parent: scope.region, label: scope.out.label() };
  return { ...nested(scope), region, owner: region };
}

/** The active invocations go to the end of `target`. */
export function jump({ out, active, region }: WideScope, target: Region | undefined): void {
  for (let left: Region | undefined = region; left && left !== target; left = left.parent) {
    left.gone ??= out.local('v128');
    out.emit(`(local.set ${left.gone} (v128.or (local.get ${left.gone}) ${active.mask}))`);
  }
  out.emit(`(br ${region.label})`);
}

export const clearGone = ({ gone }: Region): string => (gone ? `(local.set ${gone} ${NO_LANES})` : '');

/** A statement for the end of a region: those of `before` go on that have not jumped past it. */
export function rejoin({ active }: WideScope, { gone, parent }: Region, before: string): string {
  if (!gone) return active.set(before);
  return `${active.set(`(v128.andnot ${before} (local.get ${gone}))`)} (br_if ${parent?.label} ${isEmpty(active.mask)})`;
}

/** Runs `text` unless the overrides alone make the condition false, so that it costs nothing then. */
function unlessFalse({ narrow }: WideScope, settled: Settled | undefined, text: string): string {
  if (!settled?.isFalse.length) return text;
  const holds = ([name, isOn]: [string, boolean]): string =>
    `(i32.${isOn ? 'ne' : 'eq'} (global.get $override.${name}) (i32.const 0))`;
  const isFalse = settled.isFalse
    .map((own) =>
      Object.entries(own)
        .map(holds)
        .reduce((a, b) => `(i32.and ${a} ${b})`),
    )
    .reduce((a, b) => `(i32.or ${a} ${b})`);
  return `(if (i32.eqz ${isFalse}) (then ${deadIn(narrow, settled.isFalse)} ${text}))`;
}

/** Emits the compiled sides of a branch whose condition differs between invocations. `inner` is their scope. */
export function diverge(inner: WideScope, test: Numeric, yes: string, no = ''): void {
  const { out, active, region } = inner;
  const before = out.snapshot('v128', active.mask);
  const narrow = (operator: string): string =>
    `${active.set(`(v128.${operator} ${before} ${out.code(test)})`)} (br_if ${region.label} ${isEmpty(active.mask)})`;
  const side = (text: string): string => `(block ${region.label} ${text})`;
  const end = rejoin(inner, region, before);
  const first = side(`${narrow('and')} ${yes}`);
  if (!no) {
    out.emit(unlessFalse(inner, test.settled, `${clearGone(region)} ${first} ${end}`));
    return;
  }
  const second = side(`${unlessFalse(inner, test.settled, narrow('andnot'))} ${no}`);
  out.emit(`${clearGone(region)} ${unlessFalse(inner, test.settled, first)}
    ${unlessFalse(inner, negated(test.settled), second)} ${end}`);
}
