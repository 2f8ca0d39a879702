// Reads the values that inputs are given.
import * as g from '../../scene/graph/build.ts';
import { LARGEST_FLOAT, quoted } from '../shared/numbers.ts';
import { type Content, LANES, ROWS } from './values.ts';

const WORDS = new Map([
  ['true', 1],
  ['false', 0],
]);

/** In a default, which is not `isGiven`, one number fills a vector or a matrix's diagonal. */
export function parseValue(
  literal: string | number | boolean | ArrayLike<number>,
  type: string,
  isGiven: boolean,
  fail: (problem: string, remedy: string) => never,
): Content {
  if (type === 'string') return String(literal);
  const rows = ROWS[type] ?? 0;
  const count = LANES[type] ?? rows * rows;
  if (count === 0) return undefined;
  const words = typeof literal === 'object' ? Array.from(literal, String) : String(literal).split(',');
  const numbers = words.map((word) => WORDS.get(word.trim()) ?? (isGiven && !word.trim() ? Number.NaN : Number(word)));
  const isLongEnough =
    typeof literal === 'string' ? numbers.length === count : numbers.length >= count || numbers.length === 1;
  if (isGiven && !(isLongEnough && numbers.every((number) => Math.abs(number) <= LARGEST_FLOAT))) {
    fail(
      `has the value ${quoted(words.join())}, which is no ${type}`,
      count > 1 ? `Give ${count} numbers with commas between` : 'Give a number',
    );
  }
  if (rows === 0) return g.node(numbers.slice(0, count));
  const entry = (row: number, lane: number): number =>
    isGiven ? (numbers[row * rows + lane] ?? 0) : numbers[0] * Number(row === lane);
  return Array.from({ length: rows }, (_, row) => g.node([0, 1, 2, 3].map((lane) => entry(row, lane))));
}
