import { JOB_FIELDS } from '../../job/schema.ts';
import { checkValue, fields, optional } from '../../job/values.ts';
import { InputError } from '../../platform/errors.ts';
import { OPTION_FIELDS } from '../options.ts';
import type { RendererOptions } from '../renderer-types.ts';

const KNOWN = { ...OPTION_FIELDS, maxTextureSize: JOB_FIELDS.maxTextureSize };

/** Refuses options other than these, and bad values of them. */
export function checkSomeOptions(options: object, ...names: (keyof typeof KNOWN)[]): void {
  const shape = Object.fromEntries(names.map((name) => [name, KNOWN[name]]));
  checkValue(fields(optional(shape), 'an object'), options, { place: 'options' });
}

export function checkRendererOptions(options: RendererOptions): void {
  checkSomeOptions(options, 'device', 'requireGpu', 'threads', 'memoryBytes', 'onWarning');
  if (options.requireGpu && options.device === 'cpu') {
    throw new InputError({ problem: 'a GPU is required, but the device is "cpu"', remedy: 'Give one or the other' });
  }
}
