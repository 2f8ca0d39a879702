// A compiled kernel on one thread.

export type KernelFunction = (firstGroup: number, endGroup: number, columns: number, rows: number) => void;

/** V8 counts the bytes of code that each call passes over. So many are enough for a kernel of a few thousand. */
const HASTENING_CALLS = 2000;

/** `frame` is the address of the thread's bindings and arrays. */
export function kernelIn(
  module: WebAssembly.Module,
  entry: string,
  memory: WebAssembly.Memory,
  frame: number,
): KernelFunction {
  return new WebAssembly.Instance(module, { env: { memory, frame } }).exports[entry] as KernelFunction;
}

/** Calls it on no workgroups, upon which V8 starts to optimise it for all threads, well before there is work for it. */
export function hasten(kernel: KernelFunction): void {
  for (let call = 0; call < HASTENING_CALLS; call++) kernel(0, 0, 1, 1);
}
