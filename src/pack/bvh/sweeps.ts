// Bounds instances over the time that the shutter is open, in as many spans as pay.
import { emptyBoxes, mergeBoxes } from '../bodies/boxes.ts';
import { boundInstance } from './instances.ts';
import { boxHalfArea } from './references.ts';
import type { BvhInstance } from './types.ts';

const MOST_SPANS = 16;
/** In all the versions of the top tree. */
const MOST_BOXES = 2 ** 21;
/** Twice the spans must bring the boxes' area down to this share. */
const WORTHWHILE_SHARE = 0.85;

const box = new Float32Array(6);

/** Which of `count` equal spans overlap one of `spans`: from the first up to the second. */
const overlapping = (span: number, spans: number, count: number): number[] => [
  Math.floor((span * count) / spans),
  Math.ceil(((span + 1) * count) / spans),
];

/** A point that moves straight between keys stays between its places at them. */
function sweep(
  { worldFromObject, keys }: BvhInstance,
  outlines: Float32Array[],
  span: number,
  spans: number,
  out: Float32Array,
  at: number,
): void {
  const [firstKey, lastKey] = overlapping(span, spans, (keys?.length ?? 1) - 1);
  const matrices = keys?.slice(firstKey, lastKey + 1).filter((key) => key !== undefined) ?? [];
  for (const outline of outlines.slice(...overlapping(span, spans, outlines.length))) {
    for (const matrix of matrices.length > 0 ? matrices : [worldFromObject]) {
      boundInstance(outline, matrix, box, 0);
      for (let axis = 0; axis < 3; axis++) {
        out[at + axis] = Math.min(out[at + axis], box[axis]);
        out[at + 3 + axis] = Math.max(out[at + 3 + axis], box[3 + axis]);
      }
    }
  }
}

/** The instances' boxes in each span. `outlines` are each mesh's, in its own spans. */
export function sweptInstanceBoxes(
  instances: BvhInstance[],
  outlines: Float32Array[][],
  mayDivide: boolean,
): Float32Array[] {
  const moves = ({ keys, mesh }: BvhInstance): boolean => keys !== undefined || outlines[mesh].length > 1;
  const movers = [...instances.keys()].filter((index) => moves(instances[index]));
  let spans = mayDivide && movers.length > 0 ? MOST_SPANS : 1;
  while (spans > 1 && spans * instances.length > MOST_BOXES) spans /= 2;
  const still = emptyBoxes(instances.length);
  for (const [index, instance] of instances.entries()) {
    if (!moves(instance)) boundInstance(outlines[instance.mesh][0], instance.worldFromObject, still, 6 * index);
  }
  let versions: Float32Array[] = Array.from({ length: spans }, (_, span) => {
    const boxes = spans > 1 ? still.slice() : still;
    for (const index of movers) sweep(instances[index], outlines[instances[index].mesh], span, spans, boxes, 6 * index);
    return boxes;
  });
  const meanArea = (all: Float32Array[]): number =>
    all.reduce((sum, boxes) => movers.reduce((total, index) => total + boxHalfArea(boxes, 6 * index), sum), 0) /
    all.length;
  while (versions.length > 1) {
    const finer = versions;
    const coarser = Array.from({ length: finer.length / 2 }, (_, span) =>
      mergeBoxes(finer[2 * span], finer[2 * span + 1]),
    );
    if (meanArea(finer) < WORTHWHILE_SHARE * meanArea(coarser)) break;
    versions = coarser;
  }
  return versions;
}
