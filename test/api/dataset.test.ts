import { readFileSync, writeFileSync } from 'node:fs';
import { decode } from 'fast-png';
import { BufferSource, EncodedPacketSink, Input, MP4 } from 'mediabunny';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { render } from '../../src/api/index.ts';
import { launchSplitray, ONE_THREAD, QUICK } from '../support/command.ts';
import { Gltf, QUAD } from '../support/gltf.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';
import { close } from '../support/scene-files.ts';

const path = scratchPaths();
const CPU = { device: 'cpu', threads: 1 };
const cube = await writeBox(path('cube.glb'));
const slider = await writeBox(path('slider.glb'), { slide: [1, 0.5, 0], emissive: [1, 0, 0] });
const json = (...names) => JSON.parse(readFileSync(path(...names), 'utf8'));

/** A unit is 4 pixels, and the origin is at (8, 6). */
const FRONT = {
  width: 16,
  height: 12,
  samples: 1,
  denoise: false,
  camera: { position: [0, 0, 9], target: [0, 0, 0], orthoHeight: 3 },
};

/** As COCO defines it. */
function maskOf({ size: [height, width], counts }) {
  const columns = counts.flatMap((count, at) => Array(count).fill(at % 2));
  expect(columns).toHaveLength(width * height);
  return columns.map((_, pixel) => columns[(pixel % width) * height + Math.floor(pixel / width)]);
}

describe('labels', () => {
  const objects = [
    { scene: cube, name: 'behind', scale: [2, 1, 1], position: [0, 0.5, 0] },
    { scene: cube, name: 'before', scale: [3, 3, 0.5], rotation: [0, 90, 0], position: [0.75, 0, 3] },
    { scene: slider, position: [50, 0, 0] },
  ];

  test('give each object its boxes, pose, visible share and mask', async () => {
    await render({ ...FRONT, objects, labels: true, passes: ['objectId'] }, { output: path('one.{pass}.pfm'), ...CPU });
    const { picture, labels } = json('one.labels.json');
    expect(picture).toBe('one.color.pfm');
    expect(labels).toMatchObject([
      { id: 1, name: 'behind', category: 'cube', area: 24, box: [4, 2, 6, 4], visibleShare: 0.75, scale: [2, 1, 1] },
      { id: 2, name: 'before', area: 24, box: [10, 0, 2, 12], visibleShare: 1 },
      { id: 3, category: 'slider', area: 0, visibleShare: 0 },
    ]);
    expect(labels[1].pose).toEqual(
      [
        [0, 0, 1, 0.75],
        [0, 1, 0, 0],
        [-1, 0, 0, 3],
        [0, 0, 0, 1],
      ].map((row) => close(row)),
    );
    expect(labels[0].cameraPose.map((row) => row[3])).toEqual(close([0, -0.5, 9, 1]));
    expect(labels[1].box3d).toMatchObject({ center: close([0.75, 0, 3]), size: close([3, 3, 0.5]) });
    expect(labels[0].box3d.pixels[7]).toEqual(close([12, 2]));

    const ids = readPfm(path('one.objectId.pfm'));
    const shown = Array.from({ length: 16 * 12 }, (_, pixel) => ids.at(pixel % 16, Math.floor(pixel / 16))[0]);
    const mask = decode(readFileSync(path('one.mask.png')));
    expect([mask.depth, mask.channels, [...mask.data]]).toEqual([16, 1, shown]);
    const { images, annotations, categories } = json('coco.json');
    expect([images, categories.map(({ name }) => name)]).toEqual([
      [{ id: 1, file_name: picture, width: 16, height: 12 }],
      ['cube', 'slider'],
    ]);
    expect(annotations.map(({ segmentation }) => maskOf(segmentation))).toEqual(
      [1, 2].map((id) => shown.map((seen) => Number(seen === id))),
    );
  });

  test('by category take the topmost nodes, and refuse a name that matches nothing', async () => {
    const job = { ...FRONT, objects, labels: { wall: 'be*', part: '/before/*' } };
    await render(job, { output: path('two.png'), coco: path('two.json'), ...CPU });
    const labels = json('two.labels.json').labels.map(({ path, category, area }) => `${category} ${path} ${area}`);
    expect(labels).toEqual(['wall /behind 24', 'wall /before 0', 'part /before/node 0 24']);
    await expect(render({ ...job, labels: { a: 'behnid' } }, { output: path('no.png'), ...CPU })).rejects.toThrow(
      /labels.a: .*"behind"/,
    );
  });

  test("do not replace a COCO file of the user's", async () => {
    writeFileSync(path('mine.json'), '{"images": []}');
    await expect(
      render({ ...FRONT, scene: cube, labels: true }, { output: path('no.png'), coco: path('mine.json'), ...CPU }),
    ).rejects.toThrow('mine.json');
    expect(json('mine.json')).toEqual({ images: [] });
  });

  test('of a batch make one COCO file', async () => {
    const flags = ['--labels', 'true', '--turntable', '2', ...QUICK, ...ONE_THREAD];
    const { status } = await launchSplitray(path(), ['batch', cube, slider, '-o', 'set', ...flags]).ended;
    const { images, annotations, categories } = json('set', 'coco.json');
    expect([status, categories.map(({ name }) => name)]).toEqual([0, ['cube', 'slider']]);
    expect(images.map((image) => image.file_name)).toEqual([
      'cube/000.png',
      'cube/001.png',
      'slider/000.png',
      'slider/001.png',
    ]);
    expect(annotations.map((each) => [each.image_id, each.category_id])).toEqual([
      [1, 1],
      [2, 1],
      [3, 2],
      [4, 2],
    ]);
  });
});

