import { mkdirSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test, vi } from 'vitest';
import { createRenderer, inspect, readJob, render } from '../../src/api/index.ts';
import { checkJob } from '../../src/job/check.ts';
import { jobFiles } from '../../src/job/files.ts';
import { buildTrees } from '../../src/pack/bvh/trees.ts';
import { exactBounds } from '../../src/scene/measure.ts';
import { DISK } from '../../src/session/disk.ts';
import { shelfFor } from '../../src/session/prepare.ts';
import { Planner } from '../../src/stage/planner.ts';
import { launchSplitray } from '../support/command.ts';
import { box, folderWith, Gltf, QUAD } from '../support/gltf.ts';
import { readPfm, scratchPaths, writeBox } from '../support/models.ts';
import { close } from '../support/scene-files.ts';

vi.mock('../../src/pack/bvh/trees.ts', { spy: true });

const path = scratchPaths();
const png = (width, height, rgb) =>
  sharp(Buffer.from(rgb), { raw: { width, height, channels: 3 } })
    .png()
    .toBuffer();

async function save(name, gltf) {
  const uri = `data:application/octet-stream;base64,${gltf.binary.toString('base64')}`;
  writeFileSync(path(name), JSON.stringify({ ...gltf.json, buffers: [{ uri, byteLength: gltf.binary.length }] }));
  return path(name);
}

/** A table whose top is at y = 1, with a post on it, a lamp below the post, and a drawer that the file hides. */
const gltf = new Gltf();
const print = {
  index: gltf.texture(await png(2, 1, [200, 40, 40, 100, 20, 20])),
  extensions: { KHR_texture_transform: { scale: [2, 2] } },
};
const wood = gltf.add('materials', { name: 'wood', pbrMetallicRoughness: { metallicFactor: 0 } });
const cloth = gltf.add('materials', {
  name: 'cloth [1]',
  doubleSided: true,
  pbrMetallicRoughness: { baseColorTexture: print },
});
const cube = gltf.mesh(box([1, 1, 1]), { material: wood });
gltf.json.extensionsUsed = ['KHR_node_visibility', 'KHR_lights_punctual', 'KHR_texture_transform'];
gltf.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', name: 'bulb' }] } };
const children = [
  { name: 'drawer', mesh: cube, extensions: { KHR_node_visibility: { visible: false } } },
  { name: 'top', mesh: cube, translation: [0, 0.5, 0], scale: [4, 1, 2] },
  {
    name: 'post',
    mesh: cube,
    translation: [1.5, 2, 0],
    scale: [0.2, 2, 0.2],
    extensions: { KHR_lights_punctual: { light: 0 } },
  },
].map((node) => gltf.add('nodes', node));
gltf.node({ name: 'table', children });
gltf.node({ name: 'flag', mesh: gltf.mesh(QUAD, { material: cloth }), translation: [-2, 1, -1] });
const table = await save('table.gltf', gltf);
const crate = await writeBox(path('crate.glb'), { size: [1, 2, 4], center: [5, 5, 5] });
writeFileSync(path('logo.png'), await png(1, 1, [0, 0, 255]));

async function shotsOf(job) {
  const checked = checkJob(job);
  const plan = await new Planner(shelfFor(checked, DISK, { warn: expect.unreachable })).plan(checked);
  return plan.shots.map((shot) => ({ ...shot, ...shot.prepare() }));
}
const sceneOf = async (job) => (await shotsOf(job))[0].lit.scene;
const worn = ({ instances, materials }, name) =>
  materials[instances.find((instance) => instance.name === name).mesh.primitives[0].material];
const boxOfLast = async (job) => {
  const { min, max } = exactBounds((await sceneOf(job)).instances.slice(-1));
  return [...min, ...max];
};

