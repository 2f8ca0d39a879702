import { Option } from 'commander';
import { checkValue, DEFAULT_LIMITS, LIMIT_FIELDS, LIMIT_NAMES, type Limits } from '../api/internal.ts';

const KINDS = Object.keys(LIMIT_NAMES) as (keyof Limits)[];

export function limitOptions(): Option[] {
  return KINDS.map((kind) => {
    const { flag, unit } = LIMIT_NAMES[kind];
    return new Option(`${flag} <${unit}>`, `default: ${DEFAULT_LIMITS[kind]}`).helpGroup('Limits on input:');
  });
}

/** The limits that were given as flags. `given` is what commander parsed. */
export function limitsOf(given: Record<string, unknown>): Partial<Limits> {
  const limits: Partial<Limits> = {};
  for (const kind of KINDS) {
    const { flag } = LIMIT_NAMES[kind];
    const text = given[new Option(flag).attributeName()];
    if (text !== undefined) limits[kind] = checkValue(LIMIT_FIELDS[kind], Number(text) || text, { place: flag });
  }
  return limits;
}
