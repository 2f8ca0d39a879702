import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { launchSplitray, ONE_THREAD, QUICK, reportIn, until } from '../support/command.ts';
import { Gltf, image } from '../support/gltf.ts';
import { scratchPaths, writeBox } from '../support/models.ts';

const path = scratchPaths();
const start = (...args) => launchSplitray(path(), ['batch', ...QUICK, ...ONE_THREAD, ...args]);
const batch = (...args) => start(...args).ended;
const filesIn = (folder, pattern = '**/*') => globSync(pattern, { cwd: path(folder) }).sort();
const byModel = (folder) => Object.fromEntries(reportIn(path(folder)).map((record) => [record.model, record]));
const versions = (folder) =>
  Object.fromEntries(filesIn(folder, '**/*.png').map((file) => [file, statSync(path(folder, file)).mtimeMs]));

function writeJobs(name, jobs) {
  writeFileSync(path(name), jobs.map((job) => (typeof job === 'string' ? job : JSON.stringify(job))).join('\n'));
  return name;
}

function copies(folder, count) {
  mkdirSync(path(folder));
  for (let at = 0; at < count; at++) copyFileSync(path('box.glb'), path(folder, `${at}.glb`));
}

await writeBox(path('box.glb'));

describe('a folder', () => {
  const SCRIPT = '<img src=x onerror=alert(1)>';

  test('is mirrored and reported, past a broken model', async () => {
    mkdirSync(path('shop/a'), { recursive: true });
    await writeBox(path('shop/a/b.GLB'), { size: [1, 2, 4], center: [0, 1, 0] });
    await writeBox(path(`shop/${SCRIPT}.glb`));
    await writeBox(path('shop/{view} #1?.glb'));
    writeFileSync(path('shop/broken.glb'), 'glTF');
    writeFileSync(path('shop/notes.json'), '{}');

    const { status, stderr } = await batch('shop', '-o', 'shots');
    expect([status, stderr]).toEqual([1, expect.stringContaining('Rendered 3 (0 flagged), skipped 0, failed 1')]);
    expect(filesIn('shots')).toEqual(['(view) #1?.png', `${SCRIPT}.png`, 'a/b.png', 'index.html', 'report.jsonl']);
    expect(reportIn(path('shots'))).toHaveLength(4);
    expect(byModel('shots')).toMatchObject({
      'broken.glb': { status: 'failed', reason: 'input', error: expect.stringContaining('broken.glb') },
      'a/b.GLB': {
        status: 'done',
        flags: [],
        bounds: { min: [-0.5, 0, -2], max: [0.5, 2, 2] },
        counts: { triangles: 12, instances: 1, materials: 1, textures: 0, lamps: 0 },
        device: { kind: 'cpu' },
        seconds: expect.any(Number),
        warnings: [],
        outputs: ['a/b.png'],
      },
    });
  });

  test('has names as text in its contact sheet', () => {
    const html = readFileSync(path('shots/index.html'), 'utf8');
    expect(html).toContain('<bdi>&#60;img src=x onerror=alert(1)&#62;.glb</bdi>');
    expect(html).not.toContain('<img src=x');
    expect(html).toContain('src="./(view)%20%231%3F.png"');
  });

  test('gives the bytes that one process for each model would', async () => {
    await launchSplitray(path(), ['render', 'shop/a/b.GLB', '-o', 'alone.png', ...QUICK, ...ONE_THREAD]).ended;
    expect(readFileSync(path('shots/a/b.png'))).toEqual(readFileSync(path('alone.png')));
  });

  test('is rendered again only where a model, an output or a setting has changed', async () => {
    const before = versions('shots');
    rmSync(path('shop/broken.glb'));
    utimesSync(path(`shop/${SCRIPT}.glb`), 1, 1);
    await writeBox(path('shop/a/b.GLB'), { size: [1, 2, 5], center: [0, 1, 0] });
    rmSync(path('shots/(view) #1?.png'));
    expect(await batch('shop', '-o', 'shots')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Rendered 2 (0 flagged), skipped 1, failed 0'),
    });
    expect(versions('shots')[`${SCRIPT}.png`]).toBe(before[`${SCRIPT}.png`]);
    expect(reportIn(path('shots')).map(({ status }) => status)).toEqual(['done', 'done', 'done']);
    expect((await batch('shop', '-o', 'shots', '--seed', '1')).stderr).toContain('Rendered 3');
  });
});

