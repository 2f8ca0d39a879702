// Runs the built command, as a user would.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { decodeCheckpoint } from '../../src/formats/checkpoint.ts';
import { launchSplitray, ONE_THREAD, QUICK } from '../support/command.ts';
import { Gltf, QUAD } from '../support/gltf.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';

const inProject = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const path = scratchPaths();

function splitray(args, onStderr = () => {}) {
  return new Promise((resolve) => {
    const done = (_, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr });
    const child = execFile(process.execPath, [inProject('dist/cli.js'), ...args], { cwd: path() }, done);
    child.stderr.on('data', (text) => onStderr(text, child));
  });
}

await writeBox(path('box.glb'));

test('renders the example, and says on which device', async () => {
  const flags = ['-o', 'example.PNG', '--size', '48x32', '--samples', '2', '--stats', 'stats.json'];
  const { status, stdout, stderr } = await splitray(['render', inProject('examples/still-life.glb'), ...flags]);
  expect({ status, stdout, stderr }).toEqual({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/^Rendering on [cg]pu: /m),
  });
  expect(await sharp(path('example.PNG')).metadata()).toMatchObject({
    format: 'png',
    width: 48,
    height: 32,
    channels: 3,
  });
  const stats = JSON.parse(readFileSync(path('stats.json'), 'utf8'));
  expect(stats.seconds.trace).toBeGreaterThan(0);
  expect(stats.pictures).toMatchObject([{ file: 'example.PNG' }]);
});

test("finds a job's files from its own folder, and lets flags override it", async () => {
  mkdirSync(path('jobs'));
  const job = {
    scene: '../box.glb',
    environment: { color: [1, 1, 1], intensity: 2 },
    width: 9,
    height: 9,
    samples: 1,
    fill: 0.2,
  };
  writeFileSync(path('jobs', 'job.json'), JSON.stringify(job));
  const flags = ['--device', 'cpu', '--memory', '16M', '--width', '7', '--environment-color', '0.25,0.5,1'];
  expect(await splitray(['render', 'jobs/job.json', '-o', 'job.pfm', ...flags])).toMatchObject({ status: 0 });
  const { width, height, at } = readPfm(path('job.pfm'));
  expect([width, height, at(0, 0)]).toEqual([7, 9, [0.5, 1, 2].map((value) => expect.closeTo(value, 4))]);
});

test('Ctrl-C writes the picture so far and exits with 130', async () => {
  const flags = ['--device', 'cpu', '--size', '16', '--samples', '16000000', '--environment-color', '1,1,1'];
  const { status, stderr } = await splitray(['render', 'box.glb', '-o', 'partial.pfm', ...flags], (text, child) => {
    if (text.includes(' left') && !child.killed) child.kill('SIGINT');
  });
  expect([status, stderr]).toEqual([130, expect.stringContaining('Interrupted')]);
  const { at } = readPfm(path('partial.pfm'));
  expect(at(0, 0)[0]).toBeCloseTo(1, 3);
  expect(at(8, 8)[0]).toBeCloseTo(0.5, 0);
});

test('a render that is killed goes on from its checkpoint to the same bytes', async () => {
  const job = [
    'render',
    'box.glb',
    '--device',
    'cpu',
    '--size',
    '64',
    '--samples',
    '600',
    '--noise-threshold',
    '0.002',
  ];
  const resumable = [...job, '-o', 'resumed.png', '--checkpoint', 'box.ckpt', '--checkpoint-interval', '0'];
  let watcher;
  await splitray(resumable, (_, child) => {
    watcher ??= setInterval(() => existsSync(path('box.ckpt')) && child.kill('SIGKILL'), 1);
  });
  clearInterval(watcher);
  expect([existsSync(path('box.ckpt')), existsSync(path('resumed.png'))]).toEqual([true, false]);
  expect(await splitray(resumable)).toMatchObject({ status: 0 });
  await splitray([...job, '-o', 'straight.png']);
  expect(readFileSync(path('resumed.png')).equals(readFileSync(path('straight.png')))).toBe(true);
});

