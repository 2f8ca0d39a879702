// Writes a posed scene of any format as the host of its maps: a node and a mesh for each instance.
import type { GLTF } from '@gltf-transform/core';
import type { Warn } from '../../platform/errors.ts';
import type { Material } from '../../scene/material.ts';
import { column, compose, determinant, dot, identity, invert, multiply, normalize } from '../../scene/matrix.ts';
import type { Matrix4, Primitive } from '../../scene/scene.ts';
import type { Surface } from '../surface.ts';
import { type Attribute, GltfFile } from './file.ts';
import type { Berth, Host } from './host.ts';

const MOST_SHEAR = 1e-6;

/** A node's matrix must be a move, a turn and a scale, so a shear goes into the vertices. */
function nodeMatrixOf(worldFromObject: Matrix4): number[] {
  const [x, y, z] = [0, 1, 2].map((axis) => normalize(column(worldFromObject, axis)));
  const shear = Math.max(...[dot(x, y), dot(y, z), dot(z, x)].map(Math.abs));
  if (shear < MOST_SHEAR) return Array.from(worldFromObject);
  return compose(column(worldFromObject, 3), [0, 0, 0, 1], [Math.sign(determinant(worldFromObject)), 1, 1]);
}

function attributesOf(
  { positions, normals, tangents, uvs, colors }: Primitive,
  { textures }: Material,
): Record<string, Attribute> {
  const attributes: Record<string, Attribute> = { POSITION: { values: positions, size: 3 } };
  if (normals) attributes.NORMAL = { values: normals, size: 3 };
  if (normals && tangents) attributes.TANGENT = { values: tangents, size: 4 };
  if (colors) attributes.COLOR_0 = { values: colors.map((value) => Math.min(1, Math.max(0, value))), size: 4 };
  const sets =
    Math.max(uvs.findLastIndex(Boolean), ...Object.values(textures).map((texture) => texture?.uvSet ?? -1)) + 1;
  for (let set = 0; set < sets; set++) {
    attributes[`TEXCOORD_${set}`] = { values: uvs[set] ?? new Float32Array((2 * positions.length) / 3), size: 2 };
  }
  return attributes;
}

export function flattenedHost({ undressed, mapped }: Surface, warn: Warn): Host {
  const file = new GltfFile();
  const pieces = new Map(mapped.map((piece) => [`${piece.instance.id} ${piece.slot}`, piece]));
  const berths: Berth[] = [];
  const nodes = undressed.instances.flatMap(({ id, name, mesh, worldFromObject }) => {
    const matrix = nodeMatrixOf(worldFromObject);
    const nodeFromObject = multiply(invert(matrix), worldFromObject);
    const primitives = mesh.primitives.flatMap((primitive, slot): GLTF.IMeshPrimitive[] => {
      if (primitive.strands) warn(`${undressed.file}: points, lines and curves cast shadows, but are not written.`);
      if (primitive.indices.length === 0) return [];
      const json = { attributes: {} };
      const material = undressed.materials[primitive.material];
      const vertices: Berth['vertices'] = () => ({
        attributes: attributesOf(primitive, material),
        targets: [],
        nodeFromObject,
      });
      berths.push({ json, primitive, piece: pieces.get(`${id} ${slot}`), vertices });
      return [json];
    });
    if (primitives.length === 0) return [];
    const isMoved = identity().some((value, at) => value !== matrix[at]);
    return file.add('nodes', {
      name,
      mesh: file.add('meshes', { name: mesh.name, primitives }),
      matrix: isMoved ? matrix : undefined,
    });
  });
  Object.assign(file.json, { scene: 0, scenes: [{ nodes }] });
  return { file, berths };
}
