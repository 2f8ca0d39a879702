// Compiles statements for four invocations at once.
import type { ExpressionElem, ForElem, IfElem, LoopElem, Statement, WhileElem } from 'wesl';
import { nameOf, resolveType } from '../globals.ts';
import { unary } from '../operators.ts';
import { at, branchOn, deadIn, nested } from '../scope.ts';
import { walk } from '../source.ts';
import { Refusal } from '../types.ts';
import { constant, type Numeric } from '../values.ts';
import { combine } from './builtins.ts';
import { call, compileReturn } from './calls.ts';
import { condition, evaluate, operand } from './expressions.ts';
import { clearGone, diverge, enter, isEmpty, jump, rejoin, type WideScope } from './flow.ts';
import { allocate, load, store } from './places.ts';
import {
  asWide,
  concreted,
  isPlace,
  isUniform,
  pinned,
  typed,
  vectorOf,
  WIDTH,
  type WideValue,
  zeroed,
} from './values.ts';

type Declaration = Extract<Statement, { kind: 'let' | 'const' | 'var' }>;

const textOf = (scope: WideScope, node: Statement | undefined): string =>
  node ? scope.out.capture(() => compileStatement(scope, node)) : '';

function assign(scope: WideScope, target: ExpressionElem, operator: string, right: () => WideValue): void {
  const place = operand(scope, target);
  if (!isPlace(place)) throw new Refusal('only a variable can be assigned to');
  store(
    scope,
    place,
    operator ? combine(scope.out, operator, asWide(load(scope, place)), asWide(right())) : asWide(right()),
  );
}

function branch(scope: WideScope, node: IfElem): void {
  const test = condition(scope, node.condition);
  if (test.constant) {
    scope.out.emitPure(textOf(scope, test.constant[0] ? node.body : node.else));
  } else if (isUniform(test)) {
    branchOn(scope.narrow, test, (isTrue) => textOf(scope, isTrue ? node.body : node.else));
  } else {
    const inner = enter(scope);
    diverge(inner, test, textOf(inner, node.body), textOf(inner, node.else));
  }
}

function declare(scope: WideScope, node: Declaration, isCounter = false): void {
  const type = node.name.typeRef && resolveType(scope.narrow, node.name.typeRef);
  const name = node.name.decl.ident.originalName;
  let initial = node.init ? evaluate(scope, node.init) : type && zeroed(type);
  if (!initial) throw new Refusal('a type or a value is needed');
  if (initial.kind === 'wide' && type) initial = typed(initial.parts, type);
  if (initial.kind === 'wide' && node.kind !== 'const') initial = concreted(initial);
  if (node.kind !== 'var') {
    scope.names.set(name, pinned(scope.out, initial));
    return;
  }
  const value = asWide(initial);
  const place = allocate(scope, value.type, isCounter && value.parts.every(isUniform) ? 1 : WIDTH);
  store(scope, place, value);
  scope.names.set(name, place);
}

/** Its variable only goes up by one each turn, and so is the same for all invocations if it starts so. */
function counts({ init, update, body }: ForElem): boolean {
  if (init?.kind !== 'var' || update?.kind !== 'increment') return false;
  const isOwn = (node: unknown): boolean => {
    const { kind } = Object(node) as ExpressionElem;
    return (kind === 'ref' || kind === 'type') && nameOf(node as ExpressionElem) === init.name.decl.ident.originalName;
  };
  let isChanged = false;
  walk(body, (node) => {
    isChanged ||= isOwn(node.lhs) || isOwn(node.target) || (node.kind === 'unary-expression' && isOwn(node.expression));
  });
  return isOwn(update.target) && !isChanged;
}

function loop(outer: WideScope, node: ForElem | WhileElem | LoopElem): void {
  const { out, active } = outer;
  const head = nested(outer);
  if (node.kind === 'for' && node.init?.kind === 'var') declare(head, node.init, counts(node));
  else if (node.kind === 'for' && node.init) compileStatement(head, node.init);
  const whole = enter(head);
  const [end, top] = [whole.region.label, out.label()];
  const before = out.snapshot('v128', active.mask);
  let isEven = node.kind !== 'loop';
  walk(node.body, ({ kind }) => {
    isEven &&= kind !== 'break' && kind !== 'continue' && kind !== 'return';
  });
  const goOnIf = (test: Numeric): void => {
    isEven &&= isUniform(test);
    if (isUniform(test)) out.emit(`(br_if ${end} (i32.eqz ${out.code(test)}))`);
    else
      out.emit(`${active.set(`(v128.and ${active.mask} ${out.code(test)})`)} (br_if ${end} ${isEmpty(active.mask)})`);
    out.emit(deadIn(outer.narrow, test.settled?.isFalse));
  };
  const text = out.capture(() => {
    if (node.kind !== 'loop' && node.condition) goOnIf(condition(whole, node.condition));
    const turn = enter(whole);
    // Where all take the same turns, none has a value to keep.
    const inner = {
      ...turn,
      owner: isEven ? outer.owner : turn.owner,
      loop: { whole: whole.region, turn: turn.region },
    };
    const running = out.snapshot('v128', active.mask);
    const body = out.capture(() =>
      compileStatements(
        inner,
        node.body.body.filter(({ kind }) => kind !== 'continuing'),
      ),
    );
    out.emit(
      `${clearGone(turn.region)} (block ${turn.region.label} ${body}) ${isEven ? '' : rejoin(turn, turn.region, running)}`,
    );
    if (node.kind === 'for' && node.update) compileStatement(whole, node.update);
    if (node.kind === 'loop' && node.continuing) {
      // It sees the names of the body, whose invocations have come together again.
      const last = { ...whole, names: inner.names };
      const { body: steps, breakIf } = node.continuing;
      compileStatements(
        last,
        steps.body.filter((step) => !(step.kind === 'break' && step.condition)),
      );
      if (breakIf) goOnIf(unary(out, '!', condition(last, breakIf)));
    }
  });
  out.emit(`${clearGone(whole.region)} (block ${end} (loop ${top} ${text} (br ${top})))`);
  if (!isEven) out.emit(rejoin(whole, whole.region, before));
}

function compileStatement(scope: WideScope, node: Statement): void {
  at(scope.narrow, node, () => {
    switch (node.kind) {
      case 'block':
        return compileStatements(nested(scope), node.body);
      case 'let':
      case 'const':
      case 'var':
        return declare(scope, node);
      case 'assign':
        if (node.lhs.kind === 'phony') return operand(scope, node.rhs);
        return assign(scope, node.lhs, node.op.value.slice(0, -1), () => evaluate(scope, node.rhs));
      case 'increment':
      case 'decrement':
        return assign(scope, node.target, node.kind === 'increment' ? '+' : '-', () =>
          vectorOf([constant('int', [1])]),
        );
      case 'call':
        return call(scope, node.call);
      case 'if':
        return branch(scope, node);
      case 'for':
      case 'while':
      case 'loop':
        return loop(scope, node);
      case 'break':
        return jump(scope, scope.loop?.whole);
      case 'continue':
        return jump(scope, scope.loop?.turn);
      case 'return':
        return scope.exit && compileReturn(scope, scope.exit, node.value && asWide(evaluate(scope, node.value)));
      case 'empty':
      case 'assert':
        return undefined;
      default:
        throw new Refusal(`${node.kind} is not supported in a wide kernel`);
    }
  });
}

export function compileStatements(scope: WideScope, statements: readonly Statement[]): void {
  for (const statement of statements) compileStatement(scope, statement);
}
