import { moved, type WorkerThread } from '../calls.ts';
import type { ImageFile } from '../image-file.ts';
import { ktx2Size } from '../ktx2.ts';
import type { Ktx2Thread } from './ktx2-worker.ts';
import { coreCount, startWorker } from './workers.ts';

const MAX_THREADS = 4;

const threads: WorkerThread<Ktx2Thread>[] = [];
let turn = 0;
let pending = 0;

async function transcode(bytes: Uint8Array): Promise<Uint8Array> {
  const slot = turn++ % Math.min(coreCount(), MAX_THREADS);
  threads[slot] ??= startWorker('ktx2');
  pending++;
  try {
    // Posting a view would copy the whole file that it lies in.
    const copy = new Uint8Array(bytes);
    return await threads[slot].call('transcode', moved(copy, [copy.buffer]));
  } finally {
    // A transcoder's memory only grows, so the threads go when the work runs out.
    if (--pending === 0) {
      for (const thread of threads.splice(0)) thread.terminate();
      turn = 0;
    }
  }
}

/** Undefined unless the bytes are a KTX2 file. */
export function openKtx2(bytes: Uint8Array): ImageFile | undefined {
  const size = ktx2Size(bytes);
  return size && { ...size, bitDepth: 8, decode: () => transcode(bytes) };
}
