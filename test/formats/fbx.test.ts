import { describe, expect, test } from 'vitest';
import { curve, doubles, FBX, integers, OLD_FBX, object, PNG, triangle } from '../support/authored-files.ts';
import { fbxBinary, fbxScene, fbxText, layer } from '../support/fbx.ts';
import { close, cornersOf, readFiles } from '../support/scene-files.ts';

const read = (entries, options = {}) => readFiles({ 'a.fbx': fbxBinary(entries), 'skin.png': PNG }, options);
const corners = (...points) => points.map((point) => close(point));

describe.each([
  ['text', fbxText],
  ['32-bit binary', (entries) => fbxBinary(entries, 7400)],
  ['64-bit binary', fbxBinary],
])('%s', (_, write) => {
  test('a skin and in-between shapes follow their curves', async () => {
    const { model, warnings } = await readFiles({ 'a.fbx': write(FBX) });
    expect(warnings).toEqual([]);
    expect(model.durationSeconds()).toBe(2);
    expect(cornersOf(model.pose())).toEqual(corners([1, 0, 0], [0, 1, 0], [0, 0, 1]));
    expect(cornersOf(model.pose({ time: 0.5 }))).toEqual(corners([1, 0.5, 0], [0, 3, 0], [0, 0, 1]));
    expect(cornersOf(model.pose({ time: 1.5 }))).toEqual(corners([1, 1.5, 0], [0, 6, 0], [0, 0, 1]));
  });

  test('an embedded texture replaces the colour, and lends its alpha', async () => {
    const {
      materials: [material],
      primitives: [{ uvs, colors }],
    } = await readFiles({ 'a.fbx': write(FBX) });
    expect(material).toMatchObject({ baseColor: [0.5, 0.5, 0.5], alphaMode: 'blend', roughness: 0.5, metallic: 0 });
    const { image, ...placement } = material.textures.baseColor;
    expect([...(await image.decode())]).toEqual([255, 0, 0, 255, 0, 0, 255, 0]);
    expect(placement).toMatchObject({ uvTransform: close([2, 0, 0.5, 0, 3, -2]), wrapU: 'repeat', wrapV: 'clamp' });
    expect([...uvs[0]]).toEqual([1, 0.75, 0, 1, 0, 0]);
    expect(colors).toBeUndefined();
  });

  test('version 6 has its mesh, shapes, textures and take', async () => {
    const { model, scene, materials } = await readFiles({ 'a.fbx': write(OLD_FBX), 'skin.png': PNG });
    expect([model.animations, scene.camera, materials[0].textures.baseColor?.image.width]).toEqual([
      ['walk'],
      undefined,
      2,
    ]);
    expect(cornersOf(model.pose({ time: 0.5 }))[1]).toEqual(close([0.3125, 1, 0]));
    expect(cornersOf(model.pose({ time: 1 }))[1]).toEqual(close([1, 2, 0]));
  });
});

test('a camera looks at its target, and a spot shines down', async () => {
  const { camera, lamps } = (await read(FBX)).scene;
  expect(camera).toMatchObject({ aspectRatio: 2, projection: { fovYRadians: expect.closeTo(2 * Math.atan(0.5)) } });
  expect(camera?.worldFromCamera).toEqual(close([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 9, 1]));
  expect(lamps).toMatchObject([
    {
      directionWorld: close([0, -1, 0]),
      intensityCandela: expect.closeTo(2 * Math.PI),
      outerConeRadians: expect.closeTo(Math.PI / 6),
    },
  ]);
});

