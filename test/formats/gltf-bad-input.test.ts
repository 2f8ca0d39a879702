import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { InputError } from '../../src/platform/errors.ts';
import { folderWith, Gltf, image, QUAD, read, TRIANGLE, worldCorners } from '../support/gltf.ts';

function triangle() {
  const gltf = new Gltf();
  gltf.node({ mesh: gltf.mesh({ POSITION: TRIANGLE, indices: [0, 1, 2] }) });
  return gltf;
}

async function refusal(path: string) {
  const error = await read(path)
    .then((model) => model.pose())
    .catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message.startsWith(`${path}: `)).toBe(true);
  return error.message;
}

test.each([
  ['a.glb', '', 'the file is empty'],
  ['a.glb', triangle().glb().subarray(0, 6), 'cut short'],
  ['a.glb', triangle().glb().subarray(0, -4), 'cut short'],
  ['a.glb', '<html></html>', 'not a glTF file'],
  ['a.glb', 'version https://git-lfs.github.com/spec/v1\n', 'Git LFS pointer'],
  ['a.gltf', triangle().text().slice(0, 50), 'JSON is damaged or cut short'],
  ['a.gltf', '{"name": "package"}', 'not a glTF file'],
  ['a.gltf', '{"asset": {"version": "1.0"}}', 'glTF 1.0, not glTF 2'],
  ['a.gltf', triangle().text('gone.bin'), '/buffers/0: gone.bin: there is no such file'],
  ['a.gltf', triangle().text('short.bin'), 'short.bin is cut short: it has 3 bytes'],
  ['a.blend', 'anything', 'not a kind of scene'],
])('%s is refused (case %#)', async (name, content, message) => {
  expect(await refusal(join(folderWith({ [name]: content, 'short.bin': 'abc' }), name))).toContain(message);
});

test('a missing file and a folder are refused', async () => {
  const folder = folderWith({ 'folder.glb/inside': '' });
  expect(await refusal(join(folder, 'none.glb'))).toContain('no such file');
  expect(await refusal(join(folder, 'folder.glb'))).toContain('it is a folder');
});

test('the case of the extension, a byte order mark and a misnamed GLB do not matter', async () => {
  const files = { 'A.GLB': triangle().glb(), 'b.gltf': `\ufeff${triangle().text()}`, 'c.gltf': triangle().glb() };
  const folder = folderWith(files);
  for (const name of Object.keys(files))
    expect(worldCorners((await read(join(folder, name))).pose())).toEqual(TRIANGLE);
});

