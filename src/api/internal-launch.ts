// What the command needs before the rest of it has loaded.
export { startSpareWorker } from '../platform/node/spare-worker.ts';
export { mayTuneV8, tuneForShortRun } from '../platform/node/v8.ts';
