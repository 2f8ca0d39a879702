// Turns splines of the usual bases into the lines and Bézier segments of `Strands`.
import { type Fault, InputError } from '../../platform/errors.ts';
import type { Strands } from '../../scene/scene.ts';
import { strandGeometry } from '../../scene/strands.ts';
import type { Geometry } from '../../scene/vertices.ts';

/** There is one value for all, for each curve, for each end of a segment, or for each control point. */
export interface CurveValues {
  values: ArrayLike<number>;
  rate: 'constant' | 'uniform' | 'varying' | 'vertex';
}

export interface Splines {
  basis: 'linear' | 'bezier' | 'bspline' | 'catmullRom';
  /** A `periodic` curve is closed, and a `pinned` one reaches its first and last points. Default: neither. */
  wrap?: 'nonperiodic' | 'periodic' | 'pinned';
  /** How many control points each curve has. */
  counts: ArrayLike<number>;
  positions: ArrayLike<number>;
  /** Diameters. */
  widths?: CurveValues;
  /** Linear rgba. */
  colors?: CurveValues;
  uvs?: CurveValues;
  /** With them, the curves are ribbons. */
  normals?: CurveValues;
  profile?: 'round' | 'flat';
}

/** Each row gives one vertex of a segment from its control points. */
const BASES: Record<Splines['basis'], number[][]> = {
  linear: [
    [1, 0],
    [0, 1],
  ],
  bezier: [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 0, 1],
  ],
  bspline: [
    [1 / 6, 4 / 6, 1 / 6, 0],
    [0, 4 / 6, 2 / 6, 0],
    [0, 2 / 6, 4 / 6, 0],
    [0, 1 / 6, 4 / 6, 1 / 6],
  ],
  catmullRom: [
    [0, 1, 0, 0],
    [-1 / 6, 1, 1 / 6, 0],
    [0, 1 / 6, 1, -1 / 6],
    [0, 0, 1, 0],
  ],
};

/** How a kind of spline goes through its control points. */
class Walk {
  readonly rows: number[][];
  readonly degree: number;
  readonly step: number;
  readonly isClosed: boolean;
  /** The curve goes on for one mirrored point past each end. */
  readonly isExtended: boolean;

  constructor({ basis, wrap }: Splines) {
    this.rows = BASES[basis];
    this.degree = this.rows.length - 1;
    this.step = basis === 'bezier' ? 3 : 1;
    this.isClosed = wrap === 'periodic';
    this.isExtended = wrap === 'pinned' && (basis === 'bspline' || basis === 'catmullRom');
  }

  segments(count: number): number {
    if (this.isClosed) return Math.floor(count / this.step);
    return Math.max(0, Math.floor((count + (this.isExtended ? 1 : -1) - this.degree) / this.step) + 1);
  }

  ends(count: number): number {
    return this.degree === 1 ? count : this.segments(count) + (this.isClosed ? 0 : 1);
  }

  /** One number of a segment's vertex, from the `count` control points that start at `first`, `size` apart. */
  blend(values: ArrayLike<number>, first: number, size: number, count: number, segment: number, row: number): number {
    let sum = 0;
    for (let column = 0; column <= this.degree; column++) {
      const weight = this.rows[row][column];
      if (weight === 0) continue;
      const point = segment * this.step + column - Number(this.isExtended);
      if (this.isClosed || (point >= 0 && point < count)) sum += weight * values[first + size * (point % count)];
      else if (point < 0) sum += weight * (2 * values[first] - values[first + size]);
      else sum += weight * (2 * values[first + size * (count - 1)] - values[first + size * (count - 2)]);
    }
    return sum;
  }
}

function sumOver(counts: ArrayLike<number>, term: (count: number) => number): number {
  let sum = 0;
  for (let curve = 0; curve < counts.length; curve++) sum += term(counts[curve]);
  return sum;
}

/** `size` numbers for each vertex. A curve's segments share their ends. */
function spread(walk: Walk, counts: ArrayLike<number>, { values, rate }: CurveValues, size: number): Float32Array {
  const vertices = (count: number): number => walk.segments(count) && walk.degree * walk.segments(count) + 1;
  const spreadValues = new Float32Array(size * sumOver(counts, vertices));
  for (let curve = 0, first = 0, to = 0; curve < counts.length; curve++) {
    const count = counts[curve];
    const [segments, ends] = [walk.segments(count), walk.ends(count)];
    for (let vertex = 0; vertex < vertices(count); vertex++) {
      const segment = Math.min(Math.floor(vertex / walk.degree), segments - 1);
      const row = vertex - walk.degree * segment;
      for (let at = first; at < first + size; at++, to++) {
        if (rate === 'vertex') spreadValues[to] = walk.blend(values, at, size, count, segment, row);
        else if (rate !== 'varying') spreadValues[to] = values[at];
        else {
          const start = values[at + size * segment];
          spreadValues[to] = start + (values[at + size * ((segment + 1) % ends)] - start) * (row / walk.degree);
        }
      }
    }
    first += size * (rate === 'vertex' ? count : rate === 'varying' ? ends : rate === 'uniform' ? 1 : 0);
  }
  return spreadValues;
}

function segmentIndices(walk: Walk, counts: ArrayLike<number>): Uint32Array {
  const isLinear = walk.degree === 1;
  const indices = new Uint32Array((isLinear ? 2 : 1) * sumOver(counts, (count) => walk.segments(count)));
  for (let curve = 0, vertex = 0, to = 0; curve < counts.length; curve++) {
    const segments = walk.segments(counts[curve]);
    for (let segment = 0; segment < segments; segment++, vertex += walk.degree) {
      indices[to++] = vertex;
      if (isLinear) indices[to++] = vertex + 1;
    }
    if (segments > 0) vertex++;
  }
  return indices;
}

/** Curves with too few points for one segment are left out. `where` is for refusing arrays that are too short. */
export function splineGeometry(splines: Splines, where: Pick<Fault, 'file' | 'place'>): Geometry {
  const { counts, widths, colors, uvs, normals } = splines;
  const walk = new Walk(splines);
  const refuse = (problem: string): never => {
    throw new InputError({ ...where, problem, remedy: 'Export the curves again' });
  };
  if (sumOver(counts, (count) => Number(!Number.isInteger(count) || count < 0)) > 0) {
    refuse('a curve has a count of points that is no whole number');
  }
  const wanted = {
    constant: 1,
    uniform: counts.length,
    varying: sumOver(counts, (count) => walk.ends(count)),
    vertex: sumOver(counts, (count) => count),
  };
  const perVertex = (name: string, given: CurveValues, size: number): Float32Array => {
    const count = Math.floor(given.values.length / size);
    if (count < wanted[given.rate]) refuse(`the curves need ${wanted[given.rate]} ${name}, and have ${count}`);
    const values = spread(walk, counts, given, size);
    return values.every(Number.isFinite) ? values : refuse(`one of the curves' ${name} is not a finite number`);
  };
  const vertices = {
    positions: perVertex('points', { values: splines.positions, rate: 'vertex' }, 3),
    colors: colors && perVertex('colours', colors, 4),
    normals: normals && perVertex('normals', normals, 3),
    uvs: uvs && [perVertex('texture coordinates', uvs, 2)],
  };
  const strands: Strands = {
    type: walk.degree === 1 ? 'lines' : 'curves',
    indices: segmentIndices(walk, counts),
    radius: widths && perVertex('widths', widths, 1).map((width) => Math.max(0, width / 2)),
    profile: normals ? 'ribbon' : splines.profile,
  };
  return strandGeometry(vertices, strands);
}
