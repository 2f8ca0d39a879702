import { InputError } from '../../platform/errors.ts';
import { asUtf8 } from '../../platform/text.ts';
import { LARGEST_FLOAT, parseNumber, quoted, textBetween } from './numbers.ts';

const [LINE_FEED, RETURN, SPACE, HASH, BACKSLASH] = [10, 13, 32, 35, 92];

export function isLineEnd(byte: number): boolean {
  return byte === LINE_FEED || byte === RETURN;
}

/** Text that is copied from a web page has these for spaces. */
function isNoBreakSpace(bytes: Uint8Array, at: number): boolean {
  return bytes[at] === 0xc2 && bytes[at + 1] === 0xa0;
}

/** Reads the words of a text file that is laid out in lines, straight from its bytes. `#` starts a comment. */
export class Scanner {
  readonly bytes: Uint8Array;
  readonly file: string;
  /** The current word. */
  start = 0;
  end = 0;

  constructor(bytes: Uint8Array, file: string) {
    this.bytes = asUtf8(bytes, file);
    this.file = file;
  }

  /** Moves to the line's next word, if it has one. A lone backslash at the end carries a line on. */
  nextInLine(): boolean {
    const { bytes } = this;
    let at = this.end;
    for (; at < bytes.length; at++) {
      if (bytes[at] === BACKSLASH && isLineEnd(bytes[at + 1]))
        at += bytes[at + 1] === RETURN && bytes[at + 2] === LINE_FEED ? 2 : 1;
      else if (isNoBreakSpace(bytes, at)) at++;
      else if (bytes[at] > SPACE || isLineEnd(bytes[at])) break;
    }
    this.start = at;
    if (bytes[at] !== HASH) {
      while (at < bytes.length && bytes[at] > SPACE && !isNoBreakSpace(bytes, at)) at++;
      if (at > this.start && bytes[at - 1] === BACKSLASH && isLineEnd(bytes[at])) at--;
    }
    this.end = at;
    return at > this.start;
  }

  /** Moves to the next word, on whatever line. */
  next(): boolean {
    while (!this.nextInLine()) {
      this.skipLine();
      if (this.end >= this.bytes.length) return false;
      this.end++;
    }
    return true;
  }

  /** Stops before the line break. */
  skipLine(): void {
    while (this.end < this.bytes.length && !isLineEnd(this.bytes[this.end])) this.end++;
  }

  word(): string {
    return textBetween(this.bytes, this.start, Math.min(this.end, this.start + 4096));
  }

  /** Whether the word is `keyword`, which is in lower case, in either case. */
  is(keyword: string): boolean {
    if (this.end - this.start !== keyword.length) return false;
    for (let at = 0; at < keyword.length; at++)
      if ((this.bytes[this.start + at] | 32) !== (keyword.charCodeAt(at) | 32)) return false;
    return true;
  }

  /** The rest of the line, for names, which may hold spaces and `#`. */
  rest(): string {
    this.start = this.end;
    this.skipLine();
    const text = this.word().replaceAll('\u00a0', ' ').replaceAll('\0', '').trim();
    if (!text.includes('\ufffd')) return text;
    // These formats name no encoding. Bytes of a legacy code page are escaped, so that such names stay apart.
    const spell = (byte: number): string =>
      byte < 128 ? String.fromCharCode(byte) : `%${byte.toString(16).toUpperCase()}`;
    return Array.from(this.bytes.subarray(this.start, Math.min(this.end, this.start + 4096)), spell)
      .join('')
      .trim();
  }

  /** The word as a number, or NaN. */
  value(): number {
    return parseNumber(this.bytes, this.start, this.end);
  }

  /** The word as a number that single precision can hold. */
  number(): number {
    const value = this.value();
    return Math.abs(value) <= LARGEST_FLOAT ? value : this.expected('a number');
  }

  /** The word as a measured value. Exporters write "nan" and the like where they have none, which gives NaN. */
  measure(): number {
    const value = this.value();
    return !Number.isNaN(value) || /^[-+]?(nan|inf|1\.#)/i.test(this.word()) ? value : this.expected('a number');
  }

  measureInLine(): number {
    this.nextInLine();
    return this.measure();
  }

  numberInLine(): number {
    this.nextInLine();
    return this.number();
  }

  expected(what: string): never {
    const ending = this.start < this.bytes.length ? 'the end of the line' : 'the end of the file';
    return this.fail(`expected ${what}, not ${this.end > this.start ? quoted(this.word()) : ending}`);
  }

  /** Where the word is. Lines are counted only now, so that reading does not pay for it. */
  place(): string {
    let [line, lineStart] = [1, 0];
    for (let at = 0; at < this.start; at++) {
      if (!isLineEnd(this.bytes[at])) continue;
      if (this.bytes[at] === RETURN || this.bytes[at - 1] !== RETURN) line++;
      lineStart = at + 1;
    }
    let column = 1;
    for (let at = lineStart; at < this.start; at++) if ((this.bytes[at] & 0xc0) !== 0x80) column++;
    return `line ${line}, column ${column}`;
  }

  fail(problem: string, remedy = 'Correct it, or export the model again'): never {
    throw new InputError({ file: this.file, place: this.place(), problem, remedy });
  }
}
