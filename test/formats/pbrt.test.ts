import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Lexer } from '../../src/formats/pbrt/lexer.ts';
import { length, vectorAt } from '../../src/scene/matrix.ts';
import { image } from '../support/gltf.ts';
import { close, cornersOf, plyOf, readFiles, WEDGE } from '../support/scene-files.ts';

const TRIANGLE = 'Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0]';
const world = (text, more = {}, options = {}) => readFiles({ 'a.pbrt': `WorldBegin\n${text}`, ...more }, options);
const materialOf = async (text, more = {}) => (await world(`${text}\n${TRIANGLE}`, more)).materials[0];
const settingsOf = async (text) => (await readFiles({ 'a.pbrt': `${text} WorldBegin` })).model.settings;

describe('text', () => {
  test('gives the same statements however it is spaced and cut into pieces', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab #[]"\\é椅'), maxLength: 6 });
    const number = fc.integer({ min: -9999, max: 9999 }).map((value) => value / 16);
    const arg = fc.oneof(fc.array(number), fc.array(text, { minLength: 1, maxLength: 3 }));
    const statements = fc.array(fc.tuple(fc.constantFrom('Shape', 'Film'), fc.array(arg, { maxLength: 4 })), {
      maxLength: 5,
    });
    const gaps = fc.infiniteStream(fc.constantFrom(' ', '\t', '\n', '\r\n', '\r', '# "a" [ é\n', '#\r'));
    fc.assert(
      fc.property(
        statements,
        gaps,
        fc.integer({ min: 1, max: 20 }),
        fc.boolean(),
        (statements, gaps, size, hasMark) => {
          const spell = (values) =>
            values.length === 1 ? [JSON.stringify(values[0])] : ['[', ...values.map((v) => JSON.stringify(v)), ']'];
          let source = '';
          const expected = statements.map(([directive, args]) => {
            const lines = source.split(/\r\n|\r|\n/);
            source += [directive, ...args.flatMap(spell)].map((token) => token + gaps.next().value).join('');
            return [directive, lines.length, [...lines.at(-1)].length + 1, args];
          });
          const bytes = Buffer.from((hasMark ? '\ufeff' : '') + source);
          const lexer = new Lexer('a.pbrt', () => {});
          const found = [];
          for (let at = 0; at < bytes.length; at += size) found.push(...lexer.feed(bytes.subarray(at, at + size)));
          found.push(...lexer.feed());
          const valuesOf = ({ numbers, strings }) => [...numbers, ...strings];
          expect(
            found.map(({ directive, line, column, args }) => [directive, line, column, args.map(valuesOf)]),
          ).toEqual(expected);
        },
      ),
      { seed: 4, numRuns: 300 },
    );
  });

  test('Include changes the state and Import does not, and either may be gzipped', async () => {
    const more = { 'parts/a.pbrt.gz': gzipSync(`Translate 1 0 0 ${TRIANGLE}`) };
    for (const [directive, x] of [
      ['Include', 1],
      ['Import', 0],
    ]) {
      const { scene } = await world(`${directive} "parts\\a.pbrt.gz" ${TRIANGLE}`, more, { pieceBytes: 7 });
      expect(scene.instances.map(({ worldFromObject }) => worldFromObject[12])).toEqual([1, x]);
    }
  });
});

