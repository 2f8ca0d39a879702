import { readModel } from '../formats/model.ts';
import type { Job } from '../job/job.ts';
import { checkSize, fileNames, type Output } from '../job/outputs.ts';
import { type Plan, planJob, type Sources } from '../job/plan.ts';
import { readTransforms } from '../job/transforms.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { checkWritable, resolvePath } from '../platform/index.ts';
import type { RadianceMap } from '../scene/scene.ts';
import type { RenderOptions } from './types.ts';

/** A job that has been read and checked, and needs only a device. */
export interface Prepared {
  plan: Plan;
  /** One for each of the plan's shots. */
  files: string[];
  transformsFile?: string;
}

async function readMap(file: string, warn: Warn): Promise<RadianceMap> {
  const { readRadianceMap } = await import('../formats/environment.ts');
  return readRadianceMap(file, warn);
}

async function readSources(job: Job, options: RenderOptions, warn: Warn): Promise<Sources> {
  const { allowMissing, allowNetwork, allowOutside } = options;
  const [model, map, transforms] = await Promise.all([
    readModel(job.scene, { warn, allowMissing, allowNetwork, allowOutside, maxTextureSize: job.maxTextureSize }),
    job.environment?.file ? readMap(job.environment.file, warn) : undefined,
    typeof job.cameras === 'string' ? readTransforms(job.cameras, warn) : undefined,
  ]);
  return { model, map, transforms };
}

function refuseOverwritingInputs(job: Job, files: string[]): void {
  const inputs = [job.scene, job.environment?.file, job.cameras].filter((path) => typeof path === 'string');
  const read = new Set(inputs.map((path) => resolvePath(path)));
  const file = files.find((path) => read.has(resolvePath(path)));
  if (file) throw new InputError({ file, problem: 'the job reads it', remedy: 'Write to another name' });
}

/** Everything that can be refused is refused here. */
export async function prepareJob(job: Job, output: Output, options: RenderOptions, warn: Warn): Promise<Prepared> {
  // What needs no model is refused without waiting for one.
  checkSize({ width: job.width ?? 1, height: job.height ?? 1 }, output);
  await checkWritable(output.pattern, output.folder);
  const besidePictures = `${output.folder === '.' ? '' : output.folder}transforms.json`;
  const transformsFile = options.transforms ?? (job.views ? besidePictures : undefined);
  if (transformsFile) await checkWritable(transformsFile);

  const plan = planJob(job, await readSources(job, options, warn), warn);
  checkSize(plan.size, output);
  const files = fileNames(
    output,
    plan.shots.map(({ labels }) => labels),
  );
  refuseOverwritingInputs(job, transformsFile ? [...files, transformsFile] : files);
  for (const file of files) if (file !== output.pattern) await checkWritable(file, output.folder);
  return { plan, files, transformsFile };
}
