import type { Beam } from './beam.ts';
import type { Material } from './material.ts';
import type { Fog, Medium } from './medium.ts';
import type { Matrix4, Rgb, Vec3 } from './vectors.ts';

export type { Matrix4, Rgb, Vec3 };

/**
 * An exact surface of radius 1 about the origin; an instance's transform, which may be any, gives its size and place.
 * On both, u turns from +X toward +Y. A sphere faces outward, and its v runs from -Z to +Z. A disk lies in z = 0 and
 * faces +Z, and its v runs from the rim inward.
 */
export interface Shape {
  type: 'sphere' | 'disk';
  /** The radius of a disk's hole, below 1. */
  innerRadius?: number;
  /** Swaps front and back. */
  isReversed?: boolean;
}

/** What a primitive's vertices draw in place of triangles. Its colours and first UV set apply to them. */
export interface Strands {
  /** Balls, rods with round joints, or cubic Bézier segments. */
  type: 'points' | 'lines' | 'curves';
  /** One vertex for each ball, two for each rod, and for each segment the first of its four in a row. */
  indices: Uint32Array;
  /** In object space, not negative: one for all, or one for each vertex. Without it, the stage chooses one. */
  radius?: number | Float32Array;
  /**
   * Of lines and curves. A `flat` strip faces every ray, and a `ribbon` faces the primitive's normals, which it must
   * have. Default: `round`.
   */
  profile?: 'round' | 'flat' | 'ribbon';
  /** Into the space where the radius holds, for strands that stay round though their node is stretched. */
  roundFromObject?: Matrix4;
}

/** Triangles with one material. Every value is finite and every index in range; nothing changes these arrays. */
export interface Primitive {
  /** xyz per vertex, in object space. */
  positions: Float32Array;
  /** Three per triangle, counter-clockwise seen from the front. */
  indices: Uint32Array;
  /** xyz per vertex. Without them, and where one is zero, the surface is flat. */
  normals?: Float32Array;
  /** xyzw per vertex; the bitangent is `cross(normal, tangent) * w`. */
  tangents?: Float32Array;
  /** uv per vertex, by UV set. A missing set reads as (0, 0). */
  uvs: (Float32Array | undefined)[];
  /** Linear rgba per vertex. */
  colors?: Float32Array;
  /** An index into `Scene.materials`. */
  material: number;
  /** An inverted hull that draws an outline. While back faces are culled, only camera rays meet it. */
  outline?: boolean;
  /** Every ray passes through its back, where a twin of each triangle faces the other way. */
  frontOnly?: boolean;
  /** It takes up room but shows next to nothing: it is wholly clear, or a shadow baked into a sheet. */
  unseen?: 'clear' | 'shadow';
  /** Scenery that the stage adds. Like the background, it has no depth, position or id in the passes. */
  isBackdrop?: boolean;
  /** The exact surface that rays meet; the triangles then only stand in for its extent. `shapeMesh` makes both. */
  shape?: Shape;
  /** Points, lines or curves; `indices` is then empty. `strandGeometry` and `pointCloud` make both. */
  strands?: Strands;
  /** It shows the grids of its material's `media.inside`. No ray meets the triangles, which stand in for their extent. */
  isVolume?: boolean;
}

/** A mesh that did not change between two poses of a file is the same object in both. */
export interface Mesh {
  name: string;
  primitives: Primitive[];
  /** A material of it reads object space, so it must not be moved into the world's. */
  needsOwnSpace?: boolean;
}

/** States from the opening of the shutter to its closing, with a power of two of equal, straight spans between. */
export type Keys<State> = State[];

/** A mesh in its place. */
export interface Placement {
  name: string;
  /** One whose materials were changed for this placement alone shares its arrays with the original. */
  mesh: Mesh;
  worldFromObject: Matrix4;
}

export interface Instance extends Placement {
  /** From 0. It stays the same in every pose and variant, whatever is hidden. */
  id: number;
  /** Without a matrix at a key, it is absent in the spans on either side. The meshes have matching corners. */
  motion?: { worldFromObject?: Keys<Matrix4 | undefined>; meshes?: Keys<Mesh> };
}

