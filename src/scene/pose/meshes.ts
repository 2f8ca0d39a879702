import { InputError } from '../../platform/errors.ts';
import type { AssetMesh, AssetPrimitive } from '../asset.ts';
import { sameItems } from '../same.ts';
import type { Mesh } from '../scene.ts';
import { findNotFinite, type Geometry } from '../vertices.ts';
import { morph, skin } from './deform.ts';

/** What moves a mesh's vertices. */
export interface Deformation {
  weights: ArrayLike<number>;
  joints?: Float64Array;
}

interface Form extends Deformation {
  geometries: Geometry[];
  /** By the materials and outline flags of the primitives. */
  meshes: Map<string, Mesh>;
}

/** Builds the forms that one mesh takes, and remembers them so that what has not changed keeps its identity. */
export class MeshBuilder {
  readonly #source: AssetMesh;
  readonly #file: string;
  /** The form at rest is shared; of deformed ones, each node keeps only its latest. */
  readonly #forms = new Map<number | undefined, Form>();

  constructor(source: AssetMesh, file: string) {
    this.#source = source;
    this.#file = file;
  }

  /** Its primitives are in the order of the source's. */
  build(node: number, deformation: Deformation, variant: number, outlines: ReadonlySet<AssetPrimitive>): Mesh {
    const { name, primitives } = this.#source;
    const { geometries, meshes } = this.#form(node, deformation);
    const materials = primitives.map(({ material, variantMaterials }) => variantMaterials?.[variant] ?? material);
    const key = primitives.map((source, at) => `${materials[at]}${outlines.has(source) ? '*' : ''}`).join();
    const mesh = meshes.get(key) ?? {
      name,
      primitives: primitives.map((source, at) => ({
        ...geometries[at],
        material: materials[at],
        outline: outlines.has(source),
      })),
    };
    meshes.set(key, mesh);
    return mesh;
  }

  #form(node: number, { weights: given, joints }: Deformation): Form {
    const weights = Array.from(given).some(Boolean) ? given : [];
    const owner = joints || weights.length > 0 ? node : undefined;
    const known = this.#forms.get(owner);
    if (known && sameItems(known.weights, weights) && sameItems(known.joints ?? [], joints ?? [])) return known;
    const geometries = this.#source.primitives.map((primitive) => this.#deform(primitive, { weights, joints }));
    const form = { weights, joints, geometries, meshes: new Map() };
    this.#forms.set(owner, form);
    return form;
  }

  #deform({ geometry: rest, targets = [], influences = [], place }: AssetPrimitive, by: Deformation): Geometry {
    let geometry = by.weights.length > 0 ? morph(rest, targets, by.weights) : rest;
    if (by.joints) geometry = skin(geometry, influences, by.joints, this.#file);
    if (geometry.positions === rest.positions || findNotFinite(geometry.positions) < 0) return geometry;
    const problem = `posing mesh "${this.#source.name}" takes a vertex to infinity`;
    throw new InputError({ file: this.#file, place, problem, remedy: 'Export the model again' });
  }
}
