// What a dataset says of each subject in a picture: its mask, boxes, pose and visible share.
import { corners } from '../scene/bounds.ts';
import {
  add,
  column,
  cross,
  fromColumns,
  invert,
  length,
  multiply,
  normalize,
  scale,
  subtract,
  transformPoint,
} from '../scene/matrix.ts';
import { exactBounds } from '../scene/measure.ts';
import { type Pixel, projectorOf } from '../scene/projector.ts';
import type { Camera, Instance, Matrix4, Vec3 } from '../scene/scene.ts';
import type { Moment } from '../stage/plan.ts';
import type { PlacedSubject } from '../stage/subjects.ts';
import type { Sighting } from './flow.ts';
import { canRasterise, rasterise } from './rasterise.ts';

export interface Label {
  /** Its value in the mask, from 1. */
  id: number;
  name: string;
  path: string;
  category: string;
  /** Its values in the `objectId` pass. */
  objectIds: number[];
  /** The pixels whose centres show it. */
  area: number;
  /** Around those: left, top, width and height. */
  box?: [number, number, number, number];
  /** Those pixels, over those and the ones in which something else hides it. */
  visibleShare?: number;
  /** A turn and a move, as four rows: to the world, and to OpenCV's camera, which looks along +Z with +Y down. */
  pose: number[][];
  cameraPose: number[][];
  /** Of its own axes, which the poses leave out. */
  scale: Vec3;
  /** Along its own axes, in the world. Bit n of a corner's number is set at the high end of axis n. */
  box3d?: { center: Vec3; size: Vec3; corners: Vec3[]; pixels: (Pixel | null)[] };
  /** The lengths of the runs that are not it and that are, down each column in turn, as COCO has them. */
  runs: number[];
}

export interface PictureLabels {
  labels: Label[];
  /** A label's id for each pixel, or 0. Top row first. */
  mask: Uint16Array;
}

const OPENCV_FROM_CAMERA = fromColumns([1, 0, 0], [0, -1, 0], [0, 0, -1], [0, 0, 0]);

const rowsOf = (m: Matrix4): number[][] => [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((at) => m[4 * at + row] + 0));

/** Without scale, shear or a mirror. */
function rigid(m: Matrix4): Matrix4 {
  const y = normalize(column(m, 1));
  const x = normalize(cross(y, column(m, 2)));
  return length(x) > 0
    ? fromColumns(x, y, cross(x, y), column(m, 3))
    : fromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], column(m, 3));
}

/** One walk down the columns finds every label's runs, area and box. */
function traceMasks(labels: Label[], { width, height }: Sighting, mask: Uint16Array): void {
  const ends = labels.map(() => 0);
  for (let x = 0, at = 0; x < width; x++) {
    for (let y = 0; y < height; y++, at++) {
      const index = mask[y * width + x] - 1;
      if (index < 0) continue;
      const label = labels[index];
      if (label.runs.length > 0 && ends[index] === at) label.runs[label.runs.length - 1]++;
      else label.runs.push(at - ends[index], 1);
      ends[index] = at + 1;
      label.area++;
      label.box ??= [x, y, 0, 0];
      const [left, top, , rows] = label.box;
      label.box = [left, Math.min(top, y), x + 1 - left, Math.max(top + rows, y + 1) - Math.min(top, y)];
    }
  }
  for (const [index, { runs }] of labels.entries())
    if (ends[index] < width * height) runs.push(width * height - ends[index]);
}

/** Only what is nearer counts, so that what shows through a cut-out or past a culled face hides nothing. */
function hiddenArea(id: number, own: Instance[], camera: Camera, seen: Sighting, mask: Uint16Array): number {
  const hidden = new Set<number>();
  for (const instance of own) {
    rasterise(instance, camera, seen, ({ pixel, depth }) => {
      if (mask[pixel] !== id && seen.objectId[pixel] !== 0 && seen.depth[pixel] < depth) hidden.add(pixel);
    });
  }
  return hidden.size;
}

export function labelsOf(subjects: PlacedSubject[], { scene, camera }: Moment, seen: Sighting): PictureLabels {
  const byId = new Map(scene.instances.map((instance) => [instance.id, instance]));
  const instancesOf = ({ ids }: PlacedSubject): Instance[] => ids.flatMap((id) => byId.get(id) ?? []);
  const projector = projectorOf(camera, seen);
  const opencvFromWorld = multiply(OPENCV_FROM_CAMERA, invert(camera.worldFromCamera));
  const labels = subjects.map((subject, index): Label => {
    const { name, path, category, ids, worldFromSubject } = subject;
    const pose = rigid(worldFromSubject);
    const inverse = invert(pose);
    const box = exactBounds(
      instancesOf(subject).map((each) => ({ ...each, worldFromObject: multiply(inverse, each.worldFromObject) })),
    );
    const placed = box ? corners(box).map((corner) => transformPoint(pose, corner)) : [];
    const own = multiply(inverse, worldFromSubject);
    return {
      ...{ id: index + 1, name, path, category, objectIds: ids.map((id) => id + 1), area: 0 },
      ...{ pose: rowsOf(pose), cameraPose: rowsOf(multiply(opencvFromWorld, pose)), scale: [own[0], own[5], own[10]] },
      box3d: box && {
        center: transformPoint(pose, scale(add(box.min, box.max), 0.5)),
        size: subtract(box.max, box.min),
        corners: placed,
        pixels: placed.map((corner) => projector.point(corner) ?? null),
      },
      runs: [],
    };
  });
  const labelIds = new Map(labels.flatMap(({ id, objectIds }) => objectIds.map((objectId) => [objectId, id])));
  const mask = new Uint16Array(seen.objectId.length);
  for (let pixel = 0; pixel < mask.length; pixel++) mask[pixel] = labelIds.get(seen.objectId[pixel]) ?? 0;
  traceMasks(labels, seen, mask);
  for (const [index, label] of labels.entries()) {
    const own = instancesOf(subjects[index]);
    const hasTriangles = own.every(({ mesh }) => mesh.primitives.every(({ indices }) => indices.length > 0));
    if (label.area === 0) label.visibleShare = 0;
    else if (hasTriangles && canRasterise(camera))
      label.visibleShare = label.area / (label.area + hiddenArea(label.id, own, camera, seen, mask));
  }
  return { labels, mask };
}
