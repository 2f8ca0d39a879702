import { linkSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InputError, render } from '../../src/api/index.ts';
import { contentsOf, launchSplitray, ONE_THREAD, QUICK } from '../support/command.ts';
import { readPfm, scratchPaths } from '../support/models.ts';
import { writeTile } from '../support/textured.ts';

const path = scratchPaths();
const scene = await writeTile(path('tile.obj'), 'skin.png');
const JOB = { scene, width: 4, height: 4, samples: 2 };
const CPU = { device: 'cpu', threads: 1 };

describe('a job is refused with all intact', () => {
  symlinkSync('skin.png', path('link.png'));
  linkSync(path('skin.png'), path('hard.png'));
  writeFileSync(path('job.json'), '{ "scene": "tile.obj" }');
  for (const name of ['transforms.json', 'a.ids.json', 'notes.json']) writeFileSync(path(name), '{ "frames": [] }');
  const before = contentsOf(path());

  test.each([
    ['skin.png', {}, {}, 'skin.png: the job reads it'],
    ['link.png', {}, {}, 'link.png: the job reads it'],
    ['hard.png', {}, {}, 'hard.png: the job reads it'],
    ['SKIN.png', {}, {}, 'SKIN.png: the job reads it'],
    ['a.png', {}, { transforms: path('tile.mtl') }, 'tile.mtl: the job reads it'],
    ['{view}.png', { views: 'sphere:2' }, {}, 'transforms.json: it would be replaced'],
    ['a.exr', { passes: ['objectId'] }, {}, 'a.ids.json: it would be replaced'],
  ])('from the library, for %s with %j', async (output, fields, options, message) => {
    const error = await render({ ...JOB, ...fields }, { output: path(output), ...options, ...CPU }).catch((e) => e);
    expect(error).toBeInstanceOf(InputError);
    expect([error.message, contentsOf(path())]).toEqual([expect.stringContaining(message), before]);
  });

  test.each([
    ['job.json', 'the job reads it'],
    ['tile.mtl', 'the job reads it'],
    ['notes.json', 'it would be replaced'],
  ])('from the command, for --stats %s', async (file, message) => {
    const args = ['render', 'job.json', '-o', 'a.png', '--stats', file, ...QUICK, ...ONE_THREAD];
    const { status, stderr } = await launchSplitray(path(), args).ended;
    expect([status, stderr, contentsOf(path())]).toEqual([2, expect.stringContaining(`${file}: ${message}`), before]);
  });
});

test('the side files of an earlier run are replaced', async () => {
  mkdirSync(path('twice'));
  const texts = [];
  for (const seed of [1, 2]) {
    const job = { ...JOB, seed, views: 'random:1', passes: ['materialId'] };
    await render(job, { output: path('twice/{view}.exr'), ...CPU });
    texts.push(readFileSync(path('twice/transforms.json'), 'utf8'));
  }
  expect(texts[0]).not.toBe(texts[1]);
});

describe('a file that cannot be written does not cost the other', () => {
  /** Puts a folder in the file's place once all has been checked. */
  const blocking = (name) => ({ onProgress: () => mkdirSync(path(name, 'in the way'), { recursive: true }), ...CPU });

  test('the checkpoint outlives the picture', async () => {
    const files = { output: path('blocked.pfm'), checkpoint: path('kept.ckpt') };
    await expect(render(JOB, { ...files, ...blocking('blocked.pfm') })).rejects.toThrow('blocked.pfm: it could not be');
    rmSync(files.output, { recursive: true });
    expect((await render(JOB, { ...files, ...CPU })).pictures[0].stats.paths).toBe(0);
  });

  test('the picture outlives the checkpoint', async () => {
    const files = { output: path('kept.pfm'), checkpoint: path('blocked.ckpt'), checkpointIntervalSeconds: 0 };
    await expect(render(JOB, { ...files, ...blocking('blocked.ckpt') })).rejects.toThrow('blocked.ckpt: it could not');
    expect(readPfm(files.output).width).toBe(4);
  });
});
