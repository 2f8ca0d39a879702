// FBX's binary encoding.
import { inflate } from '../../platform/index.ts';
import { checkExpansion } from '../archive/expansion.ts';
import { textBetween } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import { DEEPEST_RECORD, type FbxRecord, type Numbers, type Value } from './record.ts';

const SIGNATURE = 'Kaydara FBX Binary  \0';
const FIRST_RECORD = 27;
/** From this version on, a record's header has 64-bit fields. */
const WIDE_VERSION = 7500;
const ELEMENT_BYTES: Record<string, number> = { b: 1, c: 1, i: 4, f: 4, l: 8, d: 8 };
/** Large, and of no use to a picture, so never unpacked. */
const UNUSED = /^(Edges|NormalsW|Tangents\w*|Binormals\w*|BlendWeights)$/;
/** Deflate cannot do better. */
const BEST_RATIO = 1032;

interface StoredArray {
  record: FbxRecord;
  index: number;
  type: string;
  byteLength: number;
  isPacked: boolean;
  bytes: Uint8Array;
  place: string;
}

export function isBinary(bytes: Uint8Array): boolean {
  return textBetween(bytes, 0, SIGNATURE.length) === SIGNATURE;
}

function parseRecords(bytes: Uint8Array, arrays: StoredArray[], report: Report): FbxRecord[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = FIRST_RECORD - 5;
  const take = (length: number): number => {
    if (at + length > bytes.length) throw report.fault(`byte ${at}`, 'the file is cut short', 'Download it again');
    at += length;
    return at - length;
  };
  if (bytes[take(1)] !== 0) throw report.fault(undefined, 'it is big-endian FBX, which is not read');
  const u32 = (): number => view.getUint32(take(4), true);
  const field = u32() < WIDE_VERSION ? u32 : (): number => u32() + 2 ** 32 * u32();
  const slice = (length: number): Uint8Array => bytes.subarray(take(length), at);

  const readArray = (record: FbxRecord, type: string): Value => {
    const place = `${record.name} at byte ${at}`;
    const [count, isPacked, stored] = [u32(), u32() === 1, slice(u32())];
    const byteLength = count * ELEMENT_BYTES[type];
    if (isPacked ? byteLength > BEST_RATIO * stored.length : byteLength !== stored.length) {
      throw report.fault(place, `an array declares ${count} values, which its ${stored.length} bytes cannot hold`);
    }
    const array = { record, index: record.values.length, type, byteLength, isPacked, bytes: stored, place };
    if (count > 0 && !UNUSED.test(record.name)) arrays.push(array);
    return new Int32Array(0);
  };
  const readValue = (record: FbxRecord): Value => {
    const type = String.fromCharCode(bytes[take(1)]);
    switch (type) {
      case 'D':
        return view.getFloat64(take(8), true);
      case 'I':
        return view.getInt32(take(4), true);
      case 'F':
        return view.getFloat32(take(4), true);
      case 'Y':
        return view.getInt16(take(2), true);
      case 'L': {
        const value = view.getBigInt64(take(8), true);
        return Number.isSafeInteger(Number(value)) ? Number(value) : value;
      }
      case 'B':
      case 'Z':
        return view.getInt8(take(1));
      case 'C':
        return bytes[take(1)] < 32 ? bytes[at - 1] : String.fromCharCode(bytes[at - 1]);
      case 'R':
        return slice(u32());
      case 'S': {
        const start = take(u32());
        if (record.name === 'Content') return bytes.subarray(start, at);
        const text = textBetween(bytes, start, at);
        return text.includes('\0\x01') ? text.split('\0\x01').reverse().join('::') : text;
      }
    }
    if (type in ELEMENT_BYTES) return readArray(record, type);
    throw report.fault(`byte ${at - 1}`, `a value has the unknown type ${bytes[at - 1]}`);
  };
  const readList = (listEnd: number, depth: number): FbxRecord[] => {
    const records: FbxRecord[] = [];
    while (at < listEnd) {
      const start = at;
      const [end, valueCount] = [field(), field(), field()];
      const name = textBetween(bytes, take(bytes[take(1)]), at);
      if (end === 0) break;
      if (end > bytes.length) throw report.fault(`byte ${start}`, 'the file is cut short', 'Download it again');
      if (depth > DEEPEST_RECORD) throw report.fault(`byte ${start}`, 'its records are nested too deeply');
      const record: FbxRecord = { name, values: [], children: [] };
      while (record.values.length < valueCount && at < end) record.values.push(readValue(record));
      if (record.values.length < valueCount || at > end || end > listEnd) {
        throw report.fault(`byte ${start}`, 'a record is not as long as it declares');
      }
      if (at < end) record.children = readList(end, depth + 1);
      records.push(record);
      at = end;
    }
    return records;
  };
  return readList(Infinity, 0);
}

function numbersOf(bytes: Uint8Array, type: string): Numbers {
  const count = bytes.length / ELEMENT_BYTES[type];
  if (type === 'd') return new Float64Array(bytes.buffer, 0, count);
  if (type === 'f') return new Float32Array(bytes.buffer, 0, count);
  if (type === 'i') return new Int32Array(bytes.buffer, 0, count);
  if (type !== 'l') return new Int32Array(bytes);
  const halves = new Int32Array(bytes.buffer, 0, 2 * count);
  return new Float64Array(count).map((_, at) => (halves[2 * at] >>> 0) + 2 ** 32 * halves[2 * at + 1]);
}

export async function parseBinary(bytes: Uint8Array, report: Report): Promise<FbxRecord[]> {
  const arrays: StoredArray[] = [];
  const records = parseRecords(bytes, arrays, report);
  const total = arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
  checkExpansion(bytes.length, total, report.options.limits, { file: report.file });
  // The host unpacks on threads of its own, so a few arrays go at once.
  const waiting = arrays.sort((a, b) => b.byteLength - a.byteLength).values();
  const work = async (): Promise<void> => {
    for (const array of waiting) {
      // What is not packed is copied, since typed arrays must be aligned.
      const unpacked = array.isPacked
        ? await inflate([array.bytes], 'deflate', array.byteLength)
        : new Uint8Array(array.bytes);
      if (!unpacked) throw report.fault(array.place, 'its compressed data is damaged');
      array.record.values[array.index] = numbersOf(unpacked, array.type);
    }
  };
  await Promise.all([work(), work(), work(), work()]);
  return records;
}
