import { createHash } from 'node:crypto';

/** Text counts as its UTF-8. */
export function sha256(pieces: Iterable<Uint8Array | string>): Uint8Array {
  const hash = createHash('sha256');
  for (const piece of pieces) hash.update(piece);
  return hash.digest();
}

export function sha256Hex(piece: Uint8Array | string): string {
  return createHash('sha256').update(piece).digest('hex');
}
