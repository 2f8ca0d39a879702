// Collects the WebAssembly text of one function.
import { FRAME_HEADER_BYTES } from '../../src/devices/wasm/frame.ts';
import { inVector, type NumericType, roundUp, wasmType } from './types.ts';
import { constantBits, laneComponents, type Numeric, type Value } from './values.ts';

/** The memory that a module claims: constants shared by all threads, and each thread's frame. */
export class StaticMemory {
  readonly poolWords: number[] = [];
  /** WGSL has no recursion, so every array has one fixed place. */
  frameBytes = FRAME_HEADER_BYTES;
  readonly #poolOffsets = new Map<string, number>();

  poolOffset(words: readonly number[]): number {
    const key = words.join();
    let offset = this.#poolOffsets.get(key);
    if (offset === undefined) {
      offset = 4 * this.poolWords.length;
      this.#poolOffsets.set(key, offset);
      this.poolWords.push(...words);
      while (this.poolWords.length % 4 !== 0) this.poolWords.push(0);
    }
    return offset;
  }

  frameOffset(bytes: number): number {
    const offset = this.frameBytes;
    this.frameBytes += roundUp(bytes, 16);
    return offset;
  }
}

export const POOL = '(global.get $pool)';

export class Emitter {
  /** Counts what must not be run speculatively: memory accesses, stores, calls and control flow. */
  effects = 0;
  readonly memory: StaticMemory;
  readonly #runsLong: boolean;
  readonly #locals: string[] = [];
  readonly #prologue = new Map<string, string>();
  #lines: string[] = [];
  #labels = 0;

  /** One that runs for long loads its constants once, at its start. */
  constructor(memory: StaticMemory, runsLong = false) {
    this.memory = memory;
    this.#runsLong = runsLong;
  }

  local(type: 'v128' | 'i32'): string {
    const name = `$${type[0]}${this.#locals.length}`;
    this.#locals.push(`(local ${name} ${type})`);
    return name;
  }

  label(): string {
    return `$l${this.#labels++}`;
  }

  emit(line: string): void {
    this.effects++;
    this.#lines.push(line);
  }

  /** Re-emits captured text that is known to have no effects. */
  emitPure(text: string): void {
    this.#lines.push(text);
  }

  /** The text that `body` emits, kept out of the function for the caller to place. */
  capture(body: () => void): string {
    const outer = this.#lines;
    this.#lines = [];
    body();
    const text = this.#lines.join('\n');
    this.#lines = outer;
    return text;
  }

  /** Evaluates `code` here and now, into a local that is never written again. */
  snapshot(type: 'v128' | 'i32', code: string): string {
    const name = this.local(type);
    this.#lines.push(`(local.set ${name} ${code})`);
    return `(local.get ${name})`;
  }

  /** Makes `code` cheap to repeat. */
  once(type: 'v128' | 'i32', code: string): string {
    return /^\((local\.get|i32\.const) /.test(code) ? code : this.snapshot(type, code);
  }

  /** What is computed when the function starts. */
  hoisted(code: string, type: 'v128' | 'i32' = 'i32'): string {
    const name = this.#prologue.get(code) ?? this.local(type);
    this.#prologue.set(code, name);
    return `(local.get ${name})`;
  }

  frame(): string {
    return this.hoisted('(global.get $frame)');
  }

  code(value: Numeric): string {
    if (!value.constant) return value.code;
    const bits = constantBits(value.type.scalar, value.constant);
    if (!inVector(value.type)) return `(i32.const ${bits[0] | 0})`;
    return this.vectorConstant(laneComponents(bits.length).map((component) => bits[component]));
  }

  /** V8 builds a `v128.const` from three or four instructions; a load is one. */
  vectorConstant(words: readonly number[]): string {
    if (words.every((word) => word === 0)) return '(v128.const i32x4 0 0 0 0)';
    const load = `(v128.load offset=${this.memory.poolOffset(words)} ${POOL})`;
    return this.#runsLong ? this.hoisted(load, 'v128') : load;
  }

  /** `code`, cheap to repeat. */
  pinned(value: Numeric): string {
    return this.once(wasmType(value.type), this.code(value));
  }

  pin<V extends Value>(value: V): V {
    if (value.kind === 'pointer') return value;
    if (value.kind !== 'numeric') return { ...value, fields: value.fields.map((field) => this.pin(field)) };
    if (value.constant) return value;
    const mask = value.mask && this.once('v128', value.mask);
    return { ...value, code: this.pinned(value), mask, terms: undefined, factors: undefined };
  }

  /** As `pin`, but an index keeps its summands, so that a function which only loads a row costs nothing. */
  argument<V extends Value>(value: V): V {
    return value.kind === 'numeric' ? { ...this.pin(value), terms: value.terms } : this.pin(value);
  }

  /** A variable's value as it is now. */
  copy(value: Numeric): Numeric {
    return { ...value, code: this.snapshot(wasmType(value.type), value.code) };
  }

  localFor(type: NumericType): string {
    return this.local(wasmType(type));
  }

  finish(header: string): string {
    const prologue = [...this.#prologue].map(([code, name]) => `(local.set ${name} ${code})`);
    return [`(func ${header}`, ...this.#locals, ...prologue, ...this.#lines, ')'].join('\n');
  }
}
