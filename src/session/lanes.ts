// A GPU traces a small picture in about the time that it then waits for the host, so several are taken side by side.
import type { Device } from '../devices/device.ts';
import { Converter } from '../finish/convert.ts';
import type { Job } from '../job/job.ts';
import { LONG_PICTURE_PATHS } from '../render/plan.ts';
import { Scratch } from '../render/scratch.ts';
import { Workspace } from '../render/workspace.ts';
import type { Size } from '../scene/projection.ts';
import type { RenderOptions } from './types.ts';

const MOST_LANES = 4;
const SMALL_PIXELS = 2 ** 20;

/** The buffers that one picture has to itself. */
export class Lane {
  readonly workspace: Workspace;
  readonly scratch: Scratch;
  readonly converter: Converter;

  constructor(device: Device) {
    this.workspace = new Workspace(device);
    this.scratch = new Scratch(device);
    this.converter = new Converter(device);
  }

  dispose(): void {
    this.workspace.dispose();
    this.scratch.dispose();
  }
}

/** What is timed, or held within a given memory is taken alone. */
export function laneCount({ info }: Device, job: Job, { width, height }: Size, options: RenderOptions): number {
  const isAlone = job.timeLimit || job.bake || options.profile || options.memoryBytes;
  const isSmall = width * height <= SMALL_PIXELS && width * height * (job.samples ?? 1) < LONG_PICTURE_PATHS;
  return info.kind === 'gpu' && isSmall && !isAlone ? MOST_LANES : 1;
}
