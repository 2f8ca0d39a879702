import { type Device, type DeviceBuffer, groupsFor, type Kernel } from '../devices/device.ts';
import { WordRange } from '../kernels/generated/layouts.ts';
import program from '../kernels/generated/programs/reduce.ts';
import { encodeStruct } from '../kernels/struct.ts';
import type { Scratch } from './scratch.ts';

export type Reduction = 'sumToOneCounter' | 'sumPerWorkgroup';

/** The default way measures faster on both back ends. */
export function compileReduction(device: Device, reduction: Reduction = 'sumPerWorkgroup'): Promise<Kernel> {
  return device.compile(program, reduction);
}

/** The exact sum of a range of unsigned words, as the launches that were asked for before leave them. */
export async function sumWords(
  scratch: Scratch,
  words: DeviceBuffer,
  first: number,
  count: number,
  reduction?: Reduction,
): Promise<bigint> {
  if (count === 0) return 0n;
  const { device } = scratch;
  const kernel = await compileReduction(device, reduction);
  const groups = groupsFor(count, kernel.workgroupSize);
  const isOneCounter = reduction === 'sumToOneCounter';
  const bytes = isOneCounter ? 8 : 8 * groups[0] * groups[1];
  // Nothing waits from here to the read, so sums that overlap can share these buffers.
  const range = scratch.uniform('a word range', encodeStruct(WordRange, { first, count }));
  const sums = scratch.buffer('sums', bytes);
  if (isOneCounter) device.write(sums, 0, new Uint32Array(2));
  device.queue([{ kernel, buffers: { range, words, sums }, groups }]);
  return new BigUint64Array(await device.read(sums, 0, bytes)).reduce((total, sum) => total + sum, 0n);
}