describe('flow', () => {
  const flowOf = async (job, name) => {
    await render({ ...FRONT, ...job, passes: ['flow'] }, { output: path(`${name}-{frame}-{view}-{pass}.pfm`), ...CPU });
    return readPfm(path(`${name}-0000-000-flow.pfm`));
  };

  test('of a moving model is its way to the next frame, and the background stays', async () => {
    const flow = await flowOf({ scene: slider, frames: 2, fps: 2 }, 'moving');
    expect([flow.at(8, 6), flow.at(0, 0)]).toEqual([close([2, -1, 0]), [0, 0, 0]]);
  });

  test('follows each point of a morphing mesh', async () => {
    const gltf = new Gltf();
    const targets = [{ POSITION: gltf.accessor('VEC3', [0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0]) }];
    const node = gltf.node({ mesh: gltf.mesh(QUAD, { targets }) });
    const samplers = [{ input: gltf.accessor('SCALAR', [0, 1]), output: gltf.accessor('SCALAR', [0, 1]) }];
    gltf.add('animations', { samplers, channels: [{ sampler: 0, target: { node, path: 'weights' } }] });
    const uri = `data:application/octet-stream;base64,${gltf.binary.toString('base64')}`;
    writeFileSync(
      path('sheet.gltf'),
      JSON.stringify({ ...gltf.json, buffers: [{ uri, byteLength: gltf.binary.length }] }),
    );
    const flow = await flowOf({ scene: path('sheet.gltf'), fps: 1 }, 'morph');
    // Its width doubles, so each point goes as far again as it is from the left edge.
    expect([8, 9, 10, 11].map((x) => flow.at(x, 4)[0])).toEqual(close([0.5, 1.5, 2.5, 3.5]));
  });

  test('of several views leads to the next, for the environment too', async () => {
    const cameras = [0, 0.1].map((x) => ({ position: [x, 0, 4.5], target: [2 * x, 0, 0], fx: 20 }));
    const flow = await flowOf(
      { scene: cube, camera: { cx: 8.5, cy: 6.5 }, cameras, environment: { color: 'white' } },
      'views',
    );
    const turn = Math.atan(0.1 / 4.5);
    expect(flow.at(8, 6)).toEqual(close([-20 * Math.tan(turn + Math.atan(0.1 / 4)), 0, 0], 3));
    expect(flow.at(0, 6)[0]).toBeCloseTo(8 - 20 * Math.tan(turn + Math.atan(8 / 20)), 3);
  });
});

