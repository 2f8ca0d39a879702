import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import { type Methods, Peer, type WorkerThread } from '../calls.ts';
import { spareWorkerFor } from './spare-worker.ts';

export function coreCount(): number {
  return availableParallelism();
}

/** Starts the bundle of that name in `dist/workers`. An idle thread does not keep the process alive. */
export function startWorker<Theirs extends Methods<Theirs>>(name: string): WorkerThread<Theirs> {
  const file = createRequire(import.meta.url).resolve(`#workers/${name}`);
  // The host's own flags, such as --input-type, may not be valid for a worker.
  const worker = spareWorkerFor(file) ?? new Worker(file, { execArgv: [] });
  const peer = new Peer<Theirs>({
    send: (message, transfer) => worker.postMessage(message, transfer),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
  });
  let isStopping = false;
  const terminate = (reason = new Error(`the ${name} worker has stopped`)): void => {
    peer.close(reason);
    // Each call would add a listener, and Node warns of the eleventh.
    if (!isStopping) void worker.terminate();
    isStopping = true;
  };
  worker.on('message', peer.receive);
  worker.on('error', terminate);
  worker.on('exit', () => terminate());
  worker.unref();
  return { call: peer.call, terminate };
}

let served: object | undefined;

/** The worker's side of `startWorker`. A later call adds its methods. */
export function serveRequests<Own extends Methods<Own>>(methods: Own): void {
  if (served) return void Object.assign(served, methods);
  served = methods;
  const peer = new Peer({ send: (message, transfer) => parentPort?.postMessage(message, transfer) }, methods);
  parentPort?.on('message', peer.receive);
}
