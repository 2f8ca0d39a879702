import type { DeviceBuffer } from '../devices/device.ts';
import type { Constants, Program } from '../kernels/program.ts';
import type { PackedScene } from '../pack/scene-store.ts';
import type { Camera } from '../scene/scene.ts';
import type { FeatureFilm, FeatureKind, FeatureRows } from './features.ts';
import type { Rectangle } from './plan.ts';
import type { KernelCall } from './round.ts';
import type { TraceStats } from './stats.ts';
import type { Workspace } from './workspace.ts';

/** Where paths come from, and where their radiance goes. kernels/integrator/vacancy.wesl is the kernels' side. */
export interface RaySource {
  /** Its entry point `regenerate` gives each finished path to a sink, and starts another in its slot. */
  program: Program;
  /** For all the kernels of its rounds. */
  constants?: Constants;
  /** By WGSL name. They stay their maker's to destroy. */
  buffers?: Record<string, DeviceBuffer>;
  /** The program has an entry point `excludePixels`, which stops the pixels of a tile that are to have no samples. */
  excludesPixels?: boolean;
  /** Puts kernels of its own among those of a round of paths, or leaves some out. */
  round?(calls: KernelCall[]): KernelCall[];
  /** The words of the program's `source` uniform. */
  encode(settings: TraceSettings, scene: PackedScene): Uint32Array;
}

export interface TraceSettings {
  /** By default the rays are those of `camera`. */
  source?: RaySource;
  camera: Camera;
  width: number;
  height: number;
  samples: number;
  seed: number;
  maxBounces: number;
  /** `center` is the pixel's centre alone. */
  filter: 'box' | 'gaussian' | 'center';
  /** In pixels, for a Gaussian of another width than the default. */
  filterDeviation?: number;
  /** The most radiance that a path may bring by an indirect route; 0 for no limit. */
  clamp: number;
  /** 0 turns adaptive sampling off. */
  noiseThreshold: number;
  /** With it, adaptive sampling counts on a denoiser that leaves this share of the variance where there is no detail. */
  unmendedShare?: number;
  /** What the exposure brings to 1, for a picture that will be tone-mapped. */
  whiteRadiance?: number;
  /** The environment lights the scene but is not seen, and alpha is coverage. */
  transparent: boolean;
  /** The floor reflects nothing. */
  ignoresMirror?: boolean;
  /** With `false`, that method stays off. Otherwise it is used where it pays. */
  windows?: boolean;
  caustics?: boolean;
  guiding?: boolean;
  /** For the path pool and the film. */
  memoryBytes?: number;
  timeLimitSeconds?: number;
  /** Times each kernel. */
  profile?: boolean;
}

/** `y` counts from the top. */
export interface Tile extends Rectangle {
  /** Premultiplied linear rgba as f32, top row first. Valid until `onTile`'s promise settles. */
  pixels: DeviceBuffer;
  /** Traces the tile's features, which are valid until the next call. Call it from `onTile`. */
  traceFeatures(kind: FeatureKind): Promise<FeatureFilm>;
  /** Traces them and hands them over, top rows first. */
  readFeatures(kind: FeatureKind, onRows: (rows: FeatureRows) => void): Promise<void>;
}

export interface FilmLayout {
  pixelWords: number;
  /** The film's units in a radiance of 1. */
  filmScale: number;
  /** The scale of a checkpoint that states none follows from this, so it must not change for the same lights. */
  typicalRadiance: number;
}

/** Holds a picture's film outside the device, so that tracing can go on from it. A tile's words run row by row. */
export interface FilmKeeper {
  load(tile: Rectangle, layout: FilmLayout): Uint32Array;
  /** Whether it wants the film of a tile that is not finished. */
  isDue(): boolean;
  keep(tile: Rectangle, words: Uint32Array): Promise<void>;
}

/** A tile on its way. */
export interface Preview extends Omit<Tile, 'traceFeatures' | 'readFeatures'> {
  samples: number;
  stats: Omit<TraceStats, 'compileSeconds' | 'tiles' | 'workingBytes'>;
}

export interface TraceHooks {
  /** Stops the work soon. The tile in hand is still delivered; those never reached are not. */
  signal?: AbortSignal;
  onProgress?(fraction: number): void;
  keeper?: FilmKeeper;
  /** Called after a tile's first sample, and then a few times a second. Tracing waits for it. */
  onPreview?(preview: Preview): Promise<void>;
  /** In place of the tracer's own, for pictures that are traced side by side. */
  workspace?: Workspace;
  onTile(tile: Tile): Promise<void>;
}

export interface TraceResult {
  /** False if the signal cut it short. */
  complete: boolean;
  /** The most that a pixel had. */
  samples: number;
  stats: TraceStats;
}
