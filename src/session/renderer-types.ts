// The renderer's interface, which is the same in Node and in a page.
import type { DeviceInfo } from '../devices/device.ts';
import type { Label } from '../finish/labels.ts';
import type { Job } from '../job/job.ts';
import type { PassName } from '../job/passes.ts';
import type { JobObject } from '../job/staging.ts';
import type { Matrix4, RadianceMap, Vec3 } from '../scene/scene.ts';
import type { SceneNode } from '../stage/cast.ts';
import type { LampData, MaterialData, SceneData } from './scene-data.ts';
import type { DeviceOptions, RenderOptions } from './types.ts';

export interface RendererOptions extends DeviceOptions {
  /** Called for each thing that was skipped or approximated, once for each scene. */
  onWarning?(message: string): void;
}

export interface Abortable {
  /** Abandons the work, which rejects with the signal's reason. The renderer stays usable. */
  signal?: AbortSignal;
}

/** A path (in a page, a URL as text), a URL, or a file's bytes. */
export type FileSource = string | URL | Uint8Array | ArrayBuffer | Blob;

/** A model with the files that it names, such as those dropped on a page. */
export interface FileSet {
  /** By path, with forward slashes. */
  files: Record<string, Uint8Array | ArrayBuffer | Blob>;
  /** The model's path. Default: the one file that is a model. */
  main?: string;
  /** Models of the set to place, as a job's `objects` by their paths here. With these, `main` has no default. */
  objects?: JobObject[];
}

/** A glTF-Transform `Document`, described by its shape so that any 4.x release fits. */
export interface GltfDocument {
  getRoot(): unknown;
  getGraph(): unknown;
}

export type SceneSource = FileSource | FileSet | GltfDocument | SceneData;

export interface LoadOptions
  extends Abortable,
    Pick<Job, 'maxTextureSize' | 'up' | 'smooth'>,
    Pick<RenderOptions, 'allowMissing' | 'allowNetwork' | 'allowOutside' | 'limits'> {}

/** Default `limits`: those that the scene was loaded with. */
export interface MapOptions extends Abortable, Pick<RenderOptions, 'limits'> {}

/** Where a further model goes, as for one of a job's `objects`. */
export type ObjectPlacement = Omit<JobObject, 'scene'>;

/** What a scene holds. The lists are of names; `bounds` and `lamps` are of its default scene at time 0. */
export interface SceneInfo {
  variants: string[];
  animations: string[];
  cameras: string[];
  /** Of the longest animation. */
  durationSeconds: number;
  /** It brings a sky of its own, if only a black one, as a pbrt scene does. */
  hasEnvironment: boolean;
  /** Its space is left-handed, so every camera's +X is the picture's left. */
  isMirrored: boolean;
  /** Undefined if it has no triangles. */
  bounds?: { min: Vec3; max: Vec3 };
  /** By id, hidden or not. */
  instances: string[];
  /** Each node comes after its parent. Its `path` is a key for a picture's `instances`. */
  tree: SceneNode[];
  materials: string[];
  lamps: string[];
}

/** Each key is a name from `SceneInfo`, which picks all of that name, or else a position in its list. */
export interface SceneEdit {
  /** The fields to change. A texture slot that is given as `undefined` is emptied. */
  materials?: Record<string | number, MaterialData>;
  /** The fields to change. */
  lamps?: Record<string | number, Partial<LampData>>;
  instances?: Record<string | number, { worldFromObject: Matrix4 }>;
}

type ManyPictures = 'frames' | 'fps' | 'turntable' | 'views' | 'cameras' | 'variants';
type AboutFiles = 'version' | 'extends' | 'scene' | 'maxTextureSize' | 'up' | 'smooth' | 'bitDepth' | 'quality';

/** The fields of a job that describe one picture. With a `scene` they are the job that writes the same picture as a PNG. */
export interface PictureSettings extends Omit<Job, ManyPictures | AboutFiles | 'variant' | 'bake'> {
  /** A material variant's name. */
  variant?: string;
}

