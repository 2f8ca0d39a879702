import { InputError, type Warn } from '../../platform/errors.ts';
import type { Limits } from '../../scene/limits.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { clamp, LARGEST_FLOAT, linearFromSrgb } from '../shared/numbers.ts';

export interface ParseOptions {
  warn: Warn;
  limits?: Partial<Limits>;
}

/** Triangles that belong to one named object and have one material. */
export interface Part {
  object: string;
  /** A name from an MTL file, or in a PLY the name of a texture's file. */
  material?: string;
}

/** What a mesh file holds. UVs are as it gives them, with v upward; colours are linear. */
export interface Surface {
  geometry: Geometry;
  /** The point of the file from which the positions are measured. Default: its own origin. */
  origin?: Vec3;
  parts: Part[];
  /** For each triangle, if there is more than one part. */
  partIndices?: Uint32Array;
  smoothingGroups?: Int32Array;
  /** Points and lines, each with its position in `parts`. */
  strands?: { part: number; geometry: Geometry }[];
  /** What follows each `mtllib` of an OBJ file. */
  libraries?: string[];
}

/** Of an sRGB value. NaN stays, to be reported. */
export function linearColor(value: number): number {
  return Number.isNaN(value) ? value : linearFromSrgb(clamp(value));
}

export function noFaces(file: string): InputError {
  return new InputError({ file, problem: 'it holds no faces, lines or points', remedy: 'Export the model again' });
}

/** A model this many of its own widths away, as a survey in map coordinates is, would lose its detail. */
const FAR_WIDTHS = 16;

/** The point to measure vertices from, so that single precision is spent on their differences. */
export function originFor(count: number, coordinate: (vertex: number, axis: number) => number): Vec3 {
  const [low, high] = [Infinity, -Infinity].map((start): Vec3 => [start, start, start]);
  for (let vertex = 0; vertex < count; vertex++) {
    for (let axis = 0; axis < 3; axis++) {
      const value = coordinate(vertex, axis);
      if (!(Math.abs(value) <= LARGEST_FLOAT)) continue;
      low[axis] = Math.min(low[axis], value);
      high[axis] = Math.max(high[axis], value);
    }
  }
  const width = Math.max(...high.map((value, axis) => value - low[axis]));
  const distance = Math.max(...low.map(Math.abs));
  return distance > FAR_WIDTHS * width && distance <= LARGEST_FLOAT ? low : [0, 0, 0];
}
