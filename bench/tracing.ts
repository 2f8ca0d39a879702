// Paths per second: by threads, and the wavefront against a megakernel.
import { readFileSync } from 'node:fs';
import { type Device, groupsFor } from '../src/devices/device.ts';
import { openDevice } from '../src/devices/open.ts';
import { CameraSource, Frame, PLAIN_FILM_WORDS } from '../src/kernels/generated/layouts.ts';
import { poolLayout } from '../src/kernels/paths/layout.ts';
import { type SceneOptions, SceneStore } from '../src/pack/scene-store.ts';
import { coreCount } from '../src/platform/index.ts';
import { encodeFrame } from '../src/render/frame.ts';
import { cameraSource } from '../src/render/sources/camera.ts';
import { Tracer, type TraceSettings } from '../src/render/tracer.ts';
import { kernelSources, programFrom } from '../tools/kernel-library.ts';
import { yard } from './scenes.ts';

const { scene, camera } = yard();
const OPTIONS: SceneOptions = { environment: { tint: [0.3, 0.4, 0.6], rotationRadians: 0 }, backfaces: 'show' };

function settingsOf(width: number, height: number, samples: number): TraceSettings {
  return {
    camera,
    width,
    height,
    samples,
    seed: 0,
    maxBounces: 8,
    filter: 'box',
    clamp: 0,
    noiseThreshold: 0,
    transparent: false,
  };
}

/** The better of two runs, after one that warms up. */
async function wavefrontRate(device: Device, settings: TraceSettings): Promise<number> {
  const tracer = new Tracer(device);
  await tracer.setScene(scene, OPTIONS);
  const rates: number[] = [];
  for (const samples of [Math.ceil(settings.samples / 4), settings.samples, settings.samples]) {
    rates.push((await tracer.trace({ ...settings, samples }, { onTile: async () => {} })).stats.pathsPerSecond);
  }
  tracer.dispose();
  return Math.max(rates[1], rates[2]);
}

async function cpuRate(threads: number): Promise<number> {
  const device = await openDevice({ device: 'cpu', threads });
  const rate = await wavefrontRate(device, settingsOf(256, 144, 16 * threads));
  device.dispose();
  return rate;
}

export async function threadScaling(): Promise<void> {
  const cores = coreCount();
  const single = await cpuRate(1);
  const report = (title: string, rate: number): void =>
    console.log(`${title}: ${(rate / 1e6).toFixed(2)} million paths/s, ${(rate / single).toFixed(1)}x`);
  report('1 thread', single);
  for (const threads of new Set([2, 4, 8, 16, 32, 64].map((count) => Math.min(count, cores)))) {
    report(`${threads} threads`, await cpuRate(threads));
  }
  // What the machine allows: its logical cores may share physical ones, caches and a power budget.
  const separate = await Promise.all(Array.from({ length: cores }, () => cpuRate(1)));
  report(
    `${cores} one-thread devices that share nothing`,
    separate.reduce((sum, rate) => sum + rate),
  );
}

function keepPathInRegisters(): void {
  const path = './paths/state.wesl';
  kernelSources[path] = kernelSources[path]
    .replace(/@group.* paths: array<vec4u>;/, `var<private> paths: array<vec4u, ${poolLayout().PATH_FIELDS}>;`)
    .replace(/const PATH_BLOCK = \w+;/, 'const PATH_BLOCK = 1u;');
}

async function megakernelRate(device: Device, settings: TraceSettings): Promise<number> {
  keepPathInRegisters();
  const { width, height, samples } = settings;
  const store = new SceneStore(device);
  const packed = await store.pack(scene, OPTIONS, async () => {});
  const program = programFrom('megakernel', readFileSync(new URL('./megakernel.wesl', import.meta.url), 'utf8'));
  const kernel = await device.compile(program, 'megakernel', packed.constants);
  const frame = device.createBuffer('the frame', Frame.bytes, { usage: 'uniform' });
  const source = device.createBuffer('the camera', CameraSource.bytes, { usage: 'uniform' });
  device.write(source, 0, cameraSource.encode(settings, packed));
  const film = device.createBuffer('the film', 4 * PLAIN_FILM_WORDS * width * height);
  const launch = {
    kernel,
    buffers: { ...packed.buffers, frame, source, film },
    groups: groupsFor(width * height, kernel.workgroupSize),
  };
  const range = { firstSample: 0, sampleCount: samples, samplesInFlight: 1 };
  device.write(frame, 0, encodeFrame(packed, settings, 0, { x: 0, y: 0, width, height }, range));
  await device.run([launch]);
  const start = performance.now();
  await device.run([launch]);
  const seconds = (performance.now() - start) / 1000;
  for (const buffer of [frame, source, film]) buffer.destroy();
  store.dispose();
  return (width * height * samples) / seconds;
}

export async function wavefrontAgainstMegakernel(device: Device): Promise<void> {
  const isFast = device.info.kind === 'gpu' && !device.info.software;
  const settings = isFast ? settingsOf(1920, 1080, 64) : settingsOf(256, 144, 8 * device.wavefronts);
  const wavefront = await wavefrontRate(device, settings);
  const megakernel = await megakernelRate(device, settings);
  const millions = (rate: number): string => (rate / 1e6).toPrecision(3);
  console.log(
    `wavefront ${millions(wavefront)}, megakernel ${millions(megakernel)} million paths/s: ${(wavefront / megakernel).toFixed(2)}x`,
  );
}
