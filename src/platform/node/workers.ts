import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';

/** A thread that answers requests one at a time, in the order they were made. */
export interface WorkerThread<Request, Reply> {
  call(request: Request, transfer?: ArrayBuffer[]): Promise<Reply>;
  terminate(): void;
}

export function coreCount(): number {
  return availableParallelism();
}

/** Starts the bundle `dist/workers/<name>.js`. An idle thread does not keep the process alive. */
export function startWorker<Request, Reply>(name: string): WorkerThread<Request, Reply> {
  // The host's own flags, such as --input-type, may not be valid for a worker.
  const worker = new Worker(createRequire(import.meta.url).resolve(`#workers/${name}`), { execArgv: [] });
  const waiting: { resolve(reply: Reply): void; reject(error: Error): void }[] = [];
  let failure: Error | undefined;
  const fail = (error: Error): void => {
    failure ??= error;
    for (const call of waiting.splice(0)) call.reject(failure);
  };
  worker.on('message', (reply: Reply) => {
    waiting.shift()?.resolve(reply);
    if (waiting.length === 0) worker.unref();
  });
  worker.on('error', fail);
  worker.on('exit', () => fail(new Error(`the ${name} worker has stopped`)));
  worker.unref();
  return {
    call(request, transfer) {
      if (failure) return Promise.reject(failure);
      return new Promise((resolve, reject) => {
        worker.postMessage(request, transfer);
        waiting.push({ resolve, reject });
        worker.ref();
      });
    },
    terminate: () => void worker.terminate(),
  };
}

/** The worker's side of `startWorker`. A throw ends the thread and rejects its calls. */
export function serveRequests<Request, Reply>(
  answer: (request: Request) => Reply,
  transferOf: (reply: Reply) => ArrayBuffer[] = () => [],
): void {
  parentPort?.on('message', (request: Request) => {
    const reply = answer(request);
    parentPort?.postMessage(reply, transferOf(reply));
  });
}
