// The compact numbers of the `geometry` arena.
import { NO_DIRECTION } from '../kernels/generated/layouts.ts';

export function octahedral(x: number, y: number, z: number): number {
  const size = Math.abs(x) + Math.abs(y) + Math.abs(z);
  if (!(size > 0)) return NO_DIRECTION;
  const u = z >= 0 ? x : (size - Math.abs(y)) * (x >= 0 ? 1 : -1);
  const v = z >= 0 ? y : (size - Math.abs(x)) * (y >= 0 ? 1 : -1);
  // Rounded while positive, which takes no branch.
  const steps = 32767 / size;
  return (((steps * u + 32768.5) | 0 | ((steps * v + 32768.5) << 16)) ^ 0x80008000) >>> 0;
}

const oneFloat = new Float32Array(1);
const oneFloatBits = new Uint32Array(oneFloat.buffer);

/** The nearest half float to a colour component; those too small to be normal become 0. */
export function halfBits(value: number): number {
  if (!(value >= 2 ** -14)) return 0;
  oneFloat[0] = value;
  return Math.min(0x7bff, ((oneFloatBits[0] + 0x1000) >>> 13) - (112 << 10));
}
