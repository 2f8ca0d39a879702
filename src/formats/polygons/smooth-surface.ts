// A subdivision surface as polygons: its points, its normals, and the other channels that lie on it.
import { gather } from '../../scene/vertices.ts';
import { type Cage, INFINITELY_SHARP, type Subdivision, subdivide } from './catmull-clark.ts';
import { type Channel, findEdges, type Polygons, spreadToCorners } from './polygons.ts';
import { valueIndices, weld } from './weld.ts';

export interface SmoothRules {
  /** 0 leaves the cage as it is, and only gives it normals. */
  levels: number;
  /** A point with one face stays where it is. */
  pinsCorners: boolean;
  /** Where values given by corner stay as they are: also where seams meet, all along seams, or everywhere. */
  pinsValues: 'nowhere' | 'corners' | 'junctions' | 'seams' | 'everywhere';
}

/** The most levels that keep a cage within that many triangles. */
export function levelsWithin(cornerCount: number, triangles: number): number {
  return Math.max(0, Math.floor(Math.log2((2 * triangles) / cornerCount) / 2));
}

function tally(indices: ArrayLike<number>, size: number): Int32Array {
  const counts = new Int32Array(size);
  for (let at = 0; at < indices.length; at++) counts[indices[at]]++;
  return counts;
}

