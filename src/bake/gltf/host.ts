// A glTF that is ready to take a bake.
import type { GLTF } from '@gltf-transform/core';
import type { Matrix4, Primitive } from '../../scene/scene.ts';
import type { MappedPiece } from '../surface.ts';
import type { Attribute, GltfFile } from './file.ts';

export interface Vertices {
  /** By semantic, for the vertices that the scene's primitive has. */
  attributes: Record<string, Attribute>;
  targets: Record<string, Attribute>[];
  /** Into the node's space, where they are in another. It does not mirror. */
  nodeFromObject?: Matrix4;
}

/** A primitive of the file that is to be filled in or changed. No other node shows it. */
export interface Berth {
  json: GLTF.IMeshPrimitive;
  primitive: Primitive;
  /** Undefined for one that is written but not baked. */
  piece?: MappedPiece;
  vertices(): Vertices;
  /** The position of its material in the file, unless that has to be written. */
  material?: number;
}

export interface Host {
  file: GltfFile;
  berths: Berth[];
  /** Drops what the bake has replaced. */
  sweep?(): void;
}
