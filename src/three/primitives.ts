// The runs of a mesh's triangles that three.js would draw, one for each material.
import { BackSide, type Material, type Mesh, type MeshStandardMaterial } from 'three';
import type { PrimitiveData } from '../api/browser.ts';
import type { Vertices } from './vertices.ts';

export interface Run {
  material: Material;
  /** In corners. */
  start: number;
  count: number;
}

export function runsOf({ geometry, material }: Mesh): Run[] {
  const { drawRange, index, attributes } = geometry;
  const limit = Math.min(drawRange.start + drawRange.count, (index ?? attributes.position)?.count ?? 0);
  const groups = Array.isArray(material)
    ? geometry.groups.map(({ start, count, materialIndex = 0 }) => ({
        start,
        count,
        material: material[materialIndex],
      }))
    : [{ start: 0, count: Infinity, material }];
  return groups.flatMap((group) => {
    const start = Math.max(group.start, drawRange.start);
    const count = 3 * Math.floor((Math.min(group.start + group.count, limit) - start) / 3);
    return count > 0 && group.material?.visible && group.material.colorWrite ? [{ ...group, start, count }] : [];
  });
}

const isFlat = (material: Material): boolean => Boolean((material as MeshStandardMaterial).flatShading);

/** All that `primitiveOf` reads from a run. */
export function runKey({ material, start, count }: Run): string {
  return [start, count, material.side === BackSide, isFlat(material), material.vertexColors].join();
}

export function usesOwnTangents({ geometry }: Mesh, material: Material): boolean {
  return Boolean(geometry.attributes.tangent && geometry.attributes.normal) && !isFlat(material);
}

export function primitiveOf(mesh: Mesh, vertices: Vertices, { material, start, count }: Run): PrimitiveData {
  const source = mesh.geometry.index?.array;
  const indices = source ? new Uint32Array(source.subarray(start, start + count)) : new Uint32Array(count);
  for (let corner = 0; !source && corner < count; corner++) indices[corner] = start + corner;
  let normals = isFlat(material) ? undefined : vertices.normals;
  if (material.side === BackSide) {
    // Reversing the whole list turns every triangle over.
    indices.reverse();
    normals = normals?.map((value) => -value);
  }
  return {
    positions: vertices.positions,
    uvs: vertices.uvs,
    indices,
    normals,
    tangents: usesOwnTangents(mesh, material) ? vertices.tangents : undefined,
    colors: material.vertexColors ? vertices.colors : undefined,
  };
}
