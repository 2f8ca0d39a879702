// The worker in which a page's renderer loads, builds and traces.
import { openDevice } from '../devices/open.ts';
// Where memory cannot be shared, this thread runs the CPU's kernels too.
import '../devices/wasm/worker.ts';
import { type AssetUrls, setAssetUrls } from '../platform/browser/assets.ts';
import { Engine } from '../session/renderer/engine.ts';
import { checkRendererOptions } from '../session/renderer/options.ts';
import type { Frame, RendererOptions } from '../session/renderer-types.ts';
import { type Method, postError, type Reply, type Request } from './protocol.ts';

// A page that is not isolated hides this class, though one thread may still use such memory.
globalThis.SharedArrayBuffer ??= new WebAssembly.Memory({ initial: 0, maximum: 0, shared: true }).buffer
  .constructor as SharedArrayBufferConstructor;

const calls = new Map<number, { controller: AbortController; frames?: AsyncGenerator<Frame> }>();
let engine: Engine;

function post(reply: Reply, transfer: ArrayBufferLike[] = []): void {
  self.postMessage(reply, { transfer });
}

async function open(options: RendererOptions, urls: AssetUrls): Promise<unknown> {
  checkRendererOptions(options);
  setAssetUrls(urls);
  const onWarning = (message: string): void => post({ type: 'warning', message });
  const settled = { ...options, threads: crossOriginIsolated ? options.threads : 1, onWarning };
  engine = new Engine(await openDevice(settled), settled);
  return engine.device;
}

/** The engine checks the arguments. */
function start(
  method: Method,
  [first, second, third]: never[],
  signal: AbortSignal,
): Promise<unknown> | AsyncGenerator<Frame> {
  if (method === 'open') return open(first, second);
  if (method === 'edit') return engine.edit(first);
  if (method === 'pick') return engine.pick(first, second, third);
  return engine[method](first, { ...(second as object), signal });
}

function buffersOf(value: unknown): ArrayBufferLike[] {
  const { pixels, passes } = (value ?? {}) as Partial<Frame>;
  return pixels ? [pixels, ...Object.values(passes ?? {})].map(({ buffer }) => buffer) : [];
}

async function answer(id: number, work: Promise<unknown>): Promise<void> {
  try {
    const value = await work;
    if (!value || !calls.get(id)?.frames) calls.delete(id);
    post({ type: 'result', id, value }, buffersOf(value));
  } catch (error) {
    calls.delete(id);
    post({ type: 'error', id, error: postError(error) });
  }
}

self.onmessage = ({ data: request }: MessageEvent<Request>): void => {
  const { id } = request;
  if (request.type === 'call') {
    const controller = new AbortController();
    const work = start(request.method, request.args as never[], controller.signal);
    calls.set(id, { controller, frames: 'next' in work ? work : undefined });
    if (!('next' in work)) answer(id, work);
  }
  const call = calls.get(id);
  if (request.type === 'abort') {
    call?.controller.abort();
    calls.delete(id);
  } else if (call?.frames) {
    answer(
      id,
      call.frames.next().then(({ value }) => value),
    );
  }
};
