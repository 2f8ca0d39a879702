// What makes a checkpoint a job's own. Checkpoints outlive releases, so no digest here may ever change.
import type { CheckpointHeader } from '../formats/checkpoint.ts';
import { isLinear } from '../formats/images/raster.ts';
import { mapJobFiles } from '../job/files.ts';
import type { Job } from '../job/job.ts';
import type { Output } from '../job/outputs.ts';
import { basename, sha256Hex } from '../platform/index.ts';
import type { Plan } from '../stage/plan.ts';

/** Fields that change only how long the film is exposed, or what is made of it. */
const AFTER_THE_FILM: (keyof Job)[] = [
  'samples',
  'timeLimit',
  'denoise',
  'passes',
  'toneMap',
  'bitDepth',
  'quality',
  'labels',
  'backplate',
  'whiteBalance',
];

export type Identity = Pick<CheckpointHeader, 'inputs' | 'settings' | 'outputs'>;

export interface Identified {
  job: Job;
  output: Output;
  plan: Pick<Plan, 'size' | 'fileSettings' | 'backplate'>;
  /** Of every file that was read. */
  inputDigests: string[];
}

/** The same whatever the order of the keys. */
export function digestOf(value: object): string {
  const sorted = (_: string, inner: unknown): unknown =>
    inner?.constructor === Object
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  return sha256Hex(JSON.stringify(value, sorted));
}

/** These numbers only stand for "not given". They were once the defaults, and must not follow them. */
function samplingAsGiven({ job, output, plan: { fileSettings: file = {} } }: Identified): object {
  const isDisplayed = !isLinear(output.encoding);
  const isAdaptive = job.noiseThreshold === undefined ? isDisplayed : job.noiseThreshold > 0;
  return {
    samples: job.samples ?? (job.timeLimit ? 65_536 : (file.samples ?? 64)),
    seed: job.seed ?? 0,
    maxBounces: job.maxBounces ?? file.maxBounces ?? 12,
    filter: job.filter ?? file.filter ?? 'gaussian',
    filterDeviation: job.filter ? undefined : file.filterDeviation,
    clamp: job.clamp ?? (isDisplayed ? 10 : 0),
    noiseThreshold: isAdaptive ? job.noiseThreshold : 0,
    // Only adaptive sampling lets it reach the film.
    whiteRadiance: isAdaptive && isDisplayed ? 1 : undefined,
    timeLimitSeconds: job.timeLimit,
  };
}

/** Files count by their contents and not by their paths, so that a job may move. */
function withoutPaths(job: Job): object {
  return {
    // The digests of the files are in no order, so their names tell which goes where.
    ...mapJobFiles(job, (path) => basename(path)),
    ...{ $schema: undefined, version: undefined, scene: undefined },
    // The film behind a backplate is that of a transparent picture.
    background: job.backplate ? 'transparent' : job.background,
    environment: job.environment && { ...job.environment, file: undefined },
    cameras: Array.isArray(job.cameras) ? job.cameras : undefined,
  };
}

export function identityOf(request: Identified): Identity {
  const { width, height } = request.plan.size;
  const { backplate } = request.plan;
  const { pattern, folder, format, encoding, passes } = request.output;
  const pathless = { ...withoutPaths(request.job), width, height, ...samplingAsGiven(request) };
  const ignored = [...AFTER_THE_FILM, 'timeLimitSeconds'].map((name) => [name, undefined]);
  const output = { pattern, folder, format, encoding, passes, quality: request.job.quality ?? 92 };
  return {
    inputs: digestOf(request.inputDigests.toSorted()),
    settings: digestOf({ ...pathless, ...Object.fromEntries(ignored) }),
    outputs: digestOf({ pathless, output, backplate: backplate && sha256Hex(backplate.bytes) }),
  };
}
