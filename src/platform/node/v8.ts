// V8's flags. They hold for the whole process, so the library sets only the one that it needs.
import { setFlagsFromString } from 'node:v8';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const IS_TUNED = 'splitray.tunesV8';

/** For Node 20 on few cores. None is the collector's: changing those while it runs can end the process. */
const SHORT_RUN_FLAGS = [
  // Its one optimiser starts on functions that have run for a tenth of the time that it takes.
  '--interrupt-budget=160000',
  '--max-bytecode-size-for-early-opt=0',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-loop-peeling',
  // A hot loop would go on slowly while its compiler waits for a core.
  '--no-concurrent-osr',
  '--no-baseline-batch-compilation',
  // Most functions of a kernel's module are never called.
  '--wasm-lazy-validation',
];

/** Node 20 has it behind a flag. Call this only where it is missing, since V8 complains of flags that it has retired. */
export function allowRelaxedSimd(): void {
  setFlagsFromString('--experimental-wasm-relaxed-simd');
}

/** Turns on the two below, in this thread and in those that it starts later. */
export function mayTuneV8(): void {
  setEnvironmentData(IS_TUNED, true);
}

export function tuneForShortRun(): void {
  if (getEnvironmentData(IS_TUNED)) setFlagsFromString(SHORT_RUN_FLAGS.join(' '));
}

/** WebAssembly that `work` is the first to call is optimised there and then, which spares V8 its draft of it. */
export function optimiseAtOnce(work: () => void): void {
  const isTuned = getEnvironmentData(IS_TUNED);
  if (isTuned) setFlagsFromString('--no-liftoff');
  try {
    work();
  } finally {
    if (isTuned) setFlagsFromString('--liftoff');
  }
}
