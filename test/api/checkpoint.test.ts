import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError, render } from '../../src/api/index.ts';
import { decodeCheckpoint, encodeCheckpoint } from '../../src/formats/checkpoint.ts';
import { sampleCountsOf } from '../../src/render/sampling.ts';
import { hasWebGpu } from '../support/kernels.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { glass, LEVEL, Model, matte, sized, sphere, square } from '../support/render.ts';

const path = scratchPaths();
const box = await writeBox(path('box.glb'));
const JOB = { scene: box, width: 150, height: 100, samples: 100, noiseThreshold: 0.01, bitDepth: 32 };
const CPU = { device: 'cpu', threads: 2 };
const TILED = { device: 'cpu', threads: 1, memoryBytes: 2 ** 20 };
const isSame = (a, b) => readFileSync(path(a)).equals(readFileSync(path(b)));
const saved = (name) => decodeCheckpoint(readFileSync(path(name)), name);
const pathsOf = ({ pictures }) => pictures.map(({ stats }) => stats.paths);

function interruptAt(share) {
  const controller = new AbortController();
  return { interrupt: controller.signal, onProgress: ({ fraction }) => fraction > share && controller.abort() };
}

describe('version 1', () => {
  const header = { release: '0.1.0', inputs: 'a', settings: 'b', outputs: 'c', picture: 2, exposure: -1.5 };
  const checkpoint = { ...header, width: 1, height: 1, pixelWords: 8, film: Uint32Array.of(3, 0, 1, 2, 4, 5, 6, 258) };
  const bytes = Buffer.concat([
    Buffer.from('splitray-film\r\n\x1a\x01\0\0\0\x80\0\0\0', 'latin1'),
    Buffer.from('{"release":"0.1.0","inputs":"a","settings":"b","outputs":"c","picture":2,"exposure":-1.5,'),
    Buffer.from('"width":1,"height":1,"pixelWords":8}   '),
    Buffer.from('0300000000000000010000000200000004000000050000000600000002010000', 'hex'),
    Buffer.from('70e59874cfc993503ae02e428a7fdcbcdd42af59ca6db709b8570dbab18fe4fc', 'hex'),
  ]);

  test('has a fixed layout', () => {
    expect(Buffer.concat(encodeCheckpoint(checkpoint)).toString('hex')).toBe(bytes.toString('hex'));
    expect(decodeCheckpoint(bytes, 'a.ckpt')).toEqual(checkpoint);
  });

  test('is refused with any byte changed, or cut anywhere', () => {
    fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flip) => {
        expect(() => decodeCheckpoint(bytes.with(at, bytes[at] ^ flip), 'a.ckpt')).toThrow(InputError);
        expect(() => decodeCheckpoint(bytes.subarray(0, at), 'a.ckpt')).toThrow(InputError);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('going on', async () => {
  const [straightPaths] = pathsOf(await render(JOB, { output: path('straight.exr'), ...CPU }));

  test('to more samples gives the bytes of one run, and traces no path twice', async () => {
    const options = { output: path('more.exr'), checkpoint: path('more.ckpt') };
    const [first] = pathsOf(await render({ ...JOB, samples: 27 }, { ...options, ...CPU }));
    const { film, pixelWords } = saved('more.ckpt');
    // Adaptive sampling has stopped some pixels.
    expect(sampleCountsOf(film, pixelWords).length).toBeGreaterThan(1);
    const [second] = pathsOf(await render(JOB, { ...options, ...TILED }));
    expect([isSame('more.exr', 'straight.exr'), first + second]).toEqual([true, straightPaths]);
  });

  test('from an interrupt between tiles of another size gives the same bytes', async () => {
    const options = { output: path('cut.exr'), checkpoint: path('cut.ckpt') };
    expect((await render(JOB, { ...options, ...TILED, ...interruptAt(0.55) })).complete).toBe(false);
    expect(isSame('cut.exr', 'straight.exr')).toBe(false);
    await render(JOB, { ...options, ...CPU });
    expect(isSame('cut.exr', 'straight.exr')).toBe(true);
  });

  test('to more samples of a PNG takes up the pixels that had stopped', async () => {
    const job = { scene: box, width: 24, height: 24, denoise: false };
    const options = { output: path('finer.png'), checkpoint: path('finer.ckpt'), ...CPU };
    const [straight] = pathsOf(await render({ ...job, samples: 1024 }, { output: path('fine.png'), ...CPU }));
    const [first] = pathsOf(await render(job, options));
    const [second] = pathsOf(await render({ ...job, samples: 1024 }, options));
    expect(straight).toBeGreaterThan(2 * first);
    expect(Math.abs((first + second) / straight - 1)).toBeLessThan(0.1);
  });

  test('to fewer samples keeps them all, and says so', async () => {
    const { warnings } = await render(
      { ...JOB, samples: 5 },
      { output: path('few.exr'), checkpoint: path('cut.ckpt'), ...CPU },
    );
    expect([isSame('few.exr', 'straight.exr'), warnings]).toEqual([
      true,
      [expect.stringContaining('more than were asked for')],
    ]);
  });

  test('with photons gives the bytes of one run', async () => {
    const lens = new Model()
      .put(square(), matte(), { ...sized(3), rotation: LEVEL })
      .put(sphere(), glass(), sized(0.5, [0, 0.8, 0]));
    const job = {
      ...{ scene: lens.save(), width: 64, height: 64, samples: 40, noiseThreshold: 0, bitDepth: 32 },
      ...{ denoise: false, caustics: true, ground: 'none', environment: { color: [0, 0, 0] } },
      camera: { position: [0, 1.5, 3], target: [0, 0, 0], fov: 40 },
      lights: [{ type: 'sun', direction: [0, -1, 0], intensity: 3 }],
    };
    const whole = await render(job, { output: path('hard.exr'), ...CPU });
    expect(whole.pictures[0].stats.methods).toContain('caustics');
    const options = { output: path('hard-again.exr'), checkpoint: path('hard.ckpt') };
    await render({ ...job, samples: 11 }, { ...options, ...CPU });
    await render(job, { ...options, ...TILED });
    expect(isSame('hard.exr', 'hard-again.exr')).toBe(true);
  });

  test.runIf(hasWebGpu)('works on WebGPU, with the denoiser', async () => {
    const job = { scene: box, width: 24, height: 16, samples: 20 };
    const options = { output: path('gpu.png'), checkpoint: path('gpu.ckpt'), device: 'gpu' };
    await render(job, { output: path('gpu-straight.png'), device: 'gpu' });
    await render({ ...job, samples: 7 }, options);
    await render(job, options);
    expect(isSame('gpu.png', 'gpu-straight.png')).toBe(true);
  });

  test('with several pictures keeps those that are written, unless they would differ', async () => {
    const job = { scene: box, width: 32, height: 32, samples: 40, turntable: 3, exposure: 'auto', denoise: false };
    const options = { output: path('turn-{view}.png'), checkpoint: path('turn.ckpt'), ...CPU };
    await render(job, { output: path('whole-{view}.png'), ...CPU });
    await render(job, { ...options, ...interruptAt(0.7) });
    expect(saved('turn.ckpt').picture).toBe(2);
    rmSync(path('turn-001.png'));
    expect(pathsOf(await render(job, options)).map((paths) => paths > 0)).toEqual([false, true, true]);
    expect(['000', '001', '002'].map((view) => isSame(`turn-${view}.png`, `whole-${view}.png`))).toEqual([
      true,
      true,
      true,
    ]);
    const again = await render({ ...job, toneMap: 'agx' }, options);
    expect(pathsOf(again).map((paths) => paths > 0)).toEqual([true, true, false]);
  });
});

describe('a checkpoint is refused and left as it is', async () => {
  const job = { scene: box, width: 16, height: 16, samples: 2 };
  await render(job, { output: path('first.exr'), checkpoint: path('own.ckpt'), ...CPU });
  const own = readFileSync(path('own.ckpt'));
  const other = await writeBox(path('other.glb'), { color: [1, 0, 0] });

  test.each([
    ['another seed', { seed: 1 }, own, 'another job: its settings differ'],
    ['another size', { width: 17 }, own, 'another job: it is 16x16'],
    ['another model', { scene: other }, own, 'another job: the files that it was made from differ'],
    ['a later format', {}, own.with(16, 2), 'format version 2'],
    ['a changed byte', {}, own.with(2000, own[2000] ^ 1), 'damaged'],
    ['a cut', {}, own.subarray(0, 3000), 'damaged'],
    ['another kind of file', {}, Buffer.from('notes'), 'not a splitray checkpoint'],
  ])('for %s', async (_, fields, bytes, message) => {
    writeFileSync(path('bad.ckpt'), bytes);
    const refusal = render({ ...job, ...fields }, { output: path('never.exr'), checkpoint: path('bad.ckpt'), ...CPU });
    await expect(refusal).rejects.toThrow(InputError);
    await expect(refusal).rejects.toThrow(message);
    expect([readFileSync(path('bad.ckpt')).equals(bytes), existsSync(path('never.exr'))]).toEqual([true, false]);
  });

  test('but not for a model that has moved', async () => {
    copyFileSync(box, path('moved.glb'));
    const options = { output: path('moved.exr'), checkpoint: path('own.ckpt'), ...CPU };
    expect(pathsOf(await render({ ...job, scene: path('moved.glb') }, options))).toEqual([0]);
    expect(isSame('moved.exr', 'first.exr')).toBe(true);
  });
});
