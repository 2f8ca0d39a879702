// Holds a scene on a device, and repacks only what a new scene changes.
import type { Device, DeviceBuffer } from '../devices/device.ts';
import { SECTION_ROW } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { coreCount } from '../platform/index.ts';
import { createPace, type Pace } from '../platform/pace.ts';
import { sceneBounds } from '../scene/bounds.ts';
import type { Material, TextureImage } from '../scene/material.ts';
import { subtract } from '../scene/matrix.ts';
import { sameItems, samePlacement } from '../scene/same.ts';
import type { Ground, Instance, Scene, Vec3 } from '../scene/scene.ts';
import { hasStrands } from '../scene/strands.ts';
import { arrange } from './arrange.ts';
import { strandFlags } from './bodies/strands.ts';
import { buildBvh, createBvhCache } from './bvh/build.ts';
import { SHAPES } from './bvh/shapes.ts';
import { startBuilders } from './bvh/trees.ts';
import { CONTRIBUTORS } from './contributions.ts';
import { findEmitters } from './emitters.ts';
import { extraPairs, packGeometry } from './geometry.ts';
import type { CasterKinds } from './glazing.ts';
import { prepareAhead } from './lights/known-maps.ts';
import { isWorthSampling, packLights } from './lights/pack.ts';
import { packMaterials } from './materials.ts';
import type { SceneOptions } from './options.ts';
import { type Arrangement, type Part, sameTree } from './parts.ts';
import { recentredLamp } from './placing.ts';
import { type Plane, sectionPlane } from './section.ts';
import { type Survey, surveyOf } from './survey.ts';
import { glowingImages, type TextureLayout, uploadTextures } from './textures.ts';
import { bvhInput, type TriangleSetCache, triangleFlags } from './triangle-sets.ts';
import { type Allocate, ownWords } from './words.ts';

export type { SceneOptions };

export interface PackedScene {
  buffers: Record<string, DeviceBuffer>;
  constants: Constants;
  arrangement: Arrangement;
  typicalRadiance: number;
  /** The materials that photons start from. */
  casters: CasterKinds;
  /** The environment has one colour, and it is not black. */
  hasPlainSky: boolean;
  ground?: Ground;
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

const sameInstance = (a: Instance, b: Instance): boolean =>
  a.id === b.id && a.motion === b.motion && samePlacement(a, b);

/** All that the trees and the vertices take from the materials, so that a new colour repacks neither. */
function traitsOf(parts: Part[], materials: Material[], { backfaces }: SceneOptions): number[] {
  return parts.flatMap((part) => {
    const { primitive } = part;
    const material = materials[primitive.material];
    const strands = hasStrands(primitive) ? strandFlags(primitive, material) : 0;
    return [triangleFlags(primitive, material, backfaces) + strands, extraPairs(part, materials)];
  });
}

type Make = (allocate: Allocate) => Uint32Array | Promise<Uint32Array>;
type Decoded = Map<TextureImage, Uint8Array | Uint16Array>;

function packSceneLights(survey: Survey, decoded: Decoded, section?: Plane): ReturnType<typeof packLights> {
  const { scene, options, arrangement, materials, glows, materialOf } = survey;
  const { environment } = options;
  const moved = (point: Vec3): Vec3 => subtract(point, arrangement.originWorld);
  const bounds = sceneBounds(scene) ?? { min: arrangement.originWorld, max: arrangement.originWorld };
  const isSampled = (part: Part): boolean => glows(part) && isWorthSampling(materialOf(part), environment);
  return packLights({
    environment,
    lamps: scene.lamps.map((lamp) => recentredLamp(lamp, arrangement.originWorld)),
    bounds: { min: moved(bounds.min), max: moved(bounds.max) },
    emitters: findEmitters(arrangement, materials, isSampled, decoded, section),
  });
}

export class SceneStore {
  readonly #device: Device;
  readonly #buffers: Record<string, DeviceBuffer> = {};
  readonly #bvhCache = createBvhCache();
  readonly #setCache: TriangleSetCache = new WeakMap();
  #geometry?: { instances: Instance[]; animated: boolean; arrangement: Arrangement; parts: Part[]; traits: number[] };
  #textures?: { images: TextureImage[]; glowing: TextureImage[]; decoded: Decoded };

  constructor(device: Device) {
    this.#device = device;
  }

