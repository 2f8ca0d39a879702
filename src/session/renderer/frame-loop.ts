import type { Frame } from '../renderer-types.ts';

/** Rejects as soon as the signal comes, however long the work takes to notice it. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(signal?.reason);
    if (signal?.aborted) abandon();
    signal?.addEventListener('abort', abandon);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abandon));
  });
}

/** Hands frames from the tracer to a `for await` loop. Tracing waits while the loop's body runs. */
export class FrameLoop {
  readonly #ending = new AbortController();
  readonly #errands: (() => Promise<void>)[] = [];
  #wanted?: (frame: Frame | Promise<Frame | undefined>) => void;
  #outcome?: Promise<Frame | undefined>;
  #wake?: () => void;

  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  end(): void {
    this.#ending.abort();
  }

  /** The tracer's side: resolves when another frame is wanted, or the signal has come. */
  async offer(frame: Frame, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const deliver = this.#wanted;
    this.#wanted = undefined;
    deliver?.(frame);
    do {
      await this.runErrands();
      if (this.#wanted || signal.aborted) return;
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      if (this.#errands.length === 0) await abortable(woken, signal).catch(() => {});
    } while (!signal.aborted);
  }

  /** Takes the work whose end is the loop's: with the last frame, with none, or with an error. */
  follow(work: Promise<Frame | undefined>): void {
    const settle = (): void => {
      this.#outcome = work;
      this.#wanted?.(work);
    };
    work.then(settle, settle);
  }

  /** The loop's side. */
  next(): Promise<Frame | undefined> {
    return (
      this.#outcome ??
      new Promise((resolve) => {
        this.#wanted = resolve;
        this.#wake?.();
      })
    );
  }

  /** Does some work between two frames. */
  between<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#errands.push(() => work().then(resolve, reject));
      this.#wake?.();
    });
  }

  async runErrands(): Promise<void> {
    while (this.#errands.length > 0) await this.#errands.shift()?.();
  }
}
