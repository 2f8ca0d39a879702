import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseNumber } from '../../src/formats/shared/numbers.ts';
import { cross, subtract, vectorAt } from '../../src/scene/matrix.ts';
import { image } from '../support/gltf.ts';
import {
  close,
  cornersOf,
  objText,
  PLY_FORMATS,
  plyFile,
  plyOf,
  readFiles,
  stlBytes,
  stlText,
  WEDGE,
} from '../support/scene-files.ts';

const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\n';
const MAPPED = `mtllib a.mtl\n${TRIANGLE}vt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n`;
const png = (...texels) =>
  image(texels.length / 4, 1, texels)
    .png()
    .toBuffer();
const withMtl = (mtl, more = {}, options = {}) =>
  readFiles({ 'a.obj': MAPPED, 'a.mtl': `newmtl m\n${mtl}`, ...more }, options);

describe('properties', () => {
  test('numbers are read as JavaScript reads them, to single precision', () => {
    const spelled = fc.tuple(fc.float({ noNaN: true, noDefaultInfinity: true }), fc.integer({ min: 0, max: 20 }));
    fc.assert(
      fc.property(spelled, ([value, digits]) => {
        for (const text of [String(value), value.toFixed(digits), value.toExponential(digits).toUpperCase()]) {
          expect(Math.fround(parseNumber(Buffer.from(text), 0, text.length))).toBe(Math.fround(Number(text)));
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test('any triangles come back the same from every format', async () => {
    const point = fc.array(
      fc.integer({ min: -800, max: 800 }).map((value) => value / 8),
      { minLength: 3, maxLength: 3 },
    );
    const face = fc.uniqueArray(fc.nat(5), { minLength: 3, maxLength: 3 });
    const mesh = fc.record({
      points: fc.array(point, { minLength: 6, maxLength: 9 }),
      faces: fc.array(face, { minLength: 1 }),
    });
    await fc.assert(
      fc.asyncProperty(mesh, async (mesh) => {
        const files = [
          { 'a.obj': objText(mesh) },
          { 'a.OBJ.gz': gzipSync(objText(mesh)) },
          { 'a.stl': stlText(mesh) },
          { 'a.STL': stlBytes(mesh, 'solid, yet binary') },
          ...PLY_FORMATS.map((format) => ({ 'a.ply': plyOf(mesh, format) })),
        ];
        // Faces that lie back to back come last.
        const sorted = (corners) =>
          corners.flatMap((_, at) => (at % 3 ? [] : corners.slice(at, at + 3).join(' '))).sort();
        const expected = sorted(mesh.faces.flat().map((index) => mesh.points[index]));
        for (const file of files) expect(sorted(cornersOf((await readFiles(file)).scene))).toEqual(expected);
      }),
      { seed: 2, numRuns: 30 },
    );
  });

  test('a polygon, convex or not, is covered once by triangles that wind as it does', async () => {
    const radii = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 4, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(radii, fc.nat(2), fc.constantFrom(1, -1), async (radii, axis, sense) => {
        const step = (2 * Math.PI) / radii.length;
        const flat = radii.map((radius, at) => [0, radius * Math.cos(at * step), sense * radius * Math.sin(at * step)]);
        const points = flat.map((point) => point.map((_, at) => point[(at + 3 - axis) % 3]));
        const corners = cornersOf(
          (await readFiles({ 'a.obj': objText({ points, faces: [[...radii.keys()]] }) })).scene,
        );
        let area = 0;
        for (let at = 0; at < corners.length; at += 3) {
          const twice =
            sense * cross(subtract(corners[at + 1], corners[at]), subtract(corners[at + 2], corners[at]))[axis];
          expect(twice).toBeGreaterThan(-1e-4);
          area += twice;
        }
        expect(area).toBeCloseTo(
          radii.reduce((sum, r, at) => sum + r * radii.at(at - 1) * Math.sin(step), 0),
          3,
        );
      }),
      { seed: 3, numRuns: 60 },
    );
  });
});

describe('OBJ', () => {
  test('takes negative indices, continued lines, and names each object', async () => {
    const { scene } = await readFiles({
      'a.obj': `o left leg\n${TRIANGLE}f -3 -2 \\\n -1\no b\nv 5 5 5\nf -1 1 2 # note\n`,
    });
    expect(scene.instances.map(({ name }) => name)).toEqual(['left leg', 'b']);
    expect(cornersOf(scene).flat()).toEqual([0, 0, 0, 1, 0, 0, 0, 1, 0, 5, 5, 5, 0, 0, 0, 1, 0, 0]);
  });

  test('keeps the detail of a survey in map coordinates', async () => {
    const mesh = { ...WEDGE, points: WEDGE.points.map((point) => point.map((value) => value / 64 + 4_000_000)) };
    for (const file of [
      { 'a.obj': objText(mesh) },
      { 'a.ply': plyOf(mesh, PLY_FORMATS[1], 'Double') },
      { 'a.stl': stlText(mesh) },
    ])
      expect(cornersOf((await readFiles(file)).scene)).toEqual(mesh.faces.flat().map((index) => mesh.points[index]));
  });

  test('finds a texture by a path with backslashes and spaces, and turns v over', async () => {
    const { materials, primitives } = await withMtl('Kd 0 0 0\nmap_Kd -s 2 2 1 maps\\old oak.png', {
      'maps/old oak.png': await png(1, 2, 3, 255),
    });
    expect(materials[0].baseColor).toEqual([1, 1, 1]);
    expect(materials[0].textures.baseColor.uvTransform).toEqual([2, 0, 0, 0, 2, -1]);
    expect([...(await materials[0].textures.baseColor.image.decode())]).toEqual([1, 2, 3, 255]);
    expect([...primitives[0].uvs[0]]).toEqual([0, 1, 1, 1, 0, 0]);
  });

  test("looks beside the MTL file for a texture whose path held only on its author's machine", async () => {
    const tga = Buffer.from([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10]);
    const { materials } = await withMtl('map_Kd C:\\Users\\me\\oak.TGA', { 'oak.tga': tga });
    expect([...(await materials[0].textures.baseColor.image.decode())]).toEqual([10, 20, 30, 255]);
  });

  test.each([
    [
      'Kd 0.1 0.2 0.3\nPr 0.25\nPm 1\nPc 0.5',
      { baseColor: [0.1, 0.2, 0.3], roughness: 0.25, metallic: 1, clearcoat: 0.5 },
    ],
    ['Ns 30\nKs 0.25 0.25 0.25', { roughness: 0.5, specular: 0.5, metallic: 0 }],
    ['Ke 4 5 6\nd 0.5', { emissive: [4, 5, 6], alpha: 0.5, alphaMode: 'blend' }],
    ['Tr 1', { alpha: 1, alphaMode: 'opaque' }],
    ['illum 7\nNi 1.33', { transmission: 1, ior: 1.33, roughness: 0, volume: expect.anything() }],
  ])('reads the material %j', async (mtl, expected) => {
    expect((await withMtl(mtl)).materials[0]).toMatchObject(expected);
  });

  test('packs roughness and metal maps together, and makes tangents for a normal map', async () => {
    const maps = {
      'r.png': await png(51, 51, 51, 255),
      'm.png': await png(255, 255, 255, 255),
      'n.png': await png(128, 128, 255, 255),
    };
    const { materials, primitives } = await withMtl('map_Pr r.png\nmap_Pm m.png\nmap_Bump -bm 0.5 n.png', maps);
    const [, roughness, metal] = await materials[0].textures.metallicRoughness.image.decode();
    expect([roughness / 65535, metal / 65535]).toEqual(close([0.2, 1]));
    expect(materials[0].normalScale).toBe(0.5);
    expect([...primitives[0].tangents.subarray(0, 4)]).toEqual(close([1, 0, 0, 1]));
  });

  test('refuses a missing texture unless told, and warns of a missing MTL file', async () => {
    await expect(withMtl('map_Kd oak.png')).rejects.toThrow(
      /a\.mtl: material "m": oak\.png: it is not among.*--allow-missing/,
    );
    expect((await withMtl('map_Kd oak.png', {}, { allowMissing: true })).warnings).toEqual([
      expect.stringContaining('oak.png'),
    ]);
    expect((await readFiles({ 'a.obj': MAPPED })).warnings[0]).toMatch(/a\.mtl: it is not among/);
  });

  test('warns of a material that is defined twice', async () => {
    expect((await withMtl('Kd 1 0 0\nnewmtl m')).warnings).toEqual([
      expect.stringContaining('"m" is defined more than once'),
    ]);
  });

  test('warns once of each statement that it skips', async () => {
    const { warnings } = await readFiles({ 'a.obj': `${TRIANGLE}curv 1 2\ncurv 2 3\nf 1 2 3\n` });
    expect(warnings).toEqual([expect.stringMatching(/line 4, column 1: "curv" statements are skipped/)]);
  });
});

describe('colours', () => {
  test.each(PLY_FORMATS)('of vertices are sRGB, in a PLY that is %s', async (format) => {
    const properties = [...'xyz'].map((axis) => `property float ${axis}`);
    properties.push('property int other', ...['red', 'green', 'blue'].map((name) => `property uchar ${name}`));
    const vertex = (point) => [
      ...point.map((value) => ['Float', value]),
      ['Int32', 7],
      ['UInt8', 255],
      ['UInt8', 128],
      ['UInt8', 0],
    ];
    const header = ['element vertex 4', ...properties, 'element face 1', 'property list uchar uchar vertex_index'];
    const file = plyFile(format, header, [...WEDGE.points.map(vertex), [3, 0, 1, 2].map((value) => ['UInt8', value])]);
    const { primitives, materials } = await readFiles({ 'a.ply': file });
    expect([...primitives[0].colors.subarray(0, 4)]).toEqual(close([1, 0.21586, 0, 1]));
    expect(materials[0].baseColor).toEqual([1, 1, 1]);
  });

  test('of STL facets follow either convention', async () => {
    const colorOf = async (...rest) =>
      (await readFiles({ 'a.stl': stlBytes(WEDGE, ...rest) })).primitives[0].colors?.slice(0, 3).join();
    expect([await colorOf('', 0x801f), await colorOf('COLOR=abcd', 0x1f), await colorOf()]).toEqual([
      '0,0,1',
      '1,0,0',
      undefined,
    ]);
  });
});

describe('options', () => {
  // Two faces that meet along the Z axis, each 10 degrees from level.
  const drop = -Math.tan(Math.PI / 18);
  const roof = {
    points: [
      [0, 0, 0],
      [0, 0, 1],
      [1, drop, 0],
      [-1, drop, 0],
    ],
    faces: [
      [0, 1, 2],
      [1, 0, 3],
    ],
  };
  const ridgeNormal = async (file, options = {}) => {
    const [{ normals, indices }] = (await readFiles(file, options)).primitives;
    return normals && vectorAt(normals, indices[0]);
  };

  test('edges are smooth below 30 degrees, or as `smooth` or the file says', async () => {
    const [level, tilted] = [close([0, 1, 0]), close([Math.sin(Math.PI / 18), Math.cos(Math.PI / 18), 0])];
    expect(await ridgeNormal({ 'a.stl': stlText(roof) })).toEqual(level);
    expect(await ridgeNormal({ 'a.stl': stlText(roof) }, { smooth: 15 })).toEqual(tilted);
    expect(await ridgeNormal({ 'a.stl': stlText(roof) }, { smooth: 0 })).toBeUndefined();
    expect(await ridgeNormal({ 'a.obj': `s off\n${objText(roof)}` })).toBeUndefined();
    expect(await ridgeNormal({ 'a.obj': `s off\n${objText(roof)}` }, { smooth: 25 })).toEqual(level);
    expect(await ridgeNormal({ 'a.obj': `${TRIANGLE}vn 0 3 4\nf 1//1 2//1 3//1` })).toEqual(close([0, 0.6, 0.8]));
  });

  test('`up` stands +Z up, with -Y in front', async () => {
    const { scene } = await readFiles({ 'a.obj': 'v 1 0 0\nv 0 -2 0\nv 0 0 3\nf 1 2 3' }, { up: 'z' });
    expect(cornersOf(scene).flat()).toEqual([1, 0, 0, 0, 0, 2, 0, 3, 0]);
  });
});

describe('bad input', () => {
  const huge = (count) => plyOf(WEDGE).toString().replace('face 4', `face ${count}`);
  test.each([
    ['a.obj', 'v 0 0 0\r\nv 1,5 0 0', /a\.obj: line 2, column 3: expected a number, not "1,5"/],
    ['a.obj', `${TRIANGLE}f 1 2 4`, /line 4, column 7: index 4 is out of range for 3 vertices/],
    ['a.obj', `${TRIANGLE}f 1 2 -4`, /index -4 is out of range/],
    ['a.obj', 'v 0 0 1e', /expected a number/],
    ['a.obj', '', /holds no faces/],
    ['a.obj', '<!DOCTYPE html>', /line 1, column 1: expected an OBJ statement/],
    ['a.obj.gz', gzipSync(objText(WEDGE)).subarray(0, 30), /gzip data is damaged/],
    ['a.ply', plyOf({ ...WEDGE, faces: [[0, 1, 9]] }), /face 0: index 9 is out of range/],
    ['a.ply', plyOf(WEDGE, PLY_FORMATS[2]).subarray(0, -1), /cut short/],
    ['a.ply', huge(200_000_000), /cut short/],
    ['a.ply', huge(4e9), /--limit-triangles/],
    ['a.stl', stlBytes(WEDGE, 'solid').subarray(0, -1), /declares 4 facets and holds 3/],
    ['a.stl', stlText(WEDGE).replace('endloop', 'endlop'), /line 7, column 2: expected "endloop"/],
  ])('%s is refused (%#)', async (name, content, message) => {
    await expect(readFiles({ [name]: content })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  test('every format keeps to the limits', async () => {
    const files = [
      { 'a.obj': objText(WEDGE) },
      { 'a.ply': plyOf(WEDGE) },
      { 'a.stl': stlText(WEDGE) },
      { 'a.stl': stlBytes(WEDGE) },
    ];
    for (const file of files) {
      await expect(readFiles(file, { limits: { triangles: 3 } })).rejects.toThrow('--limit-triangles');
      expect(cornersOf((await readFiles(file, { limits: { triangles: 4 } })).scene)).toHaveLength(12);
    }
    const bomb = { 'a.obj.gz': gzipSync(Buffer.alloc(1e6, ' ')) };
    await expect(readFiles(bomb, { limits: { decompressedBytes: 1e5 } })).rejects.toThrow('--limit-decompressed-bytes');
    const wide = { 'a.png': await png(0, 0, 0, 255, 0, 0, 0, 255) };
    await expect(withMtl('map_Kd a.png', wide, { allowMissing: true, limits: { texturePixels: 1 } })).rejects.toThrow(
      '--limit-texture',
    );
  });
});
