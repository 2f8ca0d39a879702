import { describe, expect, test } from 'vitest';
import { splineGeometry } from '../../src/formats/shared/curves.ts';
import { column, transformPoint, vectorAt } from '../../src/scene/matrix.ts';
import { Gltf } from '../support/gltf.ts';
import { close, PLY_FORMATS, plyFile, readFiles } from '../support/scene-files.ts';

/** Each primitive's type, and the places that its indices name. */
const drawn = ({ instances }) =>
  instances.flatMap(({ mesh, worldFromObject }) =>
    mesh.primitives.map(({ positions, indices, strands }) => [
      strands?.type ?? 'triangles',
      [...(strands?.indices ?? indices)].flatMap((index) =>
        transformPoint(worldFromObject, vectorAt(positions, index)),
      ),
    ]),
  );
const xs = (scene) => drawn(scene).map(([type, xyz]) => [type, xyz.filter((_, at) => at % 3 === 0)]);

test.each([
  [0, 'points', [0, 1, 2]],
  [1, 'lines', [0, 1]],
  [2, 'lines', [0, 1, 1, 2, 2, 0]],
  [3, 'lines', [0, 1, 1, 2]],
])("glTF's mode %i gives %s", async (mode, type, expected) => {
  const gltf = new Gltf();
  gltf.node({ mesh: gltf.mesh({ POSITION: [0, 0, 0, 1, 0, 0, 2, 1, 0] }, { mode }) });
  expect(xs(await gltf.pose())).toEqual([[type, expected]]);
});

describe('mesh files', () => {
  const VERTICES = 'v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 2 1 0 0 0 1\nv 3 0 0 1 1 1\n';

  test('an OBJ has lines and points beside its faces, and without any of them is a cloud', async () => {
    const { scene, warnings, primitives } = await readFiles({
      'a.obj': `${VERTICES}vt 0 0\nf 1 2 3\nl 4/1 2/1 -2/1\np 1 4`,
    });
    expect(xs(scene)).toEqual([
      ['triangles', [0, 1, 2]],
      ['points', [0, 3]],
      ['lines', [3, 1, 1, 2]],
    ]);
    expect([[...primitives[1].colors], warnings]).toEqual([[1, 0, 0, 1, 1, 1, 1, 1], []]);
    expect(xs((await readFiles({ 'a.obj': VERTICES })).scene)).toEqual([['points', [0, 1, 2, 3]]]);
    await expect(readFiles({ 'a.obj': `${VERTICES}l 1 9` })).rejects.toThrow(
      /line 5, column 5: index 9 is out of range/,
    );
  });

  test.each(PLY_FORMATS)('a PLY in %s is a cloud, or its edges and the vertices on none', async (format) => {
    const header = ['element vertex 3', ...['x', 'y', 'z', 'radius'].map((name) => `property float ${name}`)];
    const rows = [0, 1, 2].map((x) => [x, 0, 0, x + 1].map((value) => ['Float', value]));
    const cloud = await readFiles({ 'a.ply': plyFile(format, header, rows) });
    expect([xs(cloud.scene), [...cloud.primitives[0].strands.radius]]).toEqual([[['points', [0, 1, 2]]], [1, 2, 3]]);
    const withEdge = (end) => ({
      'a.ply': plyFile(
        format,
        [...header, 'element edge 1', 'property int vertex1', 'property int vertex2'],
        [
          ...rows,
          [
            ['Int32', 2],
            ['Int32', end],
          ],
        ],
      ),
    });
    expect(xs((await readFiles(withEdge(0))).scene)).toEqual([
      ['lines', [2, 0]],
      ['points', [1]],
    ]);
    await expect(readFiles(withEdge(3))).rejects.toThrow(/edge 0: index 3 is out of range/);
  });

  test.each([
    ['bare', '1 2 3\n4 5 6', false],
    ['with normals', '1 2 3 0 1 0\n4 5 6 0.6 0 0.8', false],
    ['with an intensity', '1 2 3 77\n4 5 6 12', false],
    ['with bytes', '# a scan\n1\t2\t3\t255\t0\t0\r\n4\t5\t6\t0\t255\t255\r\n', true],
    ['with fractions', '1 2 3 1 0 0\n4 5 6 0 1 1', true],
    ['with normals and then colours', '1 2 3 0 1 0 255 0 0\n4 5 6 0 0 -1 0 255 255', true],
    ['with alpha', '1 2 3 255 0 0 255\n4 5 6 0 255 255 255', true],
    ['as PTS', '1\n1 2 3 -900 255 0 0\n1\n4 5 6 7 0 255 255', true],
    ['with named columns', '//X,Y,Z,Time,R,G,B\n1,2,3,9,255,0,0\n4,5,6,9,0,255,255', true],
    ['with decimal commas', 'x;y;z\n1,0;2;3\n4;5,00;6', false],
  ])('XYZ text %s', async (_, text, isColored) => {
    const { scene, primitives } = await readFiles({ 'a.xyz': text });
    expect(drawn(scene)).toEqual([['points', [1, 2, 3, 4, 5, 6]]]);
    expect(primitives[0].colors).toEqual(isColored ? Float32Array.of(1, 0, 0, 1, 0, 1, 1, 1) : undefined);
  });

  test('a survey in map coordinates keeps its millimetres', async () => {
    const { scene } = await readFiles({ 'a.xyz': '4500000.001 600000 10\n4500000.003 600001 10' });
    expect(xs(scene)[0][1]).toEqual(close([4500000.001, 4500000.003], 6));
  });

  test.each([
    ['', /holds no faces, lines or points/],
    ['1 2 3\n4 5', /line 2, column 4: expected a number/],
    ['2\nwater\nO 0 0 0\nH 0 0 1', /atoms of a molecule/],
  ])('XYZ text %j is refused', async (text, message) => {
    await expect(readFiles({ 'a.xyz': text })).rejects.toThrow(message);
  });
});