interface LampBase {
  name: string;
  color: Rgb;
  motion?: Keys<Lamp>;
}

export interface PointLamp extends LampBase {
  type: 'point';
  positionWorld: Vec3;
  intensityCandela: number;
  /** The distance at which the light has faded to nothing. */
  range?: number;
  /** Above 0 it is a ball that reflections show, and has no `range`. It blocks nothing, and camera rays do not see it. */
  radius?: number;
  /** Multiplies its intensity in each direction. */
  beam?: Beam;
}

export interface SpotLamp extends Omit<PointLamp, 'type'> {
  type: 'spot';
  /** The unit direction in which the light travels. */
  directionWorld: Vec3;
  innerConeRadians: number;
  outerConeRadians: number;
}

export interface DirectionalLamp extends LampBase {
  type: 'directional';
  /** The unit direction in which the light travels. */
  directionWorld: Vec3;
  illuminanceLux: number;
  /** Above 0 it is a disc in the sky with soft shadows, which reflections show and camera rays do not. */
  angularRadiusRadians?: number;
}

/** A one-sided glowing rectangle that reflections show. It blocks nothing, and camera rays do not see it. */
export interface AreaLamp extends LampBase {
  type: 'area';
  positionWorld: Vec3;
  /** Perpendicular, from the centre to the edges. It shines toward `cross(halfWidthWorld, halfHeightWorld)`. */
  halfWidthWorld: Vec3;
  halfHeightWorld: Vec3;
  luminanceNits: number;
}

export type Lamp = PointLamp | SpotLamp | DirectionalLamp | AreaLamp;

/** Looks along its own -Z with +Y up, as in glTF. */
export interface Camera {
  /** A rotation and a translation. For a picture of a left-handed model, its first axis is reversed. */
  worldFromCamera: Matrix4;
  projection:
    | { type: 'perspective'; fovYRadians: number }
    | { type: 'orthographic'; height: number }
    /** The radians of longitude and of latitude that the picture spans. */
    | { type: 'equirectangular'; width: number; height: number };
  /** The projection's angle or height is that of the picture's shorter side, until a job has settled its size. */
  spansShorterSide?: boolean;
  /** A pixel's width over its height, for cameras given by fx and fy. Default 1. */
  pixelAspect?: number;
  /** Where the picture's centre lies from the optical axis, in picture widths to the right and heights upward. */
  shift?: [number, number];
  /** Width over height, where the file asks for one. */
  aspectRatio?: number;
  lens?: { apertureRadius: number; focusDistance: number };
  /** Of their fields, the pose and the projection count. */
  motion?: Keys<Camera>;
}

/** Linear rgb, top row first. */
export interface RadianceMap {
  width: number;
  height: number;
  rgb: Float32Array;
}

/** The light from infinitely far away: `tint`, times the equirectangular `map` if there is one. */
export interface Environment {
  tint: Rgb;
  map?: RadianceMap;
  /** About +Y, counter-clockwise from above. */
  rotationRadians: number;
}

/** A plane. What lies on the side that its normal points to is not there, for any ray. */
export interface Section {
  point: Vec3;
  normal: Vec3;
}

/** An unseen level floor that catches shadows. */
export interface Ground {
  centerWorld: Vec3;
  /** The shadows fade out between these distances from the centre. */
  fadeStartRadius: number;
  fadeEndRadius: number;
  /** The share of camera rays that it reflects, which fades out likewise. */
  mirror?: { strength: number; roughness: number; fadeStartRadius: number; fadeEndRadius: number };
  /** The environment is seen on the floor, and on a ball about the point at this height over its centre. */
  dome?: { height: number; radius: number };
}

/** One pose of a model, in world space. */
export interface Scene {
  /** The file it came from, for messages. */
  file: string;
  instances: Instance[];
  materials: Material[];
  lamps: Lamp[];
  camera?: Camera;
  /** The medium in which camera rays start. */
  cameraMedium?: Medium;
  fog?: Fog;
  section?: Section;
}
