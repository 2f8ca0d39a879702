// Packs the `geometry` arena, which kernels/geometry/surface.wesl describes.
import { INSTANCE_ROWS, NO_DIRECTION, VERTEX_ROWS } from '../kernels/generated/layouts.ts';
import type { Material } from '../scene/material.ts';
import { column, cross, determinant, identity, invert, scale } from '../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../scene/scene.ts';
import { type Arrangement, type Part, writePositions } from './parts.ts';
import { formOf } from './shapes.ts';

const VERTEX_WORDS = 4 * VERTEX_ROWS;
const AXES: Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function octahedral(x: number, y: number, z: number): number {
  const size = Math.abs(x) + Math.abs(y) + Math.abs(z);
  if (!(size > 0)) return NO_DIRECTION;
  const u = z >= 0 ? x : (size - Math.abs(y)) * (x >= 0 ? 1 : -1);
  const v = z >= 0 ? y : (size - Math.abs(x)) * (y >= 0 ? 1 : -1);
  return ((Math.round((32767 * u) / size) & 0xffff) | (Math.round((32767 * v) / size) << 16)) >>> 0;
}

/** Encodes a direction for each vertex, after taking the three axes to `axes`. */
function writeDirections(
  part: Part,
  source: Float32Array | undefined,
  stride: number,
  axes: Vec3[],
  target: Uint32Array,
): void {
  const m = Float64Array.from(axes.flat());
  const { sourceVertices } = part;
  for (let index = 0; index < sourceVertices.length; index++) {
    const from = stride * sourceVertices[index];
    const x = source ? source[from] : 0;
    const y = source ? source[from + 1] : 0;
    const z = source ? source[from + 2] : 0;
    target[VERTEX_WORDS * index] = octahedral(
      m[0] * x + m[3] * y + m[6] * z,
      m[1] * x + m[4] * y + m[7] * z,
      m[2] * x + m[5] * y + m[8] * z,
    );
  }
}

function writeFrames(part: Part, vertices: Uint32Array): void {
  const { normals, tangents } = part.primitive;
  const matrix = part.placed?.worldFromObject;
  const axes = matrix ? [0, 1, 2].map((axis) => column(matrix, axis)) : AXES;
  const handedness = matrix && determinant(matrix) < 0 ? -1 : 1;
  // Cofactors are the inverse transpose up to a factor, and exist even where the matrix flattens the mesh.
  const normalAxes = axes.map((_, axis) => scale(cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]), handedness));
  writeDirections(part, normals, 3, normalAxes, vertices.subarray(3));
  writeDirections(part, tangents, 4, axes, vertices.subarray(6));
  for (let index = 0; tangents && index < part.sourceVertices.length; index++) {
    const word = VERTEX_WORDS * index + 6;
    const isNegative = tangents[4 * part.sourceVertices[index] + 3] * handedness < 0;
    if (vertices[word] !== NO_DIRECTION) vertices[word] = (vertices[word] & ~1) | Number(isNegative);
  }
}

function writeUvs(part: Part, uvSet: number, target: Float32Array, stride: number): void {
  const uvs = part.primitive.uvs[uvSet];
  const { sourceVertices } = part;
  for (let index = 0; uvs && index < sourceVertices.length; index++) {
    target[stride * index] = uvs[2 * sourceVertices[index]];
    target[stride * index + 1] = uvs[2 * sourceVertices[index] + 1];
  }
}

/** The nearest half float to a colour component; those too small to be normal become 0. */
function halfBits(value: number): number {
  if (!(value >= 2 ** -14)) return 0;
  const exponent = Math.floor(Math.log2(value));
  return Math.min(0x7bff, ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent)));
}

/** A colour and the UV sets after the first, or nothing. */
export function extraPairs({ primitive }: Part, materials: readonly Material[]): number {
  const lastSet = Math.max(
    0,
    ...Object.values(materials[primitive.material].textures).map((texture) => texture?.uvSet ?? 0),
  );
  return primitive.colors || lastSet > 0 ? 1 + lastSet : 0;
}

function writeExtras(part: Part, pairs: number, firstPair: number, words: Uint32Array, vertices: Uint32Array): void {
  const { colors } = part.primitive;
  const halves = new Uint16Array(words.buffer, 8 * firstPair);
  for (let index = 0; index < part.sourceVertices.length; index++) {
    vertices[VERTEX_WORDS * index + 7] = firstPair + pairs * index;
    for (let channel = 0; channel < 4; channel++) {
      halves[4 * pairs * index + channel] = halfBits(colors ? colors[4 * part.sourceVertices[index] + channel] : 1);
    }
  }
  for (let uvSet = 1; uvSet < pairs; uvSet++)
    writeUvs(part, uvSet, new Float32Array(words.buffer, 8 * (firstPair + uvSet)), 2 * pairs);
}

function writeTriangles({ indices, primitive }: Part, firstVertexRow: number, target: Uint32Array): void {
  for (let corner = 0, to = 0; corner < indices.length; corner += 3, to += 4) {
    target[to] = firstVertexRow + VERTEX_ROWS * indices[corner];
    target[to + 1] = firstVertexRow + VERTEX_ROWS * indices[corner + 1];
    target[to + 2] = firstVertexRow + VERTEX_ROWS * indices[corner + 2];
    target[to + 3] = primitive.material;
  }
}

const matrixRows = (m: Matrix4): number[] => [0, 1, 2].flatMap((row) => [m[row], m[row + 4], m[row + 8], m[row + 12]]);

export function packGeometry(
  { world, meshes, instances, triangleCount }: Arrangement,
  materials: readonly Material[],
): Uint32Array {
  const parts = [...meshes.flatMap((mesh) => mesh.parts), ...world];
  const sum = (count: (part: Part) => number): number => parts.reduce((total, part) => total + count(part), 0);
  // Vertices start on an even row, so that each lies in one 32-byte sector.
  let vertexRow = 2;
  const trianglesRow = vertexRow + VERTEX_ROWS * sum((part) => part.sourceVertices.length);
  const instancesRow = trianglesRow + triangleCount;
  let extraPair = 2 * (instancesRow + INSTANCE_ROWS * (instances.length + 1));
  const pairCount = extraPair + sum((part) => part.sourceVertices.length * extraPairs(part, materials));
  const words = new Uint32Array(4 * Math.ceil(pairCount / 2));
  const floats = new Float32Array(words.buffer);
  words.set([trianglesRow, instancesRow, parts.filter((part) => part.shape).length]);
  for (const part of parts) {
    const vertices = words.subarray(4 * vertexRow);
    writePositions(part, floats, 4 * vertexRow, VERTEX_WORDS);
    writeFrames(part, vertices);
    writeUvs(part, 0, floats.subarray(4 * vertexRow + 4), VERTEX_WORDS);
    if (part.shape) floats.set(formOf(part.shape), 4 * vertexRow + 4);
    writeTriangles(part, vertexRow, words.subarray(4 * (trianglesRow + part.firstTriangle)));
    const pairs = extraPairs(part, materials);
    if (pairs > 0) writeExtras(part, pairs, extraPair, words, vertices);
    extraPair += pairs * part.sourceVertices.length;
    vertexRow += VERTEX_ROWS * part.sourceVertices.length;
  }
  for (const [index, matrix] of [identity(), ...instances.map((instance) => instance.worldFromObject)].entries()) {
    floats.set([...matrixRows(matrix), ...matrixRows(invert(matrix))], 4 * (instancesRow + INSTANCE_ROWS * index));
  }
  return words;
}
