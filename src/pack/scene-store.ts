// Holds a scene on a device, and repacks only what a new scene changes.
import type { Device, DeviceBuffer } from '../devices/device.ts';
import {
  TRIANGLE_ALPHA,
  TRIANGLE_CAMERA_ONLY,
  TRIANGLE_CULLED,
  TRIANGLE_EMISSIVE,
} from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { coreCount } from '../platform/index.ts';
import { createPace, type Pace } from '../platform/pace.ts';
import { sceneBounds } from '../scene/bounds.ts';
import { createMaterial, type Material, type TextureImage } from '../scene/material.ts';
import { subtract } from '../scene/matrix.ts';
import type { Environment, Instance, Scene, Vec3 } from '../scene/scene.ts';
import { buildBvh, createBvhCache } from './bvh/build.ts';
import { findEmitters } from './emitters.ts';
import { extraPairs, packGeometry } from './geometry.ts';
import { prepareMap } from './lights/environment.ts';
import { isWorthSampling, lightConstants, packLights } from './lights/pack.ts';
import { bsdfTables, packMaterials } from './materials.ts';
import { layeredForm, MediaTable } from './media.ts';
import { type Arrangement, arrange, type Part } from './parts.ts';
import { layoutTextures, type TextureLayout, uploadTextures } from './textures.ts';
import { type Backfaces, bvhInput, type TriangleSetCache, triangleFlags } from './triangle-sets.ts';

/** A level floor that only catches shadows. They fade out between the two radii. */
export interface Ground {
  centerWorld: Vec3;
  fadeStartRadius: number;
  fadeEndRadius: number;
}

export interface SceneOptions {
  environment: Environment;
  backfaces: Backfaces;
  ground?: Ground;
  /** Other poses will follow: each mesh keeps a tree of its own, at some cost in tracing speed. */
  animated?: boolean;
  /** For the BVH build. */
  threads?: number;
  signal?: AbortSignal;
}

export interface PackedScene {
  buffers: Record<string, DeviceBuffer>;
  constants: Constants;
  arrangement: Arrangement;
  typicalRadiance: number;
  ground?: Ground;
  groundMaterial: number;
  stats: SceneStats;
}

export interface SceneStats {
  /** Those stored; an instance adds none. */
  triangles: number;
  instances: number;
  /** On the device, by buffer. */
  bytes: Record<string, number>;
  /** When each was ready, from the start of packing. They overlap. */
  readySeconds: Record<string, number>;
}

/** How long packing may hold the thread before a signal gets its turn, and what is uploaded at one go. */
const SLICE_MILLISECONDS = 40;
const UPLOAD_WORDS = 2 ** 20;

const GROUND_MATERIAL = createMaterial({ metallic: 0, specular: 0 });

const sameItems = <T>(a: ArrayLike<T>, b: ArrayLike<T>, same: (x: T, y: T) => boolean = Object.is): boolean =>
  a.length === b.length && Array.from(a).every((item, index) => same(item, b[index]));

const sameInstance = (a: Instance, b: Instance): boolean =>
  a.mesh === b.mesh && sameItems(a.worldFromObject, b.worldFromObject);

type Decoded = Map<TextureImage, Uint8Array | Uint16Array>;

export class SceneStore {
  readonly #device: Device;
  readonly #buffers: Record<string, DeviceBuffer> = {};
  readonly #bvhCache = createBvhCache();
  readonly #setCache: TriangleSetCache = new WeakMap();
  #geometry?: { instances: Instance[]; animated: boolean; arrangement: Arrangement; traits: number[] };
  #textures?: { images: TextureImage[]; glowing: TextureImage[]; decoded: Decoded };

  constructor(device: Device) {
    this.#device = device;
  }

