import { openDevice } from '../devices/open.ts';
import { pathOfFile } from '../platform/index.ts';
import { checkRendererOptions } from './options.ts';
import type { Renderer, RendererOptions } from './renderer-types.ts';

/**
 * Opens a device, and gives a renderer that keeps it until `dispose`.
 *
 * @example
 * const renderer = await createRenderer();
 * await renderer.load('chair.glb');
 * const { pixels, width, height } = await renderer.render({ orbit: [40, 15] });
 */
export async function createRenderer(options: RendererOptions = {}): Promise<Renderer> {
  checkRendererOptions(options);
  const [device, { Engine }, { DISK }] = await Promise.all([
    openDevice(options),
    import('./renderer/engine.ts'),
    import('./disk.ts'),
  ]);
  return new Engine(device, { ...options }, { ...DISK, pathOf: pathOfFile });
}
