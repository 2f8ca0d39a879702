import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { InputError, render } from '../../src/api/index.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';

const path = scratchPaths();
const box = await writeBox(path('box.glb'));
const SMALL = { width: 64, height: 64, samples: 16 };
const CPU = { device: 'cpu', threads: 2 };

async function pixelsOf(file) {
  const { data, info } = await sharp(file).raw().toBuffer({ resolveWithObject: true });
  const at = (x, y) => [...data.subarray((y * info.width + x) * info.channels).subarray(0, info.channels)];
  const all = Array.from({ length: info.width * info.height }, (_, index) => at(index, 0));
  const border = all.filter((_, index) => [index % 64, index >> 6].some((side) => side === 0 || side === 63));
  return { at, all, border };
}

async function picture(job, name = 'out.png') {
  await render({ scene: box, ...SMALL, ...job }, { output: path(name), ...CPU });
  return name.endsWith('.pfm') ? readPfm(path(name)) : pixelsOf(path(name));
}

describe('a product shot', () => {
  test('is well exposed on pure white by default', async () => {
    const { at, border } = await picture({});
    expect(new Set(border.flat())).toEqual(new Set([255]));
    expect(at(26, 36)[1]).toBeGreaterThan(150);
    expect(at(26, 36)[1]).toBeLessThan(205);
  });

  test('cut out, has clear edges, a solid model and a black shadow in alpha', async () => {
    const { at, all, border } = await picture({ background: 'transparent' });
    expect(new Set(border.map((pixel) => pixel[3]))).toEqual(new Set([0]));
    expect(at(32, 32)[3]).toBe(255);
    const shadow = all.filter(([red, , , alpha]) => red === 0 && alpha > 10 && alpha < 245);
    expect(shadow.length).toBeGreaterThan(60);

    const onColor = await picture({ background: '#3080c0' });
    const errors = all.flatMap((pixel, index) =>
      [0x30, 0x80, 0xc0].map((behind, c) =>
        Math.abs(behind + ((pixel[c] - behind) * pixel[3]) / 255 - onColor.all[index][c]),
      ),
    );
    expect(Math.max(...errors)).toBeLessThan(2.5);
  });

  test('has no fringe: an edge keeps the colour of the model', async () => {
    const scene = await writeBox(path('glow.glb'), { emissive: [0.6, 0.3, 0.1] });
    const job = { scene, environment: { color: 'black' }, background: 'transparent', ground: 'none', toneMap: 'none' };
    const edge = (await picture({ ...job, denoise: false })).all.filter(([, , , alpha]) => alpha > 0 && alpha < 255);
    expect(edge.length).toBeGreaterThan(50);
    expect(
      Math.max(...edge.flatMap((pixel) => [203.4, 148.9, 89.0].map((value, c) => Math.abs(pixel[c] - value)))),
    ).toBeLessThan(1.1);
  });

  test.each(['black', 'white'])('denoised, is nearer the truth than before, over %s too', async (background) => {
    const job = { background, ground: 'shadow', samples: 8, noiseThreshold: 0 };
    const truth = (await picture({ ...job, samples: 256, denoise: false })).all;
    const differences = async (more) => (await picture({ ...job, ...more })).all.map(([red], at) => red - truth[at][0]);
    const [noisy, clean] = [await differences({ denoise: false }), await differences({})];
    const squares = (values) => values.reduce((sum, value) => sum + value ** 2, 0);
    expect(squares(clean)).toBeLessThan(0.5 * squares(noisy));
    // A fringe would push the pixels of the outline one way.
    const outline = clean.filter((_, at) => Math.abs(truth[at][0] - truth[at + 1]?.[0]) > 30);
    expect(outline.length).toBeGreaterThan(40);
    expect(Math.abs(outline.reduce((sum, value) => sum + value, 0)) / outline.length).toBeLessThan(3);
  });
});

test('PFM holds radiance the right way up, scaled only by an exposure in stops', async () => {
  const scene = await writeBox(path('high.glb'), { emissive: [1, 0.5, 0.25], center: [-0.6, 0.6, 0] });
  const job = { scene, camera: { position: [0, 0, 5], target: [0, 0, 0] }, environment: { color: [0, 0, 0] } };
  const { at } = await picture(job, 'out.pfm');
  expect([at(16, 16), at(48, 16), at(16, 48)]).toEqual([
    [1, 0.5, 0.25].map((v) => expect.closeTo(v, 3)),
    [0, 0, 0],
    [0, 0, 0],
  ]);
  expect((await picture({ ...job, exposure: 2 }, 'out.pfm')).at(16, 16)[0]).toBeCloseTo(4, 3);
});

