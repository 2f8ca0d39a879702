// The viewer's server. It looks a request up in a table of files, and never makes a path from one.
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, SplitrayError } from '../api/index.ts';
import { OCCT_FILES, OCCT_PACKAGE, occtFile } from '../api/internal.ts';
import type { Session } from '../viewer/session.ts';

/** A scene as the page is told of it, and the real path behind each of its URLs, decoded. */
export interface Offer {
  session: Session;
  paths: Map<string, string>;
}

/** With any port, which a tunnel may have changed. A page that reaches loopback under another name is refused. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  // These two let the CPU's threads share memory.
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cache-control': 'no-store',
};

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

async function filesOfSite(folder: string): Promise<Map<string, string>> {
  const names = await readdir(folder, { recursive: true }).catch((cause) => {
    throw new SplitrayError(
      { file: folder, problem: 'the viewer is not built', remedy: 'Run npm run build' },
      { cause },
    );
  });
  const files = names.filter(extname).map((name) => [`/${name.replaceAll('\\', '/')}`, join(folder, name)] as const);
  for (const name of OCCT_FILES) {
    const path = occtFile(name);
    if (path) files.push([`/${OCCT_PACKAGE}/${name}`, path]);
  }
  return new Map([...files, ['/', join(folder, 'index.html')]]);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { ...HEADERS, 'content-type': 'text/plain' }).end(`${reason}\n`);
}

async function send(response: ServerResponse, path: string, type = 'application/octet-stream'): Promise<void> {
  const stream = createReadStream(path);
  await new Promise((resolve, reject) => stream.once('open', resolve).once('error', reject));
  await pipeline(stream, response.writeHead(200, { ...HEADERS, 'content-type': type }));
}

/** Listens on loopback, and gives the page's address. `offer` is asked each time the page loads. */
export async function serveViewer(site: string, port: number, offer: () => Promise<Offer>): Promise<string> {
  const siteFiles = await filesOfSite(site);
  let sceneFiles = new Map<string, string>();

  async function answer({ method, headers, url = '' }: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!OWN_HOST.test(headers.host ?? '')) return refuse(response, 403, 'Open the viewer at 127.0.0.1 or localhost.');
    if (method !== 'GET' && method !== 'HEAD')
      return refuse(response.setHeader('allow', 'GET, HEAD'), 405, 'Only GET.');
    const [route] = url.split('?');
    if (route === '/session.json') {
      const { session, paths } = await offer();
      sceneFiles = paths;
      return void response
        .writeHead(200, { ...HEADERS, 'content-type': 'application/json' })
        .end(JSON.stringify(session));
    }
    const [siteFile, sceneFile] = [siteFiles.get(route), sceneFiles.get(decodeURIComponent(route))];
    if (siteFile) return send(response, siteFile, TYPES[extname(siteFile)]);
    return sceneFile ? send(response, sceneFile) : refuse(response, 404, 'Not found.');
  }

  const server = createServer((request, response) =>
    answer(request, response).catch(() => response.headersSent || refuse(response, 404, 'It can no longer be read.')),
  );
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve)).catch(
    (cause: NodeJS.ErrnoException) => {
      const problem = cause.code === 'EADDRINUSE' ? `${port} is in use` : `${port} cannot be used (${cause.message})`;
      throw new InputError({ place: '--port', problem, remedy: 'Give another, or leave it out' }, { cause });
    },
  );
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
