// Which triangles lie in which texels. UVs are counted in texels here, six numbers to a triangle.
import type { Size } from '../scene/projection.ts';

/** In texels: what rounding may move an edge by. One that runs along a texel's border does not reach into the next. */
const SLACK = 2e-3;

/** Gets a run of texels in one row. */
type OnSpan = (triangle: number, first: number, end: number) => void;

export interface Raster {
  uvs: Float32Array;
  /** In the world. */
  areas: Float32Array;
  size: Size;
}

/** The least and the most x of a triangle between two heights. */
function extentBetween(uvs: Float32Array, at: number, top: number, bottom: number, extent: Float64Array): void {
  let [least, most] = [Infinity, -Infinity];
  for (let from = at + 4, to = at; to < at + 6; from = to, to += 2) {
    const y = uvs[from + 1];
    const rise = uvs[to + 1] - y;
    if (rise === 0 || Math.max(y, y + rise) < top || Math.min(y, y + rise) > bottom) continue;
    const run = uvs[to] - uvs[from];
    const first = uvs[from] + run * Math.min(1, Math.max(0, (top - y) / rise));
    const last = uvs[from] + run * Math.min(1, Math.max(0, (bottom - y) / rise));
    least = Math.min(least, first, last);
    most = Math.max(most, first, last);
  }
  extent[0] = least;
  extent[1] = most;
}

/** Goes through the texels that each triangle with an area touches, or through those whose centre it holds. */
export function eachSpan({ uvs, areas, size }: Raster, kind: 'touched' | 'held', onSpan: OnSpan): void {
  const { width, height } = size;
  const reach = kind === 'touched' ? 0.5 - SLACK : -SLACK;
  const band = Math.max(reach, 0);
  const extent = new Float64Array(2);
  for (let triangle = 0, at = 0; triangle < areas.length; triangle++, at += 6) {
    if (!(areas[triangle] > 0)) continue;
    const top = Math.max(0, Math.ceil(Math.min(uvs[at + 1], uvs[at + 3], uvs[at + 5]) - 0.5 - reach));
    const bottom = Math.min(height - 1, Math.max(uvs[at + 1], uvs[at + 3], uvs[at + 5]) - 0.5 + reach);
    for (let y = top; y <= bottom; y++) {
      extentBetween(uvs, at, y + 0.5 - band, y + 0.5 + band, extent);
      const first = Math.max(0, Math.ceil(extent[0] - 0.5 - reach));
      const end = Math.min(width, Math.floor(extent[1] - 0.5 + reach) + 1);
      if (first < end) onSpan(triangle, y * width + first, y * width + end);
    }
  }
}

export interface Overlap {
  /** The texels whose centres one triangle holds or more, and those that several hold. */
  held: number;
  shared: number;
  /** For each triangle, the most earlier ones that it lies on at any one centre. */
  layers: Uint8Array;
}

export function overlapOf(raster: Raster): Overlap {
  const depths = new Uint8ClampedArray(raster.size.width * raster.size.height);
  const overlap = { held: 0, shared: 0, layers: new Uint8Array(raster.areas.length) };
  eachSpan(raster, 'held', (triangle, first, end) => {
    for (let texel = first; texel < end; texel++) {
      const depth = depths[texel]++;
      if (depth === 0) overlap.held++;
      if (depth === 1) overlap.shared++;
      if (depth > overlap.layers[triangle]) overlap.layers[triangle] = depth;
    }
  });
  return overlap;
}

/** For each texel its chart, or -1. The one that holds its centre comes before those that only touch it. */
export function ownersOf(raster: Raster, charts: Int32Array): Int32Array {
  const owners = new Int32Array(raster.size.width * raster.size.height).fill(-1);
  for (const kind of ['touched', 'held'] as const) {
    eachSpan(raster, kind, (triangle, first, end) => {
      for (let texel = first; texel < end; texel++) owners[texel] = charts[triangle];
    });
  }
  return owners;
}

/** Of the texels on the rims of charts, the share that have another chart beside them. */
export function crowdingOf(owners: Int32Array, { width }: Size): number {
  let [rim, crowded] = [0, 0];
  const compare = (a: number, b: number): void => {
    if (a === b) return;
    rim++;
    if (a >= 0 && b >= 0) crowded++;
  };
  for (let texel = 0; texel < owners.length; texel++) {
    if (texel % width > 0) compare(owners[texel], owners[texel - 1]);
    if (texel >= width) compare(owners[texel], owners[texel - width]);
  }
  return rim && crowded / rim;
}
