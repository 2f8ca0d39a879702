// Schemas for single values. Each carries the words for what it expects, which `checkValue` puts in its message.
import leven from 'leven';
import * as z from 'zod/mini';
import { InputError } from '../platform/errors.ts';
import type { Color } from './color.ts';

/** Far enough below the largest 32-bit float that products of two such values stay finite. */
const LARGEST = 1e18;

export function numberFrom(
  least: number,
  most: number,
  expected = `a number from ${least} to ${most}`,
): z.ZodMiniType<number> {
  return z.number(expected).check(z.gte(least, expected), z.lte(most, expected));
}

export function numberAbove(least: number, most: number, expected: string): z.ZodMiniType<number> {
  return z.number(expected).check(z.gt(least, expected), z.lte(most, expected));
}

export function wholeNumber(least: number, most: number): z.ZodMiniType<number> {
  const expected = `a whole number from ${least} to ${most}`;
  return z.int(expected).check(z.gte(least, expected), z.lte(most, expected));
}

export function oneOf<const Value extends string | number>(...values: Value[]): z.ZodMiniType<Value> {
  const words = values.map((value) => JSON.stringify(value)).join(', ');
  return z.literal(values, words.replace(/, (?=[^,]*$)/, ' or '));
}

export function textLike(pattern: RegExp, expected: string): z.ZodMiniType<string> {
  return z.string(expected).check(z.regex(pattern, expected));
}

export const anyNumber = numberFrom(-LARGEST, LARGEST, 'a number');
export const positive = numberAbove(0, LARGEST, 'a number above 0');
export const nonNegative = numberFrom(0, LARGEST, 'a number of 0 or more');
export const boolean = z.boolean('true or false');
export const vector = z.tuple([anyNumber, anyNumber, anyNumber], 'three numbers');

export const direction = vector.check(z.refine((value) => Math.hypot(...value) > 0, 'a direction with some length'));
export const name = textLike(/./, 'a name');
export const fileName = textLike(/./, "a file's name");

export const COLOR = 'a colour, as "#rrggbb" or three linear numbers';

/** A colour, or one of some other words. */
export function colorOr(expected: string, ...words: string[]): z.ZodMiniType<Color> {
  const text = new RegExp(`^(${['#([0-9a-fA-F]{3}){1,2}', 'white', 'black', ...words].join('|')})$`);
  return z.union([z.tuple([nonNegative, nonNegative, nonNegative], expected), textLike(text, expected)], expected);
}

export const color = colorOr(COLOR);

/** The nearest first. */
export function nearestNames(name: string, known: readonly string[], count: number): string[] {
  const distance = (other: string): number => {
    const [a, b] = [name.toLowerCase(), other.toLowerCase()];
    // "bounces" means "maxBounces", although other names take fewer edits. A path holds all those above it.
    return a.length > 2 && !a.includes('/') && (b.includes(a) || a.includes(b)) ? leven(a, b) / 10 : leven(a, b);
  };
  const ranked = known.map((other) => ({ other, edits: distance(other) })).sort((a, b) => a.edits - b.edits);
  return ranked.slice(0, count).map(({ other }) => other);
}

export const nearestName = (name: string, known: readonly string[]): string => nearestNames(name, known, 1)[0];

/** An object with only these fields. For any other, the issue's message is the nearest of their names. */
export function fields<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  expected: string,
): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? nearestName(issue.keys[0], Object.keys(shape)) : expected),
  });
}

type Optional<Shape extends z.core.$ZodShape> = { [Name in keyof Shape]: z.ZodMiniOptional<Shape[Name]> };

export function optional<Shape extends z.core.$ZodShape>(shape: Shape): Optional<Shape> {
  return Object.fromEntries(Object.entries(shape).map(([name, value]) => [name, z.optional(value)])) as Optional<Shape>;
}

/** The issue to report: a misspelt field explains a missing one, and of a union's forms, the one that was meant. */
function chiefIssue(issues: z.core.$ZodIssue[]): z.core.$ZodIssue {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (issue.code !== 'invalid_union') return issue;
  const meant = issue.errors.map(chiefIssue).find(({ code, path }) => code === 'unrecognized_keys' || path.length > 0);
  return meant ? { ...meant, path: [...issue.path, ...meant.path] } : issue;
}

function quote(value: unknown): string {
  const text = typeof value === 'object' || typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

/** Gives `value` as the schema's type, or throws an `InputError` about its first fault. */
export function checkValue<Value>(
  schema: z.ZodMiniType<Value>,
  value: unknown,
  where: { file?: string; place?: string } = {},
): Value {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issue = chiefIssue(result.error.issues);
  const place = (where.place ?? '') + z.core.toDotPath(issue.path).replace(/^(?=\w)/, where.place ? '.' : '');
  const fault =
    issue.code === 'unrecognized_keys'
      ? { problem: `there is no field "${issue.keys[0]}"`, remedy: `The nearest is "${issue.message}"` }
      : issue.input === undefined
        ? { problem: `it is missing, and must be ${issue.message}` }
        : { problem: `expected ${issue.message}, not ${quote(issue.input)}` };
  throw new InputError({ file: where.file, place, ...fault });
}
