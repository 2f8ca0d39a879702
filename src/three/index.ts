// `splitray/three`: path-traces a three.js scene.
import { createRenderer, InputError } from '../api/browser.ts';
import { CanvasPathTracer } from './path-tracer.ts';
import type { PathTracer, PathTracerOptions } from './types.ts';

export type { BlobOptions, LiveOptions, PathTracer, PathTracerOptions, PhotoOptions } from './types.ts';

/** Each option of the app's, the flag that three.js marks its class with, and that class. */
const APP_PARTS = [
  ['renderer', 'isWebGLRenderer', 'WebGLRenderer'],
  ['scene', 'isScene', 'Scene'],
  ['camera', 'isCamera', 'Camera'],
] as const;

/**
 * Opens a device in a worker, and keeps it until `dispose`.
 *
 * @example
 * const tracer = await createPathTracer({ renderer, scene, camera });
 * document.body.append(tracer.canvas);
 * await tracer.render();
 */
export async function createPathTracer(options: PathTracerOptions): Promise<PathTracer> {
  for (const [place, flag, kind] of APP_PARTS) {
    if (Object(options?.[place])[flag]) continue;
    throw new InputError({ place, problem: `expected a three.js ${kind}`, remedy: "Give the app's own" });
  }
  const { renderer, scene, camera, canvas = document.createElement('canvas'), onWarning, ...device } = options;
  if (!canvas.getContext('2d')) {
    const remedy = 'Give a canvas of its own, and lay it over the one that three.js draws into';
    throw new InputError({ place: 'canvas', problem: 'it already has a context that is not 2D', remedy });
  }
  // Every picture walks the scene again, and would find the same things to say.
  const said = new Set<string>();
  const warn = (message: string): void => {
    if (!said.has(message)) onWarning?.(message);
    said.add(message);
  };
  const tracer = await createRenderer({ ...device, onWarning: warn });
  return new CanvasPathTracer({ renderer, scene, camera, canvas }, tracer, warn);
}
