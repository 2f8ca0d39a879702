import { type Camera, type Scene, Vector2, type WebGLRenderer } from 'three';
import { type DeviceInfo, type Frame, InputError, type Renderer } from '../api/browser.ts';
import type { Warn } from '../api/internal-browser.ts';
import { Mirror, type MirroredView } from './mirror.ts';
import type { BlobOptions, LiveOptions, PathTracer, PathTracerOptions, PhotoOptions } from './types.ts';
import type { Size } from './view.ts';

function paint(
  canvas: HTMLCanvasElement | OffscreenCanvas,
  { width, height, pixels }: Frame,
  { underlay }: MirroredView,
): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.putImageData(new ImageData(pixels, width, height), 0, 0);
  context.globalCompositeOperation = 'destination-over';
  if (typeof underlay === 'object') context.drawImage(underlay, 0, 0);
  if (typeof underlay !== 'string') return;
  context.fillStyle = underlay;
  context.fillRect(0, 0, width, height);
}

export class CanvasPathTracer implements PathTracer {
  readonly canvas: HTMLCanvasElement;
  readonly device: DeviceInfo;
  scene: Scene;
  camera: Camera;
  readonly #app: WebGLRenderer;
  readonly #tracer: Renderer;
  readonly #mirror: Mirror;
  readonly #life = new AbortController();
  #live?: AbortController;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    { renderer, scene, camera, canvas }: PathTracerOptions & { canvas: HTMLCanvasElement },
    tracer: Renderer,
    warn: Warn,
  ) {
    this.canvas = canvas;
    this.device = tracer.device;
    this.scene = scene;
    this.camera = camera;
    this.#app = renderer;
    this.#tracer = tracer;
    this.#mirror = new Mirror(renderer, tracer, warn);
  }

  async render({ onFrame, ...options }: LiveOptions = {}): Promise<boolean> {
    this.stop();
    const live = new AbortController();
    this.#live = live;
    try {
      return await this.#take(options, live.signal, async (view, signal) => {
        for await (const frame of this.#tracer.frames(view.settings, { signal })) {
          signal.throwIfAborted();
          paint(this.canvas, frame, view);
          onFrame?.(frame);
        }
        return true;
      });
    } catch (error) {
      if (live.signal.aborted && error === live.signal.reason) return false;
      throw error;
    }
  }

  toBlob({ type, quality, ...options }: BlobOptions = {}): Promise<Blob> {
    this.stop();
    return this.#take(options, undefined, async (view, signal) => {
      const frame = await this.#tracer.render(view.settings, { signal });
      const canvas = new OffscreenCanvas(frame.width, frame.height);
      paint(canvas, frame, view);
      return canvas.convertToBlob({ type, quality });
    });
  }

  stop(): void {
    this.#live?.abort();
  }

  async dispose(): Promise<void> {
    this.stop();
    this.#life.abort(new DOMException('The path tracer has been disposed of.', 'AbortError'));
    await this.#tracer.dispose();
    await this.#last;
    this.#mirror.dispose();
  }

  /** Pictures take turns, since each brings the one scene on the device up to date. */
  #take<Result>(
    options: PhotoOptions,
    stop: AbortSignal | undefined,
    trace: (view: MirroredView, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { signal: given, width, height, apertureRadius, focusDistance, ...quality } = options;
    const signal = AbortSignal.any([stop, given, this.#life.signal].filter((one) => one !== undefined));
    const result = this.#last
      .then(async () => {
        signal.throwIfAborted();
        const { settings, underlay } = await this.#mirror.update(
          this.scene,
          this.camera,
          this.#sizeOf(options),
          signal,
        );
        const camera = { ...(settings.camera as object), apertureRadius, focusDistance };
        return trace({ settings: { ...quality, ...settings, camera }, underlay }, signal);
      })
      .catch((error) => Promise.reject(signal.aborted ? signal.reason : error));
    this.#last = result.catch(() => {});
    return result;
  }

  #sizeOf({ width, height }: PhotoOptions): Size {
    const { x, y } = this.#app.getDrawingBufferSize(new Vector2());
    const across = width ?? (height === undefined ? x : Math.max(1, Math.round((height * x) / y)));
    return checkedSize({ width: across, height: height ?? Math.max(1, Math.round((across * y) / x)) });
  }
}

/** Checked here, since the camera and the backdrop are made from it before the renderer sees it. */
function checkedSize(size: Size): Size {
  for (const [place, pixels] of Object.entries(size)) {
    if (Number.isInteger(pixels) && pixels > 0) continue;
    throw new InputError({
      place,
      problem: `${pixels} is not a number of pixels`,
      remedy: 'Give a whole number from 1 up',
    });
  }
  return size;
}