  /** `onConstants` is called as soon as the scene's features are known, so that kernels can compile meanwhile. Only the trees do not wait for it. */
  async pack(
    scene: Scene,
    options: SceneOptions,
    onConstants: (constants: Constants) => Promise<void>,
  ): Promise<PackedScene> {
    const { environment, ground, animated = false, threads = coreCount(), signal } = options;
    const start = performance.now();
    const pace = createPace(signal, SLICE_MILLISECONDS);
    const upload = (name: string, make: Make): Promise<void> => this.#upload(name, make, pace);
    const readySeconds: Record<string, number> = {};
    const ready = (name: string): void => {
      readySeconds[name] = (performance.now() - start) / 1000;
    };
    const ahead = environment.map ? prepareAhead(environment.map, threads, environment.rotationRadians) : {};
    // Whether an emitter is sampled depends on it.
    if (scene.materials.some(({ emissive }) => emissive.some(Boolean))) await ahead.mean;
    const last = this.#geometry;
    const format = this.#device.info.kind === 'cpu' ? 'wide4' : 'wide8';
    const survey = surveyOf(
      scene,
      options,
      (worn) => this.#knownArrangement(scene, worn, options) ?? arrange(scene, worn, options, SHAPES[format]),
    );
    const { arrangement, materials, textures, parts } = survey;
    if (!last) startBuilders(arrangement.triangleCount, threads);
    const { arena, constants: materialConstants } = packMaterials(materials, textures, survey.mediaTable);
    const contributions = CONTRIBUTORS.map((contribute) => contribute(survey));
    const constants: Constants = Object.assign({}, materialConstants, ...contributions.map((each) => each.constants));
    const compiling = onConstants(constants);

    const known = arrangement === last?.arrangement;
    if (!known) this.#geometry = undefined;
    const tree = async (): Promise<void> => {
      if (known || (last && sameTree(last.arrangement, arrangement))) return;
      const input = bvhInput(arrangement, this.#setCache);
      await upload('bvh', (allocate) => buildBvh(input, format, { threads, signal, cache: this.#bvhCache, allocate }));
      ready('bvh');
    };
    const rest = async (decoding: Promise<Decoded>): Promise<number> => {
      await compiling;
      await pace();
      if (!known) await upload('geometry', (allocate) => packGeometry(arrangement, materials, allocate));
      const section = sectionPlane(scene, arrangement.originWorld);
      if (section) this.#device.write(this.#buffers.geometry, 16 * SECTION_ROW, Float32Array.from(section));
      for (const { write } of contributions) write?.(arena);
      await upload('materials', () => arena.finish());
      await pace();
      const [decoded] = await Promise.all([decoding, ahead.prepared]);
      ready('textures');
      const lights = packSceneLights(survey, decoded, section);
      await upload('lights', () => lights.words);
      ready('lights');
      return lights.typicalRadiance;
    };
    const [building, decoding] = [tree(), this.#uploadTextures(materials, textures)];
    const steps = [building, rest(decoding), decoding] as const;
    // All end before an error is passed on, so that none touches the device afterwards.
    await Promise.allSettled(steps);
    const [, typicalRadiance] = await Promise.all(steps);
    this.#geometry = {
      instances: scene.instances,
      animated,
      arrangement,
      parts,
      traits: traitsOf(parts, materials, options),
    };

    const bytes = Object.fromEntries(Object.entries(this.#buffers).map(([name, buffer]) => [name, buffer.byteLength]));
    const stats = { triangles: arrangement.triangleCount, instances: scene.instances.length, bytes, readySeconds };
    return {
      buffers: { ...this.#buffers },
      constants,
      arrangement,
      typicalRadiance,
      casters: contributions.find(({ casters }) => casters)?.casters ?? new Map(),
      hasPlainSky: !environment.map && environment.tint.some((channel) => channel > 0),
      ground,
      stats,
    };
  }

  dispose(): void {
    for (const buffer of Object.values(this.#buffers)) buffer.destroy();
  }

  #knownArrangement(scene: Scene, materials: Material[], options: SceneOptions): Arrangement | undefined {
    const last = this.#geometry;
    if (last?.animated !== Boolean(options.animated) || !sameItems(last.instances, scene.instances, sameInstance))
      return undefined;
    return sameItems(last.traits, traitsOf(last.parts, materials, options)) ? last.arrangement : undefined;
  }

  /** On the CPU, words that come from `allocate` are the buffer's own, and need no copy. */
  async #upload(name: string, make: Make, pace: Pace): Promise<void> {
    const device = this.#device;
    const replace = (wordCount: number): DeviceBuffer => {
      this.#buffers[name]?.destroy();
      this.#buffers[name] = device.createBuffer(`the scene's ${name}`, 4 * wordCount);
      return this.#buffers[name];
    };
    let inPlace: Uint32Array | undefined;
    const words = await make((wordCount) => {
      inPlace = device.wordsOf?.(replace(wordCount));
      return inPlace ?? ownWords(wordCount);
    });
    if (inPlace) return;
    const buffer = replace(words.length);
    for (let at = 0; at < words.length; at += UPLOAD_WORDS) {
      if (at > 0) await pace();
      device.write(buffer, 4 * at, words.subarray(at, at + UPLOAD_WORDS));
    }
  }

  /** Gives the emissive images' texels, which the light tree weighs. */
  async #uploadTextures(materials: Material[], layout: TextureLayout): Promise<Decoded> {
    const images = [...layout.addresses.keys()];
    const glowing = materials.flatMap(glowingImages);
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