/** Around a point, the faces between two sharp edges share a normal. Undefined if each point has just one. */
function normalIndices(cage: Cage): Int32Array | undefined {
  const { corners, sideSharpness } = cage;
  if (!sideSharpness?.some(Boolean)) return undefined;
  const { ofSide, next, firstSides } = findEdges(cage);
  const leaders = corners.map((_, corner) => corner);
  const leaderOf = (corner: number): number => {
    let at = corner;
    while (leaders[at] !== at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  for (let side = 0; side < corners.length; side++) {
    if (sideSharpness[side] > 0) continue;
    const other = firstSides[ofSide[side]];
    const isOpposed = corners[other] !== corners[side];
    leaders[leaderOf(side)] = leaderOf(isOpposed ? next[other] : other);
    leaders[leaderOf(next[side])] = leaderOf(isOpposed ? other : next[other]);
  }
  return leaders.map((_, corner) => leaderOf(corner));
}

export class SmoothSurface {
  readonly polygons: Polygons;
  readonly #cage: Cage;
  readonly #rules: SmoothRules;
  readonly #subdivision?: Subdivision;
  readonly #normalIndices?: Int32Array;

  constructor(cage: Cage, rules: SmoothRules) {
    this.#cage = cage;
    this.#rules = rules;
    if (rules.levels > 0) {
      const faceCounts = tally(cage.corners, cage.pointCount);
      const pointSharpness = new Float32Array(cage.pointCount).map((_, point) =>
        rules.pinsCorners && faceCounts[point] === 1 ? INFINITELY_SHARP : (cage.pointSharpness?.[point] ?? 0),
      );
      this.#subdivision = subdivide({ ...cage, pointSharpness }, rules.levels);
    }
    this.polygons = this.#subdivision?.quads ?? cage;
    this.#normalIndices = normalIndices(this.polygons);
  }

  /** From a value for each face of the cage, one for each of the polygons. */
  spreadFaces(ofFace: (face: number) => number): Int32Array {
    if (!this.#subdivision) return new Int32Array(this.#cage.starts.length - 1).map((_, face) => ofFace(face));
    const [ofCorner, shift] = [spreadToCorners(this.#cage, ofFace), 2 * (this.#rules.levels - 1)];
    return new Int32Array(ofCorner.length << shift).map((_, quad) => ofCorner[quad >> shift]);
  }

  points(cagePoints: Float32Array): Float32Array {
    return this.#subdivision?.refine(cagePoints, 3) ?? cagePoints;
  }

  /** Of any length, for the result of `points` and faces that run counter-clockwise if `sign` is 1. */
  normals(p: Float32Array, sign: 1 | -1): Channel {
    const { starts, corners, pointCount } = this.polygons;
    const slots = this.#normalIndices ?? corners;
    const sums = new Float32Array(3 * (this.#normalIndices?.length ?? pointCount));
    for (let face = 0; face + 1 < starts.length; face++) {
      const [start, end] = [starts[face], starts[face + 1]];
      const o = 3 * corners[start];
      let [x, y, z] = [0, 0, 0];
      for (let corner = start + 1; corner + 1 < end; corner++) {
        const a = 3 * corners[corner];
        const b = 3 * corners[corner + 1];
        x += (p[a + 1] - p[o + 1]) * (p[b + 2] - p[o + 2]) - (p[a + 2] - p[o + 2]) * (p[b + 1] - p[o + 1]);
        y += (p[a + 2] - p[o + 2]) * (p[b] - p[o]) - (p[a] - p[o]) * (p[b + 2] - p[o + 2]);
        z += (p[a] - p[o]) * (p[b + 1] - p[o + 1]) - (p[a + 1] - p[o + 1]) * (p[b] - p[o]);
      }
      for (let corner = start; corner < end; corner++) {
        sums[3 * slots[corner]] += sign * x;
        sums[3 * slots[corner] + 1] += sign * y;
        sums[3 * slots[corner] + 2] += sign * z;
      }
    }
    const indices = this.#normalIndices;
    return { rate: indices ? 'corner' : 'point', size: 3, values: sums, indices };
  }

  /** One of the cage's channels, on the polygons. With `isLinear` it is not smoothed. */
  channel(channel: Channel, isLinear = false): Channel {
    const { rate, size, values, indices } = channel;
    const { levels, pinsValues } = this.#rules;
    if (!this.#subdivision) return channel;
    if (rate === 'face') return { ...channel, indices: this.spreadFaces((face) => indices?.[face] ?? face) };
    if (rate === 'point') {
      const { refine } = isLinear ? subdivide(this.#cage, levels, true) : this.#subdivision;
      return { rate, size, values: refine(indices ? gather(values, size, new Uint32Array(indices)) : values, size) };
    }
    // Values by corner make a mesh of their own, whose borders are the seams.
    const { vertices, firstCorners } = weld(this.#cage, [channel]);
    const sources = valueIndices(this.#cage, channel);
    const ownValues = gather(values, size, sources ? firstCorners.map((corner) => sources[corner]) : firstCorners);
    const cage = this.#seamedCage(vertices, firstCorners);
    const { quads, refine } = subdivide(cage, levels, isLinear || pinsValues === 'everywhere');
    return { rate, size, values: refine(ownValues, size), indices: quads.corners };
  }

  #seamedCage(corners: Int32Array, firstCorners: Uint32Array): Cage {
    const { pinsValues, pinsCorners } = this.#rules;
    const whole = this.#cage;
    const cage = { ...whole, corners, pointCount: firstCorners.length };
    const points = firstCorners.map((corner) => whole.corners[corner]);
    const [faceCounts, valueCounts] = [tally(corners, points.length), tally(points, whole.pointCount)];
    const { firstSides, sideCounts, next } = findEdges(cage);
    const borderEnds = [...firstSides.filter((_, edge) => sideCounts[edge] === 1)].flatMap((side) => [
      corners[side],
      corners[next[side]],
    ]);
    const borderCounts = tally(borderEnds, points.length);
    const isPinned = (vertex: number): boolean => {
      const meeting = valueCounts[points[vertex]];
      if (faceCounts[vertex] === 1) return pinsValues !== 'nowhere' || (pinsCorners && meeting === 1);
      return pinsValues === 'seams' ? borderCounts[vertex] > 0 : pinsValues === 'junctions' && meeting > 2;
    };
    const pointSharpness = Float32Array.from(points, (point, vertex) =>
      isPinned(vertex) ? INFINITELY_SHARP : (whole.pointSharpness?.[point] ?? 0),
    );
    return { ...cage, pointSharpness };
  }
}