const faults: Record<string, (gltf: Gltf) => unknown> = {
  '/nodes/1/mesh: index 7 is out of range for 1 meshes': (gltf) => gltf.node({ mesh: 7 }),
  '/meshes/1/primitives/0/material: index -1 is out of range for 0 materials': (gltf) =>
    gltf.mesh(QUAD, { material: -1 }),
  '/materials/0/normalTexture/index: index 2 is out of range': (gltf) => gltf.wear({ normalTexture: { index: 2 } }),
  '/meshes/1/primitives/0/indices: index 3 is out of range for 3 vertices': (gltf) =>
    gltf.node({ mesh: gltf.mesh({ POSITION: TRIANGLE, indices: [0, 1, 3] }) }),
  'NORMAL: it has 1 values for 4 vertices': (gltf) => gltf.wear({}, { ...QUAD, NORMAL: [0, 0, 1] }),
  '/accessors/2: its 9 elements need 108 bytes': (gltf) => gltf.accessor('VEC3', TRIANGLE, { count: 9 }),
  '/nodes/2: the node is its own ancestor': (gltf) => gltf.node({ children: [gltf.add('nodes', { children: [2] })] }),
  '/nodes/2/children: node 0 is already a child of node 1': (gltf) => [1, 2].map(() => gltf.node({ children: [0] })),
  '/nodes/1/translation: [0,null,0] should be 3 numbers': (gltf) => gltf.node({ translation: [0, NaN, 0] }),
  '/materials/0/emissiveFactor: "red" should be 3 numbers': (gltf) => gltf.wear({ emissiveFactor: 'red' }),
  '/animations/0/channels/0: 3 numbers do not make 2 keyframes': (gltf) => gltf.animate(0, 'scale', [0, 1], [1, 1, 1]),
  'yfov of 45 is not between 0 and pi': (gltf) =>
    gltf.node({ camera: gltf.add('cameras', { type: 'perspective', perspective: { yfov: 45, znear: 1 } }) }),
  '/meshes/0/primitives: {} should be a list': (gltf) => Object.assign(gltf.json.meshes[0], { primitives: {} }),
  '/meshes/0/primitives/1: null should be an object': (gltf) => gltf.json.meshes[0].primitives.push(null),
  '/meshes/1/primitives/0/targets: "%" should be a list': (gltf) => gltf.mesh(QUAD, { targets: '%' }),
  '/meshes/1/primitives/0/mode: "4" should be one of 0, 1': (gltf) => gltf.mesh(QUAD, { mode: '4' }),
  'KHR_draco_mesh_compression: "0" should be an object': (gltf) =>
    gltf.mesh(QUAD, { extensions: { KHR_draco_mesh_compression: '0' } }),
  'KHR_materials_variants/mappings: 1.5 should be a list': (gltf) =>
    gltf.mesh(QUAD, { extensions: { KHR_materials_variants: { mappings: 1.5 } } }),
  'EXT_meshopt_compression/mode: "A" should be one of "ATTRIBUTES"': (gltf) =>
    gltf.view(new Uint8Array(4), { extensions: { EXT_meshopt_compression: { mode: 'A' } } }),
  'EXT_meshopt_compression/count: -1 should be a whole number': (gltf) =>
    gltf.view(new Uint8Array(4), { extensions: { EXT_meshopt_compression: { mode: 'INDICES', count: -1 } } }),
  '/accessors/0: its 3 elements need 36 bytes, but buffer view 0 has 24': (gltf) => {
    const EXT_meshopt_compression = { buffer: 0, byteLength: 36, mode: 'ATTRIBUTES', count: 2, byteStride: 12 };
    gltf.json.bufferViews[0].extensions = { EXT_meshopt_compression };
  },
  '/accessors/2: __proto__ is not a component type': (gltf) =>
    gltf.accessor('VEC3', TRIANGLE, { componentType: '__proto__' }),
  '/accessors/2/sparse/values: it is missing': (gltf) => gltf.accessor('VEC3', TRIANGLE, { sparse: { indices: {} } }),
  '/animations/0/channels/0/target: it is missing': (gltf) => gltf.add('animations', { channels: [{ sampler: 0 }] }),
  '/cameras/0/type: it is missing': (gltf) => gltf.add('cameras', { perspective: { yfov: 1 } }),
  '/cameras/0/perspective: it is missing': (gltf) => gltf.add('cameras', { type: 'perspective' }),
  '/extensionsRequired: "ACME_hair" should be a list': (gltf) =>
    Object.assign(gltf.json, { extensionsRequired: 'ACME_hair' }),
  'the file requires ACME_hair': (gltf) => Object.assign(gltf.json, { extensionsRequired: ['ACME_hair'] }),
};

test.each(Object.keys(faults))('%s', async (message) => {
  const gltf = triangle();
  faults[message](gltf);
  expect(await refusal(gltf.save())).toContain(message);
});

test('an unknown optional extension gives one warning, and metadata gives none', async () => {
  const gltf = triangle();
  gltf.json.extensionsUsed = ['ACME_hair', 'KHR_xmp_json_ld'];
  gltf.add('materials', { extensions: { ACME_hair: { curlTexture: { index: gltf.texture('absent.png') } } } });
  const warn = vi.fn();
  expect(worldCorners((await gltf.read({ warn })).pose())).toEqual(TRIANGLE);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('ACME_hair')]]);
});

test('null stands for what is left out, and an empty list for an empty object', async () => {
  const gltf = triangle();
  const extensions = { KHR_materials_anisotropy: { anisotropyTexture: null }, KHR_materials_unlit: [] };
  gltf.json.meshes[0].primitives[0].material = gltf.add('materials', { pbrMetallicRoughness: [], extensions });
  Object.assign(gltf.json.meshes[0].primitives[0], { targets: null, extensions: { KHR_materials_variants: null } });
  Object.assign(gltf.json, { animations: null, extensionsUsed: null }).nodes[0].children = null;
  const scene = await gltf.pose();
  expect([worldCorners(scene), scene.materials[0].unlit]).toEqual([TRIANGLE, true]);
});

