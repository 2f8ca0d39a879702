// Launches Chromium for tests of pages, and serves them files on loopback.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { chromium } from 'playwright-core';

const executablePath = process.env.SPLITRAY_TEST_CHROMIUM ?? '/usr/bin/chromium';

export const hasChromium = existsSync(executablePath);

if (!hasChromium) {
  const missing = `there is no ${executablePath}. Install Debian's chromium, or set SPLITRAY_TEST_CHROMIUM.`;
  if (process.env.SPLITRAY_TEST_BROWSER === 'required') throw new Error(`A browser is required: ${missing}`);
  process.stderr.write(`\n!!! SKIPPING THE BROWSER TESTS: ${missing}\n`);
}

/** Its WebGPU is SwiftShader, a software adapter, which `device: 'gpu'` takes and `auto` does not. */
export function launchChromium() {
  // The driver that the Node tests use is not for this browser.
  const { VK_ICD_FILENAMES, LD_LIBRARY_PATH, ...env } = process.env;
  return chromium.launch({ executablePath, env, args: ['--enable-unsafe-webgpu', '--enable-unsafe-swiftshader'] });
}

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };
const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/** `requests` collects the paths that were asked for. */
export async function serveFolder(folder, { isolated = false } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const file = join(folder, decodeURIComponent(pathname.replace(/\/$/, '/index.html')));
    requests.push(pathname);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    const headers = { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream', ...(isolated && ISOLATION) };
    response.writeHead(200, headers).end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, requests, close };
}
