// Writes still-life.glb, and room.glb with the same things on a table: `npx tsx examples/make-still-life.ts`.
import { fileURLToPath } from 'node:url';
import { type Accessor, Document, type Material, NodeIO, type Primitive, type vec3 } from '@gltf-transform/core';
import { KHRMaterialsClearcoat, KHRMaterialsTransmission, KHRMaterialsVolume } from '@gltf-transform/extensions';

/** A point of an outline that runs upward on the outside, for t from 0 to 1. */
type Profile = (t: number) => [radius: number, height: number];

const document = new Document();
const buffer = document.createBuffer();
const scene = document.createScene('still life');

const vectors = (values: number[]): Accessor =>
  document.createAccessor('', buffer).setType('VEC3').setArray(Float32Array.from(values));

/** Turns a profile about +Y. */
function lathe(profile: Profile, rings: number, segments: number): Primitive {
  const [positions, normals, indices]: number[][] = [[], [], []];
  for (let ring = 0; ring <= rings; ring++) {
    const [before, [radius, height], after] = [-1e-4, 0, 1e-4].map((step) => profile(ring / rings + step));
    const slope = Math.atan2(before[0] - after[0], after[1] - before[1]);
    for (let segment = 0; segment < segments; segment++) {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave((2 * Math.PI * segment) / segments));
      positions.push(radius * x, height, radius * z);
      normals.push(Math.cos(slope) * x, Math.sin(slope), Math.cos(slope) * z);
      const [here, next] = [ring * segments + segment, ring * segments + ((segment + 1) % segments)];
      if (ring < rings) indices.push(here, next, next + segments, here, next + segments, here + segments);
    }
  }
  return document
    .createPrimitive()
    .setAttribute('POSITION', vectors(positions))
    .setAttribute('NORMAL', vectors(normals))
    .setIndices(document.createAccessor('', buffer).setArray(Uint16Array.from(indices)));
}

function material(name: string, color: vec3, metallic: number, roughness: number): Material {
  const made = document.createMaterial(name).setBaseColorFactor([...color, 1]);
  return made.setMetallicFactor(metallic).setRoughnessFactor(roughness);
}

function place(shape: Primitive, finish: Material, position: vec3, size = 1): void {
  const mesh = document.createMesh(finish.getName()).addPrimitive(shape.clone().setMaterial(finish));
  const node = document.createNode(finish.getName()).setMesh(mesh).setTranslation(position);
  scene.addChild(node.setScale([size, size, size]));
}

const bump = (t: number, at: number, width: number): number => Math.exp(-(((t - at) / width) ** 2));
const vase = lathe((t) => [0.016 + 0.062 * bump(t, 0.3, 0.29) + 0.02 * bump(t, 1.05, 0.13), 0.24 * t], 28, 48);
const ball = lathe((t) => [Math.sin(Math.PI * t), -Math.cos(Math.PI * t)], 20, 40);
const ring = lathe((t) => [0.055 + 0.013 * Math.cos(2 * Math.PI * t), 0.013 * Math.sin(2 * Math.PI * t)], 16, 48);

const coat = document.createExtension(KHRMaterialsClearcoat).createClearcoat().setClearcoatFactor(1);
const glaze = material('glaze', [0.01, 0.15, 0.2], 0, 0.5).setDoubleSided(true).setExtension(coat.extensionName, coat);
const clear = document.createExtension(KHRMaterialsTransmission).createTransmission().setTransmissionFactor(1);
const solid = document.createExtension(KHRMaterialsVolume).createVolume().setThicknessFactor(1);
solid.setAttenuationColor([0.98, 0.68, 0.25]).setAttenuationDistance(0.08);
const amber = material('amber', [1, 1, 1], 0, 0)
  .setExtension(clear.extensionName, clear)
  .setExtension(solid.extensionName, solid);

