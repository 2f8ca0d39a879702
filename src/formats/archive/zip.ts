// A zip archive as a folder of files, each unpacked when it is read.
import { InputError } from '../../platform/errors.ts';
import { inflate } from '../../platform/index.ts';
import { LimitError, type Limits } from '../../scene/limits.ts';
import type { SceneFiles } from '../reader.ts';
import { joinPaths } from '../shared/files.ts';
import { decodePercents } from '../shared/names.ts';
import { quoted } from '../shared/numbers.ts';
import { damagedZip, readDirectory, type ZipEntry } from './directory.ts';
import { checkExpansion } from './expansion.ts';

export interface Zip {
  /** Its files, in the archive's order, by paths from its top. */
  paths: string[];
  /** Case counts only where two names differ in nothing else. */
  has(path: string): boolean;
  /** Unpacked. */
  sizeOf(path: string): number;
  read(path: string): Promise<Uint8Array<ArrayBuffer>>;
  /** The archive as the scene at `path` sees it. Nothing outside it can be read. */
  filesOf(path: string): SceneFiles;
}

const [STORED, DEFLATED] = [0, 8];
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0);

const CRC_TABLE = new Int32Array(256).map((_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

async function unpack({ method, packed, crc, size }: ZipEntry): Promise<Uint8Array<ArrayBuffer> | undefined> {
  if (method === STORED) return packed.length === size && crc32(packed) === crc ? new Uint8Array(packed) : undefined;
  // A gzip member is the same stream, followed by the same checksum and size.
  return inflate([GZIP_HEADER, packed, new Uint8Array(Uint32Array.of(crc, size).buffer)], 'gzip', size);
}

const isOutside = (path: string): boolean => /^(\/|[a-z]:|\.\.(\/|$))/i.test(path);
const folded = (path: string): string => path.normalize().toLowerCase();

/** `file` names the archive in messages. For one that came out of another, `fileBytes` is the size of that. */
export function openZip(bytes: Uint8Array, file: string, limits?: Partial<Limits>, fileBytes = bytes.length): Zip {
  const entries = new Map<string, ZipEntry>();
  for (const entry of readDirectory(bytes, file)) {
    const path = joinPaths('', entry.path);
    if (isOutside(path)) {
      const problem = `the archive names a path outside itself, ${quoted(entry.path)}`;
      throw new InputError({ file, problem, remedy: 'Pack it again from within its folder' });
    }
    if (!/[/\\]$/.test(entry.path)) entries.set(path, entry);
  }
  const anyCase = new Map([...entries].map(([path, entry]) => [folded(path), entry]));
  const find = (path: string): ZipEntry | undefined => entries.get(path) ?? anyCase.get(folded(path));

  const counted = new Set<ZipEntry>();
  let unpackedBytes = 0;
  const admit = (entry: ZipEntry, place: string): void => {
    if (entry.isEncrypted || (entry.method !== STORED && entry.method !== DEFLATED)) {
      const problem = entry.isEncrypted ? 'it is encrypted' : `its compression, method ${entry.method}, is not read`;
      throw new InputError({ file, place, problem, remedy: 'Unpack the archive first' });
    }
    if (!counted.has(entry)) unpackedBytes += entry.size;
    counted.add(entry);
    checkExpansion(fileBytes, unpackedBytes, limits, { file, place });
    if (entry.size < 2 ** 31) return;
    throw new LimitError({
      file,
      place,
      problem: 'it unpacks to more than 2 GiB',
      remedy: 'Split it into several files',
    });
  };

  const read = async (asked: string): Promise<Uint8Array<ArrayBuffer>> => {
    const path = joinPaths('', asked);
    const entry = find(path);
    if (!entry) {
      const problem = isOutside(path) ? 'it lies outside the archive' : 'there is no such file in the archive';
      throw new InputError({ file: asked, problem, remedy: 'Pack the model with all its files' });
    }
    admit(entry, path);
    const unpacked = await unpack(entry);
    if (!unpacked) throw damagedZip(file, `${quoted(path)} does not match its size and checksum`);
    return unpacked;
  };

  const filesOf = (scene: string): SceneFiles => ({
    name: `${file}/${scene}`,
    read: (path) => read(path === undefined ? scene : joinPaths(scene, path)),
    readUri: (uri) => read(joinPaths(scene, decodePercents(uri))),
  });
  return {
    paths: [...entries.keys()],
    has: (path) => Boolean(find(joinPaths('', path))),
    sizeOf: (path) => find(path)?.size ?? 0,
    read,
    filesOf,
  };
}
