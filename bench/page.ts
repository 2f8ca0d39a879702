// npx tsx bench/page.ts [chromium's path]
// The browser build's size, and the longest that it holds a page's main thread.
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { build, preview } from 'vite';
import type { RendererOptions, SceneSource } from '../src/api/index.ts';
import { writeTerrain } from './scenes.ts';

declare const splitray: typeof import('../src/api/browser.ts');

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds on the clock, and of the thread's own CPU time. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

/** Runs in the page. */
async function prepare(): Promise<Record<string, SceneSource>> {
  const bytes = new Uint8Array(await (await fetch('terrain.glb')).arrayBuffer());
  const positions = Float32Array.from({ length: 9e6 }, (_, at) => (at % 3 ? Math.sin(at) : Math.floor(at / 9)));
  const image = { width: 4096, height: 4096, data: new Uint8Array(2 ** 26).fill(200) };
  const materials = [{ textures: { baseColor: { image } } }];
  return { arrays: { instances: [{ mesh: { primitives: [{ positions }] } }], materials }, bytes, url: 'terrain.glb' };
}

/** Runs in the page: loads each source, and then builds, traces and draws the last. */
async function work([sources, device]: readonly [
  Record<string, SceneSource>,
  RendererOptions['device'],
]): Promise<string> {
  const renderer = await splitray.createRenderer({ device });
  for (const source of Object.values(sources)) await renderer.load(source);
  const context = new OffscreenCanvas(256, 256).getContext('2d');
  // A software adapter takes minutes to denoise.
  for await (const frame of renderer.frames({ width: 256, samples: 4, denoise: !renderer.device.software })) {
    context?.putImageData(new ImageData(frame.pixels, frame.width, frame.height), 0, 0);
  }
  await renderer.dispose();
  return renderer.device.name;
}

function longestTask(events: TraceEvent[]): string {
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid} ${tid}`;
  const mains = new Set(events.filter(({ args }) => args?.name === 'CrRendererMain').map(threadOf));
  const tasks = events.filter((event) => event.name.endsWith('RunTask') && mains.has(threadOf(event)));
  const longest = (key: 'dur' | 'tdur'): number =>
    tasks.reduce((most, task) => Math.max(most, task[key] ?? 0), 0) / 1000;
  return `the longest of ${tasks.length} tasks took ${longest('tdur')} ms of CPU time, ${longest('dur')} ms on the clock`;
}

const root = mkdtempSync(join(tmpdir(), 'splitray-bench-'));
symlinkSync(resolve('dist'), join(root, 'splitray'));
const script = "import * as splitray from './splitray/browser/index.js'; window.splitray = splitray;";
writeFileSync(join(root, 'index.html'), `<script type="module">${script}</script>`);
await build({ root, logLevel: 'error' });
for (const file of readdirSync(join(root, 'dist/assets'))) {
  const bytes = readFileSync(join(root, 'dist/assets', file));
  console.log(
    `${file}: ${(bytes.length / 1000).toFixed(0)} kB, ${(gzipSync(bytes).length / 1000).toFixed(0)} kB gzipped`,
  );
}
await writeTerrain(join(root, 'dist/terrain.glb'), 1e6);

const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
const executablePath = process.argv[2] ?? '/usr/bin/chromium';
const browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-webgpu'] });
for (const [device, headers] of [
  ['cpu', {}],
  ['cpu', ISOLATION],
  ['gpu', ISOLATION],
] as const) {
  const server = await preview({ root, logLevel: 'error', preview: { headers, host: '127.0.0.1', port: 0 } });
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls?.local[0] ?? '');
  const sources = await page.evaluateHandle(prepare);
  await browser.startTracing(page, { categories: ['toplevel'] });
  const name = await page.evaluate(work, [sources, device] as const);
  console.log(`${name}: ${longestTask(JSON.parse(String(await browser.stopTracing())).traceEvents)}`);
  await Promise.all([page.close(), server.close()]);
}
await browser.close();
rmSync(root, { recursive: true });
