import { writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { checkJob } from '../../src/job/check.ts';
import { describeTransforms, readTransforms } from '../../src/job/transforms.ts';
import { radians } from '../../src/scene/angles.ts';
import { kelvinColor, luminanceOf } from '../../src/scene/kelvin.ts';
import { column, normalize } from '../../src/scene/matrix.ts';
import { projectedEdges } from '../../src/scene/projection.ts';
import { projectorOf } from '../../src/scene/projector.ts';
import { DISK } from '../../src/session/disk.ts';
import { daylight } from '../../src/stage/atmosphere.ts';
import { hullOf } from '../../src/stage/hull.ts';
import { Planner } from '../../src/stage/planner.ts';
import { Shelf } from '../../src/stage/shelf.ts';
import { sunOrbit } from '../../src/stage/sky.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';

const path = scratchPaths();
const scene = await writeBox(path('box.glb'), { size: [1, 2, 1] });
const close = (values, digits = 6) => Array.from(values, (value) => expect.closeTo(value, digits));
const CPU = { device: 'cpu', threads: 1 };

async function shotsOf(job) {
  const plan = await new Planner(new Shelf(DISK, { warn: expect.unreachable })).plan(checkJob({ scene, ...job }));
  return plan.shots.map((shot) => shot.prepare());
}
const shotOf = async (job) => (await shotsOf(job))[0];
const lampOf = async (light) => (await shotOf({ lights: [{ position: [0, 3, 0], ...light }] })).lit.scene.lamps[0];

describe('lights', () => {
  test('lumens are spread over the sphere, the cone or the panel, whatever the colour', async () => {
    const bulb = await lampOf({ type: 'point', lumens: 800, kelvin: 2700, color: '#88f' });
    expect(bulb.intensityCandela * luminanceOf(bulb.color)).toBeCloseTo(800 / (4 * Math.PI));
    const spot = await lampOf({ type: 'spot', lumens: 800, innerAngle: 60, outerAngle: 60 });
    expect(spot.intensityCandela).toBeCloseTo(800 / Math.PI, 2);
    expect((await lampOf({ type: 'area', lumens: 800, size: [2, 4] })).luminanceNits).toBeCloseTo(100 / Math.PI);
  });

  test('2856 K is illuminant A, and 6500 K white', () => {
    expect(kelvinColor(2856).map((value, at) => value / [1.845, 0.826, 0.233][at])).toEqual(
      [0, 1, 2].map(() => expect.closeTo(1, 0.9)),
    );
    expect(kelvinColor(6500)).toEqual(close([1, 1, 1]));
  });

  test.each([
    [{ lights: [{ type: 'spot', position: [0, 3, 0] }] }, true],
    [{ lights: [{ type: 'spot', position: [0, 3, 0] }], rig: 'none' }, false],
    [{ lights: [{ type: 'sun' }] }, false],
    [{ lights: [{ type: 'sun' }], rig: 'studio' }, true],
  ])('%j keeps the rig, background and shadow: %s', async (job, keeps) => {
    const { lit, plan } = await shotOf(job);
    expect([lit.environment.map, lit.ground, plan.backdrop].map(Boolean)).toEqual([keeps, keeps, keeps]);
  });

  test('a broken IES file is refused with the field, the file and the line', async () => {
    writeFileSync(path('bad.ies'), 'IESNA91\nTILT=NONE\n1 1000 one');
    await expect(lampOf({ type: 'point', ies: path('bad.ies') })).rejects.toThrow(
      /^(?=.*lights\[0\]\.ies)(?=.*bad\.ies).*line 3/,
    );
  });
});

describe('the sky', () => {
  test('has its sun in the south at noon, and in the east at an equinox dawn', () => {
    const place = { latitude: 50, longitude: 0 };
    expect(sunOrbit({ ...place, date: '2026-06-21T14:02+02:00' })).toEqual(close([0, 63.44], 0));
    expect(sunOrbit({ ...place, date: '2026-03-20T06:08Z', north: 90 })[0]).toBeCloseTo(0, 0);
  });

  test('is as bright as a clear day, blue above, and reddens a low sun', () => {
    const [noon, evening] = [60, 3].map((elevation) => daylight(radians(elevation), 1, [0.2, 0.2, 0.2]));
    expect(luminanceOf(noon.sunLux) / 1e5).toBeCloseTo(1, 0.6);
    expect(luminanceOf(noon.skyLux) / 1e5).toBeCloseTo(0.13, 1);
    expect(noon.skyLux[2] / noon.skyLux[0]).toBeGreaterThan(1.5);
    expect(evening.sunLux[0] / evening.sunLux[2]).toBeGreaterThan(4);
  });

  test('glows around its sun', async () => {
    const camera = { projection: 'equirectangular', position: [0, 5, 0], target: [0, 5, -1] };
    const job = { scene, camera, sky: { azimuth: 85, elevation: 25 }, width: 36, samples: 4, ground: 'none' };
    await render(job, { output: path('sky.pfm'), ...CPU });
    const { at } = readPfm(path('sky.pfm'));
    const ring = Array.from({ length: 36 }, (_, x) => at(x, 6)[1]);
    expect(ring.indexOf(Math.max(...ring))).toBe(27);
  });

  test.each([
    [{ latitude: 1, longitude: 2 }, 'sky.date: it is missing'],
    [{ latitude: 1, longitude: 2, date: '2026-06-21T15:30' }, 'its offset from UTC'],
    [{ elevation: 3, latitude: 1 }, 'exclude each other'],
  ])('%j is refused', (sky, message) => expect(shotOf({ sky })).rejects.toThrow(message));
});

describe('cameras', () => {
  const size = { width: 200, height: 100 };

  test.each([{ fov: 40 }, { orthoHeight: 3 }])(
    'a level one with %j keeps its target and its verticals',
    async (lens) => {
      const { camera } = await shotOf({
        ...size,
        camera: { position: [3, 4, 5], target: [0, 1, 0], level: true, ...lens },
      });
      const { point } = projectorOf(camera, size);
      expect(point([0, 1, 0])).toEqual(close([100, 50]));
      expect(point([2, 3, 0])[0]).toBeCloseTo(point([2, -3, 0])[0]);
    },
  );

  test('a level one frames the model as tightly as any', async () => {
    const { camera, lit } = await shotOf({ ...size, orbit: [30, 40], camera: { level: true } });
    const { top, bottom } = projectedEdges(hullOf(lit.scene.instances).points, camera, size);
    expect([top, bottom]).toEqual(close([10, 90], 2));
  });

  test('each of a list has its own orbit', async () => {
    const shots = await shotsOf({ cameras: [{ orbit: [90, 0] }, { orbit: [0, 90], fill: 0.4 }] });
    const directions = shots.map(({ camera }) => normalize(column(camera.worldFromCamera, 3)));
    expect(directions).toEqual([close([1, 0, 0]), close([0, 1, 0])]);
  });

  test('a panorama comes back from a transforms.json', async () => {
    const { camera, plan } = await shotOf({ camera: { projection: 'equirectangular', position: [1, 2, 3] } });
    expect(plan.size).toEqual({ width: 2048, height: 1024 });
    writeFileSync(path('t.json'), JSON.stringify(describeTransforms([{ path: 'a.png', camera, time: 0 }], size)));
    expect((await readTransforms(path('t.json'), expect.unreachable)).size).toEqual(size);
    const again = (await shotOf({ cameras: path('t.json') })).camera;
    expect(again).toEqual({ ...camera, worldFromCamera: close(camera.worldFromCamera) });
  });
});

describe('backdrops', () => {
  const small = { scene, width: 16, height: 16, samples: 2, denoise: false };

  test('a backplate keeps its pixels and its shape, upright', async () => {
    const texels = Buffer.from(Array.from({ length: 3 * 24 * 16 }, (_, at) => (at * 37) % 256));
    const photo = sharp(texels, { raw: { width: 24, height: 16, channels: 3 } });
    await photo.clone().rotate(270).withMetadata({ orientation: 6 }).toFile(path('photo.png'));
    const job = {
      ...small,
      width: undefined,
      fill: 0.2,
      ground: 'none',
      backplate: path('photo.png'),
      whiteBalance: 3000,
    };
    await render(job, { output: path('plate.png'), ...CPU });
    const made = await sharp(path('plate.png')).raw().toBuffer();
    expect(made.subarray(0, 3 * 24 * 4)).toEqual(texels.subarray(0, 3 * 24 * 4));
    expect(made).not.toEqual(texels);
  });

  test('white balance makes its own light grey', async () => {
    const job = { ...small, fill: 0.2, environment: { color: kelvinColor(3000) }, whiteBalance: 3000 };
    await render(job, { output: path('white.pfm'), ...CPU });
    expect(readPfm(path('white.pfm')).at(0, 0)).toEqual(close([1, 1, 1], 4));
  });

  test('a sweep fills the picture, and changes neither ids nor depth', async () => {
    const job = {
      ...small,
      orbit: [70, 5],
      camera: { fov: 70 },
      background: 'transparent',
      passes: ['objectId', 'depth', 'alpha'],
    };
    for (const ground of ['none', 'sweep'])
      await render({ ...job, ground }, { output: path(`${ground}-{pass}.pfm`), ...CPU });
    const pass = (ground, name) => readPfm(path(`${ground}-${name}.pfm`)).rgb;
    expect(pass('sweep', 'objectId')).toEqual(pass('none', 'objectId'));
    expect([...pass('sweep', 'depth')]).toEqual(close(pass('none', 'depth'), 4));
    expect(Math.min(...pass('sweep', 'alpha'))).toBe(1);
  });
});