describe('geometry', () => {
  test('transforms apply from the last to the first, and attributes restore them', async () => {
    const { scene } =
      await world(`AttributeBegin Translate 0 0 5 Rotate 90 0 0 1 Scale 2 2 2 CoordinateSystem "c" AttributeEnd
      ${TRIANGLE} CoordSysTransform "c" ${TRIANGLE}`);
    expect(cornersOf(scene).flat()).toEqual(close([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 5, 0, 2, 5, -2, 0, 5]));
  });

  test('copies of an object share one mesh, and may come before it', async () => {
    const { scene } = await world(
      `ObjectInstance "o" Translate 3 0 0 ObjectInstance "o" Identity
      ObjectBegin "o" Translate 0 1 0 ${TRIANGLE} Shape "plymesh" "string filename" "w.ply" ObjectEnd`,
      { 'w.ply': plyOf(WEDGE) },
    );
    const [first, second] = scene.instances;
    expect(scene.instances.map(({ worldFromObject }) => worldFromObject.slice(12, 14))).toEqual([
      [0, 1],
      [3, 1],
    ]);
    expect(first.mesh).toBe(second.mesh);
    expect(first.mesh.primitives.map(({ indices }) => indices.length)).toEqual([3, 12]);
  });

  test('the front is where the normals point, unless it is reversed', async () => {
    const away = `${TRIANGLE} "normal N" [0 0 -1 0 0 -1 0 0 -1]`;
    const { primitives } = await world(`${TRIANGLE} ${away} ReverseOrientation ${TRIANGLE} ${away}`);
    expect(primitives.map(({ indices }) => indices.join(''))).toEqual(['012', '210', '210', '012']);
  });

  test('whole spheres and disks are exact', async () => {
    const { scene, primitives, warnings } = await world(`Shape "sphere" "float radius" 2
      Shape "disk" "float radius" 4 "float innerradius" 1 "float height" 3 Scale 1 1 -1 Shape "sphere"`);
    expect(primitives.map(({ shape }) => shape)).toEqual([
      { type: 'sphere', isReversed: false },
      { type: 'disk', innerRadius: 0.25, isReversed: false },
      { type: 'sphere', isReversed: true },
    ]);
    expect(scene.instances.map(({ worldFromObject: m }) => [m[0], m[14]])).toEqual([
      [2, 0],
      [4, 3],
      [1, 0],
    ]);
    expect(warnings).toEqual([]);
  });

  test('part of a sphere, and a twisted patch, are triangles on the true surface', async () => {
    const cap = cornersOf((await world('Shape "sphere" "float zmin" 0.5 "float phimax" 180')).scene);
    expect(cap.every((point) => Math.abs(length(point) - 1) < 1e-6 && point[2] > 0.4999 && point[1] >= 0)).toBe(true);
    const saddle = cornersOf((await world('Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 1]')).scene);
    expect(saddle).toHaveLength(6 * 16 * 16);
    expect(saddle.every(([x, y, z]) => z === x * y)).toBe(true);
    const flat = await world('Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0]');
    expect([flat.primitives[0].indices.length, vectorAt(flat.primitives[0].normals, 0), flat.warnings]).toEqual([
      6,
      [0, 0, 1],
      [],
    ]);
  });

  test("subdivision puts a tetrahedron's corners on the limit surface at every level", async () => {
    for (const levels of [0, 2]) {
      const { scene } = await world(`Shape "loopsubdiv" "integer levels" ${levels}
        "point3 P" [5 5 5 5 -5 -5 -5 5 -5 -5 -5 5] "integer indices" [0 1 2 0 3 1 0 2 3 1 3 2]`);
      expect(cornersOf(scene)).toHaveLength(12 * 4 ** levels);
      expect(cornersOf(scene)[0]).toEqual(close([1, 1, 1]));
    }
  });
});