test('radiance is denoised only when asked', async () => {
  const [plain, off, on] = [{}, { denoise: false }, { denoise: true }].map((more) => ({ samples: 2, ...more }));
  const { rgb } = await picture(plain, 'out.pfm');
  expect((await picture(off, 'out.pfm')).rgb).toEqual(rgb);
  expect((await picture(on, 'out.pfm')).rgb).not.toEqual(rgb);
});

test("a file's lamps are metered, so that their brightness does not matter", async () => {
  const lit = async (candela) =>
    (await picture({ scene: await writeBox(path('lamp.glb'), { candela }) })).at(26, 36)[1];
  const [dim, bright] = [await lit(2), await lit(50_000)];
  expect(dim).toBeGreaterThan(80);
  expect(Math.abs(bright - dim)).toBeLessThanOrEqual(1);
});

test('the bytes do not depend on threads or memory', async () => {
  const job = { scene: box, width: 301, height: 203, samples: 2 };
  await render(job, { output: path('whole.png'), ...CPU });
  await render(job, { output: path('tiled.png'), device: 'cpu', threads: 1, memoryBytes: 2 ** 21 });
  expect(readFileSync(path('tiled.png')).equals(readFileSync(path('whole.png')))).toBe(true);
});

test('each picture of a job is the one that a job of its own gives', async () => {
  const scene = await writeBox(path('many.glb'), { variants: { red: [1, 0, 0], green: [0, 1, 0] }, slide: [1, 0, 0] });
  const cameras = [
    { name: 'front', position: [0, 1, 6] },
    { name: 'side', position: [6, 1, 0] },
  ];
  const shared = { scene, ...SMALL, samples: 2, ground: 'none', camera: { fov: 40 } };
  const looking = cameras.map((camera) => ({ ...camera, target: [0, 0, 0] }));
  const fractions = [];
  const { pictures, complete } = await render(
    { ...shared, variant: 'all', frames: 2, cameras: looking },
    { output: path('{variant}', '{frame}-{view}.pfm'), ...CPU, onProgress: ({ fraction }) => fractions.push(fraction) },
  );
  expect([complete, pictures.length]).toEqual([true, 8]);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  const alone = await picture(
    { ...shared, variant: 'green', time: 0.5, camera: { ...looking[1], fov: 40 } },
    'alone.pfm',
  );
  expect(readPfm(path('green', '0001-side.pfm')).rgb).toEqual(alone.rgb);
  expect(readPfm(path('green', '0000-side.pfm')).rgb).not.toEqual(alone.rgb);
});

test("a dataset's transforms.json renders the same pictures again", async () => {
  const job = { scene: box, ...SMALL, samples: 4, normalize: true };
  mkdirSync(path('set'));
  await render({ ...job, views: 'hemisphere:2' }, { output: path('set', '{view}.png'), ...CPU });
  const transforms = JSON.parse(readFileSync(path('set', 'transforms.json'), 'utf8'));
  expect(transforms).toMatchObject({
    normalization: { scale: 1 },
    frames: [{ file_path: '000.png' }, { file_path: '001.png' }],
  });
  await render({ ...job, cameras: path('set', 'transforms.json') }, { output: path('again-{view}.png'), ...CPU });
  const [first, again] = [await pixelsOf(path('set', '001.png')), await pixelsOf(path('again-001.png'))];
  expect(again.all.filter((pixel, at) => Math.abs(pixel[1] - first.all[at][1]) > 1).length).toBeLessThan(5);
});

describe('stopping', () => {
  const ENDLESS = { scene: box, ...SMALL, samples: 2 ** 20, noiseThreshold: 0, turntable: 3 };
  function stopOnProgress(kind, output) {
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0 && controller.abort(new Error('enough'));
    return render(ENDLESS, { output, ...CPU, [kind]: controller.signal, onProgress });
  }

  test('by interrupt writes the picture so far, and no more', async () => {
    const { complete, pictures } = await stopOnProgress('interrupt', path('partial-{view}.png'));
    expect([complete, pictures.map(({ file }) => file)]).toEqual([false, [path('partial-000.png')]]);
    expect(existsSync(path('partial-000.png'))).toBe(true);
  });

  test('by signal rejects and writes nothing', async () => {
    mkdirSync(path('aborted'));
    await expect(stopOnProgress('signal', path('aborted', '{view}.png'))).rejects.toThrow('enough');
    expect(readdirSync(path('aborted'))).toEqual([]);
  });

  test('by a time limit is a finished job', async () => {
    const { complete, pictures } = await render(
      { ...ENDLESS, timeLimit: 0.05 },
      { output: path('timed-{view}.png'), ...CPU },
    );
    expect([complete, pictures.length]).toEqual([true, 3]);
  });
});

test('options are checked like fields', async () => {
  const refusal = render({ scene: box }, { output: path('a.png'), thread: 2 });
  await expect(refusal).rejects.toThrow(InputError);
  await expect(refusal).rejects.toThrow('options: there is no field "thread". The nearest is "threads"');
});