place(vase, glaze, [0, 0, 0]);
place(ring, material('gold', [1, 0.72, 0.3], 1, 0.2), [0.115, 0.013, 0.055]);
place(ball, material('steel', [0.9, 0.9, 0.92], 1, 0.05), [0.115, 0.042, 0.055], 0.042);
place(ball, amber, [-0.075, 0.04, 0.115], 0.04);
place(ball, material('clay', [0.7, 0.12, 0.06], 0, 0.7), [0.035, 0.022, 0.15], 0.022);

const io = new NodeIO().registerExtensions([KHRMaterialsClearcoat, KHRMaterialsTransmission, KHRMaterialsVolume]);
const write = (name: string): Promise<void> => io.write(fileURLToPath(new URL(name, import.meta.url)), document);
await write('still-life.glb');

/** Flat-shaded, from 0 to 1. */
const cube = document
  .createPrimitive()
  .setAttribute('POSITION', vectors(Array.from({ length: 24 }, (_, at) => (Math.floor(at / 3) >> (at % 3)) & 1)))
  .setIndices(
    document.createAccessor('', buffer).setArray(Uint16Array.from('021123456576014154263367042246135375', Number)),
  );

function block(finish: Material, min: vec3, max: vec3): void {
  const mesh = document.createMesh(finish.getName()).addPrimitive(cube.clone().setMaterial(finish));
  const size = max.map((high, axis) => high - min[axis]) as vec3;
  scene.addChild(document.createNode(finish.getName()).setMesh(mesh).setTranslation(min).setScale(size));
}

const plaster = material('plaster', [0.8, 0.78, 0.74], 0, 1);
const oak = material('oak', [0.5, 0.33, 0.19], 0, 0.5);
const [floor, ceiling, sill, lintel] = [-0.5, 2, 0.1, 1.6];
for (let z = -1.4; z < 2.6; z += 0.2) block(oak, [-1.4, floor - 0.1, z], [2.2, floor, z + 0.196]);
block(plaster, [-1.4, floor - 0.2, -1.4], [2.2, floor - 0.01, 2.6]);
block(plaster, [-1.4, ceiling, -1.4], [2.2, ceiling + 0.1, 2.6]);
block(material('sage', [0.42, 0.5, 0.44], 0, 1), [-1.4, floor, -1.4], [2.2, ceiling, -1.2]);
block(plaster, [-1.4, floor, 2.4], [2.2, ceiling, 2.6]);
block(plaster, [2, floor, -1.2], [2.2, ceiling, 2.4]);
block(plaster, [-1.4, floor, -1.2], [-1.2, sill, 2.4]);
block(plaster, [-1.4, lintel, -1.2], [-1.2, ceiling, 2.4]);
block(plaster, [-1.4, sill, -1.2], [-1.2, lintel, -0.7]);
block(plaster, [-1.4, sill, 1.1], [-1.2, lintel, 2.4]);
block(
  material('window', [1, 1, 1], 0, 0)
    .setExtension(clear.extensionName, clear)
    .setExtension(solid.extensionName, solid.clone().setAttenuationColor([1, 1, 1])),
  [-1.33, sill, -0.7],
  [-1.324, lintel, 1.1],
);
for (const z of [-0.72, -0.12, 0.48, 1.08]) block(plaster, [-1.35, sill, z], [-1.3, lintel, z + 0.04]);
block(plaster, [-1.345, 1.1, -0.7], [-1.305, 1.14, 1.1]);
const table = material('table', [0.55, 0.52, 0.48], 0, 0.6);
block(table, [-0.4, -0.03, -0.25], [0.4, 0, 0.3]);
for (const x of [-0.37, 0.33]) for (const z of [-0.22, 0.23]) block(oak, [x, floor, z], [x + 0.04, -0.03, z + 0.04]);
place(vase, glaze, [0.75, floor, -0.85], 3.5);
place(ball, amber, [0.85, floor + 0.13, 0.05], 0.13);
const lens = document.createCamera().setYFov(0.8).setAspectRatio(1.5).setZNear(0.1);
const pose = document.createNode('camera').setCamera(lens).setTranslation([1.15, 0.55, 2]);
scene.addChild(pose.setRotation([-0.0979, 0.2039, 0.0205, 0.9739]));
await write('room.glb');
