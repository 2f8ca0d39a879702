import type { DeviceInfo } from '../devices/device.ts';
import type { Limits } from '../scene/limits.ts';
import type { Vec3 } from '../scene/scene.ts';

export interface DeviceOptions {
  /** `auto`, the default, is a hardware GPU, else the CPU. `gpu` is WebGPU on whatever adapter there is. */
  device?: 'auto' | 'gpu' | 'cpu';
  /** Makes it an error to have no hardware GPU. */
  requireGpu?: boolean;
  /** Default: one for each core. */
  threads?: number;
  /** Caps the path pool and the film on the device. */
  memoryBytes?: number;
}

export interface Progress {
  device: DeviceInfo;
  /** Of the whole job, from 0 to 1. */
  fraction: number;
  /** The one being traced, from 0. */
  picture: number;
  pictureCount: number;
}

/** What is the caller's to decide, and never a job file's: where to write, what may be read, and what runs it. */
export interface RenderOptions extends DeviceOptions {
  /** A .png, .jpg, .webp, .exr or .pfm picture, or an .mp4, .gif or .webp clip. `{view}`, `{frame}` and `{variant}` tell a job's pictures apart, and `{pass}` their passes. */
  output: string;
  /** Where to write the cameras as a NeRF transforms.json. A job with `views` has one beside its pictures by default. */
  transforms?: string;
  /** Where to write the `labels` as one COCO file. Default: coco.json beside the pictures. */
  coco?: string;
  /** Where the work so far is saved, at intervals and at its end. If the file is there, the job goes on from it. */
  checkpoint?: string;
  /** Default: 30. */
  checkpointIntervalSeconds?: number;

  /** Renders without textures that cannot be found. */
  allowMissing?: boolean;
  /** Lets the model's URIs reach the network. */
  allowNetwork?: boolean;
  /** Lets the model's URIs reach files outside its folder. */
  allowOutside?: boolean;
  /** Input past a limit is refused. Those left out have their defaults. */
  limits?: Partial<Limits>;

  /** Measures each kernel's time and each queue's fill, which costs a little speed. */
  profile?: boolean;
  /** Abandons the work: `render` rejects with the signal's reason, and the picture in progress is not written. */
  signal?: AbortSignal;
  /** Ends the work early: the picture in progress is written as it stands, and the result is not `complete`. */
  interrupt?: AbortSignal;
  /** First called when everything has been checked and tracing starts. */
  onProgress?(progress: Progress): void;
  /** Called once for each thing that was skipped or approximated. */
  onWarning?(message: string): void;
}

/** Timings and counts, ready for JSON. They are for people to read, and may change between releases. */
export type Stats = Record<string, unknown>;

export interface Picture {
  file: string;
  /** The passes that have files of their own, by name, as `ids` the map from ids to names, and `labels` and `mask`. */
  passFiles?: Record<string, string>;
  width: number;
  height: number;
  /** In stops, as given or as metered. */
  exposure: number;
  stats: Stats;
}

export interface RenderResult {
  /** False if `interrupt` ended the work. */
  complete: boolean;
  device: DeviceInfo;
  /** Those that were written. One that a checkpoint's earlier run wrote has no stats. */
  pictures: Picture[];
  /** With `normalize`: a point of the file went to `point * scale + translation`. */
  normalization?: { scale: number; translation: Vec3 };
  warnings: string[];
  stats: Stats;
}
