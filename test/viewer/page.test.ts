// Uses the built viewer in Chromium, and compares what it shows with what the command makes of its job.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasChromium, serveFolder } from '../support/browser.ts';
import { folderWith, Gltf, image } from '../support/gltf.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { inProject, meanDifference, rgbaOf, splitray, startViewer } from '../support/viewer.ts';
import { MAP, viewerPages } from '../support/viewer-page.ts';

const path = scratchPaths();
const SMALL = ['--size', '48x36', '--samples', '4'];
const MARKUP = '<img src=x onerror=alert(1)>';

describe.skipIf(!hasChromium)('the viewer', () => {
  const { visit, finished, savedPicture, exportedJob, commandPicture, drop } = viewerPages(path);

  // The CPU runs the same WebAssembly in both. A GPU rounds differently, so a few paths go other ways.
  test.each([
    ['cpu', /^CPU: WebAssembly/, 0],
    ['gpu', /^GPU: /, 0.5],
  ])(
    "on the %s, a model is loaded and orbited, and its job gives the command's picture",
    async (device, name, most) => {
      const denoise = device === 'cpu' ? [] : ['--no-denoise'];
      const { url } = await startViewer([
        inProject('examples/still-life.glb'),
        ...SMALL,
        ...denoise,
        '--device',
        device,
      ]);
      const page = await visit(url);
      const first = await savedPicture(page);
      expect(await page.textContent('#device-name')).toMatch(name);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
      await splitray(
        ['render', inProject('examples/still-life.glb'), '-o', 'first.png', ...SMALL, ...denoise, '--device', 'cpu'],
        path(),
      );
      expect(meanDifference(first, await rgbaOf(readFileSync(path('first.png'))))).toBeLessThanOrEqual(most);

      await page.mouse.move(300, 250);
      await page.mouse.down();
      await page.mouse.move(450, 290, { steps: 3 });
      await page.mouse.up();
      const turned = await savedPicture(page);
      expect(meanDifference(turned, first)).toBeGreaterThan(5);
      expect(meanDifference(turned, (await commandPicture(page)).pixels)).toBeLessThanOrEqual(most);

      expect(await page.locator('#queues li', { hasText: 'surfaces' }).textContent()).toMatch(/[1-9]\d?%$/);
      expect(await page.locator('#kernels li', { hasText: 'intersectClosest' }).textContent()).toMatch(/\d m?s$/);
    },
  );

  test('every control is in the job, and works by keyboard', async () => {
    const variants = { [MARKUP]: [0.1, 0.9, 0.2] };
    await writeBox(path('box.glb'), { variants, slide: [0, 0.3, 0], candela: 900, camera: [1, 1, 5] });
    const page = await visit((await startViewer(['box.glb', ...SMALL, '--device', 'cpu'], path())).url);
    const metered = await savedPicture(page);
    await splitray(['render', 'box.glb', '-o', 'metered.png', ...SMALL, '--device', 'cpu'], path());
    expect(meanDifference(metered, await rgbaOf(readFileSync(path('metered.png'))))).toBeLessThan(0.5);
    await drop(page, { 'sky.hdr': MAP });
    expect(await savedPicture(page)).not.toEqual(metered);
    await page.getByLabel('Lighting').selectOption("The scene's own");
    expect(await savedPicture(page)).toEqual((await commandPicture(page)).pixels);

    const press = async (label, ...keys) => {
      for (const key of keys) await page.getByLabel(label, { exact: true }).press(key);
    };
    await press('Lighting', 'End');
    await finished(page);
    await press('Variant', 'ArrowDown');
    await press('Time', 'End');
    await press('Rotation', 'ArrowRight');
    await press('Strength', 'ArrowLeft');
    await press('Background', 'ArrowDown');
    await press('Floor shadow', 'Space');
    await press('Exposure', 'ArrowLeft', 'ArrowLeft');
    await press('Tone map', 'ArrowDown');
    await press('Samples', 'ArrowDown');
    for (const _ of ['to frame the box', 'and to no effect']) {
      await page.locator('canvas').press('Home');
      await finished(page);
    }
    for (const key of ['d', 'ArrowLeft', 'Shift+ArrowUp', '+', 'Enter']) await page.keyboard.press(key);
    await page.getByText('Focused on').waitFor();
    await press('Field of view', 'ArrowRight');
    const shown = await savedPicture(page);
    const { job, pixels } = await commandPicture(page);
    expect(job).toMatchObject({
      ...{ variant: MARKUP, time: 1, rig: 'sunset', environment: { rotation: 5, intensity: 0.95 }, ground: 'none' },
      ...{ background: '#1c1d21', exposure: -0.2, toneMap: 'agx', samples: 16, denoise: false },
      camera: { fov: 31, apertureRadius: expect.any(Number), focusDistance: expect.any(Number) },
    });
    expect(pixels).toEqual(shown);
    expect(await page.locator('img[src=x]').count()).toBe(0);

    await page.getByLabel('Pass').selectOption('normal');
    const normals = await savedPicture(page);
    expect(meanDifference(normals, (await commandPicture(page, 'normal')).pixels)).toBeLessThan(0.1);
    await page.getByLabel('Pass').selectOption('depth');
    const depths = await savedPicture(page);
    expect([depths[0], depths[4 * (18 * 48 + 24)] > 128]).toEqual([0, true]);
  });

  test('a scene is served with the files that it reaches for, and its map', async () => {
    const gltf = new Gltf();
    gltf.wear({ emissiveFactor: [1, 1, 1], emissiveTexture: { index: gltf.texture('../skin.png') } });
    const folder = folderWith({
      'models/quad.gltf': gltf.text('skin.png'),
      'models/skin.png': gltf.binary,
      'skin.png': await image(1, 1, [0, 255, 0, 255]).png().toBuffer(),
      'sky.hdr': MAP,
    });
    const flags = ['--allow-outside', '--environment', 'sky.hdr', '--no-denoise', '--device', 'cpu'];
    const page = await visit((await startViewer(['models/quad.gltf', ...SMALL, ...flags], folder)).url);
    const shown = await savedPicture(page);
    expect((await commandPicture(page)).pixels).toEqual(shown);
  });

  test('a pbrt scene keeps its own light, and follows the keys though it is left-handed', async () => {
    const text = `LookAt 0 0 5  0 0 0  0 1 0  Camera "perspective" "float fov" 40  WorldBegin
      LightSource "infinite" "rgb L" [0 0 0.5]  Include "parts/ball.pbrt"`;
    const ball = 'AreaLightSource "diffuse" "rgb L" [1 0 0]  Shape "sphere" "float radius" 0.5';
    const folder = folderWith({ 'scene.pbrt': text, 'parts/ball.pbrt': ball });
    const flags = [...SMALL, '--no-denoise', '--device', 'cpu'];
    const page = await visit((await startViewer(['scene.pbrt', ...flags], folder)).url);
    await splitray(['render', 'scene.pbrt', '-o', path('own.png'), ...flags], folder);
    expect(await savedPicture(page)).toEqual(await rgbaOf(readFileSync(path('own.png'))));

    await page.locator('canvas').focus();
    for (let press = 0; press < 10; press++) await page.keyboard.press('Shift+ArrowRight');
    const moved = await savedPicture(page);
    const isBall = (x) => moved[4 * (18 * 48 + x)] > 200;
    expect([13, 24, 35].map(isBall)).toEqual([false, false, true]);
    expect((await commandPicture(page)).pixels).toEqual(moved);
  });

  test('as a static site on a phone, it takes drops and touches, and outlives bad files', async () => {
    const site = await serveFolder(inProject('dist'));
    onTestFinished(site.close);
    const page = await visit(`${site.url}viewer/?device=cpu`, {
      viewport: { width: 320, height: 480 },
      isMobile: true,
      hasTouch: true,
    });
    await page.getByText('Drop a model here').waitFor();
    const error = page.getByRole('alert');
    await drop(page, { 'notes.txt': 'hello' });
    await error.getByText('notes.txt: this is not a model').waitFor();

    const model = readFileSync(await writeBox(path('dropped.glb')));
    await drop(page, { 'flag.obj': 'v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n' });
    await page.getByLabel('Denoise').uncheck();
    await page.getByLabel('Samples').selectOption('4');
    await page.getByLabel('Up axis').selectOption('Z');
    await finished(page);
    expect((await exportedJob(page)).job).toMatchObject({ scene: 'flag.obj', up: 'z' });
    await drop(page, { 'dropped.glb': model });
    const first = await savedPicture(page);
    expect(await error.isVisible()).toBe(false);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);

    for (const name of [`${MARKUP}.glb`, 'broken.hdr']) {
      await drop(page, { [name]: model.subarray(0, 99) });
      await error.getByText(`${name}: `).waitFor();
    }
    await page.getByRole('button', { name: 'Dismiss' }).tap();
    expect(await page.locator('img[src=x]').count()).toBe(0);
    expect(await savedPicture(page)).toEqual(first);

    writeFileSync(path('sky.hdr'), MAP);
    await page.locator('input[type=file]').setInputFiles(path('sky.hdr'));
    await finished(page);
    const { x, y, width, height } = await page.locator('canvas').boundingBox();
    const [middle, level] = [x + width / 2, y + height / 2];
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...across) =>
      session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: across.map((dx) => ({ x: middle + dx, y: level })),
      });
    await touch('touchStart', 0);
    await touch('touchMove', 40);
    await touch('touchEnd');
    const distanceOf = ({ position, target }) => Math.hypot(...position.map((at, axis) => at - target[axis]));
    const turned = (await exportedJob(page)).job.camera;
    expect(turned.position[0]).toBeLessThan(0);
    await touch('touchStart', -60, 60);
    await touch('touchMove', -30, 30);
    await touch('touchEnd');
    await page.touchscreen.tap(middle, level);
    await page.getByText('Focused on').waitFor();
    const shown = await savedPicture(page);
    const { job, pixels } = await commandPicture(page);
    expect(job).toMatchObject({ scene: 'dropped.glb', environment: { file: 'sky.hdr' }, width: 320 });
    expect(distanceOf(job.camera) / distanceOf(turned)).toBeCloseTo(2, 3);
    expect(pixels.equals(shown)).toBe(true);
  });
});
