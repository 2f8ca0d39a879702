// Writes run-time constants into a compiled program, so that V8 can specialise it as a GPU driver would.
import type { Constants, CpuProgram } from '../../kernels/program.ts';
import { decodeBase64 } from '../../platform/index.ts';

/** A signed LEB128 that always takes five bytes, so that any value fits the same place. */
export function paddedLeb128(value: number): number[] {
  return [0, 7, 14, 21, 28].map((shift) => ((value >> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));
}

export function specialise(program: CpuProgram, constants: Constants, poolAddress: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(decodeBase64(program.wasmBase64));
  const patch = (offsets: readonly number[], value: number): void => {
    for (const offset of offsets) bytes.set(paddedLeb128(value), offset);
  };
  patch(program.pool.offsets, poolAddress);
  for (const [name, { initial, isFloat, offsets }] of Object.entries(program.overrides)) {
    const value = Number(constants[name]);
    const bits = isFloat ? new Uint32Array(Float32Array.of(value).buffer)[0] : value;
    patch(offsets, name in constants ? bits : initial);
  }
  return bytes;
}
