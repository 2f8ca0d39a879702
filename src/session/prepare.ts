import { readAssetFile } from '../formats/disk.ts';
import type { Job } from '../job/job.ts';
import { checkSize, type Output, type PictureFiles, pictureFiles } from '../job/outputs.ts';
import { readTransforms } from '../job/transforms.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { checkWritable, readBytes, resolvePath, sha256Hex } from '../platform/index.ts';
import type { RadianceMap } from '../scene/scene.ts';
import { dressedModel } from '../stage/dressed.ts';
import { type Plan, planJob, type Sources } from '../stage/plan.ts';
import type { Checkpointer } from './checkpointer.ts';
import type { RenderOptions } from './types.ts';

/** A job that has been read and checked, and needs only a device. */
export interface Prepared {
  plan: Plan;
  /** One for each of the plan's shots. */
  files: PictureFiles[];
  transformsFile?: string;
  checkpointer?: Checkpointer;
}

export async function readMap(file: string, warn: Warn, limits: RenderOptions['limits']): Promise<RadianceMap> {
  const { readRadianceMap } = await import('../formats/environment.ts');
  return readRadianceMap(file, warn, limits);
}

async function readSources(
  job: Job,
  options: RenderOptions,
  warn: Warn,
  mapReader: typeof readMap,
  onFile?: (bytes: Uint8Array) => void,
): Promise<Sources> {
  const { allowMissing, allowNetwork, allowOutside, limits } = options;
  const [model, map, transforms] = await Promise.all([
    readAssetFile(job.scene, {
      warn,
      onFile,
      allowMissing,
      allowNetwork,
      allowOutside,
      limits,
      maxTextureSize: job.maxTextureSize,
      up: job.up,
      smooth: job.smooth,
    }).then((asset) => dressedModel(asset, warn)),
    job.environment?.file ? mapReader(job.environment.file, warn, limits) : undefined,
    typeof job.cameras === 'string' ? readTransforms(job.cameras, warn) : undefined,
  ]);
  for (const file of [job.environment?.file, job.cameras])
    if (typeof file === 'string') onFile?.(await readBytes(file));
  return { model, map, transforms };
}

function refuseOverwriting(job: Job, files: string[]): void {
  const inputs = [job.scene, job.environment?.file, job.cameras].filter((path) => typeof path === 'string');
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
  mapReader: typeof readMap = readMap,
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
  const plan = planJob(job, await readSources(job, options, warn, mapReader, onFile), warn);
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
