// Gathers a job's pictures into video files.
import type { FileOptions } from '../formats/images/encode.ts';
import type { Raster } from '../formats/images/raster.ts';
import type { PictureFiles } from '../job/outputs.ts';
import type { WorkerThread } from '../platform/calls.ts';
import { encodeAnimation, startWorker, writeAtomically } from '../platform/index.ts';
import type { Mp4Thread } from '../platform/node/mp4-worker.ts';

interface Clip {
  add(raster: Raster): Promise<void>;
  bytes(): Promise<Uint8Array>;
}

export class ClipWriter {
  readonly #options: FileOptions;
  readonly #fps: number;
  /** The frames that each file still lacks. */
  readonly #lacking = new Map<string, number>();
  readonly #open = new Map<string, Clip>();
  #thread?: WorkerThread<Mp4Thread>;

  constructor(files: PictureFiles[], options: FileOptions, fps: number) {
    this.#options = options;
    this.#fps = fps;
    for (const { color } of files) this.#lacking.set(color, (this.#lacking.get(color) ?? 0) + 1);
  }

  /** A clip's frames come in order. Its file is written with the last. */
  async add(file: string, raster: Raster): Promise<void> {
    const clip =
      this.#open.get(file) ?? (this.#options.format === 'mp4' ? this.#video(file, raster) : this.#animation());
    const lacking = (this.#lacking.get(file) ?? 1) - 1;
    this.#lacking.set(file, lacking);
    if (lacking > 0) this.#open.set(file, clip);
    else this.#open.delete(file);
    await clip.add(raster);
    if (lacking === 0) await writeAtomically(file, [await clip.bytes()]);
  }

  /** Writes the clips that were cut short, as far as they came. */
  async flush(): Promise<void> {
    for (const [file, clip] of this.#open) await writeAtomically(file, [await clip.bytes()]);
  }

  dispose(): void {
    this.#thread?.terminate();
  }

  #video(file: string, size: Raster): Clip {
    this.#thread ??= startWorker<Mp4Thread>('mp4');
    const { call } = this.#thread;
    const [width, height] = [size.width, size.height].map((side) => side + (side % 2));
    let sent = call('begin', file, { width, height, fps: this.#fps, quality: this.#options.quality });
    return {
      add(raster) {
        sent = sent.then(() => call('add', file, raster.samples as Uint8Array, raster.width));
        return sent;
      },
      bytes: () => sent.then(() => call('end', file)),
    };
  }

  #animation(): Clip {
    const { format, alpha, quality } = this.#options;
    const frames: Raster[] = [];
    return {
      add: async (raster) => void frames.push(raster),
      bytes: () => encodeAnimation(frames, format === 'gif' ? 'gif' : 'webp', { alpha, quality, fps: this.#fps }),
    };
  }
}
