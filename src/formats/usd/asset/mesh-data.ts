// What a UsdGeomMesh says at one time, and checks on it.
import { checkLimit, checkVertexLimit } from '../../../scene/limits.ts';
import { type Cage, INFINITELY_SHARP } from '../../polygons/catmull-clark.ts';
import { type Channel, faceStarts, findEdges, type Polygons } from '../../polygons/polygons.ts';
import type { Moment, Prim } from '../compose/prim.ts';
import type { Numbers } from '../layer/layer.ts';
import { flattened, type Primvar, readBuiltIn, resized } from './primvars.ts';
import { invalid, type Place, type Reading, whereIs } from './reading.ts';

const NONE = new Int32Array(0);
const RATES = new Map<string, Channel['rate']>([
  ['vertex', 'point'],
  ['varying', 'point'],
  ['uniform', 'face'],
  ['faceVarying', 'corner'],
]);

/** The arrays are the layers' own, so meshes that say the same can be told by their identity. */
export interface Topology {
  counts: Numbers;
  corners: Numbers;
  holes?: Numbers;
  isClockwise: boolean;
  /** For a subdivision surface. */
  smooth?: {
    boundary?: string;
    faceVarying?: string;
    creaseIndices?: Numbers;
    creaseLengths?: Numbers;
    creaseSharpnesses?: Numbers;
    cornerIndices?: Numbers;
    cornerSharpnesses?: Numbers;
  };
}

export function readTopology(place: Place, at: Moment, { note }: Reading): Topology {
  // Catmull-Clark is the default, but exporters that write normals and no scheme mean polygons.
  const scheme = at.text('subdivisionScheme') ?? (readBuiltIn(place, at, 'normals') ? 'none' : 'catmullClark');
  if (scheme === 'loop') note(at.prim, 'Loop subdivision is rendered as Catmull-Clark');
  const arrays = ['creaseIndices', 'creaseLengths', 'creaseSharpnesses', 'cornerIndices', 'cornerSharpnesses'];
  const readSmooth = (): Topology['smooth'] => ({
    boundary: at.text('interpolateBoundary'),
    faceVarying: at.text('faceVaryingLinearInterpolation'),
    ...Object.fromEntries(arrays.map((name) => [name, at.numbers(name)])),
  });
  return {
    counts: at.numbers('faceVertexCounts') ?? NONE,
    corners: at.numbers('faceVertexIndices') ?? NONE,
    holes: at.numbers('holeIndices'),
    isClockwise: at.text('orientation') === 'leftHanded',
    smooth: scheme === 'catmullClark' || scheme === 'loop' ? readSmooth() : undefined,
  };
}

const integers = (values: Numbers): Int32Array => (values instanceof Int32Array ? values : new Int32Array(values));

function findOutside(indices: Int32Array, count: number): number {
  for (let at = 0; at < indices.length; at++) if (indices[at] >>> 0 >= count) return at;
  return -1;
}

export function checkedPolygons(topology: Topology, pointCount: number, prim: Prim, { limits }: Reading): Polygons {
  const [counts, corners] = [integers(topology.counts), integers(topology.corners)];
  checkVertexLimit(pointCount, limits, whereIs(prim));
  checkLimit('triangles', corners.length - 2 * counts.length, limits, whereIs(prim));
  let total = 0;
  for (let face = 0; face < counts.length; face++) total += counts[face] >>> 0;
  if (total !== corners.length) {
    throw invalid(prim, `its faceVertexCounts do not add up to its ${corners.length} faceVertexIndices`);
  }
  const outside = findOutside(corners, pointCount);
  if (outside >= 0) throw invalid(prim, `index ${corners[outside]} is out of range for ${pointCount} points`);
  return { starts: faceStarts(counts), corners, pointCount };
}

/** Undefined, with a warning, if the primvar does not fit the mesh. Its values need not be finite. */
export function channelOf(
  primvar: Primvar,
  size: number,
  polygons: Polygons,
  prim: Prim,
  { note }: Reading,
): Channel | undefined {
  const rate = RATES.get(primvar.interpolation);
  if (!rate)
    return { rate: 'point', size, values: flattened(primvar, size), indices: new Int32Array(polygons.pointCount) };
  const values =
    primvar.size === size && primvar.values instanceof Float32Array ? primvar.values : resized(primvar, size);
  const indices = primvar.indices && integers(primvar.indices);
  const wanted = { point: polygons.pointCount, face: polygons.starts.length - 1, corner: polygons.corners.length }[
    rate
  ];
  const count = Math.floor(values.length / size);
  if ((indices?.length ?? count) >= wanted && findOutside(indices ?? NONE, count) < 0)
    return { rate, size, values, indices };
  note(prim, `${primvar.name} is ignored, since it lacks some of the values that "${primvar.interpolation}" needs`);
  return undefined;
}

/** A crease is a chain of points, with one sharpness, or one for each of its edges. */
export function cageOf(polygons: Polygons, smooth: NonNullable<Topology['smooth']>): Cage {
  const {
    creaseIndices = NONE,
    creaseLengths = NONE,
    creaseSharpnesses = NONE,
    cornerIndices,
    cornerSharpnesses,
  } = smooth;
  const { corners, pointCount } = polygons;
  const checked = (sharpness = 0): number => (sharpness > 0 ? Math.min(sharpness, INFINITELY_SHARP) : 0);
  const edgeKey = (a: number, b: number): number => Math.min(a, b) * pointCount + Math.max(a, b);
  const creases = new Map<number, number>();
  const isPerEdge = creaseSharpnesses.length > creaseLengths.length;
  for (let crease = 0, at = 0, edge = 0; crease < creaseLengths.length; crease++, at++) {
    for (const last = Math.min(at + creaseLengths[crease], creaseIndices.length) - 1; at < last; at++, edge++) {
      creases.set(
        edgeKey(creaseIndices[at], creaseIndices[at + 1]),
        checked(creaseSharpnesses[isPerEdge ? edge : crease]),
      );
    }
  }
  const pointSharpness = cornerIndices && new Float32Array(pointCount);
  for (const [at, point] of cornerIndices?.entries() ?? []) {
    if (pointSharpness) pointSharpness[point] = checked(cornerSharpnesses?.[at]);
  }
  if (creases.size === 0) return { ...polygons, pointSharpness };
  const { next } = findEdges(polygons);
  const sideSharpness = Float32Array.from(
    corners,
    (point, side) => creases.get(edgeKey(point, corners[next[side]])) ?? 0,
  );
  return { ...polygons, pointSharpness, sideSharpness };
}

/** Marks the points on borders that no crease covers. Without a boundary rule, the faces at them are not drawn. */
export function softBorderPoints(cage: Cage): Uint8Array {
  const { firstSides, sideCounts, next } = findEdges(cage);
  const marks = new Uint8Array(cage.pointCount);
  for (const [edge, side] of firstSides.entries()) {
    if (sideCounts[edge] > 1 || (cage.sideSharpness?.[side] ?? 0) >= INFINITELY_SHARP) continue;
    marks[cage.corners[side]] = marks[cage.corners[next[side]]] = 1;
  }
  return marks;
}
