import { InputError, type Warn } from '../../platform/errors.ts';
import { Scanner } from '../shared/scanner.ts';

export interface ScalarType {
  bytes: number;
  /** The value that stands for 1 in a colour. */
  full: number;
  read(view: DataView, at: number, littleEndian: boolean): number;
}

const SCALARS: [names: string[], type: ScalarType][] = [
  [['char', 'int8'], { bytes: 1, full: 127, read: (view, at) => view.getInt8(at) }],
  [['uchar', 'uint8'], { bytes: 1, full: 255, read: (view, at) => view.getUint8(at) }],
  [['short', 'int16'], { bytes: 2, full: 32767, read: (view, at, little) => view.getInt16(at, little) }],
  [['ushort', 'uint16'], { bytes: 2, full: 65535, read: (view, at, little) => view.getUint16(at, little) }],
  [['int', 'int32'], { bytes: 4, full: 255, read: (view, at, little) => view.getInt32(at, little) }],
  [['uint', 'uint32'], { bytes: 4, full: 255, read: (view, at, little) => view.getUint32(at, little) }],
  [['float', 'float32'], { bytes: 4, full: 1, read: (view, at, little) => view.getFloat32(at, little) }],
  [['double', 'float64'], { bytes: 8, full: 1, read: (view, at, little) => view.getFloat64(at, little) }],
];

export interface Property {
  name: string;
  type: ScalarType;
  /** Makes it a list. */
  countType?: ScalarType;
}

export interface Element {
  name: string;
  count: number;
  properties: Property[];
}

export interface Header {
  elements: Element[];
  textureFiles: string[];
  /** Reads the body's next value. */
  next(type: ScalarType): number;
  /** Says that a row's values have all been read. */
  endRow(): void;
  /** The most values that the rest of the file can hold. */
  room(): number;
}

function scalarType(scanner: Scanner): ScalarType {
  return (
    SCALARS.find(([names]) => names.some((name) => scanner.is(name)))?.[1] ?? scanner.expected('a type such as float')
  );
}

function readProperty(scanner: Scanner): Property {
  scanner.nextInLine();
  let countType: ScalarType | undefined;
  if (scanner.is('list')) {
    scanner.nextInLine();
    countType = scalarType(scanner);
    scanner.nextInLine();
  }
  return { countType, type: scalarType(scanner), name: scanner.rest().toLowerCase() };
}

export function cutShort(file: string): InputError {
  const problem = 'it is cut short: it holds less than its header declares';
  return new InputError({ file, problem, remedy: 'Export or download the model again' });
}

type Body = Pick<Header, 'next' | 'endRow' | 'room'>;

/** Whether the body has a line for each row. The format asks for that, but some writers break lines where they like. */
function hasLinePerRow(from: Scanner, elements: Element[]): boolean {
  const scanner = new Scanner(from.bytes, from.file);
  let lines = 0;
  for (scanner.end = from.end; scanner.next(); scanner.skipLine()) lines++;
  return lines >= elements.reduce((sum, { count, properties }) => sum + (properties.length > 0 ? count : 0), 0);
}

function textBody(scanner: Scanner, elements: Element[], warn: Warn): Body {
  const start = new Scanner(scanner.bytes, scanner.file);
  start.end = scanner.end;
  let skipsExtras: boolean | undefined;
  let isRowOpen = false;
  let wasRowBroken = false;
  return {
    room: () => (scanner.bytes.length - scanner.end) / 2,
    next() {
      if (!scanner.nextInLine()) {
        if (isRowOpen && skipsExtras) scanner.expected('a number');
        wasRowBroken ||= isRowOpen;
        if (!scanner.next()) throw cutShort(scanner.file);
      }
      isRowOpen = true;
      return scanner.measure();
    },
    endRow() {
      isRowOpen = false;
      const { end } = scanner;
      if (skipsExtras === undefined && scanner.nextInLine()) {
        skipsExtras = hasLinePerRow(start, elements);
        // A short line that was filled up from the next has put every value since then in the wrong place.
        if (skipsExtras && wasRowBroken) scanner.fail('this line, or one before it, has too few values');
        if (skipsExtras)
          warn(`${scanner.file}: ${scanner.place()}: values that the header does not declare are skipped.`);
      }
      scanner.end = end;
      if (skipsExtras) scanner.skipLine();
    },
  };
}

function binaryBody({ bytes, end, file }: Scanner, littleEndian: boolean, endsLinesWithReturn: boolean): Body {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = end + (bytes[end] === 13 && bytes[end + 1] === 10 && !endsLinesWithReturn ? 2 : 1);
  return {
    room: () => bytes.length - at,
    endRow() {},
    next(type) {
      at += type.bytes;
      if (at > bytes.length) throw cutShort(file);
      return type.read(view, at - type.bytes, littleEndian);
    },
  };
}

export function readHeader(scanner: Scanner, warn: Warn): Header {
  if (!scanner.next() || !scanner.is('ply')) scanner.expected('"ply", which starts every PLY file');
  scanner.skipLine();
  // Then a line feed after the header is the body's first byte.
  const endsLinesWithReturn = scanner.bytes[scanner.end] === 13 && scanner.bytes[scanner.end + 1] !== 10;
  const elements: Element[] = [];
  const textureFiles: string[] = [];
  let format: string | undefined;
  while (scanner.next() && !scanner.is('end_header')) {
    if (scanner.is('format')) {
      scanner.nextInLine();
      format = ['ascii', 'binary_little_endian', 'binary_big_endian'].find((name) => scanner.is(name));
      if (!format) scanner.expected('ascii, binary_little_endian or binary_big_endian');
    } else if (scanner.is('element')) {
      scanner.nextInLine();
      const name = scanner.word().toLowerCase();
      const count = scanner.numberInLine();
      if (!Number.isInteger(count) || count < 0) scanner.expected('a count');
      elements.push({ name, count, properties: [] });
    } else if (scanner.is('property')) {
      (elements.at(-1) ?? scanner.fail('a property comes before any element')).properties.push(readProperty(scanner));
    } else if (scanner.is('comment')) {
      if (scanner.nextInLine() && scanner.is('texturefile')) textureFiles.push(scanner.rest());
    } else if (!scanner.is('obj_info') && elements.length > 0)
      scanner.expected('"element", "property" or "end_header"');
    scanner.skipLine();
  }
  if (!scanner.is('end_header')) scanner.expected('"end_header"');
  if (!format) scanner.fail('the header has no "format" line');
  scanner.skipLine();
  const body =
    format === 'ascii'
      ? textBody(scanner, elements, warn)
      : binaryBody(scanner, format === 'binary_little_endian', endsLinesWithReturn);
  return { elements, textureFiles, ...body };
}
