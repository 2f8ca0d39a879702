// Makes each of two faces that lie back to back the only one that rays meet from its side.
import type { Material } from '../material.ts';
import { sameItems } from '../same.ts';
import type { Instance, Matrix4, Mesh, Primitive, Scene } from '../scene.ts';
import { findDoubled } from './doubled.ts';

/** A primitive's triangles, parted. */
type Parting = { single: Uint32Array; doubled: Uint32Array } | undefined;

function copyMarked(indices: Uint32Array, marks: Uint8Array, mark: number, kept: Uint32Array): number {
  let count = 0;
  for (let corner = 0; corner < indices.length; corner++) {
    if (marks[(corner / 3) | 0] === mark) kept[count++] = indices[corner];
  }
  return count;
}

function part(indices: Uint32Array, marks: Uint8Array | undefined): Parting {
  if (!marks) return undefined;
  const kept = new Uint32Array(indices.length);
  const [single, doubled] = [0, 1].map((mark) => kept.slice(0, copyMarked(indices, marks, mark, kept)));
  return { single, doubled };
}

/** A solid must stay closed from within, where it touches another. */
function isSheet({ shape, strands, outline, material }: Primitive, materials: Material[]): boolean {
  const { volume, media, isInterface } = materials[material];
  return !shape && !strands && !outline && !volume && !media && !isInterface;
}

/** Unrelated to one another, so that different matrices seldom have the same weighted sum. */
const WEIGHTS = Float64Array.from({ length: 15 }, (_, at) => Math.exp(at / 7));
const SCRATCH = new Float64Array(1);
const SCRATCH_WORDS = new Int32Array(SCRATCH.buffer);

/** Exporters often put the two sides into two meshes, on nodes that coincide. */
function groupByPlace(instances: Instance[]): Iterable<Instance[]> {
  const keyOf = (matrix: Matrix4): number => {
    let key = 0;
    for (let at = 0; at < 15; at++) key += matrix[at] * WEIGHTS[at];
    SCRATCH[0] = key;
    return (SCRATCH_WORDS[0] ^ SCRATCH_WORDS[1]) >> 1;
  };
  const groups = new Map<number | Instance, Instance[]>();
  for (const instance of instances) {
    const key = keyOf(instance.worldFromObject);
    const group = groups.get(key);
    if (!group) groups.set(key, [instance]);
    else if (sameItems(group[0].worldFromObject, instance.worldFromObject)) group.push(instance);
    else groups.set(instance, [instance]);
  }
  return groups.values();
}

/** What does not change keeps its identity from one scene to the next. */
export class Sides {
  readonly #ids = new WeakMap<object, number>();
  #idCount = 0;
  /** By the arrays of a group's sheets. Only those of the last scene are kept. */
  #partings = new Map<string, Parting[]>();
  readonly #meshes = new WeakMap<Mesh, { from: unknown[]; mesh: Mesh }[]>();
  readonly #frontGlows = new WeakMap<Material, Material>();

  /** Doubled faces become primitives of their own, which are `frontOnly`. */
  separate(scene: Scene): Scene {
    const partings = new Map<string, Parting[]>();
    const materials = [...scene.materials];
    const byMeshes = new Map<Mesh | string, Mesh[]>();
    const changed = new Map<Instance, Mesh>();
    for (const group of groupByPlace(scene.instances)) {
      const key = group.length === 1 ? group[0].mesh : group.map(({ mesh }) => this.#idOf(mesh)).join();
      const meshes = byMeshes.get(key) ?? this.#separateGroup(group, materials, partings);
      byMeshes.set(key, meshes);
      for (let at = 0; at < group.length; at++) if (meshes[at] !== group[at].mesh) changed.set(group[at], meshes[at]);
    }
    this.#partings = partings;
    if (changed.size === 0) return scene;
    const instances = scene.instances.map((instance) => ({
      ...instance,
      mesh: changed.get(instance) ?? instance.mesh,
    }));
    return { ...scene, instances, materials };
  }

  #idOf(item: object): number {
    if (!this.#ids.has(item)) this.#ids.set(item, this.#idCount++);
    return this.#ids.get(item) as number;
  }

  #separateGroup(group: Instance[], materials: Material[], partings: Map<string, Parting[]>): Mesh[] {
    const primitives = new Set(group.flatMap(({ mesh }) => mesh.primitives));
    const sheets = [...primitives].filter((primitive) => isSheet(primitive, materials));
    const key = sheets.map(({ positions, indices }) => `${this.#idOf(positions)} ${this.#idOf(indices)}`).join();
    const found =
      partings.get(key) ??
      this.#partings.get(key) ??
      findDoubled(sheets).map((marks, at) => part(sheets[at].indices, marks));
    partings.set(key, found);
    const partingOf = new Map(sheets.map((sheet, at) => [sheet, found[at]]));
    return group.map(({ mesh }) => {
      const own = mesh.primitives.map((primitive) => partingOf.get(primitive));
      return own.some(Boolean) ? this.#parted(mesh, own, materials) : mesh;
    });
  }

  /** Lights are sampled without a ray, so a glow has to be made one-sided too. It may add to `materials`. */
  #oneSided(index: number, materials: Material[]): number {
    const material = materials[index];
    if (material.emitsFromFrontOnly || !material.emissive.some(Boolean)) return index;
    const copy = this.#frontGlows.get(material) ?? { ...material, emitsFromFrontOnly: true };
    this.#frontGlows.set(material, copy);
    return materials.includes(copy) ? materials.indexOf(copy) : materials.push(copy) - 1;
  }

  #parted(source: Mesh, partings: Parting[], materials: Material[]): Mesh {
    const worn = source.primitives.map(({ material }, at) =>
      partings[at] ? this.#oneSided(material, materials) : material,
    );
    const from = [...partings, ...worn];
    const made = this.#meshes.get(source) ?? [];
    const known = made.find((other) => sameItems(other.from, from));
    if (known) return known.mesh;
    const primitives = source.primitives.flatMap((primitive, at): Primitive[] => {
      const parting = partings[at];
      if (!parting) return [primitive];
      const doubled = { ...primitive, indices: parting.doubled, material: worn[at], frontOnly: true };
      return parting.single.length > 0 ? [{ ...primitive, indices: parting.single }, doubled] : [doubled];
    });
    const mesh = { ...source, primitives };
    this.#meshes.set(source, [{ from, mesh }, ...made.slice(0, 3)]);
    return mesh;
  }
}
