import { checkLimit, DEFAULT_LIMITS, LimitError, type Limits } from '../../scene/limits.ts';
import type { Where } from '../shared/files.ts';

/** No model packs as well as this, once it is larger than a flat 4K bitmap. */
const BOMB = { bytes: 100e6, ratio: 200 };

/** Refuses a file that is to unpack past the limit; and a bomb, unless the limit has been raised. */
export function checkExpansion(
  fileBytes: number,
  unpackedBytes: number,
  limits: Partial<Limits> | undefined,
  where: Where,
): void {
  checkLimit('decompressedBytes', unpackedBytes, limits, where);
  const isRaised = (limits?.decompressedBytes ?? 0) > DEFAULT_LIMITS.decompressedBytes;
  if (isRaised || unpackedBytes <= Math.max(BOMB.bytes, BOMB.ratio * fileBytes)) return;
  const problem = `the file expands from ${fileBytes} to ${unpackedBytes} bytes, past the limit of ${BOMB.ratio} times its size`;
  const remedy = `If that is meant, raise --limit-decompressed-bytes above ${DEFAULT_LIMITS.decompressedBytes}`;
  throw new LimitError({ ...where, problem, remedy });
}
