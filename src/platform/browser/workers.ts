import { type Message, type Methods, Peer, type WorkerThread } from '../calls.ts';
import { assetUrl } from './assets.ts';

/** What `serveRequests` was given on this thread. */
let servedHere: object;

/** Threads can share memory only in a page that is cross-origin isolated. */
export function coreCount(): number {
  return crossOriginIsolated ? navigator.hardwareConcurrency : 1;
}

/** Joins this thread to a worker, or a worker's `self` to the thread that started it. */
export function peerAt<Theirs extends Methods<Theirs>>(target: Worker | typeof self, own?: object): Peer<Theirs> {
  const peer = new Peer<Theirs>({ send: (message, transfer) => target.postMessage(message, { transfer }) }, own);
  target.onmessage = ({ data }: MessageEvent<Message>) => peer.receive(data);
  return peer;
}

/** `failure` makes the error of a worker that did not load, or threw outside any call. */
export function startScript<Theirs extends Methods<Theirs>>(
  url: string,
  name: string,
  failure: (reason: string) => Error,
  own?: object,
): WorkerThread<Theirs> {
  const worker = new Worker(url, { name });
  const peer = peerAt<Theirs>(worker, own);
  const terminate = (reason = failure(`the ${name} worker has stopped`)): void => {
    peer.close(reason);
    worker.terminate();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    terminate(failure(event.message ?? `${url} did not load`));
  };
  return { call: peer.call, terminate };
}

/** Answers on this very thread. Each call still waits for a message, so that others, such as an abort, get their turn. */
function startInPlace<Theirs extends Methods<Theirs>>(name: string): WorkerThread<Theirs> {
  const { port1, port2 } = new MessageChannel();
  const calls: Message[] = [];
  const caller = new Peer<Theirs>({ send: (message) => port2.postMessage(calls.push(message)) });
  const served = new Peer({ send: caller.receive }, servedHere);
  port1.onmessage = () => served.receive(calls.shift() as Message);
  const terminate = (reason = new Error(`the ${name} worker has stopped`)): void => {
    caller.close(reason);
    port1.close();
  };
  return { call: caller.call, terminate };
}

export function startWorker<Theirs extends Methods<Theirs>>(name: string): WorkerThread<Theirs> {
  if (!crossOriginIsolated) return startInPlace(name);
  return startScript(assetUrl('threads'), name, (reason) => new Error(reason));
}

export function serveRequests<Own extends Methods<Own>>(methods: Own): void {
  servedHere = methods;
}

/** Makes this thread the other side of `startWorker`. */
export function answerMessages(): void {
  peerAt(self, servedHere);
}

/** A page has no say in that. */
export function optimiseAtOnce(work: () => void): void {
  work();
}
