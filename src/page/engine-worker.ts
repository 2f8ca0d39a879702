// The worker in which a page's renderer loads, builds and traces.
import type { DeviceInfo } from '../devices/device.ts';
import { openDevice } from '../devices/open.ts';
// Where memory cannot be shared, this thread runs the CPU's kernels too.
import '../devices/wasm/worker.ts';
import { setAssetUrls } from '../platform/browser/assets.ts';
import { peerAt } from '../platform/browser/workers.ts';
import { moved } from '../platform/calls.ts';
import { checkRendererOptions } from '../session/options.ts';
import { Engine } from '../session/renderer/engine.ts';
import type { Frame, FrameOptions, PictureSettings, Renderer, RendererOptions } from '../session/renderer-types.ts';
import type { PageUrls } from './asset-urls.ts';
import { allowChunks } from './chunks.ts';

// A page that is not isolated hides this class, though one thread may still use such memory.
globalThis.SharedArrayBuffer ??= new WebAssembly.Memory({ initial: 0, maximum: 0, shared: true }).buffer
  .constructor as SharedArrayBufferConstructor;

/** The renderer's methods that give one result. */
export type Errand = Exclude<keyof Renderer, 'device' | 'frames' | 'dispose'>;

export interface PageMethods {
  warn(message: string): void;
}

/** Work that the page may abort, by the ticket that it chose. */
const running = new Map<number, { controller: AbortController; frames?: AsyncGenerator<Frame, undefined> }>();
let engine: Engine;

function handedOver<Result>(result: Result): Result {
  const { pixels, passes = {} } = (result ?? {}) as Partial<Frame>;
  if (!pixels) return result;
  const buffers = [pixels, ...Object.values(passes)].map(({ buffer }) => buffer as ArrayBuffer);
  return moved(result as Result & Frame, buffers);
}

const methods = {
  async open(options: RendererOptions, urls: PageUrls): Promise<DeviceInfo> {
    checkRendererOptions(options);
    setAssetUrls(urls);
    allowChunks(urls.chunks);
    const onWarning = (message: string): void => void page.call('warn', message);
    const settled = { ...options, threads: crossOriginIsolated ? options.threads : 1, onWarning };
    engine = new Engine(await openDevice(settled), settled);
    return engine.device;
  },

  /** The engine checks the arguments. With a ticket, the last of them is the options, which get a signal. */
  async run(errand: Errand, args: unknown[], ticket?: number): Promise<unknown> {
    const run = async (): Promise<unknown> => handedOver(await Reflect.apply(engine[errand], engine, args));
    if (ticket === undefined) return run();
    const controller = new AbortController();
    running.set(ticket, { controller });
    args.push({ ...(args.pop() as object), signal: controller.signal });
    return run().finally(() => running.delete(ticket));
  },

  firstFrame([settings, options]: [PictureSettings, FrameOptions], ticket: number): Promise<Frame | undefined> {
    const controller = new AbortController();
    running.set(ticket, { controller, frames: engine.frames(settings, { ...options, signal: controller.signal }) });
    return methods.nextFrame(ticket);
  },

  async nextFrame(ticket: number): Promise<Frame | undefined> {
    return handedOver((await running.get(ticket)?.frames?.next())?.value);
  },

  abort(ticket: number): void {
    running.get(ticket)?.controller.abort();
    running.delete(ticket);
  },
};
export type EngineMethods = typeof methods;

const page = peerAt<PageMethods>(self, methods);
