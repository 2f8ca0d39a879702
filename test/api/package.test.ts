import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { scratchPaths } from '../support/models.ts';
import { installPackage } from '../support/package.ts';

const path = scratchPaths();
const { home, manifest } = installPackage(path(), { without: ['webgpu'], tools: ['@types/node'] });
// As on a system for which Dawn was not built.
cpSync(realpathSync('node_modules/webgpu'), path('node_modules/webgpu'), {
  recursive: true,
  filter: (file) => !file.endsWith('/dist'),
});

const node = (...args) => spawnSync(process.execPath, args, { cwd: path(), encoding: 'utf8' });
const splitray = (...args) => node(join(home, manifest.bin.splitray), ...args);
const TSX = pathToFileURL(resolve('node_modules/tsx/dist/loader.mjs')).href;
const meansOf = async (file) => (await sharp(path(file)).stats()).channels.map(({ mean }) => mean);

test('every file that the manifest names is packed, and installing runs nothing', () => {
  const leaves = (value) => (typeof value === 'string' ? [value] : Object.values(value).flatMap(leaves));
  expect(leaves([manifest.exports, manifest.bin]).filter((file) => !existsSync(join(home, file)))).toEqual([]);
  expect(Object.keys(manifest.scripts).filter((name) => /install$/.test(name))).toEqual([]);
});

test('with no Dawn binary the command says so, and renders on the CPU', () => {
  const { devices, missing } = JSON.parse(splitray('devices', '--json').stdout);
  expect(devices).toMatchObject([{ kind: 'cpu' }]);
  expect(missing).toContain('no WebGPU binary');
  const job = ['render', 'still-life.glb', '-o', 'out.png', '--size', '16', '--no-denoise'];
  expect(splitray(...job, '--device', 'gpu')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no WebGPU'),
  });
  expect(splitray(...job)).toMatchObject({ status: 0, stderr: expect.stringContaining('WebAssembly') });
});

test('the examples run, and the library prints nothing', async () => {
  const oneCall = node('--import', TSX, 'one-call.ts');
  expect(oneCall).toMatchObject({ status: 0, stderr: '' });
  expect(oneCall.stdout).toMatch(/^WebAssembly SIMD, \d+ threads? wrote still-life.png\n$/);
  expect((await sharp(path('still-life.png')).stats()).channels[0].stdev).toBeGreaterThan(20);

  expect(node('--import', TSX, 'colourways.ts')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  for (const [channel, name] of ['red', 'green', 'blue'].entries()) {
    const rgb = (await meansOf(`pyramid-${name}.png`)).slice(0, 3);
    expect(rgb.indexOf(Math.max(...rgb))).toBe(channel);
  }
});

test.each([
  ['Node', ['one-call.ts', 'mistake.ts'], { module: 'nodenext', lib: ['es2022'], types: ['node'] }],
  ['a page', ['page/main.ts', 'mistake.ts'], { module: 'preserve', types: [], customConditions: ['browser'] }],
])('the types hold under strict in %s, and catch a mistake', (_, files, options) => {
  writeFileSync(path('mistake.ts'), `import type { Job } from 'splitray';\nexport const job: Job = { scene: 1 };`);
  const compilerOptions = { strict: true, noEmit: true, target: 'es2022', skipDefaultLibCheck: true, ...options };
  writeFileSync(path('tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  expect(node(resolve('node_modules/typescript/bin/tsc')).stdout).toMatch(/^mistake.ts\(2,\d+\): error TS2322.*\n$/);
});

test("the browser build names none of Node's modules", () => {
  const scripts = readdirSync(join(home, 'dist/browser'), { recursive: true }).filter((file) =>
    /^(?!vendor).*\.js$/.test(file),
  );
  expect(scripts).toContain('workers/engine.js');
  const codeOf = (file) => readFileSync(join(home, 'dist/browser', file), 'utf8').replace(/^\s*\*.*$/gm, '');
  const usesNode = (file) => /(from|import|require)[ (]*["'`]node:|process\.env/.test(codeOf(file));
  expect(scripts.filter(usesNode)).toEqual([]);
});

test('the JSON Schema takes jobs, and refuses wrong fields', () => {
  const script = `console.log(JSON.stringify(require('splitray/job.schema.json')))`;
  const schema = z.fromJSONSchema(JSON.parse(execFileSync(process.execPath, ['-e', script], { cwd: path() })));
  const job = { $schema: 'job.schema.json', scene: 'a.glb', orbit: [40, 15], camera: { fov: 30 }, background: '#fff' };
  expect(schema.safeParse(job).error).toBeUndefined();
  for (const wrong of [{ scene: 7 }, { sampels: 4 }, { samples: 0 }, { orbit: [1] }, { background: 'red' }]) {
    expect(schema.safeParse({ ...job, ...wrong }).success, JSON.stringify(wrong)).toBe(false);
  }
});

test('a render starts from the bytecode in the package, and also when that is of no use', () => {
  writeFileSync(
    path('watch.cjs'),
    `const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        if (options.cachedData) console.log(this.cachedDataRejected ? 'refused' : 'taken');
      }
    };`,
  );
  const job = ['render', 'still-life.glb', '-o', 'out.pfm', '--size', '8', '--device', 'cpu'];
  const render = () => node('--require', './watch.cjs', join(home, manifest.bin.splitray), ...job);
  const files = readdirSync(join(home, 'dist')).filter((file) => file.endsWith('.bytecode'));
  expect(files).toHaveLength(3);
  expect(render()).toMatchObject({ status: 0, stdout: 'taken\n'.repeat(3) });
  for (const file of files) writeFileSync(join(home, 'dist', file), Buffer.alloc(64));
  expect(render()).toMatchObject({ status: 0, stdout: 'refused\n'.repeat(3) });
});