test('a texture beside the model counts as its input', async () => {
  const gltf = new Gltf();
  const index = gltf.add('textures', { source: gltf.add('images', { uri: '../skin.png' }) });
  gltf.wear({ pbrMetallicRoughness: { baseColorTexture: { index } } });
  mkdirSync(path('skinned'));
  copyFileSync(gltf.save(), path('skinned/quad.glb'));
  for (const shade of [10, 200]) {
    await image(1, 1, [shade]).png().toFile(path('skin.png'));
    expect((await batch('skinned', '-o', 'skins', '--allow-outside')).stderr).toContain('Rendered 1');
  }
  expect(reportIn(path('skins'))[0].inputs.map(({ file }) => file)).toEqual(['../skinned/quad.glb', '../skin.png']);
});

test('a folder gives every kind of model, and a glob its job files', async () => {
  const corners = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';
  mkdirSync(path('mixed'));
  writeFileSync(path('mixed/plain.obj'), corners);
  writeFileSync(path('mixed/packed.OBJ.gz'), gzipSync(corners));
  writeFileSync(path('mixed/other.tar.gz'), gzipSync(corners));
  writeFileSync(path('mixed/job.json'), '{ "scene": "plain.obj" }');
  expect((await batch('mixed', 'mixed/*.json', '-o', 'mixture')).status).toBe(0);
  expect(filesIn('mixture', '*.png')).toEqual(['job.png', 'packed.png', 'plain.png']);
});

test('a list of jobs overrides the flags, and its pictures are judged', async () => {
  await writeBox(path('grey.glb'), { emissive: [0.2, 0.2, 0.2] });
  const from = (orthoHeight, x = 0) => ({ position: [x, 0, 5], target: [x, 0, 0], orthoHeight });
  const dark = { environment: { color: [0, 0, 0] } };
  const list = writeJobs('judged.jsonl', [
    { name: 'fine', scene: 'grey.glb', camera: from(2), toneMap: 'none', ...dark },
    { name: 'empty', scene: 'box.glb', camera: from(2, 9) },
    { name: 'tiny', scene: 'box.glb', camera: from(16), width: 32, height: 32 },
    { name: 'cropped', scene: 'box.glb', camera: from(2, 1) },
    { name: 'black', scene: 'box.glb', camera: from(2), ...dark },
    '{"scene": ',
    { scene: 'box.glb', sample: 3 },
    { name: '../up', scene: 'box.glb' },
  ]);
  expect((await batch(list, '-o', 'judged', '--filter', 'box')).status).toBe(1);
  const records = byModel('judged');
  for (const flag of ['empty', 'tiny', 'cropped', 'black']) expect(records[flag].flags).toEqual([flag]);
  expect(records).toMatchObject({
    // Radiance 0.2 is 0.485 in sRGB.
    fine: { flags: [], coverage: 0.25, meanBrightness: expect.closeTo(0.485 / 4, 2) },
    tiny: { width: 32 },
    'line 6': { error: expect.stringContaining('not valid JSON') },
    'line 7': { error: expect.stringContaining('samples') },
    'line 8': { error: expect.stringContaining('a relative path') },
  });
  const order = [...readFileSync(path('judged/index.html'), 'utf8').matchAll(/<bdi>(.*?)</g)].map(([, name]) => name);
  expect(order).toEqual(['line 6', 'line 7', 'line 8', 'black', 'cropped', 'empty', 'tiny', 'fine']);
});

