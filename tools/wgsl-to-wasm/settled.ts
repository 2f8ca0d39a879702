// What the `override` constants alone settle about a condition, so that the device can cut off code that never runs.
import type { Settings } from '../../src/kernels/program.ts';

export interface Settled {
  isTrue: Settings;
  isFalse: Settings;
}

const OPEN: Settled = { isTrue: [], isFalse: [] };

export const settledBy = (name: string): Settled => ({ isTrue: [{ [name]: true }], isFalse: [{ [name]: false }] });

export const negated = ({ isTrue, isFalse }: Settled = OPEN): Settled => ({ isTrue: isFalse, isFalse: isTrue });

export function both(a = OPEN, b = OPEN): Settled {
  const agree = (ours: Settings[number], theirs: Settings[number]): boolean =>
    Object.keys(ours).every((name) => theirs[name] !== !ours[name]);
  return {
    isTrue: a.isTrue.flatMap((ours) =>
      b.isTrue.flatMap((theirs) => (agree(ours, theirs) ? [{ ...ours, ...theirs }] : [])),
    ),
    isFalse: [...a.isFalse, ...b.isFalse],
  };
}

export const either = (a?: Settled, b?: Settled): Settled => negated(both(negated(a), negated(b)));
