// Small models and scratch folders for tests of jobs, the library and the command.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Document, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRLightsPunctual, KHRMaterialsVariants } from '@gltf-transform/extensions';
import { afterAll } from 'vitest';

/** Gives paths in a new folder, which is removed after the file's tests. */
export function scratchPaths() {
  const folder = mkdtempSync(join(tmpdir(), 'splitray-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (...names) => join(folder, ...names);
}

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => ((bits >> axis) & 1) - 0.5));
const FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];

/**
 * Writes a matte box as a GLB. `emissive` makes it glow and reflect nothing, `variants` maps names to other glows,
 * `slide` moves it by that much in one second, and `candela` hangs a lamp in front of it.
 */
export async function writeBox(path, options = {}) {
  const {
    size = [1, 1, 1],
    center = [0, 0, 0],
    color = [0.5, 0.5, 0.5],
    emissive,
    variants,
    slide,
    camera,
    candela,
  } = options;
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor('', buffer).setType(type).setArray(array);
  const glow = (rgb) => document.createMaterial().setBaseColorFactor([0, 0, 0, 1]).setEmissiveFactor(rgb);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', Float32Array.from(CORNERS.flat())))
    .setIndices(accessor('SCALAR', Uint16Array.from(FACES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]))))
    .setMaterial(
      emissive
        ? glow(emissive)
        : document
            .createMaterial()
            .setBaseColorFactor([...color, 1])
            .setMetallicFactor(0),
    );
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  const scene = document.createScene().addChild(node.setScale(size).setTranslation(center));

  if (variants) {
    const extension = document.createExtension(KHRMaterialsVariants);
    const list = extension.createMappingList();
    for (const [name, rgb] of Object.entries(variants)) {
      list.addMapping(extension.createMapping().setMaterial(glow(rgb)).addVariant(extension.createVariant(name)));
    }
    primitive.setExtension(extension.extensionName, list);
  }
  if (slide) {
    const sampler = document
      .createAnimationSampler()
      .setInput(accessor('SCALAR', Float32Array.of(0, 1)))
      .setOutput(accessor('VEC3', Float32Array.of(...center, ...center.map((at, axis) => at + slide[axis]))));
    const channel = document
      .createAnimationChannel()
      .setSampler(sampler)
      .setTargetNode(node)
      .setTargetPath('translation');
    document.createAnimation('slide').addSampler(sampler).addChannel(channel);
  }
  if (camera) {
    const lens = document.createCamera().setYFov(0.5).setAspectRatio(2);
    scene.addChild(document.createNode('eye').setCamera(lens).setTranslation(camera));
  }
  if (candela) {
    const lamp = document.createExtension(KHRLightsPunctual).createLight().setType('point').setIntensity(candela);
    scene.addChild(document.createNode().setExtension('KHR_lights_punctual', lamp).setTranslation([2, 3, 4]));
  }
  await new NodeIO().registerExtensions(ALL_EXTENSIONS).write(path, document);
  return path;
}

/** `at(x, y)` counts rows from the top. */
export function readPfm(path) {
  const bytes = readFileSync(path);
  const [header, width, height] = /^PF\n(\d+) (\d+)\n-1.0\n/.exec(bytes.toString('latin1', 0, 32));
  const rgb = new Float32Array(new Uint8Array(bytes.subarray(header.length)).buffer);
  const at = (x, y) => [...rgb.subarray(3 * ((height - 1 - y) * width + x)).subarray(0, 3)];
  return { width: Number(width), height: Number(height), rgb, at };
}
