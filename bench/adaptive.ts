// How much time does adaptive sampling save at equal error?
//   npx tsx bench/adaptive.ts job.json [--device gpu|cpu] [--size 640x360] [--reference 512] [threshold...]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Job, readJob, render } from '../src/api/index.ts';

const EVEN_SAMPLES = [32, 128];
const MOST_SAMPLES = 1024;
const REPEATS = 3;

const { values: options, positionals } = parseArgs({
  options: {
    device: { type: 'string' },
    size: { type: 'string', default: '640x360' },
    reference: { type: 'string', default: '512' },
  },
  allowPositionals: true,
});
const [file, ...thresholds] = positionals;
const [width, height] = options.size.split('x').map(Number);
const device = options.device === 'gpu' ? 'gpu' : 'cpu';
const base: Job = { ...(await readJob(file)), width, height, denoise: false };
const folder = mkdtempSync(join(tmpdir(), 'splitray-'));

interface Run {
  /** After x / (1 + x). */
  values: Float32Array;
  seconds: number;
  samples: number;
}

async function run(fields: Partial<Job>): Promise<Run> {
  const output = join(folder, 'out.pfm');
  const { pictures } = await render({ ...base, noiseThreshold: 0, ...fields }, { output, device });
  const { paths, renderSeconds } = pictures[0].stats;
  const pixels = width * height;
  const radiance = new Float32Array(new Uint8Array(readFileSync(output).subarray(-12 * pixels)).buffer);
  return { values: radiance.map((x) => x / (1 + x)), seconds: Number(renderSeconds), samples: Number(paths) / pixels };
}

const [first, second] = [
  await run({ samples: Number(options.reference), seed: 101 }),
  await run({ samples: Number(options.reference), seed: 102 }),
];

/** The two references' own noise is independent, and so cancels in the product. */
const squaredError = ({ values }: Run): number =>
  values.reduce((sum, x, at) => sum + (x - first.values[at]) * (x - second.values[at]), 0) / values.length;

function describe(result: Run): string {
  const error = Math.sqrt(squaredError(result)).toFixed(5);
  return `${result.samples.toFixed(1)} samples, ${result.seconds.toFixed(3)} s, RMS error ${error}`;
}

// Even sampling's count as a power of its error, through two runs.
const [few, many] = [await run({ samples: EVEN_SAMPLES[0] }), await run({ samples: EVEN_SAMPLES[1] })];
const power = Math.log(many.samples / few.samples) / Math.log(squaredError(many) / squaredError(few));
const effort = (from: Run, to: Run): number => (squaredError(to) / squaredError(from)) ** power;
const fastest = (runs: Run[]): Run => runs.reduce((a, b) => (a.seconds < b.seconds ? a : b));

for (const noiseThreshold of (thresholds.length > 0 ? thresholds : [0.01, 0.005]).map(Number)) {
  const [adaptiveRuns, evenRuns]: Run[][] = [[], []];
  // They take turns, so that a machine whose speed drifts treats them alike.
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    adaptiveRuns.push(await run({ samples: MOST_SAMPLES, noiseThreshold }));
    evenRuns.push(await run({ samples: 8 * Math.ceil((many.samples * effort(many, adaptiveRuns[0])) / 8) }));
  }
  const [adaptive, even] = [fastest(adaptiveRuns), fastest(evenRuns)];
  const share = adaptive.seconds / (even.seconds * effort(even, adaptive));
  console.log(`threshold ${noiseThreshold}: ${Math.round(100 * share)}% of even sampling's time at equal error`);
  console.log(`  adaptive: ${describe(adaptive)}\n  even: ${describe(even)}`);
}
rmSync(folder, { recursive: true });
