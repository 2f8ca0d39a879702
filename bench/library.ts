// node --expose-gc --import tsx bench/library.ts [--device gpu|cpu] [--rounds 200] [memory] [abort]
// Whether the built library gives back its memory, and how soon it stops.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { PictureSettings, Renderer } from '../src/api/index.ts';
import { writeTerrain } from './scenes.ts';

const library: typeof import('../src/api/index.ts') = await import(new URL('../dist/index.js', import.meta.url).href);
const { values, positionals } = parseArgs({
  options: { device: { type: 'string' }, rounds: { type: 'string', default: '200' } },
  allowPositionals: true,
});
const device = values.device === 'gpu' || values.device === 'cpu' ? values.device : 'auto';
const STILL_LIFE = 'examples/still-life.glb';

async function memoryInUse(): Promise<string> {
  // Ended threads and native objects go some time after the collection that finds them.
  for (let pass = 0; pass < 3; pass++) await sleep(100).then(() => globalThis.gc?.());
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  const parts = Object.entries({ resident: rss, heap: heapUsed, arrays: arrayBuffers });
  return parts.map(([name, bytes]) => `${name} ${(bytes / 2 ** 20).toFixed(1)} MiB`).join(', ');
}

async function memory(): Promise<void> {
  const rounds = Number(values.rounds);
  const loadAndRender = async (renderer: Renderer): Promise<void> => {
    await renderer.load(STILL_LIFE);
    await renderer.render({ width: 32, samples: 2 });
  };
  const repeat = async (title: string, round: () => Promise<void>): Promise<void> => {
    for (let count = 1; count <= rounds; count++) {
      await round();
      if (count === 10 || count % 50 === 0) console.log(`${title}, round ${count}: ${await memoryInUse()}`);
    }
  };
  await repeat('open, load, render, dispose', async () => {
    const renderer = await library.createRenderer({ device });
    await loadAndRender(renderer).finally(() => renderer.dispose());
  });
  const kept = await library.createRenderer({ device });
  await repeat('load and render in one renderer', () => loadAndRender(kept)).finally(() => kept.dispose());
}

/** `start` gives a promise for the work, once the phase in question has begun. The device is idle after `settle`. */
async function timeAborts(
  phase: string,
  start: (signal: AbortSignal) => Promise<{ work: Promise<unknown>; settle(): Promise<unknown> }>,
): Promise<void> {
  const times: number[] = [];
  for (const delay of [15, 40, 110, 230, 370]) {
    const controller = new AbortController();
    const { work, settle } = await start(controller.signal);
    const wasCut = work.then(
      () => false,
      () => true,
    );
    // From when the abort was due, so that a busy main thread counts.
    const due = performance.now() + delay;
    await sleep(delay);
    controller.abort();
    if (await wasCut) times.push((await settle().then(() => performance.now())) - due);
  }
  console.log(`${phase}: idle after ${times.map((time) => time.toFixed(0)).join(', ')} ms`);
}

async function abort(): Promise<void> {
  const renderer = await library.createRenderer({ device });
  await renderer.load(STILL_LIFE);
  await renderer.render({ width: 256, samples: 4 });
  // Calls take turns, so an empty edit ends when all work before it has.
  const settle = (): Promise<void> => renderer.edit({});
  const endless: PictureSettings = { width: 1024, samples: 2 ** 20, noiseThreshold: 0 };
  await timeAborts('tracing', async (signal) => ({ work: renderer.render(endless, { signal }), settle }));
  await timeAborts('denoising', async (signal) => {
    const frames = renderer.frames({ width: 1024, samples: 1 }, { signal })[Symbol.asyncIterator]();
    await frames.next();
    const work = frames.next();
    work.catch(() => {});
    // The guides come first.
    if (renderer.device.kind === 'cpu') await sleep(1000);
    return { work, settle };
  });
  await renderer.dispose();

  const folder = mkdtempSync(join(tmpdir(), 'splitray-bench-'));
  await writeTerrain(join(folder, 'terrain.glb'), 1e6);
  await timeAborts('building a million triangles, with dispose', async (signal) => {
    const builder = await library.createRenderer({ device });
    await builder.load(join(folder, 'terrain.glb'));
    return { work: builder.render(endless, { signal }), settle: () => builder.dispose() };
  });
  rmSync(folder, { recursive: true });
}

const benchmarks: Record<string, () => Promise<void>> = { memory, abort };
for (const name of positionals.length > 0 ? positionals : Object.keys(benchmarks)) await benchmarks[name]();
