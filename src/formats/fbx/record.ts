// The tree that both of FBX's encodings store.
import { decodeBase64 } from '../../platform/index.ts';

export type Numbers = Float64Array | Float32Array | Int32Array;

/** An integer is a bigint only if a number cannot hold it. A name is `Class::name`, as in the text encoding. */
export type Value = number | bigint | string | Uint8Array | Numbers;

export interface FbxRecord {
  name: string;
  values: Value[];
  children: FbxRecord[];
}

/** Real files nest about six deep. */
export const DEEPEST_RECORD = 64;

export function child(record: FbxRecord | undefined, name: string): FbxRecord | undefined {
  return record?.children.find((one) => one.name === name);
}

export function children(record: FbxRecord | undefined, name: string): FbxRecord[] {
  return record?.children.filter((one) => one.name === name) ?? [];
}

/** The first value of a child, or nothing if that is no string. */
export function textIn(record: FbxRecord | undefined, name: string): string {
  const value = child(record, name)?.values[0];
  return typeof value === 'string' ? value : '';
}

/** A child's numbers: one array since version 7, and a value for each before. */
export function numbersIn(record: FbxRecord | undefined, name: string): Numbers | undefined {
  const values = child(record, name)?.values;
  if (!values) return undefined;
  const [first] = values;
  if (typeof first === 'object' && !(first instanceof Uint8Array)) return first;
  return new Float64Array(values.map((value) => (typeof value === 'object' ? Number.NaN : Number(value))));
}

/** An embedded file, which may be in several parts, raw or in base 64. */
export async function contentOf(record: FbxRecord): Promise<Uint8Array<ArrayBuffer>> {
  const parts = record.values.flatMap((value) => {
    if (typeof value === 'object') return value;
    const digits = String(value).replace(/[^\w+/]|_/g, '');
    return decodeBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  });
  return new Uint8Array(await new Blob(parts as BlobPart[]).arrayBuffer());
}
