// What the queue holds. A batch is the parent of its models, a model of its pictures, and a picture of its ranges.
import type { JobsOptions } from 'bullmq';
import * as z from 'zod/mini';
import { anyNumber, jobSchema, wholeNumber } from '../api/internal.ts';
import type { Failed, Item, Rendered } from '../batch/task.ts';

export const MOST_RANGES = 10_000;
const KEPT = { age: 7 * 24 * 3600, count: 100 };
const RETRIES = { attempts: 3, backoff: { type: 'custom' } } satisfies JobsOptions;

const version = z.literal(1, '1; a later release of splitray has submitted this job');
const text = z.string('a string');
const index = wholeNumber(0, 2 ** 31);

export const batchSchema = z.object({
  version,
  folder: text,
  /** Those to render. A model's job has its place in this list as the end of its id. */
  models: z.array(z.object({ model: text, scene: text, settings: text })),
  skipped: z.array(text),
});

const common = {
  version,
  batch: z.uuid(),
  item: z.object({
    model: text,
    settings: text,
    job: jobSchema,
    output: text,
    transforms: z.optional(text),
    folder: text,
  }) satisfies z.ZodMiniType<Item>,
  /** Into how many ranges each picture's samples are cut. */
  ranges: wholeNumber(1, MOST_RANGES),
  /** Set once the job's children are in the queue. */
  isSpread: z.optional(z.boolean()),
};

export const modelSchema = z.object({
  ...common,
  fault: z.optional(text),
  plan: z.optional(z.custom<Rendered>((value) => typeof value === 'object')),
});
export const pictureSchema = z.object({ ...common, picture: index, exposure: anyNumber, samples: index });
export const rangeSchema = z.extend(pictureSchema, { range: index });

export type BatchData = z.infer<typeof batchSchema>;
export type ModelData = z.infer<typeof modelSchema>;
export type PictureData = z.infer<typeof pictureSchema>;
export type RangeData = z.infer<typeof rangeSchema>;

export const BATCH_OPTIONS: JobsOptions = { ...RETRIES, removeOnComplete: KEPT, removeOnFail: KEPT };
/** A child's result or failure stays with its parent. */
export const CHILD_OPTIONS: JobsOptions = {
  ...RETRIES,
  removeOnComplete: true,
  removeOnFail: true,
  stackTraceLimit: 0,
};

export const childId = (parentId: string | undefined, place: number): string => `${parentId}_${place}`;
export const placeOf = (key: string): number => Number(key.slice(key.lastIndexOf('_') + 1));

/** BullMQ keeps only the message of a failure. */
export const messageOf = ({ reason, error }: Failed): string => `${reason}: ${error}`;

export function failureOf(message: string): Failed {
  const [, reason = 'crash', error = message] = /^(input|output|timeout|device|crash): (.*)/s.exec(message) ?? [];
  return { status: 'failed', reason: reason as Failed['reason'], error };
}

/** A job that waits goes to the back of the queue, and by then each picture of a model that hangs would have hung. */
export function retryDelayMilliseconds(attemptsMade: number, message: string): number {
  return failureOf(message).reason === 'timeout' ? 0 : 1000 * attemptsMade;
}
