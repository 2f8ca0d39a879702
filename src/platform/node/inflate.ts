import { promisify } from 'node:util';
import { unzip, unzipSync } from 'node:zlib';

/** Less than this is not worth a trip to another thread. */
const SMALL_BYTES = 2 ** 16;

/**
 * Unpacks a zlib or gzip stream that is given in pieces, and verifies its checksum. Undefined if it is damaged or does
 * not come to exactly `size` bytes; no more than that is ever unpacked. The result starts at the start of its buffer.
 */
export async function inflate(
  pieces: Uint8Array[],
  _format: 'deflate' | 'gzip',
  size: number,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const packed = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  // One chunk that holds it all is several times quicker than a stream of small ones.
  const settings = { chunkSize: size + 64, maxOutputLength: size + 1 };
  try {
    const bytes = size < SMALL_BYTES ? unzipSync(packed, settings) : await promisify(unzip)(packed, settings);
    if (bytes.length !== size) return undefined;
    return size < SMALL_BYTES ? new Uint8Array(bytes) : new Uint8Array(bytes.buffer as ArrayBuffer, 0, size);
  } catch {
    return undefined;
  }
}
