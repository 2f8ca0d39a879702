// Polygons whose corners index each attribute apart, as modelling tools store them, made into triangles and vertices.
import type { Vec3 } from '../../scene/scene.ts';
import { findNotFinite, type Geometry, gather } from '../../scene/vertices.ts';
import { normalizeAll, triangulate } from './geometry.ts';
import { NumberList } from './numbers.ts';
import { smoothNormals } from './smooth.ts';

export interface CornerAttribute {
  values: ArrayLike<number>;
  /** From one element to the next in `values`. */
  stride: number;
  /** The element that each corner has; by default, that of its own number. One that is not there is blank. */
  ofCorner?: ArrayLike<number>;
}

export interface CornerMesh {
  /** xyz for each. */
  points: Float32Array;
  /** All in range. */
  cornerPoints: ArrayLike<number>;
  /** Face `f` has the corners from `faceStarts[f]` up to `faceStarts[f + 1]`. Default: every face is a triangle. */
  faceStarts?: ArrayLike<number>;
  /** The faces of each slot become one piece. Default: all are in slot 0. */
  faceSlots?: ArrayLike<number>;
  /** As `Smoothing.groups`, for where there are no normals. */
  faceGroups?: ArrayLike<number>;
  normals?: CornerAttribute;
  /** With v upward. */
  uvs: (CornerAttribute | undefined)[];
  /** Linear rgb, or rgba if the stride is 4. */
  colors?: CornerAttribute;
}

export interface Piece {
  slot: number;
  geometry: Geometry;
  /** The point that each vertex was made from. */
  vertexPoints: Uint32Array;
}

const DEFAULT_CREASE_DEGREES = 30;
/** So many of a point's vertices are tried for a match, which keeps the work linear at the hub of a fan. */
const MOST_TRIED = 16;
const QUAD = [0, 1, 2, 0, 2, 3];

/** Single-precision points, measured from `origin`. */
export function pointsFrom(values: ArrayLike<number>, stride: number, origin: Vec3): Float32Array {
  const points = new Float32Array(3 * Math.floor(values.length / stride));
  for (let to = 0, from = 0; to < points.length; from += stride) {
    for (let axis = 0; axis < 3; axis++) points[to++] = values[from + axis] - origin[axis];
  }
  return points;
}

/** Whether both halves of a quad face one way, when it is cut from its first corner to its third. */
function halvesAgree(p: Float32Array, a: number, b: number, c: number, d: number): boolean {
  let cutCut = 0;
  let cutB = 0;
  let cutD = 0;
  let bD = 0;
  for (let axis = 0; axis < 3; axis++) {
    const toB = p[b + axis] - p[a + axis];
    const cut = p[c + axis] - p[a + axis];
    const toD = p[d + axis] - p[a + axis];
    cutCut += cut * cut;
    cutB += cut * toB;
    cutD += cut * toD;
    bD += toB * toD;
  }
  // The dot product of the two normals, by Lagrange's identity.
  return cutB * cutD > bD * cutCut;
}

/** Three corners for each triangle, and its face. A face with a point that is not finite is left out. */
function cutFaces(mesh: CornerMesh, onDropped: () => void): { corners: Uint32Array; faces: Uint32Array } {
  const { points, cornerPoints: at, faceStarts } = mesh;
  const faceCount = faceStarts ? faceStarts.length - 1 : Math.floor(at.length / 3);
  let most = faceStarts ? 0 : faceCount;
  for (let face = 0; faceStarts && face < faceCount; face++) {
    most += Math.max(faceStarts[face + 1] - faceStarts[face] - 2, 0);
  }
  const [corners, faces] = [new Uint32Array(3 * most), new Uint32Array(most)];
  const isSound = findNotFinite(points) < 0;
  const pointsOf = (first: number, length: number): number[] => Array.from({ length }, (_, step) => at[first + step]);
  const isBroken = (point: number): boolean => findNotFinite(points.subarray(3 * point, 3 * point + 3)) >= 0;
  let count = 0;
  for (let face = 0; face < faceCount; face++) {
    const first = faceStarts ? faceStarts[face] : 3 * face;
    const sides = faceStarts ? faceStarts[face + 1] - first : 3;
    if (!isSound && pointsOf(first, sides).some(isBroken)) {
      onDropped();
      continue;
    }
    const isSimple =
      sides === 3 ||
      (sides === 4 && halvesAgree(points, 3 * at[first], 3 * at[first + 1], 3 * at[first + 2], 3 * at[first + 3]));
    const cut = isSimple ? QUAD : triangulate(points, pointsOf(first, sides));
    for (let step = 0, end = Math.min(cut.length, 3 * (sides - 2)); step < end; step += 3, count++) {
      corners[3 * count] = first + cut[step];
      corners[3 * count + 1] = first + cut[step + 1];
      corners[3 * count + 2] = first + cut[step + 2];
      faces[count] = face;
    }
  }
  return { corners: corners.subarray(0, 3 * count), faces: faces.subarray(0, count) };
}

function madeNormals(mesh: CornerMesh, corners: Uint32Array, faces: Uint32Array, degrees?: number): CornerAttribute {
  const { points: positions, cornerPoints, faceGroups } = mesh;
  const groups =
    faceGroups && degrees === undefined ? new Int32Array(faces).map((face) => faceGroups[face]) : undefined;
  const { normals = [], indices } = smoothNormals(
    { positions, indices: corners.map((corner) => cornerPoints[corner]), uvs: [] },
    { creaseDegrees: degrees ?? DEFAULT_CREASE_DEGREES, groups },
  );
  const ofCorner = new Uint32Array(cornerPoints.length);
  for (let at = 0; at < corners.length; at++) ofCorner[corners[at]] = indices[at];
  return { values: normals, stride: 3, ofCorner };
}

