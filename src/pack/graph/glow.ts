// Estimates how bright a graph makes each triangle, for the light tree. A wrong estimate costs noise, never bias.
import { type DecodedImages, evaluate } from '../../scene/graph/evaluate.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import type { Matrix4 } from '../../scene/vectors.ts';
import type { Geometry } from '../../scene/vertices.ts';

/** For one part, though each triangle gets at least one. */
const PROBE_BUDGET = 1 << 14;
const MOST_PROBES = 1024;
/** Of the part's mean. A triangle whose probes all missed its light still gets samples. */
const LEAST_SHARE = 0.02;

export function graphBrightness(
  root: GraphNode,
  geometry: Geometry,
  images: DecodedImages,
  worldFromObject?: Matrix4,
): Float32Array {
  const { indices, positions, normals, tangents, uvs, colors } = geometry;
  const triangles = indices.length / 3;
  if (triangles === 0) return new Float32Array(0);
  const probes = Math.min(Math.ceil(PROBE_BUDGET / triangles), MOST_PROBES);
  const blend = (values: Float32Array, size: number): Float32Array =>
    new Float32Array(size * probes * triangles).map((_, at) => {
      const probe = Math.floor(at / size);
      const first = 3 * Math.floor(probe / probes);
      // A golden-ratio lattice, folded onto the triangle.
      const [x, y] = [((probe % probes) + 0.5) / probes, (0.5 + (probe % probes) * 0.618034) % 1];
      const fold = Math.min(x, y) / 2;
      const [a, b, c] = [0, 1, 2].map((corner) => values[size * indices[first + corner] + (at % size)]);
      return a + (x - fold) * (b - a) + (y - fold) * (c - a);
    });
  const points = {
    positions: blend(positions, 3),
    normals: normals && blend(normals, 3),
    tangents: tangents && blend(tangents, 4),
    colors: colors && blend(colors, 4),
    uvs: uvs.map((set) => set && blend(set, 2)),
  };
  const values = evaluate(root, points, images, worldFromObject);
  const means = new Float32Array(triangles);
  for (let at = 0; at < values.length; at++) {
    if (at % 4 < 3) means[Math.floor(at / 4 / probes)] += Math.max(values[at], 0) / (3 * probes);
  }
  const least = LEAST_SHARE * (means.reduce((sum, mean) => sum + mean / triangles, 0) || 1);
  return means.map((mean) => Math.max(mean, least));
}
