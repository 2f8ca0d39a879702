// Cuts a pbrt file into statements, a piece at a time, so that its text is never held whole.
import { InputError } from '../../platform/errors.ts';
import { asUtf8 } from '../../platform/text.ts';
import { LARGEST_FLOAT, NumberList, parseNumber, quoted, textBetween } from '../shared/numbers.ts';

export interface Position {
  file: string;
  line: number;
  column: number;
}

/** One value, or all those between two brackets. `true` and `false` count as strings. */
export interface Argument extends Position {
  numbers: Float64Array;
  strings: string[];
}

export interface Statement extends Position {
  directive: string;
  args: Argument[];
}

export function whereIs({ file, line, column }: Position): { file: string; place: string } {
  return { file, place: `line ${line}, column ${column}` };
}

export function fail(at: Position, problem: string, remedy = 'Correct the file'): never {
  throw new InputError({ ...whereIs(at), problem, remedy });
}

const [LINE_FEED, RETURN, SPACE, QUOTE, HASH, OPEN, BACKSLASH, CLOSE] = [10, 13, 32, 34, 35, 91, 92, 93];
const ENDS_WORD = new Uint8Array(256).map((_, byte) =>
  Number(byte <= SPACE || [QUOTE, HASH, OPEN, CLOSE].includes(byte)),
);
const BARE_VALUES = new Set(['true', 'false', 'All', 'StartTime', 'EndTime']);
const LONGEST_TOKEN_BYTES = 2 ** 16;
const MOST_ARGUMENTS = 1024;
const NO_NUMBERS = new Float64Array(0);

export class Lexer {
  readonly #file: string;
  readonly #checkCount: (count: number, at: Position) => void;
  /** The start of a token that the last piece cut off. */
  #rest: Uint8Array = new Uint8Array(0);
  #hasBegun = false;
  #inComment = false;
  #afterReturn = false;
  #line = 1;
  #column = 1;
  #statement?: Statement;
  /** The list that is open, whose numbers gather in `#numbers`. */
  #list?: Argument;
  readonly #numbers = new NumberList(Float64Array);

  /** `checkCount` sees how long a list has grown. */
  constructor(file: string, checkCount: (count: number, at: Position) => void) {
    this.#file = file;
    this.#checkCount = checkCount;
  }

  /** The statements that this piece completes. No piece means the end of the file. */
  *feed(piece?: Uint8Array): Generator<Statement> {
    let bytes = this.#joined(piece);
    let at = 0;
    if (!this.#hasBegun) {
      this.#rest = bytes;
      if (piece && bytes.length < 3) return;
      [bytes, this.#hasBegun] = [asUtf8(bytes), true];
    }
    for (;;) {
      const before = this.#statement;
      at = this.#scan(bytes, at, !piece);
      if (this.#statement === before) break;
      if (before) yield before;
    }
    this.#rest = bytes.subarray(at);
    if (this.#list) this.#checkCount(this.#numbers.length + this.#list.strings.length, this.#list);
    if (piece) return;
    if (this.#list) fail(this.#list, 'this "[" is never closed');
    if (this.#statement) yield this.#statement;
  }

  #joined(piece?: Uint8Array): Uint8Array {
    if (!piece || this.#rest.length === 0) return piece ?? this.#rest;
    const bytes = new Uint8Array(this.#rest.length + piece.length);
    bytes.set(this.#rest);
    bytes.set(piece, this.#rest.length);
    return bytes;
  }

  #here(): Position {
    return { file: this.#file, line: this.#line, column: this.#column };
  }

  /** Reads up to and including the next directive, or as far as there are whole tokens. Gives where it stopped. */
  #scan(bytes: Uint8Array, from: number, isLast: boolean): number {
    const statement = this.#statement;
    let at = from;
    while (at < bytes.length && this.#statement === statement) {
      const byte = bytes[at];
      let end = at + 1;
      if (byte === LINE_FEED || byte === RETURN) {
        if (byte === RETURN || !this.#afterReturn) this.#line++;
        this.#column = 0;
        this.#inComment = false;
      } else if (byte === HASH) this.#inComment = true;
      else if (byte > SPACE && !this.#inComment) {
        if (byte === QUOTE) end = this.#endOfString(bytes, at, isLast);
        else if (!ENDS_WORD[byte]) while (end < bytes.length && !ENDS_WORD[bytes[end]]) end++;
        if (end - at > LONGEST_TOKEN_BYTES) fail(this.#here(), 'this is far too long for a name or a number');
        if (end >= bytes.length && !isLast) break;
        this.#token(bytes, at, end);
      }
      this.#afterReturn = byte === RETURN;
      this.#column += end - at;
      at = end;
    }
    return at;
  }

  #endOfString(bytes: Uint8Array, start: number, isLast: boolean): number {
    let at = start + 1;
    for (; at < bytes.length && bytes[at] !== LINE_FEED && bytes[at] !== RETURN; at++) {
      if (bytes[at] === QUOTE) return at + 1;
      if (bytes[at] === BACKSLASH && (bytes[at + 1] === QUOTE || bytes[at + 1] === BACKSLASH)) at++;
    }
    return at < bytes.length || isLast ? fail(this.#here(), 'this string has no closing quote') : at;
  }

  #token(bytes: Uint8Array, start: number, end: number): void {
    const value = parseNumber(bytes, start, end);
    if (Math.abs(value) <= LARGEST_FLOAT) {
      if (this.#list) this.#numbers.push(value);
      else this.#add().numbers = Float64Array.of(value);
    } else if (bytes[start] === OPEN) {
      if (this.#list) fail(this.#here(), 'expected a value or "]", not "["');
      this.#list = this.#add();
    } else if (bytes[start] === CLOSE) this.#close();
    else this.#text(textBetween(bytes, start, end), end - start);
  }

  #text(text: string, byteLength: number): void {
    if (text[0] === '"') {
      // Other backslashes are kept, for they are those of Windows paths.
      (this.#list ?? this.#add()).strings.push(text.slice(1, -1).replace(/\\(["\\])/g, '$1'));
      this.#column -= byteLength === text.length ? 0 : byteLength - [...text].length;
    } else if (BARE_VALUES.has(text)) (this.#list ?? this.#add()).strings.push(text);
    else if (this.#list) fail(this.#here(), `expected a value or "]", not ${quoted(text)}`);
    else if (/^[a-z]\w*$/i.test(text))
      this.#statement = { file: this.#file, line: this.#line, column: this.#column, directive: text, args: [] };
    else fail(this.#here(), `expected a directive, a number or a quoted string, not ${quoted(text)}`);
  }

  #add(): Argument {
    const argument = { file: this.#file, line: this.#line, column: this.#column, numbers: NO_NUMBERS, strings: [] };
    if (!this.#statement) fail(argument, 'expected a directive such as "Camera" or "Shape"');
    if (this.#statement.args.push(argument) > MOST_ARGUMENTS) fail(argument, 'so many values need brackets');
    return argument;
  }

  #close(): void {
    const list = this.#list ?? fail(this.#here(), 'this "]" closes nothing');
    if (list.strings.length > 0 && this.#numbers.length > 0) fail(list, 'this list mixes numbers and strings');
    this.#checkCount(this.#numbers.length, list);
    list.numbers = this.#numbers.toArray();
    this.#numbers.length = 0;
    this.#list = undefined;
  }
}
