// Builds glTF files in code. The JSON is written out by each test, so that it can also be wrong.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import type { ReadOptions } from '../../src/formats/reader.ts';
import { transformPoint, vectorAt } from '../../src/scene/matrix.ts';
import type { Scene } from '../../src/scene/scene.ts';
import { afterEachFile } from './clean-up.ts';
import { readModel } from './posed.ts';

const folders = [];
afterEachFile(() => {
  for (const folder of folders.splice(0)) rmSync(dirname(folder), { recursive: true, force: true });
});

/** Writes files, by relative path, into a fresh folder that goes when the test file ends. */
export function folderWith(files: Record<string, string | Uint8Array>) {
  // Two deep, since some tests write beside it.
  const folder = mkdtempSync(join(mkdtempSync(join(tmpdir(), 'splitray-gltf-')), 'case-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

/** A unit square that faces +Z, with the image upright. */
export const QUAD = {
  POSITION: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0],
  NORMAL: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
  TEXCOORD_0: [0, 1, 1, 1, 1, 0, 0, 0],
  indices: [0, 1, 2, 0, 2, 3],
};

/** A box about the origin. */
export function box([x, y, z]: number[], facing: 'outward' | 'inward' = 'outward') {
  const POSITION = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
    [x, y, z].map((size, axis) => size * (((corner >> axis) & 1) - 0.5)),
  );
  const faces = ['0231', '4576', '0154', '2673', '0462', '1375'];
  const indices = faces.flatMap((face) => [0, 1, 2, 0, 2, 3].map((at) => Number(face[at])));
  return { POSITION, indices: facing === 'inward' ? indices.reverse() : indices };
}

const COMPONENT_TYPES = { Int8: 5120, Uint8: 5121, Int16: 5122, Uint16: 5123, Uint32: 5125, Float32: 5126 };
const TYPES = { POSITION: 'VEC3', NORMAL: 'VEC3', TEXCOORD: 'VEC2', TANGENT: 'VEC4', JOINTS: 'VEC4', WEIGHTS: 'VEC4' };
const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

type Values = number[] | Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

export class Gltf {
  // biome-ignore lint/suspicious/noExplicitAny: tests put anything here, to see it refused
  json: any = { asset: { version: '2.0' }, scenes: [{ nodes: [] }] };
  binary = Buffer.alloc(0);

  /** Appends to a top-level list, and returns the index. */
  add(list: string, item: object): number {
    this.json[list] ??= [];
    return this.json[list].push(item) - 1;
  }

  view(data: ArrayBufferView, more = {}) {
    const index = this.add('bufferViews', {
      buffer: 0,
      byteOffset: this.binary.length,
      byteLength: data.byteLength,
      ...more,
    });
    const padding = Buffer.alloc(-data.byteLength & 3);
    this.binary = Buffer.concat([this.binary, Buffer.from(data.buffer, data.byteOffset, data.byteLength), padding]);
    return index;
  }

  accessor(type: keyof typeof SIZES, values: Values, more = {}) {
    const data = Array.isArray(values) ? new Float32Array(values) : values;
    const componentType = COMPONENT_TYPES[data.constructor.name.replace('Array', '')];
    return this.add('accessors', {
      bufferView: this.view(data),
      componentType,
      type,
      count: data.length / SIZES[type],
      ...more,
    });
  }

  /** A mesh of one primitive. Each attribute is its values or an accessor's index. */
  mesh({ indices, ...data }: Record<string, Values | number> = { POSITION: TRIANGLE }, more = {}) {
    const attributes = Object.fromEntries(
      Object.entries(data).map(([name, values]) => [
        name,
        typeof values === 'number' ? values : this.accessor(TYPES[name.split('_')[0]], values),
      ]),
    );
    const corners = typeof indices === 'object' ? this.accessor('SCALAR', new Uint16Array(indices)) : indices;
    return this.add('meshes', { primitives: [{ attributes, indices: corners, ...more }] });
  }

  /** A root node of the first scene. */
  node(node: object) {
    const index = this.add('nodes', node);
    this.json.scenes[0].nodes.push(index);
    return index;
  }

  /** A texture whose image is these bytes or that URI. */
  texture(image: Uint8Array | string, more = {}) {
    const source = this.add('images', typeof image === 'string' ? { uri: image } : { bufferView: this.view(image) });
    return this.add('textures', { source, ...more });
  }

  /** Puts a quad with this material in the scene. */
  wear(material: object, geometry: Record<string, Values | number> = QUAD) {
    this.node({ mesh: this.mesh(geometry, { material: this.add('materials', material) }) });
    return this;
  }

  /** An animation of one channel. */
  animate(node: number, path: string, times: number[], values: number[], interpolation = 'LINEAR', name?: string) {
    const output = this.accessor(path === 'weights' ? 'SCALAR' : path === 'rotation' ? 'VEC4' : 'VEC3', values);
    const samplers = [{ input: this.accessor('SCALAR', times), output, interpolation }];
    return this.add('animations', { name, samplers, channels: [{ sampler: 0, target: { node, path } }] });
  }

  /** The text of a .gltf whose buffer is at `uri`. */
  text(uri = `data:application/octet-stream;base64,${this.binary.toString('base64')}`) {
    return JSON.stringify({ buffers: [{ uri, byteLength: this.binary.length }], ...this.json });
  }

  glb() {
    const text = Buffer.from(JSON.stringify({ buffers: [{ byteLength: this.binary.length }], ...this.json }));
    const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
    const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
    const header = words(0x46546c67, 2, 28 + json.length + this.binary.length, json.length, 0x4e4f534a);
    return Buffer.concat([header, json, words(this.binary.length, 0x004e4942), this.binary]);
  }

  /** Saves it as model.glb, and returns the path. */
  save(beside: Record<string, string | Uint8Array> = {}) {
    return join(folderWith({ ...beside, 'model.glb': this.glb() }), 'model.glb');
  }

  read(options: Partial<ReadOptions> = {}) {
    return read(this.save(), options);
  }

  async pose() {
    return (await this.read()).pose();
  }
}

/** Reads a model. A warning fails the test, unless the options take it. */
export function read(path: string, options: Partial<ReadOptions> = {}) {
  const warn = (message: string) => {
    throw new Error(`unexpected warning: ${message}`);
  };
  return readModel(path, { warn, ...options });
}

/** An image to be encoded with `.png()`, `.webp()` and so on. */
export function image(width: number, height: number, texels: number[] | Uint16Array) {
  const channels = (texels.length / (width * height)) as 1 | 2 | 3 | 4;
  return sharp(Array.isArray(texels) ? new Uint8Array(texels) : texels, { raw: { width, height, channels } });
}

/** Rounded to 5 places, and with no -0, for `toEqual`. */
export function rounded(values: ArrayLike<number> = []) {
  return Array.from(values, (value) => Math.round(value * 1e5) / 1e5 + 0);
}

/** The corners of every triangle, in world space. */
export function worldCorners({ instances }: Scene) {
  return rounded(
    instances.flatMap(({ mesh, worldFromObject }) =>
      mesh.primitives.flatMap(({ positions, indices }) =>
        [...indices].flatMap((vertex) => transformPoint(worldFromObject, vectorAt(positions, vertex))),
      ),
    ),
  );
}

export function firstPrimitive(scene: Scene) {
  return scene.instances[0].mesh.primitives[0];
}
