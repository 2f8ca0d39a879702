// The rendering process of a batch or a farm worker. Its device and kernels stay warm until it is killed.
import { Worker } from 'node:worker_threads';
import { DeviceError, type DeviceInfo, InputError, SplitrayError } from '../api/index.ts';
import { explained, OverwriteError, openDevice, Peer, Session } from '../api/internal.ts';
import { cardName, listCards } from './cards.ts';
import { Loader } from './loader.ts';
import { perform } from './perform.ts';
import type { ChildMethods, Failed, Outcome, ParentMethods, Setup, Task } from './task.ts';

const HEARTBEAT_MILLISECONDS = 1000;

function failureOf(cause: unknown): Failed {
  const error = explained(cause);
  if (!(error instanceof SplitrayError)) return { status: 'failed', reason: 'crash', error: String(error) };
  // After it has run out of memory, the process is best replaced.
  if (error !== cause && !(cause as NodeJS.ErrnoException).syscall)
    return { status: 'failed', reason: 'crash', error: error.message };
  const reason = error instanceof DeviceError ? 'device' : error instanceof InputError ? 'input' : 'output';
  return {
    status: 'failed',
    reason,
    error: error.message,
    overwrite: error instanceof OverwriteError ? error.fault : undefined,
  };
}

async function serve(setup: Setup): Promise<{ device: DeviceInfo; run: ChildMethods['run'] }> {
  const card = setup.gpu === undefined ? undefined : cardName(await listCards(), setup.gpu);
  const device = await openDevice(setup.options, card);
  const session = new Session(Promise.resolve(device));
  const loader = new Loader(setup);
  let sessionFree: Promise<unknown> = Promise.resolve();

  // A task loads at once, and then waits for those before it to leave the session.
  const run = async (id: number, task: Task): Promise<Outcome> => {
    const earlier = sessionFree;
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    sessionFree = earlier.then(() => released);
    let beatAt = -Infinity;
    const onProgress = (): void => {
      if (performance.now() - beatAt < HEARTBEAT_MILLISECONDS) return;
      beatAt = performance.now();
      void parent.call('working', id);
    };
    try {
      const start = performance.now();
      const loaded = await loader.load(task);
      const loadSeconds = (performance.now() - start) / 1000;
      const inputs = loaded.inputs.map(({ file }) => file);
      const refusal = await parent.call('loaded', id, { inputs, outputs: task.portion ? [] : loaded.outputs });
      if (refusal) return { status: 'failed', reason: 'input', error: refusal };
      await earlier;
      onProgress();
      return await perform(task, loaded, loadSeconds, { session, setup, onProgress, release });
    } finally {
      release();
    }
  };

  return { device: device.info, run };
}

let served: ReturnType<typeof serve>;
const parent = new Peer<ParentMethods>({ send: (message) => void process.send?.(message) }, {
  async open(setup) {
    served = serve(setup);
    return (await served).device;
  },
  run: async (id, task) => (await served).run(id, task).catch(failureOf),
} satisfies ChildMethods);
process.on('message', parent.receive);

// An orphan must stop at once, and a graphics driver can hold up an orderly exit.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// A model that hangs this thread would keep it from hearing of that.
const watchParent = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`;
new Worker(watchParent, { eval: true }).unref();
// Terminals and schedulers send these here too, but they are the parent's to act on.
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => {});