describe('objects', () => {
  test('are scaled, then turned about X, Y and Z, then moved', async () => {
    const object = { scene: crate, scale: [1, 1, 2], rotation: [90, 90, 0], position: [1, 0, 0] };
    // (5, 5, 10) goes to (5, -10, 5), and then to (5, -10, -5).
    expect(await boxOfLast({ objects: [object] })).toEqual(close([5, -14, -5.5, 7, -6, -4.5]));
  });

  test.each([
    [2, [0.5, 1, 2]],
    [{ height: 4 }, [2, 4, 8]],
  ])('take the size %j', async (size, sides) => {
    const box = await boxOfLast({ objects: [{ scene: crate, size }] });
    expect(sides.map((_, axis) => box[axis + 3] - box[axis])).toEqual(close(sides));
  });

  test('stand on the surface under their foot, and not on a post beside it', async () => {
    const on = (more) => boxOfLast({ scene: table, objects: [{ scene: crate, size: 1, on: 'table', ...more }] });
    expect(await on({})).toEqual(close([-0.125, 1, -0.5, 0.125, 1.5, 0.5], 3));
    expect((await on({ position: [0.25, 0.5, -1.25] }))[1]).toBeCloseTo(3.5, 3);
    expect((await on({ on: 'floor', position: [9, 0, 0] }))[1]).toBeCloseTo(0, 3);
  });

  test('stand on each other', async () => {
    const objects = [
      { scene: crate, on: 'floor', name: 'low' },
      { scene: crate, on: 'low' },
    ];
    expect(await boxOfLast({ objects })).toEqual(close([4.5, 2, 3, 5.5, 4, 7], 2));
  });

  test('of one file share their meshes and materials, and each has its own ids and lamps', async () => {
    const objects = [0, 1, 2].map((x) => ({ scene: table, position: [10 * x, 0, 0] }));
    const { instances, materials, lamps } = await sceneOf({ scene: crate, objects });
    expect(instances.map(({ id }) => id)).toEqual([0, 1, 2, 3, 5, 6, 7, 9, 10, 11]);
    expect(new Set(instances.map(({ mesh }) => mesh)).size).toBe(3);
    expect(materials).toHaveLength(5);
    expect(worn({ instances, materials }, 'post').name).toBe('wood');
    expect(lamps.map(({ positionWorld: [x] }) => x)).toEqual([1.5, 11.5, 21.5]);
  });
});

