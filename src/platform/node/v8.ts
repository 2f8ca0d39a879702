import { setFlagsFromString } from 'node:v8';

/** Node 20 has it behind a flag. Call this only where it is missing, since V8 complains of flags that it has retired. */
export function allowRelaxedSimd(): void {
  setFlagsFromString('--experimental-wasm-relaxed-simd');
}
