// Takes jobs from the queue until it is told to stop.
import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, UnrecoverableError, WaitingError, Worker } from 'bullmq';
import { DeviceError, type DeviceInfo, InputError, SplitrayError } from '../api/index.ts';
import type { Setup } from '../batch/task.ts';
import { WarmProcess } from '../batch/warm-process.ts';
import type { Farm } from './connection.ts';
import { retryDelayMilliseconds } from './jobs.ts';
import { StepFailure, takeStep } from './steps.ts';

/** Machines come and go, but a job that has outlived this many of them is the cause. */
const MOST_LOST_WORKERS = 5;
/** Without Redis a job cannot be handed back, and its lease must run out instead. */
const FAREWELL_MILLISECONDS = 3000;

export interface WorkerOptions {
  setup: Setup & { roots: string[] };
  timeoutSeconds?: number;
  /** How long a silent worker keeps its job. */
  leaseSeconds: number;
  /** Hands back the job in hand, and ends the work. */
  signal: AbortSignal;
  onStart(device: DeviceInfo): void;
  onJob(what: string): void;
  onTrouble(message: string): void;
}

function describe({ name, data }: Job): string {
  const places = [`picture ${data?.picture + 1}`, `range ${data?.range + 1} of ${data?.ranges}`];
  const depth = Math.max(0, ['model', 'picture', 'range'].indexOf(name));
  return [data?.item?.model ?? `the report in ${data?.folder}`, ...places.slice(0, depth)].join(', ');
}

/** BullMQ tries a job again unless its error says otherwise. */
function forQueue(error: unknown): unknown {
  if (error instanceof StepFailure) return error.isFinal ? new UnrecoverableError(error.message) : error;
  if (!(error instanceof SplitrayError)) return error;
  const reason = error instanceof InputError ? 'input' : 'output';
  return forQueue(new StepFailure({ status: 'failed', reason, error: error.message }));
}

/** Rejects if the device is lost for good. */
export async function work({ redis, queue }: Farm, options: WorkerOptions): Promise<void> {
  const { setup, leaseSeconds, onTrouble } = options;
  const renderer = new WarmProcess(setup, options.timeoutSeconds);
  const lost = new AbortController();
  const signal = AbortSignal.any([options.signal, lost.signal]);
  const stopped = signal.aborted || once(signal, 'abort');
  signal.addEventListener('abort', () => renderer.close(signal.reason));
  options.onStart(await renderer.open());

  const take = async (job: Job): Promise<unknown> => {
    options.onJob(describe(job));
    try {
      return await takeStep({ queue, renderer, roots: setup.roots }, job);
    } catch (error) {
      if (error instanceof DeviceError) lost.abort(error);
      if (error !== signal.reason) throw forQueue(error);
      await job.moveToWait(job.token);
      throw new WaitingError();
    }
  };
  const worker = new Worker(queue.name, take, {
    connection: redis,
    name: `${hostname()}/${process.pid}`,
    lockDuration: 1000 * leaseSeconds,
    stalledInterval: 1000 * leaseSeconds,
    maxStalledCount: MOST_LOST_WORKERS,
    runRetryDelay: 1000,
    settings: {
      backoffStrategy: (attemptsMade, _, error) => retryDelayMilliseconds(attemptsMade, error?.message ?? ''),
    },
  });
  worker.on('failed', (job, { message }) => onTrouble(`${job ? describe(job) : 'a job'} failed: ${message}`));
  // While Redis is away every attempt to reach it is an error, and the connection has said so once.
  worker.on('error', ({ message }) => redis.status === 'ready' && onTrouble(message));
  // The device's loss must close the worker before the job that is handed back can be taken again.
  signal.addEventListener('abort', () => void worker.close());
  await stopped;
  await Promise.race([worker.close(), sleep(FAREWELL_MILLISECONDS)]);
  lost.signal.throwIfAborted();
}
