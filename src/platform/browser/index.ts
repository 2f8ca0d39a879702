// Takes the place of ../index.ts in the browser build, where it runs in a worker. It has what a renderer needs.
import { DeviceError, InputError } from '../errors.ts';
import { fetchAsset, loadEmscripten } from './assets.ts';

export { openImage } from './images.ts';
export { inflate } from './inflate.ts';
export { startOcct } from './occt.ts';
export { openPhoto } from './photos.ts';
export { coreCount, serveRequests, startWorker } from './workers.ts';

export function decodeBase64(text: string): Uint8Array {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

export function extname(path: string): string {
  return /\.[^./]*$/.exec(path)?.[0] ?? '';
}

export async function readBytes(path: string): Promise<never> {
  throw new InputError({ file: path, problem: 'a page cannot read a path', remedy: 'Give a URL or the bytes' });
}

let draco: Promise<unknown> | undefined;

export function loadDracoDecoder(): Promise<unknown> {
  draco ??= loadEmscripten('draco', 'DracoDecoderModule');
  return draco;
}

export function readWeights(): Promise<Uint8Array> {
  return fetchAsset('weights');
}

/** A browser drives the GPU from another process. */
export const HAS_GPU_THREAD = false;

export function mayHaveGpu(): boolean {
  return 'gpu' in navigator;
}

export async function webGpu(): Promise<GPU> {
  if (mayHaveGpu()) return navigator.gpu;
  throw new DeviceError({ problem: 'this page has no WebGPU' });
}

export function missingGpuRemedy(): string {
  return isSecureContext ? 'Use a browser that has WebGPU turned on' : 'Serve the page over HTTPS or from localhost';
}

/** A page has what its browser gives it. */
export function allowRelaxedSimd(): void {}