export interface FrameOptions extends Abortable {
  /** Measures each kernel's time, which costs a little speed. */
  profile?: boolean;
}

/** Where a picture was taken from. As the `camera` of other settings it gives the same view. */
export interface FrameCamera {
  /** Camera to world, as four rows. The camera looks along its -Z with +Y up. */
  pose: number[][];
  /** Vertical, in degrees. A camera has this, or `projection`, or `orthoHeight`, or `fx` and `fy`. */
  fov?: number;
  projection?: 'equirectangular';
  orthoHeight?: number;
  fx?: number;
  fy?: number;
  cx?: number;
  cy?: number;
  apertureRadius?: number;
  focusDistance?: number;
}

/** Of the picture so far. The names of queues and kernels may change between releases. */
export interface FrameStats {
  renderSeconds: number;
  pathsPerSecond: number;
  raysPerSecond: number;
  /** The mean share of the path pool that is in each queue. */
  queueFill: Record<string, number>;
  /** With `profile`, on a device that can time its kernels. */
  kernelSeconds?: Record<string, number>;
}

/** A picture, finished or on its way. Its arrays are the caller's to keep. */
export interface Frame {
  width: number;
  height: number;
  /** 8-bit sRGB rgba with straight alpha, top row first: `new ImageData(pixels, width, height)`. */
  pixels: Uint8ClampedArray<ArrayBuffer>;
  /** The most samples that a pixel has had. */
  samples: number;
  /** The last frame is the finished picture. Only it is denoised, and only it has passes. */
  final: boolean;
  /** Those that the settings ask for: a pixel's channels side by side, top row first. */
  passes: Partial<Record<PassName, Float32Array>>;
  /** With the setting `labels`: each subject's, and for each pixel a label's `id` or 0. */
  labels?: Label[];
  mask?: Uint16Array;
  /** In stops, as given or as metered. */
  exposure: number;
  camera: FrameCamera;
  stats: FrameStats;
}

/** The surface that a pixel's centre shows. */
export interface Hit {
  /** Along the camera's axis: the `focusDistance` that makes it sharp. */
  depth: number;
  position: Vec3;
  /** Positions in `SceneInfo`'s lists. */
  instance: number;
  material: number;
}

/**
 * Keeps a device and a scene between pictures, and rebuilds only what a change touches.
 * Calls take effect in the order they were made, and one that fails leaves the scene as it was.
 */
export interface Renderer {
  readonly device: DeviceInfo;
  /** Replaces the scene, and forgets the edits of the last one. */
  load(source: SceneSource, options?: LoadOptions): Promise<SceneInfo>;
  /** Adds a model to the scene. What was there keeps its ids and its edits. */
  add(source: SceneSource, placement?: ObjectPlacement, options?: LoadOptions): Promise<SceneInfo>;
  /**
   * Sets the equirectangular map, as an .hdr or .exr file or as floats, that lights every picture whose settings give
   * no `rig`, `environment.color` or `environment.file`. `undefined` removes it.
   */
  loadEnvironment(source: FileSource | RadianceMap | undefined, options?: MapOptions): Promise<void>;
  /** Changes the scene for the pictures that follow. Edits add up. */
  edit(changes: SceneEdit): Promise<void>;
  /** The finished picture. */
  render(settings?: PictureSettings, options?: FrameOptions): Promise<Frame>;
  /**
   * The picture as it converges, from one sample to the frame that `render` gives. Leaving the loop stops the work.
   * Other calls may be made inside the loop: `pick` lets it go on, and any other ends it, with no `final` frame.
   */
  frames(settings?: PictureSettings, options?: FrameOptions): AsyncIterable<Frame>;
  /** What the picture with these settings shows at a pixel, counted from its top left. */
  pick(settings: PictureSettings, x: number, y: number): Promise<Hit | undefined>;
  /** Stops any work, and frees the device and its threads. Later calls reject. */
  dispose(): Promise<void>;
}
