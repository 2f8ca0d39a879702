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
import { sameItems } from '../scene/same.ts';
import type { Primitive } from '../scene/scene.ts';
import type { BvhInput, TriangleSet } from './bvh/types.ts';
import { type Arrangement, hasMotion, type PackedMesh, type Part, sameLeaves, writePositions } from './parts.ts';
import { shapeSet } from './shapes.ts';

export type Backfaces = 'cull' | 'show';

export function triangleFlags(primitive: Primitive, material: Material, backfaces: Backfaces): number {
  const varies =
    (material.textures.baseColor ?? material.textures.alpha ?? material.graph?.alpha ?? primitive.colors) !== undefined;
  const opaqueFrom = material.alphaMode === 'mask' ? material.alphaCutoff : 1;
  let flags = 0;
  if (material.alphaMode !== 'opaque' && (varies || material.alpha < opaqueFrom)) flags += TRIANGLE_ALPHA;
  if (primitive.frontOnly) flags += TRIANGLE_FRONT_ONLY;
  else if (backfaces === 'cull' && primitive.outline) flags += TRIANGLE_CAMERA_ONLY;
  else if (backfaces === 'cull' && !material.doubleSided && !primitive.strands) flags += TRIANGLE_CULLED;
  if (!material.unlit && material.emissive.some((value) => value > 0)) flags += TRIANGLE_EMISSIVE;
  return flags;
}

function writeTriangles(
  local: Uint32Array,
  firstVertex: number,
  firstWord: number,
  indices: Uint32Array,
  words: Uint32Array,
): void {
  for (let corner = 0, word = firstWord | 0, triangle = 0; corner < local.length; corner += 3) {
    indices[corner] = firstVertex + local[corner];
    indices[corner + 1] = firstVertex + local[corner + 1];
    indices[corner + 2] = firstVertex + local[corner + 2];
    words[triangle++] = word++;
  }
}

function triangleSet(parts: readonly Part[]): TriangleSet {
  if (parts[0]?.shape) return shapeSet(parts[0].shape, parts[0].flags + parts[0].firstTriangle);
  const positions = new Float32Array(parts.reduce((sum, part) => sum + 3 * part.sourceVertices.length, 0));
  const indices = new Uint32Array(parts.reduce((sum, part) => sum + part.indices.length, 0));
  const words = new Uint32Array(indices.length / 3);
  let firstVertex = 0;
  let firstTriangle = 0;
  for (const part of parts) {
    const local = part.indices;
    const firstWord = part.flags + part.firstTriangle;
    writePositions(part, positions, 3 * firstVertex, 3);
    writeTriangles(local, firstVertex, firstWord, indices.subarray(3 * firstTriangle), words.subarray(firstTriangle));
    firstVertex += part.sourceVertices.length;
    firstTriangle += local.length / 3;
  }
  return { positions, indices, words };
}

/**
 * The builder reuses the tree of a set that it has seen, so an unchanged mesh must give the same object. They are kept by
 * their first part's positions and then its indices, which a change of material keeps.
 */
export type TriangleSetCache = WeakMap<Float32Array, WeakMap<Uint32Array, { parts: Part[]; set: TriangleSet }[]>>;

/** Instances of one mesh may differ in their flags. */
const KEPT_SETS = 4;

function meshSet({ parts, body }: PackedMesh, cache: TriangleSetCache): TriangleSet {
  if (body) return { ...triangleSet([]), itemBoxes: body.boxes };
  const { positions, indices } = parts[0].primitive;
  const byIndices = cache.get(positions) ?? new WeakMap();
  const known: { parts: Part[]; set: TriangleSet }[] = byIndices.get(indices) ?? [];
  const found = known.find((other) => sameItems(other.parts, parts, sameLeaves)) ?? { parts, set: triangleSet(parts) };
  // A set whose triangles were numbered otherwise has been outlived.
  const others = known.filter((other) => !sameItems(other.parts, parts, (a, b) => a.flags === b.flags));
  cache.set(positions, byIndices.set(indices, [found, ...others].slice(0, KEPT_SETS)));
  return found.set;
}

export function bvhInput(arrangement: Arrangement, cache: TriangleSetCache): BvhInput {
  const instances = arrangement.instances.map(({ mesh, worldFromObject, keys }, index) => ({
    mesh,
    id: index + 1,
    worldFromObject,
    objectFromWorld: invert(worldFromObject),
    keys,
  }));
  const meshes = arrangement.meshes.map((mesh) => meshSet(mesh, cache));
  return { world: triangleSet(arrangement.world), meshes, instances, moves: hasMotion(arrangement) };
}