  /** `onConstants` is called as soon as the scene's features are known, so that kernels can compile meanwhile. */
  async pack(scene: Scene, options: SceneOptions, onConstants: (constants: Constants) => void): Promise<PackedScene> {
    const { environment, backfaces, ground, animated = false, threads = coreCount(), signal } = options;
    const start = performance.now();
    const pace = createPace(signal, SLICE_MILLISECONDS);
    const upload = (name: string, words: Uint32Array): Promise<void> => this.#upload(name, words, pace);
    const readySeconds: Record<string, number> = {};
    const ready = (name: string): void => {
      readySeconds[name] = (performance.now() - start) / 1000;
    };
    const materials = [...scene.materials.map(layeredForm), GROUND_MATERIAL];
    const media = new MediaTable(scene, materials);
    const layout = layoutTextures(materials);
    const packedMaterials = packMaterials(materials, layout, media);
    const flagsOf = ({ primitive }: Pick<Part, 'primitive'>): number =>
      triangleFlags(primitive, materials[primitive.material], backfaces);
    const arrangement = this.#knownArrangement(scene, animated) ?? arrange(scene, animated);
    const parts = [...arrangement.world, ...arrangement.meshes.flatMap((mesh) => mesh.parts)];
    // All that the tree and the vertices take from the materials, so that a new colour rebuilds neither.
    const traits = parts.flatMap((part) => [flagsOf(part), extraPairs(part, materials)]);
    const known = arrangement === this.#geometry?.arrangement && sameItems(traits, this.#geometry.traits);
    const flags = parts.reduce((all, part) => all | flagsOf(part), 0);
    const glows = (part: Part): boolean => (flagsOf(part) & TRIANGLE_EMISSIVE) !== 0;
    const materialOf = (part: Part): Material => materials[part.primitive.material];
    const isSampled = (part: Part): boolean => glows(part) && isWorthSampling(materialOf(part), environment);
    const constants = {
      ...packedMaterials.constants,
      ...media.constants,
      ...lightConstants(environment, scene.lamps, parts.filter(glows).map(materialOf)),
      HAS_INSTANCES: arrangement.instances.length > 0,
      HAS_SHAPES: parts.some((part) => part.shape),
      HAS_VERTEX_COLORS: parts.some(({ primitive }) => primitive.colors),
      HAS_TANGENTS: parts.some(({ primitive }) => primitive.tangents),
      HAS_ALPHA: (flags & TRIANGLE_ALPHA) !== 0,
      HAS_CULLING: (flags & (TRIANGLE_CULLED | TRIANGLE_CAMERA_ONLY)) !== 0,
      HAS_GROUND: ground !== undefined,
    };
    onConstants(constants);

    const tree = async (): Promise<void> => {
      if (known) return;
      this.#geometry = undefined;
      const format = this.#device.info.kind === 'cpu' ? 'wide4' : 'wide8';
      const input = bvhInput(arrangement, flagsOf, this.#setCache);
      await upload('bvh', await buildBvh(input, format, { threads, signal, cache: this.#bvhCache }));
      ready('bvh');
    };
    const rest = async (decoding: Promise<Decoded>): Promise<number> => {
      await pace();
      if (!known) await upload('geometry', packGeometry(arrangement, materials));
      await upload('materials', media.appendTo(packedMaterials.words, arrangement.originWorld));
      if (!this.#buffers.tables) await upload('tables', bsdfTables());
      await pace();
      if (environment.map) prepareMap(environment.map);
      const decoded = await decoding;
      ready('textures');
      const moved = (point: Vec3): Vec3 => subtract(point, arrangement.originWorld);
      const bounds = sceneBounds(scene) ?? { min: arrangement.originWorld, max: arrangement.originWorld };
      const lights = packLights({
        environment,
        lamps: scene.lamps.map((lamp) =>
          'positionWorld' in lamp ? { ...lamp, positionWorld: moved(lamp.positionWorld) } : lamp,
        ),
        bounds: { min: moved(bounds.min), max: moved(bounds.max) },
        emitters: findEmitters(arrangement, materials, isSampled, decoded),
      });
      await upload('lights', lights.words);
      ready('lights');
      return lights.typicalRadiance;
    };
    const [building, decoding] = [tree(), this.#uploadTextures(materials, layout)];
    const steps = [building, rest(decoding), decoding] as const;
    // All end before an error is passed on, so that none touches the device afterwards.
    await Promise.allSettled(steps);
    const [, typicalRadiance] = await Promise.all(steps);
    this.#geometry = { instances: scene.instances, animated, arrangement, traits };

    const bytes = Object.fromEntries(Object.entries(this.#buffers).map(([name, buffer]) => [name, buffer.byteLength]));
    const stats = { triangles: arrangement.triangleCount, instances: scene.instances.length, bytes, readySeconds };
    return {
      buffers: { ...this.#buffers },
      constants,
      arrangement,
      typicalRadiance,
      ground,
      groundMaterial: scene.materials.length,
      stats,
    };
  }

  dispose(): void {
    for (const buffer of Object.values(this.#buffers)) buffer.destroy();
  }

  #knownArrangement(scene: Scene, animated: boolean): Arrangement | undefined {
    const last = this.#geometry;
    const same = last?.animated === animated && sameItems(last.instances, scene.instances, sameInstance);
    return same ? last.arrangement : undefined;
  }

  async #upload(name: string, words: Uint32Array, pace: Pace): Promise<void> {
    this.#buffers[name]?.destroy();
    this.#buffers[name] = this.#device.createBuffer(`the scene's ${name}`, words.byteLength);
    for (let at = 0; at < words.length; at += UPLOAD_WORDS) {
      if (at > 0) await pace();
      this.#device.write(this.#buffers[name], 4 * at, words.subarray(at, at + UPLOAD_WORDS));
    }
  }

  /** Gives the emissive images' texels, which the light tree weighs. */
  async #uploadTextures(materials: Material[], layout: TextureLayout): Promise<Decoded> {
    const images = [...layout.addresses.keys()];
    const glowing = materials.flatMap((material) => material.textures.emissive?.image ?? []);
    const last = this.#textures;
    if (last && sameItems(last.images, images) && sameItems(last.glowing, glowing)) return last.decoded;
    this.#textures = undefined;
    this.#buffers.texels?.destroy();
    const decoded: Decoded = new Map();
    this.#buffers.texels = await uploadTextures(this.#device, layout, (image, texels) => {
      if (glowing.includes(image)) decoded.set(image, texels);
    });
    this.#textures = { images, glowing, decoded };
    return decoded;
  }
}
