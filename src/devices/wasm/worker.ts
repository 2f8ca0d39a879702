// One thread of the CPU device.
import { optimiseAtOnce, serveRequests } from '../../platform/workers.ts';
import { BINDING_LENGTHS_OFFSET } from './frame.ts';
import { hasten, type KernelFunction, kernelIn } from './instance.ts';

/** A launch with everything turned into addresses for one thread. */
export interface ThreadLaunch {
  kernel: number;
  /** Binding number, address and length, one triple after another. */
  bindings: number[];
  /** Workgroups in x and y, or the address at which to read them. */
  groups: readonly [number, number] | number;
}

export interface ThreadReply {
  /** The time spent in each launch. */
  milliseconds: number[];
  status?: Uint32Array;
}

/** V8 swaps in optimised code only between calls, so a kernel's first calls are kept short. */
const WARM_UP_CALLS = 2000;

const kernels = new Map<number, { run: KernelFunction; calls: number }>();
let memory: WebAssembly.Memory;
let frame = 0;
let words: Uint32Array;

/** Growing by nothing makes this thread see what another has added. */
function seeMemory(): void {
  memory.grow(0);
  words = new Uint32Array(memory.buffer);
}

/** Binds the launch's buffers, and gives its workgroups in x and y. */
function prepare({ bindings, groups }: ThreadLaunch): readonly [number, number] {
  for (let index = 0; index < bindings.length; index += 3) {
    words[frame / 4 + bindings[index]] = bindings[index + 1];
    words[(frame + BINDING_LENGTHS_OFFSET) / 4 + bindings[index]] = bindings[index + 2];
  }
  return typeof groups === 'number' ? [words[groups / 4], words[groups / 4 + 1]] : groups;
}

function runGroups(launch: ThreadLaunch, first: number, end: number, [columns, rows]: readonly [number, number]): void {
  const kernel = kernels.get(launch.kernel);
  if (!kernel) throw new Error(`kernel ${launch.kernel} was never loaded`);
  let group = first;
  for (; group < end && kernel.calls < WARM_UP_CALLS; group++, kernel.calls++)
    kernel.run(group, group + 1, columns, rows);
  if (group < end) kernel.run(group, end, columns, rows);
}

/** Takes workgroups from the counter at `cursor`, `batch` at a time, until all threads together have run them all. */
function share(launch: ThreadLaunch, cursor: number, batch: number): ThreadReply {
  seeMemory();
  const start = performance.now();
  const groups = prepare(launch);
  const count = groups[0] * groups[1];
  for (
    let first = Atomics.add(words, cursor / 4, batch);
    first < count;
    first = Atomics.add(words, cursor / 4, batch)
  ) {
    runGroups(launch, first, Math.min(count, first + batch), groups);
  }
  return { milliseconds: [performance.now() - start] };
}

/** Runs whole launches alone; with a status, again and again until its first word is 0 or the time is up. */
function rounds(
  launches: ThreadLaunch[],
  status?: { address: number; words: number; milliseconds: number },
): ThreadReply {
  seeMemory();
  const milliseconds = launches.map(() => 0);
  const start = performance.now();
  let now = start;
  do {
    for (const [index, launch] of launches.entries()) {
      const groups = prepare(launch);
      runGroups(launch, 0, groups[0] * groups[1], groups);
      const before = now;
      now = performance.now();
      milliseconds[index] += now - before;
    }
  } while (status && words[status.address / 4] !== 0 && now - start < status.milliseconds);
  return { milliseconds, status: status && words.slice(status.address / 4, status.address / 4 + status.words) };
}

function start(sharedMemory: WebAssembly.Memory, frameAddress: number): void {
  [memory, frame] = [sharedMemory, frameAddress];
}

/** The first thread to set the word at `claim` has the kernel compiled for all. The others may be building trees. */
function load(kernel: number, module: WebAssembly.Module, entry: string, claim: number): void {
  seeMemory();
  const run = kernelIn(module, entry, memory, frame);
  if (Atomics.exchange(words, claim / 4, 1) === 0) optimiseAtOnce(() => hasten(run));
  kernels.set(kernel, { run, calls: 0 });
}

const methods = { start, load, share, rounds };
export type KernelThread = typeof methods;

serveRequests(methods);
