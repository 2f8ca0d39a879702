// Values as a .usda file spells them. They come out exactly as a crate would hold them.
import { NumberList } from '../../shared/numbers.ts';
import { type Numbers, type Reference, roundToHalf, type Samples, type Value } from './layer.ts';
import type { Lexer } from './lexer.ts';

const [OPEN_ROUND, CLOSE_ROUND, COMMA, OPEN_SQUARE, CLOSE_SQUARE] = [40, 41, 44, 91, 93];
const TEXT_TYPE = /^(string|token|asset|pathExpression)\b/;
const ROLE = '(?:point|normal|vector|color|texCoord|quat|matrix|frame)';
const NUMBER_TYPE = new RegExp(
  `^(?:(bool|uchar|u?int(?:64)?|half|float|double|timecode)([234])?|${ROLE}([234])?([hfd]))\\b`,
);

/** Items in square brackets, one item alone, or None. */
export function readList<Item>(lexer: Lexer, readItem: () => Item): Item[] {
  if (lexer.acceptWord('None')) return [];
  if (!lexer.accept('[')) return [readItem()];
  const items: Item[] = [];
  while (!lexer.accept(']')) {
    items.push(readItem());
    if (lexer.peek() !== ']') lexer.expect(',');
  }
  return items;
}

function readNumbers(lexer: Lexer, into: NumberList<Numbers>, round: (value: number) => number): void {
  let depth = 0;
  do {
    const byte = lexer.peekByte();
    if (byte === OPEN_ROUND || byte === OPEN_SQUARE) depth++;
    else if (depth > 0 && (byte === CLOSE_ROUND || byte === CLOSE_SQUARE)) depth--;
    else if (depth === 0 || byte !== COMMA) {
      into.push(round(lexer.number()));
      continue;
    }
    lexer.at++;
  } while (depth > 0);
}

export function readValue(lexer: Lexer, typeName: string): Value {
  if (lexer.acceptWord('None') || lexer.acceptWord('AnimationBlock')) return null;
  const isArray = typeName.endsWith('[]');
  if (TEXT_TYPE.test(typeName)) {
    const readText = (): string => (lexer.peek() === '@' ? lexer.asset() : lexer.string());
    return isArray ? readList(lexer, readText) : readText();
  }
  const [isKnown, scalar, scalarSide, side = scalarSide, kind = scalar] = NUMBER_TYPE.exec(typeName) ?? [];
  if (!isKnown) {
    lexer.skipValue();
    return null;
  }
  const isQuaternion = typeName.startsWith('quat');
  const size = isQuaternion ? 4 : Number(side ?? 1) ** (/^(matrix|frame)/.test(typeName) ? 2 : 1);
  const list = new NumberList<Numbers>(
    /^[hf]/.test(kind) ? Float32Array : /^[dt]|64/.test(kind) ? Float64Array : Int32Array,
  );
  readNumbers(lexer, list, kind.startsWith('h') ? roundToHalf : Number);
  if (isArray ? list.length % size !== 0 : list.length !== size) {
    lexer.fail(`${list.length} numbers do not make a ${typeName}`);
  }
  if (!isArray && size === 1) return list.values[0];
  const values = list.toArray();
  // Text has the real part first.
  for (let at = 0; isQuaternion && at < values.length; at += 4) {
    const real = values[at];
    values.copyWithin(at, at + 1, at + 4)[at + 3] = real;
  }
  return values;
}

export function readSamples(lexer: Lexer, typeName: string): Samples | undefined {
  const values = new Map<number, Value>();
  lexer.expect('{');
  while (!lexer.accept('}')) {
    const timeCode = lexer.number();
    if (!Number.isFinite(timeCode)) lexer.fail(`a sample's time is ${timeCode}`);
    lexer.expect(':');
    values.set(timeCode, readValue(lexer, typeName));
    lexer.accept(',');
  }
  const timeCodes = Float64Array.from(values.keys()).sort();
  return values.size > 0 ? { timeCodes, at: (index) => values.get(timeCodes[index]) ?? null } : undefined;
}

/** Metadata has no declared type. Of its values, only words, numbers and strings are of use. */
export function readUntyped(lexer: Lexer): Value {
  if (lexer.isAtString) return lexer.string();
  if (lexer.acceptWord('true')) return 1;
  if (lexer.acceptWord('false')) return 0;
  if (/[\d.+-]/.test(lexer.peek())) return lexer.number();
  lexer.skipValue();
  return null;
}

/** Calls `readEntry` for each `key = value` in round brackets, if they follow, to read the value. */
export function readMetadata(lexer: Lexer, readEntry: (key: string, edit?: Edit) => void): void {
  if (!lexer.accept('(')) return;
  while (!lexer.accept(')')) {
    if (lexer.isAtString) lexer.string();
    else if (!lexer.accept(';')) {
      const edit = readEdit(lexer);
      const key = lexer.word();
      lexer.expect('=');
      readEntry(key, edit);
    }
  }
}

const EDITS = ['prepend', 'append', 'add', 'delete', 'reorder'] as const;
export type Edit = (typeof EDITS)[number];

export function readEdit(lexer: Lexer): Edit | undefined {
  return EDITS.find((edit) => lexer.acceptWord(edit));
}

/** A path as it is written at the prim `anchor`, made absolute and without variant selections. */
export function readPath(lexer: Lexer, anchor: string): string {
  const path = lexer
    .path()
    .replace(/(\{[^{}]*\})+(?=\w)/g, '/')
    .replace(/\{[^{}]*\}/g, '');
  if (path === '' || path.startsWith('/')) return path;
  let absolute = anchor;
  for (const step of path.split('/')) {
    if (step === '..') absolute = absolute.slice(0, Math.max(absolute.lastIndexOf('/'), 0));
    else if (step !== '.') absolute += step.startsWith('.') ? step : `/${step}`;
  }
  return absolute || '/';
}

export function readReference(lexer: Lexer, anchor: string): Reference {
  const asset = lexer.peek() === '<' ? '' : lexer.asset();
  const reference = { asset, path: lexer.peek() === '<' ? readPath(lexer, anchor) : '', offset: 0, scale: 1 };
  readMetadata(lexer, (key) => {
    if (key === 'offset' || key === 'scale') reference[key] = lexer.number();
    else lexer.skipValue();
  });
  return reference;
}
