import { expect, test } from 'vitest';
import { cross, length, subtract, vectorAt } from '../../src/scene/matrix.ts';
import { image, rounded } from '../support/gltf.ts';
import { iesText } from '../support/ies.ts';
import { close, cornersOf } from '../support/scene-files.ts';
import { fixture, layer, moved, originsOf, readUsd, squares } from './usd-support.ts';

const atCorners = (values, size, { indices }) =>
  [...indices].map((at) => rounded(values.subarray(size * at, size * at + size)));
const extentOf = (scene) =>
  [0, 1, 2].map((axis) => cornersOf(scene).reduce((most, corner) => Math.max(most, corner[axis]), -Infinity));
function areaOf(scene) {
  const c = cornersOf(scene);
  return c.reduce(
    (sum, a, at) => (at % 3 ? sum : sum + length(cross(subtract(c[at + 1], a), subtract(c[at + 2], a))) / 2),
    0,
  );
}
const bound = 'rel material:binding = </Look>';
const look = (inputs, shaders = '', name = 'Look') => `def Material "${name}" {
  token outputs:surface.connect = <S.outputs:surface>
  def Shader "S" { uniform token info:id = "UsdPreviewSurface"\n${inputs} }
  ${shaders}
}`;
const texture = (file, inputs = '') =>
  `def Shader "T" { uniform token info:id = "UsdUVTexture"\nasset inputs:file = @${file}@\n${inputs} }`;
const ST = 'texCoord2f[] primvars:st = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)] (interpolation = "vertex")';

test('centimetres are the default, and Z up becomes Y up', async () => {
  const { scene } = await readUsd({ 'a.usda': `#usda 1.0\n(upAxis = "Z")\ndef Cube "A" { ${moved(100, 200, 300)} }` });
  expect(originsOf(scene)).toEqual([close([1, 3, -2])]);
});

test('transform operations apply from the last, with pivots, orders and resets', async () => {
  const { scene } = await readUsd(`def Xform "A" {
    double3 xformOp:translate:p = (0, 1, 0)
    float3 xformOp:rotateZXY = (90, 0, 90)
    uniform token[] xformOpOrder = ["xformOp:translate:p", "xformOp:rotateZXY", "!invert!xformOp:translate:p"]
    def Cube "B" { ${moved(1, 1, 0)} }
    def Cube "C" { ${moved(5).replace('["', '["!resetXformStack!", "')} }
  }`);
  expect(originsOf(scene)).toEqual([close([0, 1, 1]), close([5, 0, 0])]);
});

test.each([
  ['uniform', '[0.1, 0.2]', [0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2]],
  ['vertex', '[0, 0.1, 0.2, 0.3, 0.4, 0.5]', [0, 0.1, 0.4, 0, 0.4, 0.3, 0.1, 0.2, 0.5, 0.1, 0.5, 0.4]],
  ['varying', '[0, 0.1, 0.2, 0.3, 0.4, 0.5]', [0, 0.1, 0.4, 0, 0.4, 0.3, 0.1, 0.2, 0.5, 0.1, 0.5, 0.4]],
  ['faceVarying', '[0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]', [0, 0.1, 0.2, 0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.4, 0.6, 0.7]],
])('a %s primvar reaches its corners, with or without indices', async (interpolation, values, expected) => {
  const list = JSON.parse(values);
  const primvar = (own) => `float[] primvars:displayOpacity = [${own}] (interpolation = "${interpolation}")\n`;
  const indexed = `${primvar(list.toReversed())} int[] primvars:displayOpacity:indices = [${[...list.keys()].reverse()}]`;
  for (const text of [primvar(list), indexed]) {
    const {
      primitives: [primitive],
      materials,
    } = await readUsd(squares(text));
    expect(atCorners(primitive.colors, 4, primitive).map((rgba) => rgba[3])).toEqual(expected);
    expect(materials[0].alphaMode).toBe('blend');
  }
});

test('holes, orientation, subsets, inherited colours, purposes and points that are not finite', async () => {
  const holed = await readUsd(squares('int[] holeIndices = [0]\nuniform token orientation = "leftHanded"'));
  expect([...holed.primitives[0].indices]).toEqual([1, 5, 2, 1, 4, 5]);
  const { materials, primitives } = await readUsd(`def Xform "X" {
    color3f[] primvars:displayColor = [(0, 0.5, 0)]
    ${squares(`def GeomSubset "S" { int[] indices = [1]\n${bound} }`)}
    def Xform "Proxy" { token purpose = "proxy"\ndef Cube "C" {} }
    def Xform "Unseen" { token visibility = "invisible"\ndef Cube "C" {} }
  } ${look('color3f inputs:diffuseColor = (1, 0, 0)')}`);
  expect(materials.map(({ baseColor }) => baseColor)).toEqual([
    [0, 0.5, 0],
    [1, 0, 0],
  ]);
  expect(primitives.map(({ positions }) => positions[0])).toEqual([0, 1]);
  const lost = await readUsd(squares().replace('(2, 1, 0)', '(nan, 1, 0)'));
  expect([areaOf(lost.scene), lost.warnings.length]).toEqual([1, 1]);
});

