// The threads that build trees and prepare environment maps.
import type { WorkerThread } from '../platform/calls.ts';
import { startWorker } from '../platform/workers.ts';
import type { HelperThread } from './worker.ts';

/** They wait this long for more work. Ending them frees the shared memory that they last saw. */
const IDLE_MILLISECONDS = 5000;

const helpers: WorkerThread<HelperThread>[] = [];
let borrowed: readonly WorkerThread<HelperThread>[] = [];
let runningJobs = 0;
let idleTimer: NodeJS.Timeout | undefined;

function endHelpers(): void {
  for (const helper of helpers.splice(0)) helper.terminate();
}

export function endIdleHelpers(): void {
  if (runningJobs === 0) endHelpers();
}

function endWhenIdle(): void {
  clearTimeout(idleTimer);
  if (runningJobs > 0) return;
  idleTimer = setTimeout(endHelpers, IDLE_MILLISECONDS);
  // A browser's timer is a number.
  idleTimer.unref?.();
}

/** Threads that are idle until the scene is packed, and stand in for helpers. Starting one takes 30 ms of a core. */
export function borrowHelpers(threads: readonly Pick<WorkerThread<object>, 'terminate'>[]): void {
  borrowed = threads as readonly WorkerThread<HelperThread>[];
}

/** Calling this ahead of need hides the time that they take to start. */
export function startHelpers(count: number): void {
  while (count > borrowed.length && helpers.length < count) helpers.push(startWorker('pack'));
  endWhenIdle();
}

/** Has each of the first `count` do its part. They have it by the time this returns its promise. */
export async function inHelpers<Result>(
  count: number,
  part: (call: WorkerThread<HelperThread>['call'], number: number) => Promise<Result>,
): Promise<Result[]> {
  runningJobs++;
  const threads = count > borrowed.length ? helpers : borrowed;
  try {
    startHelpers(count);
    return await Promise.all(threads.slice(0, count).map(({ call }, number) => part(call, number)));
  } catch (error) {
    // The others might wait for ever for the one that failed.
    for (const thread of threads) thread.terminate();
    endHelpers();
    throw error;
  } finally {
    runningJobs--;
    endWhenIdle();
  }
}
