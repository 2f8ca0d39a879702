// Tells what a farm is doing.
import type { Job, Queue } from 'bullmq';
import type { Totals } from '../batch/batch.ts';
import type { Farm } from './connection.ts';
import { type BatchData, childId, failureOf } from './jobs.ts';

/** Counts of models. */
interface Progress {
  models: number;
  rendered: number;
  failed: number;
  fraction: number;
}

export interface BatchStatus extends Progress {
  id: string;
  folder: string;
  submittedAt: string;
  state: 'running' | 'done' | 'failed';
  /** Why the report could not be written. */
  error?: string;
}

export interface FarmStatus {
  workers: string[];
  /** The server does not say who is connected, so `workers` is empty. */
  areWorkersHidden?: true;
  jobs: Record<'waiting' | 'active' | 'retrying', number>;
  batches: BatchStatus[];
}

/** How far a job's children have come. An only child counts by its own children. */
async function fractionOf(queue: Queue, job: Job): Promise<number> {
  const { processed = 0, ignored = 0, unprocessed = 0 } = await job.getDependenciesCount();
  const ended = processed + ignored;
  const only = ended === 0 && unprocessed === 1 && (await queue.getJob(childId(job.id, 0)));
  return only ? fractionOf(queue, only) : ended / (ended + unprocessed || 1);
}

export async function progressOf(queue: Queue, job: Job<BatchData>): Promise<Progress> {
  const models = job.data.models.length;
  const totals: Totals | null = job.returnvalue;
  if (totals) return { models, rendered: totals.rendered, failed: totals.failed, fraction: 1 };
  const { processed = 0, ignored = 0 } = await job.getDependenciesCount();
  return { models, rendered: processed, failed: ignored, fraction: await fractionOf(queue, job) };
}

/** Undefined where CLIENT LIST is forbidden, or has been taken out, as on many hosted servers. */
async function workersOf(queue: Queue): Promise<string[] | undefined> {
  const clients = await queue.getWorkers().catch((error) => {
    if (error.name !== 'ReplyError') throw error;
  });
  // For a server without the command, BullMQ makes up one client that has no such name.
  if (!clients?.every(({ rawname }) => rawname)) return undefined;
  return clients.map(({ rawname }) => rawname.replace(/^.*?:w:/, '')).sort();
}

export async function statusOf({ queue }: Farm): Promise<FarmStatus> {
  const workers = await workersOf(queue);
  const { waiting, active, delayed } = await queue.getJobCounts('waiting', 'active', 'delayed');
  // A batch that is ready for its report goes to the front of those that wait.
  const ids = [
    ...(await queue.getRanges(['waiting-children', 'active', 'delayed', 'completed', 'failed'], 0, -1)),
    ...(await queue.getRanges(['waiting'], 0, 99, true)),
  ];
  const batches: BatchStatus[] = [];
  for (const id of new Set(ids.filter((id) => !id.includes('_')))) {
    const job = await queue.getJob(id);
    if (job?.name !== 'batch') continue;
    const state = job.returnvalue ? 'done' : job.finishedOn ? 'failed' : 'running';
    const error = state === 'failed' ? failureOf(job.failedReason).error : undefined;
    const submittedAt = new Date(job.timestamp).toISOString();
    batches.push({ id, folder: job.data.folder, submittedAt, state, ...(await progressOf(queue, job)), error });
  }
  return {
    workers: workers ?? [],
    areWorkersHidden: workers ? undefined : true,
    jobs: { waiting, active, retrying: delayed },
    batches: batches.sort((a, b) => a.submittedAt.localeCompare(b.submittedAt)),
  };
}