test.each([
  ['bspline', 'nonperiodic', [6, 8, 10, 12]],
  ['catmullRom', 'nonperiodic', [6, 8, 10, 12]],
  ['bspline', 'pinned', [0, 2, 4, 6, 8, 10, 12, 14, 16, 18]],
  ['linear', 'periodic', [0, 6, 12, 18, 0]],
])('a %s spline that is %s runs evenly through even points', (basis, wrap, expected) => {
  const positions = [0, 6, 12, 18].flatMap((x) => [x, 0, 0]);
  const geometry = splineGeometry({ basis, wrap, counts: [4], positions }, {});
  expect([...geometry.positions].filter((_, at) => at % 3 === 0)).toEqual(close(expected));
});

describe('pbrt', () => {
  const world = (text, before = '') => readFiles({ 'a.pbrt': `${before} WorldBegin\n${text}` });
  const CURVE = 'Shape "curve" "point3 P" [0 0 0 1 0 0 2 1 0 3 1 0]';

  test('curves that are alike become one primitive, whatever their basis', async () => {
    const quadratic =
      'Shape "curve" "point3 P" [0 0 0 6 0 0 12 0 0] "integer degree" 2 "string basis" "bspline" "float width" 4';
    const { primitives, warnings } = await world(
      `${CURVE} "float width0" 6 "float width1" 0 ${quadratic} ${CURVE} "string type" "cylinder"`,
    );
    expect([primitives.map(({ strands }) => [strands.profile, ...strands.indices]), warnings]).toEqual([
      [
        ['flat', 0, 4],
        ['round', 0],
      ],
      [],
    ]);
    expect([...primitives[0].positions].filter((_, at) => at % 3 === 0)).toEqual([0, 1, 2, 3, 3, 5, 7, 9]);
    expect([...primitives[0].strands.radius]).toEqual([3, 2, 1, 0, 2, 2, 2, 2]);
    await expect(world('Shape "curve" "point3 P" [0 0 0 1 1 1]')).rejects.toThrow(/needs 4 points/);
    await expect(world(`${CURVE} "string type" "ribbon"`)).rejects.toThrow(/needs 2 in "normal N"/);
  });

  test.each([
    ['', { baseColor: [1, 1, 1], ior: 1.55, hair: { eumelanin: 1.3 } }],
    ['"float pheomelanin" 2 "float beta_m" 0.5', { hair: { eumelanin: 0, pheomelanin: 2, roughness: 0.5 } }],
    ['"rgb reflectance" [0.5 0.25 0]', { baseColor: [0.5, 0.25, 0], hair: { eumelanin: 0 } }],
    ['"rgb sigma_a" [1 2 3]', { hair: { absorption: [1, 2, 3] } }],
  ])('hair with %j', async (parameters, expected) => {
    expect((await world(`Material "hair" ${parameters} ${CURVE}`)).materials[0]).toMatchObject(expected);
  });

  test('animated transforms turn and move shapes, copies and the camera, within the shutter', async () => {
    const moving = 'ActiveTransform EndTime Translate 4 0 0 Rotate 90 0 0 1 ActiveTransform All Scale -2 2 2';
    const { model, warnings } = await world(
      `ObjectBegin "o" Shape "sphere" ObjectEnd ${moving} Shape "sphere" "float radius" 3 ObjectInstance "o"`,
      'TransformTimes 1 3 ActiveTransform EndTime Translate 0 0 8 Camera "perspective" "float shutteropen" 1 "float shutterclose" 2.5',
    );
    expect([model.settings, warnings]).toMatchObject([{ time: 1, shutter: 1.5 }, []]);
    const { instances, camera } = model.pose({ time: 2 });
    const tips = instances.map(({ worldFromObject }) => transformPoint(worldFromObject, [1, 0, 0]));
    expect(tips).toEqual([6, 2].map((size) => close([2 - size * Math.SQRT1_2, -size * Math.SQRT1_2, 0])));
    expect([2, 3].map((at) => column(camera.worldFromCamera, at))).toEqual([close([0, 0, -1]), close([0, 0, -4])]);
  });
});
