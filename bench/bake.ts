// tsx bench/bake.ts sponza.glb [--size 2048] [--samples 256] [--device cpu] [--threads 1] [--keep unwrapped.glb]
// Times a light map's unwrapping, tracing and finishing apart. bake-cycles.py bakes the model that it keeps.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { bake, type Job } from '../src/api/index.ts';

const text = { type: 'string' } as const;
const options = {
  size: text,
  samples: text,
  device: text,
  threads: text,
  keep: text,
  noisy: { type: 'boolean' },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const job: Job = {
  scene: positionals[0],
  bake: { map: 'irradiance', unwrap: true },
  environment: { color: [1, 1, 1] },
  lights: [{ type: 'sun', direction: [0.3, -1, 0.2], intensity: 5 }],
  width: Number(values.size ?? 2048),
  samples: Number(values.samples ?? 256),
  maxBounces: 8,
  noiseThreshold: 0,
  clamp: 0,
  denoise: !values.noisy,
};

const folder = mkdtempSync(join(tmpdir(), 'splitray-'));
const { device, pictures } = await bake(job, {
  output: values.keep ?? join(folder, 'baked.glb'),
  device: values.device === 'cpu' || values.device === 'gpu' ? values.device : 'auto',
  threads: values.threads ? Number(values.threads) : undefined,
}).finally(() => rmSync(folder, { recursive: true }));
const { unwrapSeconds, renderSeconds, finishSeconds, charts, filled, texelsPerUnit } = pictures[0].stats;
console.log(device.name, {
  unwrapSeconds,
  traceSeconds: renderSeconds,
  finishSeconds,
  charts,
  filled,
  texelsPerUnit,
});
