// A job's models side by side, with one numbering of their nodes, instances and materials.
import type { JobObject } from '../job/staging.ts';
import { InputError } from '../platform/errors.ts';
import type { Asset } from '../scene/asset.ts';
import type { Material } from '../scene/material.ts';
import { identity, multiply } from '../scene/matrix.ts';
import type { Model, PoseOptions } from '../scene/pose/model.ts';
import { placeLamp } from '../scene/pose/nodes.ts';
import type { Roster } from '../scene/pose/roster.ts';
import type { Instance, Matrix4, Mesh, Scene } from '../scene/scene.ts';
import { type Names, nodeNamesOf } from './names.ts';
import { placeObject } from './placing.ts';

/** A node of a model, or the group that holds an object's nodes. */
export interface SceneNode {
  name: string;
  /** The names from its root down to it, each after a slash. */
  path: string;
  /** A position in the same list, before its own. */
  parent?: number;
  /** The ids of the instances that it shows itself. */
  instances: number[];
}

/** A model to be cast: the job's `scene`, or one of its `objects`. */
export interface Role {
  model: Model;
  object?: JobObject;
  /** For messages. */
  place: string;
}

interface Member extends Role {
  roster: Roster;
  firstId: number;
  worldFromModel?: Matrix4;
}

/** Where a node of the tree came from. A group has no `node`. */
interface Origin {
  member: Member;
  node?: number;
}

export interface CastPose extends Omit<PoseOptions, 'gltfScene' | 'visibility'> {
  /** By position in the tree, whatever the files say. */
  visibility?: ReadonlyMap<number, boolean>;
}

/** A file's name without its folder or its ending. */
export const stemOf = (path: string): string => path.replace(/.*[/\\]|(\.\w+)?(\.gz)?$/gs, '');

export class Cast {
  /** Each file's once. */
  readonly materials: Material[] = [];
  /** That of the job's `scene`, whose cameras, sky and settings count. */
  readonly main?: Model;
  readonly models: Model[];
  /** By id. */
  readonly instanceNames: string[] = [];
  readonly #members: Member[] = [];
  readonly #gltfScene?: string | number;
  readonly #firstMaterials = new Map<Model, number>();
  readonly #renumbered = new WeakMap<Mesh, Mesh>();
  readonly #tree: SceneNode[] = [];
  readonly #origins: Origin[] = [];
  #listedMembers = 0;
  #nodeNames?: Names;

