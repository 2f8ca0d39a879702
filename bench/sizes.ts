// Large scenes and large pictures, each in a process of its own so that its peak memory can be read.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Job, RenderOptions } from '../src/api/index.ts';
import type { SceneStats } from '../src/pack/scene-store.ts';
import type { TraceStats } from '../src/render/stats.ts';
import { writeTerrain } from './scenes.ts';

interface Measured {
  seconds: Record<'load' | 'build' | 'trace' | 'write', number>;
  scene: SceneStats;
  picture: TraceStats;
  peakBytes: number;
}

const CHILD = `
  const { render } = await import(process.argv[1]);
  const { stats, pictures } = await render(...JSON.parse(process.argv[2]));
  console.log(JSON.stringify({ ...stats, picture: pictures[0].stats, peakBytes: 1024 * process.resourceUsage().maxRSS }));`;

const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;

async function measure(
  triangles: number,
  job: Omit<Job, 'scene'>,
  options: Omit<RenderOptions, 'output'>,
): Promise<Measured> {
  const folder = mkdtempSync(join(tmpdir(), 'splitray-bench-'));
  try {
    const scene = join(folder, 'terrain.glb');
    await writeTerrain(scene, triangles);
    const call = [
      { ...job, scene, samples: 1, denoise: false, ground: 'none' },
      { ...options, output: join(folder, 'out.jpg') },
    ];
    const library = new URL('../dist/index.js', import.meta.url).href;
    const args = ['--input-type=module', '-e', CHILD, library, JSON.stringify(call)];
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function largeScenes(device: 'gpu' | 'cpu'): Promise<void> {
  for (const millions of [1, 2, 5, 10]) {
    const { seconds, scene, peakBytes } = await measure(millions * 1e6, { width: 256, height: 256 }, { device });
    const perTriangle = (scene.bytes.geometry + scene.bytes.bvh) / scene.triangles;
    const time = `load ${seconds.load.toFixed(1)} s, build ${seconds.build.toFixed(1)} s`;
    console.log(
      `${millions} million triangles: ${time}, ${mebibytes(peakBytes)} on the host, ${perTriangle.toFixed(0)} bytes a triangle on the device`,
    );
  }
}

export async function largePicture(device: 'gpu' | 'cpu'): Promise<void> {
  const { seconds, picture, peakBytes } = await measure(
    1e4,
    { width: 16_384, height: 16_384 },
    { device, memoryBytes: 2 ** 29 },
  );
  const time = `trace ${seconds.trace.toFixed(1)} s, write ${seconds.write.toFixed(1)} s`;
  console.log(
    `16384x16384: ${picture.tiles} tiles, ${mebibytes(picture.workingBytes)} of pool and film, ${mebibytes(peakBytes)} on the host, ${time}`,
  );
}