const stretched = { 'Lcl Scaling': [2, 1, 1] };
const turned = { 'Lcl Rotation': [0, 0, 90], 'Lcl Translation': [1, 0, 0] };
test.each([
  ['XYZ order', {}, { 'Lcl Rotation': [90, 0, 90] }, [0, 1, 0]],
  ['ZYX order', {}, { 'Lcl Rotation': [90, 0, 90], RotationOrder: 5 }, [0, 0, 1]],
  ['pre-rotation', {}, { 'Lcl Rotation': [0, 0, 90], PreRotation: [90, 0, 0] }, [0, 0, 1]],
  ['inactive pre-rotation', {}, { 'Lcl Rotation': [0, 0, 90], PreRotation: [90, 0, 0], RotationActive: 0 }, [0, 1, 0]],
  ['post-rotation', {}, { PostRotation: [0, 0, 90] }, [0, -1, 0]],
  [
    'rotation pivot',
    {},
    { 'Lcl Rotation': [0, 0, 90], RotationPivot: [2, 0, 0], RotationOffset: [0, 0, 3] },
    [2, -1, 3],
  ],
  ['scaling pivot', {}, { ...stretched, ScalingPivot: [3, 0, 0], ScalingOffset: [0, 1, 0] }, [-1, 1, 0]],
  [
    'geometric transform',
    { GeometricTranslation: [9, 9, 9] },
    { ...turned, GeometricTranslation: [1, 0, 0] },
    [1, 2, 0],
  ],
  ['inherit RrSs', stretched, { ...turned, InheritType: 0 }, [2, 2, 0]],
  ['inherit RSrs', stretched, { ...turned, InheritType: 1 }, [2, 1, 0]],
  ['inherit Rrs', stretched, { 'Lcl Translation': [1, 0, 0], InheritType: 2 }, [3, 0, 0]],
])('%s', async (_, parent, own, expected) => {
  const { scene } = await read(
    fbxScene(
      [triangle(1), object('Model', 2, 'Mesh', own), object('Model', 3, 'Null', parent)],
      [
        [1, 2],
        [2, 3],
      ],
    ),
  );
  expect(cornersOf(scene)[0]).toEqual(close(expected));
});

test('inches with Z up arrive as metres with Y up', async () => {
  const settings = { UnitScaleFactor: 2.54, UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 };
  const { scene } = await read(fbxScene([triangle(1), object('Model', 2, 'Mesh')], [[1, 2]], settings));
  expect(cornersOf(scene)).toEqual(corners([0.0254, 0, 0], [0, 0, -0.0254], [0, 0.0254, 0]));
});

test('ids past 2^53 stay apart, and instances share a mesh unless their materials differ', async () => {
  const [a, b, c] = [1n, 2n, 3n].map((id) => 2n ** 60n + id);
  const entries = fbxScene(
    [triangle(1), ...[a, b, c].map((id) => object('Model', id, 'Mesh')), object('Material', 2, '')],
    [
      [1, a],
      [1, b],
      [1, c],
      [2, c],
    ],
  );
  for (const file of [fbxText(entries), fbxBinary(entries)]) {
    const [first, second, third] = (await readFiles({ 'a.fbx': file })).scene.instances.map(({ mesh }) => mesh);
    expect([first === second, first === third]).toEqual([true, false]);
  }
});

test('a concave quad is cut inside itself, and polygons go to their own materials', async () => {
  const mesh = object(
    'Geometry',
    1,
    'Mesh',
    {},
    ['Vertices', [doubles(0, 0, 0, 1, 1, 0, 2, 0, 0, 1, 3, 0)]],
    ['PolygonVertexIndex', [integers(0, 1, 2, ~3, 0, 2, ~1)]],
    layer('Material', 'ByPolygon', ['Materials', [integers(1, 0)]]),
  );
  const { scene, materials } = await read(
    fbxScene(
      [mesh, object('Model', 2, 'Mesh'), object('Material', 3, ''), object('Material', 4, '')],
      [
        [1, 2],
        [3, 2],
        [4, 2],
      ],
    ),
  );
  expect(materials.map(({ name }) => name)).toEqual(['Material4', 'Material3']);
  expect(
    cornersOf(scene)
      .slice(0, 6)
      .filter(([x]) => x === 1),
  ).toHaveLength(4);
});

test('cubic keys keep their slopes, and a layer adds its share', async () => {
  const objects = [
    triangle(1),
    object('Model', 2, 'Mesh'),
    object('AnimationStack', 3, ''),
    object('AnimationLayer', 4, ''),
    object('AnimationLayer', 5, '', { Weight: 50 }),
    object('AnimationCurveNode', 6, ''),
    object('AnimationCurveNode', 7, ''),
    curve(8, 0, 0, 0x408, [4, -4, 0, 0]),
    curve(9, 10, 0, 2),
  ];
  const { model } = await read(
    fbxScene(objects, [
      [1, 2],
      [4, 3],
      [5, 3],
      [6, 4],
      [7, 5],
      [6, 2, 'Lcl Translation'],
      [7, 2, 'Lcl Translation'],
      [8, 6, 'd|Y'],
      [9, 7, 'd|Y'],
    ]),
  );
  expect(cornersOf(model.pose({ time: 1 }))[0]).toEqual(close([1, 2 + 5, 0]));
});

