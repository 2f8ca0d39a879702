import { expect, test } from 'vitest';
import { MODEL_3MF, model3mf, object3mf, package3mf, zipOf } from '../support/authored-files.ts';
import { close, cornersOf, readFiles } from '../support/scene-files.ts';

const read = (model, more = {}) => readFiles({ 'a.3mf': package3mf(model, more) });
const holder = (id, inner, more = '') => `<object id="${id}" ${more}><components>${inner}</components></object>`;

test('each kind of property', async () => {
  const { materials, primitives, warnings } = await read(MODEL_3MF);
  const [red, blue, painted, textured, mixed, layered] = materials;
  expect(warnings).toEqual([]);
  expect(red).toMatchObject({ name: 'red', baseColor: [1, 0, 0], alpha: 1, metallic: 0 });
  expect(blue).toMatchObject({ name: 'blue', baseColor: [0, 0, 1], metallic: 1, roughness: 0.25 });
  expect([...painted.baseColor, ...primitives[2].colors.slice(0, 8)]).toEqual(
    close([1, 1, 1, 0, 1, 0, 1, 0.216, 0.216, 0.216, 1], 3),
  );
  expect(textured.textures.baseColor).toMatchObject({ wrapU: 'repeat', wrapV: 'mirror' });
  expect([...primitives[3].uvs[0]]).toEqual([1, 0.75, 0, 1, 0, 1]);
  expect(mixed.baseColor).toEqual([0.25, 0, 0.75]);
  expect([...(await layered.textures.baseColor.image.decode())].map(Math.sign)).toEqual([1, 0, 0, 1, 0, 1, 0, 1]);
});

test('components in other parts, in inches with Z up', async () => {
  const component = '<component p:path="/3D/b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>';
  const { scene } = await readFiles({
    'a.3mf': zipOf({
      '_rels/.rels': '<Relationships><Relationship Type="x/3dmodel" Target="/top.model"/></Relationships>',
      'top.model': model3mf(
        holder(1, component),
        '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 9 0 2"/><item objectid="1"/>',
        'inch',
      ),
      '3D/b.model': model3mf(object3mf('id="1"', ''), ''),
    }),
  });
  expect(cornersOf(scene)[0]).toEqual(close([9 * 0.0254, 2 * 0.0254, -0.0254]));
  expect(scene.instances[0].mesh).toBe(scene.instances[1].mesh);
});

test('a body takes the colour of the object that holds it', async () => {
  const resources = `<m:colorgroup id="3"><m:color color="#00FF00"/></m:colorgroup>${object3mf('id="1"', '')}${holder(2, '<component objectid="1"/>', 'pid="3" pindex="0"')}`;
  expect((await read(model3mf(resources, '<item objectid="2"/>'))).materials).toMatchObject([
    { name: '#00ff00', baseColor: [0, 1, 0] },
  ]);
});

test('an extension that is not read is named', async () => {
  expect((await read(MODEL_3MF.replace('</mesh>', '<b:beamlattice/></mesh>'))).warnings.join()).toContain(
    '"beamlattice" is left out',
  );
});

test('faults are refused with their line', async () => {
  const lineOf = (mark) => MODEL_3MF.slice(0, MODEL_3MF.indexOf(mark)).split('\n').length;
  await expect(read(MODEL_3MF.replace('objectid="7"', 'objectid="8"'))).rejects.toThrow(
    `a.3mf: 3D/3dmodel.model, line ${lineOf('<object id="8"')}: it holds itself`,
  );
  await expect(read(MODEL_3MF.replace('v3="2"', 'v3="3"'))).rejects.toThrow(
    'index 3 of triangle 0 is out of range for 3 vertices',
  );
  await expect(read(MODEL_3MF.replace('pids="2 4"', 'pids="6"'))).rejects.toThrow('in a cycle');
  await expect(read(MODEL_3MF.slice(0, MODEL_3MF.indexOf('v3=')))).rejects.toThrow('malformed or cut short');
  const doubling = Array.from({ length: 60 }, (_, at) => holder(at + 1, `<component objectid="${at}"/>`.repeat(2)));
  await expect(read(model3mf(object3mf('id="0"', '') + doubling.join(''), '<item objectid="60"/>'))).rejects.toThrow(
    'past the limit on instances',
  );
});
