// Product shots on a transparent background, as they look once something is put behind them.
import { readFileSync, writeFileSync } from 'node:fs';
import { decodeExr, init } from 'exrs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { srgbFromLinear } from '../../src/formats/images/raster.ts';
import { scratchPaths } from '../support/models.ts';
import { expectNear, glass, glow, Model, mean, sized, sphere } from '../support/render.ts';

await init();
const path = scratchPaths();
const [WIDTH, HEIGHT] = [64, 40];
const LEVEL = 0.3;

// The opaque ball glows and reflects nothing, so every part of it has the same colour.
const model = new Model()
  .put(sphere(), glow(LEVEL), sized(1, [-1.2, 0, 0]))
  .put(sphere(), glass(), sized(1, [1.2, 0, 0]));
writeFileSync(path('balls.glb'), model.glb());
const JOB = {
  ...{ scene: path('balls.glb'), width: WIDTH, height: HEIGHT, orbit: [0, 50], fill: 0.7, toneMap: 'none' },
  ...{ environment: { color: 'white' }, background: 'transparent', ground: 'shadow', noiseThreshold: 0, clamp: 0 },
};

/** Each pixel's green and alpha, from 0 to 1, as the file holds them. */
async function picture(name, fields = {}) {
  await render({ ...JOB, ...fields }, { output: path(name), device: 'cpu', threads: 1 });
  const values = name.endsWith('.exr')
    ? decodeExr(readFileSync(path(name))).layers[0].getInterleavedPixels(['R', 'G', 'B', 'A'])
    : Float32Array.from(await sharp(path(name)).ensureAlpha().raw().toBuffer(), (byte) => byte / 255);
  return Array.from({ length: WIDTH * HEIGHT }, (_, at) => ({ green: values[4 * at + 1], alpha: values[4 * at + 3] }));
}

const over = (behind) => (pixel) => pixel.alpha * pixel.green + (1 - pixel.alpha) * behind;
const where = (holds) => Array.from({ length: WIDTH * HEIGHT }, (_, at) => at).filter(holds);
const onLeft = (at) => at % WIDTH < WIDTH / 2;
const CORNERS = [0, WIDTH - 1, WIDTH * (HEIGHT - 1), WIDTH * HEIGHT - 1];
const [BALL, GLASS] = [20, 44].map((x) => (HEIGHT / 2) * WIDTH + x);

const bare = await picture('bare.exr', { ground: 'none' });
const outline = where((at) => onLeft(at) && bare[at].alpha > 0.1 && bare[at].alpha < 0.9);
const linear = await picture('linear.exr');
const floor = where((at) => bare[at].alpha === 0 && linear[at].alpha > 0.1);

test('an EXR is premultiplied', () => {
  expect(outline.length).toBeGreaterThan(40);
  expectNear(
    outline.map((at) => bare[at].green / bare[at].alpha),
    LEVEL,
    0.002,
  );
});

describe.each([
  ['as traced', false],
  ['denoised', true],
])('a PNG, %s', async (_, denoise) => {
  const png = await picture('cut.png', { denoise });

  test('has clear corners, a solid model, see-through glass and a soft black shadow', () => {
    expect(CORNERS.map((at) => png[at].alpha)).toEqual([0, 0, 0, 0]);
    expectNear(
      where((at) => onLeft(at) && bare[at].alpha === 1).map((at) => png[at].alpha),
      1,
      0.03,
    );
    expect(png[BALL].alpha).toBe(1);
    expectNear(png[GLASS].alpha, 0.2, 0.15);
    expect(new Set(floor.map((at) => png[at].alpha)).size).toBeGreaterThan(20);
    expect(mean(floor.map((at) => png[at].green))).toBeLessThan(0.01);
  });

  test('darkens a page by the share of the light that the model blocks', () => {
    expect(floor.length).toBeGreaterThan(50);
    expectNear(mean(floor.map((at) => over(1)(png[at]) - srgbFromLinear(1 - linear[at].alpha))), 0, 0.012);
  });

  test.each([0, 1])('has no fringe over %i, in the shadow or out of it', (behind) => {
    const errors = outline.map((at) => {
      const coverage = bare[at].alpha;
      const page = behind * srgbFromLinear((1 - linear[at].alpha) / (1 - coverage));
      return over(behind)(png[at]) - (coverage * srgbFromLinear(LEVEL) + (1 - coverage) * page);
    });
    expectNear(mean(errors), 0, 0.01);
    expectNear(errors, 0, denoise ? 0.05 : 0.015);
  });
});

test('the shadow shows through glass', () => {
  const inGlass = where((at) => !onLeft(at) && bare[at].alpha > 0.02 && bare[at].alpha < 0.2);
  expect(mean(inGlass.map((at) => linear[at].alpha - bare[at].alpha))).toBeGreaterThan(0.1);
});

test('glass that the bounce limit cuts short is no hole', async () => {
  expect((await picture('short.png', { maxBounces: 0, samples: 4 }))[GLASS].alpha).toBe(1);
});

test.each(['white.png', 'white.jpg', 'white.webp'])("'#fff' is exactly 255 in the corners of %s", async (name) => {
  // The lossy formats work in blocks, which at this size would reach from a corner into the shadow.
  const fill = name.endsWith('.png') ? 0.9 : 0.3;
  const pixels = await picture(name, { fill, background: '#fff', toneMap: 'agx', exposure: -2, samples: 4 });
  expect(CORNERS.map((at) => pixels[at].green)).toEqual([1, 1, 1, 1]);
});
