import type { ReadOptions } from '../formats/reader.ts';
import type { Job } from '../job/job.ts';
import { checkSize, type Output, type PictureFiles, pictureFiles } from '../job/outputs.ts';
import type { Warn } from '../platform/errors.ts';
import { checkWritable, guardFiles, sha256Hex } from '../platform/index.ts';
import type { Plan } from '../stage/plan.ts';
import { Planner } from '../stage/planner.ts';
import { type FileAccess, Shelf } from '../stage/shelf.ts';
import type { Checkpointer } from './checkpointer.ts';
import { DISK } from './disk.ts';
import { checkTargets } from './targets.ts';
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

/** Everything that can be refused is refused here. */
export function prepareJob(
  job: Job,
  output: Output,
  options: RenderOptions,
  warn: Warn,
  access: FileAccess = DISK,
): Promise<Prepared> {
  return guardFiles(() => prepare(job, output, options, warn, access));
}

async function prepare(
  job: Job,
  output: Output,
  options: RenderOptions,
  warn: Warn,
  access: FileAccess,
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
  await checkTargets(output, files, { transformsFile, checkpoint: options.checkpoint });
  const { checkpoint: file, checkpointIntervalSeconds: intervalSeconds } = options;
  if (file === undefined) return { plan, files, transformsFile };
  const { Checkpointer } = await import('./checkpointer.ts');
  const checkpointer = await Checkpointer.open({ file, intervalSeconds, job, output, plan, inputDigests }, warn);
  return { plan, files, transformsFile, checkpointer };
}
