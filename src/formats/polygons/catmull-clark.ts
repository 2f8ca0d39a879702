// Catmull-Clark subdivision, with the semi-sharp creases of DeRose, Kass and Truong, "Subdivision Surfaces in
// Character Animation", 1998. The points of the last level are moved onto the limit surface.
import { type Edges, findEdges, type Polygons } from './polygons.ts';

/** Sharpness falls by 1 at each level, unless it is at least this. */
export const INFINITELY_SHARP = 10;

export interface Cage extends Polygons {
  /** Of the side that starts at each corner. Borders, and edges with more than two faces, are sharp anyway. */
  sideSharpness?: Float32Array;
  pointSharpness?: Float32Array;
}

export interface Subdivision {
  /** Each corner of the cage gives `4 ** (levels - 1)` quads in a row. */
  quads: Cage;
  /** From `size` numbers at each point of the cage, those at each point of the quads. */
  refine(values: Float32Array, size: number): Float32Array;
}

interface Level {
  cage: Cage;
  edges: Edges;
  edgeSharpness: Float32Array;
}

const softened = (sharpness: number): number => (sharpness < INFINITELY_SHARP ? Math.max(sharpness - 1, 0) : sharpness);

function levelOf(cage: Cage): Level {
  const edges = findEdges(cage);
  const edgeSharpness = new Float32Array(edges.firstSides.length);
  for (let side = 0; side < cage.corners.length; side++) {
    const edge = edges.ofSide[side];
    edgeSharpness[edge] = edges.sideCounts[edge] === 2 ? (cage.sideSharpness?.[side] ?? 0) : INFINITELY_SHARP;
  }
  return { cage, edges, edgeSharpness };
}

/** Its points are those of the points, then of the edges, then of the faces. */
function childOf({ cage, edges }: Level): Cage {
  const { starts, corners, pointCount, sideSharpness, pointSharpness } = cage;
  const firstFacePoint = pointCount + edges.firstSides.length;
  const child: Cage = {
    starts: new Int32Array(corners.length + 1).map((_, quad) => 4 * quad),
    corners: new Int32Array(4 * corners.length),
    pointCount: firstFacePoint + starts.length - 1,
    sideSharpness: sideSharpness && new Float32Array(4 * corners.length),
    pointSharpness: pointSharpness?.map(softened),
  };
  for (let face = 0, corner = 0; face + 1 < starts.length; face++) {
    for (let before = starts[face + 1] - 1; corner < starts[face + 1]; before = corner++) {
      child.corners[4 * corner] = corners[corner];
      child.corners[4 * corner + 1] = pointCount + edges.ofSide[corner];
      child.corners[4 * corner + 2] = firstFacePoint + face;
      child.corners[4 * corner + 3] = pointCount + edges.ofSide[before];
      if (!sideSharpness || !child.sideSharpness) continue;
      child.sideSharpness[4 * corner] = softened(sideSharpness[corner]);
      child.sideSharpness[4 * corner + 3] = softened(sideSharpness[before]);
    }
  }
  return child;
}

/** For each point, the count and the sum of its neighbours along the edges that are sharper than `least`. */
function neighbours({ cage, edges, edgeSharpness }: Level, values: Float64Array, least: number) {
  const [counts, sums] = [new Int32Array(cage.pointCount), new Float64Array(cage.pointCount)];
  for (let edge = 0; edge < edgeSharpness.length; edge++) {
    if (edgeSharpness[edge] <= least) continue;
    const a = cage.corners[edges.firstSides[edge]];
    const b = cage.corners[edges.next[edges.firstSides[edge]]];
    counts[a]++;
    counts[b]++;
    sums[a] += values[b];
    sums[b] += values[a];
  }
  return { counts, sums };
}

/** The mean of each face's values, and for each point the sum of those around it. */
function faceMeans({ starts, corners, pointCount }: Cage, values: Float64Array) {
  const [means, around] = [new Float64Array(starts.length - 1), new Float64Array(pointCount)];
  for (let face = 0; face < means.length; face++) {
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) means[face] += values[corners[corner]];
    means[face] /= starts[face + 1] - starts[face] || 1;
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) around[corners[corner]] += means[face];
  }
  return { means, around };
}

