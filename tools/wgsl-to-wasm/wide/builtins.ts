// The built-in functions that combine a vector's components. The rest are the ordinary compiler's, part by part.
import { NUMERIC_BUILTINS } from '../builtins.ts';
import type { Emitter } from '../emitter.ts';
import { bitcast, convert } from '../lanes.ts';
import { binary } from '../operators.ts';
import { numeric } from '../types.ts';
import { constant, withScalar } from '../values.ts';
import { choose } from './places.ts';
import { partwise, pinned, vectorOf, type Wide } from './values.ts';

type Builtin = (out: Emitter, ...args: Wide[]) => Wide;

export function combine(out: Emitter, operator: string, a: Wide, b: Wide): Wide {
  // One division serves all the components.
  if (operator === '/' && a.parts.length > 2 && b.parts.length === 1 && b.parts[0].type.scalar === 'f32')
    return combine(out, '*', a, combine(out, '/', float(1), b));
  return partwise(out, [a, b], (left, right) => binary(out, operator, left, right));
}

const float = (value: number): Wide => vectorOf([constant('f32', [value])]);

const reduced = (out: Emitter, operator: string, { parts }: Wide): Wide =>
  vectorOf([out.pin(parts.reduce((a, b) => binary(out, operator, a, b)))]);

const dot: Builtin = (out, a, b) => reduced(out, '+', combine(out, '*', a, b));
const length: Builtin = (out, v) => vectorOf([NUMERIC_BUILTINS.sqrt(out, dot(out, v, v).parts[0])]);

function unpack(count: number, isSigned: boolean): Builtin {
  const bits = 32 / count;
  return (out, { parts: [packed] }) => {
    const word = bitcast(out, withScalar(packed, 'u32'), numeric(isSigned ? 'i32' : 'u32', packed.type.lanes));
    const parts = Array.from({ length: count }, (_, at) => {
      const field = NUMERIC_BUILTINS.extractBits(out, word, constant('u32', [at * bits]), constant('u32', [bits]));
      return convert(out, bitcast(out, field, numeric('i32', field.type.lanes)), 'f32');
    });
    const scaled = pinned(out, combine(out, '*', vectorOf(parts), float(1 / (2 ** (bits - Number(isSigned)) - 1))));
    return isSigned ? partwise(out, [scaled, float(-1)], (a, b) => NUMERIC_BUILTINS.max(out, a, b)) : scaled;
  };
}

/** Their arguments are pinned. */
export const WIDE_BUILTINS: Record<string, Builtin> = {
  dot,
  length,
  distance: (out, a, b) => length(out, pinned(out, combine(out, '-', a, b))),
  normalize: (out, v) => combine(out, '/', v, length(out, v)),
  reflect: (out, v, n) => combine(out, '-', v, combine(out, '*', n, combine(out, '*', float(2), dot(out, n, v)))),
  cross: (out, a, b) => {
    const turn = ({ parts: [x, y, z] }: Wide): Wide => vectorOf([y, z, x]);
    return turn(combine(out, '-', combine(out, '*', a, turn(b)), combine(out, '*', turn(a), b)));
  },
  all: (out, v) => reduced(out, '&', v),
  any: (out, v) => reduced(out, '|', v),
  select: (out, ...args) => partwise(out, args, (no, yes, test) => choose(out, no, yes, test)),
  unpack4x8unorm: unpack(4, false),
  unpack2x16unorm: unpack(2, false),
  unpack2x16snorm: unpack(2, true),
};
