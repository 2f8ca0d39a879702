// What a job's models hold, so that people know what to name.
import { checkJob } from '../job/check.ts';
import type { Job } from '../job/job.ts';
import { COLOR_FIELDS } from '../job/material-fields.ts';
import { withPresets } from '../job/read.ts';
import type { Bounds } from '../scene/bounds.ts';
import { createMaterial, type Material } from '../scene/material.ts';
import { exactBounds, surfaceArea } from '../scene/measure.ts';
import type { Instance, Lamp, Scene } from '../scene/scene.ts';
import type { Cast } from '../stage/cast.ts';
import { hullOf } from '../stage/hull.ts';
import { normalizationOf, normalizer } from '../stage/normalize.ts';
import { Stagehand } from '../stage/stage.ts';
import { DISK } from './disk.ts';
import { checkSomeOptions } from './options.ts';
import { shelfFor } from './prepare.ts';
import type { RenderOptions } from './types.ts';

export interface InspectedNode {
  name: string;
  path: string;
  /** A position in the same list. */
  parent?: number;
  /** What the `objectId` pass shows for each copy of its own mesh. */
  objectIds: number[];
  /** Of what it shows itself, every copy counted. */
  triangles: number;
  materials: string[];
  /** Of it and all below it. Undefined if that shows nothing. */
  bounds?: Bounds;
}

export interface InspectedMaterial {
  name: string;
  /** Its fields that differ from glTF's defaults. Colours are linear. */
  values: Record<string, unknown>;
  /** By slot. */
  textures: Record<string, { image: string; width: number; height: number; uvSet: number }>;
}

/** Of the job's first variant at its `time`, in the world and with every instance counted. */
export interface Inspection {
  bounds?: Bounds;
  area: number;
  triangles: number;
  instances: number;
  /** Each node comes after its parent. */
  tree: InspectedNode[];
  /** Those that are worn, in any variant. */
  materials: InspectedMaterial[];
  lamps: Pick<Lamp, 'name' | 'type'>[];
  cameras: string[];
  clips: { name: string; startSeconds: number; endSeconds: number }[];
  variants: string[];
  scenes: string[];
  warnings: string[];
}

export type InspectOptions = Pick<RenderOptions, 'allowMissing' | 'allowNetwork' | 'allowOutside' | 'limits'>;

const DEFAULTS: Record<string, unknown> = { ...createMaterial() };
const SHOWN = new Set<string>([...Object.keys(DEFAULTS), ...COLOR_FIELDS, 'volume', 'specularGlossiness']);

const trianglesOf = (instances: Instance[]): number =>
  instances.reduce(
    (sum, { mesh }) =>
      mesh.primitives.reduce((more, { indices, isVolume }) => more + (isVolume ? 0 : indices.length / 3), sum),
    0,
  );

function describeMaterial({ name, textures, ...fields }: Material): InspectedMaterial {
  const differs = ([field, value]: [string, unknown]): boolean =>
    SHOWN.has(field) && JSON.stringify(value) !== JSON.stringify(DEFAULTS[field]);
  const slots = Object.entries(textures).flatMap(([slot, texture]) => {
    if (!texture) return [];
    const { image, uvSet } = texture;
    return [[slot, { image: image.name, width: image.width, height: image.height, uvSet }]];
  });
  return {
    name,
    values: Object.fromEntries(Object.entries(fields).filter(differs)),
    textures: Object.fromEntries(slots),
  };
}

function union(a: Bounds | undefined, b: Bounds | undefined): Bounds | undefined {
  if (!a || !b) return a ?? b;
  const [min, max] = [
    a.min.map((low, axis) => Math.min(low, b.min[axis])),
    a.max.map((high, axis) => Math.max(high, b.max[axis])),
  ];
  return { min, max } as Bounds;
}

function describeTree(cast: Cast, { instances, materials }: Scene): InspectedNode[] {
  const byId = new Map(instances.map((instance) => [instance.id, instance]));
  const nodes = cast.tree.map(({ instances: ids, ...node }): InspectedNode => {
    const shown = ids.flatMap((id) => byId.get(id) ?? []);
    const worn = shown.flatMap(({ mesh }) => mesh.primitives.map(({ material }) => materials[material].name));
    const objectIds = ids.map((id) => id + 1);
    return {
      ...node,
      objectIds,
      triangles: trianglesOf(shown),
      materials: [...new Set(worn)],
      bounds: exactBounds(shown),
    };
  });
  for (const { parent, bounds } of reversed(nodes)) {
    if (parent !== undefined) nodes[parent].bounds = union(nodes[parent].bounds, bounds);
  }
  return nodes;
}

function* reversed<Item>(items: Item[]): Generator<Item> {
  for (let at = items.length - 1; at >= 0; at--) yield items[at];
}

/** The materials of the pose, and those that only a file's other variants wear. */
function materialsOf(cast: Cast, { instances, materials }: Scene): Material[] {
  const meshes = new Set(instances.map(({ mesh }) => mesh));
  const worn = new Set([...meshes].flatMap(({ primitives }) => primitives.map(({ material }) => material)));
  const others = cast.variants.length > 0 ? cast.materials.slice(0, -1) : [];
  return materials.flatMap((material, at) => (worn.has(at) ? material : (others[at] ?? [])));
}

export async function inspectJob(given: Job, options: InspectOptions): Promise<Inspection> {
  checkSomeOptions(options, 'allowMissing', 'allowNetwork', 'allowOutside', 'limits');
  const job = checkJob(await withPresets(checkJob(given)));
  const warnings = new Set<string>();
  const shelf = shelfFor(job, DISK, { ...options, warn: (message) => void warnings.add(message) });
  await shelf.stock(job);
  const [{ cast, pose }] = await new Stagehand(shelf).stagesOf(job);
  const posed = pose(job.time ?? 0);
  const scene = job.normalize ? normalizer(normalizationOf(hullOf(posed.instances)))(posed) : posed;
  const tree = describeTree(cast, scene);
  return {
    bounds: tree.reduce(
      (all: Bounds | undefined, { parent, bounds }) => (parent === undefined ? union(all, bounds) : all),
      undefined,
    ),
    area: surfaceArea(scene.instances),
    triangles: trianglesOf(scene.instances),
    instances: scene.instances.length,
    tree,
    materials: materialsOf(cast, scene).map(describeMaterial),
    lamps: scene.lamps.map(({ name, type }) => ({ name, type })),
    cameras: cast.main?.cameras ?? [],
    clips: cast.models
      .flatMap(({ asset }) => asset.clips ?? [])
      .map(({ name, startSeconds = 0, endSeconds }) => ({ name, startSeconds, endSeconds })),
    variants: [...Object.keys(job.variants ?? {}), ...cast.variants],
    scenes: cast.main?.scenes ?? [],
    warnings: [...warnings],
  };
}
