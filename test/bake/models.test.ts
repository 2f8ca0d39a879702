// The models that a bake writes. Each passes Khronos's validator.
import { readFileSync, writeFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bake, inspect } from '../../src/api/index.ts';
import { openDevice } from '../../src/devices/open.ts';
import { launchSplitray, ONE_THREAD, reportIn } from '../support/command.ts';
import { box, folderWith, image, read } from '../support/gltf.ts';
import { Model, matte, pane, sphere, square } from '../support/render.ts';
import { floor, GREY, ovenOn, room } from './support.ts';

let device;
beforeAll(async () => {
  device = await openDevice({ device: 'cpu', threads: 1 });
});
afterAll(() => device?.dispose());
const oven = ovenOn(() => device);

/** With the bounds that the validator asks for. */
function bounded(model) {
  for (const accessor of model.json.accessors.filter(({ componentType }) => componentType === 5126)) {
    const { byteOffset, byteLength } = model.json.bufferViews[accessor.bufferView];
    const values = [
      ...new Float32Array(new Uint8Array(model.binary.subarray(byteOffset, byteOffset + byteLength)).buffer),
    ];
    const size = values.length / accessor.count;
    const lanes = Array.from({ length: size }, (_, lane) => values.filter((_, at) => at % size === lane));
    Object.assign(accessor, {
      min: lanes.map((lane) => Math.min(...lane)),
      max: lanes.map((lane) => Math.max(...lane)),
    });
  }
  return model;
}

async function texelsOf({ json, binary }, { index }) {
  const { byteOffset, byteLength } = json.bufferViews[json.images[json.textures[index].source].bufferView];
  return sharp(binary.subarray(byteOffset, byteOffset + byteLength))
    .ensureAlpha()
    .raw()
    .toBuffer();
}

const areaOf = async (scene, time = 0) => (await inspect({ scene, time })).area;

test('copies get their own space, and all else in the file stays', async () => {
  const model = new Model().put(
    box([1, 1, 1]),
    { ...GREY, name: 'paint', extras: { a: 1 } },
    { name: 'left' },
    { name: 'right', translation: [2, 0, 0] },
  );
  const [primitive] = model.json.meshes[0].primitives;
  primitive.targets = [{ POSITION: model.accessor('VEC3', box([1, 0, 0]).POSITION) }];
  primitive.extensions = {
    KHR_materials_variants: { mappings: [{ material: model.add('materials', { name: 'gold' }), variants: [0] }] },
  };
  model.animate(1, 'weights', [0, 1], [0, 1], 'LINEAR', 'grow');
  model.json.nodes[0].extensions = { KHR_made_up: { accessor: 0 } };
  model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'rich' }] } };
  const { json, output } = await oven.model(bounded(model), { bake: { map: 'irradiance' } });

  expect(json.nodes.map(({ mesh, ...rest }) => rest)).toEqual(model.json.nodes.map(({ mesh, ...rest }) => rest));
  expect(json).toMatchObject({ animations: model.json.animations, extensions: model.json.extensions });
  expect(json.accessors[0]).toEqual(model.json.accessors[0]);
  const lightMap = { extensions: { MOZ_lightmap: { index: 0, texCoord: 0, intensity: expect.closeTo(Math.PI, 0) } } };
  expect(json.materials).toMatchObject([
    { name: 'paint', extras: { a: 1 }, ...lightMap },
    { name: 'gold', ...lightMap },
  ]);
  expect(await areaOf(output, 1)).toBeCloseTo(16);
  await expect(oven.map(output, { width: 32, samples: 1, bake: { map: 'baseColor' } })).resolves.toBeDefined();
});

test('a usable UV set is kept, and the model that is not baked keeps its material', async () => {
  const model = floor();
  model.node({ mesh: 0, translation: [0, 2, 0] });
  const { json } = await oven.model(bounded(model), { bake: { map: 'occlusion', instance: 'floor' } });
  expect(json.accessors).toEqual(model.json.accessors);
  const worn = json.nodes.map(({ mesh }) => json.materials[json.meshes[mesh].primitives[0].material]);
  expect(worn).toEqual([{ ...GREY, occlusionTexture: { index: 0, texCoord: 0 } }, GREY]);
});

test('lit colour replaces the textures, keeps cut-outs, and leaves glass', async () => {
  const model = new Model();
  const cutOut = await model.paint(2, 1, [255, 0, 0, 255, 255, 0, 0, 0], { magFilter: 9728 });
  model
    .put(square(), matte(undefined, { alphaMode: 'MASK', alphaCutoff: 0.9 }, cutOut))
    .put(square(), pane(), { translation: [9, 0, 0] });
  const baked = await oven.model(bounded(model), { toneMap: 'none', bake: {} });
  const { materials, images } = baked.json;
  expect(materials).toMatchObject([{ alphaMode: 'MASK', extensions: { KHR_materials_unlit: {} } }, pane()]);
  expect(images).toMatchObject([{ name: 'color' }]);
  const texels = await texelsOf(baked, materials[0].pbrMetallicRoughness.baseColorTexture);
  expect([...texels.subarray(0, 4), texels[4 * 31 + 3]]).toEqual([255, 0, 0, 255, 0]);
});

