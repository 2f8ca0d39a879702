// Writes run-time constants into a compiled program, so that V8 can specialise it as a GPU driver would.
import { copyOfEmbedded } from '../../kernels/embedded.ts';
import type { Constants, CpuProgram } from '../../kernels/program.ts';

/** A place is eight bytes, which begin one before its operand. */
const NOTHING = new Uint8Array(8).fill(1);
const UNREACHABLE = NOTHING.with(0, 0);

/** A signed LEB128 that always takes five bytes, so that any value fits the same place. */
export function paddedLeb128(value: number): number[] {
  return [0, 7, 14, 21, 28].map((shift) => ((value >> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));
}

export function specialise(program: CpuProgram, constants: Constants, poolAddress: number): Uint8Array<ArrayBuffer> {
  const bytes = copyOfEmbedded(program.wasm);
  const patch = (offsets: readonly number[], value: number): void => {
    const operand = Uint8Array.from(paddedLeb128(value));
    for (const offset of offsets) bytes.set(operand, offset);
  };
  const bitsOf = (name: string): number => {
    const { initial, isFloat } = program.overrides[name];
    if (!(name in constants)) return initial;
    const value = Number(constants[name]);
    return isFloat ? new Uint32Array(Float32Array.of(value).buffer)[0] : value;
  };
  patch(program.pool.offsets, poolAddress);
  for (const [name, { offsets }] of Object.entries(program.overrides)) patch(offsets, bitsOf(name));
  // V8 would fold those branches too, but only after it had compiled them twice.
  for (const { deadIn, offsets } of program.branches) {
    const isDead = deadIn.some((own) => Object.entries(own).every(([name, isOn]) => Boolean(bitsOf(name)) === isOn));
    for (const offset of offsets) bytes.set(isDead ? UNREACHABLE : NOTHING, offset - 1);
  }
  return bytes;
}