describe('random', () => {
  const random = {
    count: 3,
    light: { rotation: [0, 360], intensity: [0.5, 2] },
    materials: { '*': { roughness: [0.2, 0.4] } },
    instances: { cube: { move: [3, 0, 3], turn: 180, scale: [0.5, 1], tint: ['#f00', '#00f'] } },
  };
  const job = {
    objects: [{ scene: cube }, { scene: cube }],
    width: 8,
    height: 8,
    samples: 1,
    denoise: false,
    labels: true,
    random,
  };
  const run = async (name, more) => {
    await render({ ...job, ...more }, { output: path(`${name}{view}.png`), ...CPU });
    return ['000', '001', '002'].map((view) => json(`${name}${view}.labels.json`));
  };

  test('draws differ by view and by seed, are recorded, and are where the labels are', async () => {
    const [views, again, other] = [await run('a'), await run('b'), await run('c', { seed: 1 })];
    expect(again.map((view) => view.random)).toEqual(views.map((view) => view.random));
    expect(new Set([...views, ...other].map((view) => view.random.light.rotation)).size).toBe(6);
    for (const { random: drawn, labels } of views) {
      expect(drawn.light.intensity).toBeLessThanOrEqual(2);
      for (const [at, { move, scale, turn, tint }] of drawn.instances.entries()) {
        const { box3d, pose } = labels[at];
        expect(box3d).toMatchObject({
          center: close([move[0], scale / 2 - 0.5, move[2]]),
          size: close([scale, scale, scale]),
        });
        expect(Math.atan2(pose[0][2], pose[0][0])).toBeCloseTo((turn[1] * Math.PI) / 180);
        expect([
          [1, 0, 0],
          [0, 0, 1],
        ]).toContainEqual(tint);
      }
      const [a, b] = drawn.instances;
      expect(Math.hypot(a.move[0] - b.move[0], a.move[2] - b.move[2])).toBeGreaterThan((a.scale + b.scale) / 2);
    }
  });

  test('the light in the picture is the one that was drawn', async () => {
    const lit = { ...FRONT, scene: cube, environment: { color: 'white' }, random: { light: { intensity: [1, 9] } } };
    await render(lit, { output: path('lit.pfm'), ...CPU });
    expect(readPfm(path('lit.pfm')).at(0, 0)[0]).toBeCloseTo(json('lit.labels.json').random.light.intensity, 4);
  });
});

describe('clips', () => {
  const job = { ...FRONT, width: 33, height: 24, scene: slider, frames: 5, fps: 12.5, background: '#36c' };

  test('an MP4 has every frame, at the rate, and names its colours', async () => {
    const { pictures } = await render(job, { output: path('clip.mp4'), ...CPU });
    expect(pictures).toHaveLength(5);
    const input = new Input({ source: new BufferSource(readFileSync(path('clip.mp4'))), formats: [MP4] });
    const track = await input.getPrimaryVideoTrack();
    const times = [];
    for await (const { timestamp } of new EncodedPacketSink(track).packets()) times.push(timestamp);
    expect(times).toEqual(close([0, 0.08, 0.16, 0.24, 0.32], 3));
    expect([track.codedWidth, await track.getColorSpace()]).toMatchObject([34, { matrix: 'bt709' }]);
  });

  test.each(['gif', 'webp'])('a %s for each variant', async (format) => {
    const variants = { a: {}, b: { materials: { '*': { emissive: [0, 1, 0] } } } };
    await render({ ...job, variants, toneMap: 'none' }, { output: path(`{variant}.${format}`), ...CPU });
    expect(await sharp(path(`a.${format}`)).metadata()).toMatchObject({
      pages: 5,
      delay: [80, 80, 80, 80, 80],
      loop: 0,
    });
    const last = await sharp(path(`b.${format}`), { page: 4 })
      .removeAlpha()
      .raw()
      .toBuffer();
    const [red, green] = last.subarray(3 * (11 * 33 + 19));
    expect(green - red).toBeGreaterThan(150);
  });

  test.each([
    [{ turntable: 2, camera: undefined }, {}, 'frames or views'],
    [{ labels: true }, {}, 'cannot hold passes or labels'],
    [{}, { checkpoint: path('c') }, 'cannot go on from a checkpoint'],
    [{ variants: { a: {}, b: {} } }, {}, 'Put {variant}'],
    [{}, { limits: { picturePixels: 1000 } }, 'past the limit'],
  ])('%j %j is refused', (fields, options, message) =>
    expect(render({ ...job, ...fields }, { output: path('no.gif'), ...options, ...CPU })).rejects.toThrow(message),
  );
});
