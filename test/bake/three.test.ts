// A baked room in three.js's ordinary renderer, against our own picture of it.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { hasChromium, launchChromium, serveFolder } from '../support/browser.ts';
import { box } from '../support/gltf.ts';
import { matte, sized, sphere } from '../support/render.ts';
import { inProject } from '../support/viewer.ts';
import { ovenOn, room } from './support.ts';

const SIDE = 64;
const BLOCK = 16;
const camera = { position: [1.7, 1.5, 1.9], target: [-0.3, 0.7, -0.3], fov: 60 };
const manual = readFileSync(inProject('docs/baking.md'), 'utf8');
const [, lightMapLines] = /```js\n(const \{ scene, parser \}.*?)```/s.exec(manual);

const PAGE = `<link rel="icon" href="data:,">
<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>
<script type="module">
import * as THREE from 'three';
import { GLTFLoader } from '/three/examples/jsm/loaders/GLTFLoader.js';
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(${SIDE}, ${SIDE});
window.show = async ({ position, target, fov }) => {
  ${lightMapLines}
  for (const lamp of scene.getObjectsByProperty('isLight', true)) lamp.visible = false;
  const camera = new THREE.PerspectiveCamera(fov, 1, 0.1, 99);
  camera.position.set(...position);
  camera.lookAt(...target);
  renderer.render(scene, camera);
  const context = new OffscreenCanvas(${SIDE}, ${SIDE}).getContext('2d');
  context.drawImage(renderer.domElement, 0, 0);
  return [...context.getImageData(0, 0, ${SIDE}, ${SIDE}).data];
};
</script>`;

const linear = (byte) => (byte < 11 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);

function blocksOf(lightAt) {
  const blocks = new Array((SIDE / BLOCK) ** 2).fill(0);
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) {
      blocks[Math.floor(y / BLOCK) * (SIDE / BLOCK) + Math.floor(x / BLOCK)] += lightAt(x, y).reduce((a, b) => a + b);
    }
  }
  return blocks;
}

describe.skipIf(!hasChromium)('a baked room in three.js', () => {
  let device, browser, server, page, picture;
  beforeAll(async () => {
    device = await openDevice({ device: 'cpu', threads: 1 });
  });
  const oven = ovenOn(() => device);
  const model = room()
    .put(box([0.9, 1.2, 0.9]), matte([0.7, 0.2, 0.15, 1]), {
      translation: [-0.8, 0.55, -0.2],
      rotation: [0, 0.28, 0, 0.96],
    })
    .put(sphere(32), matte([0.3, 0.5, 0.7, 1]), sized(0.45, [0.6, 0.45, -0.5]));

  beforeAll(async () => {
    symlinkSync(inProject('node_modules/three'), oven.path('three'));
    writeFileSync(oven.path('index.html'), PAGE);
    [browser, server] = await Promise.all([launchChromium(), serveFolder(oven.path())]);
    page = await browser.newPage();
    await page.goto(server.url);
    picture = await oven.map(model, { width: SIDE, samples: 32, maxBounces: 4, filter: 'box', camera });
  });
  afterAll(() => Promise.all([browser?.close(), server?.close(), device?.dispose()]));

  test.each(['color', 'irradiance'])('is within a twentieth of our picture, from a map of %s', async (map) => {
    const fields = {
      width: 3 * SIDE,
      samples: 8,
      maxBounces: 4,
      denoise: true,
      exposure: 0,
      toneMap: 'none',
      bake: { map },
    };
    writeFileSync(oven.path('room-baked.glb'), readFileSync((await oven.run(model, fields, 'glb')).output));
    const bytes = await page.evaluate((camera) => window.show(camera), camera);
    const shown = blocksOf((x, y) => bytes.slice(4 * (y * SIDE + x), 4 * (y * SIDE + x) + 3).map(linear));
    const errors = blocksOf(picture.at).map((light, at) => Math.abs(shown[at] / light - 1));
    expect(Math.max(...errors)).toBeLessThan(0.05);
  });
});
