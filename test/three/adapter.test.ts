// Runs `splitray/three` in Chromium, against the command's pictures and against three.js's own.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasChromium, launchChromium, serveFolder } from '../support/browser.ts';
import { box, Gltf, image, QUAD } from '../support/gltf.ts';
import { scratchPaths } from '../support/models.ts';
import { inProject, meanDifference, rgbaOf, splitray } from '../support/viewer.ts';

const path = scratchPaths();
const [WIDTH, HEIGHT] = [48, 36];
const pixelAt = (pixels, x, y) => pixels.slice(4 * (y * WIDTH + x), 4 * (y * WIDTH + x + 1));

async function writeModel() {
  const gltf = new Gltf();
  const colors = await image(2, 2, [250, 40, 40, 40, 250, 40, 40, 40, 250, 250, 250, 40]).png().toBuffer();
  const map = { index: gltf.texture(colors) };
  gltf.json.images[0].mimeType = 'image/png';
  const painted = { pbrMetallicRoughness: { baseColorTexture: map, metallicRoughnessTexture: map }, doubleSided: true };
  const coated = {
    pbrMetallicRoughness: { baseColorFactor: [0.7, 0.2, 0.1, 1], metallicFactor: 0, roughnessFactor: 0.6 },
    extensions: { KHR_materials_clearcoat: { clearcoatFactor: 0.8, clearcoatRoughnessFactor: 0.2 } },
  };
  const mesh = (geometry, material, min, max) => {
    const POSITION = gltf.accessor('VEC3', geometry.POSITION, { min, max });
    return gltf.mesh({ ...geometry, POSITION }, { material: gltf.add('materials', material) });
  };
  gltf.node({ mesh: mesh(QUAD, painted, [0, 0, 0], [1, 1, 0]), translation: [-2, -1.5, -1], scale: [3, 3, 3] });
  gltf.node({ mesh: mesh(box([1, 2, 1]), coated, [-0.5, -1, -0.5], [0.5, 1, 0.5]), translation: [0.8, 0, 0] });
  gltf.node({ extensions: { KHR_lights_punctual: { light: 0 } }, translation: [2, 2, 3] });
  gltf.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: 30 }] } };
  gltf.json.extensionsUsed = ['KHR_lights_punctual', 'KHR_materials_clearcoat'];
  writeFileSync(path('model.glb'), gltf.glb());
  // An ambient light is traced as such a map, so the two draw the same random directions.
  const header = '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n';
  writeFileSync(path('white.hdr'), header + '\x80\x80\x80\x81'.repeat(32 * 64), 'latin1');
  return [...gltf.glb()];
}

