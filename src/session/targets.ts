// Every file that a job writes, checked before the first is.
import type { Output, PictureFiles } from '../job/outputs.ts';
import { checkWritable, refuseOverwriting, type Target } from '../platform/index.ts';

const IDS_MARK = /^\{\n {2}"(objectId|materialId)": \{/;
const TRANSFORMS_MARK = /"file_path": .*?"time": .*?"transform_matrix": .*?"world_to_camera": /s;

export function pictureTargets({ color, passes, ids }: PictureFiles): Target[] {
  return [color, ...Object.values(passes), ...(ids ? [{ file: ids, mark: IDS_MARK }] : [])];
}

export const fileOf = (target: Target): string => (typeof target === 'string' ? target : target.file);

/** Call it under `guardFiles`, once the job's files have been read. */
export async function checkTargets(
  output: Output,
  pictures: PictureFiles[],
  { transformsFile, checkpoint }: { transformsFile?: string; checkpoint?: string },
): Promise<void> {
  const targets = pictures.flatMap(pictureTargets);
  for (const file of targets.map(fileOf)) if (file !== output.pattern) await checkWritable(file, output.folder);
  if (transformsFile) targets.push({ file: transformsFile, mark: TRANSFORMS_MARK });
  // It is read before it is written, which refuses any other kind of file.
  if (checkpoint) targets.push(checkpoint);
  await refuseOverwriting(targets);
}
