// The rendering process of a batch or a farm worker. Its device and kernels stay warm until it is killed.
import { Worker } from 'node:worker_threads';
import { openDevice } from '../devices/open.ts';
import { DeviceError, InputError, SplitrayError } from '../platform/errors.ts';
import { webGpu } from '../platform/node/gpu.ts';
import { Session } from '../session/session.ts';
import { cardName, listCards } from './cards.ts';
import { Loader } from './loader.ts';
import { perform } from './perform.ts';
import type { Failed, FromChild, Outcome, Setup, Task, ToChild } from './task.ts';

const HEARTBEAT_MILLISECONDS = 1000;

const send = (message: FromChild): void => void process.send?.(message);

function failureOf(error: unknown): Failed {
  if (!(error instanceof SplitrayError)) return { status: 'failed', reason: 'crash', error: String(error) };
  const reason = error instanceof DeviceError ? 'device' : error instanceof InputError ? 'input' : 'output';
  return { status: 'failed', reason, error: error.message };
}

async function serve(setup: Setup): Promise<void> {
  if (setup.gpu !== undefined) await webGpu(cardName(await listCards(), setup.gpu));
  const device = await openDevice(setup.options);
  const session = new Session(Promise.resolve(device));
  const loader = new Loader(setup);
  const verdicts = new Map<number, (refusal?: string) => void>();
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
      send({ type: 'working', id });
    };
    try {
      const start = performance.now();
      const loaded = await loader.load(task);
      const loadSeconds = (performance.now() - start) / 1000;
      const refusal = await new Promise<string | undefined>((resolve) => {
        verdicts.set(id, resolve);
        send({ type: 'loaded', id, outputs: task.part ? [] : loaded.outputs });
      });
      if (refusal) return { status: 'failed', reason: 'input', error: refusal };
      await earlier;
      onProgress();
      return await perform(task, loaded, loadSeconds, { session, setup, onProgress, release });
    } finally {
      verdicts.delete(id);
      release();
    }
  };

  process.on('message', async (message: ToChild) => {
    if (message.type === 'verdict') verdicts.get(message.id)?.(message.refusal);
    if (message.type !== 'task') return;
    const { id, task } = message;
    send({ type: 'finished', id, outcome: await run(id, task).catch(failureOf) });
  });
  send({ type: 'opened', device: device.info });
}

// An orphan must stop at once, and a graphics driver can hold up an orderly exit.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// A model that hangs this thread would keep it from hearing of that.
const watchParent = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`;
new Worker(watchParent, { eval: true }).unref();
// Terminals and schedulers send these here too, but they are the parent's to act on.
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => {});
process.once('message', ({ setup }: { setup: Setup }) => {
  serve(setup).catch((error) => send({ type: 'unopened', error: failureOf(error).error }));
});
