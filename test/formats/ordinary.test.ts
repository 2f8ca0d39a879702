// Files as exporters and editors leave them.
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { openContainer } from '../../src/formats/gltf/container.ts';
import { readJson } from '../../src/job/read.ts';
import { readTransforms } from '../../src/job/transforms.ts';
import { decodeText } from '../../src/platform/text.ts';
import { folderWith, Gltf, TRIANGLE } from '../support/gltf.ts';
import { checkSound, cornersOf, objText, plyOf, readFiles, stlBytes, stlText, WEDGE } from '../support/scene-files.ts';

const cornersIn = async (files, options?) => cornersOf((await readFiles(files, options)).scene);
const WEDGE_CORNERS = WEDGE.faces.flat().map((index) => WEDGE.points[index]);
const POINTS = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n';
const latin1 = (text) => Buffer.from(text, 'latin1');
const gltfOf = (attributes) => {
  const gltf = new Gltf();
  gltf.node({ mesh: gltf.mesh(attributes) });
  return gltf;
};

describe.each([
  ['little', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('%s-endian UTF-16', (_, encode) => {
  const shape = `"point3 P" [${WEDGE.points.flat().join(' ')}] "integer indices" [${WEDGE.faces.flat().join(' ')}]`;
  test.each([
    ['a.obj', objText(WEDGE)],
    ['a.stl', stlText(WEDGE)],
    ['a.ply', plyOf(WEDGE).toString()],
    ['a.pbrt', `WorldBegin Shape "trianglemesh" ${shape}`],
    ['a.gltf', gltfOf({ POSITION: TRIANGLE }).text('a.bin')],
  ])('is read in %s', async (name, text) => {
    const others = { 'a.bin': gltfOf({ POSITION: TRIANGLE }).binary };
    const expected = await cornersIn({ [name]: text, ...others });
    expect(expected.length).toBeGreaterThan(0);
    expect(await cornersIn({ [name]: encode(text), ...others }, { pieceBytes: 7 })).toEqual(expected);
  });

  test('is read in a job', async () => {
    expect(await readJson(join(folderWith({ 'a.json': encode('{"scene":"é"}') }), 'a.json'))).toEqual({ scene: 'é' });
  });
});

describe('material names', () => {
  const redsOf = async (used, defined, encode = latin1) => {
    const faces = used.map((name, at) => `${name && `usemtl ${name}`}\nf 1 2 ${3 + at}\n`).join('');
    const mtl = defined.map((name, at) => `newmtl ${name}\nKd ${at / 2} 0 0\n`).join('');
    const { materials, warnings } = await readFiles({
      'a.obj': latin1(`mtllib my\\ a.mtl\n${POINTS}${faces}`),
      'my a.mtl': encode(mtl),
    });
    expect(warnings).toEqual([]);
    return materials.map(({ baseColor }) => baseColor[0]);
  };

  test('match in another case, unless both are defined', async () => {
    expect(await redsOf(['Oak', 'ash'], ['ASH', 'oak'])).toEqual([0.5, 0]);
    expect(await redsOf(['Oak', 'oak'], ['oak', 'Oak'])).toEqual([0.5, 0]);
  });

  test('stay apart in a legacy code page, and match UTF-8', async () => {
    expect(await redsOf(['Hülle', 'Hölle'], ['Hölle', 'Hülle'])).toEqual([0.5, 0]);
    expect(await redsOf(['Grün', 'Weiß'], ['Weiß', 'Grün'], (text) => Buffer.from(text))).toEqual([0.5, 0]);
  });

  test('may come with no-break spaces and padding', async () => {
    const { materials } = await readFiles({
      'a.obj': `mtllib a.mtl\n${POINTS}usemtl old oak\0\0\nf 1 2 3`.replaceAll(' ', '\u00a0'),
      'a.mtl': 'newmtl ash\nnewmtl old oak',
    });
    expect(materials[0].name).toBe('old oak');
  });

  test('are not needed where there is one material', async () => {
    expect(await redsOf([''], ['only'])).toEqual([0]);
    expect(await redsOf([''], ['one', 'two'])).toEqual([0.3]);
  });
});

test.each([
  [
    'BMP',
    '424d3e000000000000003600000028000000010000000200000001001800000000000800000000000000000000000000000000000000' +
      '1e140a0003020100',
  ],
  ['TGA', '000002000000000000000000010002001800' + '1e140a030201'],
])('a %s texture is read, whatever its name', async (_, hex) => {
  const { materials } = await readFiles({
    'a.obj': `mtllib a.mtl\n${POINTS}f 1 2 3`,
    'a.mtl': 'newmtl m\nmap_Kd a.png',
    'a.png': Buffer.from(hex, 'hex'),
  });
  expect([...(await materials[0].textures.baseColor.image.decode())]).toEqual([1, 2, 3, 255, 10, 20, 30, 255]);
});

describe('a value that is not finite', () => {
  const spoilt = { points: [...WEDGE.points, [0, NaN, 0]], faces: [...WEDGE.faces, [0, 1, 4]] };
  test.each([
    ['a.obj', objText(spoilt)],
    ['b.obj', objText(spoilt).replace('NaN', '-1.#IND00')],
    ['a.ply', plyOf(spoilt)],
    ['b.ply', plyOf(spoilt, 'binary_little_endian')],
    ['a.stl', stlText(spoilt)],
    ['b.stl', stlBytes(spoilt)],
    ['a.glb', gltfOf({ POSITION: spoilt.faces.flat().flatMap((index) => spoilt.points[index]) }).glb()],
  ])('costs %s one face', async (name, content) => {
    const { scene, warnings } = await readFiles({ [name]: content });
    checkSound(scene);
    expect(cornersOf(scene)).toEqual(WEDGE_CORNERS);
    expect(warnings).toEqual([expect.stringContaining('not finite leaves out 1 of 5 triangles')]);
  });

  test('takes its whole polygon', async () => {
    expect(await cornersIn({ 'a.obj': `${POINTS}v inf 0 0\nf 1 2 3\nf 1 2 4 5 3` })).toHaveLength(3);
  });

  test.each([
    ['texture coordinates', `${POINTS}vt nan 0\nf 1/1 2/1 3/1`],
    ['colours', 'v 0 0 0 nan 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3'],
  ])('in %s costs no face', async (what, text) => {
    const { scene, warnings } = await readFiles({ 'a.obj': text });
    checkSound(scene);
    expect(cornersOf(scene)).toHaveLength(3);
    expect(warnings).toEqual([expect.stringContaining(`${what} that are not finite`)]);
  });
});

describe('PLY', () => {
  const [head, body] = plyOf(WEDGE)
    .toString()
    .split(/(?<=end_header\n)/);

  test('may have CRLF after its header alone', async () => {
    const bytes = plyOf(WEDGE, 'binary_little_endian').toString('latin1').replace('end_header\n', 'end_header\r\n');
    expect(await cornersIn({ 'a.ply': latin1(bytes) })).toEqual(WEDGE_CORNERS);
  });

  test('may have values that it does not declare', async () => {
    const { scene, warnings } = await readFiles({ 'a.ply': head + body.replaceAll('\n', ' 1\n') });
    expect(cornersOf(scene)).toEqual(WEDGE_CORNERS);
    expect(warnings).toEqual([expect.stringContaining('line 10, column 7: values that the header does not declare')]);
  });

  test('may break its lines anywhere, but not lack a value', async () => {
    for (const other of [body.replaceAll('\n', ' '), body.replaceAll(' ', '\n')])
      expect(await cornersIn({ 'a.ply': head + other })).toEqual(WEDGE_CORNERS);
    await expect(cornersIn({ 'a.ply': head + body.replace('0 0 0', '0 0') })).rejects.toThrow('too few values');
  });
});

describe('a large .gltf', () => {
  const positions = Array.from({ length: 9 * 2000 }, (_, at) => Math.fround(Math.sin(at)));
  const gltf = gltfOf({ POSITION: positions });
  const text = gltf.text(`data:application/octet-stream;base64,${Buffer.from(gltf.binary).toString('base64')}`);

  test.each([text, text.replaceAll('/', '\\/')])('keeps its data out of strings (%#)', async (content) => {
    expect(JSON.stringify(openContainer(Buffer.from(content), 'a.gltf').json).length).toBeLessThan(1000);
    expect((await cornersIn({ 'a.gltf': content })).flat()).toEqual(positions);
  });

  test('is refused if the rest is more than a string holds', () => {
    expect(() => decodeText(new Uint8Array(2 ** 29), 'a.gltf')).toThrow('a.gltf: it holds more than 512 MiB of text');
  });
});

test('a camera works on a hidden node', async () => {
  const gltf = gltfOf({ POSITION: TRIANGLE });
  Object.assign(gltf.json, {
    cameras: [{ type: 'perspective', perspective: { yfov: 0.5, znear: 1 } }],
    extensionsUsed: ['KHR_node_visibility'],
  });
  gltf.node({ camera: 0, translation: [1, 2, 3], extensions: { KHR_node_visibility: { visible: false } } });
  expect(Array.from((await gltf.read()).pose().camera.worldFromCamera).slice(12, 15)).toEqual([1, 2, 3]);
});

test('a transforms.json is read with regard to its camera_model', async () => {
  const warn = vi.fn();
  const transform_matrix = [0, 1, 2, 3].map((row) => [0, 0, 0, 0].with(row, 1));
  const read = (camera_model) => {
    const text = JSON.stringify({ camera_model, fl_x: 100, frames: [{ transform_matrix }] });
    return readTransforms(join(folderWith({ 't.json': text }), 't.json'), warn);
  };
  await read('OPENCV');
  expect(warn).not.toHaveBeenCalled();
  await read('OPENCV_FISHEYE');
  expect(warn.mock.calls).toEqual([[expect.stringContaining('OPENCV_FISHEYE is rendered as a pinhole')]]);
  await expect(read('VR180_L')).rejects.toThrow('camera_model: "VR180_L" is not a camera model');
});
