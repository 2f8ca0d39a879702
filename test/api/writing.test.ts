import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { render } from '../../src/api/index.ts';
import { fileNames } from '../../src/job/outputs.ts';
import { explained } from '../../src/platform/explain.ts';
import { writeAtomically } from '../../src/platform/node/output.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  // As Yarn's Plug'n'Play replaces it.
  const writeFile = (file, data, options) => real.writeFile(file, Buffer.from(data), options);
  return { ...real, writeFile, rename: vi.fn(real.rename) };
});
vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));
afterEach(() => vi.mocked(rename).mockReset());

const path = scratchPaths();

describe('a file that a scanner has locked', () => {
  const lock = Object.assign(new Error("EPERM: operation not permitted, rename 'a' -> 'b'"), { code: 'EPERM' });

  test('is written once it is free', async () => {
    vi.mocked(rename).mockRejectedValueOnce(lock).mockRejectedValueOnce(lock);
    await writeAtomically(path('free/a.txt'), [Buffer.from('one '), Buffer.from('two')]);
    expect([readdirSync(path('free')), readFileSync(path('free/a.txt'), 'utf8')]).toEqual([['a.txt'], 'one two']);
  });

  test('for good leaves the result under the name that the error gives', async () => {
    vi.mocked(rename).mockRejectedValue(lock);
    const { message } = await writeAtomically(path('held/a.txt'), 'result').catch((error) => error);
    expect(readFileSync(/rename (\S+), which has the result/.exec(message)[1], 'utf8')).toBe('result');
  });
});

test("variants' names become distinct files that Windows can hold", () => {
  const names = (pattern, variants) =>
    fileNames(
      { pattern },
      variants.map((variant) => ({ variant })),
    );
  expect(names('con/{variant}.png', ['CON', 'com1.x', 'console', 'Red', 'red', 'Red-2', 'a/b', 'a:b'])).toEqual(
    ['CON_', 'com1_.x', 'console', 'Red', 'red-3', 'Red-2', 'a_b', 'a_b-2'].map((name) => `con/${name}.png`),
  );
  expect(names('{variant}/nul.png', ['aux', 'etc.'])).toEqual(['aux_/nul.png', 'etc_/nul.png']);
});

test('two variants of one name give a picture each', async () => {
  const scene = await writeBox(path('twins.glb'), { variants: { paint1: [1, 0, 0], paint2: [0, 1, 0] } });
  writeFileSync(scene, readFileSync(scene, 'latin1').replace('paint2', 'paint1'), 'latin1');
  mkdirSync(path('twins'));
  const job = { scene, variant: 'all', width: 5, height: 5, samples: 1, environment: { color: [0, 0, 0] } };
  await render(job, { output: path('twins/{variant}.pfm'), device: 'cpu', threads: 1 });
  const colours = ['paint1', 'paint1-2'].map((name) =>
    readPfm(path(`twins/${name}.pfm`))
      .at(2, 2)
      .map(Math.round),
  );
  expect(colours).toEqual([
    [1, 0, 0],
    [0, 1, 0],
  ]);
});

test.each([
  ['an array', () => new Uint8Array(2 ** 52)],
  ['a string', () => 'x'.repeat(2 ** 30)],
  ["WebAssembly's memory", () => new WebAssembly.Memory({ initial: 1, maximum: 1 }).grow(1)],
])('%s that is too large is told as a lack of memory', (_, allocate) => {
  expect(() => {
    try {
      allocate();
    } catch (error) {
      throw explained(error, 'big.glb');
    }
  }).toThrow(/^big.glb: there is not enough memory .* Lower --max-texture-size/);
});