test.each([
  [{ alphaMode: 'blend' }, '/materials/0/alphaMode: "blend" is not one of "OPAQUE", "MASK", "BLEND"'],
  [{ normalTexture: 0 }, '/materials/0/normalTexture: 0 is not like {"index": 0}'],
])('%j is passed over with a warning', async (material, message) => {
  const warn = vi.fn();
  const { materials } = (await new Gltf().wear(material).read({ warn })).pose();
  expect([materials[0].alphaMode, materials[0].textures]).toEqual(['opaque', {}]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining(message)]]);
});

test('light that 32-bit floats cannot hold is capped', async () => {
  const gltf = new Gltf().wear({ emissiveFactor: [1e300, 1, 0] });
  gltf.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: 1e39 }] } };
  gltf.node({ extensions: { KHR_lights_punctual: { light: 0 } } });
  const { materials, lamps } = await gltf.pose();
  expect([materials[0].emissive, lamps[0].intensityCandela]).toEqual([[1e18, 1, 0], 1e18]);
});

test('whatever one value of a file becomes, it is refused or gives a finite scene', async () => {
  const gltf = new Gltf();
  const index = gltf.texture(await image(1, 1, [1, 2, 3]).png().toBuffer(), {
    sampler: gltf.add('samplers', { wrapS: 33071 }),
  });
  const KHR_texture_transform = { offset: [0, 1], rotation: 1, scale: [2, 2], texCoord: 0 };
  const material = {
    normalTexture: { index, texCoord: 0, scale: 1, extensions: { KHR_texture_transform } },
    extensions: {
      KHR_materials_specular: { specularFactor: 1 },
      KHR_materials_volume: { thicknessFactor: 1 },
      KHR_materials_pbrSpecularGlossiness: { specularFactor: [1, 1, 1] },
    },
  };
  gltf.wear(material, { ...QUAD, JOINTS_0: new Uint8Array(16), WEIGHTS_0: Array(16).fill(0.25) });
  gltf.json.meshes[0].primitives[0].targets = [{ POSITION: 0 }];
  gltf.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'spot', range: 1, spot: { outerConeAngle: 1 } }] } };
  const camera = gltf.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 1, aspectRatio: 1 } });
  const joint = gltf.node({
    name: 'joint',
    camera,
    scale: [1, 1, 1],
    extensions: { KHR_lights_punctual: { light: 0 } },
  });
  Object.assign(gltf.json.nodes[0], { weights: [1], skin: gltf.add('skins', { joints: [joint] }) });
  gltf.animate(joint, 'translation', [0, 1], [0, 0, 0, 1, 1, 1]);

  const placesIn = (owner: object): [object, string][] =>
    Object.entries(owner).flatMap(([key, value]) => [
      [owner, key],
      ...(typeof value === 'object' ? placesIn(value) : []),
    ]);
  const unsound: string[] = [];
  const check = async ([owner, key]: [object, string], value: unknown) => {
    const original = owner[key];
    owner[key] = value;
    const path = gltf.save();
    owner[key] = original;
    const outcome = await read(path, { warn: () => {} })
      .then((model) => model.pose({ time: 0.5 }))
      .catch((error) => error);
    if (outcome instanceof InputError) return;
    const change = `${key} = ${JSON.stringify(value)}`;
    expect.soft(outcome, change).not.toBeInstanceOf(Error);
    JSON.stringify(outcome, (name, item) => {
      const isSound = typeof item === 'string' ? item !== 'x' || name === 'name' : item !== null && !Number.isNaN(item);
      if (!isSound) unsound.push(`${change} makes ${name} ${item}`);
      return item;
    });
  };
  for (const place of placesIn(gltf.json)) {
    for (const value of [undefined, null, -1, 0.5, 99, 'x', []]) await check(place, value);
  }
  expect(unsound).toEqual([]);
});
