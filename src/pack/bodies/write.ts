// Writes a body into the `geometry` arena, as kernels/geometry/body.wesl describes it.
import { BODY_RIBBON, BODY_ROWS, NO_DIRECTION } from '../../kernels/generated/layouts.ts';
import type { Material } from '../../scene/material.ts';
import type { Primitive } from '../../scene/scene.ts';
import { hasStrands, type Stranded } from '../../scene/strands.ts';
import { halfBits, octahedral } from '../encodings.ts';
import type { PackedMesh } from '../parts.ts';
import { floatsOf } from '../words.ts';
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
  const floats = floatsOf(words);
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

/** What differs between the kinds of body. */
interface Contents {
  flags: number;
  /** From the keys of one span to those of the next. */
  spanRows: number;
  keyRows: number;
  /** After the items. */
  attributeRows: number;
  /** The body's first rows and its items are in place. */
  write(words: Uint32Array, row: number, keysRow: number, itemsRow: number): void;
}

function triangleContents(mesh: PackedMesh, { vertexCount, items }: Body, spans: number): Contents {
  const spanRows = 4 * Math.ceil(vertexCount / 2);
  const write: Contents['write'] = (words, _, keysRow, itemsRow) => {
    writeDeformingKeys(mesh, spanRows, words.subarray(4 * keysRow));
    writeTriangleWords(mesh, words.subarray(4 * itemsRow, 4 * itemsRow + items.length));
  };
  return { flags: 0, spanRows, keyRows: spans * spanRows, attributeRows: 0, write };
}

function strandContents(primitive: Stranded, keys: Primitive[][], body: Body, material: Material): Contents {
  const { vertexCount, items, order, capsules } = body;
  const spanRows = vertexCount + (capsules?.[0].length ?? 0) / 4;
  const flags = strandFlags(primitive, material);
  const attributes = strandAttributes(primitive, flags);
  const rowsOfEach = Math.ceil(vertexCount / 2);
  const write: Contents['write'] = (words, row, keysRow, itemsRow) => {
    for (const [at, [key]] of keys.entries()) {
      const target = floatsOf(words.subarray(4 * (keysRow + at * spanRows)));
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
      next += rowsOfEach;
    }
  };
  const attributeRows = attributes.filter(Boolean).length * rowsOfEach;
  return { flags, spanRows, keyRows: keys.length * spanRows, attributeRows, write };
}

export interface BodyWriter {
  rowCount: number;
  /** `material` is as a triangle would have it. */
  write(words: Uint32Array, row: number, material: number, firstVertexRow: number): void;
}

export function bodyWriter(mesh: PackedMesh, body: Body, materials: readonly Material[]): BodyWriter {
  const { primitive, flags: triangleFlags, firstTriangle } = mesh.parts[0];
  const keys = mesh.keys ?? [[primitive]];
  const spans = keys.length - 1;
  const contents = hasStrands(primitive)
    ? strandContents(primitive, keys, body, materials[primitive.material])
    : triangleContents(mesh, body, spans);
  // Keys start on a multiple of four rows, so that a group of points or triangles fills whole cache lines.
  const rowCount = BODY_ROWS + 3 + contents.keyRows + body.items.length / 4 + contents.attributeRows;
  const write: BodyWriter['write'] = (words, row, material, firstVertexRow) => {
    const keysRow = 4 * Math.ceil((row + BODY_ROWS) / 4);
    const itemsRow = keysRow + contents.keyRows;
    words.set([body.kind + contents.flags, triangleFlags + firstTriangle, material, itemsRow], 4 * row);
    words.set([keysRow, contents.spanRows, spans, firstVertexRow], 4 * row + 4);
    words.set(body.items, 4 * itemsRow);
    contents.write(words, row, keysRow, itemsRow);
  };
  return { rowCount, write };
}
