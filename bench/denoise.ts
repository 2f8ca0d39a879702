// Times the denoiser, first with its kernels and weights still to load, then twice more. As in a render, the picture
// starts on the device and ends on the host.
// Usage: npx tsx bench/denoise.ts [auto|gpu|cpu] [WIDTHxHEIGHT] [threads]
import { type DeviceOptions, openDevice } from '../src/devices/open.ts';
import { Denoiser } from '../src/finish/denoise/denoiser.ts';
import { Scratch } from '../src/render/scratch.ts';
import type { Tile } from '../src/render/settings.ts';

const [kind = 'auto', size = '1920x1080', threads] = process.argv.slice(2);
const [width, height] = size.split('x').map(Number);

const device = await openDevice({ device: kind as DeviceOptions['device'], threads: Number(threads) || undefined });
// The network does the same work whatever the picture shows.
const pixels = device.createBuffer('pixels', 16 * width * height);
device.write(pixels, 0, new Float32Array(4 * width * height).map(Math.random));
const place = { x: 0, y: 0, width, height };
const guides = { ...place, film: device.createBuffer('guides', 32 * width * height), pixelWords: 8, scale: 1 };
const tile: Tile = { ...place, pixels, traceFeatures: async () => guides, readFeatures: async () => {} };
const scratch = new Scratch(device);
console.log(`${device.info.name}, ${size}`);
for (const label of ['cold', 'warm', 'warm, with kernels timed']) {
  if (label.endsWith('timed')) device.kernelSeconds = new Map();
  const [start, startUsage] = [performance.now(), process.cpuUsage()];
  await new Denoiser(scratch, tile, {}).add(tile, (part) =>
    device.lend(part.pixels, 0, 16 * part.width * part.height, () => {}),
  );
  const { user, system } = process.cpuUsage(startUsage);
  const seconds = (performance.now() - start) / 1000;
  console.log(`${label}: ${seconds.toFixed(3)} s, ${((user + system) / 1e6).toFixed(3)} s of CPU time`);
}
for (const [kernel, seconds] of device.kernelSeconds ?? []) console.log(`  ${kernel}: ${seconds.toFixed(3)} s`);
device.dispose();
