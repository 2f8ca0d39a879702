// Runs the built command, for tests that compare a page with it.
import { execFile, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';

export const inProject = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

export const splitray = (args, cwd) =>
  promisify(execFile)(process.execPath, [inProject('dist/cli.js'), ...args], { cwd });

/** Runs `splitray view` until the test ends, and gives the address that it prints. */
export function startViewer(args, cwd) {
  const child = spawn(process.execPath, [inProject('dist/cli.js'), 'view', ...args], { cwd });
  onTestFinished(() => void child.kill());
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  return new Promise((resolve, reject) => {
    child.stdout.once('data', (line) => resolve({ url: String(line).trim(), child, stderr: () => stderr }));
    child.once('close', (status) => reject(Object.assign(new Error(stderr), { status })));
  });
}

/** Of a picture's file, or of its bytes. */
export const rgbaOf = (picture) => sharp(picture).ensureAlpha().raw().toBuffer();

/** In 8-bit steps, over every channel. */
export function meanDifference(a, b) {
  if (a.length !== b.length) throw new Error(`The pictures have ${a.length} and ${b.length} samples`);
  return a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;
}