test('a strong binding beats its descendants’, and a collection’s beats a direct one', async () => {
  const looks = look('') + look('', '', 'Other');
  const namesOf = async (binding) =>
    (
      await readUsd(`def "X" { ${binding} def Cube "A" {} def Cube "B" {} def Cube "C" { ${bound} } } ${looks}`)
    ).materials.map(({ name }) => name);
  expect(await namesOf('rel material:binding = </Other> (bindMaterialAs = "strongerThanDescendants")')).toEqual([
    'Other',
    'Other',
    'Other',
  ]);
  const collection =
    'rel collection:c:includes = </X>\nrel collection:c:excludes = </X/B>\nrel material:binding:collection:c = [</X.collection:c>, </Other>]';
  expect(await namesOf(`${bound}\n${collection}`)).toEqual(['Other', 'Look', 'Look']);
});

const cube = (more = '') => `def Mesh "M" {
  int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
  int[] faceVertexIndices = [0, 3, 2, 1, 4, 5, 6, 7, 0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 7, 6, 3, 0, 4, 7]
  point3f[] points = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]
  ${more}
}`;
const creased = (sharpness) =>
  cube(`int[] creaseIndices = [0, 1, 2, 3, 0, 4, 5, 6, 7, 4, 1, 5, 2, 6, 3, 7]
  int[] creaseLengths = [10, 2, 2, 2]\nfloat[] creaseSharpnesses = [${Array(4).fill(sharpness)}]`);

test('a cube subdivides to its limit surface, within the triangle limit', async () => {
  for (const [triangles, count] of [
    [undefined, 3072],
    [200, 192],
  ]) {
    const { scene, primitives } = await readUsd(cube(), { limits: { triangles } });
    expect(primitives[0].indices.length / 3).toBe(count);
    // The limit masks give a corner of 1/2, and the middle of a face 68/81.
    expect(vectorAt(primitives[0].positions, 6)).toEqual(close([0.5, 0.5, 0.5]));
    expect(extentOf(scene)).toEqual(close([68 / 81, 68 / 81, 68 / 81]));
    expect(vectorAt(primitives[0].normals, 6)).toEqual(close(Array(3).fill(Math.sqrt(1 / 3))));
  }
});

test('creases and corners keep their shape, in proportion to their sharpness', async () => {
  const sharp = await readUsd(creased(10));
  expect(areaOf(sharp.scene)).toBeCloseTo(24, 4);
  expect(new Set(rounded(sharp.primitives[0].normals))).toEqual(new Set([0, 1, -1]));
  const cornerOf = async (text) =>
    cornersOf((await readUsd(text)).scene).reduce((most, [x, y, z]) => Math.max(most, x + y + z), 0) / 3;
  // Sharpness 1 holds the corner for one level, after which its mask gives (9 + 4 * 2 + 1) / 24.
  expect([await cornerOf(creased(0.5)), await cornerOf(creased(1))]).toEqual(close([0.625, 0.75]));
  expect(await cornerOf(cube('int[] cornerIndices = [6]\nfloat[] cornerSharpnesses = [10]'))).toBe(1);
});

test('texture coordinates follow a subdivided surface, and keep their seams', async () => {
  const st =
    'texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1), (5, 0), (6, 0), (6, 1), (5, 1)] (interpolation = "faceVarying")';
  const {
    primitives: [{ positions, uvs, indices }],
    scene,
  } = await readUsd(squares(st).replace('"none"', '"catmullClark"'));
  expect(areaOf(scene)).toBeCloseTo(2, 5);
  for (const [corner, vertex] of indices.entries()) {
    const [x, y] = vectorAt(positions, vertex);
    if (corner % 97 === 0)
      expect([...uvs[0].subarray(2 * vertex, 2 * vertex + 2)]).toEqual(
        close([corner < indices.length / 2 ? x : x + 4, 1 - y]),
      );
  }
});

