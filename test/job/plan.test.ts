import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { meterStops } from '../../src/finish/exposure.ts';
import { fileNames } from '../../src/job/outputs.ts';
import { describeTransforms, readTransforms } from '../../src/job/transforms.ts';
import { column, cross, length, normalize, subtract } from '../../src/scene/matrix.ts';
import { projectedEdges } from '../../src/scene/projection.ts';
import { hullOf } from '../../src/stage/hull.ts';
import { rigMap } from '../../src/stage/rigs.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { planOf, readModel } from '../support/posed.ts';

const path = scratchPaths();
const close = (values, digits = 6) => Array.from(values, (value) => expect.closeTo(value, digits));
const LONG_BOX = { size: [4, 1, 2], center: [10, 20, -30] };

async function plan(job, box = LONG_BOX, sources = {}) {
  const model = await readModel(await writeBox(path('box.glb'), box), { warn: expect.unreachable });
  const made = await planOf(job, model, expect.unreachable, sources);
  const pictures = made.shots.map((shot) => {
    const { lit: stage, camera, fadeMargins } = shot.prepare();
    const edges = projectedEdges(hullOf(stage.scene.instances).points, camera, made.size);
    return { ...shot, ...stage, stage, camera, fadeMargins, edges, position: column(camera.worldFromCamera, 3) };
  });
  return { ...made, pictures, first: pictures[0] };
}

describe('framing', () => {
  for (const [width, height] of [
    [200, 100],
    [100, 300],
  ]) {
    test.each([
      [30, 20],
      [90, 0],
      [0, 90],
      [200, -60],
    ])(`centres the outline and fills ${width}x${height} from %i,%i`, async (...orbit) => {
      const { left, right, top, bottom } = (await plan({ width, height, orbit, fill: 0.85 })).first.edges;
      expect(Math.max((right - left) / width, (bottom - top) / height)).toBeCloseTo(0.85, 4);
      expect([left + right, top + bottom]).toEqual(close([width, height], 1));
    });
  }

  test.each([1e-4, 1e4])('gives the same picture at scale %d', async (factor) => {
    const { edges } = (await plan({}, { size: LONG_BOX.size.map((side) => side * factor) })).first;
    expect(Object.values(edges)).toEqual(close(Object.values((await plan({})).first.edges), 2));
  });

  test('azimuth 0 is +Z and 90 is +X', async () => {
    const direction = async (orbit) => normalize((await plan({ orbit }, {})).first.position);
    expect(await direction([0, 0])).toEqual(close([0, 0, 1]));
    expect(await direction([90, 0])).toEqual(close([1, 0, 0]));
  });

  test('a turntable keeps one distance and height, and its widest view fills the picture', async () => {
    const { pictures } = await plan({ turntable: 12, fill: 0.9, width: 100, height: 100 });
    const offsets = pictures.map(({ position }) => subtract(position, LONG_BOX.center));
    expect(offsets.map((offset) => [length(offset), offset[1]])).toEqual(
      offsets.map(() => close([length(offsets[0]), offsets[0][1]])),
    );
    const margins = pictures.flatMap(({ edges }) => [edges.left, edges.top, 100 - edges.right, 100 - edges.bottom]);
    expect(Math.min(...margins)).toBeCloseTo(5, 3);
  });

  test('one camera holds every frame of an animation', async () => {
    const { pictures } = await plan(
      { frames: 'all', fps: 4, orbit: [0, 0], fill: 1, width: 100 },
      { slide: [9, 0, 0] },
    );
    expect(pictures.map(({ timeSeconds }) => timeSeconds)).toEqual([0, 0.25, 0.5, 0.75, 1]);
    expect([pictures[0].edges.left, pictures[4].edges.right]).toEqual(close([0, 100], 3));
  });

  test.each(['sphere', 'hemisphere', 'random'])(
    '%s views look at the centre from all round, as the seed has it',
    async (kind) => {
      const positions = async (seed) =>
        (await plan({ views: `${kind}:40`, seed }, {})).pictures.map(({ position }) => position);
      const directions = (await positions(1)).map(normalize);
      const mean = [0, 1, 2].map((axis) => directions.reduce((sum, direction) => sum + direction[axis], 0) / 40);
      expect(length(subtract(mean, [0, kind === 'hemisphere' ? 0.5 : 0, 0]))).toBeLessThan(
        kind === 'random' ? 0.35 : 0.03,
      );
      expect(await positions(1)).toEqual(await positions(1));
      expect(await positions(2)).not.toEqual(await positions(1));
      for (const { camera, position } of (await plan({ views: `${kind}:5` }, {})).pictures) {
        expect(column(camera.worldFromCamera, 2)).toEqual(close(normalize(position)));
      }
    },
  );
});

