import * as z from 'zod/mini';
import { JOB_FIELDS } from '../job/schema.ts';
import {
  boolean,
  checkValue,
  fields,
  fileName,
  nonNegative,
  numberFrom,
  oneOf,
  optional,
  wholeNumber,
} from '../job/values.ts';
import { InputError } from '../platform/errors.ts';
import type { DeviceOptions, RenderOptions } from './types.ts';

const signal = z.custom((value) => value instanceof AbortSignal, 'an AbortSignal');
const callback = z.custom((value) => typeof value === 'function', 'a function');

const limit = wholeNumber(1, 2 ** 50);
export const LIMIT_FIELDS = {
  picturePixels: limit,
  triangles: limit,
  instances: limit,
  texturePixels: limit,
  nodeDepth: limit,
  decompressedBytes: limit,
};

export const OPTION_FIELDS = {
  transforms: fileName,
  coco: fileName,
  checkpoint: fileName,
  checkpointIntervalSeconds: nonNegative,
  device: oneOf('auto', 'gpu', 'cpu'),
  requireGpu: boolean,
  threads: wholeNumber(1, 1024),
  memoryBytes: numberFrom(2 ** 20, 2 ** 50, 'an amount of memory from 1M up, such as 512M or 2G'),
  allowMissing: boolean,
  allowNetwork: boolean,
  allowOutside: boolean,
  limits: fields(optional(LIMIT_FIELDS), 'an object of limits'),
  profile: boolean,
  signal,
  interrupt: signal,
  onProgress: callback,
  onWarning: callback,
};

const optionsSchema = fields({ output: fileName, ...optional(OPTION_FIELDS) }, 'an object with an "output"');

export function checkOptions(options: RenderOptions): void {
  checkValue(optionsSchema, options, { place: 'options' });
  if (options.checkpointIntervalSeconds !== undefined && options.checkpoint === undefined) {
    throw new InputError({ problem: 'a checkpoint interval is given, but no checkpoint', remedy: 'Name its file' });
  }
  checkDeviceChoice(options);
}

export function checkDeviceChoice(options: DeviceOptions): void {
  if (options.requireGpu && options.device === 'cpu') {
    throw new InputError({ problem: 'a GPU is required, but the device is "cpu"', remedy: 'Give one or the other' });
  }
}

const { maxTextureSize, up, smooth } = JOB_FIELDS;
const KNOWN = { ...OPTION_FIELDS, maxTextureSize, up, smooth };

/** Refuses options other than these, and bad values of them. */
export function checkSomeOptions(options: object, ...names: (keyof typeof KNOWN)[]): void {
  const shape = Object.fromEntries(names.map((name) => [name, KNOWN[name]]));
  checkValue(fields(optional(shape), 'an object'), options, { place: 'options' });
}

export function checkRendererOptions(options: DeviceOptions): void {
  checkSomeOptions(options, 'device', 'requireGpu', 'threads', 'memoryBytes', 'onWarning');
  checkDeviceChoice(options);
}
