import { InputError } from '../platform/errors.ts';
import type { DeviceLimits } from './device.ts';

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

/** The error for a buffer that does not fit, where `limit` says what it ran into. */
export function tooLarge(label: string, bytes: number, limit: string, limitBytes?: number): InputError {
  return new InputError({
    place: label,
    problem: `${mebibytes(bytes)} is more than ${limit}${limitBytes ? ` (${mebibytes(limitBytes)})` : ''}`,
    remedy: 'Lower --max-texture-size or --memory, simplify the scene, or choose another --device',
  });
}

export function checkBufferSize(label: string, bytes: number, { bufferBytes }: DeviceLimits): void {
  if (bytes > bufferBytes) throw tooLarge(label, bytes, "this GPU's limit for a buffer", bufferBytes);
}

export function checkTexelCount(words: number, { texelWords }: DeviceLimits): void {
  if (words > texelWords) throw tooLarge('textures', 4 * words, "this GPU's limit for textures", 4 * texelWords);
}
