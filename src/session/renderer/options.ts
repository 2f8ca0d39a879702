import { JOB_FIELDS } from '../../job/schema.ts';
import { checkValue, fields, optional } from '../../job/values.ts';
import { checkDeviceChoice, OPTION_FIELDS } from '../options.ts';
import type { RendererOptions } from '../renderer-types.ts';

const { maxTextureSize, up, smooth } = JOB_FIELDS;
const KNOWN = { ...OPTION_FIELDS, maxTextureSize, up, smooth };

/** Refuses options other than these, and bad values of them. */
export function checkSomeOptions(options: object, ...names: (keyof typeof KNOWN)[]): void {
  const shape = Object.fromEntries(names.map((name) => [name, KNOWN[name]]));
  checkValue(fields(optional(shape), 'an object'), options, { place: 'options' });
}

export function checkRendererOptions(options: RendererOptions): void {
  checkSomeOptions(options, 'device', 'requireGpu', 'threads', 'memoryBytes', 'onWarning');
  checkDeviceChoice(options);
}
