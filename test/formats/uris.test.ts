import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith, Gltf, read, TRIANGLE, worldCorners } from '../support/gltf.ts';

const gltf = new Gltf();
gltf.node({ mesh: gltf.mesh() });

const names = ['a b.bin', '模型❤.bin', '100%.bin', 'a+b.bin', '..dots.bin', 'metadata:1.bin', 'sub/a.bin'];
const root = folderWith({
  ...Object.fromEntries(names.map((name) => [`scene/${name}`, gltf.binary])),
  'outside.bin': gltf.binary,
  'scene-2/a.bin': gltf.binary,
});
symlinkSync(join(root, 'outside.bin'), join(root, 'scene/link.bin'));
symlinkSync(root, join(root, 'scene/up'));
symlinkSync(join(root, 'scene/sub/a.bin'), join(root, 'scene/inner-link.bin'));
symlinkSync(join(root, 'scene'), join(root, 'alias'));

async function cornersWithBufferAt(uri: string, options = {}, folder = 'scene') {
  const path = join(root, folder, 'model.gltf');
  writeFileSync(path, gltf.text(uri));
  return worldCorners((await read(path, options)).pose());
}

test.each([
  'a b.bin',
  'a%20b.bin',
  '模型❤.bin',
  encodeURI('模型❤.bin'),
  '100%.bin',
  'a+b.bin',
  '..dots.bin',
  './metadata:1.bin',
  'sub\\a.bin',
  'sub/../sub/a.bin',
  'inner-link.bin',
])('%s is found in the folder, also when that is reached by a link', async (uri) => {
  expect(await cornersWithBufferAt(uri)).toEqual(TRIANGLE);
  expect(await cornersWithBufferAt(uri, {}, 'alias')).toEqual(TRIANGLE);
});

test.each([
  ['a parent', '../outside.bin'],
  ['an encoded parent', '%2e%2e%2Foutside.bin'],
  ['a backslash', '..\\outside.bin'],
  ["a folder whose name starts like the scene's", '../scene-2/a.bin'],
  ['a linked file', 'link.bin'],
  ['a linked folder', 'up/outside.bin'],
  ['an absolute path', join(root, 'outside.bin')],
  ['a file URL', pathToFileURL(join(root, 'outside.bin')).href],
])('leaving the folder by %s needs --allow-outside', async (_, uri) => {
  await expect(cornersWithBufferAt(uri, { allowNetwork: true })).rejects.toThrow('--allow-outside');
  expect(await cornersWithBufferAt(uri, { allowOutside: true })).toEqual(TRIANGLE);
});

test('a refusal does not tell whether the outside file exists', async () => {
  await expect(cornersWithBufferAt('../absent.bin')).rejects.toThrow('--allow-outside');
});

test('the network needs --allow-network', async () => {
  const requests: unknown[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(request.url === '/a.bin' ? 200 : 404, { connection: 'close' }).end(gltf.binary);
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const scheme of ['http', 'HTTP', 'https']) {
    await expect(cornersWithBufferAt(`${scheme}://${host}/a.bin`, { allowOutside: true })).rejects.toThrow(
      '--allow-network',
    );
  }
  for (const start of ['ftp://', '//']) {
    await expect(cornersWithBufferAt(`${start}${host}/a.bin`, { allowOutside: true })).rejects.toThrow('kind of URI');
  }
  expect(requests).toEqual([]);
  expect(await cornersWithBufferAt(`http://${host}/a.bin`, { allowNetwork: true })).toEqual(TRIANGLE);
  await expect(cornersWithBufferAt(`http://${host}/b.bin`, { allowNetwork: true })).rejects.toThrow('answered 404');
});