test.each([
  ['Cube', 'double size = 3', [1.5, 1.5, 1.5], 54],
  ['Cylinder', 'token axis = "X"\ndouble height = 4', [2, 1, 1], 10 * Math.PI],
  ['Cone', 'token axis = "Y"\ndouble radius = 3\ndouble height = 4', [3, 2, 3], 24 * Math.PI],
  ['Capsule', '', [0.5, 0.5, 1], 2 * Math.PI],
  ['Plane', 'token axis = "X"\ndouble width = 6', [0, 1, 3], 12],
  ['Plane', 'token axis = "Y"\ndouble width = 6', [3, 0, 1], 12],
  ['Sphere', 'double radius = 2', [2, 2, 2], 16 * Math.PI],
])('a %s has its size', async (type, attributes, extent, area) => {
  const { scene } = await readUsd(`def ${type} "A" { ${attributes} }`);
  expect(extentOf(scene)).toEqual(close(extent));
  expect(areaOf(scene) / area).toBeCloseTo(1, 1.6);
});

test('point instancers nest, hide copies and share one mesh', async () => {
  const instancer = (name, positions, inside) => `def PointInstancer "${name}" {
    rel prototypes = <P>\nint[] protoIndices = [0, 0]\npoint3f[] positions = ${positions}\n${inside} }`;
  const inner = instancer(
    'P',
    '[(1, 0, 0), (2, 0, 0)]',
    `float3[] scales = [(1, 1, 1), (3, 3, 3)]\ndef Cube "P" { ${moved(0, 0, 1)} }`,
  );
  const { scene, model } = await readUsd(
    instancer('A', '[(0, 10, 0), (0, 20, 0)]', `int64[] invisibleIds.timeSamples = { 0: [], 24: [0] }\n${inner}`),
  );
  expect(originsOf(scene)).toEqual([
    [1, 10, 1],
    [2, 10, 3],
    [1, 20, 1],
    [2, 20, 3],
  ]);
  expect(new Set(scene.instances.map(({ mesh }) => mesh)).size).toBe(1);
  expect(model.pose({ time: 1 }).instances.map(({ id }) => id)).toEqual([2, 3]);
});

test('a skeleton and a blend shape move a mesh, whose triangles stay the same', async () => {
  const { model } = await readUsd({ 'kit.usdz': fixture('kit.usdz') });
  const clothAt = (time) => ({ instances: model.pose({ time }).instances.filter(({ name }) => name === 'Cloth') });
  // Half way, the tip has turned a quarter about Y, and the in-between holds alone.
  const onStage = [
    [-2, -1, 0],
    [-1, -1, 0.5],
    [-1, -1, 1],
  ];
  expect(cornersOf(clothAt(1))).toEqual(onStage.map(([x, y, z]) => close([x / 2, z / 2, -y / 2])));
  const [a, b] = [0.5, 1.5].map((time) => clothAt(time).instances[0].mesh.primitives[0].indices);
  expect(a).toBe(b);
});

test('points that are sampled in time are interpolated, and a mesh may appear late', async () => {
  const samples = (first) => `point3f[] points.timeSamples = { 0: ${first}, 24: [(0, 0, 0), (4, 0, 0), (0, 1, 0)] }`;
  const mesh = (first) =>
    `def Mesh "M" { int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n${samples(first)} }`;
  const growing = await readUsd(mesh('[(0, 0, 0), (2, 0, 0), (0, 1, 0)]'));
  expect(areaOf(growing.model.pose({ time: 0.5 }))).toBeCloseTo(1.5);
  const late = await readUsd(mesh('[]'));
  expect([0, 1].map((time) => areaOf(late.model.pose({ time })))).toEqual(close([0, 2]));
});

test('textures keep their channels, scale, wrapping and place', async () => {
  const { asset } = await readUsd({ 'kit.usdz': fixture('kit.usdz') });
  const { textures, baseColor, clearcoat } = asset.materials.find(({ name }) => name === 'Print');
  expect([...baseColor, clearcoat]).toEqual(close([0.9, 0.9, 0.9, 0.25]));
  // USD takes (s, t) to (0.1 - t, 2 s), and both sides count v downward here.
  expect(textures.baseColor).toMatchObject({
    wrapU: 'mirror',
    wrapV: 'repeat',
    uvTransform: close([0, 1, -0.9, -2, 0, 1], 3),
  });
  const packed = await textures.metallicRoughness.image.decode();
  expect([packed[1], packed[13]].map((green) => green / 65535)).toEqual(close([0.5, 0.25], 2));
});