describe.skipIf(!hasChromium)('splitray/three', () => {
  let browser;
  let server;
  let page;
  const complaints = [];
  afterEach(() => expect(complaints.splice(0)).toEqual([]));

  async function openApp(device) {
    const opened = await browser.newPage();
    opened.on('console', (message) => message.text().startsWith('THREE.') && complaints.push(message.text()));
    await opened.goto(`${server.url}test/three/page/`);
    expect(await opened.evaluate((device) => app.open(device), device)).toBe(device);
    return opened;
  }

  beforeAll(async () => {
    [browser, server] = await Promise.all([launchChromium(), serveFolder(inProject(''))]);
    page = await openApp('cpu');
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  test.each(['cpu', 'gpu'])(
    "on the %s, a model that was loaded and orbited is the command's picture",
    async (device) => {
      const app = await openApp(device);
      onTestFinished(() => app.close());
      await app.evaluate((bytes) => window.app.loadModel(bytes), await writeModel());
      await app.mouse.move(100, 100);
      await app.mouse.down();
      await app.mouse.move(85, 110);
      await app.mouse.up();
      const position = await app.evaluate(() => window.app.camera.position.toArray());
      expect(Math.min(...position)).toBeGreaterThan(1);
      const traced = await app.evaluate(() => window.app.tracedPixels({ samples: 8 }));

      const job = {
        ...{ scene: 'model.glb', camera: { position, target: [0, 0, 0], fov: 40 }, environment: { file: 'white.hdr' } },
        ...{ background: '#369', toneMap: 'agx', exposure: -1, width: WIDTH, height: HEIGHT },
        ...{ samples: 8, denoise: false, filter: 'box', noiseThreshold: 0 },
      };
      writeFileSync(path('job.json'), JSON.stringify(job));
      await splitray(['render', 'job.json', '-o', 'job.png', '--device', 'cpu'], path());
      const difference = meanDifference(traced, await rgbaOf(readFileSync(path('job.png'))));
      expect(difference).toBeLessThan(0.25);
      expect(await app.evaluate(() => window.app.warnings)).toEqual([]);
    },
  );

  const each = (name, ...kinds) => kinds.map((kind) => [name, kind]);
  test.each([
    ...['textures', 'meshes', 'normals', 'envMap', 'backdrop'].map((name) => [name, '']),
    ...each('camera', 'perspective', 'orthographic'),
    ...each(
      'tone',
      ...['No', 'Linear', 'Reinhard', 'Cineon', 'ACESFilmic', 'AgX', 'Neutral'].map((name) => `${name}ToneMapping`),
    ),
    ...each('light', 'directional', 'sun', 'point', 'spot', 'area', 'ambient', 'hemisphere'),
    ...each('sky', 'panorama', 'pmrem', 'cube', 'target'),
  ])('traces what three.js draws: %s %s', async (...scene) => {
    const { before, traced, after, warnings } = await page.evaluate(async (scene) => {
      app.build(...scene);
      return {
        before: app.rasterPixels(),
        traced: await app.tracedPixels(),
        after: app.rasterPixels(),
        warnings: app.warnings,
      };
    }, scene);
    expect(meanDifference(traced, before)).toBeLessThan(1);
    expect(after).toEqual(before);
    expect(warnings).toEqual([]);
  });

  test('a ShadowMaterial catches a shadow, and a Phong one gives one warning that names its object', async () => {
    const { pixels, warnings } = await page.evaluate(async () => {
      app.build('shadow');
      await app.tracedPixels();
      return { pixels: await app.tracedPixels(), warnings: app.warnings };
    });
    const [under, beside] = [24, 4].map((x) => pixelAt(pixels, x, 18));
    expect(under[3]).toBeGreaterThan(200);
    expect(under[0]).toBeLessThan(40);
    expect(beside[3]).toBeLessThan(5);
    expect(warnings).toEqual([expect.stringMatching(/^Mesh "table" has a MeshPhongMaterial/)]);
  });

  test('a transparent material with an alphaTest is cut where three.js cuts it, and blends elsewhere', async () => {
    const { drawn, traced } = await page.evaluate(async () => {
      app.build('cutoff');
      return { drawn: app.rasterPixels(), traced: await app.tracedPixels() };
    });
    const reds = (pixels) => pixels.filter((_, at) => at % 4 === 0);
    const [raster, light] = [reds(drawn), reds(traced)];
    const isBlack = (at) => [-WIDTH, -1, 0, 1, WIDTH].every((step) => !raster[at + step]);
    expect(light.filter((red, at) => isBlack(at) && red > 0).length).toBeLessThan(4);
    const sum = (values) => values.reduce((total, red) => total + red);
    expect(sum(light) / sum(raster)).toBeCloseTo(1, 1);
  });

  test('a changed scene is traced as a fresh one is', async () => {
    const steps = await page.evaluate(async () => {
      app.build('textures');
      const [first, second, third] = app.scene.children;
      const changes = [
        () => first.material.color.set('#f80'),
        () => second.translateY(-0.4),
        () => Object.assign(third, { visible: false }),
        () => Object.assign(first.material.map, { needsUpdate: true }).image.getContext('2d').fillRect(0, 0, 20, 20),
        () => first.geometry.scale(0.5, 1, 1),
      ];
      const steps = [];
      for (const change of changes) {
        const before = await app.tracedPixels({ samples: 2 });
        change();
        const after = await app.tracedPixels({ samples: 2 });
        const { scene } = app;
        app.scene = new THREE.Scene();
        await app.tracedPixels({ samples: 1 });
        app.scene = scene;
        steps.push({ before, after, fresh: await app.tracedPixels({ samples: 2 }) });
      }
      return steps;
    });
    for (const { before, after, fresh } of steps) {
      expect(meanDifference(after, before)).toBeGreaterThan(0.5);
      expect(meanDifference(after, fresh)).toBeLessThan(0.01);
    }
  });

  test('toBlob gives a file of any size and shape, and a picture can be stopped or refused', async () => {
    const seen = await page.evaluate(async () => {
      app.build('backdrop');
      const { tracer, renderer, scene, camera } = app;
      const shown = await app.tracedPixels({ samples: 2 });
      const quick = { samples: 2, denoise: false, filter: 'box', noiseThreshold: 0 };
      const fileOf = async (size) => createImageBitmap(await tracer.toBlob({ ...quick, ...size }));
      const [same, wide] = [await fileOf({ height: 36 }), await fileOf({ width: 96, height: 36 })];
      const endless = { width: 16, samples: 1e6, noiseThreshold: 0 };
      const messageOf = (promise) => promise.catch(({ name, message }) => `${name} ${message}`);
      return {
        ...{ shown, same: app.pixelsOf(same), wide: app.pixelsOf(wide) },
        type: (await tracer.toBlob({ ...quick, width: 8, type: 'image/webp' })).type,
        stopped: await tracer.render({ ...endless, onFrame: () => tracer.stop() }),
        aborted: await messageOf(tracer.render({ ...endless, signal: AbortSignal.timeout(50) })),
        badSize: await messageOf(tracer.toBlob({ width: 0 })),
        badCanvas: await messageOf(app.createPathTracer({ renderer, scene, camera, canvas: renderer.domElement })),
        badRenderer: await messageOf(app.createPathTracer({ scene, camera })),
      };
    });
    expect(seen).toMatchObject({
      same: seen.shown,
      type: 'image/webp',
      stopped: false,
      aborted: expect.stringMatching(/^TimeoutError/),
      badSize: expect.stringMatching(/^InputError width: /),
      badCanvas: expect.stringMatching(/^InputError canvas: /),
      badRenderer: expect.stringMatching(/^InputError renderer: /),
    });
    // The grey card is as wide in a wider picture, and not stretched.
    const greyAcross = (pixels, width) =>
      Array.from({ length: width }, (_, x) => pixels.slice(4 * (18 * width + x)).slice(0, 3)).filter((rgb) =>
        rgb.every((value) => Math.abs(value - 0x99) <= 1),
      ).length;
    expect(greyAcross(seen.shown, 48)).toBeGreaterThanOrEqual(12);
    expect(Math.abs(greyAcross(seen.wide, 96) - greyAcross(seen.shown, 48))).toBeLessThanOrEqual(2);
  });

  test('the example builds with no configuration, and fades in from the raster view', async () => {
    await build({ root: inProject('examples/three'), logLevel: 'error', build: { outDir: path('example') } });
    const site = await serveFolder(path('example'));
    const example = await browser.newPage({ viewport: { width: 64, height: 48 } });
    onTestFinished(() => Promise.all([example.close(), site.close()]));
    await example.goto(site.url);
    await example.locator('#photo.shown').waitFor({ timeout: 150_000 });
    const isShownAfterChange = await example.locator('#glaze').evaluate((input) => {
      Object.assign(input, { value: '#ff0000' }).dispatchEvent(new Event('input'));
      return document.querySelector('#photo').classList.contains('shown');
    });
    expect(isShownAfterChange).toBe(false);
    await example.locator('#photo.shown').waitFor({ timeout: 150_000 });
    const [red, green] = await example.evaluate(() => [
      ...document.querySelector('#photo').getContext('2d').getImageData(31, 24, 1, 1).data,
    ]);
    expect(red).toBeGreaterThan(green + 60);
  });
});
