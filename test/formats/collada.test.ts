import { expect, test } from 'vitest';
import { cross, subtract } from '../../src/scene/matrix.ts';
import { DAE, daeFile, daeGeometry, PNG } from '../support/authored-files.ts';
import { close, cornersOf, readFiles } from '../support/scene-files.ts';

const read = (text, options = {}) => readFiles({ 'a.dae': text, 'skin.png': PNG }, options);
const SHOW = '<instance_geometry url="#g"/>';
const TRIANGLE = daeGeometry('g', '1 0 0 0 1 0 0 0 1', '<triangles> VERTEX <p>0 1 2</p> </triangles>');

test('a skin over a morph follows its channels', async () => {
  const { model, warnings } = await read(DAE);
  expect([warnings, model.durationSeconds()]).toEqual([[], 2]);
  expect(cornersOf(model.pose({ time: 0.5 })).flat()).toEqual(close([1, 0.5, 0, 0, 2.5, 0, 0, 0, 1]));
});

test('an effect, its texture, a camera and a light', async () => {
  const { scene, materials, primitives } = await read(DAE);
  expect(materials[0]).toMatchObject({
    name: 'paint',
    alpha: expect.closeTo(0.75),
    roughness: 0.5,
    textures: { baseColor: { wrapV: 'clamp', image: { width: 2 } } },
  });
  expect([...primitives[0].uvs[0]]).toEqual([1, 0.75, 0, 1, 0, 0]);
  expect(scene.camera).toMatchObject({
    aspectRatio: 2,
    projection: { fovYRadians: expect.closeTo(2 * Math.atan(0.5)) },
  });
  expect(scene.lamps).toMatchObject([{ type: 'spot', positionWorld: [0, 0, 9], directionWorld: close([0, 0, -1]) }]);
});

test.each([
  ['<polylist> VERTEX <vcount>6</vcount> <p>1 5 4 7 3 0</p> </polylist>', 4],
  ['<polygons> VERTEX <p>0 1 2</p> <p>0 2 3</p> </polygons>', 9],
  ['<polygons> VERTEX <ph> <p>0 1 2 3</p> <h>4 5 6 7</h> </ph> </polygons>', 8],
  ['<tristrips> VERTEX <p>0 1 3 2</p> </tristrips>', 9],
  ['<trifans> VERTEX <p>0 1 2 3</p> </trifans>', 9],
])('%s covers its area, facing one way', async (faces, area) => {
  const points = '0 0 0 3 0 0 3 3 0 0 3 0 1 1 0 2 1 0 2 2 0 1 2 0';
  const corners = cornersOf((await read(daeFile(daeGeometry('g', points, faces), `<node>${SHOW}</node>`))).scene);
  const areas = corners.flatMap((a, at) =>
    at % 3 ? [] : cross(subtract(corners[at + 1], a), subtract(corners[at + 2], a))[2] / 2,
  );
  expect(Math.min(...areas)).toBeGreaterThanOrEqual(0);
  expect(areas.reduce((sum, one) => sum + one)).toBe(area);
});

test('lines are rods', async () => {
  const { primitives } = await read(
    daeFile(
      daeGeometry('g', '0 0 0 1 0 0 1 1 0', '<linestrips> VERTEX <p>0 1 2</p> </linestrips>'),
      `<node>${SHOW}</node>`,
    ),
  );
  expect([primitives[0].strands?.type, ...primitives[0].positions]).toEqual([
    'lines',
    0,
    0,
    0,
    1,
    0,
    0,
    1,
    0,
    0,
    1,
    1,
    0,
  ]);
});

test.each([
  ['Z_UP', [1, 1.5, -0.5]],
  ['X_UP', [-0.5, 1, 1.5]],
])('instanced nodes, transforms in order, units and %s', async (axis, expected) => {
  const library = `<asset><unit meter="0,5"/><up_axis>${axis}</up_axis></asset><library_nodes><node id="n">${SHOW}</node></library_nodes>`;
  const node =
    '<node><matrix>1 0 0 2 0 1 0 0 0 0 1 3 0 0 0 1</matrix><rotate>0 0 1 90</rotate><instance_node url="#n"/></node>';
  const { scene } = await read(daeFile(TRIANGLE, node + node, library));
  expect(cornersOf(scene)[0]).toEqual(close(expected));
  expect(scene.instances[0].mesh).toBe(scene.instances[1].mesh);
});

test('a model in map coordinates keeps its detail', async () => {
  const { scene } = await read(
    daeFile(TRIANGLE.replace('1 0 0 0 1 0 0 0 1', '5000000.01 0 0 5000000 1 0 5000000 0 1'), `<node>${SHOW}</node>`),
  );
  expect(cornersOf(scene)[0]).toEqual(close([5000000.01, 0, 0]));
});

test('what is skipped is named', async () => {
  const { warnings } = await read(daeFile(TRIANGLE, `<node>${SHOW}<instance_node url="b.dae#n"/></node>`));
  expect(warnings).toEqual(['a.dae: the node "b.dae#n" is left out, since other documents are not read.']);
});

test('cycles, explosions, huge counts and cut files are refused with the cause', async () => {
  await expect(read(daeFile('', '<node id="n"><instance_node url="#n"/></node>'))).rejects.toThrow(
    'a.dae: line 3: it holds itself',
  );
  const doubling = Array.from(
    { length: 60 },
    (_, at) => `<node id="n${at}">${`<instance_node url="#n${at + 1}"/>`.repeat(2)}</node>`,
  );
  await expect(read(daeFile('', doubling.join('')))).rejects.toThrow('past the limit on instances');
  await expect(read(DAE.replace('<vcount> 3 ', '<vcount> 4000000000 '))).rejects.toThrow('declare 4000000000 corners');
  await expect(read(DAE.replace('stride="3"', 'stride="3" count="4000000000"'))).rejects.toThrow(
    'declares 4000000000 elements',
  );
  await expect(read(DAE.replace('skin source="#morph"', 'skin source="#skin"'))).rejects.toThrow('form a cycle');
  await expect(read(DAE.slice(0, 999))).rejects.toThrow(
    /a.dae: line \d+, column \d+: its XML is malformed or cut short/,
  );
  await expect(read('<a/>'.repeat(5e6))).rejects.toThrow('more than the 4,000,000 tags');
  await expect(read('<a>'.repeat(1e5))).rejects.toThrow('nested too deeply');
});