test.each([
  [
    'Blender',
    { DiffuseColor: [1, 0, 0], Shininess: 49, ReflectionFactor: 1, SpecularFactor: 0.25 },
    'ShininessExponent',
  ],
  [
    'Maya',
    { 'Maya|base': 0.5, 'Maya|baseColor': [2, 0, 0], 'Maya|metalness': 1, 'Maya|specularRoughness': 0.3 },
    'Maya|specularRoughness',
  ],
  ['Stingray', { 'Maya|base_color': [1, 0, 0], 'Maya|metallic': 1, 'Maya|roughness': 0.3 }, 'Maya|TEX_roughness_map'],
  [
    'Max',
    {
      '3dsMax|Parameters|base_color': [1, 0, 0, 1],
      '3dsMax|Parameters|metalness': 1,
      '3dsMax|Parameters|roughness': 0.3,
    },
    '3dsMax|Parameters|roughness_map',
  ],
])("%s's red metal, and its roughness map", async (tool, values, property) => {
  const objects = [
    triangle(1),
    object('Model', 2, 'Mesh'),
    object('Material', 3, '', values),
    object('Texture', 4, '', {}, ['FileName', ['skin.png']]),
  ];
  const materialWith = async (...links) =>
    (await read(fbxScene(objects, [[1, 2], [3, 2], ...links], {}, tool))).materials[0];
  expect(await materialWith()).toMatchObject({
    baseColor: [1, 0, 0],
    metallic: 1,
    roughness: expect.closeTo(0.3),
    specular: 1,
    emissive: [0, 0, 0],
  });
  const { roughness, textures } = await materialWith([4, 3, property]);
  const [, green, blue] = await textures.metallicRoughness.image.decode();
  expect([roughness, green / blue]).toEqual(close([1, 1 / 3]));
});

test('what is skipped is named', async () => {
  const { warnings } = await read(
    fbxScene(
      [object('Geometry', 1, 'NurbsSurface'), object('Model', 2, 'NurbsSurface'), object('Constraint', 3, '')],
      [[1, 2]],
    ),
  );
  expect(warnings.join()).toMatch(/constraints are not applied.*NurbsSurface geometry is left out/);
});

test('cycles, huge counts, bombs and limits are refused with the cause', async () => {
  const cycle = fbxScene(
    [object('Model', 1, 'Null'), object('Model', 2, 'Null')],
    [
      [1, 2],
      [2, 1],
    ],
  );
  await expect(read(cycle)).rejects.toThrow('a.fbx: Model "Model1": its parents form a cycle');
  await expect(read(FBX, { limits: { triangles: 0 } })).rejects.toThrow('past the limit on triangles');
  await expect(read(FBX, { limits: { decompressedBytes: 99 } })).rejects.toThrow('past the limit on decompressed size');
  const huge = fbxBinary(FBX);
  huge.writeUInt32LE(4e9, huge.indexOf('UVd') + 3);
  await expect(readFiles({ 'a.fbx': huge })).rejects.toThrow(/UV at byte \d+: an array declares 4000000000 values/);
  await expect(readFiles({ 'a.fbx': fbxText(FBX).replace('*9', '*9e15') })).rejects.toThrow(
    /line \d+: an array declares/,
  );
  await expect(readFiles({ 'a.fbx': `; FBX\n${'A: {'.repeat(1e5)}` })).rejects.toThrow('nested too deeply');
  for (const whole of [fbxBinary(FBX), Buffer.from(fbxText(FBX))]) {
    for (let length = 40; length < whole.length - 30; length += 97) {
      await expect(readFiles({ 'a.fbx': whole.subarray(0, length) })).rejects.toThrow(/^a.fbx: .*cut short/);
    }
  }
});
