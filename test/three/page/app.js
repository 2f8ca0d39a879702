// The app that the adapter's tests drive.
import { createPathTracer } from 'splitray/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { SCENES } from './scenes.js';

const SIZE = { width: 48, height: 36 };
/** The raster view is drawn this much larger and averaged, as a box filter averages rays. */
const FINE = 6;

const renderer = new THREE.WebGLRenderer({ alpha: true });
renderer.setSize(FINE * SIZE.width, FINE * SIZE.height);
document.body.append(renderer.domElement);

function pixelsOf(source) {
  const context = new OffscreenCanvas(source.width, source.height).getContext('2d', { willReadFrequently: true });
  context.drawImage(source, 0, 0);
  return [...context.getImageData(0, 0, source.width, source.height).data];
}

function rasterPixels() {
  renderer.render(app.scene, app.camera);
  const means = new Array(4 * SIZE.width * SIZE.height).fill(0);
  for (const [at, value] of pixelsOf(renderer.domElement).entries()) {
    const [x, y] = [(at >> 2) % renderer.domElement.width, (at >> 2) / renderer.domElement.width];
    means[4 * (Math.floor(y / FINE) * SIZE.width + Math.floor(x / FINE)) + (at & 3)] += value / FINE ** 2;
  }
  return means;
}

const app = {
  renderer,
  warnings: [],
  createPathTracer,
  pixelsOf,
  rasterPixels,

  async open(device) {
    app.reset();
    const { scene, camera } = app;
    app.tracer = await createPathTracer({
      renderer,
      scene,
      camera,
      device,
      onWarning: (text) => app.warnings.push(text),
    });
    return app.tracer.device.kind;
  },

  reset() {
    Object.assign(renderer, { toneMapping: THREE.NoToneMapping, toneMappingExposure: 1 });
    renderer.setClearColor('black', 1);
    app.scene = new THREE.Scene();
    app.camera = new THREE.PerspectiveCamera(40, SIZE.width / SIZE.height, 0.1, 100).translateZ(6);
    app.warnings = [];
  },

  build(name, ...args) {
    app.reset();
    return SCENES[name](app, ...args);
  },

  async loadModel(bytes) {
    app.reset();
    const { scene } = await new GLTFLoader().parseAsync(Uint8Array.from(bytes).buffer, '');
    app.scene.add(scene, new THREE.AmbientLight('white', Math.PI));
    app.scene.background = new THREE.Color('#369');
    Object.assign(renderer, { toneMapping: THREE.AgXToneMapping, toneMappingExposure: 0.5 });
    app.controls = new OrbitControls(app.camera, renderer.domElement);
  },

  async tracedPixels(options) {
    Object.assign(app.tracer, { scene: app.scene, camera: app.camera });
    await app.tracer.render({ ...SIZE, samples: 32, denoise: false, filter: 'box', noiseThreshold: 0, ...options });
    return pixelsOf(app.tracer.canvas);
  },
};

Object.assign(window, { app, THREE });
