// A model with the edits that have been made to it.

import { checkValue, nearestName } from '../../job/values.ts';
import { InputError } from '../../platform/errors.ts';
import { sceneBounds } from '../../scene/bounds.ts';
import type { Material } from '../../scene/material.ts';
import type { PoseOptions } from '../../scene/pose/model.ts';
import type { Instance, Lamp, Matrix4, Mesh, Primitive, Scene } from '../../scene/scene.ts';
import { type AddTangents, loadTangentGenerator, tangentUvSet } from '../../scene/tangents.ts';
import type { DressedModel as Model } from '../../stage/dressed.ts';
import type { SceneEdit, SceneInfo } from '../renderer-types.ts';
import { DataCopier, lampFromData } from './data-model.ts';
import { editSchema } from './data-schema.ts';

interface Named {
  name: string;
}

/** Positions change with a pose, as things are hidden; a name, with its turn among those of that name, does not. */
function identitiesOf(items: Named[]): string[] {
  const counts = new Map<string, number>();
  return items.map(({ name }) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${counts.get(name)} ${name}`;
  });
}

/** Each item that a key of `changes` picks: its identity, its position, the change, and the change's place. */
function picked<Change>(
  list: keyof SceneEdit,
  items: Named[],
  changes: Record<string, Change> = {},
): [string, number, Change, string][] {
  const identities = identitiesOf(items);
  const byName = new Map<string, number[]>(items.map(({ name }) => [name, []]));
  for (const [at, { name }] of items.entries()) byName.get(name)?.push(at);
  return Object.entries(changes).flatMap(([key, change]) => {
    const positions = byName.get(key) ?? (/^\d+$/.test(key) && Number(key) < items.length ? [Number(key)] : undefined);
    if (!positions) {
      const remedy = items.length > 0 ? `The nearest is "${nearestName(key, [...byName.keys()])}"` : undefined;
      throw new InputError({ place: list, problem: `the scene has no "${key}" among its ${items.length}`, remedy });
    }
    return positions.map((at): [string, number, Change, string] => [identities[at], at, change, `${list}.${key}`]);
  });
}

function overlay<Item extends Named, Change>(
  items: Item[],
  changes: Map<string, Change>,
  apply: (item: Item, change: Change) => Item,
): Item[] {
  if (changes.size === 0) return items;
  return identitiesOf(items).map((identity, at) => {
    const change = changes.get(identity);
    return change ? apply(items[at], change) : items[at];
  });
}

export class EditedModel {
  /** Poses with the edits. The same choices give the same object until the next edit. */
  readonly model: Model;
  readonly #source: Model;
  readonly #rest: Scene;
  readonly #materials = new Map<string, Material>();
  readonly #lamps = new Map<string, Partial<Lamp>>();
  readonly #transforms = new Map<string, Matrix4>();
  readonly #withTangents = new WeakMap<Mesh, { key: string; mesh: Mesh }>();
  #addTangents?: AddTangents;
  #posed?: { key: string; scene: Scene };

  private constructor(source: Model) {
    this.#source = source;
    this.#rest = source.pose({ outlines: false });
    this.model = { ...source, pose: (options) => this.#pose(options) };
  }

  static async of(source: Model): Promise<EditedModel> {
    const edited = new EditedModel(source);
    await edited.#prepareTangents(edited.#rest.materials);
    return edited;
  }

  /** Once an instance has been moved, more moves are likely. */
  get hasMoved(): boolean {
    return this.#transforms.size > 0;
  }

  describe(): SceneInfo {
    const { variants, animations, cameras } = this.#source;
    const namesOf = (items: Named[]): string[] => items.map(({ name }) => name);
    return {
      ...structuredClone({ variants, animations, cameras }),
      durationSeconds: this.#source.durationSeconds(),
      hasEnvironment: this.#source.asset.environment !== undefined,
      isMirrored: Boolean(this.#source.asset.isMirrored),
      bounds: sceneBounds(this.#rest),
      instances: namesOf(this.#rest.instances),
      materials: namesOf(this.#rest.materials),
      lamps: namesOf(this.#rest.lamps),
    };
  }

  /** Everything is checked before anything changes. */
  async edit(changes: SceneEdit): Promise<void> {
    const edit = checkValue(editSchema, changes, { place: 'edit' });
    const rest = this.#rest;
    const copier = new DataCopier();
    const materials = new Map<string, Material>();
    for (const [identity, at, change, place] of picked('materials', rest.materials, edit.materials)) {
      const before = materials.get(identity) ?? this.#materials.get(identity) ?? rest.materials[at];
      materials.set(identity, copier.material(change, before, place));
    }
    const lamps = new Map<string, Partial<Lamp>>();
    for (const [identity, at, change, place] of picked('lamps', rest.lamps, edit.lamps)) {
      // Only the fields that were given are kept, so that an animation still moves a lamp whose colour was changed.
      const fields = { ...(lamps.get(identity) ?? this.#lamps.get(identity)), ...change };
      const whole: Record<string, unknown> = { ...lampFromData({ ...rest.lamps[at], ...fields }, place) };
      lamps.set(identity, Object.fromEntries(Object.keys(fields).map((name) => [name, whole[name]])));
    }
    const moves = picked('instances', rest.instances, edit.instances);
    await this.#prepareTangents([...materials.values()]);

    for (const [identity, material] of materials) this.#materials.set(identity, material);
    for (const [identity, fields] of lamps) this.#lamps.set(identity, fields);
    for (const [identity, , { worldFromObject }] of moves) this.#transforms.set(identity, Array.from(worldFromObject));
    this.#posed = undefined;
  }

  async #prepareTangents(materials: Material[]): Promise<void> {
    if (materials.some((material) => tangentUvSet(material) !== undefined)) {
      this.#addTangents ??= await loadTangentGenerator();
    }
  }

  #pose(options: PoseOptions = {}): Scene {
    const key = JSON.stringify(options);
    if (this.#posed?.key === key) return this.#posed.scene;
    const posed = this.#source.pose(options);
    const materials = overlay(posed.materials, this.#materials, (_, material) => material);
    const moved = overlay(posed.instances, this.#transforms, (item, worldFromObject) => ({ ...item, worldFromObject }));
    const scene: Scene = {
      ...posed,
      materials,
      lamps: overlay(posed.lamps, this.#lamps, (lamp, fields) => ({ ...lamp, ...fields }) as Lamp),
      instances: moved.map(
        (instance): Instance => ({ ...instance, mesh: this.#tangentMesh(instance.mesh, materials) }),
      ),
    };
    this.#posed = { key, scene };
    return scene;
  }

  /** The mesh with the tangents that its materials need and it lacks. */
  #tangentMesh(mesh: Mesh, materials: Material[]): Mesh {
    const addTangents = this.#addTangents;
    if (!addTangents) return mesh;
    const uvSets = mesh.primitives.map(({ tangents, material, uvs }) => {
      const uvSet = tangentUvSet(materials[material]);
      return tangents || uvSet === undefined || !uvs[uvSet] ? undefined : uvSet;
    });
    if (uvSets.every((uvSet) => uvSet === undefined)) return mesh;
    const key = uvSets.join();
    const known = this.#withTangents.get(mesh);
    if (known?.key === key) return known.mesh;
    const primitives = mesh.primitives.map((primitive, at): Primitive => {
      const uvSet = uvSets[at];
      return uvSet === undefined ? primitive : { ...primitive, ...addTangents(primitive, uvSet) };
    });
    const made = { key, mesh: { ...mesh, primitives } };
    this.#withTangents.set(mesh, made);
    return made.mesh;
  }
}
