import { type Device, type DeviceBuffer, groupsFor, type Kernel } from '../devices/device.ts';
import { ByteRange } from '../kernels/generated/layouts.ts';
import program from '../kernels/generated/programs/clear.ts';
import { encodeStruct } from '../kernels/struct.ts';

export const compileClear = (device: Device): Promise<Kernel> => device.compile(program, 'clearBytes');

const ranges = new WeakMap<Device, DeviceBuffer>();

/** Queues the zeroing of a range of bytes on the device; it need not start or end on a word. */
export async function clearBytes(
  device: Device,
  words: DeviceBuffer,
  byteOffset: number,
  byteLength: number,
): Promise<void> {
  if (byteLength === 0) return;
  const kernel = await compileClear(device);
  const end = byteOffset + byteLength;
  const firstWord = Math.floor(byteOffset / 4);
  const wordCount = Math.ceil(end / 4) - firstWord;
  const keepFirst = 256 ** (byteOffset % 4) - 1;
  const keepLast = end % 4 === 0 ? 0 : 2 ** 32 - 256 ** (end % 4);
  const range = ranges.get(device) ?? device.createBuffer('a byte range', ByteRange.bytes, { usage: 'uniform' });
  ranges.set(device, range);
  device.write(range, 0, encodeStruct(ByteRange, { firstWord, wordCount, keepFirst, keepLast }));
  device.queue([{ kernel, buffers: { range, words }, groups: groupsFor(wordCount, kernel.workgroupSize) }]);
}
