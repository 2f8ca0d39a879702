import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { folderWith, Gltf, image } from '../support/gltf.ts';
import { startViewer } from '../support/viewer.ts';

const PNG = await image(1, 1, [255, 0, 0, 255]).png().toBuffer();

/** Sends the path and the Host as they are, which `fetch` would not. */
async function ask(url, path, host = new URL(url).host) {
  const [response] = await once(get(url, { path, headers: { host } }), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function sceneWith(uri) {
  const gltf = new Gltf();
  gltf.wear({ emissiveTexture: { index: gltf.texture(uri) } });
  const folder = folderWith({
    'scene/a model.gltf': gltf.text('data.bin'),
    'scene/data.bin': gltf.binary,
    'scene/maps/v2.png': PNG,
    'scene/secret.txt': 'secret',
    'outside.png': PNG,
  });
  symlinkSync('v2.png', join(folder, 'scene/maps/the skin.png'));
  return folder;
}

test("serves the viewer and the scene's own files, to loopback's names only", async () => {
  const folder = sceneWith('maps/the%20skin.png');
  const { url, child } = await startViewer(['scene/a model.gltf', '--rig', 'soft'], folder);
  const { hostname, port } = new URL(url);
  expect(hostname).toBe('127.0.0.1');
  expect(await ask(url, '/?device=cpu')).toMatchObject({
    status: 200,
    body: expect.stringContaining('<canvas'),
    headers: { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' },
  });

  const { files, settings } = JSON.parse((await ask(url, '/session.json')).body);
  expect(settings).toEqual({ rig: 'soft' });
  expect(files.map(({ name }) => name).sort()).toEqual(['a model.gltf', 'data.bin', 'maps/the skin.png']);
  const skin = files.find(({ name }) => name.endsWith('.png'));
  expect(Buffer.from(await (await fetch(url + skin.url)).arrayBuffer())).toEqual(Buffer.from(PNG));

  const others = ['/secret.txt', '/files/secret.txt', '/files/3', '/../cli.js', '/%2e%2e/cli.js', '/assets', '/%'];
  for (const path of [...others, join(folder, 'scene/secret.txt')])
    expect((await ask(url, path)).status, path).toBe(404);
  expect((await fetch(url, { method: 'POST' })).status).toBe(405);

  for (const path of ['/', '/session.json', `/${skin.url}`]) {
    for (const host of [`other.example:${port}`, `localhost.other.example:${port}`, '127.0.0.1.other.example']) {
      expect((await ask(url, path, host)).status, host).toBe(403);
    }
    expect((await ask(url, path, `localhost:${port}`)).status).toBe(200);
  }

  await expect(startViewer(['--port', port], folder)).rejects.toMatchObject({
    status: 2,
    message: expect.stringContaining(`--port: ${port} is in use`),
  });

  writeFileSync(join(folder, 'scene/a model.gltf'), '{');
  expect(JSON.parse((await ask(url, '/session.json')).body)).toEqual({
    error: expect.stringContaining('a model.gltf'),
  });
  expect((await ask(url, `/${skin.url}`)).status).toBe(404);

  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
});

test('refuses a scene that is missing, or that names a file outside its folder', async () => {
  const folder = sceneWith('../outside.png');
  const refusal = (words) => ({ status: 2, message: expect.stringContaining(words) });
  await expect(startViewer(['none.glb'], folder)).rejects.toMatchObject(refusal('none.glb: there is no such file'));
  await expect(startViewer(['scene/a model.gltf'], folder)).rejects.toMatchObject(refusal('--allow-outside'));
});

test('takes one picture from a job of many, and says what it leaves out', async () => {
  const folder = sceneWith('maps/v2.png');
  const job = { scene: 'scene/a model.gltf', turntable: 8, variant: 'all', samples: 3, maxTextureSize: 16 };
  writeFileSync(join(folder, 'job.json'), JSON.stringify(job));
  const { url, stderr } = await startViewer(['job.json', '--samples', '5'], folder);
  const { settings, reading } = JSON.parse((await ask(url, '/session.json')).body);
  expect({ settings, reading }).toEqual({ settings: { samples: 5 }, reading: { maxTextureSize: 16, limits: {} } });
  expect(stderr()).toContain("without the job's turntable, variant");
});