test('opacity cuts out, a flipped normal map is turned back, and black wraps get a border', async () => {
  const files = (inputs, settings) => ({
    'a.usda': layer(squares(`${ST}\n${bound}`) + look(inputs, texture('kit.png', settings))),
    'kit.png': fixture('kit.png'),
  });
  const cut =
    'color3f inputs:diffuseColor.connect = <../T.outputs:rgb>\nfloat inputs:opacity.connect = <../T.outputs:a>\nfloat inputs:opacityThreshold = 0.7';
  const [leaf] = (await readUsd(files(cut, 'token inputs:wrapS = "black"'))).materials;
  expect(leaf).toMatchObject({ alphaMode: 'mask', alphaCutoff: expect.closeTo(0.7) });
  expect([...(await leaf.textures.baseColor.image.decode()).subarray(0, 8)]).toEqual([0, 0, 0, 0, 255, 0, 0, 255]);
  expect(leaf.textures.baseColor.uvTransform).toEqual([0.5, 0, 0.25, 0, 1, 0]);
  const flip = 'float4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)';
  const [bumpy] = (await readUsd(files('normal3f inputs:normal.connect = <../T.outputs:rgb>', flip))).materials;
  expect([...(await bumpy.textures.normal.image.decode()).subarray(0, 3)]).toEqual([65535, 65535, 0]);
});

test('each face takes the UDIM tile that it lies in', async () => {
  const text = layer(
    squares(`${ST}\n${bound}`) +
      look('color3f inputs:diffuseColor.connect = <../T.outputs:rgb>', texture('t.<UDIM>.png')),
  );
  const tile = await image(1, 1, [9, 9, 9]).png().toBuffer();
  const { materials } = await readUsd({ 'a.usda': text, 't.1001.png': tile, 't.1002.png': tile });
  expect(materials.map(({ textures: { baseColor } }) => [baseColor.image.name, baseColor.uvTransform?.[2]])).toEqual([
    ['t.1001.png', undefined],
    ['t.1002.png', -1],
  ]);
  const { warnings } = await readUsd({ 'a.usda': text, 't.1001.png': tile });
  expect(warnings).toEqual([expect.stringContaining('t.1002.png')]);
});

test('lights and cameras arrive in photometric units and metres', async () => {
  const { scene, asset } = await readUsd({
    'a.usda': `#usda 1.0
    def SphereLight "Bulb" { float inputs:radius = 10\nfloat inputs:intensity = 50\nfloat inputs:exposure = 1 }
    def RectLight "Panel" { float inputs:width = 4\nfloat inputs:intensity = 8\nbool inputs:normalize = 1 }
    def DiskLight "Spot" { float inputs:radius = 100\nfloat inputs:shaping:cone:angle = 30 }
    def DistantLight "Sun" { float inputs:angle = 60\nfloat inputs:intensity = 4 }
    def DomeLight "Sky" { asset inputs:texture:file = @kit.png@ }
    def Camera "Eye" { float focalLength = 20\nfloat verticalAperture = 40\nfloat fStop = 2\nfloat focusDistance = 300 }`,
    'kit.png': fixture('kit.png'),
  });
  const [bulb, panel, spot, sun] = scene.lamps;
  expect([bulb.intensityCandela, panel.luminanceNits, spot.intensityCandela, sun.illuminanceLux]).toEqual(
    close([Math.PI, 2, Math.PI, Math.PI]),
  );
  expect(cross(panel.halfWidthWorld, panel.halfHeightWorld)[2]).toBeLessThan(0);
  expect(asset.environment.rotationRadians).toBeCloseTo(-Math.PI / 2);
  expect(scene.camera).toMatchObject({
    projection: { fovYRadians: Math.PI / 2 },
    lens: { apertureRadius: 0.005, focusDistance: 3 },
  });
});

test('a sphere light keeps its radius and its IES profile', async () => {
  const { scene } = await readUsd({
    'a.usda': `#usda 1.0
    def SphereLight "Bulb" { float inputs:radius = 100\nasset inputs:shaping:ies:file = @a.ies@ }`,
    'a.ies': iesText([0, 90], [0], () => 5),
  });
  const [{ radius, intensityCandela, beam }] = scene.lamps;
  expect([radius, intensityCandela, ...beam.nadirWorld]).toEqual(close([1, 5 * Math.PI, 0, 0, -1]));
});

test('a tipped dome is turned as an upright one is', async () => {
  const sky = await image(4, 2, [255, 0, 0, 0, 0, 0, 0, 0]).png().toBuffer();
  const text =
    'def DomeLight "D" { asset inputs:texture:file = @s.png@\nfloat xformOp:rotateZ = 180\ntoken[] xformOpOrder = ["xformOp:rotateZ"] }';
  const { asset } = await readUsd({ 'a.usda': layer(text), 's.png': sky });
  // The bright texel lies above +X -Z. Upside down it is below -X -Z, which starts our bottom row.
  expect(rounded(asset.environment.map.rgb.filter((_, at) => at % 3 === 0))).toEqual([0, 0, 0, 0, 1, 0, 0, 0]);
});
