// FBX's text encoding: `Name: value, value { records }`, with arrays as `*count { a: values }`.
import { NumberList, parseNumber, quoted, textBetween } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import { DEEPEST_RECORD, type FbxRecord, type Value } from './record.ts';

const [NEWLINE, SPACE, QUOTE, STAR, COMMA, COLON, SEMICOLON, OPEN, CLOSE] = [...'\n "*,:;{}'].map((mark) =>
  mark.charCodeAt(0),
);
const ENDS_WORD = new Uint8Array(256).map((_, byte) =>
  Number(byte <= SPACE || [QUOTE, COMMA, COLON, SEMICOLON, OPEN, CLOSE].includes(byte)),
);

export function parseText(bytes: Uint8Array, report: Report): FbxRecord[] {
  let at = 0;
  const fault = (problem: string): Error => {
    const line = bytes.subarray(0, at).reduce((count, byte) => count + Number(byte === NEWLINE), 1);
    return report.fault(`line ${line}`, at < bytes.length ? problem : 'the file is cut short');
  };
  /** Goes past spaces, commas and comments, and gives the next byte. */
  const peek = (): number | undefined => {
    for (; at < bytes.length; at++) {
      if (bytes[at] === SEMICOLON) while (at < bytes.length && bytes[at] !== NEWLINE) at++;
      else if (bytes[at] > SPACE && bytes[at] !== COMMA) return bytes[at];
    }
    at = bytes.length;
    return undefined;
  };
  const wordEnd = (): number => {
    let end = at;
    while (end < bytes.length && !ENDS_WORD[bytes[end]]) end++;
    return end;
  };
  const readName = (): string => {
    const end = wordEnd();
    const name = textBetween(bytes, at, end);
    at = end;
    if (bytes[end] !== COLON) throw fault(`a record's name should stand here, not ${quoted(name)}`);
    at++;
    return name;
  };
  const readArray = (): Float64Array => {
    const declared = parseNumber(bytes, ++at, wordEnd());
    at = wordEnd();
    if (peek() !== OPEN) throw fault('an array should open here');
    at++;
    if (peek() !== CLOSE) readName();
    const list = new NumberList(Float64Array);
    while (peek() !== CLOSE) {
      const end = wordEnd();
      if (end === at) throw fault('an array should close here');
      list.push(parseNumber(bytes, at, end));
      at = end;
    }
    if (list.length !== declared) throw fault(`an array declares ${declared} values, and has ${list.length}`);
    at++;
    return list.toArray();
  };
  /** Undefined where the record's values have ended. */
  const readValue = (): Value | undefined => {
    const first = peek();
    if (first === STAR) return readArray();
    const start = at;
    if (first === QUOTE) {
      at = bytes.indexOf(QUOTE, start + 1) + 1 || bytes.length + 1;
      if (at > bytes.length) throw fault('a string does not end');
      return textBetween(bytes, start + 1, at - 1).replaceAll('&quot;', '"');
    }
    const end = wordEnd();
    if (end === start || bytes[end] === COLON) return undefined;
    at = end;
    const number = parseNumber(bytes, start, end);
    if (Math.abs(number) < 1e15) return number;
    const word = textBetween(bytes, start, end);
    if (/^-?\d{1,20}$/.test(word) && !Number.isSafeInteger(Number(word))) return BigInt(word);
    return Number.isNaN(number) ? word : Number(word);
  };
  const readList = (depth: number): FbxRecord[] => {
    if (depth > DEEPEST_RECORD) throw fault('its records are nested too deeply');
    const records: FbxRecord[] = [];
    while (peek() !== (depth === 0 ? undefined : CLOSE)) {
      const record: FbxRecord = { name: readName(), values: [], children: [] };
      for (let value = readValue(); value !== undefined; value = readValue()) record.values.push(value);
      if (peek() === OPEN) {
        at++;
        record.children = readList(depth + 1);
      }
      records.push(record);
    }
    at++;
    return records;
  };
  return readList(0);
}
