// Changes to a cast. A job's `materials` and `instances` and a renderer's edits are both made of these.
import type { Material } from '../scene/material.ts';
import type { Instance, Lamp, Matrix4, Mesh, Scene } from '../scene/scene.ts';

export type MaterialChange = (before: Material) => Material;

/** The changes to one instance's materials, the latest first. Instances that had the same ones share an object. */
interface Binding {
  change: MaterialChange;
  earlier?: Binding;
}

/** Positions change with a pose or a variant; a name, with its turn among those of that name, does not. */
export function identitiesOf(items: readonly { name: string }[]): string[] {
  const counts = new Map<string, number>();
  return items.map(({ name }) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${counts.get(name)} ${name}`;
  });
}

export class Overrides {
  /** By identity. */
  readonly materials: Map<string, Material>;
  /** By id. */
  readonly moves: Map<number, Matrix4>;
  readonly bindings: Map<number, Binding>;
  /** By identity. Only the fields that were given, so that a clip still moves a lamp whose colour was changed. */
  readonly lamps: Map<string, Partial<Lamp>>;
  /** By position in the tree. */
  readonly visibility: Map<number, boolean>;

  /** Starts as a copy of `base`. */
  constructor(base?: Overrides) {
    this.materials = new Map(base?.materials);
    this.moves = new Map(base?.moves);
    this.bindings = new Map(base?.bindings);
    this.lamps = new Map(base?.lamps);
    this.visibility = new Map(base?.visibility);
  }

  changeMaterials(positions: readonly number[], change: MaterialChange, own: readonly Material[]): void {
    const identities = identitiesOf(own);
    for (const at of positions)
      this.materials.set(identities[at], change(this.materials.get(identities[at]) ?? own[at]));
  }

  /** Changes the materials of these instances, and of no others. */
  bind(ids: readonly number[], change: MaterialChange): void {
    const made = new Map<Binding | undefined, Binding>();
    for (const id of ids) {
      const earlier = this.bindings.get(id);
      if (!made.has(earlier)) made.set(earlier, { change, earlier });
      this.bindings.set(id, made.get(earlier) as Binding);
    }
  }
}

export function applyBinding({ change, earlier }: Binding, material: Material): Material {
  return change(earlier ? applyBinding(earlier, material) : material);
}

/** Makes a function that applies the overrides to poses. What they leave alone keeps its identity. */
export function overrider(overrides: Overrides, own: readonly Material[]): (scene: Scene) => Scene {
  const { moves, bindings, lamps } = overrides;
  const materials = identitiesOf(own).map((identity, at) => overrides.materials.get(identity) ?? own[at]);
  // A bound instance's materials are added to the list when it first wears them.
  const bound = new Map<Binding, { indices: Map<number, number>; meshes: WeakMap<Mesh, Mesh> }>();
  const rebind = (mesh: Mesh, binding: Binding): Mesh => {
    const { indices, meshes } = bound.get(binding) ?? { indices: new Map(), meshes: new WeakMap() };
    bound.set(binding, { indices, meshes });
    const indexOf = (before: number): number => {
      if (!indices.has(before)) indices.set(before, materials.push(applyBinding(binding, materials[before])) - 1);
      return indices.get(before);
    };
    const rebound = meshes.get(mesh) ?? {
      ...mesh,
      primitives: mesh.primitives.map((primitive) => ({ ...primitive, material: indexOf(primitive.material) })),
    };
    meshes.set(mesh, rebound);
    return rebound;
  };
  const change = (instance: Instance): Instance => {
    const [binding, move] = [bindings.get(instance.id), moves.get(instance.id)];
    if (!binding && !move) return instance;
    const mesh = binding ? rebind(instance.mesh, binding) : instance.mesh;
    return { ...instance, mesh, worldFromObject: move ?? instance.worldFromObject };
  };
  return (scene) => {
    const identities = lamps.size > 0 ? identitiesOf(scene.lamps) : [];
    return {
      ...scene,
      instances: scene.instances.map(change),
      materials,
      lamps: scene.lamps.map((lamp, at) =>
        lamps.has(identities[at]) ? ({ ...lamp, ...lamps.get(identities[at]) } as Lamp) : lamp,
      ),
    };
  };
}
