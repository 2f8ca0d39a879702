// A configurator with a photo mode: `npx vite examples/three`.
import { createPathTracer } from 'splitray/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const REST_MILLISECONDS = 200;
/** Before this many samples, the raster view is the better picture. */
const FADE_IN_SAMPLES = 8;

const [raster, photo] = document.querySelectorAll('canvas');
const renderer = new THREE.WebGLRenderer({ canvas: raster, antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;

const scene = new THREE.Scene();
scene.background = new THREE.Color('#f2f0ec');
scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0.02).texture;
const { scene: model } = await new GLTFLoader().loadAsync(new URL('../still-life.glb', import.meta.url).href);
const floor = new THREE.Mesh(new THREE.CircleGeometry(0.6).rotateX(-Math.PI / 2), new THREE.ShadowMaterial());
scene.add(model, floor.translateY(-1e-4));

const camera = new THREE.PerspectiveCamera(30, 1, 0.01, 10);
camera.position.set(0.35, 0.3, 0.65);
const controls = new OrbitControls(camera, raster);
controls.target.set(0.02, 0.09, 0.04);
controls.update();

const tracer = await createPathTracer({ renderer, scene, camera, canvas: photo, onWarning: console.warn });

let resting: ReturnType<typeof setTimeout> | undefined;

/** The raster view answers at once, and the traced one takes over when all is still. */
function redraw(): void {
  tracer.stop();
  photo.classList.remove('shown');
  renderer.render(scene, camera);
  clearTimeout(resting);
  resting = setTimeout(
    () => tracer.render({ onFrame: ({ samples }) => photo.classList.toggle('shown', samples >= FADE_IN_SAMPLES) }),
    REST_MILLISECONDS,
  );
}

function resize(): void {
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
  redraw();
}

const glaze = document.querySelector('input') as HTMLInputElement;
glaze.oninput = () => {
  const vase = model.getObjectByName('glaze') as THREE.Mesh<THREE.BufferGeometry, THREE.MeshPhysicalMaterial>;
  vase.material.color.set(glaze.value);
  redraw();
};

(document.querySelector('button') as HTMLButtonElement).onclick = async () => {
  const blob = await tracer.toBlob({ width: 2 * innerWidth });
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: 'photo.png' }).click();
  redraw();
};

controls.addEventListener('change', redraw);
addEventListener('resize', resize);
resize();
