// A scene as the device holds it: parts, which are in the world or in meshes that instances share.
import { sameItems } from '../scene/same.ts';
import type { Keys, Matrix4, Primitive, Vec3 } from '../scene/scene.ts';
import type { Shape } from '../scene/shapes.ts';
import type { Body } from './bodies/body.ts';

/** One primitive as the device sees it. */
export interface Part {
  primitive: Primitive;
  /** Set where the part has been moved into the recentred world: by this matrix, from this entry of `Scene.instances`. */
  placed?: { worldFromObject: Matrix4; object: number };
  /** Set where its one triangle stands in for an exact shape. A shape that has been flattened keeps its triangles. */
  shape?: Shape;
  /** The TRIANGLE_ flags of its triangles. */
  flags: number;
  /** Of strands, the number of the first element. */
  firstTriangle: number;
  /** The primitive's vertices that its triangles use, in the order of their first use. */
  sourceVertices: Uint32Array;
  /** Into `sourceVertices`. The winding is that of the space that the part is in. */
  indices: Uint32Array;
}

/** A mesh's triangles, or one of its primitives of strands. */
export interface PackedMesh {
  /** The first of its bindings. */
  parts: Part[];
  /** The same parts, in each set of materials that instances wear. */
  bindings: Part[][];
  /** If it deforms: a primitive for each part. */
  keys?: Keys<Primitive[]>;
  /** Of strands, and of triangles that deform. */
  body?: Body;
}

export interface PackedInstance {
  /** An index into `Arrangement.meshes`. */
  mesh: number;
  /** An index into its mesh's bindings. */
  binding: number;
  /** Its `Instance.id`. */
  object: number;
  worldFromObject: Matrix4;
  keys?: Keys<Matrix4 | undefined>;
}

export interface Arrangement {
  /** The point of the scene's own space that became the origin, so that f32 is precise where the triangles are. */
  originWorld: Vec3;
  world: Part[];
  meshes: PackedMesh[];
  /** The device numbers them from 1. */
  instances: PackedInstance[];
  /** The elements of strands are numbered on from here. */
  triangleCount: number;
}

export const hasMotion = ({ meshes, instances }: Arrangement): boolean =>
  meshes.some(({ keys }) => keys) || instances.some(({ keys }) => keys);

/** Whether they give the same leaves, whatever their materials and other attributes. */
export const sameLeaves = (a: Part, b: Part): boolean =>
  a.primitive.positions === b.primitive.positions &&
  a.primitive.indices === b.primitive.indices &&
  a.flags === b.flags &&
  a.firstTriangle === b.firstTriangle &&
  sameItems(a.placed?.worldFromObject ?? [], b.placed?.worldFromObject ?? []);

/** Whether the tree of one serves the other. */
export function sameTree(a: Arrangement, b: Arrangement): boolean {
  const sameMesh = (x: PackedMesh, y: PackedMesh): boolean =>
    x.body === y.body && sameItems(x.parts, y.parts, sameLeaves);
  const sameKey = (x: Matrix4 = [], y: Matrix4 = []): boolean => sameItems(x, y);
  const sameInstance = (x: PackedInstance, y: PackedInstance): boolean =>
    x.mesh === y.mesh &&
    sameItems(x.worldFromObject, y.worldFromObject) &&
    sameItems(x.keys ?? [], y.keys ?? [], sameKey);
  return (
    sameItems(a.world, b.world, sameLeaves) &&
    sameItems(a.meshes, b.meshes, sameMesh) &&
    sameItems(a.instances, b.instances, sameInstance)
  );
}

/** Finds what a hit names: its entry of `Scene.instances`, and its part in the materials that it wears there. */
export function partFinder({
  world,
  meshes,
  instances,
}: Arrangement): (triangle: number, instance: number) => { object: number; part: Part } {
  return (triangle, instance) => {
    const placed = instances[instance - 1];
    const parts = placed ? meshes[placed.mesh].bindings[placed.binding] : world;
    let [low, high] = [0, parts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (parts[middle].firstTriangle <= triangle) low = middle;
      else high = middle - 1;
    }
    return { object: (parts[low].placed ?? placed).object, part: parts[low] };
  };
}

/** Writes the part's positions, `stride` floats apart. */
export function writePositions(part: Part, target: Float32Array, offset: number, stride: number): void {
  const { positions } = part.primitive;
  const m = Float64Array.from(part.placed?.worldFromObject ?? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
  const { sourceVertices } = part;
  for (let index = 0, to = offset; index < sourceVertices.length; index++, to += stride) {
    const from = 3 * sourceVertices[index];
    const x = positions[from];
    const y = positions[from + 1];
    const z = positions[from + 2];
    target[to] = m[0] * x + m[4] * y + m[8] * z + m[12];
    target[to + 1] = m[1] * x + m[5] * y + m[9] * z + m[13];
    target[to + 2] = m[2] * x + m[6] * y + m[10] * z + m[14];
  }
}