/** For each point, the mean sharpness of what is sharp at it for the last time. */
function fadingSharpness({ cage, edges, edgeSharpness }: Level): Float32Array {
  const [sums, counts] = [new Float32Array(cage.pointCount), new Int32Array(cage.pointCount)];
  const add = (point: number, sharpness: number): void => {
    if (!(sharpness > 0 && sharpness <= 1)) return;
    sums[point] += sharpness;
    counts[point]++;
  };
  cage.pointSharpness?.forEach((sharpness, point) => void add(point, sharpness));
  for (let edge = 0; cage.sideSharpness && edge < edgeSharpness.length; edge++) {
    add(cage.corners[edges.firstSides[edge]], edgeSharpness[edge]);
    add(cage.corners[edges.next[edges.firstSides[edge]]], edgeSharpness[edge]);
  }
  return sums.map((sum, point) => sum / (counts[point] || 1));
}

function refineOnce(level: Level, values: Float64Array, isLinear: boolean): Float64Array {
  const { cage, edges, edgeSharpness } = level;
  const { starts, corners, pointCount } = cage;
  const { means, around } = faceMeans(cage, values);
  const refined = new Float64Array(pointCount + edgeSharpness.length + means.length);
  refined.set(means, pointCount + edgeSharpness.length);
  for (let face = 0, side = 0; face < means.length; face++) {
    for (; side < starts[face + 1]; side++) {
      const edge = edges.ofSide[side];
      const middle = (values[corners[side]] + values[corners[edges.next[side]]]) / 2;
      const smoothness = isLinear ? 0 : Math.max(1 - edgeSharpness[edge], 0);
      refined[pointCount + edge] += (middle + (smoothness * (means[face] - middle)) / 2) / edges.sideCounts[edge];
    }
  }
  refined.set(values);
  if (isLinear) return refined;
  const [all, ...sharp] = [-1, 0, 1].map((least) => neighbours(level, values, least));
  const moved = (point: number, least: 0 | 1): number => {
    const valence = all.counts[point];
    const { counts, sums } = sharp[least];
    if (valence === 0 || counts[point] > 2 || (cage.pointSharpness?.[point] ?? 0) > least) return values[point];
    if (counts[point] === 2) return (6 * values[point] + sums[point]) / 8;
    return ((valence - 2) * values[point] + (all.sums[point] + around[point]) / valence) / valence;
  };
  const fading = fadingSharpness(level);
  for (let point = 0; point < pointCount; point++) {
    const share = fading[point];
    refined[point] = share > 0 ? share * moved(point, 0) + (1 - share) * moved(point, 1) : moved(point, 0);
  }
  return refined;
}

/** For quads. What is still sharp is taken to stay so. */
function onLimit(level: Level, values: Float64Array): Float64Array {
  const { around } = faceMeans(level.cage, values);
  const [all, sharp] = [-1, 0].map((least) => neighbours(level, values, least));
  return values.map((value, point) => {
    const valence = all.counts[point];
    if (valence === 0 || sharp.counts[point] > 2 || (level.cage.pointSharpness?.[point] ?? 0) > 0) return value;
    if (sharp.counts[point] === 2) return (4 * value + sharp.sums[point]) / 6;
    return (valence * (valence - 1) * value + 2 * all.sums[point] + 4 * around[point]) / (valence * (valence + 5));
  });
}

/** `levels` is at least 1. With `isLinear`, faces are split and nothing is smoothed. */
export function subdivide(cage: Cage, levels: number, isLinear = false): Subdivision {
  const coarser: Level[] = [];
  let last = levelOf(cage);
  while (coarser.length < levels) {
    coarser.push(last);
    last = levelOf(childOf(last));
  }
  const refine = (values: Float32Array, size: number): Float32Array => {
    const refined = new Float32Array(size * last.cage.pointCount);
    for (let axis = 0; axis < size; axis++) {
      let own: Float64Array = new Float64Array(cage.pointCount).map((_, point) => values[size * point + axis]);
      for (const level of coarser) own = refineOnce(level, own, isLinear);
      if (!isLinear) own = onLimit(last, own);
      for (let point = 0; point < own.length; point++) refined[size * point + axis] = own[point];
    }
    return refined;
  };
  return { quads: last.cage, refine };
}
