// What passes between a batch or a farm worker and the process that renders for it.

import type { DeviceInfo, Job, RenderOptions } from '../api/index.ts';
import type { Bounds, Counts, Fault, Inspection, Normalization } from '../api/internal.ts';

/** The same for every task of a process. */
export interface Setup {
  options: Pick<
    RenderOptions,
    'device' | 'requireGpu' | 'threads' | 'memoryBytes' | 'allowMissing' | 'allowNetwork' | 'allowOutside' | 'limits'
  >;
  /** Which of the machine's cards, from 0. */
  gpu?: number;
  /** If given, no file outside these folders is touched. */
  roots?: string[];
}

/** One model of a batch. Its paths are absolute. */
export interface Item {
  /** Its name in the report. */
  model: string;
  /** A digest of all that decides its pictures, but for what its files hold. */
  settings: string;
  job: Job;
  output: string;
  transforms?: string;
  /** Holds the report. */
  folder: string;
}

/** One of a job's pictures, at the exposure that the plan has settled for all of them. */
export interface PictureOfJob {
  picture: number;
  exposure: number;
}

export type Portion =
  | { kind: 'plan' }
  /** With `films`, its samples are in those files already. */
  | ({ kind: 'picture'; films?: string[] } & PictureOfJob)
  | ({ kind: 'range'; firstSample: number; endSample: number; film: string } & PictureOfJob);

export interface Task {
  item: Item;
  /** Default: all of the job. */
  portion?: Portion;
  /** Tasks with the same key share one reading of the model. */
  modelKey?: string;
  /** The file that is told of the result just before the last picture is written. */
  receipts?: string;
  /** It is only read, to learn its files, and leaves no folder behind. */
  readOnly?: boolean;
}

export interface InputStamp {
  file: string;
  bytes: number;
  modifiedMs: number;
  sha256: string;
}

export interface Rendered {
  status: 'done';
  device: DeviceInfo;
  seconds: number;
  /** What the rendering process held at the end. */
  memoryBytes: number;
  width: number;
  height: number;
  samples: number;
  exposure: number;
  bounds?: Bounds;
  normalization?: Normalization;
  counts?: Counts;
  warnings: string[];
  /** Of the whole job, whichever portion was rendered. */
  pictureCount: number;
  pictures: (Inspection & { file: string })[];
  /** A picture or a range leaves these to its plan. */
  inputs: InputStamp[];
  outputs: string[];
  /** Those of the outputs that the batch's COCO file is made from. */
  labelFiles?: string[];
}

export interface Failed {
  status: 'failed';
  /** After `input` and `output` the process is still sound. */
  reason: 'input' | 'output' | 'timeout' | 'device' | 'crash';
  error: string;
  /** Set if the fault is that a file would have been destroyed. */
  overwrite?: Fault;
}

/** The files that a task has read, and those that it is about to write. */
export interface TaskFiles {
  inputs: string[];
  outputs: string[];
}

export type Outcome = Rendered | Failed;

/** What the rendering process does when it is called. */
export interface ChildMethods {
  open(setup: Setup): Promise<DeviceInfo>;
  run(taskId: number, task: Task): Promise<Outcome>;
}

/** What it tells its parent of a task. */
export interface ParentMethods {
  /** From here until `working`, the task only waits. Gives the reason, if it must not go on. */
  loaded(taskId: number, files: TaskFiles): string | undefined;
  working(taskId: number): void;
}
