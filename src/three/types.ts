import type { Camera, Scene, WebGLRenderer } from 'three';
import type { DeviceInfo, Frame, JobCamera, PictureSettings, RendererOptions } from '../api/browser.ts';
import type { Abortable } from '../api/internal-browser.ts';

export interface PathTracerOptions extends RendererOptions {
  /** The app's own. Textures are read through it, and its tone mapping, exposure and clear colour are followed. */
  renderer: WebGLRenderer;
  scene: Scene;
  camera: Camera;
  /** Where `render` draws, with a 2D context. Default: a new canvas, for the app to put on the page. */
  canvas?: HTMLCanvasElement;
}

type Quality = 'samples' | 'seed' | 'maxBounces' | 'clamp' | 'noiseThreshold' | 'timeLimit' | 'denoise' | 'filter';

/** The size is in pixels, and by default that of the app's drawing buffer. With one side given, the shape is kept. */
export interface PhotoOptions
  extends Abortable,
    Pick<PictureSettings, 'width' | 'height' | Quality>,
    Pick<JobCamera, 'apertureRadius' | 'focusDistance'> {}

export interface LiveOptions extends PhotoOptions {
  /** Called when a frame is on the canvas. */
  onFrame?(frame: Frame): void;
}

export interface BlobOptions extends PhotoOptions {
  /** Default: `image/png`. */
  type?: string;
  /** From 0 to 1, for JPEG and WebP. */
  quality?: number;
}

/** Each picture shows the scene and the camera as they are when its turn comes. */
export interface PathTracer {
  readonly canvas: HTMLCanvasElement;
  readonly device: DeviceInfo;
  scene: Scene;
  camera: Camera;
  /** Draws the picture into the canvas as it converges. It gives false if `stop` or another picture ended it first. */
  render(options?: LiveOptions): Promise<boolean>;
  /** The finished picture as a file. It ends a `render`, and leaves the canvas alone. */
  toBlob(options?: BlobOptions): Promise<Blob>;
  /** Ends a `render`. The canvas keeps its last frame. */
  stop(): void;
  /** Frees the device and its threads. The app's renderer and scene are left as they are. */
  dispose(): Promise<void>;
}
