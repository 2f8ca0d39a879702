// Writes FBX files, in either encoding, from one tree.
import { deflateSync } from 'node:zlib';

type Value = number | bigint | string | Uint8Array | Float64Array | Float32Array | Int32Array | BigInt64Array;
export type Entry = [name: string, values: Value[], children?: Entry[]];

const ARRAY_TYPES: Record<string, string> = {
  Float64Array: 'd',
  Float32Array: 'f',
  Int32Array: 'i',
  BigInt64Array: 'l',
};

function words(...values: number[]) {
  return Buffer.from(Uint32Array.from(values).buffer);
}

function binaryValue(value: Value): Buffer[] {
  const typed = (type: string, data: ArrayBufferLike) => [Buffer.from(type), Buffer.from(data)];
  if (typeof value === 'bigint') return typed('L', BigInt64Array.of(value).buffer);
  if (typeof value === 'number') return typed('D', Float64Array.of(value).buffer);
  if (typeof value === 'string' && value.length === 1) return [Buffer.from(`C${value}`)];
  if (typeof value === 'string') {
    const text = Buffer.from(value.split('::').reverse().join('\0\x01'));
    return [Buffer.from('S'), words(text.length), text];
  }
  if (value instanceof Uint8Array) return [Buffer.from('R'), words(value.length), Buffer.from(value)];
  const isPacked = value.length > 12;
  const data = isPacked ? deflateSync(value, { level: 1 }) : Buffer.from(value.buffer);
  return [Buffer.from(ARRAY_TYPES[value.constructor.name]), words(value.length, Number(isPacked), data.length), data];
}

export function fbxBinary(entries: Entry[], version = 7500): Buffer {
  const header = (...fields: number[]) => words(...(version < 7500 ? fields : fields.flatMap((field) => [field, 0])));
  const pieces: Buffer[] = [];
  let length = 0;
  const put = (...some: Buffer[]) => {
    for (const piece of some) length += piece.length;
    return pieces.push(...some) - some.length;
  };
  const putList = (list: Entry[]) => {
    for (const [name, values, children] of list) {
      const at = put(header(0, 0, 0), Buffer.from([name.length]), Buffer.from(name));
      const start = length;
      put(...values.flatMap(binaryValue));
      const valueBytes = length - start;
      if (children) putList(children);
      pieces[at] = header(length, values.length, valueBytes);
    }
    put(header(0, 0, 0), Buffer.alloc(1));
  };
  put(Buffer.from('Kaydara FBX Binary  \0\x1a\0'), words(version));
  putList(entries);
  return Buffer.concat(pieces);
}

function textValue(value: Value): string {
  if (typeof value === 'string') return value.length === 1 ? value : `"${value}"`;
  if (typeof value !== 'object') return String(value);
  if (value instanceof Uint8Array) return `,\n "${Buffer.from(value).toString('base64')}"`;
  return `*${value.length} {\n a: ${value.join(', ')} \n}`;
}

export function fbxText(entries: Entry[]): string {
  const write = ([name, values, children]: Entry): string =>
    `${name}: ${values.map(textValue).join(', ')} ${children ? `{\n${children.map(write).join('')}}` : ''}\n`;
  return `; FBX project file\n${entries.map(write).join('')}`;
}

/** Version 7's. */
export function properties(values: Record<string, Value | Value[]>): Entry {
  return [
    'Properties70',
    [],
    Object.entries(values).map(([name, value]) => ['P', [name, '', '', '', ...[value].flat()]]),
  ];
}

export function layer(kind: string, mapping: string, ...children: Entry[]): Entry {
  const reference = children.some(([name]) => name.endsWith('Index')) ? 'IndexToDirect' : 'Direct';
  return [
    `LayerElement${kind}`,
    [],
    [['MappingInformationType', [mapping]], ['ReferenceInformationType', [reference]], ...children],
  ];
}

/** Each link is a source, a destination, and perhaps a property of that. In metres, unless `settings` say otherwise. */
export function fbxScene(objects: Entry[], links: Value[][], settings = {}, creator = 'splitray'): Entry[] {
  return [
    [
      'FBXHeaderExtension',
      [],
      [
        ['FBXVersion', [7500]],
        ['Creator', [creator]],
      ],
    ],
    ['GlobalSettings', [], [properties({ UnitScaleFactor: 100, ...settings })]],
    ['Objects', [], objects],
    ['Connections', [], links.map((link) => ['C', [link.length > 2 ? 'OP' : 'OO', ...link]])],
  ];
}