describe('cameras', () => {
  const WITH_CAMERA = { camera: [0, 0, 7] };

  test("the file's camera is used, with its aspect ratio, unless the job frames the model", async () => {
    const { first, size } = await plan({}, WITH_CAMERA);
    expect([first.position, size]).toEqual([[0, 0, 7], { width: 1024, height: 512 }]);
    expect((await plan({ camera: { fov: 90 } }, WITH_CAMERA)).first.camera.projection.fovYRadians).toBe(Math.PI / 2);
    for (const job of [{ camera: 'auto' }, { orbit: [10, 10] }]) {
      expect((await plan(job, WITH_CAMERA)).first.position[0]).toBeGreaterThan(0);
    }
  });

  test('a lens is focused on the target', async () => {
    const camera = { position: [3, 0, 4], target: [0, 0, 0], apertureRadius: 0.1 };
    expect((await plan({ camera })).first.camera.lens).toEqual({
      apertureRadius: 0.1,
      focusDistance: expect.closeTo(5),
    });
  });

  test('a pose with intrinsics projects as a pinhole does', async () => {
    const pose = [
      [1, 0, 0, 0],
      [0, 1, 0, 0],
      [0, 0, 1, 5.5],
      [0, 0, 0, 1],
    ];
    const { edges } = (await plan({ width: 200, height: 100, camera: { pose, fx: 100, fy: 150, cx: 60, cy: 30 } }, {}))
      .first;
    expect(Object.values(edges)).toEqual(close([50, 15, 70, 45]));
  });

  test('a transforms.json reads back to the same cameras, and its OpenCV matrices project a corner', async () => {
    const cameras = [
      { position: [1, 2, 3], fx: 90, fy: 70, cx: 20, cy: 30 },
      { position: [-4, 1, 0], orthoHeight: 3 },
    ];
    const written = await plan({ width: 64, height: 48, cameras }, {});
    const described = describeTransforms(
      written.pictures.map(({ camera }) => ({ path: 'a.png', time: 0, camera })),
      written.size,
    );
    writeFileSync(path('transforms.json'), JSON.stringify(described));
    const transforms = await readTransforms(path('transforms.json'), expect.unreachable);
    for (const [job, factor] of [
      [{}, 1],
      [{ width: 128 }, 2],
    ]) {
      const { pictures } = await plan({ ...job, cameras: 'transforms.json' }, {}, { transforms });
      expect(pictures.map(({ edges }) => Object.values(edges))).toEqual(
        written.pictures.map(({ edges }) => close(Object.values(edges).map((edge) => edge * factor))),
      );
    }

    const { K, world_to_camera } = described.frames[0];
    const apply = (rows, vector) => rows.map((row) => row.reduce((sum, value, at) => sum + value * vector[at], 0));
    const corner = [0.5, 0.5, -0.5];
    const [u, v, depth] = apply(K, apply(world_to_camera, [...corner, 1]));
    const { left, top } = projectedEdges([corner], written.first.camera, written.size);
    expect(depth).toBeGreaterThan(0);
    expect([u / depth, v / depth]).toEqual(close([left, top]));
  });

  test("NeRF's own files give only the angle across", async () => {
    const transform_matrix = [
      [1, 0, 0, 0],
      [0, 1, 0, 0],
      [0, 0, 1, 1.5],
      [0, 0, 0, 1],
    ];
    writeFileSync(
      path('nerf.json'),
      JSON.stringify({ camera_angle_x: Math.PI / 2, frames: [{ file_path: 'r_0', rotation: 0.1, transform_matrix }] }),
    );
    const transforms = await readTransforms(path('nerf.json'), expect.unreachable);
    const { edges } = (await plan({ width: 200, height: 120, cameras: 'nerf.json' }, {}, { transforms })).first;
    expect(Object.values(edges)).toEqual(close([50, 10, 150, 110]));
  });
});

test('normalize fits the unit cube, and takes the camera and lamps along', async () => {
  const box = { ...LONG_BOX, camera: [10, 20, -10], candela: 32 };
  const { first, normalization } = await plan({ normalize: true }, box);
  const { min, max } = hullOf(first.scene.instances);
  expect([min, max]).toEqual([close([-0.5, -0.125, -0.25]), close([0.5, 0.125, 0.25])]);
  expect(normalization).toEqual({ scale: 0.25, translation: [-2.5, -5, 7.5] });
  expect(first.scene.lamps[0]).toMatchObject({ intensityCandela: 2, positionWorld: [-2, -4.25, 8.5] });
  expect(Object.values(first.edges)).toEqual(close(Object.values((await plan({}, box)).first.edges)));
});

