// Both ways to sum a buffer, side by side.
import type { Device } from '../src/devices/device.ts';
import { sumWords } from '../src/render/reduce.ts';
import { Scratch } from '../src/render/scratch.ts';

export async function reductions(device: Device): Promise<void> {
  const scratch = new Scratch(device);
  const count = 2 ** 24;
  const words = device.createBuffer('words', 4 * count);
  device.write(
    words,
    0,
    new Uint32Array(count).map((_, index) => index % 1000),
  );
  for (const reduction of ['sumToOneCounter', 'sumPerWorkgroup'] as const) {
    await sumWords(scratch, words, 0, count, reduction);
    device.kernelSeconds = new Map();
    const start = performance.now();
    const sum = await sumWords(scratch, words, 0, count, reduction);
    const kernel = 1000 * (device.kernelSeconds.get(reduction) ?? Number.NaN);
    console.log(
      `${reduction}: ${kernel.toFixed(2)} ms in the kernel, ${(performance.now() - start).toFixed(1)} ms in all (sum ${sum})`,
    );
    device.kernelSeconds = undefined;
  }
  words.destroy();
  scratch.dispose();
}