  /** Objects are sized and stood in their pose at `time`. */
  constructor(roles: Role[], gltfScene: string | number | undefined, time: number) {
    this.main = roles.find(({ object }) => !object)?.model;
    this.models = [...new Set(roles.map(({ model }) => model))];
    this.#gltfScene = gltfScene;
    for (const model of this.models) this.#enrolMaterials(model);
    const poses = new Map<Model, Scene>();
    const restOf = (model: Model): Scene => {
      const gltfScene = model === this.main ? this.#gltfScene : undefined;
      if (!poses.has(model)) poses.set(model, model.pose({ time, gltfScene, outlines: false }));
      return poses.get(model) as Scene;
    };
    const standing = (members: Member[]): Instance[] =>
      members.flatMap((member) => this.#instancesOf(member, restOf(member.model)));
    for (const role of roles) {
      const { model, object, place } = role;
      const roster = model.roster(object ? undefined : gltfScene);
      const worldFromModel =
        object &&
        placeObject(object, {
          own: () => restOf(model).instances,
          scene: () => standing(this.#members.filter((member) => !member.object)),
          named: (key) => {
            const nodes = this.findNodes(key, `${place}.on`);
            const ids = new Set(this.idsBelow(nodes));
            return standing([...new Set(nodes.map((at) => this.#origins[at].member))]).filter(({ id }) => ids.has(id));
          },
          place,
        });
      this.#members.push({ ...role, roster, worldFromModel, firstId: this.instanceNames.length });
      for (const node of roster.nodeOfId) this.instanceNames.push(model.asset.nodes[node].name);
    }
  }

  /** Of the main model. */
  get asset(): Partial<Asset> {
    return this.main?.asset ?? {};
  }

  /** The job's `objects`, each with its instances' ids. */
  get objects(): (Required<Role> & { ids: number[] })[] {
    return this.#members.flatMap(({ model, object, place, roster, firstId }) =>
      object ? { model, object, place, ids: roster.nodeOfId.map((_, id) => firstId + id) } : [],
    );
  }

  get variants(): string[] {
    return [...new Set(this.models.flatMap((model) => model.variants))];
  }

  get animations(): string[] {
    const others = this.models.flatMap((model) => (model === this.main ? [] : model.animations));
    const own = this.main?.animations ?? [];
    return [...own, ...new Set(others.filter((name) => !own.includes(name)))];
  }

  /** Each node comes after its parent, and before its parent's next child. */
  get tree(): SceneNode[] {
    for (; this.#listedMembers < this.#members.length; this.#listedMembers++) {
      this.#list(this.#members[this.#listedMembers]);
      this.#nodeNames = undefined;
    }
    return this.#tree;
  }

  /** The positions in the tree of the nodes that a name, a path or a glob of either stands for. */
  findNodes(key: string, place: string): number[] {
    const { tree } = this;
    this.#nodeNames ??= nodeNamesOf(tree);
    return this.#nodeNames.find(key, place);
  }

  /** These nodes and all below them. */
  nodesBelow(nodes: readonly number[]): number[] {
    const below = new Set<number>();
    for (const top of nodes) {
      if (below.has(top)) continue;
      below.add(top);
      for (let at = top + 1; (this.#tree[at]?.parent ?? -1) >= top; at++) below.add(at);
    }
    return [...below];
  }

  /** Those of the nodes that lie below none of the others, in the tree's order. */
  topmost(nodes: readonly number[]): number[] {
    const below = new Set<number>();
    return nodes
      .toSorted((a, b) => a - b)
      .filter((node) => {
        if (below.has(node)) return false;
        for (const at of this.nodesBelow([node])) below.add(at);
        return true;
      });
  }

  /** The group of each of the job's objects. */
  get groups(): { node: number; object: JobObject }[] {
    return this.tree.flatMap((_, node) => {
      const { member, node: own } = this.#origins[node];
      return own === undefined && member.object ? { node, object: member.object } : [];
    });
  }

  /** Gives the function that finds `worldFromNode` for a position in the tree. */
  matricesAt(time: number, animation?: string): (node: number) => Matrix4 {
    const players = new Set(this.#having(animation, (model) => model.animations));
    const known = new Map<Model, Matrix4[]>();
    return (at) => {
      const { member, node } = this.#origins[at];
      const { model, worldFromModel = identity() } = member;
      if (node === undefined) return worldFromModel;
      const matrices =
        known.get(model) ?? (players.has(model) ? model.matricesAt(time, animation) : model.matricesAt(0));
      known.set(model, matrices);
      return multiply(worldFromModel, matrices[node]);
    };
  }

  idsBelow(nodes: readonly number[]): number[] {
    return this.nodesBelow(nodes).flatMap((at) => this.#tree[at].instances);
  }

  /** When the earliest clip starts, which in USD and FBX need not be at 0. */
  startSeconds(animation?: string): number {
    const starts = this.#having(animation, (model) => model.animations).flatMap((model) => model.clips(animation));
    return starts.length > 0 ? Math.min(...starts.map(({ startSeconds = 0 }) => startSeconds)) : 0;
  }

  durationSeconds(animation?: string): number {
    const players = this.#having(animation, (model) => model.animations);
    return Math.max(0, ...players.map((model) => model.durationSeconds(animation)));
  }

  /** A variant or an animation is that of every model that has it. Models without the animation stand still. */
  pose({ visibility = new Map(), animation, variant, gltfCamera, time, outlines }: CastPose = {}): Scene {
    const players = new Set(this.#having(animation, (model) => model.animations));
    const wearers = new Set(this.#having(variant, (model) => model.variants));
    if (gltfCamera !== undefined && !this.main) {
      throw new InputError({ place: 'gltfCamera', problem: 'only a "scene" brings cameras, and the job has none' });
    }
    const poses = new Map<Model, Map<string, Scene>>(this.models.map((model) => [model, new Map()]));
    const shown = new Map<Member, [number, boolean][]>();
    for (const [at, isVisible] of visibility) {
      const { member, node } = this.#origins[at];
      if (node !== undefined)
        shown
          .set(member, shown.get(member) ?? [])
          .get(member)
          ?.push([node, isVisible]);
    }
    const scenes = this.#members.map((member) => {
      const { model, object } = member;
      const options: PoseOptions = {
        ...(players.has(model) ? { animation, time } : {}),
        ...(object ? {} : { gltfScene: this.#gltfScene, gltfCamera }),
        // A model that was read in its variant needs no more.
        variant: model.asset.readVariant ? undefined : (object?.variant ?? (wearers.has(model) ? variant : undefined)),
        outlines,
      };
      const key = JSON.stringify([options, shown.get(member)]);
      const scene = poses.get(model)?.get(key) ?? model.pose({ ...options, visibility: new Map(shown.get(member)) });
      poses.get(model)?.set(key, scene);
      return scene;
    });
    const { camera, cameraMedium } = this.main ? scenes[0] : ({} as Partial<Scene>);
    return {
      file: scenes[0].file,
      instances: this.#members.flatMap((member, at) => this.#instancesOf(member, scenes[at])),
      materials: this.materials,
      lamps: this.#members.flatMap(({ worldFromModel }, at) =>
        scenes[at].lamps.flatMap((lamp) => (worldFromModel ? (placeLamp(lamp, worldFromModel) ?? []) : lamp)),
      ),
      camera,
      cameraMedium,
    };
  }

  /** If no model has the choice by name, the first takes it as a position, or refuses it. */
  #having(choice: string | undefined, listOf: (model: Model) => string[]): Model[] {
    const having = this.models.filter((model) => choice === undefined || listOf(model).includes(choice));
    return having.length > 0 ? having : [this.models.find((model) => listOf(model).length > 0) ?? this.models[0]];
  }

  #enrolMaterials(model: Model): void {
    const first = this.materials.length;
    this.#firstMaterials.set(model, first);
    for (const material of model.asset.materials) {
      const { mix } = material;
      const moved = mix && first > 0 && { ...mix, first: mix.first + first, second: mix.second + first };
      this.materials.push(moved ? { ...material, mix: moved } : material);
    }
  }

  #instancesOf({ model, firstId, worldFromModel }: Member, { instances }: Scene): Instance[] {
    if (!worldFromModel) return instances;
    const first = this.#firstMaterials.get(model) ?? 0;
    const renumber = (mesh: Mesh): Mesh => {
      const known = this.#renumbered.get(mesh) ?? {
        ...mesh,
        primitives: mesh.primitives.map((primitive) => ({ ...primitive, material: primitive.material + first })),
      };
      this.#renumbered.set(mesh, known);
      return known;
    };
    return instances.map((instance) => ({
      ...instance,
      id: instance.id + firstId,
      mesh: first > 0 ? renumber(instance.mesh) : instance.mesh,
      worldFromObject: multiply(worldFromModel, instance.worldFromObject),
    }));
  }

  #list(member: Member): void {
    const { model, object, roster, firstId } = member;
    const { nodes } = model.asset;
    const push = (name: string, parent: number | undefined, instances: number[], node?: number): number => {
      this.#origins.push({ member, node });
      const path = `${parent === undefined ? '' : this.#tree[parent].path}/${name}`;
      return this.#tree.push({ name, path, parent, instances }) - 1;
    };
    const children = new Map<number | undefined, number[]>(roster.nodes.map((node) => [node, []]));
    const roots: number[] = [];
    for (const node of roster.nodes) (children.get(nodes[node].parent) ?? roots).push(node);
    const group = object && push(object.name ?? stemOf(object.scene), undefined, []);
    const waiting = roots.toReversed().map((node) => ({ node, parent: group }));
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const ids: number[] = [];
      for (let id = roster.firstIds.get(next.node) ?? -1; roster.nodeOfId[id] === next.node; id++)
        ids.push(firstId + id);
      const parent = push(nodes[next.node].name, next.parent, ids, next.node);
      for (const node of children.get(next.node)?.toReversed() ?? []) waiting.push({ node, parent });
    }
  }
}
