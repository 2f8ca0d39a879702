import sharp from 'sharp';
import { expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';
import { mean } from '../support/render.ts';

const path = scratchPaths();
const JOB = { scene: await writeBox(path('box.glb')), width: 40, height: 40, fill: 0.4, denoise: false };

async function pathsOf(fields, name) {
  const { pictures } = await render({ ...JOB, ...fields }, { output: path(name), device: 'cpu', threads: 1 });
  return pictures[0].stats.paths;
}

test('the same number of paths, spent adaptively, leaves far less error and the same brightness', async () => {
  await pathsOf({ samples: 1024, seed: 1 }, 'truth.pfm');
  const paths = await pathsOf({ samples: 1024, noiseThreshold: 0.01 }, 'adaptive.pfm');
  await pathsOf({ samples: Math.ceil(paths / 40 ** 2) }, 'even.pfm');
  const truth = readPfm(path('truth.pfm')).rgb;
  const [adaptive, even] = ['adaptive.pfm', 'even.pfm'].map((name) =>
    readPfm(path(name)).rgb.map((value, at) => value - truth[at]),
  );
  const squaredError = (errors) => mean(errors.map((error) => error ** 2));
  expect(squaredError(adaptive)).toBeLessThan(0.5 * squaredError(even));
  expect(Math.abs(mean(adaptive) / mean(truth))).toBeLessThan(0.005);
});

test('noise is judged as it is exposed, whatever the unit of light', async () => {
  const counts = [];
  for (const stops of [0, 10, -10]) {
    counts.push(await pathsOf({ environment: { intensity: 2 ** stops }, exposure: -stops }, 'lit.png'));
  }
  expect(counts[0]).toBeGreaterThan(12 * 40 ** 2);
  expect(counts.map((count) => count / counts[0])).toEqual([1, expect.closeTo(1, 1), expect.closeTo(1, 1)]);
});

test('a picture that will be denoised takes fewer paths, unless the job sets the threshold', async () => {
  const plain = await pathsOf({}, 'plain.png');
  expect(await pathsOf({ denoise: true }, 'denoised.png')).toBeLessThan(0.9 * plain);
  expect(await pathsOf({ denoise: true, noiseThreshold: 0.02 }, 'set.png')).toBe(plain);
});

test("a cut-out's outline, which the denoiser does not mend, takes all the samples", async () => {
  const scene = await writeBox(path('dark.glb'), { color: [0.05, 0.05, 0.05] });
  const fields = { scene, denoise: true, background: 'transparent', ground: 'none' };
  const fewer = await pathsOf(fields, 'adaptive.png');
  expect(fewer).toBeLessThan(0.5 * (await pathsOf({ ...fields, noiseThreshold: 0 }, 'even.png')));
  const [adaptive, even] = await Promise.all(
    ['adaptive.png', 'even.png'].map((name) => sharp(path(name)).extractChannel('alpha').raw().toBuffer()),
  );
  const outline = [...even.keys()].filter((at) => even[at] > 64 && even[at] < 192);
  expect(outline.length).toBeGreaterThan(10);
  expect(outline.filter((at) => adaptive[at] === even[at]).length).toBeGreaterThan(0.9 * outline.length);
});
