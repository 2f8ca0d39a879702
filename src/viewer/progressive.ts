// Keeps the picture up with its settings: small and quick while they change, then whole until it is done.

import type { Frame, PictureSettings, Renderer } from 'splitray';
import type { Size } from '../api/internal-browser.ts';
import { rescaled } from './camera.ts';

export type SizedSettings = PictureSettings & Size;

export interface Order {
  settings: SizedSettings;
  profile: boolean;
}

export interface Watcher {
  /** A draft has fewer pixels than its order asks for, and one sample. */
  onFrame(frame: Frame, order: Order, isDraft: boolean): void;
  onError(error: unknown): void;
}

const DRAFT_MILLISECONDS = 40;
const FEWEST_DRAFT_PIXELS = 64 * 48;
/** Settings that have held still for this long get the whole picture. */
const REST_MILLISECONDS = 150;

export function resized(settings: SizedSettings, size: Size): SizedSettings {
  const { camera } = settings;
  return { ...settings, ...size, camera: typeof camera === 'object' ? rescaled(camera, settings, size) : camera };
}

export class Progressive {
  readonly #renderer: Renderer;
  readonly #watcher: Watcher;
  #waiting?: Order;
  #isRunning = false;
  /** A draft is ended only by `stop`: if each change ended one, a long drag would show nothing. */
  #drafts = new AbortController();
  #whole = new AbortController();
  #draftPixels = 4 * FEWEST_DRAFT_PIXELS;

  constructor(renderer: Renderer, watcher: Watcher) {
    this.#renderer = renderer;
    this.#watcher = watcher;
  }

  show(order: Order): void {
    this.#waiting = order;
    this.#whole.abort();
    if (!this.#isRunning) void this.#run();
  }

  stop(): void {
    this.#waiting = undefined;
    this.#whole.abort();
    this.#drafts.abort();
    this.#drafts = new AbortController();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#waiting) {
      const order = this.#waiting;
      this.#waiting = undefined;
      this.#whole = new AbortController();
      const { signal } = this.#whole;
      try {
        await this.#draft(order);
        await rest(signal);
        for await (const frame of this.#renderer.frames(order.settings, { signal, profile: order.profile })) {
          signal.throwIfAborted();
          this.#watcher.onFrame(frame, order, false);
        }
      } catch (error) {
        if (!signal.aborted) this.#watcher.onError(error);
      }
    }
    this.#isRunning = false;
  }

  async #draft(order: Order): Promise<void> {
    const { width, height } = order.settings;
    const shrink = Math.min(1, Math.sqrt(this.#draftPixels / (width * height)));
    const size = { width: Math.ceil(width * shrink), height: Math.ceil(height * shrink) };
    const settings = { ...resized(order.settings, size), samples: 1, denoise: false };
    const start = performance.now();
    const frame = await this.#renderer.render(settings, { signal: this.#drafts.signal });
    // By small steps, since one draft may have waited for a build.
    const growth = Math.min(2, Math.max(0.5, DRAFT_MILLISECONDS / (performance.now() - start)));
    this.#draftPixels = Math.max(FEWEST_DRAFT_PIXELS, size.width * size.height * growth);
    this.#watcher.onFrame(frame, order, true);
  }
}

function rest(signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    setTimeout(resolve, REST_MILLISECONDS);
  });
}
