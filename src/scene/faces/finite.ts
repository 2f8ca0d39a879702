// Keeps one NaN from spoiling a model. Readers pass on such values as they find them.
import type { Warn } from '../../platform/errors.ts';
import type { Asset } from '../asset.ts';
import { findNotFinite, type Geometry } from '../vertices.ts';
import { changePrimitives } from './change.ts';

const MOST_WARNINGS = 10;

/** Without the runs of `size` indices of which one is at nowhere. An index stands for `span` vertices in a row. */
function placedOnly(positions: Float32Array, indices: Uint32Array, size: number, span = 1): Uint32Array {
  const isPlaced = (first: number): boolean => {
    for (let at = first; at < first + size; at++) {
      for (let from = 3 * indices[at]; from < 3 * (indices[at] + span); from++)
        if (!Number.isFinite(positions[from])) return false;
    }
    return true;
  };
  return indices.filter((_, at) => isPlaced(at - (at % size)));
}

/** A face is lost only if a corner has no place. Any other value has a stand-in. */
export function withFiniteValues(asset: Asset, warn: Warn): Asset {
  // Primitives may share a large array.
  const known = new WeakMap<Float32Array, Float32Array>();
  let warningCount = 0;
  return changePrimitives(asset, (primitive, { name }) => {
    const { geometry, place } = primitive;
    const tell = (problem: string): void => {
      if (warningCount++ < MOST_WARNINGS)
        warn(`${[asset.file, place, `in mesh "${name}", ${problem}`].filter(Boolean).join(': ')}.`);
    };
    let isSound = true;
    const mend = (values: Float32Array, standIn: number, what?: string): Float32Array => {
      const mended =
        known.get(values) ??
        (findNotFinite(values) < 0 ? values : values.map((value) => (Number.isFinite(value) ? value : standIn)));
      if (what && mended !== values && !known.has(values)) tell(`${what} that are not finite are read as ${standIn}`);
      known.set(values, mended);
      isSound &&= mended === values;
      return mended;
    };
    const { normals, tangents, uvs, colors } = geometry;
    const mended: Geometry = {
      ...geometry,
      positions: mend(geometry.positions, 0),
      normals: normals && mend(normals, 0, 'normals'),
      tangents: tangents && mend(tangents, 0, 'tangents'),
      uvs: uvs.map((uv) => uv && mend(uv, 0, 'texture coordinates')),
      colors: colors && mend(colors, 1, 'colours'),
    };
    if (isSound) return [primitive];
    if (mended.positions !== geometry.positions) {
      const { positions, indices, strands } = geometry;
      const size = strands ? (strands.type === 'lines' ? 2 : 1) : 3;
      const all = strands?.indices ?? indices;
      const kept = placedOnly(positions, all, size, strands?.type === 'curves' ? 4 : 1);
      const lost = (all.length - kept.length) / size;
      if (lost > 0)
        tell(`a vertex that is not finite leaves out ${lost} of ${all.length / size} ${strands?.type ?? 'triangles'}`);
      if (kept.length === 0) return [];
      if (strands) mended.strands = { ...strands, indices: kept };
      else mended.indices = kept;
    }
    return [{ ...primitive, geometry: mended }];
  });
}
