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
const samples = Number(values.samples ?? 256);
const job: Job = {
  scene: positionals[0],
  bake: { map: 'irradiance', unwrap: true },
  environment: { color: [1, 1, 1] },
  lights: [{ type: 'sun', direction: [0.3, -1, 0.2], intensity: 5 }],
  width: Number(values.size ?? 2048),
  samples,
  maxBounces: 8,
  noiseThreshold: 0,
  clamp: 0,
  denoise: !values.noisy,
};

const folder = mkdtempSync(join(tmpdir(), 'splitray-'));
const bakeWith = (changes: Partial<Job>, output = join(folder, 'baked.glb')): ReturnType<typeof bake> =>
  bake(
    { ...job, ...changes },
    {
      output,
      device: values.device === 'cpu' || values.device === 'gpu' ? values.device : 'auto',
      threads: values.threads ? Number(values.threads) : undefined,
    },
  );

try {
  const { device, pictures } = await bakeWith({}, values.keep);
  const { unwrapSeconds, renderSeconds, finishSeconds, charts, filled, texelsPerUnit } = pictures[0].stats;
  // As in bake-cycles.py, the difference from one sample leaves out what does not grow with the samples.
  const first = Number((await bakeWith({ samples: 1, denoise: false })).pictures[0].stats.renderSeconds);
  const samplingSeconds = ((Number(renderSeconds) - first) * samples) / (samples - 1);
  const times = { unwrapSeconds, traceSeconds: renderSeconds, samplingSeconds, finishSeconds };
  console.log(device.name, { ...times, charts, filled, texelsPerUnit });
} finally {
  rmSync(folder, { recursive: true });
}
