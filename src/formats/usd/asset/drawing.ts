// What a prim draws, described cheaply so that prims which draw the same can share it.
import type { Matrix4 } from '../../../scene/scene.ts';
import type { Geometry } from '../../../scene/vertices.ts';
import type { Moment } from '../compose/prim.ts';
import { idOf } from '../compose/stage.ts';

/** A geometry, and its material as an index into the drawing's. */
export type Piece = [geometry: Geometry, material: number];

export interface Sketch {
  /** Equal for sketches that give the same pieces. */
  key: string;
  /** Before any subdivision. */
  triangles: number;
  /** For a subdivision surface, the number of corners that its faces have. */
  smoothCorners?: number;
  /** Where the pieces have a space of their own. */
  primFromPieces?: Matrix4;
  draw(subdivisionLevels: number): Piece[];
}

export interface Drawing {
  /** Indices into the asset's materials. */
  materials: number[];
  sketchAt(at: Moment): Sketch;
}

/** Arrays from the layers count by their identity. */
export function keyOf(...data: unknown[]): string {
  return JSON.stringify(data, (_, value) => (ArrayBuffer.isView(value) ? `#${idOf(value)}` : value));
}
