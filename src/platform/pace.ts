/** Well below the 50 ms from which a browser calls a task long. */
const SLICE_MILLISECONDS = 12;

/** Awaited between small pieces of work, it lets a page draw and answer input, and a signal arrive. */
export type Pace = () => Promise<void>;

export function createPace(signal?: AbortSignal, sliceMilliseconds: number = SLICE_MILLISECONDS): Pace {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart < sliceMilliseconds) return;
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    sliceStart = performance.now();
  };
}
