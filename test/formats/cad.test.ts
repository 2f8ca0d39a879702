import { expect, test } from 'vitest';
import { STEP_DISC, stepAssembly } from '../support/authored-files.ts';
import { close, cornersOf, readFiles } from '../support/scene-files.ts';

/** Open CASCADE takes a few seconds to start. */
const SLOW = { timeout: 120_000 };

function boundsOf(scene) {
  const corners = cornersOf(scene);
  return [Math.min, Math.max].flatMap((pick) =>
    [0, 1, 2].map((axis) => pick(...corners.map((corner) => corner[axis]))),
  );
}

test('an assembly places the part that another file holds, with its name and colour', SLOW, async () => {
  const { model, scene, materials, warnings } = await readFiles({
    'top.stp': stepAssembly('parts/disc.stp'),
    'parts/disc.stp': STEP_DISC,
  });
  expect(warnings).toEqual([]);
  expect(model.asset.nodes.map(({ name }) => name)).toEqual(['Gerät', 'holder', 'disc']);
  expect(materials).toMatchObject([{ name: '#ff0000', baseColor: [1, 0, 0] }]);
  expect(boundsOf(scene)).toEqual(close([0.05, -0.01, -0.01, 0.05, 0.01, 0.01], 3));
});

test('an IGES surface in inches', SLOW, async () => {
  const lines = (letter, texts) =>
    texts.map((text, at) => `${text.padEnd(72)}${letter}${String(at + 1).padStart(7)}\n`).join('');
  const fields = (...values) => values.map((value) => String(value).padStart(8)).join('');
  const patch = [
    '128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,',
    '0.,0.,0.,2.,0.,0.,0.,1.,0.,2.,1.,0.,0.,1.,0.,1.;',
  ];
  const iges =
    lines('S', ['']) +
    lines('G', [',,1Ha,1Ha,1Ha,1Ha,32,38,6,308,15,1Ha,1.,1,4HINCH,1,1.,', '15H20200101.000000,0.0001,9.,,,11,0;']) +
    lines('D', [fields(128, 1, 0, 0, 0, 0, 0, 0, '00000000'), fields(128, 0, 0, 2, 0)]) +
    lines(
      'P',
      patch.map((text) => text.padEnd(64) + fields(1)),
    ) +
    lines('T', ['S      1G      2D      2P      2']);
  expect(boundsOf((await readFiles({ 'a.igs': iges })).scene)).toEqual(close([0, 0, -0.0254, 0.0508, 0, 0]));
  await expect(readFiles({ 'a.igs': iges.slice(0, -81) })).rejects.toThrow('a.igs: the file is cut short');
});

test('nothing comes back silently empty', SLOW, async () => {
  await expect(readFiles({ 'top.stp': stepAssembly('gone.stp') })).rejects.toThrow(
    'top.stp: product "holder": gone.stp',
  );
  await expect(readFiles({ 'a.stp': stepAssembly('b.stp'), 'b.stp': stepAssembly('a.stp') })).rejects.toThrow('cycle');
  await expect(readFiles({ 'a.stp': stepAssembly('notes.pdf') })).rejects.toThrow('a.stp: it holds no surfaces');
  await expect(readFiles({ 'a.stp': STEP_DISC.slice(0, 900) })).rejects.toThrow('a.stp: the file is cut short');
  await expect(readFiles({ 'a.stp': 'solid' })).rejects.toThrow('neither STEP nor IGES');
});
