import type { Primitive as GltfPrimitive } from '@gltf-transform/core';
import { invalid } from './faults.ts';
import { type Geometry, readAttribute, type Site } from './primitives.ts';

/** Adds the weighted morph targets. */
export function morph(rest: Geometry, source: GltfPrimitive, weights: ArrayLike<number>, site: Site): Geometry {
  const vertexCount = rest.positions.length / 3;
  const displace = (semantic: string, base: Float32Array, size: number, deltaSizes: number[]): Float32Array => {
    let values = base;
    for (const [index, target] of source.listTargets().entries()) {
      const accessor = target.getAttribute(semantic);
      const weight = weights[index];
      if (!accessor || !weight) continue;
      const deltas = readAttribute(accessor, deltaSizes, vertexCount, site, `targets/${index}/${semantic}`);
      const deltaSize = accessor.getElementSize();
      if (values === base) values = base.slice();
      for (let vertex = 0; vertex < vertexCount; vertex++) {
        for (let axis = 0; axis < deltaSize; axis++)
          values[size * vertex + axis] += weight * deltas[deltaSize * vertex + axis];
      }
    }
    return values;
  };
  return {
    indices: rest.indices,
    positions: displace('POSITION', rest.positions, 3, [3]),
    normals: rest.normals && displace('NORMAL', rest.normals, 3, [3]),
    tangents: rest.tangents && displace('TANGENT', rest.tangents, 4, [3]),
    uvs: rest.uvs.map((uv, set) => uv && displace(`TEXCOORD_${set}`, uv, 2, [2])),
    colors: rest.colors && displace('COLOR_0', rest.colors, 4, [3, 4]),
  };
}

interface Influences {
  joints: Float32Array;
  weights: Float32Array;
  path: string;
}

function readInfluences(source: GltfPrimitive, vertexCount: number, site: Site): Influences[] {
  const sets: Influences[] = [];
  for (let set = 0; ; set++) {
    const [joints, weights] = [source.getAttribute(`JOINTS_${set}`), source.getAttribute(`WEIGHTS_${set}`)];
    if (!joints || !weights) return sets;
    const path = `attributes/JOINTS_${set}`;
    sets.push({
      path,
      joints: readAttribute(joints, [4], vertexCount, site, path),
      weights: readAttribute(weights, [4], vertexCount, site, `attributes/WEIGHTS_${set}`),
    });
  }
}

/** Blends a vertex's joint matrices into `m`. Weights are scaled to sum to 1; with none, it follows the first joint. */
function blend(m: Float64Array, vertex: number, sets: Influences[], matrices: Float64Array, site: Site): void {
  let total = 0;
  m.fill(0);
  for (const { joints, weights, path } of sets) {
    for (let slot = 4 * vertex; slot < 4 * vertex + 4; slot++) {
      const weight = weights[slot];
      if (weight === 0) continue;
      const start = 16 * joints[slot];
      if (matrices[start] === undefined) {
        const problem = `joint ${joints[slot]} of vertex ${vertex} is out of range for ${matrices.length / 16} joints`;
        throw invalid(site.file, `${site.place}/${path}`, problem);
      }
      for (let at = 0; at < 15; at++) m[at] += weight * matrices[start + at];
      total += weight;
    }
  }
  for (let at = 0; at < 15; at++) m[at] = total === 0 ? matrices[at] : m[at] / total;
}

function storeUnit(out: Float32Array, at: number, x: number, y: number, z: number): void {
  const reciprocal = 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
  out[at] = x * reciprocal;
  out[at + 1] = y * reciprocal;
  out[at + 2] = z * reciprocal;
}

/** Linear blend skinning. `matrices` holds 16 numbers for each joint. */
export function skin(rest: Geometry, source: GltfPrimitive, matrices: Float64Array, site: Site): Geometry {
  const vertexCount = rest.positions.length / 3;
  const sets = readInfluences(source, vertexCount, site);
  const [positions, normals, tangents] = [rest.positions.slice(), rest.normals?.slice(), rest.tangents?.slice()];
  const m = new Float64Array(16);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    blend(m, vertex, sets, matrices, site);
    const at = 3 * vertex;
    let x = positions[at];
    let y = positions[at + 1];
    let z = positions[at + 2];
    for (let row = 0; row < 3; row++) positions[at + row] = m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row];
    if (normals) {
      x = normals[at];
      y = normals[at + 1];
      z = normals[at + 2];
      // The cofactor matrix: the inverse transpose up to scale, and it follows the winding where a joint mirrors.
      storeUnit(
        normals,
        at,
        (m[5] * m[10] - m[6] * m[9]) * x + (m[9] * m[2] - m[10] * m[1]) * y + (m[1] * m[6] - m[2] * m[5]) * z,
        (m[6] * m[8] - m[4] * m[10]) * x + (m[10] * m[0] - m[8] * m[2]) * y + (m[2] * m[4] - m[0] * m[6]) * z,
        (m[4] * m[9] - m[5] * m[8]) * x + (m[8] * m[1] - m[9] * m[0]) * y + (m[0] * m[5] - m[1] * m[4]) * z,
      );
    }
    if (tangents) {
      x = tangents[4 * vertex];
      y = tangents[4 * vertex + 1];
      z = tangents[4 * vertex + 2];
      storeUnit(
        tangents,
        4 * vertex,
        m[0] * x + m[4] * y + m[8] * z,
        m[1] * x + m[5] * y + m[9] * z,
        m[2] * x + m[6] * y + m[10] * z,
      );
    }
  }
  return { ...rest, positions, normals, tangents };
}
