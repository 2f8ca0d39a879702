import type { DeviceInfo } from '../api/index.ts';

export const EXIT = { done: 0, failed: 1, badInput: 2, interrupted: 130 };

/** Ctrl-C, and what schedulers and containers send. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

/** A line on stderr, over the progress bar if there is one. Names from a file cannot send the terminal commands. */
export function say(message: string): void {
  const line = message.replace(/[^\P{Cc}\n]/gu, '\ufffd');
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${line}\n`);
}

export function describeDevice({ kind, name, software }: DeviceInfo): string {
  return `${kind}: ${name}${software ? ' (software)' : ''}`;
}
