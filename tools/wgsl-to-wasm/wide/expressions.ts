// Compiles expressions for four invocations at once.
import type { BinaryExpression, ExpressionElem } from 'wesl';
import { literal, regrouped } from '../expressions.ts';
import { lookUp, nameOf } from '../globals.ts';
import { binary, unary } from '../operators.ts';
import { at, deadIn } from '../scope.ts';
import { both, either } from '../settled.ts';
import { numeric, Refusal } from '../types.ts';
import { isReference, type Numeric } from '../values.ts';
import { combine } from './builtins.ts';
import { call } from './calls.ts';
import { diverge, enter, type WideScope } from './flow.ts';
import { element, load, localPart, member, setPart } from './places.ts';
import {
  asWide,
  inLanes,
  isPlace,
  isUniform,
  partwise,
  typed,
  vectorOf,
  type Wide,
  type WideOperand,
  type WideValue,
  widened,
} from './values.ts';

export function condition(scope: WideScope, node: ExpressionElem): Numeric {
  return at(scope.narrow, node, () =>
    scope.out.pin(typed(asWide(evaluate(scope, node)).parts, numeric('bool')).parts[0]),
  );
}

function shortCircuit(scope: WideScope, node: BinaryExpression): Numeric {
  const { out } = scope;
  const isAnd = node.operator.value === '&&';
  const operator = isAnd ? '&' : '|';
  const left = condition(scope, node.left);
  if (left.constant) return Boolean(left.constant[0]) === isAnd ? condition(scope, node.right) : left;
  const inner = isUniform(left) ? scope : enter(scope);
  const effects = out.effects;
  let right = left;
  const steps = out.capture(() => {
    right = condition(inner, node.right);
  });
  // V8 folds a scalar branch on an override, but no operation on masks.
  if (out.effects === effects && (isUniform(right) || !isUniform(left))) {
    out.emitPure(steps);
    return binary(out, operator, left, right);
  }
  const goOn = isAnd ? left : unary(out, '!', left);
  const result = localPart(out, 'bool', Math.max(left.type.lanes, right.type.lanes));
  const set = (part: Numeric): string => setPart(result, isUniform(result) ? out.code(part) : inLanes(out, part));
  if (isUniform(left)) {
    const rest = out.capture(() => out.emit(`${steps} ${set(right)}`));
    const decided = { ...left, constant: [Number(!isAnd)] };
    out.emit(`(if ${goOn.code} (then ${deadIn(scope.narrow, goOn.settled?.isFalse)} ${rest}) (else ${set(decided)}))`);
  } else {
    out.emit(set(left));
    diverge(inner, goOn, steps + out.capture(() => out.emit(set(binary(out, operator, left, right)))));
  }
  return { ...result, settled: (isAnd ? both : either)(left.settled, right.settled) };
}

function named(scope: WideScope, name: string): WideOperand {
  const own = scope.names.get(name) ?? scope.privates.get(name);
  if (own) return own;
  const found = lookUp(scope.narrow, name);
  if (found.kind === 'memory') return found;
  if (isReference(found)) throw new Refusal(`${name} cannot be used in a wide kernel`);
  return widened(scope.out, found);
}

function dispatch(scope: WideScope, node: ExpressionElem): WideOperand {
  const { out } = scope;
  const value = (child: ExpressionElem): Wide => asWide(evaluate(scope, child));
  switch (node.kind) {
    case 'literal':
      return vectorOf([literal(node.value)]);
    case 'ref':
    case 'type':
      return named(scope, nameOf(node));
    case 'parenthesized-expression':
      return operand(scope, node.expression);
    case 'component-member-expression':
      return member(scope, operand(scope, node.base), node.access.name);
    case 'component-expression':
      return element(scope, operand(scope, node.base), value(node.access).parts[0]);
    case 'binary-expression': {
      const root = regrouped(node);
      const operator = root.operator.value;
      if (operator === '&&' || operator === '||') return vectorOf([shortCircuit(scope, root)]);
      return combine(out, operator, value(root.left), value(root.right));
    }
    case 'unary-expression': {
      const operator = node.operator.value;
      if (operator !== '&' && operator !== '*')
        return partwise(out, [value(node.expression)], (part) => unary(out, operator, part));
      const inner = operand(scope, node.expression);
      if (operator === '&' && isPlace(inner)) return { kind: 'pointer', target: inner };
      if (operator === '*' && inner.kind === 'pointer') return inner.target;
      throw new Refusal(`${operator} cannot be applied to this`);
    }
    case 'call-expression':
      return asWide(call(scope, node));
  }
}

export function operand(scope: WideScope, node: ExpressionElem): WideOperand {
  return at(scope.narrow, node, () => dispatch(scope, node));
}

export function evaluate(scope: WideScope, node: ExpressionElem): WideValue {
  return at(scope.narrow, node, () => load(scope, dispatch(scope, node)));
}
