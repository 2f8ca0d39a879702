import { SplitrayError } from './errors.ts';

/** How V8 and Node say that an allocation has failed, or is past what the engine can hold. */
const NO_MEMORY =
  /allocation failed|out of memory|not allocate memory|unable to grow|maximum (memory )?size exceeded|invalid (typed array|array buffer|string) length|string longer than|ENOMEM/i;

/** An error of the machine's making, put in the user's words. Any other comes back as it is. */
export function explained(cause: unknown, file?: string): unknown {
  if (cause instanceof SplitrayError || !(cause instanceof Error)) return cause;
  if (NO_MEMORY.test(cause.message)) {
    const remedy = 'Lower --max-texture-size, --memory or --size, or simplify the scene';
    return new SplitrayError({ file, problem: `there is not enough memory (${cause.message})`, remedy }, { cause });
  }
  const { syscall, path } = cause as { syscall?: string; path?: string };
  return syscall ? new SplitrayError({ file: path ?? file, problem: systemReason(cause) }, { cause }) : cause;
}

/** Node's message is "CODE: words, call 'path'", and the path may be a temporary one. */
export function systemReason(error: unknown): string {
  return (error as Error).message.replace(/^\w+: |, \w+( '.*)?$/gs, '');
}