test('SIGTERM saves the checkpoint', async () => {
  const flags = ['--device', 'cpu', '--size', '16', '--samples', '16000000', '--checkpoint', 'term.ckpt'];
  const { status } = await splitray(['render', 'box.glb', '-o', 'term.pfm', ...flags], (text, child) => {
    if (text.includes(' left') && !child.killed) child.kill('SIGTERM');
  });
  expect([status, decodeCheckpoint(readFileSync(path('term.ckpt')), '').film[0] > 0]).toEqual([130, true]);
});

test('-q prints nothing', async () => {
  const flags = ['-o', 'quiet.pfm', '-q', ...QUICK, ...ONE_THREAD];
  expect(await splitray(['render', 'box.glb', ...flags])).toEqual({ status: 0, stdout: '', stderr: '' });
});

test("lists the CPU among its devices, without the drivers' warnings", async () => {
  const { ended } = launchSplitray(path(), ['devices'], { VK_ICD_FILENAMES: path('no-driver.json') });
  expect(await ended).toEqual({ status: 0, stdout: expect.stringMatching(/^cpu: /m), stderr: '' });
});

describe('bad input exits with 2 and one line, and writes nothing', () => {
  writeFileSync(path('empty.glb'), '');
  writeFileSync(path('cut.glb'), readFileSync(path('box.glb')).subarray(0, 300));
  writeFileSync(path('greedy.json'), '{"scene": "box.glb", "allowOutside": true}');
  writeFileSync(path('page.glb'), '<html></html>');
  writeFileSync(path('wrong.json'), '{"scene": "box.glb", "samples": -1}');
  const stray = new Gltf().wear({}, { ...QUAD, indices: [0, 1, 4] });
  writeFileSync(path('stray.glb'), stray.glb());
  writeFileSync(path('alone.gltf'), stray.text('gone.bin'));
  writeFileSync(path('kept.png'), 'as it was');
  mkdirSync(path('folder.png'));

  test.each([
    ['missing.glb', 'missing.glb: there is no such file'],
    ['empty.glb', 'empty.glb'],
    ['cut.glb', 'cut.glb'],
    ['page.glb', 'page.glb: this is not a glTF file'],
    ['alone.gltf', 'alone.gltf: /buffers/0: gone.bin: there is no such file'],
    ['stray.glb', 'stray.glb: /meshes/0/primitives/0/indices: index 4 is out of range'],
    ['wrong.json', 'wrong.json: samples: expected a whole number'],
    ['greedy.json', 'greedy.json: there is no field "allowOutside"'],
    ['box.glb --sample 3', '--samples'],
    ['box.glb --memory lots', '--memory: expected an amount of memory'],
    ['box.glb --environment-file sky.hdr', 'sky.hdr'],
    ['box.glb --cameras [{"fov":30,}]', '--cameras: this is not valid JSON'],
    ['box.glb --variant ["red"', '--variant: this is not valid JSON'],
    ['box.glb --variant red', 'there is no variant "red"'],
    ['box.glb --size 60000x60000', 'past the limit'],
    ['box.glb --turntable 2', 'Put {view}'],
    ['box.glb --bit-depth 32', 'PNG cannot hold 32 bits'],
    ['box.glb --passes depth', 'Put {pass}'],
    ['box.glb --passes depth,normals', 'not "normals"'],
    ['box.glb --checkpoint kept.png', 'two outputs'],
    ['box.glb --checkpoint cut.glb', 'not a splitray checkpoint'],
    ['box.glb --stats nowhere/stats.json', 'does not exist'],
    ['box.glb -o nowhere/a.png', 'nowhere/a.png: the folder nowhere/ does not exist'],
    ['box.glb -o folder.png', 'not a plain file'],
    ['box.glb -o a.bmp', 'End it with one of'],
    ['box.glb -o {veiw}.png', 'The nearest is {view}'],
    ['box.glb -o a.jpg --background transparent', 'JPEG cannot hold a transparent background'],
    ['box.glb -o a.webp --size 20000x1', 'at most 16383 pixels'],
  ])('%s', async (line, message) => {
    const before = readdirSync(path());
    const { status, stderr } = await splitray(['render', '-o', 'kept.png', '--device', 'cpu', ...line.split(' ')]);
    expect([status, stderr.split('\n')]).toEqual([2, [expect.stringContaining(message), '']]);
    expect([readdirSync(path()), readFileSync(path('kept.png'), 'utf8')]).toEqual([before, 'as it was']);
  });
});
