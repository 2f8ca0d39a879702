// The page's side of the talk with an engine's worker.
import { DeviceError, InputError } from '../platform/errors.ts';
import { abortable } from '../session/renderer/frame-loop.ts';
import type { Frame, RendererOptions } from '../session/renderer-types.ts';
import { type Parcel, parcelOf } from './parcel.ts';
import { type Method, type Reply, type Request, reviveError } from './protocol.ts';

export class Connection {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  /** Keeps the order of calls, though the arguments of one may take a while. */
  #sent: Promise<unknown> = Promise.resolve();
  #callCount = 0;
  #failure?: Error;

  constructor(url: string, onWarning: RendererOptions['onWarning']) {
    this.#worker = new Worker(url, { name: 'splitray' });
    this.#worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
      if (reply.type === 'warning') onWarning?.(reply.message);
      else if (reply.type === 'result') this.#take(reply.id)?.resolve(reply.value);
      else this.#take(reply.id)?.reject(reviveError(reply.error));
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.close(new DeviceError({ problem: `the renderer's worker failed (${event.message ?? `no ${url}`})` }));
    };
  }

  async call<Result>(method: Method, args: unknown[] | Promise<unknown[]>, signal?: AbortSignal): Promise<Result> {
    const id = this.#callCount++;
    const abort = (): void => this.#abort(id);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', abort);
    try {
      return await abortable(this.#ask<Result>(id, method, args), signal);
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  async *frames(args: unknown[], signal?: AbortSignal): AsyncGenerator<Frame> {
    const id = this.#callCount++;
    const abort = (): void => this.#abort(id);
    signal?.addEventListener('abort', abort);
    try {
      for (let isFirst = true; ; isFirst = false) {
        signal?.throwIfAborted();
        const frame = await abortable(this.#ask<Frame | undefined>(id, isFirst ? 'frames' : undefined, args), signal);
        if (!frame) return;
        const { final } = frame;
        yield frame;
        if (final) return;
      }
    } finally {
      signal?.removeEventListener('abort', abort);
      abort();
    }
  }

  /** Ending the worker ends its threads, and frees its device. */
  close(reason: Error): void {
    this.#failure ??= reason;
    this.#worker.terminate();
    for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(reason);
  }

  #take(id: number): { resolve(value: unknown): void; reject(error: unknown): void } | undefined {
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    return call;
  }

  #post(request: Request, transfer: ArrayBuffer[] = []): void {
    try {
      this.#worker.postMessage(request, transfer);
    } catch (cause) {
      throw new InputError({ problem: `the arguments are not plain data (${(cause as Error).message})` }, { cause });
    }
  }

  #abort(id: number): void {
    this.#sent = this.#sent.then(() => this.#post({ type: 'abort', id }));
  }

  /** With no method, it asks for the next frame. */
  #ask<Result>(id: number, method: Method | undefined, args: unknown[] | Promise<unknown[]>): Promise<Result> {
    const parcel: Promise<Parcel> = Promise.resolve(method ? args : []).then(parcelOf);
    parcel.catch(() => {});
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      this.#sent = this.#sent
        .then(() => parcel)
        .then(({ args, transfer }) =>
          this.#post(method ? { type: 'call', id, method, args } : { type: 'next', id }, transfer),
        )
        .catch((error) => this.#take(id)?.reject(error));
    });
  }
}
