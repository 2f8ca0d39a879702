// Packs the `geometry` arena, which kernels/geometry/arena.wesl describes.
import { FIRST_VERTEX_ROW, INSTANCE_ROWS, NO_DIRECTION, VERTEX_ROWS } from '../kernels/generated/layouts.ts';
import { graphNeeds } from '../scene/graph/needs.ts';
import type { Material } from '../scene/material.ts';
import { column, cross, determinant, identity, invert, scale } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';
import { detailsWriter, storedMaterial } from './details.ts';
import { halfBits, octahedral } from './encodings.ts';
import { type Arrangement, type Part, writePositions } from './parts.ts';
import { matrixRows } from './placing.ts';
import { formOf } from './shapes.ts';
import { type Allocate, floatsOf, ownWords } from './words.ts';

const VERTEX_WORDS = 4 * VERTEX_ROWS;
const BARE_VERTEX = Uint32Array.of(0, 0, 0, NO_DIRECTION, 0, 0, NO_DIRECTION, 0);
const AXES: Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function repeat(pattern: Uint32Array, target: Uint32Array): void {
  target.set(pattern);
  for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
}

/** Encodes a direction for each vertex, after taking the three axes to `axes`. */
function writeDirections(part: Part, source: Float32Array, stride: number, axes: Vec3[], target: Uint32Array): void {
  const m = Float64Array.from(axes.flat());
  const { sourceVertices } = part;
  for (let index = 0; index < sourceVertices.length; index++) {
    const from = stride * sourceVertices[index];
    const x = source[from];
    const y = source[from + 1];
    const z = source[from + 2];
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
  if (normals) writeDirections(part, normals, 3, normalAxes, vertices.subarray(3));
  if (!tangents) return;
  writeDirections(part, tangents, 4, axes, vertices.subarray(6));
  for (let index = 0; index < part.sourceVertices.length; index++) {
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

/** A colour and the UV sets after the first, or nothing. */
export function extraPairs({ primitive }: Part, materials: readonly Material[]): number {
  const lastSet = Math.max(
    graphNeeds(materials[primitive.material]).lastUvSet,
    ...Object.values(materials[primitive.material].textures).map((texture) => texture?.uvSet ?? 0),
  );
  return primitive.colors || lastSet > 0 ? 1 + lastSet : 0;
}

function writeExtras(part: Part, pairs: number, firstPair: number, words: Uint32Array, vertices: Uint32Array): void {
  const { colors } = part.primitive;
  const halves = new Uint16Array(words.buffer, words.byteOffset + 8 * firstPair, 2 * words.length - 4 * firstPair);
  for (let index = 0; index < part.sourceVertices.length; index++) {
    vertices[VERTEX_WORDS * index + 7] = firstPair + pairs * index;
    for (let channel = 0; channel < 4; channel++) {
      halves[4 * pairs * index + channel] = halfBits(colors ? colors[4 * part.sourceVertices[index] + channel] : 1);
    }
  }
  for (let uvSet = 1; uvSet < pairs; uvSet++)
    writeUvs(part, uvSet, floatsOf(words.subarray(2 * (firstPair + uvSet))), 2 * pairs);
}

function writeTriangles({ indices }: Part, material: number, firstVertexRow: number, target: Uint32Array): void {
  for (let corner = 0, to = 0; corner < indices.length; corner += 3, to += 4) {
    target[to] = firstVertexRow + VERTEX_ROWS * indices[corner];
    target[to + 1] = firstVertexRow + VERTEX_ROWS * indices[corner + 1];
    target[to + 2] = firstVertexRow + VERTEX_ROWS * indices[corner + 2];
    target[to + 3] = material;
  }
}

/** The section's row is left to the caller. */
export function packGeometry(
  arrangement: Arrangement,
  materials: readonly Material[],
  allocate: Allocate = ownWords,
): Uint32Array {
  const { world, meshes, instances, triangleCount } = arrangement;
  const stored = [
    ...meshes.flatMap((mesh, index) =>
      mesh.parts.map((part, slot) => ({
        part,
        mesh: index,
        material: storedMaterial(mesh, slot),
        pairs: mesh.bindings.reduce((most, parts) => Math.max(most, extraPairs(parts[slot], materials)), 0),
      })),
    ),
    ...world.map((part) => ({
      part,
      mesh: meshes.length,
      material: part.primitive.material,
      pairs: extraPairs(part, materials),
    })),
  ];
  // Vertices start on an even row, so that each lies in one 32-byte sector.
  let vertexRow = FIRST_VERTEX_ROW;
  const trianglesRow = stored.reduce((row, { part }) => row + VERTEX_ROWS * part.sourceVertices.length, vertexRow);
  const instancesRow = trianglesRow + triangleCount;
  let extraPair = 2 * (instancesRow + INSTANCE_ROWS * (instances.length + 1));
  const detailsRow = Math.ceil(
    stored.reduce((pair, { part, pairs }) => pair + pairs * part.sourceVertices.length, extraPair) / 2,
  );
  const details = detailsWriter(arrangement, materials);
  const words = allocate(4 * (detailsRow + details.rowCount));
  const floats = floatsOf(words);
  words.set([trianglesRow, instancesRow, stored.filter(({ part }) => part.shape).length, detailsRow]);
  const vertexRows: number[] = [];
  for (const { part, mesh, material, pairs } of stored) {
    vertexRows[mesh] ??= vertexRow;
    if (part.indices.length === 0) continue;
    const vertices = words.subarray(4 * vertexRow);
    repeat(BARE_VERTEX, vertices.subarray(0, VERTEX_WORDS * part.sourceVertices.length));
    writePositions(part, floats, 4 * vertexRow, VERTEX_WORDS);
    writeFrames(part, vertices);
    writeUvs(part, 0, floats.subarray(4 * vertexRow + 4), VERTEX_WORDS);
    if (part.shape) floats.set(formOf(part.shape), 4 * vertexRow + 4);
    writeTriangles(part, material, vertexRow, words.subarray(4 * (trianglesRow + part.firstTriangle)));
    if (pairs > 0) writeExtras(part, pairs, extraPair, words, vertices);
    extraPair += pairs * part.sourceVertices.length;
    vertexRow += VERTEX_ROWS * part.sourceVertices.length;
  }
  for (const [index, matrix] of [identity(), ...instances.map((instance) => instance.worldFromObject)].entries()) {
    const at = 4 * (instancesRow + INSTANCE_ROWS * index);
    floats.set(matrixRows(matrix), at);
    floats.set(matrixRows(invert(matrix)), at + 12);
  }
  details.write(words, detailsRow, vertexRows);
  return words;
}
