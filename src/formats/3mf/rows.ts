// A model part is nearly all rows such as `<vertex x="" y="" z=""/>`. They are lifted out of its bytes into arrays, as
// a tree would take several hundred bytes for each. The XML parser gets the rest, with `<rows index=""/>` in their place.
import { decodeText } from '../../platform/text.ts';
import { NumberList, parseNumber, textBetween } from '../shared/numbers.ts';

/** The attributes of each kind of row, in the order of its columns. One that is missing is NaN. */
export const COLUMNS = {
  vertex: ['x', 'y', 'z'],
  triangle: ['v1', 'v2', 'v3', 'pid', 'p1', 'p2', 'p3'],
  tex2coord: ['u', 'v'],
  /** As 0xrrggbbaa. */
  color: ['color'],
};

export interface Rows {
  kind: keyof typeof COLUMNS;
  values: NumberList<Float64Array>;
}

const [NEWLINE, SPACE, BANG, QUOTE, HASH, APOSTROPHE, SLASH, COLON, LESS, EQUALS, GREATER] = [...'\n !"#\'/:<=>'].map(
  (mark) => mark.charCodeAt(0),
);

const hashOf = (name: string): number =>
  [...name].reduce((hash, letter) => (Math.imul(hash, 131) + letter.charCodeAt(0)) | 0, 0);
const KINDS = new Map(
  Object.entries(COLUMNS).map(([kind, names]) => [
    hashOf(kind),
    { kind: kind as Rows['kind'], columns: names.map(hashOf) },
  ]),
);

export function parseColor(text: string): number {
  return /^#([\da-f]{2}){3,4}$/i.test(text) ? Number.parseInt(`${text}ff`.slice(1, 9), 16) : Number.NaN;
}

function parseValue(bytes: Uint8Array, start: number, end: number): number {
  if (bytes[start] === HASH) return parseColor(textBetween(bytes, start, end));
  const value = parseNumber(bytes, start, end);
  return Number.isNaN(value) ? Number.parseFloat(textBetween(bytes, start, end)) : value;
}

export function liftRows(bytes: Uint8Array, file: string): { skeleton: string; runs: Rows[] } {
  const [pieces, runs]: [string[], Rows[]] = [[], []];
  const row = new Float64Array(COLUMNS.triangle.length);
  let [at, copied, lineCount] = [0, 0, 0];
  const skipSpaces = (): void => {
    for (; bytes[at] <= SPACE; at++) if (bytes[at] === NEWLINE) lineCount++;
  };
  /** Hashes it, without its prefix if that is to be dropped. */
  const readName = (dropsPrefix: boolean): number => {
    let hash = 0;
    for (; bytes[at] > SLASH && bytes[at] !== EQUALS && bytes[at] !== GREATER && bytes[at] !== LESS; at++) {
      hash = dropsPrefix && bytes[at] === COLON ? 0 : (Math.imul(hash, 131) + bytes[at]) | 0;
    }
    return hash;
  };
  const skipPast = (mark: number): boolean => {
    while (at < bytes.length && bytes[at] !== mark) at++;
    return at++ < bytes.length;
  };
  /** False if it is not well formed, which is then the XML parser's to report. */
  const readRow = (columns: number[]): boolean => {
    row.fill(Number.NaN);
    for (skipSpaces(); bytes[at] > SLASH && bytes[at] !== GREATER; skipSpaces()) {
      const column = columns.indexOf(readName(false));
      skipSpaces();
      if (bytes[at++] !== EQUALS) return false;
      skipSpaces();
      const [quote, start] = [bytes[at++], at];
      if ((quote !== QUOTE && quote !== APOSTROPHE) || !skipPast(quote)) return false;
      if (column >= 0) row[column] = parseValue(bytes, start, at - 1);
    }
    if (bytes[at++] === SLASH) return bytes[at++] === GREATER;
    skipSpaces();
    return bytes[at] === LESS && bytes[at + 1] === SLASH && skipPast(GREATER);
  };
  const skipComment = (): void => {
    const end = bytes[at + 1] === 0x2d ? '-->' : bytes[at + 1] === 0x5b ? ']]>' : '';
    while (end && skipPast(GREATER) && textBetween(bytes, at - 3, at) !== end);
  };

  while (skipPast(LESS)) {
    const start = at - 1;
    if (bytes[at] === BANG) skipComment();
    const known = bytes[start + 1] === BANG ? undefined : KINDS.get(readName(true));
    const linesBefore = lineCount;
    if (!known || !readRow(known.columns)) {
      lineCount = linesBefore;
      continue;
    }
    if (start !== copied || runs.at(-1)?.kind !== known.kind) {
      // Empty lines keep the places in messages right.
      pieces.push(
        '\n'.repeat(linesBefore),
        decodeText(bytes.subarray(copied, start), file),
        `<rows index="${runs.length}"/>`,
      );
      lineCount -= linesBefore;
      runs.push({ kind: known.kind, values: new NumberList(Float64Array) });
    }
    const { values } = runs[runs.length - 1];
    for (let column = 0; column < known.columns.length; column++) values.push(row[column]);
    skipSpaces();
    copied = at;
  }
  return { skeleton: pieces.join('') + '\n'.repeat(lineCount) + decodeText(bytes.subarray(copied), file), runs };
}
