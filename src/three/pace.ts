/** Well below the 50 ms from which a browser calls a task long. */
const SLICE_MILLISECONDS = 12;

/** Awaited between small pieces of work, it lets the page draw and answer input. */
export type Pace = () => Promise<void>;

export function createPace(signal?: AbortSignal): Pace {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart < SLICE_MILLISECONDS) return;
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    sliceStart = performance.now();
  };
}
