// Scenes built in code, from plain arrays. Nothing here is changed or detached by the renderer.
import type { MaterialValues } from '../job/material-fields.ts';
import type { TextureSlot, Wrap } from '../scene/material.ts';
import type { Ground, Lamp, Matrix4 } from '../scene/scene.ts';

/** Straight rgba, top row first: an `ImageData` will do. The slot decides whether it is sRGB, as in glTF. */
export interface ImagePixels {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray | Uint16Array;
}

/** One use of an image. Textures that share an image object share its memory. */
export interface TextureData {
  image: ImagePixels;
  /** Default: 0. */
  uvSet?: number;
  /** Rows of a 2x3 matrix: u' = m[0] u + m[1] v + m[2], v' = m[3] u + m[4] v + m[5]. v = 0 is the top row. */
  uvTransform?: [number, number, number, number, number, number];
  /** Default: `repeat`. */
  wrapU?: Wrap;
  wrapV?: Wrap;
  /** Default: `linear`. */
  filter?: 'linear' | 'nearest';
}

/** glTF's material with its extensions. What is left out has glTF's default, so `metallic` and `roughness` are 1. */
export interface MaterialData extends MaterialValues {
  textures?: Partial<Record<TextureSlot, TextureData>>;
}

/** Triangles with one material. */
export interface PrimitiveData {
  /** xyz per vertex. */
  positions: ArrayLike<number>;
  /** Three per triangle, counter-clockwise seen from the front. Default: the vertices in order. */
  indices?: ArrayLike<number>;
  /** xyz per vertex. Without them the surface is flat. */
  normals?: ArrayLike<number>;
  /** xyzw per vertex; the bitangent is `cross(normal, tangent) * w`. */
  tangents?: ArrayLike<number>;
  /** uv per vertex, by UV set. */
  uvs?: (ArrayLike<number> | undefined)[];
  /** Linear rgba per vertex. */
  colors?: ArrayLike<number>;
  /** An index into the scene's `materials`. Default: a matte grey. */
  material?: number;
}

/** Instances that share a mesh object share its memory. */
export interface MeshData {
  primitives: PrimitiveData[];
}

export interface InstanceData {
  name?: string;
  mesh: MeshData;
  /** 4x4, column-major. Default: the identity. */
  worldFromObject?: Matrix4;
}

type WithDefaults<Kind> = Kind extends Lamp
  ? Omit<Kind, 'name' | 'color'> & Partial<Pick<Kind, 'name' | 'color'>>
  : never;

/** A point, spot, directional or area lamp. It is white by default. */
export type LampData = WithDefaults<Lamp>;

/** +Y is up, and colours are linear Rec. 709. The camera and the environment are a picture's settings. */
export interface SceneData {
  instances: InstanceData[];
  materials?: MaterialData[];
  lamps?: LampData[];
  /** In place of the floor that a picture's `ground` would put under the model. `ground: 'none'` hides it. */
  ground?: Ground;
}
