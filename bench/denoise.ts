// Times the denoiser, first with its kernels and weights still to load, then twice more.
// Usage: npx tsx bench/denoise.ts [auto|gpu|cpu] [WIDTHxHEIGHT] [threads]
import { type DeviceOptions, openDevice } from '../src/devices/open.ts';
import { denoise } from '../src/render/denoise/denoise.ts';
import { Scratch } from '../src/render/scratch.ts';

const [kind = 'auto', size = '1920x1080', threads] = process.argv.slice(2);
const [width, height] = size.split('x').map(Number);
// The network does the same work whatever the picture shows.
const plane = (): Float32Array => new Float32Array(4 * width * height).map(Math.random);
const picture = { width, height, color: plane(), albedo: plane(), normal: plane() };

const device = await openDevice({ device: kind as DeviceOptions['device'], threads: Number(threads) || undefined });
const scratch = new Scratch(device);
console.log(`${device.info.name}, ${size}`);
for (const label of ['cold', 'warm', 'warm, with kernels timed']) {
  if (label.endsWith('timed')) device.kernelSeconds = new Map();
  const [start, startUsage] = [performance.now(), process.cpuUsage()];
  await denoise(scratch, picture);
  const { user, system } = process.cpuUsage(startUsage);
  const seconds = (performance.now() - start) / 1000;
  console.log(`${label}: ${seconds.toFixed(3)} s, ${((user + system) / 1e6).toFixed(3)} s of CPU time`);
}
for (const [kernel, seconds] of device.kernelSeconds ?? []) console.log(`  ${kernel}: ${seconds.toFixed(3)} s`);
device.dispose();
