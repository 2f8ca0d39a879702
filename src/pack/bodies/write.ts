// Writes a body into the `geometry` arena, as kernels/geometry/body.wesl describes it.
import { BODY_RIBBON, BODY_ROWS, NO_DIRECTION } from '../../kernels/generated/layouts.ts';
import type { Material } from '../../scene/material.ts';
import { hasStrands, type Stranded } from '../../scene/strands.ts';
import { halfBits, octahedral } from '../encodings.ts';
import type { PackedMesh } from '../parts.ts';
import type { Body } from './body.ts';
import { verticesIn } from './deforming.ts';
import { strandFlags, strandUvs, writeBalls } from './strands.ts';

/** A pair of words for each vertex. */
type Attribute = (vertex: number, words: Uint32Array, at: number) => void;

function strandAttributes(primitive: Stranded, flags: number): (Attribute | undefined)[] {
  const { colors, normals } = primitive;
  const uvs = strandUvs(primitive);
  const uvWords = uvs && new Uint32Array(uvs.buffer, uvs.byteOffset, uvs.length);
  return [
    colors &&
      ((vertex, words, at) => {
        words[at] = halfBits(colors[4 * vertex]) | (halfBits(colors[4 * vertex + 1]) << 16);
        words[at + 1] = halfBits(colors[4 * vertex + 2]) | (halfBits(colors[4 * vertex + 3]) << 16);
      }),
    uvWords &&
      ((vertex, words, at) => {
        words[at] = uvWords[2 * vertex];
        words[at + 1] = uvWords[2 * vertex + 1];
      }),
    normals && flags & BODY_RIBBON
      ? (vertex, words, at) => {
          words[at] = octahedral(normals[3 * vertex], normals[3 * vertex + 1], normals[3 * vertex + 2]);
        }
      : undefined,
  ];
}

function writeDeformingKeys({ parts, keys = [] }: PackedMesh, spanRows: number, words: Uint32Array): void {
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  const put = (to: number, positions: Float32Array, at: number, normal: number): void => {
    for (let axis = 0; axis < 3; axis++) floats[to + axis] = positions[at + axis];
    words[to + 3] = normal;
  };
  for (const [number, key] of keys.entries()) {
    // A key starts one span and ends the one before.
    let to = 4 * number * spanRows;
    for (const [slot, { positions, normals }] of key.entries()) {
      for (const vertex of verticesIn(key[slot], parts[slot])) {
        const at = 3 * vertex;
        const normal = normals ? octahedral(normals[at], normals[at + 1], normals[at + 2]) : NO_DIRECTION;
        if (number + 1 < keys.length) put(to, positions, at, normal);
        if (number > 0) put(to + 4 - 4 * spanRows, positions, at, normal);
        to += 8;
      }
    }
  }
}

/** Turns the triangles' numbers within the mesh into their words. */
function writeTriangleWords({ parts }: PackedMesh, items: Uint32Array): void {
  const flags = new Uint32Array(parts.reduce((sum, { indices }) => sum + indices.length / 3, 0));
  const first = parts[0].firstTriangle;
  for (const part of parts)
    flags.fill(part.flags, part.firstTriangle - first, part.firstTriangle - first + part.indices.length / 3);
  for (let at = 3; at < items.length; at += 4) items[at] += first + flags[items[at]];
}

export interface BodyWriter {
  rowCount: number;
  /** `material` is as a triangle would have it. */
  write(words: Uint32Array, row: number, material: number, firstVertexRow: number): void;
}

export function bodyWriter(mesh: PackedMesh, body: Body, materials: readonly Material[]): BodyWriter {
  const { primitive, flags: triangleFlags, firstTriangle } = mesh.parts[0];
  const { vertexCount, items, order, capsules } = body;
  const keys = mesh.keys ?? [[primitive]];
  const keyRows = hasStrands(primitive)
    ? vertexCount + (capsules?.[0].length ?? 0) / 4
    : 4 * Math.ceil(vertexCount / 2);
  const allKeyRows = keyRows * (hasStrands(primitive) ? keys.length : keys.length - 1);
  const flags = hasStrands(primitive) ? strandFlags(primitive, materials[primitive.material]) : 0;
  const attributes = hasStrands(primitive) ? strandAttributes(primitive, flags) : [];
  const attributeRows = Math.ceil(vertexCount / 2);
  // Keys start on a multiple of four rows, so that a group of points or triangles fills whole cache lines.
  const rowCount = BODY_ROWS + 3 + allKeyRows + items.length / 4 + attributes.filter(Boolean).length * attributeRows;
  const write: BodyWriter['write'] = (words, row, material, firstVertexRow) => {
    const keysRow = 4 * Math.ceil((row + BODY_ROWS) / 4);
    const itemsRow = keysRow + allKeyRows;
    words.set([body.kind + flags, triangleFlags + firstTriangle, material, itemsRow], 4 * row);
    words.set([keysRow, keyRows, keys.length - 1, firstVertexRow], 4 * row + 4);
    words.set(items, 4 * itemsRow);
    if (!hasStrands(primitive)) {
      writeDeformingKeys(mesh, keyRows, words.subarray(4 * keysRow));
      writeTriangleWords(mesh, words.subarray(4 * itemsRow, 4 * itemsRow + items.length));
      return;
    }
    for (const [at, [key]] of keys.entries()) {
      const target = new Float32Array(words.buffer, 16 * (keysRow + at * keyRows));
      writeBalls(key as Stranded, body, primitive.strands.roundFromObject, target);
      if (capsules) target.set(capsules[at], 4 * vertexCount);
    }
    words[4 * row + 11] = vertexCount;
    let next = itemsRow + items.length / 4;
    for (const [at, attribute] of attributes.entries()) {
      if (!attribute) continue;
      words[4 * row + 8 + at] = 2 * next;
      const count = order?.length ?? vertexCount;
      for (let index = 0; index < count; index++) attribute(order ? order[index] : index, words, 4 * next + 2 * index);
      next += attributeRows;
    }
  };
  return { rowCount, write };
}
