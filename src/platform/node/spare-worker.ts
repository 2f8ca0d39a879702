// A thread that the command starts before it loads its own code, while the other cores have nothing to do. It becomes
// the first worker that is asked for.
import { Worker } from 'node:worker_threads';

/** The launcher and the command each have a copy of this module. */
const SPARE = Symbol.for('splitray.spareWorker');

/** Later messages wait in the port until the bundle listens. */
const WAIT_FOR_BUNDLE = `require('node:worker_threads').parentPort.once('message', (file) =>
  file.endsWith('.cjs') ? require(file) : import(require('node:url').pathToFileURL(file)))`;

export function startSpareWorker(): void {
  const worker = new Worker(WAIT_FOR_BUNDLE, { eval: true, execArgv: [] });
  worker.unref();
  Reflect.set(globalThis, SPARE, worker);
}

export function spareWorkerFor(file: string): Worker | undefined {
  const worker: Worker | undefined = Reflect.get(globalThis, SPARE);
  Reflect.deleteProperty(globalThis, SPARE);
  worker?.postMessage(file);
  return worker;
}
