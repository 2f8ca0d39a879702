// A model as its file has it, whatever the format. Readers make one, and `scene/pose` turns it into scenes.
import type { Material } from './material.ts';
import type { Medium } from './medium.ts';
import type { Camera, Environment, Ground, Lamp, Matrix4 } from './scene.ts';
import type { Geometry } from './vertices.ts';

/** What a file asks of its picture. A job's fields come first. */
export interface FileSettings {
  width?: number;
  height?: number;
  samples?: number;
  maxBounces?: number;
  filter?: 'box';
  /** Of the Gaussian filter, in pixels. */
  filterDeviation?: number;
  /** In stops. */
  exposure?: number;
  /** When the shutter opens, and for how many seconds. */
  time?: number;
  shutter?: number;
}

/** What is added to each vertex at weight 1: xyz for the first three, uv, and rgb or rgba. */
export interface MorphTarget {
  positions?: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
  uvs?: (Float32Array | undefined)[];
  colors?: Float32Array;
}

/** The same number of joints for each vertex, as positions in `Skin.joints`, and their weights. */
export interface Influences {
  joints: ArrayLike<number>;
  weights: ArrayLike<number>;
  /** For messages. */
  place?: string;
}

export interface AssetPrimitive {
  /** At rest. Tangents are made where a material needs them. */
  geometry: Geometry;
  /** An index into `Asset.materials`. */
  material: number;
  /** In place of `material`, by position in `Asset.variants`. */
  variantMaterials?: (number | undefined)[];
  targets?: MorphTarget[];
  /** The sets add up. */
  influences?: Influences[];
  /** For messages. */
  place?: string;
}

/** Nodes that share a mesh object share its memory. `primitives` may be a getter that reads them when first shown. */
export interface AssetMesh {
  name: string;
  readonly primitives: AssetPrimitive[];
}

/** A vertex goes to the blend of `worldFromNode[joint] * jointFromRest`. The node's own transform plays no part. */
export interface Skin {
  /** Indices into `Asset.nodes`. */
  joints: number[];
  jointFromRest: Matrix4[];
}

export interface AssetCamera extends Omit<Camera, 'worldFromCamera'> {
  /** What it answers to. It is listed by the first, and not at all without one. */
  names: string[];
}

/** All of a node that a clip can change. */
export interface NodeState {
  translation?: ArrayLike<number>;
  /** A quaternion, as xyzw. */
  rotation?: ArrayLike<number>;
  scale?: ArrayLike<number>;
  /** In place of those three, unless a clip drives one of them. */
  parentFromNode?: Matrix4;
  /** Hides the meshes and lamps of the node and of all below it. Cameras and joints still work. */
  hidden?: boolean;
  mesh?: AssetMesh;
  /** Shows the mesh once at each, in the node's space. A clip may hide some, but gives no more than there are at rest. */
  copies?: (Matrix4 | undefined)[];
  /** Of the morph targets. */
  weights?: ArrayLike<number>;
  /** Its "world" is the node's space. No scale changes its candela, lux or nits, or its range. */
  lamp?: Lamp;
  /** It takes the node's place and direction, but not its scale: its lengths are the world's. */
  camera?: AssetCamera;
}

export interface AssetNode extends NodeState {
  name: string;
  /** An index into `Asset.nodes`, before or after this one. There are no cycles. */
  parent?: number;
  skin?: Skin;
  /** For messages. */
  place?: string;
}

/** Drives some of one node's state. What has not changed should come back as the same object or the same numbers. */
export interface Track {
  node: number;
  at(seconds: number): NodeState;
}

export interface Clip {
  name: string;
  /** On the file's own clock. Default: 0. */
  startSeconds?: number;
  endSeconds: number;
  /** Where several drive one thing, the first wins. */
  tracks: Track[];
}

/** Whatever has no name of its own is named by its position. */
export interface Asset {
  /** For messages. */
  file: string;
  nodes: AssetNode[];
  materials: Material[];
  /** Takes the file's units and axes to metres with +Y up, where it states them. */
  worldFromAsset?: Matrix4;
  clips?: Clip[];
  variants?: string[];
  /** For a format whose variants change more than materials: the whole asset in one. It refuses an unknown name. */
  readVariant?(name: string): Promise<Asset>;
  /** Sets of roots to choose from. Without them, every node is shown. */
  scenes?: { name: string; roots: number[] }[];
  defaultScene?: number;
  settings?: FileSettings;
  /** A file that has one, even a black one, is lit already. */
  environment?: Environment;
  /** In place of the floor that a job would put under it. */
  ground?: Ground;
  /** The medium in which camera rays start. */
  cameraMedium?: Medium;
  /** Its space is left-handed: every camera sees the mirror image of what it would in glTF's. */
  isMirrored?: boolean;
  /** Its format is made for rasterisers, where inverted hulls draw outlines. */
  mayHaveOutlines?: boolean;
}
