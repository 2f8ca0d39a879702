/** Counts the time since it was made or restarted, except what is spent in `without`. */
export class Stopwatch {
  #zero = performance.now();

  get seconds(): number {
    return (performance.now() - this.#zero) / 1000;
  }

  /** Gives the seconds that it showed. */
  restart(): number {
    const { seconds } = this;
    this.#zero = performance.now();
    return seconds;
  }

  /** The `performance.now()` at which it will show `seconds`, if it runs on. */
  timeAt(seconds: number): number {
    return this.#zero + 1000 * seconds;
  }

  async without(action: () => Promise<void>): Promise<void> {
    const start = performance.now();
    await action();
    this.#zero += performance.now() - start;
  }
}