test('a pattern names the pictures, and one model cannot take the name of another', async () => {
  mkdirSync(path('kinds'));
  await writeBox(path('kinds/a.glb'), { variants: { 'b-c': [1, 0, 0], d: [0, 1, 0] } });
  await writeBox(path('kinds/a-b.glb'), { variants: { c: [0, 0, 1] } });
  const flags = ['--variant', 'all', '--turntable', '2'];
  expect((await batch('kinds/*.glb', '-o', 'named/{path}/{variant}-{view}.jpg', ...flags)).status).toBe(0);
  expect(filesIn('named', '**/*.jpg')).toEqual(
    ['a-b/c-000', 'a-b/c-001', 'a/b-c-000', 'a/b-c-001', 'a/d-000', 'a/d-001'].map((name) => `${name}.jpg`),
  );
  const { status, stderr } = await batch('kinds', '-o', 'clash/{path}-{variant}.png', '--variant', 'all');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/a-b-c\.png: it collides.*\n.*failed 1/s)]);
});

test.each([
  [['kinds', '-o', 'refused/all.png'], /a-b\.glb and a\.glb would collide/],
  [['kinds', '-o', 'refused/{pth}.png'], /no placeholder \{pth\}/],
  [['kinds', '-o', 'refused', '--shard', '3/2'], /--shard/],
  [['kinds/*.gltf', '-o', 'refused'], /nothing to render/],
  [['kinds', '-o', 'refused', '--environment-file', 'no.hdr'], /no\.hdr: there is no such file/],
])('%j is refused before anything is written', async (args, message) => {
  expect(await batch(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(() => statSync(path('refused'))).toThrow();
});

test('a model that takes too long is recorded, and the batch goes on', async () => {
  const endless = { name: 'endless', scene: 'box.glb', width: 2000, height: 2000, samples: 1e6, noiseThreshold: 0 };
  const list = writeJobs('slow.jsonl', [endless, { name: 'after', scene: 'box.glb' }]);
  expect((await batch(list, '-o', 'slow', '--timeout', '8')).status).toBe(1);
  expect(byModel('slow')).toMatchObject({ endless: { reason: 'timeout' }, after: { status: 'done' } });
});

test('killed and run again, a batch loses and repeats nothing', async () => {
  copies('night', 40);
  const written = {};
  for (const [signal, status, pictures] of [
    ['SIGKILL', null, 5],
    ['SIGINT', 130, 15],
    ['SIGKILL', null, 25],
  ]) {
    const { child, ended } = start('night', '-o', 'dawn');
    await until(() => filesIn('dawn', '*.png').length >= pictures);
    child.kill(signal);
    expect((await ended).status).toBe(status);
    expect(versions('dawn')).toMatchObject(written);
    Object.assign(written, versions('dawn'));
  }
  expect((await batch('night', '-o', 'dawn')).stderr).toContain(`skipped ${Object.keys(written).length}, failed 0`);
  expect(versions('dawn')).toMatchObject(written);
  expect(reportIn(path('dawn')).flatMap(({ outputs }) => outputs)).toEqual(filesIn('dawn', '*.png'));
  expect(globSync('**/*', { cwd: path('dawn'), dot: true })).toHaveLength(40 + 2);
});

test('shards share out the models, and one report', async () => {
  copies('split', 8);
  const counts = [];
  for (const shard of ['1/2', '2/2']) {
    const { stderr } = await batch('split', '-o', 'joined', '--shard', shard);
    counts.push(Number(/Rendered (\d+) \(0 flagged\), skipped 0/.exec(stderr)[1]));
  }
  expect(Math.min(...counts)).toBeGreaterThan(0);
  expect([counts[0] + counts[1], reportIn(path('joined')).length]).toEqual([8, 8]);
  expect((await batch('split', '-o', 'joined')).stderr).toContain('skipped 8');
});
