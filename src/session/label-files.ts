// A picture's labels as files, and many pictures' as one COCO file.
import type { Label, PictureLabels } from '../finish/labels.ts';
import type { PictureFiles } from '../job/outputs.ts';
import { readJson } from '../job/read.ts';
import { encodeMask, pathBeside, pathFrom, type SideFile, writeAtomically } from '../platform/index.ts';
import type { Size } from '../scene/projection.ts';
import type { Drawn } from '../stage/random.ts';

interface LabelFile extends Size {
  /** Relative to this file. */
  picture: string;
  random?: Drawn;
  labels?: Label[];
}

export const labelsTarget = (file: string): SideFile => ({
  file,
  mark: /^\{"picture":.*"width":\d+,"height":\d+,"(random|labels)":/,
});
export const cocoTarget = (file: string): SideFile => ({
  file,
  mark: /^\{"info":\{"description":"Rendered by splitray"/,
});

export async function writeLabels(
  files: PictureFiles,
  { width, height }: Size,
  found?: PictureLabels,
  drawn?: Drawn,
): Promise<void> {
  const { labels: file, mask, color } = files;
  if (!file) return;
  if (mask && found) await writeAtomically(mask, await encodeMask(found.mask, width, height));
  const map = drawn?.light?.file;
  const random = map ? { ...drawn, light: { ...drawn.light, file: pathFrom(file, map) } } : drawn;
  const content: LabelFile = { picture: pathFrom(file, color), width, height, random, labels: found?.labels };
  await writeAtomically(file, `${JSON.stringify(content)}\n`);
}

/** It is gathered from the label files, since other runs and other machines may have written some of them. */
export async function writeCoco(file: string, labelFiles: string[]): Promise<void> {
  const images: string[] = [];
  const annotations: string[] = [];
  const categories = new Map<string, number>();
  for (const source of labelFiles) {
    const { picture, width, height, labels } = (await readJson(source)) as LabelFile;
    if (!labels) continue;
    const image = images.length + 1;
    images.push(JSON.stringify({ id: image, file_name: pathFrom(file, pathBeside(source, picture)), width, height }));
    for (const { id, name, category, area, box, visibleShare, runs } of labels) {
      if (!categories.has(category)) categories.set(category, categories.size + 1);
      if (area === 0) continue;
      const head = { id: annotations.length + 1, image_id: image, category_id: categories.get(category), iscrowd: 0 };
      const segmentation = { size: [height, width], counts: runs };
      annotations.push(
        JSON.stringify({ ...head, area, bbox: box, name, label_id: id, visible_share: visibleShare, segmentation }),
      );
    }
  }
  if (images.length === 0) return;
  const named = JSON.stringify([...categories].map(([name, id]) => ({ id, name, supercategory: '' })));
  const list = (items: string[]): string[] => items.map((item, at) => `${at > 0 ? ',' : ''}\n${item}`);
  // In pieces, as a large dataset's would be past the longest string.
  const pieces = [
    [`{"info":{"description":"Rendered by splitray"},"licenses":[],"categories":${named},"images":[`],
    list(images),
    ['],"annotations":['],
    list(annotations),
    [']}\n'],
  ].flat();
  const encoder = new TextEncoder();
  await writeAtomically(
    file,
    pieces.map((piece) => encoder.encode(piece)),
  );
}
