import { decodeBase64 } from '../platform/index.ts';

/** Base64 in a generated module. The build for Node reads the bytes from a file instead. */
export type Embedded = string | Uint8Array;

export const copyOfEmbedded = (data: Embedded): Uint8Array<ArrayBuffer> =>
  new Uint8Array(typeof data === 'string' ? decodeBase64(data) : data);
