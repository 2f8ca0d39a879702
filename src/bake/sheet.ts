// The triangles that a map covers, as one flat list in the world.
import { determinant, invert } from '../scene/matrix.ts';
import type { Instance, Primitive } from '../scene/scene.ts';

/** One primitive of one instance. */
export interface Piece {
  instance: Instance;
  primitive: Primitive;
}

export interface Sheet {
  pieces: Piece[];
  /** The first triangle of each piece, and then the count of all. */
  firsts: number[];
  count: number;
  /** xyz for each corner, from a point among them, so that f32 is precise. */
  positions: Float32Array;
  /** Unit vectors, or zero: for each corner as it is shaded, and for each triangle on its front. */
  normals: Float32Array;
  faceNormals: Float32Array;
  areas: Float32Array;
}

function writeUnit(target: Float32Array, at: number, x: number, y: number, z: number): number {
  const length = Math.sqrt(x * x + y * y + z * z);
  const scale = length > 0 ? 1 / length : 0;
  target[at] = x * scale;
  target[at + 1] = y * scale;
  target[at + 2] = z * scale;
  return length;
}

function addPiece(sheet: Sheet, { instance, primitive }: Piece, first: number, origin: number[]): void {
  const { positions: p, normals, faceNormals, areas } = sheet;
  const { indices, positions: from, normals: own } = primitive;
  const m = Float64Array.from(instance.worldFromObject);
  const back = Float64Array.from(invert(instance.worldFromObject));
  const side = Math.sign(determinant(instance.worldFromObject));
  for (let corner = 0, to = 9 * first; corner < indices.length; corner++) {
    const at = 3 * indices[corner];
    for (let axis = 0; axis < 3; axis++) {
      p[to++] =
        m[axis] * from[at] + m[4 + axis] * from[at + 1] + m[8 + axis] * from[at + 2] + m[12 + axis] - origin[axis];
    }
  }
  const turned = (at: number, axis: number): number =>
    own ? back[4 * axis] * own[at] + back[4 * axis + 1] * own[at + 1] + back[4 * axis + 2] * own[at + 2] : 0;
  const across = (at: number, u: number, v: number): number =>
    side *
    ((p[at + 3 + u] - p[at + u]) * (p[at + 6 + v] - p[at + v]) -
      (p[at + 3 + v] - p[at + v]) * (p[at + 6 + u] - p[at + u]));
  for (let triangle = first, corner = 0; corner < indices.length; triangle++) {
    const at = 9 * triangle;
    areas[triangle] = writeUnit(faceNormals, 3 * triangle, across(at, 1, 2), across(at, 2, 0), across(at, 0, 1)) / 2;
    for (let to = at; to < at + 9; to += 3) {
      const vertex = 3 * indices[corner++];
      if (writeUnit(normals, to, turned(vertex, 0), turned(vertex, 1), turned(vertex, 2)) > 0) continue;
      for (let axis = 0; axis < 3; axis++) normals[to + axis] = faceNormals[3 * triangle + axis];
    }
  }
}

export function sheetOf(pieces: Piece[]): Sheet {
  const firsts = [0];
  for (const { primitive } of pieces) firsts.push(firsts[firsts.length - 1] + primitive.indices.length / 3);
  const count = firsts[pieces.length];
  const [positions, normals, faceNormals, areas] = [9, 9, 3, 1].map((size) => new Float32Array(size * count));
  const sheet = { pieces, firsts, count, positions, normals, faceNormals, areas };
  const origin = Array.from(pieces[0].instance.worldFromObject).slice(12, 15);
  for (const [at, piece] of pieces.entries()) addPiece(sheet, piece, firsts[at], origin);
  return sheet;
}

/** For each triangle, a number that its piece decides. */
export function labelsOf({ pieces, firsts, count }: Sheet, labelOf: (piece: Piece, at: number) => number): Int32Array {
  const labels = new Int32Array(count);
  for (const [at, piece] of pieces.entries()) labels.fill(labelOf(piece, at), firsts[at], firsts[at + 1]);
  return labels;
}

/** A UV set at each corner, times `scale`. */
export function cornerUvs({ pieces, count }: Sheet, uvSet: number, [width, height] = [1, 1]): Float32Array {
  const corners = new Float32Array(6 * count);
  let to = 0;
  for (const { primitive } of pieces) {
    const uvs = primitive.uvs[uvSet] as Float32Array;
    for (const vertex of primitive.indices) {
      corners[to++] = width * uvs[2 * vertex];
      corners[to++] = height * uvs[2 * vertex + 1];
    }
  }
  return corners;
}
