// A zip's table of contents, after PKWARE's APPNOTE.
import { InputError } from '../../platform/errors.ts';

export interface ZipEntry {
  /** As stored. */
  path: string;
  method: number;
  isEncrypted: boolean;
  crc: number;
  size: number;
  packed: Uint8Array;
}

const [LOCAL, CENTRAL, END, END_64, LOCATOR_64] = [0x04034b50, 0x02014b50, 0x06054b50, 0x06064b50, 0x07064b50];
const [EXTRA_64, EXTRA_UNICODE_PATH] = [0x0001, 0x7075];
const LONGEST_COMMENT = 0xffff;

export function damagedZip(file: string, what: string): InputError {
  return new InputError({ file, problem: `the archive is damaged: ${what}`, remedy: 'Download or pack it again' });
}

function listEntries(bytes: Uint8Array, file: string): ZipEntry[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const u16 = (at: number): number => view.getUint16(at, true);
  const u32 = (at: number): number => view.getUint32(at, true);
  const u64 = (at: number): number => Number(view.getBigUint64(at, true));
  const decoder = new TextDecoder();
  let end = bytes.length - 22;
  for (; end < 0 || u32(end) !== END; end--) {
    if (end > 0 && end > bytes.length - 22 - LONGEST_COMMENT) continue;
    if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw damagedZip(file, 'it is cut short');
    throw new InputError({ file, problem: 'it is not a zip archive', remedy: 'Check the file and its ending' });
  }
  const end64 = end >= 20 && u32(end - 20) === LOCATOR_64 ? u64(end - 12) : undefined;
  const is64 = end64 !== undefined && u32(end64) === END_64;
  const count = is64 ? u64(end64 + 32) : u16(end + 10);
  const entries: ZipEntry[] = [];
  let packedTotal = 0;
  for (let at = is64 ? u64(end64 + 48) : u32(end + 16); entries.length < count; ) {
    if (u32(at) !== CENTRAL) throw damagedZip(file, `it declares ${count} files, and lists ${entries.length}`);
    const extras = at + 46 + u16(at + 28);
    const extrasEnd = extras + u16(at + 30);
    let path = decoder.decode(bytes.subarray(at + 46, extras));
    let fields = [u32(at + 24), u32(at + 20), u32(at + 42)];
    for (let extra = extras; extra + 4 <= extrasEnd; extra += 4 + u16(extra + 2)) {
      let wide = 0;
      if (u16(extra) === EXTRA_64)
        fields = fields.map((old) => (old === 0xffffffff ? u64(extra + 4 + 8 * wide++) : old));
      if (u16(extra) === EXTRA_UNICODE_PATH)
        path = decoder.decode(bytes.subarray(extra + 9, extra + 4 + u16(extra + 2)));
    }
    const [size, packedSize, local] = fields;
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    packedTotal += packedSize;
    if (u32(local) !== LOCAL || start + packedSize > bytes.length)
      throw damagedZip(file, 'a file is not where it says');
    if (packedTotal > bytes.length) throw damagedZip(file, 'its files overlap, as those of a zip bomb do');
    const packed = bytes.subarray(start, start + packedSize);
    entries.push({ path, method: u16(at + 10), isEncrypted: (u16(at + 8) & 1) === 1, crc: u32(at + 16), size, packed });
    at = extrasEnd + u16(at + 32);
  }
  return entries;
}

/** In the archive's order, folders included. */
export function readDirectory(bytes: Uint8Array, file: string): ZipEntry[] {
  try {
    return listEntries(bytes, file);
  } catch (error) {
    throw error instanceof RangeError ? damagedZip(file, 'its table of contents points past its end') : error;
  }
}
