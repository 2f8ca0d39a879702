// The words of a .usda file.
import { InputError } from '../../../platform/errors.ts';
import { parseNumber, quoted } from '../../shared/numbers.ts';

const [NEWLINE, HASH, STAR, SLASH, BACKSLASH] = [10, 35, 42, 47, 92];
const IN_WORD = new Uint8Array(256).map((_, byte) => Number(byte > 127 || /[\w.:+|-]/.test(String.fromCharCode(byte))));
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const NOT_FINITE = new Map([
  ['inf', Infinity],
  ['-inf', -Infinity],
  ['nan', Number.NaN],
]);
const TRUTHS = new Map([
  ['true', 1],
  ['false', 0],
]);

const decoder = new TextDecoder();

export class Lexer {
  at = 0;
  readonly #bytes: Uint8Array;
  readonly #file: string;

  constructor(bytes: Uint8Array, file: string) {
    this.#bytes = bytes;
    this.#file = file;
  }

  get place(): string {
    let line = 1;
    for (let at = 0; at < this.at; at++) if (this.#bytes[at] === NEWLINE) line++;
    return `line ${line}`;
  }

  fail(problem: string): never {
    const remedy = 'Correct it, or export the file again';
    throw new InputError({ file: this.#file, place: this.place, problem, remedy });
  }

  unexpected(wanted: string): never {
    if (!this.peek()) this.fail(`the file is cut short where ${wanted} should follow`);
    const found = this.#text(this.at, Math.min(this.at + 30, this.#bytes.length)).split('\n')[0];
    this.fail(`expected ${wanted}, but found ${quoted(found)}`);
  }

  /** The next byte that is no space or comment. */
  peekByte(): number | undefined {
    const bytes = this.#bytes;
    for (; ; this.at++) {
      const byte = bytes[this.at];
      if (byte <= 32) continue;
      if (byte === HASH || (byte === SLASH && bytes[this.at + 1] === SLASH)) {
        while (this.at + 1 < bytes.length && bytes[this.at + 1] !== NEWLINE) this.at++;
      } else if (byte === SLASH && bytes[this.at + 1] === STAR) {
        this.#between('/*', '*/');
        this.at--;
      } else return byte;
    }
  }

  /** Empty at the end. */
  peek(): string {
    const byte = this.peekByte();
    return byte === undefined ? '' : String.fromCharCode(byte);
  }

  accept(sign: string): boolean {
    const isNext = this.peekByte() === sign.charCodeAt(0);
    if (isNext) this.at++;
    return isNext;
  }

  expect(sign: string): void {
    if (!this.accept(sign)) this.unexpected(`"${sign}"`);
  }

  acceptWord(word: string): boolean {
    this.peekByte();
    const isNext = this.#startsWith(word) && !IN_WORD[this.#bytes[this.at + word.length]];
    if (isNext) this.at += word.length;
    return isNext;
  }

  word(): string {
    this.peekByte();
    const start = this.at;
    while (IN_WORD[this.#bytes[this.at]]) this.at++;
    return this.at > start ? this.#text(start, this.at) : this.unexpected('a name');
  }

  number(): number {
    this.peekByte();
    const [bytes, start] = [this.#bytes, this.at];
    let end = start;
    // A colon follows the time of a sample.
    while (IN_WORD[bytes[end]] && bytes[end] !== 58) end++;
    let value: number | undefined = parseNumber(bytes, start, end);
    if (Number.isNaN(value)) {
      const word = this.#text(start, end).toLowerCase();
      value = NOT_FINITE.get(word) ?? TRUTHS.get(word);
    }
    if (value === undefined) this.unexpected('a number');
    this.at = end;
    return value;
  }

  get isAtString(): boolean {
    return /["']/.test(this.peek());
  }

  string(): string {
    if (!this.isAtString) this.unexpected('a string');
    const fence = this.#fence();
    return this.#between(fence, fence, true).replace(/\\(x[\da-f]{2}|.)/gis, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number(`0${code}`)) : (ESCAPES[code] ?? code),
    );
  }

  asset(): string {
    if (this.peek() !== '@') this.unexpected('an asset path');
    const fence = this.#fence();
    return this.#between(fence, fence, fence.length > 1).replaceAll('\\@@@', '@@@');
  }

  path(): string {
    return this.peek() === '<' ? this.#between('<', '>') : this.unexpected('a path');
  }

  /** Passes over any value. */
  skipValue(): void {
    let depth = 0;
    do {
      const next = this.peek();
      if (this.isAtString) this.string();
      else if (next === '@') this.asset();
      else if (next === '<') this.path();
      else if (IN_WORD[next.charCodeAt(0)]) this.word();
      else if (/[([{]/.test(next)) depth += Number(this.accept(next));
      else if (!next || depth === 0) this.unexpected('a value');
      else if (this.accept(next) && /[)\]}]/.test(next)) depth--;
    } while (depth > 0);
  }

  #text(start: number, end: number): string {
    return decoder.decode(this.#bytes.subarray(start, end));
  }

  #startsWith(text: string): boolean {
    for (let at = 0; at < text.length; at++) if (this.#bytes[this.at + at] !== text.charCodeAt(at)) return false;
    return true;
  }

  /** Quotes and at-signs come singly or in threes. */
  #fence(): string {
    const sign = this.peek();
    return this.#startsWith(sign.repeat(3)) ? sign.repeat(3) : sign;
  }

  #between(open: string, close: string, hasEscapes = false): string {
    const start = this.at + open.length;
    for (this.at = start; !this.#startsWith(close); this.at++) {
      if (this.at >= this.#bytes.length) {
        this.at = start;
        this.fail(`the file is cut short: what begins with ${open} here never ends`);
      }
      if (hasEscapes && this.#bytes[this.at] === BACKSLASH) this.at++;
    }
    this.at += close.length;
    return this.#text(start, this.at - close.length);
  }
}
