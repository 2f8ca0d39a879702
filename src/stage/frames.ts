import type { Job } from '../job/job.ts';
import { MAX_PICTURES } from '../job/schema.ts';
import { InputError } from '../platform/errors.ts';

const DEFAULT_FPS = 24;

export interface Frame {
  number: number;
  timeSeconds: number;
}

/** The rate at which the frames play in their own time. A job with one frame plays its views at this rate. */
export function rateOf({ fps }: Job, [first, second]: Frame[]): number {
  const stepSeconds = second ? second.timeSeconds - first.timeSeconds : 0;
  return fps ?? (stepSeconds > 0 ? Number((1 / stepSeconds).toPrecision(6)) : DEFAULT_FPS);
}

/** The moments to render, of an animation that lasts `durationSeconds`. */
export function framesOf({ frames, fps, time = 0 }: Job, durationSeconds: () => number): Frame[] {
  if (frames === undefined) return [{ number: 0, timeSeconds: time }];
  const remainingSeconds = Math.max(0, durationSeconds() - time);
  const counted = typeof frames === 'number';
  // A count stops one step short of the end, so that a looping animation does not show one pose twice.
  const stepSeconds = counted && !fps ? remainingSeconds / frames : 1 / (fps ?? DEFAULT_FPS);
  // Key times are 32-bit floats, a hair off the frame they were made at.
  const all = [0, Math.floor(remainingSeconds / stepSeconds + 1e-3)];
  const [first, last] = counted ? [0, frames - 1] : frames === 'all' ? all : frames.split('-').map(Number);
  if (last < first) throw new InputError({ place: 'frames', problem: `the range ${frames} runs backward` });
  if (last - first >= MAX_PICTURES) {
    throw new InputError({ place: 'frames', problem: `a job can make at most ${MAX_PICTURES} pictures` });
  }
  return Array.from({ length: last - first + 1 }, (_, index) => ({
    number: first + index,
    timeSeconds: time + (first + index) * stepSeconds,
  }));
}
