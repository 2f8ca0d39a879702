// Runs the built command in the background, and reads what a batch leaves.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { afterEachFile } from './clean-up.ts';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Flags for pictures that take no time, and for a device that starts in little. */
export const QUICK = ['--size', '16', '--samples', '2', '--no-denoise'];
export const ONE_THREAD = ['--device', 'cpu', '--threads', '1'];

const running = new Set();
afterEachFile(() => {
  for (const child of running) child.kill('SIGKILL');
  running.clear();
});

/** `ended` gives the exit status and the output. What still runs when the test file ends is killed. */
export function launch(program, args, options = {}) {
  const child = spawn(program, args, options);
  const heard = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (heard[stream] += text));
  running.add(child);
  const ended = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...heard })));
  return { child, heard, ended };
}

export const launchSplitray = (cwd, args, env = {}) =>
  launch(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });

export const until = (condition) => vi.waitUntil(condition, { timeout: 90_000, interval: 10 });

/** Its whole lines so far. */
export function reportIn(folder) {
  const file = join(folder, 'report.jsonl');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** Every name below the folder, with the bytes of the files. */
export function contentsOf(folder) {
  const bytesOf = (file) => statSync(file).isFile() && readFileSync(file, 'hex');
  return Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => [name, bytesOf(join(folder, name))]),
  );
}
