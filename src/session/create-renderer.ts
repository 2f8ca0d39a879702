import { openDevice } from '../devices/open.ts';
import { pathOfFile } from '../platform/index.ts';
import { checkRendererOptions } from './renderer/options.ts';
import type { Disk } from './renderer/sources.ts';
import type { Renderer, RendererOptions } from './renderer-types.ts';

const disk: Disk = {
  readAsset: async (path, options) => (await import('../formats/disk.ts')).readAssetFile(pathOfFile(path), options),
  readMap: async (path, warn) => (await import('../formats/environment.ts')).readRadianceMap(pathOfFile(path), warn),
};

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
  const [device, { Engine }] = await Promise.all([openDevice(options), import('./renderer/engine.ts')]);
  return new Engine(device, { ...options }, disk);
}
