import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { filesOnDisk } from '../../src/formats/disk.ts';
import { openFiles } from '../../src/session/renderer/file-sources.ts';
import { folderWith } from '../support/gltf.ts';

/** Each file holds its own path. */
const PATHS = [
  'm.obj',
  'maps/oak.png',
  'cafe\u0301.png',
  'old oak.png',
  'textures/ash.png',
  'm.fbm/elm.png',
  'дуб.png',
];
const contents = Object.fromEntries(PATHS.map((path) => [`model/${path}`, Buffer.from(path)]));
const root = folderWith({ ...contents, 'secret.png': 'secret', 'textures/near.png': 'near' });
symlinkSync(root, join(root, 'model/up'));
const { signal } = new AbortController();
const onDisk = (options = {}) => filesOnDisk(join(root, 'model/m.obj'), { warn() {}, ...options });
const text = async (reading) =>
  Buffer.from(await reading)
    .toString()
    .normalize('NFD');

describe.each([
  ['on disk', onDisk],
  ['in a set', () => openFiles({ files: contents }, { warn() {} }, signal)],
])('%s', (_, open) => {
  test.each([
    ['Maps\\OAK.png', 'maps/oak.png'],
    ['caf\u00e9.png', 'cafe\u0301.png'],
    ['old\\ oak.png', 'old oak.png'],
    ['old%20oak.png', 'old oak.png'],
    ['C:\\Work\\Old Oak.png', 'old oak.png'],
    ['C:\\Work\\maps\\oak.png', 'maps/oak.png'],
    ['\\\\server\\share\\ash.png', 'textures/ash.png'],
    ['/Users/me/elm.png', 'm.fbm/elm.png'],
    ['%E4%F3%E1.png', 'дуб.png'],
  ])('%s is found', async (path, found) => {
    const files = await open();
    expect([await text(files.read(path)), await text(files.readUri(path))]).toEqual([found, found]);
  });

  test('a missing file is reported as it was named, and the model is never its stand-in', async () => {
    await expect((await open()).read('Maps/Pine.png')).rejects.toThrow('Maps/Pine.png: ');
    await expect((await open()).read('parts/m.obj')).rejects.toThrow('parts/m.obj: ');
  });
});

test('a stream and a file URL are found too, and a namesake is told of', async () => {
  const warnings: string[] = [];
  const files = onDisk({ warn: (message) => warnings.push(message) });
  const pieces: Uint8Array[] = [];
  for await (const piece of files.stream?.('MAPS/oak.png') ?? []) pieces.push(piece);
  expect(await text(Buffer.concat(pieces))).toBe('maps/oak.png');
  expect(await text(files.readUri('file:///C:/Work/old%20oak.png'))).toBe('old oak.png');
  expect(warnings).toEqual([]);
  expect(await text(files.read('../other/old oak.png'))).toBe('old oak.png');
  expect(warnings).toEqual([expect.stringContaining('old oak.png is read in place of ../other/old oak.png')]);
});

test.each([
  ['../SECRET.png', 'secret'],
  ['UP/secret.png', 'secret'],
  ['C:\\near.png', 'near'],
])('the search for %s leaves the folder only if that is allowed', async (path, found) => {
  await expect(onDisk().read(path)).rejects.toThrow(path);
  expect(await text(onDisk({ allowOutside: true }).read(path))).toBe(found);
});

test('a server is asked for the likeliest spellings, within the folder', async () => {
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    const content = contents[decodeURIComponent(url.slice(1))];
    response.writeHead(content ? 200 : 404, { connection: 'close' }).end(content);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/model/m.obj`;
  const files = await openFiles(url, { warn() {} }, signal);
  expect(await text(files.readUri('Maps/Oak.png'))).toBe('maps/oak.png');
  expect(await text(files.readUri('caf%C3%A9.png'))).toBe('cafe\u0301.png');
  expect(await text(files.readUri('C:\\Work\\ash.png'))).toBe('textures/ash.png');
  await expect(files.read('../secret.png')).rejects.toThrow('allowOutside');
  expect(requests.filter((path) => !path.startsWith('/model/'))).toEqual([]);
});
