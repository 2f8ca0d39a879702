// How much time does adaptive sampling save at equal error?
//   npx tsx bench/adaptive.ts job.json [width] [height] [threshold...]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Job, readJob, render } from '../src/api/index.ts';

const REFERENCE_SAMPLES = 512;
const EVEN_SAMPLES = [32, 128];
const MOST_SAMPLES = 1024;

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

function report(title: string, result: Run, note = ''): void {
  const error = Math.sqrt(squaredError(result)).toFixed(5);
  console.log(
    `${title}: ${result.samples.toFixed(1)} samples, ${result.cpuSeconds.toFixed(2)} s, RMS error ${error}${note}`,
  );
}

const even: Run[] = [];
for (const samples of EVEN_SAMPLES) even.push(await run({ samples }));
for (const result of even) report('even', result);
// Even sampling's time as a power of its error, through the two runs.
const [few, many] = even;
const power = Math.log(many.cpuSeconds / few.cpuSeconds) / Math.log(squaredError(many) / squaredError(few));
for (const noiseThreshold of (thresholds.length > 0 ? thresholds : [0.02, 0.01]).map(Number)) {
  const result = await run({ samples: MOST_SAMPLES, noiseThreshold });
  const evenSeconds = many.cpuSeconds * (squaredError(result) / squaredError(many)) ** power;
  report(
    `threshold ${noiseThreshold}`,
    result,
    `: ${Math.round((100 * result.cpuSeconds) / evenSeconds)}% of even sampling's time`,
  );
}
rmSync(folder, { recursive: true });
