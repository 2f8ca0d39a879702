import { expect, test } from 'vitest';
import { LAYERED_FILM_WORDS, PLAIN_FILM_WORDS } from '../../src/kernels/generated/layouts.ts';
import develop from '../../src/kernels/generated/programs/develop.ts';
import { clearBytes } from '../../src/render/clear.ts';
import { eachDevice, runKernel } from '../support/kernels.ts';
import { expectNear, frameWith, mean, seeded } from '../support/render.ts';

const SOURCE = `
import package::film::record::addSample;

// The pixel and the light on the floor, then the radiance.
@group(0) @binding(20) var<storage, read> samples: array<vec4f>;
@group(0) @binding(21) var<storage, read_write> dropped: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (2u * id.x >= arrayLength(&samples)) { return; }
  let head = samples[2u * id.x];
  if (!addSample(u32(head.x), samples[2u * id.x + 1u], head.zw)) { atomicAdd(&dropped[0], 1u); }
}`;

/** Adds the samples to a film of 3 by 23 pixels, and resolves it. */
async function expose(device, samples, filmScale, constants = {}) {
  const filmWords = Object.keys(constants).length > 0 ? LAYERED_FILM_WORDS : PLAIN_FILM_WORDS;
  const frame = frameWith({ filmScale, tileSize: [3, 23] });
  const rows = samples.flatMap(({ pixel, radiance, ground = [0, 0] }) => [pixel, 0, ...ground, ...radiance]);
  const { film, dropped } = await runKernel(device, SOURCE, {
    invocations: samples.length,
    constants,
    buffers: { frame, samples: Float32Array.from(rows), film: 4 * filmWords * 69, dropped: 4 },
  });
  const buffers = {};
  const contents = { frame, film: new Uint32Array(film), colors: new Float32Array(4 * 70).fill(-1) };
  for (const [name, data] of Object.entries(contents)) {
    buffers[name] = device.createBuffer(name, data.byteLength);
    device.write(buffers[name], 0, data);
  }
  await device.run([{ kernel: await device.compile(develop, 'resolveFilm', constants), buffers, groups: [2, 1] }]);
  const colors = new Float32Array(await device.read(buffers.colors));
  const color = (pixel) => [...colors.subarray(4 * pixel, 4 * pixel + 4)];
  expect(color(69)).toEqual([-1, -1, -1, -1]);
  const sums = (pixel) => [...new BigUint64Array(film, 4 * (filmWords * pixel + 2), 3)];
  return { color, sums, dropped: new Uint32Array(dropped)[0] };
}

eachDevice(
  'the film',
  (device) => {
    test('sums exactly under contention, carries included, and resolves to the mean', async () => {
      const random = seeded(2);
      // Even and below 2^23, or too large for a half to count: whole film units either way.
      const units = (bits) =>
        bits < 24 ? 2 * Math.floor(random() * 2 ** 21) : Math.fround((1 + random()) * 2 ** bits);
      const pixels = [0, 1, 68];
      const samples = Array.from({ length: 60_001 }, (_, i) => ({
        pixel: pixels[i % 3],
        radiance: [units(22) / 1024, units(31) / 1024, units(i % 2 ? 45 : 22) / 1024, 0],
      }));
      const film = await expose(device(), samples, 1024);
      for (const pixel of pixels) {
        const own = samples.filter((sample) => sample.pixel === pixel);
        const channels = [0, 1, 2].map((channel) => own.map(({ radiance }) => radiance[channel]));
        expect(film.sums(pixel)).toEqual(channels.map((all) => all.reduce((sum, x) => sum + BigInt(1024 * x), 0n)));
        const ratios = film.color(pixel).map((value, channel) => value / mean(channels[channel] ?? [1]));
        expectNear(ratios, 1, 1e-6);
      }
      expect(film.color(2)).toEqual([0, 0, 0, 0]);
      expect(film.dropped).toBe(0);
    });

    test('saturates one channel and leaves the others', async () => {
      const samples = Array.from({ length: 4096 }, () => ({ pixel: 5, radiance: [3, 3e38, 2 ** 53, 0] }));
      const [red, green, blue] = (await expose(device(), samples, 1)).color(5);
      expectNear([red / 3, green / 2 ** 52, blue / 2 ** 52], 1, 1e-6);
    });

    test('drops and counts samples that are not finite, and ignores negative light', async () => {
      const bad = [Number.NaN, Infinity, -Infinity].flatMap((x) => [0, 1, 2, 3].map((at) => [1, 1, 1, 0].with(at, x)));
      const samples = [...bad, [-5, 0, 0, 0], ...Array(3).fill([16, 32, 48, 0])];
      const film = await expose(
        device(),
        samples.map((radiance) => ({ pixel: 7, radiance })),
        256,
      );
      expect(film.dropped).toBe(12);
      expectNear(film.color(7), [3, 6, 9, 1], 1e-5);
    });

    test("turns the background and the floor's shadow into alpha", async () => {
      const solid = { radiance: [1, 2, 3, 0] };
      const floor = (blocked) => ({ radiance: [0, 0, 0, 1], ground: [2, blocked] });
      const pixels = [[solid], Array(7).fill(floor(0)), [floor(2), floor(0), floor(0), floor(0)], [solid, floor(1)]];
      const samples = pixels.flatMap((own, pixel) => own.map((sample) => ({ pixel, ...sample })));
      const film = await expose(device(), samples, 2 ** 22, { IS_TRANSPARENT: true, HAS_GROUND: true });
      expect(film.color(1)).toEqual([0, 0, 0, 0]);
      expectNear([0, 2, 3].flatMap(film.color), [1, 2, 3, 1, 0, 0, 0, 0.25, 0.5, 1, 1.5, 0.75], 1e-6);
    });

    test('clears any range of bytes and no other', async () => {
      const bytes = Uint8Array.from({ length: 2100 }, (_, i) => 255 - (i % 100));
      const buffer = device().createBuffer('bytes', bytes.length);
      for (const offset of [0, 1, 2, 3, 45]) {
        for (const length of [0, 1, 2, 3, 4, 6, 1023, 1024, 2055]) {
          device().write(buffer, 0, bytes);
          await clearBytes(device(), buffer, offset, length);
          const expected = bytes.slice().fill(0, offset, offset + length);
          expect(Buffer.from(await device().read(buffer)).equals(expected), `${length} from ${offset}`).toBe(true);
        }
      }
    });
  },
  { threads: 4 },
);
