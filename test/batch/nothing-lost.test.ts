import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { walk } from '../../src/batch/walk.ts';
import { contentsOf, launchSplitray, ONE_THREAD, QUICK, reportIn, until } from '../support/command.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { writeTile } from '../support/textured.ts';

const path = scratchPaths();
const start = (...args) => launchSplitray(path(), ['batch', ...QUICK, ...ONE_THREAD, ...args]);
const batch = (...args) => start(...args).ended;
const box = await writeBox(path('box.glb'));

function folderWith(name, files) {
  mkdirSync(path(name));
  copyFileSync(box, path(name, 'a.glb'));
  for (const [file, text] of Object.entries(files)) writeFileSync(path(name, file), text);
  return name;
}

describe('a batch is refused with all intact', () => {
  test.each([
    ['page', 'index.html', [], /index.html: it would be replaced/],
    ['report', 'report.jsonl', [], /report.jsonl: it would be replaced/],
    ['cameras', 'a.transforms.json', ['--views', 'sphere:1'], /a.transforms.json: it would be replaced/],
  ])("for the user's own %s", async (name, file, flags, message) => {
    folderWith(name, { [file]: '{"mine": true}' });
    const before = contentsOf(path(name));
    const { status, stderr } = await batch(name, '-o', `${name}/{name}.{view}.png`, ...flags);
    expect([status, stderr, contentsOf(path(name))]).toEqual([2, expect.stringMatching(message), before]);
  });

  test.each([
    ['its own', 'z', /z.png: the job reads it/],
    ["another model's", 'a', /a.png: z.obj reads it, and the picture of a.glb would replace it/],
  ])('where a picture would replace %s texture', async (_, texture, message) => {
    const name = folderWith(`texture-${texture}`, {});
    await writeTile(path(name, 'z.obj'), `${texture}.png`);
    const before = contentsOf(path(name));
    const { status, stderr } = await batch(name, '-o', name);
    expect([status, stderr, contentsOf(path(name))]).toEqual([2, expect.stringMatching(message), before]);
  });
});

test("among the models, a batch replaces old pictures, and leaves the user's pages", async () => {
  folderWith('mine', { 'a.png': 'an old picture', 'index-2024.html': 'my year' });
  expect((await batch('mine', '-o', 'mine')).status).toBe(0);
  expect(readdirSync(path('mine')).sort()).toEqual(['a.glb', 'a.png', 'index-2024.html', 'index.html', 'report.jsonl']);
  expect(readFileSync(path('mine/a.png'), 'latin1')).toContain('PNG');
});

test('a run with other flags that is interrupted, or fails, does not forget what was finished', async () => {
  folderWith('again', {});
  await batch('again', '-o', 'kept');
  const [done] = reportIn(path('kept'));
  const { child, heard, ended } = start('again', '-o', 'kept', '--samples', '16000000', '--noise-threshold', '0');
  await until(() => heard.stderr.includes('Rendering on'));
  child.kill('SIGTERM');
  expect((await ended).status).toBe(130);
  expect(reportIn(path('kept'))).toMatchObject([done]);

  expect((await batch('again', '-o', 'kept', '--variant', 'none such')).status).toBe(1);
  expect(reportIn(path('kept'))).toMatchObject([{ status: 'failed', earlier: done }]);
  expect((await batch('again', '-o', 'kept')).stderr).toContain('skipped 1, failed 0');
  expect(reportIn(path('kept'))).toMatchObject([done]);

  // As when such a run has replaced the picture, and is killed before it can say so.
  writeFileSync(path('kept/a.png'), 'of other flags');
  expect((await batch('again', '-o', 'kept')).stderr).toContain('Rendered 1');
});

test.runIf(process.platform === 'linux')('dangling links and Latin-1 names fail by name', async () => {
  folderWith('odd', {});
  symlinkSync('gone.glb', path('odd/link.glb'));
  symlinkSync('.', path('odd/loop'));
  const latin1 = (name) => Buffer.from(path('odd', name), 'latin1');
  mkdirSync(latin1('été'));
  for (const name of ['café.glb', 'été/b.glb']) copyFileSync(box, latin1(name));
  expect(await batch('odd', '-o', 'even', '-q')).toMatchObject({
    status: 1,
    stderr: expect.not.stringContaining('Rendering on'),
  });
  expect(reportIn(path('even')).map(({ model, error }) => [model, error])).toEqual([
    ['a.glb', undefined],
    ['café.glb', expect.stringContaining('its name is not UTF-8')],
    ['link.glb', expect.stringContaining('a link that leads nowhere')],
    ['été/b.glb', expect.stringContaining('its name is not UTF-8')],
  ]);
});

test.each([
  ['**/*.glb', ['a.glb', 'x/b.glb', 'x/y/c.glb']],
  ['*.glb', ['a.glb']],
  ['*/y/*', ['x/y/c.glb']],
  ['{x/y,z}/*.glb', ['x/y/c.glb']],
  ['.*/*.glb', ['.hidden/d.glb']],
])('the glob %s finds %j', async (pattern, names) => {
  for (const folder of ['x/y', '.hidden']) mkdirSync(path('tree', folder), { recursive: true });
  for (const file of ['a.glb', 'x/b.glb', 'x/y/c.glb', '.hidden/d.glb']) writeFileSync(path('tree', file), '');
  expect((await walk(path('tree'), pattern)).map(({ name }) => name).sort()).toEqual(names);
});

test.runIf(existsSync('/dev/full'))('a full disk is told in words', async () => {
  // A line that is added to a file goes to a device that is always full.
  const hook = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
    const { appendFile } = fs.promises;
    fs.promises.appendFile = (_, text) => appendFile('/dev/full', text);
    syncBuiltinESMExports();`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(hook)}` };
  const { status, stderr } = await launchSplitray(path(), ['batch', box, '-o', 'full', '-q', ...ONE_THREAD], env).ended;
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^splitray: \S+report.jsonl: it could not be written: no space left on device.\n$/),
  ]);
});