describe('light', () => {
  const LAMP = { candela: 10 };
  test.each([
    ['a bare model', {}, {}, { sky: true, lamps: 0, backdrop: [1, 1, 1], ground: true, exposure: 0 }],
    ['a model with lamps', {}, LAMP, { sky: false, lamps: 1, backdrop: undefined, ground: false, exposure: 'auto' }],
    ['ignored lamps', { fileLights: false }, LAMP, { sky: true, lamps: 0, exposure: 0 }],
    ['a named rig', { rig: 'soft' }, LAMP, { sky: true, lamps: 0 }],
    ['a rig with the lamps', { rig: 'soft', fileLights: true }, LAMP, { sky: true, lamps: 1 }],
    [
      'an environment',
      { environment: { color: [1, 1, 1] } },
      LAMP,
      { sky: false, lamps: 1, ground: false, exposure: 0 },
    ],
    ['a placed camera', { cameras: [{ position: [0, 1, 4] }] }, {}, { ground: true }],
    ['a view from below', { orbit: [0, -20] }, {}, { ground: false }],
    ['a dataset', { views: 'hemisphere:2' }, {}, { ground: false }],
  ])('for %s', async (_, job, box, expected) => {
    const { first, backdrop, exposure } = await plan(job, box);
    const actual = {
      sky: !!first.environment.map,
      lamps: first.scene.lamps.length,
      ground: !!first.ground,
      backdrop,
      exposure,
    };
    expect(actual).toMatchObject(expected);
  });

  test('goes round with a turntable, and stays put for views', async () => {
    const lights = [
      { type: 'area', position: [0, 0, 3], size: [2, 1], intensity: 5 },
      { type: 'sun', azimuth: 0, elevation: 0 },
    ];
    const { scene, environment } = (
      await plan({ turntable: 4, lights, environment: { color: '#fff', rotation: 10 } }, {})
    ).pictures[1];
    const [area, sun] = scene.lamps;
    expect(area.positionWorld).toEqual(close([3, 0, 0]));
    expect(cross(area.halfWidthWorld, area.halfHeightWorld)).toEqual(close([-0.5, 0, 0]));
    expect(sun.directionWorld).toEqual(close([-1, 0, 0]));
    expect(environment.rotationRadians).toBeCloseTo((100 * Math.PI) / 180);

    const { pictures } = await plan({ views: 'sphere:3' });
    expect(new Set(pictures.map(({ stage }) => stage)).size).toBe(1);
  });

  test.each(['studio', 'soft', 'dramatic', 'daylight', 'sunset'])(
    'of the %s rig exposes white well, from the left',
    (name) => {
      const { width, height, rgb } = rigMap(name);
      const whiteFacing = (normal) => {
        let sum = 0;
        for (let at = 0; at < width * height; at++) {
          const [turn, polar] = [
            2 * Math.PI * (((at % width) + 0.5) / width - 0.5),
            (Math.PI * (Math.floor(at / width) + 0.5)) / height,
          ];
          const cosine =
            Math.sin(polar) * (Math.cos(turn) * normal[0] + Math.sin(turn) * normal[2]) + Math.cos(polar) * normal[1];
          sum += rgb[3 * at + 1] * Math.max(0, cosine) * Math.sin(polar);
        }
        return (sum * 2 * Math.PI) / (width * height);
      };
      const lit = whiteFacing(normalize([-1, 1, 1]));
      expect(lit).toBeGreaterThan(0.8);
      expect(lit).toBeLessThan(1.4);
      expect(whiteFacing(normalize([1, 1, 1]))).toBeLessThan(lit);
    },
  );

  test('is metered on the subject, whatever its brightness', () => {
    const picture = (level) =>
      [...Array(50).fill([level, level, level, 1]), ...Array(200).fill([0, 0, 0, 1]), [9, 9, 9, 0]].flat();
    expect(meterStops(picture(0.18))).toBeCloseTo(0);
    expect(meterStops(picture(0.18 * 1024))).toBeCloseTo(-10);
    expect(meterStops(picture(0))).toBe(0);
  });
});

test('the shadow fades only outside the model', async () => {
  const { fadeMargins, edges } = (await plan({ width: 400, height: 400, fill: 0.9 })).first;
  expect(fadeMargins.left).toBeGreaterThan(10);
  expect(fadeMargins.left).toBeLessThan(edges.left - 2);
  expect((await plan({ fill: 1.2 })).first.fadeMargins.left).toBe(0);
});

test('pictures are named by variant, frame and view, safely and never twice', async () => {
  const box = { variants: { '../up': [1, 0, 0], 'a b': [0, 1, 0] }, slide: [1, 0, 0] };
  const labels = (await plan({ variant: 'all', frames: '9-10', turntable: 2 }, box)).shots.map((shot) => shot.naming);
  const names = fileNames({ pattern: 'out/{variant}/{frame}-{view}.png' }, labels);
  expect([names.length, names[0], names[7]]).toEqual([8, 'out/.._up/0009-000.png', 'out/a b/0010-001.png']);
  expect(() => fileNames({ pattern: '{variant}-{view}.png' }, labels)).toThrow('Put {frame}');
  expect(() => fileNames({ pattern: '{view}.png' }, [{ view: 'a/b' }, { view: 'A:B' }])).toThrow('names that differ');
  await expect(plan({ variant: ['a b', 'red'] }, box)).rejects.toThrow('there is no variant "red"');
});
