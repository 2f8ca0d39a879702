import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';

const path = scratchPaths();
const box = await writeBox(path('box.glb'), { center: [10, 20, 30], color: [0.5, 0.25, 0.125] });
const JOB = { scene: box, width: 96, height: 64, samples: 4, orbit: [45, 30] };
const CPU = { device: 'cpu', threads: 2 };
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const hasOiiotool = !spawnSync('oiiotool', ['--version']).error;
if (!hasOiiotool) {
  if (process.env.SPLITRAY_TEST_OIIOTOOL === 'required') throw new Error('oiiotool is required');
  process.stderr.write("\n!!! SKIPPING THE TEST AGAINST OPENIMAGEIO: Debian's openimageio-tools has oiiotool.\n");
}

/** Each pixel as an object of its channels. */
function readWithOiiotool(file) {
  const text = execFileSync('oiiotool', ['-v', '--info', '--dumpdata', file], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  const names = /channel list: (.*)/
    .exec(text)[1]
    .replace(/ \(\w+\)/g, '')
    .split(', ');
  return [...text.matchAll(/Pixel \((\d+), (\d+)\): (.*)/g)].map(([, x, y, values]) => ({
    ...Object.fromEntries(values.split(' ').map((value, at) => [names[at], Number(value)])),
    ...{ x: Number(x), y: Number(y) },
  }));
}

test.runIf(hasOiiotool)('OpenImageIO reads every layer, and depth and the camera give back a corner', async () => {
  const job = { ...JOB, passes: 'all', background: 'transparent' };
  await render(job, { output: path('all.exr'), transforms: path('camera.json'), ...CPU });
  const pixels = readWithOiiotool(path('all.exr'));
  const layers = `albedo.R albedo.G albedo.B alpha.Y cameraNormal.X cameraNormal.Y cameraNormal.Z depth.Z distance.Y
    materialId.Y metallic.Y normal.X normal.Y normal.Z objectId.Y position.X position.Y position.Z roughness.Y uv.U uv.V`;
  expect(Object.keys(pixels[0]).sort()).toEqual(['R', 'G', 'B', 'A', 'x', 'y', ...layers.split(/\s+/)].sort());

  const [{ K, world_to_camera: matrix }] = readJson(path('camera.json')).frames;
  const inCamera = ({ x, y, 'depth.Z': z }) => [
    ((x + 0.5 - K[0][2]) * z) / K[0][0],
    ((y + 0.5 - K[1][2]) * z) / K[1][1],
    z,
  ];
  const inWorld = (pixel) =>
    [0, 1, 2].map((axis) =>
      inCamera(pixel).reduce((sum, value, row) => sum + matrix[row][axis] * (value - matrix[row][3]), 0),
    );
  const hits = pixels.filter((pixel) => pixel['depth.Z'] > 0);
  const errors = hits.flatMap((pixel) => [
    ...inWorld(pixel).map((value, axis) => value - pixel[`position.${'XYZ'[axis]}`]),
    Math.hypot(...inCamera(pixel)) - pixel['distance.Y'],
  ]);
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-4);
  // A pixel is about 0.03 wide there.
  const nearest = hits.reduce((best, pixel) => (pixel['depth.Z'] < best['depth.Z'] ? pixel : best));
  expect(inWorld(nearest)).toEqual([10.5, 20.5, 30.5].map((value) => expect.closeTo(value, 1)));

  const shadow = pixels.filter((pixel) => pixel.A > 0.1 && pixel['alpha.Y'] === 0);
  expect(shadow.length).toBeGreaterThan(50);
  expect(readJson(path('all.ids.json'))).toEqual({ objectId: { 1: 'node 0' }, materialId: { 1: expect.any(String) } });
});

test('{pass} gives each pass a file, in floats where it needs them, and never tone-mapped', async () => {
  mkdirSync(path('split'));
  const job = { ...JOB, passes: ['albedo', 'normal', 'depth', 'objectId'], exposure: 2, toneMap: 'agx' };
  const { pictures, warnings } = await render(job, { output: path('split', '{pass}.png'), ...CPU });
  const names = ['albedo.png', 'color.png', 'depth.exr', 'ids.json', 'normal.png', 'objectId.exr'];
  expect(readdirSync(path('split')).sort()).toEqual(names);
  expect(pictures[0].passFiles).toMatchObject({ depth: path('split', 'depth.exr') });
  expect(warnings).toEqual([expect.stringContaining('.exr files: depth, objectId')]);
  const onTop = async (name) => [
    ...(await sharp(path('split', name)).raw().toBuffer()).subarray(3 * (18 * 96 + 48)).subarray(0, 3),
  ];
  expect([await onTop('albedo.png'), await onTop('normal.png')]).toEqual([
    [188, 137, 99],
    [128, 255, 128],
  ]);
});

test('passes do not depend on threads or memory, and leave the picture as it is', async () => {
  const job = { ...JOB, width: 200, height: 150, samples: 2 };
  await render(job, { output: path('plain.pfm'), ...CPU });
  await render({ ...job, passes: 'all' }, { output: path('whole-{pass}.pfm'), ...CPU });
  const small = { device: 'cpu', threads: 1, memoryBytes: 2 ** 20 };
  await render({ ...job, passes: 'all' }, { output: path('tiled-{pass}.pfm'), ...small });
  const isSame = (a, b) => readFileSync(path(a)).equals(readFileSync(path(b)));
  for (const pass of ['albedo', 'alpha', 'position'])
    expect(isSame(`tiled-${pass}.pfm`, `whole-${pass}.pfm`)).toBe(true);
  expect(isSame('whole-color.pfm', 'plain.pfm')).toBe(true);
  expect(readPfm(path('whole-objectId.pfm')).at(100, 75)).toEqual([1, 1, 1]);
});
