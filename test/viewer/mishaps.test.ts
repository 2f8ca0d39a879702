// What the viewer does when things come in an awkward order, or go wrong.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasChromium } from '../support/browser.ts';
import { box, folderWith, Gltf, image } from '../support/gltf.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { meanDifference, startViewer } from '../support/viewer.ts';
import { MAP, viewerPages } from '../support/viewer-page.ts';

const path = scratchPaths();
const TINY = ['--size', '24x18', '--samples', '1', '--no-denoise', '--device', 'cpu'];
const WINDOW = { viewport: { width: 760, height: 400 } };

/** Far from the origin, with a camera, and with two clips that slide it different ways. */
function farBox() {
  const gltf = new Gltf();
  const node = gltf.node({ mesh: gltf.mesh(box([100, 100, 100])), translation: [-5000, 0, -5000] });
  const camera = gltf.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 1 } });
  gltf.node({ name: 'still', camera, translation: [-5000, 0, -4700] });
  for (const [name, x] of Object.entries({ left: -5100, right: -4900 })) {
    const input = gltf.accessor('SCALAR', [0, 1], { min: [0], max: [1] });
    const output = gltf.accessor('VEC3', [-5000, 0, -5000, x, 0, -5000]);
    const channels = [{ sampler: 0, target: { node, path: 'translation' } }];
    gltf.add('animations', { name, samplers: [{ input, output }], channels });
  }
  return folderWith({ 'far.glb': gltf.glb() });
}

describe.skipIf(!hasChromium)('the viewer', () => {
  const { visit, finished, downloaded, savedPicture, exportedJob, drop } = viewerPages(path);
  const view = async (args, folder = path(), options = WINDOW) =>
    visit((await startViewer([...TINY, ...args], folder)).url, options);

  test('orbits a normalised model, keeps the lens when it frames it, and lets S save from a menu', async () => {
    const page = await view(['far.glb', '--normalize', '--camera', 'auto'], farBox());
    await finished(page);
    await page.locator('canvas').press('ArrowLeft');
    const { target } = (await exportedJob(page)).job.camera;
    expect(Math.hypot(...target)).toBeLessThan(0.3);

    await page.getByLabel('Field of view').press('ArrowRight');
    await page.getByLabel('Aperture').press('ArrowRight');
    await page.getByLabel('View', { exact: true }).selectOption('Whole model');
    await finished(page);
    expect((await exportedJob(page)).job.camera).toEqual({ fov: 31, apertureRadius: expect.any(Number) });
    expect(await page.getByLabel('View', { exact: true }).inputValue()).toBe('framed');

    await downloaded(page, () => page.getByLabel('Lighting').press('s'));
    expect(await page.getByLabel('Lighting').inputValue()).toBe('studio');
  });

  test('plays the clip that is chosen, and saves nothing later for a press while it was stopped', async () => {
    const page = await view(['far.glb', '--time', '1', '--variant', 'none'], farBox());
    const downloads = [];
    page.on('download', (download) => downloads.push(download.suggestedFilename()));
    await page.locator('[data-state=failed]').waitFor();
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('Nothing was saved').waitFor();
    await drop(page, { 'far.glb': readFileSync(`${farBox()}/far.glb`) });
    await page.getByLabel('Time').press('End');
    const pictures = [];
    for (const clip of ['left', 'right']) {
      await page.getByLabel('Clip').selectOption(clip);
      pictures.push(await savedPicture(page));
    }
    expect(meanDifference(...pictures)).toBeGreaterThan(2);
    expect(downloads).toEqual(['far-render.png', 'far-render.png']);
    expect((await exportedJob(page)).job.animation).toBe('right');
  });

  test('without a model it keeps its flags and shows a map, and a failed open changes nothing', async () => {
    const page = await view(['--background', 'transparent', '--tone-map', 'agx', '--up', 'z']);
    await drop(page, { 'sky.hdr': MAP });
    await page.getByText('sky.hdr will light it').waitFor();
    await page.locator('canvas').waitFor();
    const sky = await page.evaluate(() => [...picture.getContext('2d').getImageData(0, 0, 1, 1).data]);
    expect(Math.max(sky[0], sky[2])).toBeGreaterThan(sky[1] + 20);

    const model = readFileSync(await writeBox(path('Box.glb')));
    await drop(page, { 'Box.glb': model, '._Box.glb': 'a resource fork' });
    await finished(page);
    await drop(page, { 'other.hdr': MAP });
    await finished(page);
    const { job } = await exportedJob(page);
    expect(job).toMatchObject({ scene: 'Box.glb', width: 24, up: 'z', toneMap: 'agx', background: 'transparent' });
    expect(job.environment).toEqual({ file: 'other.hdr' });

    const before = await savedPicture(page);
    await drop(page, { 'cut.glb': model.subarray(0, 99), 'dim.hdr': MAP.map((byte) => (byte === 0x80 ? 0x7c : byte)) });
    await page.getByRole('alert').getByText('cut.glb: ').waitFor();
    expect(await savedPicture(page)).toEqual(before);
    expect((await exportedJob(page)).job).toEqual(job);
    expect(await page.getByRole('alert').isVisible()).toBe(true);
    await page.locator('canvas').press('ArrowLeft');
    expect(await page.getByRole('alert').isVisible()).toBe(false);
  });

  test("at 320 pixels nothing is cut off, and the command explains an EXR and spares the model's files", async () => {
    const gltf = new Gltf();
    const [emissiveTexture, normalTexture] = ['chair.png', 'Chair-Render.png'].map((uri) => ({
      index: gltf.texture(uri),
    }));
    gltf.wear({ emissiveFactor: [1, 1, 1], emissiveTexture, normalTexture });
    const texture = await image(1, 1, [128, 128, 255, 255]).png().toBuffer();
    const files = { 'chair.gltf': gltf.text('chair.bin'), 'chair.bin': gltf.binary };
    const folder = folderWith({ ...files, 'chair.png': texture, 'Chair-Render.png': texture });
    const page = await view(['chair.gltf'], folder, { viewport: { width: 320, height: 480 }, hasTouch: true });
    await finished(page);
    expect((await exportedJob(page)).args[3]).toBe('chair-render2.png');

    await page.getByLabel('Pass').selectOption('depth');
    await page.getByLabel('Device').scrollIntoViewIfNeeded();
    const save = await page.getByRole('button', { name: 'Save' }).boundingBox();
    expect([await page.evaluate(() => scrollY > 100), save.y >= 0]).toEqual([true, true]);
    await page.getByRole('button', { name: 'Export job' }).click();
    await page.getByText('the command writes chair-render2-depth.exr').waitFor();
    const cutOff = await page.evaluate(() =>
      [...document.querySelectorAll('button, select, input, label')]
        .filter((control) => {
          const [own, row] = [control, control.parentElement].map((item) => item.getBoundingClientRect());
          return own.width > 0 && (own.left < row.left - 3 || own.right > Math.min(320, row.right + 3));
        })
        .map(({ outerHTML }) => outerHTML),
    );
    expect(cutOff).toEqual([]);
  });
});
