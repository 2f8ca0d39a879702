// How much time does adaptive sampling save at equal error?
//   npx tsx bench/adaptive.ts job.json [width] [height] [threshold...]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Job, readJob, render } from '../src/api/index.ts';

const REFERENCE_SAMPLES = 512;
const EVEN_SAMPLES = [32, 128];
const MOST_SAMPLES = 1024;
const REPEATS = 3;

const [file, width = '320', height = '180', ...thresholds] = process.argv.slice(2);
const base: Job = { ...(await readJob(file)), width: Number(width), height: Number(height), denoise: false };
const folder = mkdtempSync(join(tmpdir(), 'splitray-'));

interface Run {
  /** After x / (1 + x). */
  values: Float32Array;
  cpuSeconds: number;
  samples: number;
}

async function run(fields: Partial<Job>): Promise<Run> {
  const output = join(folder, 'out.pfm');
  let start: NodeJS.CpuUsage | undefined;
  const onProgress = (): void => {
    start ??= process.cpuUsage();
  };
  const { pictures } = await render(
    { ...base, noiseThreshold: 0, ...fields },
    { output, device: 'cpu', threads: 1, onProgress },
  );
  const { user, system } = process.cpuUsage(start);
  const pixels = Number(width) * Number(height);
  const radiance = new Float32Array(new Uint8Array(readFileSync(output).subarray(-12 * pixels)).buffer);
  const samples = Number(pictures[0].stats.paths) / pixels;
  return { values: radiance.map((x) => x / (1 + x)), cpuSeconds: (user + system) / 1e6, samples };
}

const [first, second] = [
  await run({ samples: REFERENCE_SAMPLES, seed: 101 }),
  await run({ samples: REFERENCE_SAMPLES, seed: 102 }),
];

/** The two references' own noise is independent, and so cancels in the product. */
const squaredError = ({ values }: Run): number =>
  values.reduce((sum, x, at) => sum + (x - first.values[at]) * (x - second.values[at]), 0) / values.length;

function describe(result: Run): string {
  const error = Math.sqrt(squaredError(result)).toFixed(5);
  return `${result.samples.toFixed(1)} samples, ${result.cpuSeconds.toFixed(2)} s, RMS error ${error}`;
}

// Even sampling's count as a power of its error, through two runs.
const [few, many] = [await run({ samples: EVEN_SAMPLES[0] }), await run({ samples: EVEN_SAMPLES[1] })];
const power = Math.log(many.samples / few.samples) / Math.log(squaredError(many) / squaredError(few));
const effort = (from: Run, to: Run): number => (squaredError(to) / squaredError(from)) ** power;
const fastest = (runs: Run[]): Run => runs.reduce((a, b) => (a.cpuSeconds < b.cpuSeconds ? a : b));

for (const noiseThreshold of (thresholds.length > 0 ? thresholds : [0.01, 0.005]).map(Number)) {
  const [adaptiveRuns, evenRuns]: Run[][] = [[], []];
  // They take turns, so that a machine whose speed drifts treats them alike.
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    adaptiveRuns.push(await run({ samples: MOST_SAMPLES, noiseThreshold }));
    evenRuns.push(await run({ samples: 8 * Math.ceil((many.samples * effort(many, adaptiveRuns[0])) / 8) }));
  }
  const [adaptive, even] = [fastest(adaptiveRuns), fastest(evenRuns)];
  const share = adaptive.cpuSeconds / (even.cpuSeconds * effort(even, adaptive));
  console.log(`threshold ${noiseThreshold}: ${Math.round(100 * share)}% of even sampling's time at equal error`);
  console.log(`  adaptive: ${describe(adaptive)}\n  even: ${describe(even)}`);
}
rmSync(folder, { recursive: true });
