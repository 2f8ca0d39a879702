// One thread of the CPU device.
import { serveRequests } from '../../platform/workers.ts';
import { BINDING_LENGTHS_OFFSET } from './frame.ts';
import type { ThreadLaunch, ThreadReply, ThreadRequest } from './protocol.ts';

type KernelFunction = (firstGroup: number, endGroup: number, columns: number, rows: number) => void;

/** V8 swaps in optimised code only between calls, so a kernel's first calls are kept short. */
const WARM_UP_CALLS = 2000;

const kernels = new Map<number, { run: KernelFunction; calls: number }>();
let memory: WebAssembly.Memory;
let frame = 0;
let words: Uint32Array;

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

function share({ launch, cursor, batch }: Extract<ThreadRequest, { type: 'share' }>): ThreadReply {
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

function rounds({ launches, status }: Extract<ThreadRequest, { type: 'rounds' }>): ThreadReply {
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

serveRequests<ThreadRequest, ThreadReply>((request) => {
  if (request.type === 'start') ({ memory, frame } = request);
  // Growing by nothing makes this thread see what another has added.
  memory.grow(0);
  words = new Uint32Array(memory.buffer);
  if (request.type === 'load') {
    const { exports } = new WebAssembly.Instance(request.module, { env: { memory, frame } });
    kernels.set(request.kernel, { run: exports[request.entry] as KernelFunction, calls: 0 });
  }
  if (request.type === 'share') return share(request);
  return request.type === 'rounds' ? rounds(request) : { milliseconds: [] };
});