describe('materials and instances', () => {
  test('later keys win, and a name with brackets is a name', async () => {
    const materials = {
      '*': { roughness: 0.5, baseColor: '#fff' },
      'w??d': { roughness: 0.25 },
      'cloth [1]': { replace: true },
    };
    const scene = await sceneOf({ scene: table, materials });
    expect(worn(scene, 'top')).toMatchObject({ roughness: 0.25, metallic: 0, baseColor: [1, 1, 1] });
    expect(worn(scene, 'flag')).toMatchObject({ name: 'cloth [1]', roughness: 1, doubleSided: true });
    expect(worn(scene, 'flag').textures).toEqual({});
  });

  test('a swapped texture keeps its transform, and a new normal map gets tangents', async () => {
    const textures = { baseColor: path('logo.png'), normal: { file: path('logo.png'), wrapU: 'clamp' } };
    const scene = await sceneOf({ scene: table, materials: { 'cloth*': { textures } } });
    const { baseColor, normal } = worn(scene, 'flag').textures;
    expect(baseColor).toMatchObject({ image: { width: 1 }, uvTransform: close([2, 0, 0, 0, 2, 0]) });
    expect(normal).toMatchObject({ image: baseColor.image, wrapU: 'clamp' });
    expect(scene.instances.at(-1).mesh.primitives[0].tangents).toHaveLength(16);
  });

  test('one instance changes alone, and keeps its arrays', async () => {
    const instances = { table: { material: { metallic: 1 } }, '/table/post': { material: { roughness: 0 } } };
    const scene = await sceneOf({ scene: table, instances });
    expect(worn(scene, 'top')).toMatchObject({ metallic: 1, roughness: 1 });
    expect(worn(scene, 'post')).toMatchObject({ metallic: 1, roughness: 0 });
    const [top, post] = scene.instances.map(({ mesh }) => mesh.primitives[0].positions);
    expect(top).toBe(post);
  });

  test('hiding a group takes its lamps, and moves no id', async () => {
    const shown = async (instances) => {
      const scene = await sceneOf({ scene: table, instances });
      return [...scene.instances.map(({ id, name }) => `${id} ${name}`), ...scene.lamps.map(({ name }) => name)];
    };
    expect(await shown({})).toEqual(['0 top', '1 post', '2 flag', 'bulb']);
    expect(await shown({ table: { visible: false } })).toEqual(['2 flag']);
    expect(await shown({ '*': { visible: false }, 'table/drawer': { visible: true } })).toEqual(['3 drawer']);
  });

  test("a tint is the mean colour, and keeps a texture's light and dark", async () => {
    const materials = { '*': { tint: [0.1, 0.3, 0.8], sheenColor: [1, 0, 0] } };
    const { baseColor, sheenColor, textures } = worn(await sceneOf({ scene: table, materials }), 'flag');
    const [light, green, blue, , dark] = await textures.baseColor.image.decode();
    const linear = (byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4;
    expect([green, blue]).toEqual([light, light]);
    expect(linear(light) / linear(dark)).toBeGreaterThan(4);
    expect(baseColor.map((value) => (value * (linear(light) + linear(dark))) / 2)).toEqual(close([0.1, 0.3, 0.8], 2));
    expect(sheenColor).toEqual(close([0.125, 0.375, 1]));
  });

  test('clay drops the print', async () => {
    const { metallic, textures } = worn(await sceneOf({ scene: table, look: 'clay' }), 'flag');
    expect([metallic, textures]).toEqual([0, {}]);
  });

  test.each([
    [
      { materials: { wod: {} } },
      /^materials: the scene has no material "wod" among its 3. The nearest is "wood", then/,
    ],
    [{ instances: { '/table/pots': {} } }, /^instances: .* no node "\/table\/pots".* The nearest is "\/table\/post"/],
    [{ variants: { a: {}, b: { instances: { 'x*': {} } } } }, /^variants.b.instances: the scene has no node "x\*"/],
    [{ variants: { red: {} }, variant: 'rde' }, /^variant: .* The nearest is "red"/],
    [{ objects: [{ scene: crate, on: 'tabel' }] }, /^objects\[0\].on: .* The nearest is "table"/],
    [{ objects: [{ scene: crate, size: 1, scale: 1 }] }, /^objects\[0\]: scale and size exclude each other/],
    [{ objects: [{ scene: 'gone.glb' }] }, /^objects\[0\].scene: gone.glb: /],
    [{ materials: { wood: { textures: { normal: 'gone.png' } } } }, /^materials.wood.textures.normal: gone.png: /],
    [{ materials: { wood: { colour: '#fff' } } }, /^materials.wood: there is no field "colour"/],
  ])('%j is refused', async (fields, message) => {
    await expect(shotsOf({ scene: table, ...fields })).rejects.toThrow(message);
  });
});

describe('variants', () => {
  test('share one frame', async () => {
    const variants = { bare: {}, laden: { objects: [{ scene: crate }] } };
    const [bare, laden] = await shotsOf({ scene: table, variants });
    expect([bare.naming.variant, bare.lit.scene.instances.length, laden.lit.scene.instances.length]).toEqual([
      'bare',
      3,
      4,
    ]);
    expect(bare.camera).toEqual(laden.camera);
    expect(bare.camera).not.toEqual((await shotsOf({ scene: table }))[0].camera);
  });

  test('of colour are rendered from one tree', async () => {
    const glow = (emissive) => ({ materials: { '*': { emissive, baseColor: 'black', specular: 0 } } });
    const job = {
      scene: crate,
      variants: { red: glow([1, 0, 0]), blue: glow([0, 0, 2]) },
      width: 4,
      height: 4,
      samples: 1,
    };
    vi.mocked(buildTrees).mockClear();
    await render({ ...job, fill: 4 }, { output: path('{variant}.pfm'), device: 'cpu', threads: 1 });
    expect([readPfm(path('red.pfm')).at(2, 2), readPfm(path('blue.pfm')).at(2, 2)]).toEqual([
      close([1, 0, 0]),
      close([0, 0, 2]),
    ]);
    expect(buildTrees).toHaveBeenCalledTimes(1);
  });
});

describe('presets', () => {
  const jobIn = (files) =>
    readJob(
      `${folderWith(Object.fromEntries(Object.entries(files).map(([name, job]) => [name, JSON.stringify(job)])))}/job.json`,
    );

  test('hold where the job gives nothing, with paths of their own', async () => {
    const job = await jobIn({
      'job.json': {
        extends: ['looks/a.json', 'b.json'],
        scene: 'm.glb',
        orbit: [1, 2],
        materials: { x: { metallic: 0 } },
      },
      'looks/a.json': {
        samples: 4,
        seed: 1,
        environment: { file: 'sky.hdr' },
        materials: { x: { roughness: 0 }, y: {} },
      },
      'b.json': { seed: 2, camera: { position: [1, 1, 1], fov: 20 } },
    });
    expect(job).toMatchObject({ samples: 4, seed: 2, orbit: [1, 2] });
    expect(job.camera).toEqual({ fov: 20 });
    expect(Object.entries(job.materials)).toEqual([
      ['y', {}],
      ['x', { roughness: 0, metallic: 0 }],
    ]);
    expect(jobFiles(job).map((file) => file.path)).toEqual([
      expect.stringMatching(/case-\w+.m.glb$/),
      expect.stringMatching(/looks.sky.hdr$/),
    ]);
  });

  test.each([
    [
      { 'job.json': { extends: 'a.json' }, 'a.json': { extends: 'job.json' } },
      /a.json: extends: .* circle: .*job.json > .*a.json > .*job.json/,
    ],
    [{ 'job.json': { extends: 'gone.json' } }, /job.json: extends: .*gone.json/],
    [{ 'job.json': { extends: 'a.json' }, 'a.json': { sample: 1 } }, /a.json: there is no field "sample"/],
    [{ 'job.json': { extends: 'a.json' }, 'a.json': {} }, /job.json: scene: it is missing/],
  ])('%j is refused', (files, message) => expect(jobIn(files)).rejects.toThrow(message));
});

describe('info', () => {
  test('measures what is visible, and lists what can be named', async () => {
    const found = await inspect({ objects: [{ scene: table, scale: 2 }] });
    expect(found).toMatchObject({ triangles: 26, instances: 3, bounds: { min: [-4, 0, -2], max: [4, 6, 2] } });
    expect(found.area).toBeCloseTo(4 * (28 + 1.68 + 1));
    expect(found.tree.map(({ path, objectIds }) => `${path} ${objectIds}`)).toEqual([
      '/table ',
      '/table/table ',
      '/table/table/drawer 4',
      '/table/table/top 1',
      '/table/table/post 2',
      '/table/flag 3',
    ]);
    expect(found.materials).toMatchObject([
      { name: 'wood', values: { metallic: 0 } },
      { textures: { baseColor: { width: 2 } } },
    ]);
  });

  test('prints for people, and keeps control characters from the terminal', async () => {
    mkdirSync(path('cli'));
    const objects = JSON.stringify([{ scene: crate, name: 'a\u001b[2J' }]);
    const { status, stdout } = await launchSplitray(path('cli'), ['info', table, '--objects', objects]).ended;
    expect([status, stdout.includes('\u001b')]).toEqual([0, false]);
    expect(stdout).toMatch(/38 triangles in 4 instances.*\n {4}post {2}\(12 triangles, "wood"\)/s);
  });
});

test("a renderer's edits, added models and a picture's own changes add up", async () => {
  const renderer = await createRenderer({ device: 'cpu', threads: 1 });
  await renderer.load(crate);
  await renderer.edit({ materials: { 0: { unlit: true, baseColor: [1, 0, 0] } } });
  const { tree, instances } = await renderer.add(crate, { name: 'second', position: [0, 0, 10] });
  expect([tree.map((node) => node.path), instances.length]).toEqual([['/node 0', '/second', '/second/node 0'], 2]);
  const view = {
    width: 1,
    height: 1,
    samples: 1,
    denoise: false,
    toneMap: 'none',
    camera: { position: [5, 5, 50], target: [5, 5, 0], fov: 0.1 },
  };
  const seen = async (second) => [...(await renderer.render({ ...view, instances: { second } })).pixels];
  expect(await seen({ material: { unlit: true, baseColor: '#00f' } })).toEqual([0, 0, 255, 255]);
  expect(await seen({ visible: false })).toEqual([255, 0, 0, 255]);
  expect((await renderer.pick(view, 0, 0)).instance).toBe(1);
  await renderer.dispose();
});

test("a renderer's limits hold for maps, and materials of other variants have their names and take edits", async () => {
  const renderer = await createRenderer({ device: 'cpu', threads: 1 });
  const model = new Gltf();
  const materials = ['plain', 'fancy'].map((name) => model.add('materials', { name }));
  model.json.extensionsUsed = ['KHR_materials_variants'];
  model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'other' }] } };
  const mappings = [{ material: materials[1], variants: [0] }];
  model.node({
    mesh: model.mesh(box([1, 1, 1]), { material: materials[0], extensions: { KHR_materials_variants: { mappings } } }),
  });
  const info = await renderer.load(await save('variants.gltf', model), { limits: { texturePixels: 3 } });
  expect(info.materials).toEqual(['plain', 'fancy', 'default']);
  await renderer.edit({ materials: { fancy: { unlit: true, baseColor: [0, 1, 0] } } });
  const view = { width: 1, height: 1, samples: 1, denoise: false, toneMap: 'none', fill: 9 };
  expect([...(await renderer.render({ ...view, variant: 'other' })).pixels]).toEqual([0, 255, 0, 255]);

  writeFileSync(
    path('sky.hdr'),
    Buffer.concat([Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n'), Buffer.alloc(16, 128)]),
  );
  await expect(renderer.loadEnvironment(path('sky.hdr'))).rejects.toThrow('past the limit on texture size');
  await expect(renderer.render({ ...view, environment: { file: path('sky.hdr') } })).rejects.toThrow('past the limit');
  await renderer.dispose();
});
