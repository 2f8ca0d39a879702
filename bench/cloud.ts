// npx tsx bench/cloud.ts [cpu|gpu]: paths per second through the example cloud, on a grid of 256³.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RenderResult } from '../src/api/index.ts';

const [, , device = 'cpu'] = process.argv;
const [size, samples] = device === 'cpu' ? ['160x120', '16'] : ['640x480', '1024'];
const folder = mkdtempSync(join(tmpdir(), 'splitray-cloud-'));
const job = join(folder, 'cloud.json');
const stats = join(folder, 'stats.json');
const run = (...args: string[]): unknown => execFileSync(process.execPath, args, { stdio: 'inherit' });

run('--import', 'tsx', 'examples/make-cloud.ts', '256', join(folder, 'cloud.vdb'));
copyFileSync('examples/cloud.json', job);
const flags = ['--size', size, '--samples', samples, '--device', device, '--no-denoise', '--stats', stats];
run('dist/cli.js', 'render', job, '-o', join(folder, 'cloud.pfm'), ...flags);
const [{ stats: traced }] = (JSON.parse(readFileSync(stats, 'utf8')) as RenderResult).pictures;
console.log(`${(Number(traced.pathsPerSecond) / 1e6).toFixed(3)} million paths/s`);
rmSync(folder, { recursive: true });
