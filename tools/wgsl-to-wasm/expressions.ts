// Compiles expressions. Whatever has an effect or reads a variable is emitted at once, which keeps WGSL's order.
import type { BinaryExpression, ExpressionElem } from 'wesl';
import { call } from './calls.ts';
import { lookUp, nameOf } from './globals.ts';
import { binary, unary } from './operators.ts';
import { element, load, member } from './references.ts';
import { at, deadIn, type Scope } from './scope.ts';
import { both, either } from './settled.ts';
import { numeric, Refusal } from './types.ts';
import {
  asNumeric,
  coerce,
  computed,
  constant,
  isReference,
  type Numeric,
  type Operand,
  type Value,
} from './values.ts';

export function literal(text: string): Numeric {
  if (text === 'true' || text === 'false') return constant('bool', [Number(text === 'true')]);
  const [, digits, suffix] = /^(0[xX][\da-fA-F]+|\d+)([iu]?)$/.exec(text) ?? [];
  if (digits) return constant(suffix === 'u' ? 'u32' : suffix === 'i' ? 'i32' : 'int', [Number(digits)]);
  const [, whole, fraction = '', exponent] = /^0[xX]([\da-fA-F]*)\.?([\da-fA-F]*)[pP]([+-]?\d+)f?$/.exec(text) ?? [];
  const value = exponent
    ? Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length)
    : Number(text.replace(/f$/, ''));
  if (Number.isNaN(value)) throw new Refusal(`the literal ${text} is not supported on the CPU`);
  return constant(text.endsWith('f') ? 'f32' : 'float', [value]);
}

export function condition(scope: Scope, node: ExpressionElem): Numeric {
  return at(scope, node, () => asNumeric(coerce(evaluate(scope, node), numeric('bool'))));
}

/** `&&` and `||` branch only if the right side touches memory or has effects. */
function shortCircuit(scope: Scope, node: BinaryExpression): Numeric {
  const { out } = scope;
  const isAnd = node.operator.value === '&&';
  const left = condition(scope, node.left);
  if (left.constant) return Boolean(left.constant[0]) === isAnd ? condition(scope, node.right) : left;
  const effects = out.effects;
  let right = left;
  const steps = out.capture(() => {
    right = condition(scope, node.right);
  });
  if (out.effects === effects) {
    out.emitPure(steps);
    return binary(out, isAnd ? '&' : '|', left, right);
  }
  const result = out.local('i32');
  const goOn = isAnd ? `(local.tee ${result} ${left.code})` : `(i32.eqz (local.tee ${result} ${left.code}))`;
  const place = deadIn(scope, isAnd ? left.settled?.isFalse : left.settled?.isTrue);
  out.emit(`(if ${goOn} (then ${place} ${steps} (local.set ${result} ${out.code(right)})))`);
  return {
    ...computed(left.type, `(local.get ${result})`),
    settled: (isAnd ? both : either)(left.settled, right.settled),
  };
}

const PRECEDENCE = ['||', '&&', '|', '^', '&', '== != < <= > >=', '<< >>', '+ -', '* / %'].map((level) =>
  level.split(' '),
);
const precedence = ({ operator }: BinaryExpression): number =>
  PRECEDENCE.findIndex((level) => level.includes(operator.value));

/** WESL's parser reads `a < b * c + d` as `(a < b * c) + d`. Written parentheses are nodes, so this is safe to undo. */
export function regrouped(node: BinaryExpression): BinaryExpression {
  const left = node.left.kind === 'binary-expression' ? regrouped(node.left) : node.left;
  if (left.kind !== 'binary-expression' || precedence(left) >= precedence(node)) return { ...node, left };
  return { ...left, right: regrouped({ ...node, left: left.right }) };
}

function dispatch(scope: Scope, node: ExpressionElem): Operand {
  const { out } = scope;
  const number = (child: ExpressionElem): Numeric => asNumeric(evaluate(scope, child));
  switch (node.kind) {
    case 'literal':
      return literal(node.value);
    case 'ref':
    case 'type':
      return lookUp(scope, nameOf(node));
    case 'parenthesized-expression':
      return operand(scope, node.expression);
    case 'component-member-expression':
      return member(out, operand(scope, node.base), node.access.name);
    case 'component-expression':
      return element(out, operand(scope, node.base), number(node.access));
    case 'binary-expression': {
      const root = regrouped(node);
      const operator = root.operator.value;
      if (operator === '&&' || operator === '||') return shortCircuit(scope, root);
      return binary(out, operator, number(root.left), number(root.right));
    }
    case 'unary-expression': {
      const operator = node.operator.value;
      if (operator !== '&' && operator !== '*') return unary(out, operator, number(node.expression));
      const inner = operand(scope, node.expression);
      if (operator === '&' && isReference(inner)) return { kind: 'pointer', type: { kind: 'pointer' }, target: inner };
      if (operator === '*' && inner.kind === 'pointer') return inner.target;
      throw new Refusal(`${operator} cannot be applied to this`);
    }
    case 'call-expression': {
      const result = call(scope, node);
      if (!result) throw new Refusal(`${nameOf(node.function)} gives no value`);
      return result;
    }
  }
}

/** A variable stays a reference, for the caller to read, write or reach into. */
export function operand(scope: Scope, node: ExpressionElem): Operand {
  return at(scope, node, () => dispatch(scope, node));
}

export function evaluate(scope: Scope, node: ExpressionElem): Value {
  return at(scope, node, () => load(scope.out, dispatch(scope, node)));
}
