// The page's side of the talk with an engine's worker: it keeps calls in order, and passes signals on.
import type { DeviceInfo } from '../devices/device.ts';
import { startScript } from '../platform/browser/workers.ts';
import type { WorkerThread } from '../platform/calls.ts';
import { DeviceError, InputError } from '../platform/errors.ts';
import { abortable } from '../session/renderer/frame-loop.ts';
import type {
  Abortable,
  Frame,
  FrameOptions,
  PictureSettings,
  Renderer,
  RendererOptions,
} from '../session/renderer-types.ts';
import { assetUrls } from './asset-urls.ts';
import type { EngineMethods, Errand, PageMethods } from './engine-worker.ts';
import { parcelOf } from './parcel.ts';

type ResultOf<Name extends Errand> = Awaited<ReturnType<Renderer[Name]>>;

function refuseUncloneable(cause: Error): never {
  if (cause.name !== 'DataCloneError') throw cause;
  throw new InputError({ problem: `the arguments are not plain data (${cause.message})` }, { cause });
}

export class Connection {
  readonly #worker: WorkerThread<EngineMethods>;
  /** Keeps the order of calls, though the arguments of one may take a while. */
  #sent: Promise<unknown> = Promise.resolve();
  #ticketCount = 0;

  constructor(onWarning: RendererOptions['onWarning']) {
    const failure = (reason: string): Error => new DeviceError({ problem: `the renderer's worker failed (${reason})` });
    const own: PageMethods = {
      warn(message) {
        // What the app's function throws is the app's to see.
        queueMicrotask(() => onWarning?.(message));
      },
    };
    this.#worker = startScript(assetUrls().engine, 'splitray', failure, own);
  }

  open(options: RendererOptions): Promise<DeviceInfo> {
    return this.#inOrder([], () => this.#worker.call('open', options, assetUrls())).catch((error) => {
      this.close(error);
      throw error;
    });
  }

  run<Name extends Errand>(
    errand: Name,
    args: unknown[] | Promise<unknown[]>,
    ticket?: number,
  ): Promise<ResultOf<Name>> {
    return this.#inOrder(args, (parcel) => this.#worker.call('run', errand, parcel, ticket) as Promise<ResultOf<Name>>);
  }

  /** For a method whose options, which follow `args`, may hold a signal. */
  async runAbortably<Name extends Errand>(
    errand: Name,
    args: unknown[] | Promise<unknown[]>,
    { signal, ...options }: Abortable = {},
  ): Promise<ResultOf<Name>> {
    signal?.throwIfAborted();
    const { ticket, abort } = this.#ticket(signal);
    const all = Promise.resolve(args).then((first) => [...first, options]);
    try {
      return await abortable(this.run(errand, all, ticket), signal);
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  async *frames(settings: PictureSettings, { signal, ...options }: FrameOptions = {}): AsyncGenerator<Frame> {
    const { call } = this.#worker;
    const { ticket, abort } = this.#ticket(signal);
    const args: [PictureSettings, FrameOptions] = [settings, options];
    try {
      for (let isFirst = true; ; isFirst = false) {
        signal?.throwIfAborted();
        const asked = isFirst
          ? this.#inOrder(args, (parcel) => call('firstFrame', parcel, ticket))
          : this.#inOrder([], () => call('nextFrame', ticket));
        const frame = await abortable(asked, signal);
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
    this.#worker.terminate(reason);
  }

  /** Names a piece of work, which is aborted if the signal comes. */
  #ticket(signal?: AbortSignal): { ticket: number; abort(): void } {
    const ticket = this.#ticketCount++;
    const abort = (): void => void this.#inOrder([], () => this.#worker.call('abort', ticket)).catch(() => {});
    signal?.addEventListener('abort', abort);
    return { ticket, abort };
  }

  /** Copies the arguments at once, and makes the call when all before it have been made. */
  #inOrder<Arguments extends unknown[], Result>(
    args: Arguments | Promise<Arguments>,
    call: (parcel: Arguments) => Promise<Result>,
  ): Promise<Result> {
    const ready = Promise.all([Promise.resolve(args).then(parcelOf), this.#sent]);
    const result = ready.then(([parcel]) => call(parcel)).catch(refuseUncloneable);
    this.#sent = Promise.allSettled([this.#sent, ready]).then(() => {});
    return result;
  }
}