test('instanced copies become nodes, in several atlases', async () => {
  const model = new Model().put(box([1, 1, 1]), GREY);
  const attributes = { TRANSLATION: model.accessor('VEC3', [0, 0, 0, 3, 0, 0]) };
  model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
  const { json, output } = await oven.model(bounded(model), { bake: { atlases: 2 } });
  expect(json.nodes).toMatchObject([{ children: [1, 2] }, { mesh: 0 }, { mesh: 1, translation: [3, 0, 0] }]);
  expect(json.images).toHaveLength(2);
  for (const { mesh } of (await read(output)).pose().instances) {
    expect(mesh.primitives[0].uvs[0].every((value) => value > 0 && value < 1)).toBe(true);
  }
});

test.each([KHRDracoMeshCompression, EXTMeshoptCompression])(
  'compressed model %# is baked, in part',
  async (extension) => {
    await MeshoptEncoder.ready;
    const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
    io.registerDependencies({
      'meshopt.encoder': MeshoptEncoder,
      'draco3d.encoder': await draco.createEncoderModule(),
    });
    const document = await io.readBinary(bounded(floor().put(sphere(8), GREY, { name: 'ball' })).glb());
    document.createExtension(extension).setRequired(true);
    const scene = oven.path('packed.glb');
    await io.write(scene, document);
    const { output } = await oven.model(scene, {
      width: 64,
      bake: { map: 'occlusion', instance: 'ball', unwrap: true },
    });
    expect(await areaOf(output)).toBeCloseTo(await areaOf(scene));
  },
);

test('a normal map comes with its tangents, and shades as the detail does', async () => {
  const model = new Model().put(square(), GREY, { name: 'tile' });
  model.put(square(1, [0.36, 0.48, 0.8]), GREY, { name: 'detail' });
  const { output } = await oven.model(bounded(model), { bake: { map: 'normal', from: 'detail', unwrap: true } });
  const again = await oven.map(output, { samples: 1, bake: { map: 'normal', instance: 'tile' } });
  expect(again.at(8, 8)).toEqual([0.68, 0.74, 0.9].map((value) => expect.closeTo(value, 1.7)));
});

test('an OBJ keeps its names and textures, with its light in its vertices', async () => {
  const folder = folderWith({
    'a.obj': 'mtllib a.mtl\no lid\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n',
    'a.mtl': 'newmtl wood\nKd 1 1 1\nmap_Kd a.png\n',
    'a.png': await image(1, 1, [200, 100, 50]).png().toBuffer(),
  });
  const objects = [{ scene: `${folder}/a.obj`, position: [5, 0, 0], scale: [-1, 2, 1] }];
  const fields = { objects, environment: { color: [0.5, 0.5, 0.5] }, bake: { map: 'irradiance', vertexColors: true } };
  const baked = await oven.model(`${folder}/a.obj`, fields);
  const [material] = baked.json.materials;
  expect(material).toMatchObject({ name: 'wood', extensions: { KHR_materials_unlit: {} } });
  expect([...(await texelsOf(baked, material.pbrMetallicRoughness.baseColorTexture))]).toEqual([200, 100, 50, 255]);
  expect((await read(baked.output)).pose().instances[1].mesh.primitives[0].colors[0]).toBeCloseTo(0.5);
  expect(await areaOf(baked.output)).toBeCloseTo(1.5);
});

test('a MaterialX graph becomes plain textures', async () => {
  const file = oven.path('ramp.mtlx');
  writeFileSync(
    file,
    `<materialx version="1.39">
      <ramplr name="ramp" type="float"><input name="valuel" type="float" value="0"/><input name="valuer" type="float" value="1"/></ramplr>
      <open_pbr_surface name="surface" type="surfaceshader">
        <input name="base_color" type="color3" value="1, 0, 0"/><input name="specular_roughness" type="float" nodename="ramp"/>
      </open_pbr_surface>
      <surfacematerial name="ramped" type="material"><input name="surfaceshader" type="surfaceshader" nodename="surface"/></surfacematerial>
    </materialx>`,
  );
  const baked = await oven.model(bounded(floor()), { materials: { '*': { file } }, bake: { map: 'occlusion' } });
  const [{ pbrMetallicRoughness: pbr, occlusionTexture }] = baked.json.materials;
  const finish = await texelsOf(baked, pbr.metallicRoughnessTexture);
  expect([finish[4 * 8 + 1], finish[4 * 24 + 1]]).toEqual([68, 195].map((value) => expect.closeTo(value, -1)));
  expect([...(await texelsOf(baked, pbr.baseColorTexture)).subarray(0, 3)]).toEqual([255, 0, 0]);
  expect(occlusionTexture).toBeDefined();
});

test('the model that is read is never written over', async () => {
  const scene = room().save();
  await expect(bake({ scene, width: 32 }, { output: scene, device: 'cpu', threads: 1 })).rejects.toThrow(
    'the job reads it',
  );
});

test('the command and a batch write the same model', async () => {
  const folder = folderWith({ 'room.glb': room().glb() });
  const flags = ['--size', '32', '--samples', '1', '--no-denoise', ...ONE_THREAD];
  const runs = [
    ['bake', 'room.glb', '-o', 'alone.glb', '--map', 'occlusion'],
    ['batch', 'room.glb', '-o', 'out/{name}.glb', '--bake', 'occlusion'],
  ];
  for (const args of runs) expect(await launchSplitray(folder, [...args, ...flags]).ended).toMatchObject({ status: 0 });
  expect(readFileSync(`${folder}/out/room.glb`).equals(readFileSync(`${folder}/alone.glb`))).toBe(true);
  expect(reportIn(`${folder}/out`)).toMatchObject([{ status: 'done', pictures: [{ flags: [] }] }]);
});
