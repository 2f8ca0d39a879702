// Gathers triangles into small groups with tight boxes: again and again, each takes the best partner among those that follow it.
import { counting } from '../../scene/strands.ts';
import { boxHalfArea } from '../bvh/references.ts';
import { addBall, emptyBoxes } from './boxes.ts';
import { groupedOrder } from './groups.ts';

const PARTNERS_TRIED = 128;
/** Two stay apart if one box round both would be larger than this times their own two. */
const MOST_GROWTH = 1.1;

interface Clusters {
  boxes: Float32Array;
  /** The same number for each. One that has fewer triangles repeats some. */
  triangles: Uint32Array;
}

function areaOfBoth(boxes: Float32Array, a: number, b: number): number {
  const x = Math.max(boxes[a + 3], boxes[b + 3]) - Math.min(boxes[a], boxes[b]);
  const y = Math.max(boxes[a + 4], boxes[b + 4]) - Math.min(boxes[a + 1], boxes[b + 1]);
  const z = Math.max(boxes[a + 5], boxes[b + 5]) - Math.min(boxes[a + 2], boxes[b + 2]);
  return x * y + (x + y) * z;
}

function partnerOf(boxes: Float32Array, isTaken: Uint8Array, own: number): number {
  const area = boxHalfArea(boxes, 6 * own);
  let partner = own;
  let least = MOST_GROWTH;
  for (let other = own + 1; other < Math.min(own + PARTNERS_TRIED, isTaken.length); other++) {
    if (isTaken[other]) continue;
    const growth = areaOfBoth(boxes, 6 * own, 6 * other) / (area + boxHalfArea(boxes, 6 * other));
    if (growth >= least) continue;
    least = growth;
    partner = other;
  }
  return partner;
}

function paired({ boxes, triangles }: Clusters, size: number): Clusters {
  const isTaken = new Uint8Array(boxes.length / 6);
  const pairs = { boxes: emptyBoxes(isTaken.length), triangles: new Uint32Array(2 * triangles.length) };
  let count = 0;
  for (let own = 0; own < isTaken.length; own++) {
    if (isTaken[own]) continue;
    const partner = partnerOf(boxes, isTaken, own);
    isTaken[partner] = 1;
    for (let side = 0; side < 2; side++) {
      const from = side === 0 ? own : partner;
      addBall(pairs.boxes, count, boxes, 6 * from, 0);
      addBall(pairs.boxes, count, boxes, 6 * from + 3, 0);
      for (let at = 0; at < size; at++) pairs.triangles[size * (2 * count + side) + at] = triangles[size * from + at];
    }
    count++;
  }
  return { boxes: pairs.boxes.subarray(0, 6 * count), triangles: pairs.triangles.subarray(0, 2 * size * count) };
}

/** The numbers of the triangles, `groupSize` to a group. Groups that are near each other in the list are so in space. */
export function groupedTriangles(positions: Float32Array, corners: Uint32Array, groupSize: number): Uint32Array {
  const centres = new Float32Array(corners.length);
  for (let at = 0; at < corners.length; at++) {
    for (let axis = 0; axis < 3; axis++) centres[at - (at % 3) + axis] += positions[3 * corners[at] + axis];
  }
  const triangles = groupedOrder(centres, counting(corners.length / 3), groupSize);
  let clusters: Clusters = { boxes: emptyBoxes(triangles.length), triangles };
  for (let at = 0; at < corners.length; at++) {
    const place = Math.floor(at / 3);
    addBall(clusters.boxes, place, positions, 3 * corners[3 * triangles[place] + (at % 3)], 0);
  }
  for (let size = 1; size < groupSize; size *= 2) clusters = paired(clusters, size);
  return clusters.triangles;
}
