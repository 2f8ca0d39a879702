// Fits a posed scene to the materials that it wears.
import { Sides } from './faces/sides.ts';
import { markClear } from './faces/unseen.ts';
import type { Viewing } from './graph/density.ts';
import type { Displacer } from './graph/displacer.ts';
import { graphNeeds } from './graph/needs.ts';
import { createMaterial, type Material } from './material.ts';
import { sameItems } from './same.ts';
import type { Mesh, Primitive, Scene } from './scene.ts';
import { type AddTangents, loadTangentGenerator, tangentUvSet } from './tangents.ts';
import type { Geometry } from './vertices.ts';

const UNWORN = createMaterial();

/** What does not change keeps its identity from one scene to the next. */
export class Dresser {
  #addTangents?: AddTangents;
  #displacer?: Displacer;
  readonly #sides = new Sides();
  readonly #meshes = new WeakMap<Mesh, { uvSets: (number | undefined)[]; needsOwnSpace: boolean; mesh: Mesh }>();
  /** By the positions that they were made for, which a change of material keeps. */
  readonly #made = new WeakMap<Float32Array, { from: Geometry; uvSet: number; geometry: Geometry }[]>();

  /** Call it with every material that a scene may wear. */
  async prepare(materials: readonly Material[]): Promise<void> {
    if (materials.some((material) => tangentUvSet(material) !== undefined)) {
      this.#addTangents ??= await loadTangentGenerator();
    }
    if (materials.some(({ graph }) => graph?.displacement)) {
      this.#displacer ??= new (await import('./graph/displacer.ts')).Displacer();
      await this.#displacer.prepare(materials);
    }
  }

  /** Meshes have tangents where they need them. Materials that are not worn go blank, so their textures cost nothing. */
  dress(posed: Scene): Scene {
    const scene = this.#sides.separate(posed);
    const { materials } = scene;
    const fitted = new Map<Mesh, Mesh>();
    for (const { mesh } of scene.instances)
      if (!fitted.has(mesh)) fitted.set(mesh, this.#fit(markClear(mesh, materials), materials));
    const worn = new Set([...fitted.keys()].flatMap(({ primitives }) => primitives.map(({ material }) => material)));
    for (const index of worn) {
      const { mix } = materials[index];
      if (mix) worn.add(mix.first).add(mix.second);
    }
    const dressed = {
      ...scene,
      materials: materials.map((material, index) => (worn.has(index) ? material : UNWORN)),
      instances: scene.instances.map((instance) => {
        const mesh = fitted.get(instance.mesh) as Mesh;
        return mesh === instance.mesh ? instance : { ...instance, mesh };
      }),
    };
    return this.#displacer?.coarse(dressed) ?? dressed;
  }

  /** A dressed scene's displacement is good enough for its bounds. This makes it good enough for these pictures. */
  refine(dressed: Scene, viewing: () => Viewing): Scene {
    return this.#displacer?.refine(dressed, viewing()) ?? dressed;
  }

  #fit(source: Mesh, materials: Material[]): Mesh {
    const uvSets = source.primitives.map(({ material }) => tangentUvSet(materials[material]));
    const needsOwnSpace = source.primitives.some(({ material }) => graphNeeds(materials[material]).objectSpace);
    const known = this.#meshes.get(source);
    if (known?.needsOwnSpace === needsOwnSpace && sameItems(known.uvSets, uvSets)) return known.mesh;
    const primitives = source.primitives.map((primitive, at): Primitive => {
      const uvSet = uvSets[at];
      if (uvSet === undefined) return primitive.tangents ? { ...primitive, tangents: undefined } : primitive;
      if (primitive.tangents || !primitive.uvs[uvSet] || primitive.shape || primitive.strands) return primitive;
      const { positions, indices, normals, tangents, uvs, colors } = this.#withTangents(primitive, uvSet);
      return { ...primitive, positions, indices, normals, tangents, uvs, colors };
    });
    const mesh =
      sameItems(primitives, source.primitives) && !needsOwnSpace ? source : { ...source, primitives, needsOwnSpace };
    this.#meshes.set(source, { uvSets, needsOwnSpace, mesh });
    return mesh;
  }

  #withTangents(from: Geometry, uvSet: number): Geometry {
    const made = this.#made.get(from.positions) ?? [];
    const arraysOf = ({ indices, normals, colors, uvs }: Geometry): unknown[] => [indices, normals, colors, ...uvs];
    const known = made.find((other) => other.uvSet === uvSet && sameItems(arraysOf(other.from), arraysOf(from)));
    if (known) return known.geometry;
    if (!this.#addTangents) throw new Error('a material needs tangents, and was not prepared');
    const geometry = this.#addTangents(from, uvSet);
    this.#made.set(from.positions, [...made, { from, uvSet, geometry }]);
    return geometry;
  }
}
