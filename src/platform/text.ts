import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from './errors.ts';

/** No JavaScript string in V8 is longer. */
const LONGEST_TEXT_BYTES = 2 ** 29 - 24;

/** The text of a file: UTF-8, or what its byte-order mark says. `file` names it in messages. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  if (bytes.length <= LONGEST_TEXT_BYTES) return legacyHookDecode(bytes);
  const remedy = 'Save it in a binary format, or split it into several files';
  throw new InputError({ file, problem: 'it holds more than 512 MiB of text', remedy });
}

export function isUtf16(bytes: Uint8Array): boolean {
  return Boolean(getBOMEncoding(bytes)?.startsWith('utf-16'));
}

/** A text file as UTF-8 without a byte-order mark, for readers that scan its bytes. */
export function asUtf8(bytes: Uint8Array, file?: string): Uint8Array {
  if (isUtf16(bytes)) return new TextEncoder().encode(decodeText(bytes, file));
  return getBOMEncoding(bytes) ? bytes.subarray(3) : bytes;
}
