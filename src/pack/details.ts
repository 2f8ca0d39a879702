// The end of the `geometry` arena: the instances' details, and the bindings, keys and bodies that they lead to.
import { ABSENT_KEY, KEY_ROWS } from '../kernels/generated/layouts.ts';
import type { Material } from '../scene/material.ts';
import { bodyWriter } from './bodies/write.ts';
import type { Arrangement, PackedMesh } from './parts.ts';
import { matrixRows } from './placing.ts';
import { floatsOf } from './words.ts';

export const isBound = ({ bindings }: PackedMesh): boolean => bindings.length > 1;

/** What a part's triangles hold: its material, or its place among the instance's bindings. */
export const storedMaterial = (mesh: PackedMesh, slot: number): number =>
  isBound(mesh) ? slot : mesh.parts[slot].primitive.material;

export interface DetailsWriter {
  rowCount: number;
  /** `vertexRows` are where each mesh's vertices start. */
  write(words: Uint32Array, firstRow: number, vertexRows: number[]): void;
}

export function detailsWriter({ meshes, instances }: Arrangement, materials: readonly Material[]): DetailsWriter {
  const bodies = meshes.map((mesh) => mesh.body && bodyWriter(mesh, mesh.body, materials));
  const bindingRows = (mesh: PackedMesh): number =>
    isBound(mesh) ? Math.ceil((mesh.bindings.length * mesh.parts.length) / 4) : 0;
  const rowCount =
    instances.reduce((sum, { keys = [] }) => sum + 1 + KEY_ROWS * keys.length, 1) +
    meshes.reduce((sum, mesh, at) => sum + bindingRows(mesh) + (bodies[at]?.rowCount ?? 0), 0);
  const write: DetailsWriter['write'] = (words, firstRow, vertexRows) => {
    const floats = floatsOf(words);
    let row = firstRow + instances.length + 1;
    const starts = meshes.map((mesh, at) => {
      const start = { bindings: isBound(mesh) ? 4 * row : 0, body: bodies[at] ? row + bindingRows(mesh) : 0 };
      if (isBound(mesh))
        words.set(
          mesh.bindings.flat().map(({ primitive }) => primitive.material),
          start.bindings,
        );
      bodies[at]?.write(words, start.body, storedMaterial(mesh, 0), vertexRows[at]);
      row += bindingRows(mesh) + (bodies[at]?.rowCount ?? 0);
      return start;
    });
    for (const [index, { mesh, binding, keys = [] }] of instances.entries()) {
      const { bindings, body } = starts[mesh];
      const details = [
        bindings && bindings + binding * meshes[mesh].parts.length,
        row,
        Math.max(0, keys.length - 1),
        body,
      ];
      words.set(details, 4 * (firstRow + index + 1));
      for (const key of keys) {
        if (key) floats.set(matrixRows(key), 4 * row);
        else words[4 * row] = ABSENT_KEY;
        row += KEY_ROWS;
      }
    }
  };
  return { rowCount, write };
}