function bySlot(corners: Uint32Array, faces: Uint32Array, faceSlots?: ArrayLike<number>): [number, Uint32Array][] {
  if (!faceSlots) return [[0, corners]];
  const lists = new Map<number, NumberList<Uint32Array>>();
  for (let triangle = 0; triangle < faces.length; ) {
    const slot = faceSlots[faces[triangle]] || 0;
    const list = lists.get(slot) ?? new NumberList(Uint32Array);
    lists.set(slot, list);
    for (; triangle < faces.length && (faceSlots[faces[triangle]] || 0) === slot; triangle++) {
      for (let at = 3 * triangle; at < 3 * triangle + 3; at++) list.push(corners[at]);
    }
  }
  return [...lists].map(([slot, list]) => [slot, list.toArray()]);
}

function areAlike(attributes: CornerAttribute[], a: number, b: number): boolean {
  for (let index = 0; index < attributes.length; index++) {
    const { values, stride, ofCorner } = attributes[index];
    const first = stride * (ofCorner ? ofCorner[a] : a);
    const second = stride * (ofCorner ? ofCorner[b] : b);
    if (first === second) continue;
    for (let at = 0; at < stride && at < 4; at++) if (values[first + at] !== values[second + at]) return false;
  }
  return true;
}

/** Gives the corners that agree in everything one vertex. `latest` holds -1 for each point, before and after. */
function weld(
  corners: Uint32Array,
  cornerPoints: ArrayLike<number>,
  attributes: CornerAttribute[],
  latest: Int32Array,
): { indices: Uint32Array; vertexCorners: Uint32Array; vertexPoints: Uint32Array } {
  const [indices, made] = [new Uint32Array(corners.length), new Uint32Array(corners.length)];
  const earlier = new Int32Array(corners.length);
  let count = 0;
  for (let at = 0; at < corners.length; at++) {
    const corner = corners[at];
    // A quad's second triangle has two corners of its first.
    const back = at < 3 ? 0 : corner === corners[at - 3] ? 3 : corner === corners[at - 2] ? 2 : 0;
    if (back > 0) {
      indices[at] = indices[at - back];
      continue;
    }
    const point = cornerPoints[corner];
    let vertex = latest[point];
    for (let tried = 1; vertex >= 0 && !areAlike(attributes, made[vertex], corner); tried++) {
      vertex = tried < MOST_TRIED ? earlier[vertex] : -1;
    }
    if (vertex < 0) {
      vertex = count++;
      made[vertex] = corner;
      earlier[vertex] = latest[point];
      latest[point] = vertex;
    }
    indices[at] = vertex;
  }
  const vertexPoints = new Uint32Array(count);
  for (let vertex = 0; vertex < count; vertex++) {
    vertexPoints[vertex] = cornerPoints[made[vertex]];
    latest[vertexPoints[vertex]] = -1;
  }
  return { indices, vertexCorners: made.subarray(0, count), vertexPoints };
}

/** `size` numbers for each of the corners, with `blank` for what is missing or not finite. */
export function valuesAt(attribute: CornerAttribute, corners: Uint32Array, size: number, blank = 0): Float32Array {
  const { values, stride, ofCorner } = attribute;
  const gathered = new Float32Array(size * corners.length);
  for (let vertex = 0, to = 0; vertex < corners.length; vertex++) {
    const from = stride * (ofCorner ? ofCorner[corners[vertex]] : corners[vertex]);
    for (let at = 0; at < size; at++) {
      const value = at < stride ? Math.fround(values[from + at]) : blank;
      gathered[to++] = value * 0 === 0 ? value : blank;
    }
  }
  return gathered;
}

function flipV(uv: Float32Array): Float32Array {
  for (let at = 1; at < uv.length; at += 2) uv[at] = 1 - uv[at];
  return uv;
}

/** `smooth`, in degrees, takes the place of the mesh's own normals. No piece is empty. */
export function piecesOf(mesh: CornerMesh, smooth: number | undefined, warn: (problem: string) => void): Piece[] {
  const { points, cornerPoints, uvs, colors } = mesh;
  let droppedCount = 0;
  const { corners, faces } = cutFaces(mesh, () => droppedCount++);
  if (droppedCount > 0) warn(`${droppedCount} of its faces are left out, since a vertex is not finite`);
  if (corners.length === 0) return [];
  const given = smooth === undefined ? mesh.normals : undefined;
  const normals = smooth === 0 ? undefined : (given ?? madeNormals(mesh, corners, faces, smooth));
  const varying = [...uvs, normals, colors].flatMap((one) => (one && one.ofCorner !== cornerPoints ? one : []));
  const latest = new Int32Array(points.length / 3).fill(-1);
  return bySlot(corners, faces, mesh.faceSlots).map(([slot, own]) => {
    const { indices, vertexCorners, vertexPoints } = weld(own, cornerPoints, varying, latest);
    const geometry: Geometry = {
      indices,
      positions: gather(points, 3, vertexPoints),
      normals: normals && normalizeAll(valuesAt(normals, vertexCorners, 3)),
      uvs: uvs.map((uv) => uv && flipV(valuesAt(uv, vertexCorners, 2))),
      colors: colors && valuesAt(colors, vertexCorners, 4, 1).map((value) => Math.max(value, 0)),
    };
    return { slot, geometry, vertexPoints };
  });
}
