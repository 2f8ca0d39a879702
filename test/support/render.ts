// Renders small scenes, built as glTF files, to linear pixels on both back ends.
import { afterAll, beforeAll, expect } from 'vitest';
import type { Device } from '../../src/devices/device.ts';
import { Frame } from '../../src/kernels/generated/layouts.ts';
import { encodeStruct } from '../../src/kernels/struct.ts';
import { Tracer } from '../../src/render/tracer.ts';
import { lookAt, normalize } from '../../src/scene/matrix.ts';
import { Gltf, image } from './gltf.ts';
import { eachDevice } from './kernels.ts';
import { shareFeatures } from './scenes.ts';

export const FURNACE = { tint: [1, 1, 1], rotationRadians: 0 };
export const DARK = { tint: [0, 0, 0], rotationRadians: 0 };

export function orthographic(position, target, height, up?) {
  return { worldFromCamera: lookAt(position, target, up), projection: { type: 'orthographic', height } };
}

export function perspective(position, target, fovYRadians, up?) {
  return { worldFromCamera: lookAt(position, target, up), projection: { type: 'perspective', fovYRadians } };
}

/** A lamp that travels along `direction`. The default gives white matte that faces it a radiance of 1. */
export function sun(direction, illuminanceLux = Math.PI) {
  return { type: 'directional', name: '', color: [1, 1, 1], directionWorld: normalize(direction), illuminanceLux };
}

export function bulb(positionWorld, intensityCandela) {
  return { type: 'point', name: '', color: [1, 1, 1], positionWorld, intensityCandela };
}

export function matte(baseColorFactor = [1, 1, 1, 1], more = {}, baseColorTexture?) {
  const extensions = { KHR_materials_specular: { specularFactor: 0 } };
  return { pbrMetallicRoughness: { baseColorFactor, baseColorTexture, metallicFactor: 0 }, extensions, ...more };
}

export const BLACK = matte([0, 0, 0, 1]);

export function metal(roughnessFactor, more = {}) {
  return { pbrMetallicRoughness: { roughnessFactor }, ...more };
}

export function glass(ior = 1.5, roughnessFactor = 0) {
  const extensions = {
    KHR_materials_transmission: { transmissionFactor: 1 },
    KHR_materials_volume: { thicknessFactor: 1 },
    KHR_materials_ior: { ior },
  };
  return { pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor }, extensions };
}

/** Thin glass. */
export function pane(color = [1, 1, 1], roughnessFactor = 0) {
  const extensions = { KHR_materials_transmission: { transmissionFactor: 1 } };
  return { pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor: 0, roughnessFactor }, extensions };
}

export function glow(emissiveStrength) {
  const extensions = { ...BLACK.extensions, KHR_materials_emissive_strength: { emissiveStrength } };
  return { ...BLACK, emissiveFactor: [1, 1, 1], extensions };
}

function grid(columns, rows, vertexAt) {
  const uvs = Array.from({ length: (columns + 1) * (rows + 1) }, (_, i) => [
    (i % (columns + 1)) / columns,
    Math.floor(i / (columns + 1)) / rows,
  ]);
  const indices = Array.from({ length: columns * rows }, (_, cell) => {
    const first = cell + Math.floor(cell / columns);
    return [0, columns + 1, 1, 1, columns + 1, columns + 2].map((step) => first + step);
  }).flat();
  const vertices = uvs.map(([u, v]) => vertexAt(u, v));
  return {
    POSITION: vertices.flatMap(([position]) => position),
    NORMAL: vertices.flatMap(([, normal]) => normal),
    TEXCOORD_0: uvs.flat(),
    indices,
  };
}

/** From -1 to 1, facing +Z, with the image upright. It fills the default view. */
export function square(cells = 1, normal = [0, 0, 1]) {
  return grid(cells, cells, (u, v) => [[2 * u - 1, 1 - 2 * v, 0], normal]);
}

/** Of radius 1, smooth and closed. */
export function sphere(segments = 32) {
  return grid(segments, segments / 2, (u, v) => {
    const ring = v === 1 ? 0 : Math.sin(Math.PI * v);
    const turn = 2 * Math.PI * (u % 1);
    const point = [ring * Math.sin(turn), Math.cos(Math.PI * v), ring * Math.cos(turn)];
    return [point, point];
  });
}

/** Turns a square to face +Y. */
export const LEVEL = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];

export const sized = (size, translation = [0, 0, 0]) => ({ scale: [size, size, size], translation });

export class Model extends Gltf {
  /** One mesh, in a node for each of the transforms. */
  put(geometry, material, ...transforms) {
    const mesh = this.mesh(geometry, { material: material && this.add('materials', material) });
    for (const transform of transforms.length > 0 ? transforms : [{}]) this.node({ mesh, ...transform });
    return this;
  }

