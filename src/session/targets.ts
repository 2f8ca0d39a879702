// Every file that a job writes, checked before the first is.
import type { Output, PictureFiles } from '../job/outputs.ts';
import { checkWritable, refuseOverwriting, type Target } from '../platform/index.ts';
import { cocoTarget, labelsTarget } from './label-files.ts';

const IDS_MARK = /^\{\n {2}"(objectId|materialId)": \{/;
const TRANSFORMS_MARK = /"file_path": .*?"time": .*?"transform_matrix": .*?"world_to_camera": /s;

function pictureTargets({ color, passes, ids, labels, mask }: PictureFiles): Target[] {
  const sides = [ids && { file: ids, mark: IDS_MARK }, labels && labelsTarget(labels), mask];
  return [color, ...Object.values(passes), ...sides.flatMap((side) => side || [])];
}

/** A clip counts once. */
export const targetsOf = (pictures: PictureFiles[]): Target[] =>
  [...new Map(pictures.map((files) => [files.color, files])).values()].flatMap(pictureTargets);

export const fileOf = (target: Target): string => (typeof target === 'string' ? target : target.file);

/** Call it under `guardFiles`, once the job's files have been read. */
export async function checkTargets(
  output: Output,
  pictures: PictureFiles[],
  { transformsFile, coco, checkpoint }: { transformsFile?: string; coco?: string; checkpoint?: string },
): Promise<void> {
  const targets = targetsOf(pictures);
  for (const file of targets.map(fileOf)) if (file !== output.pattern) await checkWritable(file, output.folder);
  if (transformsFile) targets.push({ file: transformsFile, mark: TRANSFORMS_MARK });
  if (coco) targets.push(cocoTarget(coco));
  // It is read before it is written, which refuses any other kind of file.
  if (checkpoint) targets.push(checkpoint);
  await refuseOverwriting(targets);
}
