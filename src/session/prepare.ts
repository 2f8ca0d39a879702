import type { ReadOptions } from '../formats/reader.ts';
import { jobFiles } from '../job/files.ts';
import type { Job } from '../job/job.ts';
import { checkSize, type Output, type PictureFiles, pictureFiles } from '../job/outputs.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { checkWritable, resolvePath, sha256Hex } from '../platform/index.ts';
import type { Plan } from '../stage/plan.ts';
import { Planner } from '../stage/planner.ts';
import { type FileAccess, Shelf } from '../stage/shelf.ts';
import type { Checkpointer } from './checkpointer.ts';
import { DISK } from './disk.ts';
import type { RenderOptions } from './types.ts';

/** A job that has been read and checked, and needs only a device. */
export interface Prepared {
  plan: Plan;
  /** One for each of the plan's shots. */
  files: PictureFiles[];
  transformsFile?: string;
  checkpointer?: Checkpointer;
}

type Permissions = Pick<ReadOptions, 'warn' | 'onFile' | 'allowMissing' | 'allowNetwork' | 'allowOutside' | 'limits'>;

export function shelfFor({ maxTextureSize, up, smooth }: Job, access: FileAccess, permissions: Permissions): Shelf {
  const { warn, onFile, allowMissing, allowNetwork, allowOutside, limits } = permissions;
  return new Shelf(access, {
    warn,
    onFile,
    allowMissing,
    allowNetwork,
    allowOutside,
    limits,
    maxTextureSize,
    up,
    smooth,
  });
}

function refuseOverwriting(job: Job, files: string[]): void {
  const inputs = jobFiles(job).map(({ path }) => path);
  const read = new Set(inputs.map((path) => resolvePath(path)));
  const written = new Set<string>();
  for (const file of files) {
    const path = resolvePath(file);
    const problem = read.has(path) ? 'the job reads it' : written.has(path) && 'two outputs would be written to it';
    if (problem) throw new InputError({ file, problem, remedy: 'Write to another name' });
    written.add(path);
  }
}

/** Everything that can be refused is refused here. */
export async function prepareJob(
  job: Job,
  output: Output,
  options: RenderOptions,
  warn: Warn,
  access: FileAccess = DISK,
): Promise<Prepared> {
  // What needs no model is refused without waiting for one.
  checkSize({ width: job.width ?? 1, height: job.height ?? 1 }, output, options.limits);
  await checkWritable(output.pattern, output.folder);
  const besidePictures = `${output.folder === '.' ? '' : output.folder}transforms.json`;
  const transformsFile = options.transforms ?? (job.views ? besidePictures : undefined);
  const others = [transformsFile, options.checkpoint].filter((file) => file !== undefined);
  for (const file of others) await checkWritable(file);

  const inputDigests: string[] = [];
  const onFile = options.checkpoint ? (bytes: Uint8Array): void => void inputDigests.push(sha256Hex(bytes)) : undefined;
  const plan = await new Planner(shelfFor(job, access, { ...options, warn, onFile })).plan(job);
  checkSize(plan.size, output, options.limits);
  const files = pictureFiles(
    output,
    plan.shots.map(({ labels }) => labels),
  );
  const written = files.flatMap(({ color, passes, ids }) => [color, ...Object.values(passes), ...(ids ? [ids] : [])]);
  refuseOverwriting(job, [...written, ...others]);
  for (const file of written) if (file !== output.pattern) await checkWritable(file, output.folder);
  const { checkpoint: file, checkpointIntervalSeconds: intervalSeconds } = options;
  if (file === undefined) return { plan, files, transformsFile };
  const { Checkpointer } = await import('./checkpointer.ts');
  const checkpointer = await Checkpointer.open({ file, intervalSeconds, job, output, plan, inputDigests }, warn);
  return { plan, files, transformsFile, checkpointer };
}
