import {
  LAMP_KEYS_ROW,
  LAMP_LISTS_ROW,
  LIGHT_INSTANCE_ROWS,
  LIGHT_NODE_ROWS,
  LIGHT_TREE_ROW,
  LINK_INSTANCE,
  LINK_LAMP_ROW,
  LINK_NODE_ROW,
} from '../../kernels/generated/layouts.ts';
import type { Bounds } from '../../scene/bounds.ts';
import { subtract } from '../../scene/matrix.ts';
import type { Environment, Lamp } from '../../scene/scene.ts';
import { LightArena } from '../arena.ts';
import { brightness } from './brightness.ts';
import { type Glow, GlowList } from './clusters.ts';
import { isWorthSampling, lightConstants } from './constants.ts';
import type { EmitterPart } from './emission.ts';
import { type EmissiveMesh, type Emitter, instanceGlow, packEmissiveMesh } from './emitters.ts';
import { packEnvironment } from './environment.ts';
import { packDirectionalLamps, packLocalLamps } from './lamps.ts';
import { lampsAtKeys, sweptGlow } from './moving.ts';
import { buildTree, linkTo } from './tree.ts';

export type { Emitter, EmitterPart };
export { isWorthSampling, lightConstants };

export interface LightInput {
  environment: Environment;
  /** Recentred, like everything here. */
  lamps: Lamp[];
  /** Of the scene. It may be a point. */
  bounds: Bounds;
  /** Those worth sampling. */
  emitters: Emitter[];
}

export interface PackedLights {
  /** For the `lights` binding. */
  words: Uint32Array;
  /** A low guess at the picture's radiance, to an order of magnitude; 1 if there is no light. */
  typicalRadiance: number;
}

/** A light of the top tree, and the word that takes its trail if scattered rays can find it. */
interface TopLight {
  glow: Glow;
  link: number;
  trailWord?: number;
}

function packLamps(arena: LightArena, lamps: Lamp[]): TopLight[] {
  const directional = lamps.filter((lamp) => lamp.type === 'directional');
  const directionalRow = packDirectionalLamps(arena, directional);
  const local = packLocalLamps(arena, lamps);
  const found = local.filter(({ trailWord }) => trailWord);
  arena.words.set([directionalRow, directional.length, found[0]?.row ?? 0, found.length], 4 * LAMP_LISTS_ROW);
  return local.map(({ row, ...light }) => ({ ...light, link: linkTo(LINK_LAMP_ROW, row) }));
}

/** Packs the lamps once for each key. The lists and the tree lead to the first. */
function packMovingLamps(arena: LightArena, lamps: Lamp[]): TopLight[] {
  const firstRow = arena.rows;
  const [first, ...later] = lampsAtKeys(lamps);
  const lights = packLamps(arena, first);
  const lists = arena.words.slice(4 * LAMP_LISTS_ROW, 4 * LAMP_LISTS_ROW + 4);
  arena.words.set([arena.rows - firstRow, later.length], 4 * LAMP_KEYS_ROW);
  const keys = [lights, ...later.map((key) => packLamps(arena, key))];
  arena.words.set(lists, 4 * LAMP_LISTS_ROW);
  return lights.map((light, at) => {
    const glows = keys.map((key) => key[at].glow);
    const holdsStill = glows.every((glow) => JSON.stringify(glow) === JSON.stringify(light.glow));
    return holdsStill ? light : { ...light, glow: sweptGlow(glows) };
  });
}

function packEmitters(arena: LightArena, emitters: Emitter[], sceneSize: number): TopLight[] {
  const instances = emitters.reduce((count, emitter) => Math.max(count, emitter.instance + 1), 0);
  const recordsRow = arena.allocate(LIGHT_INSTANCE_ROWS * instances);
  arena.words.set([recordsRow, instances], 4 * LIGHT_TREE_ROW + 2);
  const meshes = new Map<EmitterPart[], EmissiveMesh | undefined>();
  const lights: TopLight[] = [];
  for (const emitter of emitters) {
    const { instance, parts, worldFromObject: m, keys = [m], gain = 1 } = emitter;
    if (!meshes.has(parts)) meshes.set(parts, packEmissiveMesh(arena, emitter, sceneSize));
    const mesh = meshes.get(parts);
    const glow = mesh && sweptGlow(keys.map((key) => instanceGlow(mesh, key)));
    if (glow) glow.power *= gain;
    if (!mesh || !glow || !(Math.fround(glow.power) > 0)) continue;
    const word = 4 * (recordsRow + LIGHT_INSTANCE_ROWS * instance);
    arena.words.set([mesh.rootLink, 0, mesh.partsRow, mesh.partCount], word);
    arena.floats.set([m[0], m[4], m[8], 0, m[1], m[5], m[9], 0, m[2], m[6], m[10], 0], word + 4);
    lights.push({ glow, link: linkTo(LINK_INSTANCE, instance), trailWord: word + 1 });
  }
  return lights;
}

function packTopTree(arena: LightArena, lights: TopLight[]): void {
  const glows = new GlowList(lights.length);
  const kept = lights.filter(({ glow, link }) => glows.add(glow, link) >= 0);
  if (kept.length === 0) {
    const darkNode = linkTo(LINK_NODE_ROW, arena.allocate(LIGHT_NODE_ROWS));
    arena.words.set([darkNode, darkNode], 4 * LIGHT_TREE_ROW);
    return;
  }
  const { rootLink, trails } = buildTree(arena, glows);
  for (const [index, { trailWord }] of kept.entries()) if (trailWord) arena.words[trailWord] = trails[index];
  arena.words.set([rootLink, kept.length === 1 ? kept[0].link : rootLink], 4 * LIGHT_TREE_ROW);
}

/** The irradiance that a light gives at the far side of the scene. */
function farIrradiance({ centre, power }: Glow, { min, max }: Bounds): number {
  let distanceSquared = 0;
  for (let axis = 0; axis < 3; axis++) {
    distanceSquared += Math.max(max[axis] - centre[axis], centre[axis] - min[axis]) ** 2;
  }
  return distanceSquared > 0 ? power / 2 / distanceSquared : 0;
}

/** Packs the sampler's tables and all the lights. */
export function packLights({ environment, lamps, bounds, emitters }: LightInput): PackedLights {
  const arena = new LightArena();
  const sceneSize = Math.max(...subtract(bounds.max, bounds.min));
  const lights = [
    ...(lamps.some(({ motion }) => motion) ? packMovingLamps : packLamps)(arena, lamps),
    ...packEmitters(arena, emitters, sceneSize),
  ];
  packTopTree(arena, lights);
  let irradiance = Math.PI * packEnvironment(arena, environment);
  for (const { glow } of lights) irradiance += farIrradiance(glow, bounds);
  for (const lamp of lamps) if (lamp.type === 'directional') irradiance += brightness(lamp.color) * lamp.illuminanceLux;
  return {
    words: arena.finish(),
    typicalRadiance: irradiance > 0 ? irradiance / (4 * Math.PI) : 1,
  };
}
