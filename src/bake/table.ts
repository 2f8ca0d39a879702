// Packs the table that kernels/sources/texel_sites.wesl describes.
import { TEXEL_RECORD_WORDS } from '../kernels/generated/layouts.ts';
import { octahedral } from '../pack/encodings.ts';
import type { Arrangement, Part } from '../pack/parts.ts';
import { determinant, transformDirection } from '../scene/matrix.ts';
import type { Instance } from '../scene/scene.ts';
import { eachSpan } from './coverage.ts';
import type { Piece } from './sheet.ts';
import type { Surface } from './surface.ts';

export interface TexelTable {
  words: Uint32Array;
  firstRecord: number;
  firstTangent: number;
}

/** A part, and the number of its instance on the device. */
type Placed = [part: Part, instance: number];

function partsByInstance({ world, meshes, instances }: Arrangement, all: Instance[]): Map<number, Placed[]> {
  const parts = new Map<number, Placed[]>(all.map(({ id }) => [id, []]));
  for (const part of world) parts.get(part.placed?.object ?? -1)?.push([part, 0]);
  for (const [at, { mesh, binding, object }] of instances.entries()) {
    for (const part of meshes[mesh].bindings[binding]) parts.get(object)?.push([part, at + 1]);
  }
  return parts;
}

function tangentWords({ instance: { worldFromObject }, primitive }: Piece, uvSet: number): Uint32Array {
  const [xy, zw] = [primitive.uvs[uvSet], primitive.uvs[uvSet + 1]] as Float32Array[];
  const handedness = Math.sign(determinant(worldFromObject));
  return new Uint32Array(xy.length / 2).map((_, vertex) => {
    const at = 2 * vertex;
    const word = octahedral(...transformDirection(worldFromObject, [xy[at], xy[at + 1], zw[at]]));
    return (word & ~1) | Number(zw[at + 1] * handedness < 0);
  });
}

function writeRecords(table: TexelTable, surface: Surface, arrangement: Arrangement): void {
  const { words, firstRecord, firstTangent } = table;
  const { sheet, uvs, tangentSet } = surface;
  const floats = new Float32Array(words.buffer);
  const parts = partsByInstance(arrangement, surface.lit.scene.instances);
  for (const [at, piece] of sheet.pieces.entries()) {
    const { indices } = piece.primitive;
    const own = parts.get(piece.instance.id) ?? [];
    const found = own.findIndex(([{ primitive }]) => primitive.indices === indices);
    if (found < 0) throw new Error(`"${piece.instance.name}" has not been packed as it is`);
    const [[part, instance]] = own.splice(found, 1);
    const isRewound = part.placed !== undefined && determinant(part.placed.worldFromObject) < 0;
    const tangents = tangentSet === undefined ? undefined : tangentWords(piece, tangentSet);
    for (let local = 0, triangle = sheet.firsts[at]; 3 * local < indices.length; local++, triangle++) {
      const record = firstRecord + TEXEL_RECORD_WORDS * triangle;
      words[record] = part.flags + part.firstTriangle + local;
      words[record + 1] = instance;
      for (let corner = 0; corner < 3; corner++) {
        const from = isRewound ? (3 - corner) % 3 : corner;
        floats[record + 2 + 2 * corner] = uvs[6 * triangle + 2 * from];
        floats[record + 3 + 2 * corner] = uvs[6 * triangle + 2 * from + 1];
        if (tangents) words[firstTangent + 3 * triangle + corner] = tangents[indices[3 * local + from]];
      }
    }
  }
}

/** A texel lists only the triangles of its own chart. */
export function packTable(surface: Surface, arrangement: Arrangement): TexelTable {
  const { owners, charts, sheet } = surface;
  const ends = new Uint32Array(owners.length + 1);
  eachSpan(surface, 'touched', (triangle, first, end) => {
    for (let texel = first; texel < end; texel++) if (owners[texel] === charts.labels[triangle]) ends[texel]++;
  });
  ends[0] += ends.length;
  for (let texel = 1; texel < ends.length; texel++) ends[texel] += ends[texel - 1];
  const firstRecord = ends[owners.length];
  const firstTangent = firstRecord + TEXEL_RECORD_WORDS * sheet.count;
  const words = new Uint32Array(firstTangent + (surface.tangentSet === undefined ? 0 : 3 * sheet.count));
  words.set(ends);
  // Each list is filled from its end, which leaves its start behind.
  eachSpan(surface, 'touched', (triangle, first, end) => {
    for (let texel = first; texel < end; texel++) {
      if (owners[texel] === charts.labels[triangle]) words[--words[texel]] = triangle;
    }
  });
  const table = { words, firstRecord, firstTangent };
  writeRecords(table, surface, arrangement);
  return table;
}
