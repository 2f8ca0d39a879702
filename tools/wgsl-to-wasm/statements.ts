// Compiles statements to structured WebAssembly control flow.
import type { ExpressionElem, ForElem, IfElem, LoopElem, Statement, SwitchElem, WhileElem } from 'wesl';
import { call } from './calls.ts';
import { condition, evaluate, operand } from './expressions.ts';
import { constantInteger, initialValue } from './globals.ts';
import { binary } from './operators.ts';
import { allocate, load, store } from './references.ts';
import { at, branchOn, deadIn, nested, type Scope } from './scope.ts';
import { Refusal } from './types.ts';
import { asNumeric, concrete, constant, isReference, type Value } from './values.ts';

function assign(scope: Scope, target: ExpressionElem, operator: string, right: () => Value): void {
  const { out } = scope;
  const place = operand(scope, target);
  if (!isReference(place)) throw new Refusal('only a variable can be assigned to');
  store(out, place, operator ? binary(out, operator, asNumeric(load(out, place)), asNumeric(right())) : right());
}

const textOf = (scope: Scope, node: Statement | undefined): string =>
  node ? scope.out.capture(() => compileStatement(scope, node)) : '';

function branch(scope: Scope, node: IfElem): void {
  const test = condition(scope, node.condition);
  if (!test.constant) {
    branchOn(scope, test, (isTrue) => textOf(scope, isTrue ? node.body : node.else));
    return;
  }
  const taken = test.constant[0] ? node.body : node.else;
  if (taken) compileStatement(scope, taken);
}

function loop(outer: Scope, node: ForElem | WhileElem | LoopElem): void {
  const { out } = outer;
  const [breakLabel, continueLabel, top] = [out.label(), out.label(), out.label()];
  const scope = { ...nested(outer), breakLabel, continueLabel };
  if (node.kind === 'for' && node.init) compileStatement(scope, node.init);
  const text = out.capture(() => {
    if (node.kind !== 'loop' && node.condition) {
      const test = condition(scope, node.condition);
      out.emit(`(br_if ${breakLabel} (i32.eqz ${out.code(test)})) ${deadIn(scope, test.settled?.isFalse)}`);
    }
    // A `continuing` block sees the names of the loop's body.
    const inner = nested(scope);
    const body = node.body.body.filter((statement) => statement.kind !== 'continuing');
    out.emit(`(block ${continueLabel} ${out.capture(() => compileStatements(inner, body))})`);
    if (node.kind === 'for' && node.update) compileStatement(scope, node.update);
    if (node.kind === 'loop' && node.continuing) {
      const { body: last, breakIf } = node.continuing;
      compileStatements(
        inner,
        last.body.filter((statement) => !(statement.kind === 'break' && statement.condition)),
      );
      if (breakIf) out.emit(`(br_if ${breakLabel} ${out.code(condition(inner, breakIf))})`);
    }
  });
  out.emit(`(block ${breakLabel} (loop ${top} ${text} (br ${top})))`);
}

function choose(outer: Scope, node: SwitchElem): void {
  const { out } = outer;
  const scope = { ...outer, breakLabel: out.label() };
  const selector = out.pinned(concrete(asNumeric(evaluate(scope, node.selector))));
  const labels = node.clauses.map(() => out.label());
  const fallback = labels[node.clauses.findIndex(({ selectors }) => selectors.includes('default'))] ?? scope.breakLabel;
  const targets = new Map(
    node.clauses.flatMap(({ selectors }, index) =>
      selectors.flatMap((value) =>
        value === 'default' ? [] : [[constantInteger(scope, value), labels[index]] as const],
      ),
    ),
  );
  const isDense = [...targets.keys()].every((value) => value >= 0 && value < 4 * targets.size);
  const table = Array.from(
    { length: isDense ? Math.max(0, ...targets.keys()) + 1 : 0 },
    (_, value) => targets.get(value) ?? fallback,
  );
  const tests = isDense
    ? []
    : [...targets].map(([value, label]) => `(br_if ${label} (i32.eq ${selector} (i32.const ${value})))`);
  // A jump out of a clause's block lands on its body.
  const clauses = node.clauses.reduce(
    (inner, { body }, index) => `(block ${labels[index]} ${inner})\n${textOf(scope, body)} (br ${scope.breakLabel})`,
    `${tests.join(' ')} (br_table ${table.join(' ')} ${fallback} ${selector})`,
  );
  out.emit(`(block ${scope.breakLabel} ${clauses})`);
}

function declare(scope: Scope, node: Extract<Statement, { kind: 'let' | 'const' | 'var' }>): void {
  const { out } = scope;
  const initial = initialValue(scope, node);
  const name = node.name.decl.ident.originalName;
  if (node.kind !== 'var') {
    scope.names.set(name, out.pin(node.kind === 'let' ? concrete(initial) : initial));
    return;
  }
  const type =
    initial.kind === 'array' ? { ...initial.type, element: concrete(initial.fields[0]).type } : concrete(initial).type;
  const place = allocate(out, type);
  store(out, place, initial);
  scope.names.set(name, place);
}

function compileStatement(scope: Scope, node: Statement): void {
  const { out } = scope;
  at(scope, node, () => {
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
        return assign(scope, node.target, node.kind === 'increment' ? '+' : '-', () => constant('int', [1]));
      case 'call':
        return call(scope, node.call);
      case 'if':
        return branch(scope, node);
      case 'for':
      case 'while':
      case 'loop':
        return loop(scope, node);
      case 'switch':
        return choose(scope, node);
      case 'break':
        return out.emit(`(br ${scope.breakLabel})`);
      case 'continue':
        return out.emit(`(br ${scope.continueLabel})`);
      case 'return':
        if (node.value && scope.exit?.result) store(out, scope.exit.result, evaluate(scope, node.value));
        return out.emit(`(br ${scope.exit?.label})`);
      case 'empty':
      case 'assert':
        return undefined;
      default:
        throw new Refusal(`${node.kind} is not supported on the CPU`);
    }
  });
}

export function compileStatements(scope: Scope, statements: readonly Statement[]): void {
  for (const statement of statements) compileStatement(scope, statement);
}
