// Races Blender's Cycles on generated scenes. Both run as whole processes on one job; docs/performance.md has the method.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Job } from '../src/api/index.ts';
import { readRadianceMap } from '../src/formats/environment.ts';
import type { RadianceMap } from '../src/scene/scene.ts';
import { RACE_SCENES } from './race-scenes.ts';

export interface RaceOptions {
  blender?: string;
  scene?: string[];
  size?: string;
  samples?: string;
  seconds?: string;
}

/** Renders a job to `output`. */
interface Runner {
  output: string;
  command(jobFile: string, output: string): string[];
}

interface Result {
  firstSeconds: number;
  pathsPerSecond: number;
  variance: number;
  picture: RadianceMap;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const mean = (values: ArrayLike<number>): number => Float64Array.from(values).reduce((a, b) => a + b) / values.length;

const PLAIN_TRACING: Partial<Job> = {
  maxBounces: 8,
  filter: 'box',
  clamp: 0,
  noiseThreshold: 0,
  denoise: false,
  ground: 'none',
  backfaces: 'show',
  bitDepth: 32,
};
/** How far the pictures may differ in a typical part before the race is void. */
const MOST_DISAGREEMENT = 0.06;

/** Of one picture, from two seeds. It is relative to brightness, and leaves out the worst thousandth. */
function varianceOf(first: Float32Array, second: Float32Array): number {
  const dark = 0.1 * mean(first);
  const squares = first.map((a, at) => (a - second[at]) ** 2 / (((a + second[at]) / 2) ** 2 + dark ** 2)).sort();
  return mean(squares.subarray(0, Math.ceil(0.999 * squares.length))) / 2;
}

/** The mean relative difference over a grid of 4 by 4. */
function disagreement(...pictures: RadianceMap[]): number {
  const [ours, theirs] = pictures.map(({ width, height, rgb }) => {
    const sums = new Float64Array(16);
    for (const [at, value] of rgb.entries()) {
      const [x, y] = [(at / 3) % width, Math.floor(at / 3 / width)];
      sums[Math.floor((4 * x) / width) + 4 * Math.floor((4 * y) / height)] += value;
    }
    return sums;
  });
  return mean(ours.map((sum, cell) => Math.abs(sum / theirs[cell] - 1)));
}

async function measure(runner: Runner, job: Job, samples: number, leastSeconds: number): Promise<Result> {
  const jobFile = `${runner.output}.json`;
  const secondsFor = (count: number, seed: number): number => {
    writeFileSync(jobFile, JSON.stringify({ ...job, samples: count, seed }));
    rmSync(runner.output, { force: true });
    const [program, ...args] = runner.command(jobFile, runner.output);
    const start = performance.now();
    execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
    return (performance.now() - start) / 1000;
  };
  const firstSeconds = Math.min(secondsFor(1, 0), secondsFor(1, 0));
  secondsFor(samples, 1);
  const other = await readRadianceMap(runner.output);
  let [timed, seconds] = [samples, secondsFor(samples, 2) - firstSeconds];
  const picture = await readRadianceMap(runner.output);
  while (seconds < leastSeconds) {
    timed *= 4;
    seconds = secondsFor(timed, 1) - firstSeconds;
  }
  const pathsPerSecond = (picture.width * picture.height * (timed - 1)) / seconds;
  return { firstSeconds, pathsPerSecond, variance: varianceOf(picture.rgb, other.rgb), picture };
}

export async function raceCycles(device: 'gpu' | 'cpu', options: RaceOptions): Promise<void> {
  const { blender = 'blender', scene: names = Object.keys(RACE_SCENES), seconds = '4' } = options;
  const { size = device === 'gpu' ? '1280x720' : '320x180', samples = device === 'gpu' ? '1024' : '128' } = options;
  const unknown = names.find((name) => !(name in RACE_SCENES));
  if (unknown) throw new Error(`${unknown} is not one of ${Object.keys(RACE_SCENES).join(', ')}`);
  const version = spawnSync(blender, ['--version'], { encoding: 'utf8' });
  if (version.status !== 0)
    return console.log(`"${blender}" did not start. Install Blender, or name it with --blender.`);
  console.log(`against ${version.stdout.split('\n')[0]}; above 1, splitray leads`);

  const [width, height = width] = size.split('x').map(Number);
  const folder = mkdtempSync(join(tmpdir(), 'splitray-race-'));
  const splitray: Runner = {
    output: join(folder, 'splitray.exr'),
    command: (job, output) => [
      process.execPath,
      here('../dist/cli.js'),
      'render',
      job,
      '-o',
      output,
      '--device',
      device,
    ],
  };
  const script = ['--background', '--factory-startup', '--python-exit-code', '1', '--python', here('./race-cycles.py')];
  const cycles: Runner = {
    output: join(folder, 'cycles.exr'),
    command: (job, output) => [blender, ...script, '--', job, output, device],
  };
  try {
    for (const name of names) {
      const job = { ...(await RACE_SCENES[name](folder)), ...PLAIN_TRACING, width, height };
      const ours = await measure(splitray, job, Number(samples), Number(seconds));
      const theirs = await measure(cycles, job, Number(samples), Number(seconds));
      const speed = ours.pathsPerSecond / theirs.pathsPerSecond;
      const apart = disagreement(ours.picture, theirs.picture);
      const figures = [
        `first ${(theirs.firstSeconds / ours.firstSeconds).toFixed(2)} (${ours.firstSeconds.toFixed(2)} s)`,
        `samples ${speed.toFixed(2)} (${(ours.pathsPerSecond / 1e6).toFixed(2)} million paths/s)`,
        `quality ${((speed * theirs.variance) / ours.variance).toFixed(2)}`,
        `pictures ${(100 * apart).toFixed(1)}% apart${apart <= MOST_DISAGREEMENT ? '' : ', so this does not count'}`,
      ];
      console.log(`${name}: ${figures.join(', ')}`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
