import type { Matrix4 } from '../../scene/scene.ts';

/** The triangles of one tree. */
export interface TriangleSet {
  /** xyz per vertex. */
  positions: Float32Array;
  /** Three per triangle. */
  indices: Uint32Array;
  /** One per triangle, copied into the leaves as it is. Never `NO_HIT`, which marks a triangle to leave out. */
  words: Uint32Array;
  /** Its instances are exact shapes, which these triangles only bound. */
  shape?: { facing: number; innerRadius: number };
  /** In place of triangles, a body's items: lo xyz and hi xyz of each, for each span of time. */
  itemBoxes?: Float32Array[];
}

export interface BvhInstance {
  /** An index into `BvhInput.meshes`. */
  mesh: number;
  /** What a hit reports as its instance; 0 stands for the world's own triangles. */
  id: number;
  /** Invertible. */
  worldFromObject: Matrix4;
  objectFromWorld: Matrix4;
  /** Where it is while the shutter is open. */
  keys?: (Matrix4 | undefined)[];
}

/** The top tree holds the world's triangles and the instances side by side; each mesh has a tree of its own. */
export interface BvhInput {
  world: TriangleSet;
  meshes: TriangleSet[];
  instances: BvhInstance[];
  /** The top tree may then come in several versions, and row 0 leads to them. */
  moves?: boolean;
}

/** `wide4` has plain boxes for SIMD lanes; `wide8` has compressed ones for GPUs. */
export type BvhFormat = 'wide4' | 'wide8';
