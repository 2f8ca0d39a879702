// The viewer's tree, added models and jobs of several files, against what the command makes of its job.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hiddenNodes, withTint, withVisibility } from '../../src/viewer/node-edits.ts';
import { hasChromium } from '../support/browser.ts';
import { box, folderWith, Gltf, image } from '../support/gltf.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { meanDifference, rgbaOf, splitray, startViewer } from '../support/viewer.ts';
import { viewerPages } from '../support/viewer-page.ts';

const path = scratchPaths();
const TINY = ['--size', '32x24', '--samples', '2', '--no-denoise', '--device', 'cpu'];
const WINDOW = { viewport: { width: 760, height: 500 } };

function table() {
  const gltf = new Gltf();
  const part = (name, sides, translation) => gltf.add('nodes', { name, mesh: gltf.mesh(box(sides)), translation });
  gltf.node({
    name: 'table',
    children: [part('top', [3, 1, 3], [0, 0, 0]), part('<b>leg', [0.4, 1, 0.4], [1, -1, 1])],
  });
  return gltf.glb();
}

test("a node's tick and colour follow a job's rules, and leave no empty edits", () => {
  const tree = [
    { name: 'car', path: '/car' },
    { name: 'wheel 1', path: '/car/wheel 1', parent: 0 },
    { name: 'wheel 2', path: '/car/wheel 2', parent: 0 },
  ];
  const byGlob = { '/car/wheel 1': { material: { metallic: 1 } }, 'wheel*': { visible: false } };
  expect(hiddenNodes(tree, byGlob)).toEqual([false, true, true]);
  expect(hiddenNodes(tree, withVisibility(tree, byGlob, 1, true))).toEqual([false, false, true]);
  const hidden = withVisibility(tree, undefined, 0, false);
  expect(hiddenNodes(tree, withVisibility(tree, hidden, 2, true))).toEqual([true, true, false]);
  expect(withVisibility(tree, hidden, 0, true)).toBeUndefined();
  expect(withTint(tree, withTint(tree, byGlob, 1, '#f00'), 1, undefined)).toEqual(byGlob);
});

describe.skipIf(!hasChromium)('the viewer', () => {
  const { visit, finished, savedPicture, commandPicture } = viewerPages(path);

  test('picks, recolours and hides parts, adds models, and exports all that', async () => {
    writeFileSync(path('table.glb'), table());
    const page = await visit((await startViewer(['table.glb', ...TINY], path())).url, WINDOW);
    // Playwright intercepts choosers only some time after it gains a listener, which a key press can outrun.
    page.on('filechooser', () => {});
    const plain = await savedPicture(page);
    await page.getByRole('button', { name: 'Pick by clicking' }).click();
    await page.locator('canvas').press('Enter');
    await page.getByRole('button', { name: 'top', pressed: true }).waitFor();
    await page.getByLabel('Colour').fill('#2040ff');
    await page.getByLabel('Show <b>leg').uncheck();
    expect(meanDifference(await savedPicture(page), plain)).toBeGreaterThan(3);

    const addBox = async (name) => {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.keyboard.press('a')]);
      await chooser.setFiles(await writeBox(path('box.glb')));
      await page.getByRole('button', { name, exact: true }).first().waitFor();
      await finished(page);
    };
    await addBox('box');
    await page.getByRole('button', { name: 'top' }).first().click();
    await addBox('box 2');
    const shown = await savedPicture(page);
    const { job, pixels } = await commandPicture(page);
    expect(job.instances).toEqual({
      '/table/top': { material: { tint: '#2040ff' } },
      '/table/<b>leg': { visible: false },
    });
    expect(job.objects).toEqual([
      { scene: 'box.glb', name: 'box', on: '/table/top' },
      { scene: 'box.glb', name: 'box 2', position: [expect.closeTo(2.15), -1, 0] },
    ]);
    expect(pixels).toEqual(shown);
  });

  test("shows a job's objects, materials and their files, from several folders", async () => {
    const gltf = new Gltf();
    gltf.wear({ name: 'label', doubleSided: true });
    const job = {
      objects: [
        { scene: '../stock/table.glb' },
        ...[-1, 0.2].map((x) => ({ scene: 'a #1/card.gltf', on: 'top', position: [x, 0, 0] })),
      ],
      materials: { label: { emissive: 'white', textures: { emissive: '../art/50% red.png' } } },
      variants: { legless: { instances: { '*leg': { visible: false } } } },
    };
    const folder = folderWith({
      'jobs/job.json': JSON.stringify(job),
      'jobs/a #1/card.gltf': gltf.text('card.bin'),
      'jobs/a #1/card.bin': gltf.binary,
      'stock/table.glb': table(),
      'art/50% red.png': await image(1, 1, [255, 0, 0, 255]).png().toBuffer(),
    });
    const page = await visit((await startViewer(['jobs/job.json', ...TINY], folder)).url, WINDOW);
    const shown = await savedPicture(page);
    await splitray(['render', 'jobs/job.json', '-o', path('staged.png'), ...TINY], folder);
    expect(shown).toEqual(await rgbaOf(readFileSync(path('staged.png'))));
    expect(await page.getByLabel('Show <b>leg').isChecked()).toBe(false);
    expect((await commandPicture(page)).pixels).toEqual(shown);
  });
});
