// What both back ends do to turn a program's entry point into a kernel, once.
import type { Constants, EntryPoint } from '../kernels/program.ts';
import type { DeviceBuffer, Kernel, Launch } from './device.ts';

export interface BoundKernel extends Kernel {
  readonly bindings: EntryPoint['bindings'];
}

export class KernelCache<K extends BoundKernel> {
  readonly #kernels = new Map<string, Promise<K>>();
  readonly #programIds = new WeakMap<object, number>();
  #programCount = 0;

  /** `create` is given only the constants that the entry point reads, and runs once for each set of them. */
  get(
    program: { name: string; entries: Record<string, EntryPoint> },
    name: string,
    constants: Constants,
    create: (kernel: BoundKernel, used: Record<string, number>) => Promise<K>,
  ): Promise<K> {
    const entry = program.entries[name];
    if (!entry) throw new Error(`${program.name} has no entry point ${name}`);
    const used = Object.fromEntries(
      entry.overrides.filter((key) => key in constants).map((key) => [key, Number(constants[key])]),
    );
    const id = this.#programIds.get(program) ?? this.#programCount++;
    this.#programIds.set(program, id);
    const key = JSON.stringify([id, name, used]);
    const kernel =
      this.#kernels.get(key) ?? create({ name, workgroupSize: entry.workgroupSize, bindings: entry.bindings }, used);
    this.#kernels.set(key, kernel);
    return kernel;
  }
}

/** The buffers that a launch's kernel uses, with their binding numbers. */
export function boundBuffers({ kernel, buffers }: Launch): [binding: number, buffer: DeviceBuffer][] {
  return Object.entries((kernel as BoundKernel).bindings).map(([name, binding]) => {
    // The linker puts a number after a name that some function uses for a local too.
    const buffer = buffers[name] ?? buffers[name.replace(/\d+$/, '')];
    if (!buffer) throw new Error(`${kernel.name} needs the buffer ${name}`);
    return [binding, buffer];
  });
}

export function addSeconds(totals: Map<string, number> | undefined, kernel: Kernel, seconds: number): void {
  totals?.set(kernel.name, (totals.get(kernel.name) ?? 0) + seconds);
}
