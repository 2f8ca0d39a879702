// A checkpoint's bytes. docs/checkpoints.md gives the layout.
import * as z from 'zod/mini';
import { InputError } from '../platform/errors.ts';
import { sha256 } from '../platform/index.ts';

const MAGIC = 'splitray-film\r\n\x1a';
const VERSION = 1;
const PREFIX_BYTES = MAGIC.length + 8;
const DIGEST_BYTES = 32;

const count = z.int().check(z.gte(0));
const headerSchema = z.object({
  release: z.string(),
  /** Digests of the input files, of what else decides the film, and of all that decides the pictures' files. */
  inputs: z.string(),
  settings: z.string(),
  outputs: z.string(),
  /** The one of the job's pictures that the film belongs to. Those before it have been written. */
  picture: count,
  exposure: z.number().check(z.gte(-256), z.lte(256)),
  /** The one at which pixels have stopped. */
  noiseThreshold: z.optional(z.number()),
  width: count,
  height: count,
  pixelWords: z.int().check(z.gte(1)),
  /** The film's units in a radiance of 1. The first release left it out. */
  filmScale: z.optional(z.number().check(z.gt(0))),
});

export type CheckpointHeader = z.infer<typeof headerSchema>;

export interface Checkpoint extends CheckpointHeader {
  film: Uint32Array;
}

/** The pieces hold the film itself, not a copy. */
export function encodeCheckpoint({ film, ...header }: Checkpoint): Uint8Array[] {
  const json = JSON.stringify(header);
  const text = new TextEncoder().encode(json.padEnd(4 * Math.ceil(json.length / 4)));
  const pieces = [
    new TextEncoder().encode(MAGIC),
    new Uint8Array(Uint32Array.of(VERSION, text.length).buffer),
    text,
    new Uint8Array(film.buffer, film.byteOffset, film.byteLength),
  ];
  return [...pieces, sha256(pieces)];
}

function parseHeader(bytes: Uint8Array): CheckpointHeader | undefined {
  try {
    return headerSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}

export function decodeCheckpoint(bytes: Uint8Array, file: string): Checkpoint {
  const refusal = (problem: string, remedy = 'Delete it to start again, or name another file'): InputError =>
    new InputError({ file, problem, remedy });
  if (new TextDecoder().decode(bytes.subarray(0, MAGIC.length)) !== MAGIC) {
    throw refusal('this is not a splitray checkpoint', 'Name another file');
  }
  const filmEnd = bytes.length - DIGEST_BYTES;
  if (filmEnd < PREFIX_BYTES) throw refusal('the checkpoint is damaged: it is cut short');
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const version = view.getUint32(MAGIC.length, true);
  if (version !== VERSION) {
    const problem = `the checkpoint has format version ${version}, and this release reads version ${VERSION}`;
    throw refusal(problem, 'Go on with the release that wrote it, or name another file');
  }
  if (sha256([bytes.subarray(0, filmEnd)]).some((byte, at) => byte !== bytes[filmEnd + at])) {
    throw refusal('the checkpoint is damaged: its checksum is wrong');
  }
  const filmStart = PREFIX_BYTES + view.getUint32(MAGIC.length + 4, true);
  const header = parseHeader(bytes.subarray(PREFIX_BYTES, filmStart));
  if (!header || 4 * header.width * header.height * header.pixelWords !== filmEnd - filmStart) {
    throw refusal('the checkpoint is damaged: its header does not describe its film');
  }
  return { ...header, film: new Uint32Array(new Uint8Array(bytes.subarray(filmStart, filmEnd)).buffer) };
}
