// Relaxed SIMD, which programs are built with. Where the runtime lacks it, each such instruction is overwritten with
// strict ones of the same length.
import { allowRelaxedSimd } from '../../platform/index.ts';

/** In three bytes, even if the opcode needs only two. */
export const simd = (opcode: number): number[] => [0xfd, 0x80 | (opcode & 0x7f), opcode >> 7];
/** Pushes a number and drops it, to keep the place of a strict instruction. */
const gap = (mark: number): number[] => [0x41, mark, 0x1a];

/** `a b product c sum` is a b + c either way, and `a b product negation c difference` is c - a b. */
export const RELAXABLE = {
  product: { relaxed: gap(0x5d), strict: simd(0xe6) },
  negation: { relaxed: gap(0x5b), strict: simd(0xe1) },
  sum: { relaxed: simd(0x105), strict: simd(0xe4) },
  difference: { relaxed: simd(0x106), strict: simd(0xe4) },
  pick: { relaxed: simd(0x100), strict: simd(0x0e) },
  blend: { relaxed: simd(0x10b), strict: simd(0x52) },
};

/** In place. The compiler has made sure that those bytes occur nowhere by chance. */
export function makeStrict(wasm: Uint8Array): void {
  for (const { relaxed, strict } of Object.values(RELAXABLE)) {
    for (let at = wasm.indexOf(relaxed[0]); at >= 0; at = wasm.indexOf(relaxed[0], at + 1)) {
      if (wasm[at + 1] === relaxed[1] && wasm[at + 2] === relaxed[2]) wasm.set(strict, at);
    }
  }
}

/** One function that fuses its three vectors. */
const PROBE = Uint8Array.from([
  ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 8, 1, 0x60, 3, 0x7b, 0x7b, 0x7b, 1, 0x7b, 3, 2, 1, 0],
  ...[10, 13, 1, 11, 0, 0x20, 0, 0x20, 1, 0x20, 2, ...RELAXABLE.sum.relaxed, 0x0b],
]);

/** Ask late: once a flag of V8 has changed, Node's threads take twice as long to start. */
export function hasRelaxedSimd(): boolean {
  if (WebAssembly.validate(PROBE)) return true;
  allowRelaxedSimd();
  return WebAssembly.validate(PROBE);
}
