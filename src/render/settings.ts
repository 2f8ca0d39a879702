import type { DeviceBuffer } from '../devices/device.ts';
import type { Camera } from '../scene/scene.ts';
import type { Rectangle } from './plan.ts';
import type { TraceStats } from './stats.ts';

export interface TraceSettings {
  camera: Camera;
  width: number;
  height: number;
  samples: number;
  seed: number;
  maxBounces: number;
  filter: 'box' | 'gaussian';
  /** The most radiance that a path may bring by an indirect route; 0 for no limit. */
  clamp: number;
  /** 0 turns adaptive sampling off. */
  noiseThreshold: number;
  /** The environment lights the scene but is not seen, and alpha is coverage. */
  transparent: boolean;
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
}

export interface TraceHooks {
  /** Stops the work soon. The tile in hand is still delivered; those never reached are not. */
  signal?: AbortSignal;
  onProgress?(fraction: number): void;
  onTile(tile: Tile): Promise<void>;
}

export interface TraceResult {
  /** False if the signal cut it short. */
  complete: boolean;
  stats: TraceStats;
}
