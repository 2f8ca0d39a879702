import { type Device, type DeviceBuffer, groupsFor } from '../devices/device.ts';
import { WordRange } from '../kernels/generated/layouts.ts';
import program from '../kernels/generated/programs/reduce.ts';
import { encodeStruct } from '../kernels/struct.ts';

export type Reduction = 'sumToOneCounter' | 'sumPerWorkgroup';

/** The exact sum of a range of unsigned words. The default way measures faster on both back ends. */
export async function sumWords(
  device: Device,
  words: DeviceBuffer,
  first: number,
  count: number,
  reduction: Reduction = 'sumPerWorkgroup',
): Promise<bigint> {
  if (count === 0) return 0n;
  const kernel = await device.compile(program, reduction);
  const groups = groupsFor(count, kernel.workgroupSize);
  const range = device.createBuffer('a word range', WordRange.bytes, { usage: 'uniform' });
  const sums = device.createBuffer('sums', reduction === 'sumToOneCounter' ? 8 : 8 * groups[0] * groups[1]);
  device.write(range, 0, encodeStruct(WordRange, { first, count }));
  try {
    await device.run([{ kernel, buffers: { range, words, sums }, groups }]);
    return new BigUint64Array(await device.read(sums)).reduce((total, sum) => total + sum, 0n);
  } finally {
    range.destroy();
    sums.destroy();
  }
}