describe('materials', () => {
  test.each([
    ['', { baseColor: [0.5, 0.5, 0.5], specular: 0, metallic: 0, doubleSided: true }],
    ['Material "conductor" "float roughness" 0.0625', { roughness: 0.5, metallic: 1 }],
    ['Material "conductor" "float roughness" 0.0625 "bool remaproughness" false', { roughness: 0.25 }],
    ['Material "conductor" "rgb reflectance" [0.5 0.2 0]', { conductor: { eta: [1, 1, 1], k: [2, 1, 0] } }],
    [
      'Material "conductor" "spectrum eta" "metal-Au-eta" "spectrum k" "metal-Au-k"',
      { conductor: { k: close([3.98, 2.39, 1.6], 1) } },
    ],
    [
      'Material "conductor" "float uroughness" 0.25 "float vroughness" 0.4375 "bool remaproughness" "false"',
      { roughness: 0.5, anisotropy: 0.5, anisotropyRotationRadians: Math.PI / 2 },
    ],
    [
      'Material "dielectric" "spectrum eta" "glass-BK7"',
      { transmission: 1, ior: 1.5168, dispersion: 20 / 64.2, roughness: 0 },
    ],
    ['Material "dielectric" "spectrum eta" [300 1.4 900 1.4]', { ior: 1.4, dispersion: 0 }],
    [
      'Material "coateddiffuse" "rgb reflectance" [1 0.5 0] "float thickness" 0',
      { baseColor: close([1, 0.288, 0], 2), specular: 1 },
    ],
    [
      'Material "coatedconductor" "float interface.roughness" 0.0625',
      { clearcoat: 1, clearcoatRoughness: 0.5, roughness: 0 },
    ],
    ['Material "interface"', { isInterface: true }],
    [
      'Material "subsurface" "string name" "Skin1" "float scale" 2',
      { subsurface: { scattering: [1.48, 1.76, 2.02] }, ior: 1.33 },
    ],
    ['Material "diffuse" "spectrum reflectance" [300 0.3 900 0.3]', { baseColor: close([0.3, 0.3, 0.3]) }],
    [
      'ColorSpace "rec2020" Material "diffuse" "rgb reflectance" [0.5 0.4 0.4]',
      { baseColor: close([0.566, 0.388, 0.398], 2) },
    ],
    ['Attribute "material" "rgb reflectance" [1 0 0] Material "diffuse"', { baseColor: [1, 0, 0] }],
    ['AreaLightSource "diffuse" "rgb L" [1 2 3] "float scale" 2', { emissive: [2, 4, 6], emitsFromFrontOnly: true }],
    [
      'AreaLightSource "diffuse" "bool twosided" true "float power" 3.14159265',
      { emissive: close([1, 1, 1]), emitsFromFrontOnly: false },
    ],
    // CIE illuminant A is a blackbody.
    ['AreaLightSource "diffuse" "blackbody L" 2856', { emissive: close([1.845, 0.826, 0.233], 1) }],
    ['AreaLightSource "diffuse" "spectrum L" "stdillum-A"', { emissive: close([1.845, 0.826, 0.233], 2) }],
  ])('%s', async (text, expected) => {
    expect(await materialOf(text)).toMatchObject(expected);
  });

  test('a spectrum may come from a file', async () => {
    const { baseColor } = await materialOf('Material "diffuse" "spectrum reflectance" "red.spd"', {
      'red.spd': '# red\r\n590 0\r\n600 1\r\n800 1\r\n',
    });
    expect(baseColor[0]).toBeGreaterThan(0.8);
    expect(baseColor[1] + baseColor[2]).toBeLessThan(0.05);
  });

  test('a medium bounds only surfaces whose sides differ, and holds the camera', async () => {
    const { scene, materials } = await readFiles({
      'a.pbrt': `MakeNamedMedium "m" "string type" "homogeneous" "rgb sigma_a" [1 2 3] "float scale" 2 "float g" 0.5
        MediumInterface "m" Camera "perspective" WorldBegin ${TRIANGLE} MediumInterface "" "m" ${TRIANGLE}`,
    });
    const medium = { absorption: [2, 4, 6], scattering: [2, 2, 2], anisotropy: 0.5 };
    expect([scene.cameraMedium, ...materials.map(({ media }) => media)]).toEqual([
      medium,
      undefined,
      { outside: medium },
    ]);
  });

  test('an image goes through a curve as a plain colour would', async () => {
    const text = `Texture "i" "spectrum" "imagemap" "string filename" "a.png" "float scale" 0.5 "bool invert" true
      Material "coateddiffuse" "texture reflectance" "i"`;
    const { textures } = await materialOf(text, { 'a.png': await image(1, 1, [0, 128, 255]).png().toBuffer() });
    const { baseColor } = await materialOf('Material "coateddiffuse" "rgb reflectance" [1 0.89207 0.5]');
    const codes = baseColor.map((value) => Math.round(255 * (1.055 * value ** (1 / 2.4) - 0.055)));
    expect([...(await textures.baseColor.image.decode())]).toEqual([...codes, 255]);
  });

  test('an image that is only scaled is used as it is', async () => {
    const text = `Texture "i" "spectrum" "imagemap" "string filename" "a.png" "float uscale" 2 "float vdelta" 0.25
      Texture "s" "spectrum" "scale" "texture tex" "i" "float scale" 0.5 Material "diffuse" "texture reflectance" "s"`;
    const { baseColor, textures } = await materialOf(text, { 'a.png': await image(1, 1, [1, 2, 3]).png().toBuffer() });
    expect([baseColor, textures.baseColor.uvTransform]).toEqual([
      [0.5, 0.5, 0.5],
      [2, 0, 0, 0, -1, 0.75],
    ]);
    expect([...(await textures.baseColor.image.decode())]).toEqual([1, 2, 3, 255]);
  });
});

describe('settings', () => {
  test("default to pbrt's", async () => {
    expect(await settingsOf('')).toEqual({
      width: 1280,
      height: 720,
      samples: 16,
      maxBounces: 4,
      exposure: 0,
      filterDeviation: expect.closeTo(0.479, 3),
    });
  });

  test('are read', async () => {
    const text = `Film "rgb" "integer xresolution" 30 "integer yresolution" 20 "float iso" 400 PixelFilter "box"
      Integrator "path" "integer maxdepth" 1 Sampler "stratified" "integer xsamples" 2 "integer ysamples" 3`;
    expect(await settingsOf(text)).toEqual({
      width: 30,
      height: 20,
      samples: 6,
      maxBounces: 0,
      exposure: 2,
      filter: 'box',
    });
  });
});

