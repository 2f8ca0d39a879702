// Turns parts into the BVH builder's input, with the flags that traversal needs for each triangle.
import {
  TRIANGLE_ALPHA,
  TRIANGLE_CAMERA_ONLY,
  TRIANGLE_CULLED,
  TRIANGLE_EMISSIVE,
  TRIANGLE_FRONT_ONLY,
} from '../kernels/generated/layouts.ts';
import type { Material } from '../scene/material.ts';
import { invert } from '../scene/matrix.ts';
import type { Mesh, Primitive } from '../scene/scene.ts';
import type { BvhInput, TriangleSet } from './bvh/types.ts';
import { type Arrangement, type Part, writePositions } from './parts.ts';
import { shapeSet } from './shapes.ts';

export type Backfaces = 'cull' | 'show';

export function triangleFlags(primitive: Primitive, material: Material, backfaces: Backfaces): number {
  const varies = material.textures.baseColor !== undefined || primitive.colors !== undefined;
  const opaqueFrom = material.alphaMode === 'mask' ? material.alphaCutoff : 1;
  let flags = 0;
  if (material.alphaMode !== 'opaque' && (varies || material.alpha < opaqueFrom)) flags += TRIANGLE_ALPHA;
  if (primitive.frontOnly) flags += TRIANGLE_FRONT_ONLY;
  else if (backfaces === 'cull' && primitive.outline) flags += TRIANGLE_CAMERA_ONLY;
  else if (backfaces === 'cull' && !material.doubleSided) flags += TRIANGLE_CULLED;
  if (!material.unlit && material.emissive.some((value) => value > 0)) flags += TRIANGLE_EMISSIVE;
  return flags;
}

function triangleSet(parts: readonly Part[], flagsOf: (part: Part) => number): TriangleSet {
  if (parts[0]?.shape) return shapeSet(parts[0].shape, flagsOf(parts[0]) + parts[0].firstTriangle);
  const positions = new Float32Array(parts.reduce((sum, part) => sum + 3 * part.sourceVertices.length, 0));
  const indices = new Uint32Array(parts.reduce((sum, part) => sum + part.indices.length, 0));
  const words = new Uint32Array(indices.length / 3);
  let firstVertex = 0;
  let firstTriangle = 0;
  for (const part of parts) {
    const local = part.indices;
    const firstWord = flagsOf(part) + part.firstTriangle;
    writePositions(part, positions, 3 * firstVertex, 3);
    for (let corner = 0; corner < local.length; corner++)
      indices[3 * firstTriangle + corner] = firstVertex + local[corner];
    for (let triangle = 0; 3 * triangle < local.length; triangle++)
      words[firstTriangle + triangle] = firstWord + triangle;
    firstVertex += part.sourceVertices.length;
    firstTriangle += local.length / 3;
  }
  return { positions, indices, words };
}

/** The builder reuses the tree of a set that it has seen, so an unchanged mesh must give the same object. */
export type TriangleSetCache = WeakMap<Mesh, { key: string; set: TriangleSet }>;

export function bvhInput(arrangement: Arrangement, flagsOf: (part: Part) => number, cache: TriangleSetCache): BvhInput {
  const meshes = arrangement.meshes.map(({ mesh, parts }) => {
    const key = parts.map((part) => flagsOf(part) + part.firstTriangle).join();
    const known = cache.get(mesh);
    const set = known?.key === key ? known.set : triangleSet(parts, flagsOf);
    cache.set(mesh, { key, set });
    return set;
  });
  const instances = arrangement.instances.map(({ mesh, worldFromObject }, index) => ({
    mesh,
    id: index + 1,
    worldFromObject,
    objectFromWorld: invert(worldFromObject),
  }));
  return { world: triangleSet(arrangement.world, flagsOf), meshes, instances };
}
