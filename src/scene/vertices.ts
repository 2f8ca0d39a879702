import type { Primitive } from './scene.ts';

export type Geometry = Omit<Primitive, 'material'>;

export function gather(values: Float32Array, size: number, sources: Uint32Array): Float32Array {
  const gathered = new Float32Array(size * sources.length);
  for (let vertex = 0, to = 0; vertex < sources.length; vertex++) {
    for (let from = size * sources[vertex], end = from + size; from < end; from++) gathered[to++] = values[from];
  }
  return gathered;
}

/** The same attributes, with vertex `i` copied from vertex `sources[i]`. */
export function copyVertices(geometry: Geometry, sources: Uint32Array, indices: Uint32Array): Geometry {
  const { positions, normals, uvs, colors } = geometry;
  return {
    indices,
    positions: gather(positions, 3, sources),
    normals: normals && gather(normals, 3, sources),
    uvs: uvs.map((uv) => uv && gather(uv, 2, sources)),
    colors: colors && gather(colors, 4, sources),
  };
}

/** Three vertices of its own for each triangle. */
export function unshare(geometry: Geometry): Geometry {
  const corners = geometry.indices.map((_, corner) => corner);
  return copyVertices(geometry, geometry.indices, corners);
}

/** The position of the first NaN or infinity, or -1. */
export function findNotFinite(values: Float32Array): number {
  for (let at = 0; at < values.length; at++) if (values[at] * 0 !== 0) return at;
  return -1;
}
