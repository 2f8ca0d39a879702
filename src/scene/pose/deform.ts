// Morphing and skinning.
import { InputError } from '../../platform/errors.ts';
import type { Influences, MorphTarget } from '../asset.ts';
import { add, column, cross, dot, normalize, scale, vectorAt } from '../matrix.ts';
import type { Geometry } from '../vertices.ts';
import { smoothGroups, surfaceNormals } from './surface-normals.ts';

/** Adds the weighted morph targets. */
export function morph(rest: Geometry, targets: MorphTarget[], weights: ArrayLike<number>): Geometry {
  const vertexCount = rest.positions.length / 3;
  const displace = (base: Float32Array, deltasOf: (target: MorphTarget) => Float32Array | undefined): Float32Array => {
    const size = base.length / vertexCount;
    let values = base;
    for (const [index, target] of targets.entries()) {
      const deltas = deltasOf(target);
      const weight = weights[index];
      if (!deltas || !weight) continue;
      const deltaSize = deltas.length / vertexCount;
      if (values === base) values = base.slice();
      for (let vertex = 0; vertex < vertexCount; vertex++) {
        for (let axis = 0; axis < deltaSize; axis++)
          values[size * vertex + axis] += weight * deltas[deltaSize * vertex + axis];
      }
    }
    return values;
  };
  return {
    ...rest,
    positions: displace(rest.positions, (target) => target.positions),
    normals: rest.normals && displace(rest.normals, (target) => target.normals),
    tangents: rest.tangents && displace(rest.tangents, (target) => target.tangents),
    uvs: rest.uvs.map((uv, set) => uv && displace(uv, (target) => target.uvs?.[set])),
    colors: rest.colors && displace(rest.colors, (target) => target.colors),
  };
}

interface Binding {
  sets: Influences[];
  vertexCount: number;
  file: string;
}

/** Blends a vertex's joint matrices into `m`. Weights are scaled to sum to 1; with none, it follows the first joint. */
function blend(m: Float64Array, vertex: number, matrices: Float64Array, binding: Binding): void {
  let total = 0;
  m.fill(0);
  for (const { joints, weights, place } of binding.sets) {
    const size = weights.length / binding.vertexCount;
    for (let slot = size * vertex; slot < size * (vertex + 1); slot++) {
      const weight = weights[slot];
      if (weight === 0) continue;
      const start = 16 * joints[slot];
      if (matrices[start] === undefined) {
        const problem = `joint ${joints[slot]} of vertex ${vertex} is out of range for ${matrices.length / 16} joints`;
        throw new InputError({ file: binding.file, place, problem, remedy: 'Export the model again' });
      }
      for (let at = 0; at < 15; at++) m[at] += weight * matrices[start + at];
      total += weight;
    }
  }
  for (let at = 0; at < 15; at++) m[at] = total === 0 ? matrices[at] : m[at] / total;
}

/** Takes the direction at `at` through `m`, and makes it a unit vector. */
function turn(directions: Float32Array, at: number, m: Float64Array): void {
  const x = m[0] * directions[at] + m[4] * directions[at + 1] + m[8] * directions[at + 2];
  const y = m[1] * directions[at] + m[5] * directions[at + 1] + m[9] * directions[at + 2];
  const z = m[2] * directions[at] + m[6] * directions[at + 1] + m[10] * directions[at + 2];
  const reciprocal = 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
  directions[at] = x * reciprocal;
  directions[at + 1] = y * reciprocal;
  directions[at + 2] = z * reciprocal;
}

/** Each joint's cofactors, of like size: the inverse transpose, but following the winding where a joint mirrors. */
function normalMatrices(matrices: Float64Array): Float64Array {
  const cofactors = new Float64Array(matrices.length);
  for (let start = 0; start < matrices.length; start += 16) {
    const [x, y, z] = [0, 1, 2].map((axis) => column(matrices.subarray(start), axis));
    const matrix = [...cross(y, z), 0, ...cross(z, x), 0, ...cross(x, y)];
    const size = Math.hypot(...matrix) || 1;
    for (const [at, value] of matrix.entries()) cofactors[start + at] = value / size;
  }
  return cofactors;
}

/**
 * Where weights change across a surface, it tilts by more than its joints' blend tells, and shadows would not agree
 * with the shading. So each normal gets the rotation from the surface's `expected` unit normal to its `actual` one.
 */
function followSurface(normals: Float32Array, expected: Float32Array, actual: Float32Array): void {
  for (let vertex = 0; 3 * vertex < normals.length; vertex++) {
    const normal = vectorAt(normals, vertex);
    const from = vectorAt(expected, vertex);
    const to = normalize(vectorAt(actual, vertex));
    const cosine = dot(from, to);
    // A surface that has folded over or has no area tells nothing.
    if (!(cosine > 0)) continue;
    const axis = cross(from, to);
    const across = cross(axis, normal);
    normals.set(add(add(normal, across), scale(cross(axis, across), 1 / (1 + cosine))), 3 * vertex);
  }
}

/** Linear blend skinning. `matrices` holds 16 numbers for each joint. */
export function skin(rest: Geometry, sets: Influences[], matrices: Float64Array, file: string): Geometry {
  const vertexCount = rest.positions.length / 3;
  const binding = { sets, vertexCount, file };
  const [positions, normals, tangents] = [rest.positions.slice(), rest.normals?.slice(), rest.tangents?.slice()];
  const cofactors = normalMatrices(matrices);
  const groups = normals && smoothGroups(rest.positions, normals);
  const expected = groups && surfaceNormals(rest, groups);
  const m = new Float64Array(16);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    blend(m, vertex, matrices, binding);
    const at = 3 * vertex;
    const x = positions[at];
    const y = positions[at + 1];
    const z = positions[at + 2];
    for (let row = 0; row < 3; row++) positions[at + row] = m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row];
    if (tangents) turn(tangents, 4 * vertex, m);
    if (!normals || !expected) continue;
    blend(m, vertex, cofactors, binding);
    turn(normals, at, m);
    turn(expected, at, m);
  }
  if (normals && groups && expected) followSurface(normals, expected, surfaceNormals({ ...rest, positions }, groups));
  return { ...rest, positions, normals, tangents };
}
