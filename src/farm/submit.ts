// Puts a batch's unfinished models in the queue, and waits for them.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FlowProducer, type Job } from 'bullmq';
import { InputError, SplitrayError } from '../api/index.ts';
import { mainModelOf } from '../api/internal.ts';
import { findUnfinished, listBatch, outputsOf } from '../batch/backlog.ts';
import type { Totals } from '../batch/batch.ts';
import { type BatchRequest, type Listed, reportFolderOf } from '../batch/items.ts';
import { makeWorkFolder, readRecords, reportFile, writeRecords } from '../batch/records.ts';
import { refuseEndangering } from '../batch/survey.ts';
import type { Farm } from './connection.ts';
import { BATCH_OPTIONS, type BatchData, CHILD_OPTIONS, childId, failureOf, type ModelData } from './jobs.ts';
import { progressOf } from './status.ts';

const POLL_MILLISECONDS = 500;

/** A batch, listed and checked. */
export interface Order {
  folder: string;
  items: Listed[];
  /** Into how many ranges each picture's samples are cut. */
  ranges: number;
}

export interface Submission {
  job: Job<BatchData>;
  models: number;
  skipped: number;
}

export async function orderOf(request: BatchRequest, ranges: number): Promise<Order> {
  // A range cannot know where the noise or the clock would have stopped the samples before it.
  const defaults = ranges > 1 ? { noiseThreshold: 0, ...request.defaults } : request.defaults;
  const items = await listBatch({ ...request, defaults });
  const unfit = ranges > 1 && items.find(({ job }) => job.noiseThreshold || job.timeLimit);
  if (unfit) {
    const problem = 'a picture that is split takes all its samples';
    throw new InputError({ file: unfit.model, problem, remedy: 'Give no noiseThreshold or timeLimit, or no --split' });
  }
  return { folder: reportFolderOf(request.output), items, ranges };
}

/** The queue gets all of the batch or none of it. */
export async function submit({ redis, queue }: Farm, { folder, items, ranges }: Order): Promise<Submission> {
  const records = await readRecords(folder);
  const todo = await findUnfinished(items, records);
  await refuseEndangering({ folder, items, todo, ours: outputsOf(records.values()), options: {} });
  await makeWorkFolder(folder);
  await writeRecords(reportFile(folder), records.values());
  const pending = new Set(todo);
  const skipped = items.filter((item) => !pending.has(item)).map(({ model }) => model);
  const batch = randomUUID();
  const models = todo.map(({ model, settings, job }) => ({ model, settings, scene: mainModelOf(job) }));
  const flows = new FlowProducer({ connection: redis }).on('error', () => {});
  const { job } = await flows.add({
    name: 'batch',
    queueName: queue.name,
    data: { version: 1, folder, models, skipped } satisfies BatchData,
    opts: { ...BATCH_OPTIONS, jobId: batch },
    children: todo.map(({ fault, ...item }, place) => ({
      name: 'model',
      queueName: queue.name,
      data: { version: 1, batch, item, fault, ranges } satisfies ModelData,
      opts: { ...CHILD_OPTIONS, jobId: childId(batch, place), ignoreDependencyOnFailure: true },
    })),
  });
  return { job, models: todo.length, skipped: skipped.length };
}

/** Undefined if Redis has forgotten the batch, as it does when it restarts without having saved. */
export async function waitFor(
  { queue }: Farm,
  job: Job<BatchData>,
  onProgress: (fraction: number) => void,
): Promise<Totals | undefined> {
  for (;;) {
    const state = await job.getState();
    if (state === 'unknown') return undefined;
    if (state === 'completed' || state === 'failed') {
      const ended = await queue.getJob(String(job.id));
      if (!ended || state === 'completed') return ended?.returnvalue;
      const cause = failureOf(ended.failedReason).error.replace(/\.$/, '');
      throw new SplitrayError({ problem: `the workers could not write the report: ${cause}` });
    }
    onProgress((await progressOf(queue, job)).fraction);
    await sleep(POLL_MILLISECONDS);
  }
}
