// Scenes with no bounced light and no shadows, which three.js therefore draws as a path tracer must.
import * as THREE from 'three';
import { RectAreaLightUniformsLib } from 'three/addons/lights/RectAreaLightUniformsLib.js';
import { SunLight } from 'three/addons/lights/SunLight.js';

const basic = (options) => new THREE.MeshBasicMaterial(options);
const matte = (options) => new THREE.MeshPhysicalMaterial({ specularIntensity: 0, ...options });
const sRGB = (texture) => Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });

function card(material, x = 0, y = 0, side = 1.6) {
  return new THREE.Mesh(new THREE.PlaneGeometry(side, side), material).translateX(x).translateY(y);
}

/** Four colours that blend into each other, so that no flip or turn leaves it alike. */
function painting(colors = ['#d33', '#3b4', '#35d', '#ec3']) {
  const [small, large] = [2, 32].map((side) =>
    Object.assign(document.createElement('canvas'), { width: side, height: side }),
  );
  for (const [at, fillStyle] of colors.entries()) {
    Object.assign(small.getContext('2d'), { fillStyle }).fillRect(at % 2, at >> 1, 1, 1);
  }
  large.getContext('2d').drawImage(small, 0, 0, 32, 32);
  return large;
}

function dataMap(texel) {
  const data = Uint8Array.from({ length: 4 * 16 * 16 }, (_, at) => texel((at >> 2) % 16, at >> 6)[at & 3]);
  return Object.assign(new THREE.DataTexture(data, 16, 16), { magFilter: THREE.LinearFilter, needsUpdate: true });
}

/** Each direction has a colour of its own. */
function panorama() {
  const [width, height] = [128, 64];
  const data = Uint16Array.from({ length: 4 * width * height }, (_, at) => {
    const [around, rise] = [(2 * Math.PI * ((at >> 2) % width)) / width, ((at >> 9) + 0.5) / height];
    const ring = 0.4 * Math.sin(Math.PI * rise);
    return THREE.DataUtils.toHalfFloat(
      [0.5 + ring * Math.cos(around), 0.1 + 0.8 * rise, 0.5 + ring * Math.sin(around), 1][at & 3],
    );
  });
  const texture = new THREE.DataTexture(data, width, height, THREE.RGBAFormat, THREE.HalfFloatType);
  const filters = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter };
  return Object.assign(texture, filters, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
}

const SKIES = {
  panorama,
  pmrem: (renderer) => new THREE.PMREMGenerator(renderer).fromEquirectangular(panorama()).texture,
  cube() {
    const colors = ['#d86', '#8b8', '#68d', '#cc8', '#a8c', '#8cc'];
    return sRGB(new THREE.CubeTexture(colors.map((color) => painting([color, '#aaa', '#888', color]))));
  },
  target: (renderer) =>
    new THREE.WebGLCubeRenderTarget(32, { type: THREE.HalfFloatType }).fromEquirectangularTexture(renderer, panorama())
      .texture,
};

const LIGHTS = {
  directional: () => new THREE.DirectionalLight('#fdb', 2.5).translateX(1).translateZ(1),
  sun: () => new SunLight('#fdb', 2.5).translateZ(2),
  point: () => new THREE.PointLight('#bdf', 5).translateX(1).translateY(0.5).translateZ(1.5),
  spot: () => new THREE.SpotLight('#fdb', 25, 0, 0.5, 0.6).translateX(-2).translateZ(3),
  area() {
    RectAreaLightUniformsLib.init();
    return new THREE.RectAreaLight('#fdb', 4, 2, 0.7).translateX(1).translateZ(2).rotateY(0.4);
  },
  ambient: () => new THREE.AmbientLight('#fdb', 2),
  hemisphere: () => new THREE.HemisphereLight('#8bf', '#a62', 2.5).translateZ(1),
};

