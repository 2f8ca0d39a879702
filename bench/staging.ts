// Do colourways cost more than views, and is a file that is named many times stored once?
//   npm run build && npx tsx bench/staging.ts [model] [--device gpu|cpu] [--size 128]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Job, JobObject, RenderResult } from '../src/api/index.ts';

const PICTURES = 20;
const OBJECTS = 10_000;
const REPEATS = 5;

const { render }: typeof import('../src/api/index.ts') = await import(
  new URL('../dist/index.js', import.meta.url).href
);
const { values, positionals } = parseArgs({
  options: { device: { type: 'string' }, size: { type: 'string', default: '128' } },
  allowPositionals: true,
});
const [scene = 'examples/still-life.glb'] = positionals;
const folder = mkdtempSync(join(tmpdir(), 'splitray-'));

async function timed(job: Job): Promise<{ seconds: number; result: RenderResult }> {
  const start = performance.now();
  const options = {
    output: join(folder, '{variant}{view}.png'),
    device: values.device === 'gpu' ? 'gpu' : 'cpu',
  } as const;
  const result = await render({ width: Number(values.size), height: Number(values.size), ...job }, options);
  return { seconds: (performance.now() - start) / 1000, result };
}

const tintOf = (at: number): [number, number, number] => [
  0.1 + (0.7 * at) / PICTURES,
  0.3,
  0.8 - (0.7 * at) / PICTURES,
];
const numbers = [...Array(PICTURES).keys()];
const jobs: Record<string, Job> = {
  // Nearly one view, so that both jobs trace the same pixels.
  views: {
    scene,
    cameras: numbers.map((at) => ({ fov: 30 + at / 100 })),
    materials: { '*': { tint: tintOf(PICTURES / 2) } },
  },
  colourways: {
    scene,
    variants: Object.fromEntries(numbers.map((at) => [`c${at}`, { materials: { '*': { tint: tintOf(at) } } }])),
  },
};
const best: Record<string, number> = { views: Infinity, colourways: Infinity };
for (let repeat = 0; repeat < REPEATS; repeat++) {
  for (const [name, job] of Object.entries(jobs)) best[name] = Math.min(best[name], (await timed(job)).seconds);
}
console.log(
  `${PICTURES} views ${best.views.toFixed(2)} s, colourways ${best.colourways.toFixed(2)} s: ${(best.colourways / best.views).toFixed(2)} times`,
);

for (const count of [1, OBJECTS]) {
  const objects = Array.from(
    { length: count },
    (_, at): JobObject => ({ scene, size: 1, position: [at % 100, 0, Math.floor(at / 100)] }),
  );
  const { seconds, result } = await timed({ objects, samples: 1, denoise: false });
  const { triangles, bytes } = result.stats.scene as { triangles: number; bytes: Record<string, number> };
  const megabytes = Object.values(bytes).reduce((sum, part) => sum + part) / 1e6;
  console.log(
    `${count} objects: ${triangles} triangles stored, ${megabytes.toFixed(1)} MB on the device, ${seconds.toFixed(2)} s`,
  );
}
rmSync(folder, { recursive: true });
