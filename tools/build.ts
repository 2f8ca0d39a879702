// Builds dist, unless nothing has changed since the last time. npm asks for a build at every turn: on `npm ci`,
// before `npm pack`, and twice while it installs from a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { globSync } from 'tinyglobby';
import { sha256 } from '../src/platform/node/digest.ts';

const STAMP = '.cache/build-stamp';
const SOURCES = ['src/**', 'tools/**', '*.config.ts', 'tsconfig.json', 'package.json', 'package-lock.json'];

/** Of the results too, so that one which is missing or was made some other way counts as a change. */
function stamp(): string {
  const files = globSync([...SOURCES, 'dist/**']).sort();
  return Buffer.from(sha256(files.flatMap((file) => [file, readFileSync(file)]))).toString('hex');
}

if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === stamp()) {
  console.error('dist is up to date.');
} else {
  rmSync(STAMP, { force: true });
  // The script loads Binaryen before tsx, which would take many seconds to look through its one huge file.
  // `npm pack` keeps standard output for the tarball's name.
  const { status } = spawnSync('npm run build:always', { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  mkdirSync(dirname(STAMP), { recursive: true });
  writeFileSync(STAMP, stamp());
}
