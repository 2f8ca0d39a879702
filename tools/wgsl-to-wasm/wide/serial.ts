// Calls the ordinary build of a function for one active invocation after another.
import type { FnElem } from 'wesl';
import { callOwn } from '../calls.ts';
import type { Emitter } from '../emitter.ts';
import { lookUp } from '../globals.ts';
import * as narrow from '../references.ts';
import { type Declaration, declaredName, hasMark, isPrivate, type Source, walk } from '../source.ts';
import { numeric, Refusal } from '../types.ts';
import { computed, isReference, type Numeric, type Reference, type Value } from '../values.ts';
import type { WideScope } from './flow.ts';
import { load, store } from './places.ts';
import { asWide, isUniform, narrowed, type Place, WIDTH, type Wide, type WideValue, widened } from './values.ts';

function mentions(root: unknown, pattern: RegExp): boolean {
  let found = false;
  walk(root, (node) => {
    const name = (node.ident ?? node.name) as { originalName?: string } | undefined;
    found ||= pattern.test(name?.originalName ?? String(node.kind));
  });
  return found;
}

const isPrivateArray = (used: Declaration | undefined): boolean => isPrivate(used) && mentions(used.name, /^array$/);

/** Whether it reaches a private array other than through a function that is marked as serial. */
function leavesState(source: Source, name: string): boolean {
  const own = source.declarations.get(name);
  if (own?.kind !== 'fn') return isPrivateArray(own);
  return !hasMark(own, 'isSerial') && source.mentions(name).some((used) => leavesState(source, used));
}

/** It is rare or asks for it, or it needs what four invocations cannot share: an array, an atomic or a switch. */
export function isSerial(source: Source, fn: FnElem): boolean {
  if (hasMark(fn, 'isSerial')) return true;
  const name = declaredName(fn);
  const found =
    hasMark(fn, 'isRare') ||
    mentions(fn, /^(switch|array|arrayLength|atomic[A-Z].*)$/) ||
    source.mentions(name).some((used) => isPrivateArray(source.declarations.get(used)));
  // The next invocation would overwrite what this one leaves there for later.
  if (found && leavesState(source, name)) {
    throw new Refusal(`${name} uses a private array, so mark the function that holds all that use with isSerial`);
  }
  return found;
}

/** Words in the frame, one for each invocation, of which a turn of the loop reaches its own. */
class Hatch {
  readonly #out: Emitter;
  readonly #own: string;
  /** Statements for before the loop. */
  readonly before: string[] = [];

  constructor(out: Emitter, own: string) {
    this.#out = out;
    this.#own = own;
  }

  take({ type, parts }: Wide): Value {
    const out = this.#out;
    const scalars = parts.map((part) => {
      if (isUniform(part)) return part;
      const offset = out.memory.frameOffset(16);
      const { scalar } = part.type;
      this.before.push(`(v128.store offset=${offset} ${out.frame()} ${out.code(part)})`);
      const word = `(${scalar === 'f32' ? 'v128.load32_splat' : 'i32.load'} offset=${offset} ${this.#own})`;
      return out.pin(computed(numeric(scalar), scalar === 'bool' ? `(i32.and ${word} (i32.const 1))` : word));
    });
    return narrowed(out, type, scalars);
  }

  /** The result holds the loads that fetch it after the loop. */
  give(value: Value): Wide {
    const out = this.#out;
    const { type, parts } = widened(out, value);
    const put = (part: Numeric): Numeric => {
      const offset = out.memory.frameOffset(16);
      const { scalar } = part.type;
      const word = scalar === 'bool' ? `(i32.sub (i32.const 0) ${out.code(part)})` : out.code(part);
      out.emit(
        `(${scalar === 'f32' ? `v128.store32_lane offset=${offset} 0` : `i32.store offset=${offset}`} ${this.#own} ${word})`,
      );
      return computed(numeric(scalar, WIDTH), `(v128.load offset=${offset} ${out.frame()})`);
    };
    return { kind: 'wide', type, parts: parts.map(put) };
  }
}

export function callSerially(scope: WideScope, fn: FnElem, args: readonly WideValue[]): Wide | undefined {
  const { out, active } = scope;
  // What pointers and private variables hold is copied in, and out again.
  const lent = new Map<Place, Reference>();
  for (const arg of args) if (arg.kind === 'pointer') lent.set(arg.target, narrow.allocate(out, arg.target.type));
  for (const name of scope.narrow.source.reachable(declaredName(fn)).map(declaredName)) {
    const ours = scope.privates.get(name);
    const theirs = ours && lookUp(scope.narrow, name);
    if (ours && theirs && isReference(theirs)) lent.set(ours, theirs);
  }
  const held = [...lent.keys()].map((place) => asWide(load(scope, place)));
  const [left, own, top] = [out.local('i32'), out.local('i32'), out.label()];
  const hatch = new Hatch(out, `(local.get ${own})`);
  let result: Wide | undefined;
  let changed: Wide[] = [];
  const body = out.capture(() => {
    for (const [at, copy] of [...lent.values()].entries()) narrow.store(out, copy, hatch.take(held[at]));
    const given = args.map(
      (arg): Value =>
        arg.kind === 'wide'
          ? hatch.take(arg)
          : { kind: 'pointer', type: { kind: 'pointer' }, target: lent.get(arg.target) as Reference },
    );
    const value = callOwn(scope.narrow, fn, given);
    result = value && hatch.give(value);
    changed = [...lent.values()].map((copy) => hatch.give(narrow.load(out, copy)));
  });
  const rest = `(local.get ${left})`;
  out.emit(`${hatch.before.join('\n')} (local.set ${left} (i32x4.bitmask ${active.mask}))
    (loop ${top} (local.set ${own} (i32.add ${out.frame()} (i32.shl (i32.ctz ${rest}) (i32.const 2)))) ${body}
      (br_if ${top} (local.tee ${left} (i32.and ${rest} (i32.sub ${rest} (i32.const 1))))))`);
  const fetched = (value: Wide): Wide => ({
    ...value,
    parts: value.parts.map((part) => out.pin({ ...part, code: active.mended(part.code) })),
  });
  for (const [at, place] of [...lent.keys()].entries()) store(scope, place, fetched(changed[at]));
  return result && fetched(result);
}
