import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { encodeToKTX2 } from 'ktx2-encoder';
import { MeshoptEncoder } from 'meshoptimizer/encoder';
import sharp from 'sharp';
import { build, createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createRenderer } from '../../src/api/index.ts';
import { hasChromium, launchChromium, serveFolder } from '../support/browser.ts';
import { Gltf, image, QUAD } from '../support/gltf.ts';
import { scratchPaths, writeBox } from '../support/models.ts';
import { installPackage } from '../support/package.ts';

const path = scratchPaths();
const SMALL = { width: 48, height: 32, samples: 8 };

/** The picture that the installed command makes on the CPU. */
function commandPicture(scene, settings) {
  writeFileSync(path('job.json'), JSON.stringify({ scene, ...settings }));
  const command = [path('node_modules/splitray/dist/cli.js'), 'render', 'job.json', '-o', 'job.png', '--device', 'cpu'];
  execFileSync(process.execPath, command, { cwd: path(), stdio: 'pipe' });
  return sharp(path('job.png')).ensureAlpha().raw().toBuffer();
}

const meanDifference = (a, b) => a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / b.length;

describe.skipIf(!hasChromium)('the installed package under Vite', () => {
  let browser;
  let plain;
  let isolated;
  let node;

  beforeAll(async () => {
    installPackage(path());
    // Vite would not pre-bundle the package in a project with an import that is not installed.
    rmSync(path('three'), { recursive: true });
    const probe = `import * as splitray from 'splitray'; import { WebIO } from '@gltf-transform/core';
      Object.assign(window, splitray, { WebIO });`;
    writeFileSync(path('index.html'), `<script type="module">${probe}</script>`);
    await build({ root: path(), logLevel: 'error' });
    await writeBox(path('dist/box.glb'), { color: [0.7, 0.3, 0.1] });
    [browser, plain, isolated, node] = await Promise.all([
      launchChromium(),
      serveFolder(path('dist')),
      serveFolder(path('dist'), { isolated: true }),
      createRenderer({ device: 'cpu', threads: 1 }),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), plain?.close(), isolated?.close(), node?.dispose()]));

  async function openRenderer(server, options) {
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.evaluate(async (options) => {
      window.renderer = await window.createRenderer(options);
      window.picture = async (settings) => [...(await window.renderer.render(settings)).pixels];
    }, options);
    return page;
  }

  test("the example draws the command's picture from the development server, on one thread", async () => {
    const server = await createServer({ root: path(), logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
    const page = await browser.newPage();
    try {
      await page.goto(`${(await server.listen()).resolvedUrls.local[0]}page/`);
      await page.getByText('Finished: 8 samples on WebAssembly SIMD, 1 thread').waitFor({ timeout: 150_000 });
      const drawn = await page.evaluate(() => [
        ...document.querySelector('canvas').getContext('2d').getImageData(0, 0, 160, 120).data,
      ]);
      expect(
        meanDifference(drawn, await commandPicture('still-life.glb', { width: 160, height: 120, samples: 8 })),
      ).toBe(0);
    } finally {
      await Promise.all([page.close(), server.close()]);
    }
  });

  test("WebGPU gives the command's picture", async () => {
    const page = await openRenderer(plain, { device: 'gpu' });
    const settings = { ...SMALL, denoise: false, environment: { color: [0.6, 0.7, 0.9] } };
    const { kind, pixels } = await page.evaluate(async (settings) => {
      await renderer.load('box.glb');
      return { kind: renderer.device.kind, pixels: await picture(settings) };
    }, settings);
    await page.close();
    expect(kind).toBe('gpu');
    expect(meanDifference(pixels, await commandPicture('dist/box.glb', settings))).toBeLessThan(0.1);
  });

  describe('in an isolated page', () => {
    let page;
    beforeAll(async () => {
      page = await openRenderer(isolated, { device: 'cpu', threads: 2 });
    });
    const NOISY = { ...SMALL, denoise: false };
    const fetched = (pattern) => isolated.requests.some((request) => pattern.test(request));

    test("threads give the command's picture, and the weights load only to denoise", async () => {
      expect(await page.evaluate(() => renderer.device.name)).toContain('2 threads');
      await page.evaluate(() => renderer.load('box.glb'));
      await page.evaluate((settings) => picture(settings), NOISY);
      expect(fetched(/\.tza|\.wasm/)).toBe(false);
      const pixels = await page.evaluate((settings) => picture(settings), SMALL);
      expect(fetched(/\.tza/)).toBe(true);
      expect(meanDifference(pixels, await commandPicture('dist/box.glb', SMALL))).toBe(0);
    });

    test('a reader is fetched when it is first needed, its errors keep their class, and a failed fetch is tried again', async () => {
      const load = (name, text) =>
        page.evaluate(
          ([name, text]) =>
            renderer.load(new File([text], name)).then(
              ({ instances }) => instances.length,
              (error) => [error instanceof InputError, error.message],
            ),
          [name, text],
        );
      expect([/pbrt-read/, /gpu-kernels/, /cpu-kernels/].map(fetched)).toEqual([false, false, true]);
      const chunk = path(
        'dist/assets',
        readdirSync(path('dist/assets')).find((name) => name.startsWith('pbrt-read')),
      );
      renameSync(chunk, `${chunk}.away`);
      const BALL = 'WorldBegin Shape "sphere"';
      expect(await load('ball.pbrt', BALL)).toEqual([false, expect.stringMatching(/pbrt-read.*did not load/)]);
      renameSync(`${chunk}.away`, chunk);
      expect(await load('ball.pbrt', BALL)).toBe(1);
      expect(await load('bad.pbrt', 'WorldBegin Nonsense')).toEqual([true, expect.stringContaining('bad.pbrt')]);
    });

    test('a loop gives frames, lets a pick in, and stops at a signal; errors keep their class', async () => {
      const seen = await page.evaluate(async (settings) => {
        await renderer.load(await new WebIO().read('box.glb'));
        const controller = new AbortController();
        const endless = { ...settings, samples: 2 ** 23, noiseThreshold: 0 };
        const seen = { samples: [] };
        try {
          for await (const { samples } of renderer.frames(endless, { signal: controller.signal })) {
            seen.hit = await renderer.pick(endless, 24, 16);
            if (seen.samples.push(samples) === 2) controller.abort('enough');
          }
        } catch (reason) {
          seen.reason = reason;
        }
        const error = await renderer.load('none.glb').catch((error) => error);
        return { ...seen, isTyped: error instanceof InputError, fault: error.fault, pixels: await picture(settings) };
      }, NOISY);
      expect(seen).toMatchObject({ reason: 'enough', hit: { instance: 0 }, isTyped: true });
      expect(seen.samples).toEqual([1, expect.toSatisfy((count) => count > 1)]);
      expect(seen.fault.file).toBe(`${isolated.url}none.glb`);
      await node.load(path('dist/box.glb'));
      expect(seen.pixels).toEqual([...(await node.render(NOISY)).pixels]);
    });

    test('large arrays reach the worker whole, and stay with the page', async () => {
      const makeScene = () => {
        const positions = Float32Array.from(
          { length: 9 * 5000 },
          (_, at) => ((at * 7919) % 101) / 2000 + ((Math.floor(at / 9) * (1 + (at % 3) * 37)) % 97) / 97,
        );
        const image = { width: 1024, height: 1536, data: new Uint8Array(6 * 2 ** 20).fill(255).fill(90, 5 * 2 ** 20) };
        const uvs = [Array.from({ length: 6 * 5000 }, (_, at) => (at % 89) / 89)];
        const materials = [{ metallic: 0, doubleSided: true, textures: { baseColor: { image } } }];
        return { instances: [{ mesh: { primitives: [{ positions, uvs, material: 0 }] } }], materials };
      };
      const { kept, pixels } = await page.evaluate(`(async (scene) => {
        await renderer.load(scene);
        return { kept: scene.materials[0].textures.baseColor.image.data.length, pixels: await picture(${JSON.stringify(NOISY)}) };
      })((${makeScene})())`);
      await node.load(makeScene());
      expect(kept).toBe(6 * 2 ** 20);
      expect(pixels).toEqual([...(await node.render(NOISY)).pixels]);
    });

    const RGBA = Array.from({ length: 16 }, (_, at) => [200, 15 * at, 250 - 9 * at, at % 4 ? 255 : 4 * at]).flat();
    const RGB = RGBA.filter((_, at) => at % 4 < 3);
    const imageDecoder = async () => ({ width: 4, height: 4, data: new Uint8Array(RGBA) });
    const IMAGES = [
      () => image(4, 4, RGBA).png().toBuffer(),
      () => image(4, 4, RGBA).png({ palette: true }).toBuffer(),
      () => image(4, 4, RGB).withMetadata({ orientation: 6, icc: 'p3' }).png().toBuffer(),
      () =>
        image(
          4,
          4,
          Uint16Array.from(RGB, (value) => 250 * value),
        )
          .toColourspace('grey16')
          .png()
          .toBuffer(),
      () =>
        image(4, 4, RGB).withMetadata({ orientation: 6, icc: 'p3' }).jpeg({ chromaSubsampling: '4:4:4' }).toBuffer(),
      () => image(4, 4, RGBA).webp({ lossless: true, exact: true }).toBuffer(),
      () => encodeToKTX2(new Uint8Array(1), { isUASTC: true, generateMipmap: false, imageDecoder }),
    ];

    test.each([KHRDracoMeshCompression, EXTMeshoptCompression].map((kind) => [kind.EXTENSION_NAME, kind]))(
      'every kind of image, in a model with %s, reads as in Node',
      async (name, compression) => {
        const gltf = new Gltf();
        for (const [index, encode] of IMAGES.entries()) {
          const baseColorTexture = { index: gltf.texture(await encode()) };
          gltf.json.images[index].mimeType = 'image/png';
          const POSITION = QUAD.POSITION.map((value, at) => (at % 3 ? value : value + index));
          gltf.wear({ pbrMetallicRoughness: { baseColorTexture, metallicFactor: 0 } }, { ...QUAD, POSITION });
        }
        await MeshoptEncoder.ready;
        const encoders = { 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder };
        const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies(encoders);
        const document = await io.readBinary(gltf.glb());
        document.createExtension(compression).setRequired(true);
        await io.write(path(`dist/${name}.glb`), document);

        const camera = { position: [IMAGES.length / 2, 0.5, 5], target: [IMAGES.length / 2, 0.5, 0], orthoHeight: 1 };
        const settings = { ...NOISY, width: 8 * IMAGES.length, height: 8, camera };
        await page.evaluate((name) => renderer.load(`${name}.glb`), name);
        const pixels = await page.evaluate((settings) => picture(settings), settings);
        await node.load(readFileSync(path(`dist/${name}.glb`)));
        const expected = (await node.render(settings)).pixels;
        // JPEG decoders round differently.
        expect(Math.max(...pixels.map((value, at) => Math.abs(value - expected[at])))).toBeLessThanOrEqual(2);
      },
    );

    test('dispose ends the workers', async () => {
      expect(page.workers().length).toBeGreaterThan(0);
      const message = await page.evaluate(async () => {
        const work = renderer.render({ samples: 2 ** 23 }).catch((error) => error.message);
        await renderer.dispose();
        return work;
      });
      expect(message).toContain('disposed');
      await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(0);
    });
  });
});