test('whatever is skipped or approximated gives one warning, at its first place', async () => {
  const text = `Material "measured" ${TRIANGLE}\nShape "conic" Material "diffuse" "float displacement" 1 ${TRIANGLE} "float typo" 1\n`;
  expect((await world(text + text)).warnings).toEqual([
    'a.pbrt: line 3, column 1: Shape "conic": it is left out.',
    'a.pbrt: line 2, column 1: Material "measured": a diffuse material takes its place.',
    'a.pbrt: line 3, column 34: Material "diffuse": "float displacement" is ignored.',
    'a.pbrt: line 3, column 109: Shape "trianglemesh": "float typo" is ignored.',
  ]);
});

test.each([
  ['volpath', []],
  ['bdpt', [expect.stringContaining('a path tracer takes its place, so the caustics of small lights are noisy')]],
  ['ambientocclusion', [expect.stringMatching(/a path tracer takes its place\.$/)]],
])('the integrator %s gives a warning only if its picture would differ', async (kind, warnings) => {
  expect((await readFiles({ 'a.pbrt': `Integrator "${kind}" WorldBegin ${TRIANGLE}` })).warnings).toEqual(warnings);
});

describe('bad input', () => {
  test.each([
    ['Shape "sphere\nShape "disk"', 'line 2, column 7: this string has no closing quote'],
    ['Shape "é" "float radius" [1,5]', 'line 2, column 27: expected a value or "]", not "1,5"'],
    ['Shape "sphere" "float radius" [ 1', 'line 2, column 31: this "[" is never closed'],
    ['Shape "sphere" "float radius" 1 2', 'column 33: expected a type and a name'],
    ['Shape "sphere" "real radius" 1', 'there is no type "real"'],
    ['Shape "sphere" "float radius" "1"', '"radius" takes numbers'],
    ['Shape "sphere" "float radius" [1 2]', 'takes one value, but has 2'],
    ['shape "sphere"', 'there is no directive "shape". Write Shape'],
    ['Translate 1 2', 'Translate takes 3 numbers, not 2'],
    ['LookAt 0 0 0 0 1 0 0 1 0', 'runs along the up vector'],
    ['Scale 1e30 1 1 Scale 1e30 1 1', 'grows too large'],
    ['AttributeEnd', 'has no AttributeBegin'],
    ['AttributeBegin', 'line 2, column 1: this AttributeBegin is never ended'],
    [`${TRIANGLE} "integer indices" [0 1 3]`, 'index 3 is out of range for 3 vertices'],
    [`NamedMaterial "m" ${TRIANGLE}`, 'line 2, column 1: there is no material "m"'],
    [`Material "matte" ${TRIANGLE}`, 'pbrt --upgrade'],
    [`Texture "t" "float" "scale" "texture tex" "t" ${TRIANGLE} "texture alpha" "t"`, '"t" is made of itself'],
    [
      `MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"] NamedMaterial "m" ${TRIANGLE}`,
      'a mix of itself',
    ],
    ['Shape "plymesh" "string filename" "b.ply"', 'a.pbrt: line 2, column 1: b.ply: it is not among the files'],
    ['Include "c.pbrt"', 'a.pbrt: line 2, column 1: c.pbrt: it is not among the files'],
    ['Include "b.pbrt"', 'b.pbrt: line 1, column 3: files include each other in a cycle: a.pbrt > b.pbrt > a.pbrt'],
  ])('%j is refused', async (text, message) => {
    const reading = world(text, { 'b.pbrt': '  Import "x/../a.pbrt"' });
    await expect(reading).rejects.toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
  });

  const doubling = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [`p${at}`, `Include "p${at + 1}" `.repeat(2)]),
  );
  test.each([
    ['triangles', 2, TRIANGLE.repeat(3)],
    ['triangles', 1e6, `Shape "loopsubdiv" "integer levels" 20 "point3 P" [0 0 0 1 0 0 0 1 0]`],
    ['instances', 3, 'ObjectBegin "o" Shape "disk" Shape "sphere" ObjectEnd ObjectInstance "o" ObjectInstance "o"'],
    ['nodeDepth', 2, 'AttributeBegin '.repeat(3)],
    ['nodeDepth', 9, 'Include "p0"'],
    ['decompressedBytes', 1e8, 'Include "p0"'],
  ])('the limit on %s holds (%#)', async (limit, most, text) => {
    await expect(world(text, { ...doubling, p40: '' }, { limits: { [limit]: most } })).rejects.toThrow(
      /past the limit/,
    );
  });
});
