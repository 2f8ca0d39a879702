import type { Baker } from '../bake/baker.ts';
import type { ReadOptions } from '../formats/reader.ts';
import type { Job } from '../job/job.ts';
import { checkSize, type Output, type PictureFiles, pictureFiles } from '../job/outputs.ts';
import { prepareAhead } from '../pack/lights/known-maps.ts';
import { decodeAhead } from '../pack/textures.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { checkWritable, coreCount, guardFiles, sha256Hex } from '../platform/index.ts';
import { checkLimit } from '../scene/limits.ts';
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
  cocoFile?: string;
  checkpointer?: Checkpointer;
  baker?: Baker;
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

export const besidePictures = ({ folder }: Output, name: string): string => `${folder === '.' ? '' : folder}${name}`;

function checkClips(
  files: PictureFiles[],
  { size }: Plan,
  { pattern: file, format }: Output,
  options: RenderOptions,
): void {
  if (options.checkpoint !== undefined) {
    throw new InputError({
      file,
      problem: 'a clip cannot go on from a checkpoint',
      remedy: 'Write pictures, such as {frame}.png, or give no --checkpoint',
    });
  }
  // These are encoded from one picture that holds all their frames.
  const frames = files.length / new Set(files.map(({ color }) => color)).size;
  if (format !== 'mp4') checkLimit('picturePixels', frames * size.width * size.height, options.limits, { file });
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
  const transformsFile = options.transforms ?? (job.views ? besidePictures(output, 'transforms.json') : undefined);
  const cocoFile = options.coco;
  if (cocoFile && !job.labels)
    throw new InputError({
      file: cocoFile,
      problem: 'the job has no labels to put in it',
      remedy: 'Add --labels true',
    });
  const others = [transformsFile, cocoFile, options.checkpoint].filter((file) => file !== undefined);
  for (const file of others) await checkWritable(file);

  const inputDigests: string[] = [];
  const onFile = options.checkpoint ? (bytes: Uint8Array): void => void inputDigests.push(sha256Hex(bytes)) : undefined;
  const map: FileAccess['map'] = async (...given) => {
    const read = await access.map(...given);
    prepareAhead(read, options.threads ?? coreCount());
    return read;
  };
  const planner = new Planner(
    shelfFor(job, { ...access, map, onMaterials: decodeAhead }, { ...options, warn, onFile }),
  );
  const planned = await planner.plan(job);
  const baker =
    job.bake && (await (await import('../bake/baker.ts')).planBake(job, planned, { planner, access, output }));
  const plan = baker?.plan ?? planned;
  checkSize(plan.size, output, options.limits);
  const files = pictureFiles(
    output,
    plan.shots.map(({ naming }) => naming),
    job,
  );
  if (files[0].isFrame) checkClips(files, plan, output, options);
  await checkTargets(output, files, { transformsFile, coco: cocoFile, checkpoint: options.checkpoint });
  const { checkpoint: file, checkpointIntervalSeconds: intervalSeconds } = options;
  if (file === undefined) return { plan, files, transformsFile, cocoFile, baker };
  const { Checkpointer } = await import('./checkpointer.ts');
  const checkpointer = await Checkpointer.open({ file, intervalSeconds, job, output, plan, inputDigests }, warn);
  return { plan, files, transformsFile, cocoFile, checkpointer, baker };
}
