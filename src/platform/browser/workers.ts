import type { WorkerThread } from '../node/workers.ts';
import { assetUrl } from './assets.ts';

export type { WorkerThread };

/** What `serveRequests` was given on this thread. */
let answerHere: (request: unknown) => unknown;

/** Threads can share memory only in a page that is cross-origin isolated. */
export function coreCount(): number {
  return crossOriginIsolated ? navigator.hardwareConcurrency : 1;
}

/** Answers on this very thread. Requests still come as messages, so that others, such as an abort, get their turn. */
function startInPlace<Request, Reply>(): WorkerThread<Request, Reply> {
  const { port1, port2 } = new MessageChannel();
  const waiting: (() => void)[] = [];
  port1.onmessage = () => waiting.shift()?.();
  return {
    async call(request) {
      await new Promise<void>((resolve) => {
        waiting.push(resolve);
        port2.postMessage(undefined);
      });
      return answerHere(request) as Reply;
    },
    terminate: () => port1.close(),
  };
}

export function startWorker<Request, Reply>(name: string): WorkerThread<Request, Reply> {
  if (!crossOriginIsolated) return startInPlace();
  const worker = new Worker(assetUrl('threads'), { name });
  const waiting: { resolve(reply: Reply): void; reject(error: Error): void }[] = [];
  let failure: Error | undefined;
  const fail = (reason: string): void => {
    failure ??= new Error(reason);
    worker.terminate();
    for (const call of waiting.splice(0)) call.reject(failure);
  };
  worker.onmessage = ({ data }) => waiting.shift()?.resolve(data);
  worker.onerror = (event) => {
    event.preventDefault();
    fail(event.message ?? `${assetUrl('threads')} did not load`);
  };
  return {
    call(request, transfer = []) {
      if (failure) return Promise.reject(failure);
      return new Promise((resolve, reject) => {
        worker.postMessage(request, transfer);
        waiting.push({ resolve, reject });
      });
    },
    terminate: () => fail(`the ${name} worker has stopped`),
  };
}

export function serveRequests<Request, Reply>(answer: (request: Request) => Reply): void {
  answerHere = answer as typeof answerHere;
}

/** Makes this thread the other side of `startWorker`. */
export function answerMessages(): void {
  self.onmessage = ({ data }) => self.postMessage(answerHere(data));
}