export const SCENES = {
  textures({ scene }) {
    const turned = sRGB(new THREE.CanvasTexture(painting()));
    Object.assign(turned, { rotation: 0.5, flipY: false, wrapS: THREE.MirroredRepeatWrapping }).repeat.set(2, 1);
    // One block of DXT1: red and blue, and a row of each of their four blends.
    const block = { data: Uint8Array.of(0x00, 0xf8, 0x1f, 0x00, 0x00, 0xaa, 0xff, 0x55), width: 4, height: 4 };
    const compressed = new THREE.CompressedTexture([block], 4, 4, THREE.RGB_S3TC_DXT1_Format);
    Object.assign(compressed, { minFilter: THREE.LinearFilter, needsUpdate: true });
    const ramp = dataMap((x, y) => [16 * x, 16 * y, 90, 255]);
    const maps = [sRGB(new THREE.CanvasTexture(painting())), turned, compressed, ramp];
    for (const [at, map] of maps.entries()) scene.add(card(basic({ map }), 1.8 * (at % 3) - 1.8, at < 3 ? 1 : -1));
    scene.add(card(basic({ color: '#fa0', alphaMap: ramp, alphaTest: 0.4 }), 0, -1));
    scene.add(card(matte({ color: 'black', emissive: '#fc8', emissiveIntensity: 0.7, emissiveMap: maps[0] }), 1.8, -1));
    scene.background = new THREE.Color('#789');
  },

  cutoff({ scene }) {
    const ramp = dataMap((_, y) => [0, 16 * y, 0, 255]);
    const veil = (fields) => basic({ transparent: true, alphaTest: 0.4, ...fields });
    scene.add(card(veil({ color: '#fff', alphaMap: ramp }), -1, 0), card(veil({ color: '#fff', opacity: 0.35 }), 1, 0));
    scene.background = new THREE.Color('#000');
  },

  meshes({ scene, camera, renderer }) {
    const copies = new THREE.InstancedMesh(new THREE.PlaneGeometry(0.8, 0.8), basic(), 4);
    for (const [at, color] of ['#d55', '#5d5', '#55d', 'white'].entries()) {
      copies.setMatrixAt(at, new THREE.Matrix4().makeRotationZ(at).setPosition(at - 2, 1.4, 0));
      copies.setColorAt(at, new THREE.Color(color));
    }
    copies.setMatrixAt(1, new THREE.Matrix4().makeScale(0, 0, 0));
    copies.count = 3;
    const sides = ['#d94', '#4d9', '#94d', '#dd4', '#4ad', '#d4a'].map((color) => basic({ color }));
    const box = new THREE.Mesh(new THREE.BoxGeometry(), sides).translateX(1.8).translateY(1).rotateX(0.6).rotateY(0.5);

    const strip = new THREE.PlaneGeometry(0.6, 2, 1, 8);
    const heights = Array.from({ length: 18 }, (_, vertex) => strip.attributes.position.getY(vertex) / 2 + 0.5);
    strip.setAttribute(
      'skinIndex',
      new THREE.Uint16BufferAttribute(
        heights.flatMap(() => [0, 1, 0, 0]),
        4,
      ),
    );
    strip.setAttribute(
      'skinWeight',
      new THREE.Float32BufferAttribute(
        heights.flatMap((y) => [1 - y, y, 0, 0]),
        4,
      ),
    );
    strip.setAttribute(
      'color',
      new THREE.Float32BufferAttribute(
        heights.flatMap((y) => [y, 0.5, 1 - y]),
        3,
      ),
    );
    const bones = [new THREE.Bone(), new THREE.Bone()];
    const skinned = new THREE.SkinnedMesh(strip, basic({ vertexColors: true })).add(bones[0].add(bones[1]));
    skinned.bind(new THREE.Skeleton(bones));
    skinned.position.set(-1.2, -0.8, 0);
    bones[1].rotateZ(1.2);

    const morphed = card(basic({ color: '#eb8', side: THREE.BackSide }), 1, -1, 0.6).rotateY(Math.PI);
    morphed.geometry.morphAttributes.position = [morphed.geometry.clone().scale(4, 2, 1).attributes.position];
    morphed.morphTargetInfluences = [0.6];

    const [hidden, otherLayer, away] = [0, 1, 2].map(() => card(basic({ color: 'red' }), 0, 0, 3).translateZ(1));
    otherLayer.layers.set(3);
    away.rotateY(Math.PI);
    box.layers.set(2);
    camera.layers.enable(2);
    scene.add(
      copies,
      box,
      skinned,
      morphed,
      Object.assign(new THREE.Group().add(hidden), { visible: false }),
      otherLayer,
      away,
    );
    renderer.setClearColor('#888', 1);
  },

  camera(app, kind) {
    SCENES.textures(app);
    if (kind === 'orthographic') app.camera = new THREE.OrthographicCamera(-3, 5, 4, -2, -10, 10).translateZ(-1);
    app.camera.zoom = 1.2;
    app.camera.setViewOffset(400, 300, 60, 10, 320, 240);
    app.scene.add(new THREE.Group().rotateY(0.4).rotateZ(0.2).add(app.camera));
  },

  tone({ scene, renderer }, curve) {
    Object.assign(renderer, { toneMapping: Reflect.get(THREE, curve), toneMappingExposure: 1.7 });
    scene.add(card(basic({ map: sRGB(new THREE.CanvasTexture(painting())) }), 0, 0, 9));
  },

  light({ scene }, kind) {
    scene.add(card(matte(), 0, 0, 9), LIGHTS[kind]());
  },

  normals({ scene }) {
    const normalMap = dataMap((x, y) => [68 + 8 * x, 68 + 8 * y, 240, 255]);
    const [plain, withTangents, flipped] = [-1.9, 0, 1.9].map((x) => card(matte({ normalMap }), x, 0, 1.9));
    withTangents.geometry.computeTangents();
    flipped.material.normalScale.set(0.5, -1);
    scene.add(plain, withTangents, flipped, LIGHTS.directional());
    scene.background = new THREE.Color('#aaa');
  },

  sky({ scene, renderer }, kind) {
    scene.environment = scene.background = SKIES[kind](renderer);
    scene.environmentIntensity = scene.backgroundIntensity = 0.8;
    for (const rotation of [scene.environmentRotation, scene.backgroundRotation]) rotation.set(0.3, 1, 0);
    scene.add(
      new THREE.Mesh(new THREE.SphereGeometry(1.8), new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0 })),
    );
  },

  envMap({ scene }) {
    const mirror = new THREE.MeshStandardMaterial({
      metalness: 1,
      roughness: 0,
      envMap: panorama(),
      envMapIntensity: 0.6,
    });
    mirror.envMapRotation.y = 2;
    scene.add(new THREE.Mesh(new THREE.SphereGeometry(1.8), mirror));
  },

  backdrop({ scene }) {
    scene.background = sRGB(new THREE.CanvasTexture(painting()));
    scene.add(card(basic({ color: '#999' })));
  },

  shadow({ scene, camera, renderer }) {
    const floor = card(new THREE.ShadowMaterial(), 0, -1, 20).rotateX(-Math.PI / 2);
    const box = new THREE.Mesh(new THREE.BoxGeometry(2, 0.1, 2), new THREE.MeshPhongMaterial()).translateY(0.5);
    scene.add(floor, Object.assign(box, { name: 'table' }), new THREE.DirectionalLight('white', 3));
    camera.position.y = 2;
    camera.lookAt(0, -1, 0);
    renderer.setClearAlpha(0);
  },
};
