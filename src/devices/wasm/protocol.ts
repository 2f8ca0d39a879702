// What the CPU device asks of its threads.

/** A launch with everything turned into addresses for one thread. */
export interface ThreadLaunch {
  kernel: number;
  /** Binding number, address and length, one triple after another. */
  bindings: number[];
  /** Workgroups in x and y, or the address at which to read them. */
  groups: readonly [number, number] | number;
}

export type ThreadRequest =
  | { type: 'start'; memory: WebAssembly.Memory; frame: number }
  | { type: 'load'; kernel: number; module: WebAssembly.Module; entry: string }
  /** Takes workgroups from the counter at `cursor`, `batch` at a time, until all threads together have run them all. */
  | { type: 'share'; launch: ThreadLaunch; cursor: number; batch: number }
  /** Runs whole launches alone; with a status, again and again until its first word is 0 or the time is up. */
  | { type: 'rounds'; launches: ThreadLaunch[]; status?: { address: number; words: number; milliseconds: number } };

export interface ThreadReply {
  /** The time spent in each launch of the request. */
  milliseconds: number[];
  status?: Uint32Array;
}
