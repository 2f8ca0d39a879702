import { AsyncLocalStorage } from 'node:async_hooks';

/** Sees every input file of the work that runs under it, whichever reader asks for the file. */
export interface ReadWatcher {
  /** Rejects to forbid the read. */
  permit(path: string): Promise<void>;
  /** `name` is the file as the user or the scene spelled it. */
  onRead(path: string, bytes: Uint8Array, modifiedMs: number, name: string): void;
}

export const readWatchers = new AsyncLocalStorage<ReadWatcher>();
