// Cuts a sheet into charts that are flat enough to be projected onto a plane.
import { cross, normalize, vectorAt } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';
import type { Sheet } from './sheet.ts';
import type { Adjacency } from './topology.ts';

/** A triangle is foreshortened to this at the most. */
const LEAST_COSINE = 0.75;
/** For one that is smaller than a texel, which a chart of its own would serve no better. */
const LEAST_SMALL_COSINE = 0.2;
/** Where more triangles than this meet at an edge, the rest are not looked at. */
const MOST_AT_EDGE = 8;
const TURNS = 6;

export interface Chart {
  triangles: Uint32Array;
  /** In the world's units. It is no higher than wide. */
  width: number;
  height: number;
}

/** Grows each chart from the largest triangle that is left, among those of the same group. */
function grow(sheet: Sheet, { rings }: Adjacency, groups: Int32Array, texelArea: number): Uint32Array[] {
  const { areas, faceNormals: normals, count } = sheet;
  const seeds = new Uint32Array(count).map((_, at) => at).sort((a, b) => areas[b] - areas[a] || a - b);
  const chartOf = new Int32Array(count).fill(-1);
  const queue = new Uint32Array(count);
  const charts: Uint32Array[] = [];
  let end = 0;
  for (const seed of seeds) {
    if (chartOf[seed] >= 0 || !(areas[seed] > 0)) continue;
    const first = end;
    const [x, y, z] = vectorAt(normals, seed);
    chartOf[seed] = charts.length;
    queue[end++] = seed;
    for (let corner = 3 * first; corner < 3 * end; corner++) {
      const edge = 3 * queue[Math.floor(corner / 3)] + (corner % 3);
      // An edge leads on to one triangle at the most, or a face that is there twice would lie on itself.
      let next = -1;
      for (let twin = rings[edge], tries = 0; twin !== edge && tries < MOST_AT_EDGE; twin = rings[twin], tries++) {
        const other = Math.floor(twin / 3);
        if (chartOf[other] === charts.length) {
          next = -1;
          break;
        }
        if (next >= 0 || chartOf[other] >= 0 || groups[other] !== groups[seed]) continue;
        const cosine = x * normals[3 * other] + y * normals[3 * other + 1] + z * normals[3 * other + 2];
        if (areas[other] > 0 && cosine < (areas[other] < texelArea ? LEAST_SMALL_COSINE : LEAST_COSINE)) continue;
        next = other;
      }
      if (next < 0) continue;
      chartOf[next] = charts.length;
      queue[end++] = next;
    }
    charts.push(queue.subarray(first, end));
  }
  return charts;
}

/** The least and the most that the chart reaches along an axis. */
function rangeAlong({ positions }: Sheet, triangles: Uint32Array, [x, y, z]: Vec3): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const triangle of triangles) {
    for (let at = 9 * triangle; at < 9 * triangle + 9; at += 3) {
      const along = x * positions[at] + y * positions[at + 1] + z * positions[at + 2];
      if (along < least) least = along;
      if (along > most) most = along;
    }
  }
  return [least, most];
}

/** Directions that a chart's sides are likely to follow: its largest triangle's edges, the level, and some between. */
function likelyAxes({ positions }: Sheet, seed: number, normal: Vec3): Vec3[] {
  const edges = [0, 1, 2].map((corner): Vec3 => {
    const [from, to] = [vectorAt(positions, 3 * seed + corner), vectorAt(positions, 3 * seed + ((corner + 1) % 3))];
    return normalize([to[0] - from[0], to[1] - from[1], to[2] - from[2]]);
  });
  const level = normalize(cross(normal, Math.abs(normal[1]) < 0.99 ? [0, 1, 0] : [0, 0, 1]));
  const upward = cross(normal, level);
  const turned = Array.from({ length: TURNS }, (_, step) => {
    const angle = (step * Math.PI) / (2 * TURNS);
    return level.map((value, axis) => value * Math.cos(angle) + upward[axis] * Math.sin(angle)) as Vec3;
  });
  return [...edges, ...turned];
}

/** Writes the chart's corners as shares of the smallest box found around it. */
function flatten(sheet: Sheet, triangles: Uint32Array, shares: Float32Array): Chart {
  const { positions, faceNormals } = sheet;
  const normal = vectorAt(faceNormals, triangles[0]);
  const sideAlong = (axis: Vec3): { axis: Vec3; least: number; span: number } => {
    const [least, most] = rangeAlong(sheet, triangles, axis);
    return { axis, least, span: most - least };
  };
  // Seen from the front with v down, so that no chart is a mirror image.
  const boxAlong = (axis: Vec3): ReturnType<typeof sideAlong>[] => [sideAlong(axis), sideAlong(cross(axis, normal))];
  const smallest = likelyAxes(sheet, triangles[0], normal)
    .map(boxAlong)
    .reduce((best, box) => (box[0].span * box[1].span < 0.999 * best[0].span * best[1].span ? box : best));
  const sides = smallest[0].span >= smallest[1].span ? smallest : boxAlong(smallest[1].axis);
  for (const [lane, { axis, least, span }] of sides.entries()) {
    const [x, y, z] = axis;
    for (const triangle of triangles) {
      for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        const along = x * positions[3 * corner] + y * positions[3 * corner + 1] + z * positions[3 * corner + 2];
        shares[2 * corner + lane] = span > 0 ? (along - least) / span : 0;
      }
    }
  }
  return { triangles, width: sides[0].span, height: sides[1].span };
}

/** `shares` has two numbers from 0 to 1 for each corner. A triangle without area may be in no chart. */
export function chartSheet(
  sheet: Sheet,
  adjacency: Adjacency,
  groups: Int32Array,
  texelArea: number,
): { charts: Chart[]; shares: Float32Array } {
  const shares = new Float32Array(6 * sheet.count);
  const charts = grow(sheet, adjacency, groups, texelArea).map((triangles) => flatten(sheet, triangles, shares));
  return { charts, shares };
}
