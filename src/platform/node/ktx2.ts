import type { ImageFile } from './images.ts';
import { coreCount, startWorker, type WorkerThread } from './workers.ts';

/** The largest mip level as rgba, or why there is none. */
export type Ktx2Reply = Uint8Array<ArrayBuffer> | string;

const SIGNATURE = [0xab, 0x4b, 0x54, 0x58, 0x20, 0x32, 0x30, 0xbb];
const HEADER_BYTES = 80;
const MAX_THREADS = 4;

const threads: WorkerThread<Uint8Array, Ktx2Reply>[] = [];
let turn = 0;
let pending = 0;

async function transcode(bytes: Uint8Array): Promise<Uint8Array> {
  const slot = turn++ % Math.min(coreCount(), MAX_THREADS);
  threads[slot] ??= startWorker('ktx2');
  pending++;
  try {
    // Posting a view would copy the whole file that it lies in.
    const copy = new Uint8Array(bytes);
    const reply = await threads[slot].call(copy, [copy.buffer]);
    if (typeof reply === 'string') throw new Error(reply);
    return reply;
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
  if (bytes.length < HEADER_BYTES || SIGNATURE.some((byte, at) => bytes[at] !== byte)) return undefined;
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const [vulkanFormat, width, height] = [12, 20, 24].map((byteOffset) => header.getUint32(byteOffset, true));
  if (vulkanFormat !== 0 || width * height === 0) throw new Error('a KTX2 file must hold a 2D ETC1S or UASTC image');
  return { width, height, bitDepth: 8, decode: () => transcode(bytes) };
}