  /** Gives a material's reference to it. */
  async paint(width, height, texels, sampler?) {
    const png = await image(width, height, texels).png().toBuffer();
    return { index: this.texture(png, { sampler: sampler && this.add('samplers', sampler) }) };
  }

  override glb() {
    const used = new Set(JSON.stringify(this.json).match(/KHR_\w+/g));
    if (used.size > 0) this.json.extensionsUsed = [...used];
    return super.glb();
  }
}

export class Picture {
  readonly rgba: Float32Array;
  readonly width: number;
  readonly height: number;

  constructor(width, height) {
    this.rgba = new Float32Array(4 * width * height);
    this.width = width;
    this.height = height;
  }

  /** Rows count from the top. */
  at(x, y) {
    return [...this.rgba.subarray(4 * (y * this.width + x)).subarray(0, 4)];
  }

  /** One channel of a rectangle. */
  values(channel = 0, [x, y, width, height] = [0, 0, this.width, this.height]) {
    const at = (i) => (y + Math.floor(i / width)) * this.width + x + (i % width);
    return Array.from({ length: width * height }, (_, i) => this.rgba[4 * at(i) + channel]);
  }

  mean(channel = 0, rectangle?) {
    return mean(this.values(channel, rectangle));
  }
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Each of `actual` is within `tolerance` of its counterpart, or of the one number. NaN fails. */
export function expectNear(actual, expected, tolerance) {
  const values = typeof actual === 'number' ? [actual] : Array.from(actual);
  const wanted = (i) => (typeof expected === 'number' ? expected : expected[i]);
  expect(values.length).toBe(expected.length ?? Math.max(1, values.length));
  const misses = values.flatMap((value, i) =>
    Math.abs(value - wanted(i)) <= tolerance ? [] : `[${i}] is ${value}, not ${wanted(i)}`,
  );
  expect(misses.slice(0, 5), `${misses.length} of ${values.length} are off by more than ${tolerance}`).toEqual([]);
}

const SETTINGS = {
  camera: orthographic([0, 0, 5], [0, 0, 0], 2),
  width: 16,
  height: 16,
  samples: 16,
  seed: 1,
  maxBounces: 8,
  filter: 'box',
  clamp: 0,
  noiseThreshold: 0,
  transparent: false,
};

/** Gives `shoot(model, options)`: the options are the tracer's, with `lamps`. A dropped sample fails the test. */
export function shooter(device: Device, tracer = new Tracer(device)) {
  return async (model, options = {}) => {
    const { environment = FURNACE, backfaces = 'cull', ground, animated, lamps, signal, onProgress, ...rest } = options;
    const scene = model instanceof Gltf ? await model.pose() : model;
    await tracer.setScene(lamps ? { ...scene, lamps } : scene, {
      environment,
      backfaces,
      ground,
      animated,
      threads: 1,
    });
    const settings = { ...SETTINGS, ...rest };
    const picture = new Picture(settings.width, settings.height);
    const onTile = async ({ x, y, width, height, pixels }) => {
      const rgba = new Float32Array(await device.read(pixels, 0, 16 * width * height));
      for (let row = 0; row < height; row++) {
        picture.rgba.set(rgba.subarray(4 * width * row, 4 * width * (row + 1)), 4 * ((y + row) * picture.width + x));
      }
    };
    const result = await tracer.trace(settings, { signal, onProgress, onTile });
    expect(result.stats.droppedSamples).toBe(0);
    return Object.assign(picture, result);
  };
}

/** Turning these on changes no picture. */
const COMMON_FEATURES =
  'INSTANCES VERTEX_COLORS TANGENTS ALPHA CULLING TEXTURES ALPHA_TEXTURES UV_TRANSFORMS NORMAL_MAPS SPECULAR';

/**
 * Software Vulkan takes seconds over each new set of features, so on it scenes share the common ones.
 * render/back-ends.test.ts runs it with each scene's own.
 */
export const shareKernels = (device: Device) => shareFeatures(device, COMMON_FEATURES.replace(/\w+/g, 'HAS_$&'));

/** Declares the suite for each back end, with one tracer that all its scenes pass through. */
export function eachTracer(title, suite) {
  eachDevice(title, (device, kind) => {
    let tracer;
    beforeAll(() => {
      tracer = new Tracer(shareKernels(device()));
    });
    afterAll(() => tracer?.dispose());
    // Pilots and photons have kernels of their own, so on software Vulkan only a test that asks gets them.
    const methods = () => (device().info.software ? { caustics: false, guiding: false } : {});
    suite((model, options) => shooter(device(), tracer)(model, { ...methods(), ...options }), device, kind);
  });
}

/** The kernels' `frame`, with 0 for whatever is not given. */
export function frameWith(values) {
  return encodeStruct(Frame, { ...Object.fromEntries(Object.keys(Frame.members).map((name) => [name, 0])), ...values });
}

/** Numbers in [0, 1), in steps that f32 holds. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 8) / 2 ** 24;
  };
}
