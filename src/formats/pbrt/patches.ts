// Triangles for the surfaces that rays cannot meet exactly.
import { add, cross, length, normalize, scale, subtract, vectorAt } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { NumberList } from '../shared/numbers.ts';

type Vertex = [position: Vec3, normal: Vec3, uv: number[]];

/** Grids of cells over u and v from 0 to 1, facing the cross product of those two directions. */
export function tessellate(
  patchCount: number,
  [columns, rows]: number[],
  vertexAt: (u: number, v: number, patch: number) => Vertex,
): Geometry {
  const lists = [0, 1, 2].map(() => new NumberList(Float32Array));
  const indices = new NumberList(Uint32Array);
  for (let patch = 0, first = 0; patch < patchCount; patch++) {
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++, first++) {
        for (const [at, values] of vertexAt(column / columns, row / rows, patch).entries())
          for (const value of values) lists[at].push(value);
        if (row === rows || column === columns) continue;
        for (const step of [0, 1, columns + 2, 0, columns + 2, columns + 1]) indices.push(first + step);
      }
    }
  }
  const [positions, normals, uvs] = lists.map((list) => list.toArray());
  return { positions, normals, uvs: [uvs], indices: indices.toArray() };
}

/** Whether two triangles can stand for a patch: only a parallelogram is flat and evenly mapped. */
export function isParallelogram(positions: Float32Array, corners: Uint32Array): boolean {
  const [a, b, c, d] = [...corners].map((index) => vectorAt(positions, index));
  return length(subtract(add(a, d), add(b, c))) <= 1e-4 * length(subtract(d, a));
}

/** Each four indices are a patch's corners at (0, 0), (1, 0), (0, 1) and (1, 1). */
export function bilinearPatches({ positions, normals, uvs: [uvs], indices }: Geometry, cells: number): Geometry {
  return tessellate(indices.length / 4, [cells, cells], (u, v, patch) => {
    const blend = (values: Float32Array, size: number, weights: number[]): Vec3 =>
      Array.from({ length: size }, (_, axis) =>
        weights.reduce((sum, weight, corner) => sum + weight * values[size * indices[4 * patch + corner] + axis], 0),
      ) as Vec3;
    const weights = [(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v];
    const normal = normals
      ? blend(normals, 3, weights)
      : cross(blend(positions, 3, [v - 1, 1 - v, -v, v]), blend(positions, 3, [u - 1, -u, 1 - u, u]));
    return [blend(positions, 3, weights), normalize(normal), uvs ? blend(uvs, 2, weights) : [u, v]];
  });
}

const SEGMENTS = 128;

/** A curve turned about Z. `profile` gives its radius and height, and the same of its normal. */
export function revolve(turnRadians: number, rows: number, profile: (v: number) => number[]): Geometry {
  return tessellate(1, [SEGMENTS, rows], (u, v) => {
    const [radius, height, outward, upward] = profile(v);
    const spoke: Vec3 = [Math.cos(u * turnRadians), Math.sin(u * turnRadians), 0];
    return [add(scale(spoke, radius), [0, 0, height]), add(scale(spoke, outward), [0, 0, upward]), [u, v]];
  });
}
