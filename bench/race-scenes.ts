// The scenes of the race, as files that both renderers read: a product in a studio, a sunlit yard, and a hall of lamps.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, type Material, type Mesh, NodeIO } from '@gltf-transform/core';
import { KHRMaterialsEmissiveStrength } from '@gltf-transform/extensions';
import type { Job } from '../src/api/index.ts';
import { dot, normalize } from '../src/scene/matrix.ts';
import type { Primitive, Vec3 } from '../src/scene/scene.ts';
import { knobblyBall, sheet } from './scenes.ts';

class Model {
  readonly #document = new Document();
  readonly #buffer = this.#document.createBuffer();
  readonly #scene = this.#document.createScene();
  readonly finishes = [
    this.#finish([0.6, 0.55, 0.5], 0, 1),
    this.#finish([0.9, 0.7, 0.3], 1, 0.3),
    this.#finish([0.5, 0.05, 0.05], 0, 0.35),
  ];

  glow(color: Vec3, strength: number): Material {
    const extension = this.#document.createExtension(KHRMaterialsEmissiveStrength);
    return this.#finish([0, 0, 0], 0, 1)
      .setEmissiveFactor([...color])
      .setExtension(extension.extensionName, extension.createEmissiveStrength().setEmissiveStrength(strength));
  }

  mesh({ positions, indices }: Primitive, material: Material): Mesh {
    const document = this.#document;
    const primitive = document
      .createPrimitive()
      .setAttribute('POSITION', document.createAccessor('', this.#buffer).setType('VEC3').setArray(positions.slice()))
      .setIndices(document.createAccessor('', this.#buffer).setArray(indices.slice()))
      .setMaterial(material);
    return document.createMesh().addPrimitive(primitive);
  }

  place(mesh: Mesh, [x, y, z]: Vec3 = [0, 0, 0], scale = 1): void {
    const node = this.#document.createNode().setMesh(mesh);
    this.#scene.addChild(node.setTranslation([x, y, z]).setScale([scale, scale, scale]));
  }

  async write(file: string): Promise<string> {
    await new NodeIO().registerExtensions([KHRMaterialsEmissiveStrength]).write(file, this.#document);
    return file;
  }

  #finish(color: Vec3, metallic: number, roughness: number): Material {
    const material = this.#document.createMaterial().setBaseColorFactor([...color, 1]);
    return material.setMetallicFactor(metallic).setRoughnessFactor(roughness).setDoubleSided(true);
  }
}

/** A grey sky that is brighter above, with round lights on it, as a Radiance file. */
function writeSky(file: string, lights: { toward: Vec3; radiusRadians: number; radiance: number }[]): string {
  const [width, height] = [1024, 512];
  const texels = new Uint8Array(4 * width * height);
  for (let at = 0; at < width * height; at++) {
    const azimuth = 2 * Math.PI * (((at % width) + 0.5) / width - 0.5);
    const polar = (Math.PI * (Math.floor(at / width) + 0.5)) / height;
    const direction: Vec3 = [Math.cos(azimuth) * Math.sin(polar), Math.cos(polar), Math.sin(azimuth) * Math.sin(polar)];
    const light = lights.find((each) => dot(direction, normalize(each.toward)) > Math.cos(each.radiusRadians));
    const radiance = light?.radiance ?? 0.25 + 0.15 * direction[1];
    const exponent = Math.floor(Math.log2(radiance)) + 1;
    texels.fill(radiance * 2 ** (8 - exponent), 4 * at, 4 * at + 3)[4 * at + 3] = exponent + 128;
  }
  const header = `#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`;
  writeFileSync(file, Buffer.concat([Buffer.from(header), texels]));
  return file;
}

const level = (y: number): Primitive => sheet(1, 1, 0, (u, v) => [20 * u - 10, y, 20 * v - 10]);

/** A floor and a round wall, with 144 balls. */
function yard(): Model {
  const model = new Model();
  const wall = sheet(64, 1, 0, (u, v) => [10 * Math.cos(2 * Math.PI * u), 6 * v, 10 * Math.sin(2 * Math.PI * u)]);
  for (const part of [level(0), wall]) model.place(model.mesh(part, model.finishes[0]));
  const balls = model.finishes.map((finish) => model.mesh(knobblyBall(112, 0), finish));
  for (let i = 0; i < 144; i++) model.place(balls[(i + (i >> 2)) % 3], [(i % 12) - 5.5, 0.4, Math.floor(i / 12) - 5.5]);
  return model;
}

const IN_THE_YARD: Job['camera'] = { position: [0, 3, 8], target: [0, 0, 0], fov: 46 };

/** Each writes its files to a folder. */
export const RACE_SCENES: Record<string, (folder: string) => Promise<Job>> = {
  async product(folder) {
    const model = new Model();
    const places: Vec3[] = [
      [-0.42, 0, 0],
      [0.42, 0, 0],
      [0, 0.68, 0],
    ];
    for (const [i, place] of places.entries()) model.place(model.mesh(knobblyBall(200, 0), model.finishes[i]), place);
    const file = writeSky(join(folder, 'studio.hdr'), [
      { toward: [1, 1, 1], radiusRadians: 0.3, radiance: 12 },
      { toward: [-2, 0.5, 1], radiusRadians: 0.4, radiance: 2 },
      { toward: [0, 2, -1], radiusRadians: 0.1, radiance: 40 },
    ]);
    const camera: Job['camera'] = { position: [0.9, 0.9, 2.8], target: [0, 0.3, 0], fov: 36 };
    return { scene: await model.write(join(folder, 'product.glb')), camera, environment: { file } };
  },

  async yard(folder) {
    const file = writeSky(join(folder, 'sun.hdr'), [
      { toward: [-0.36, 0.8, -0.48], radiusRadians: 0.015, radiance: 5000 },
    ]);
    return { scene: await yard().write(join(folder, 'yard.glb')), camera: IN_THE_YARD, environment: { file } };
  },

  async lamps(folder) {
    const model = yard();
    model.place(model.mesh(level(6), model.finishes[0]));
    const lamp = model.mesh(knobblyBall(8, 0), model.glow([1, 0.8, 0.5], 40));
    for (let i = 0; i < 100; i++)
      model.place(lamp, [1.3 * (i % 10) - 6, 2 + (i % 3), 1.3 * Math.floor(i / 10) - 6], 0.15);
    const scene = await model.write(join(folder, 'lamps.glb'));
    return { scene, camera: IN_THE_YARD, environment: { color: [0, 0, 0] } };
  },
};
