import type {
  Material as GltfMaterial,
  Mesh as GltfMesh,
  Primitive as GltfPrimitive,
  Node,
} from '@gltf-transform/core';
import type { MappingList, Variant } from '@gltf-transform/extensions';
import type { Warn } from '../../platform/errors.ts';
import type { Material } from '../../scene/material.ts';
import type { Mesh, Primitive } from '../../scene/scene.ts';
import { type AddTangents, tangentUvSet } from '../../scene/tangents.ts';
import { findNotFinite } from './accessors.ts';
import { morph, skin } from './deform.ts';
import { invalid } from './faults.ts';
import { type Geometry, readGeometry, type Site } from './primitives.ts';

export interface MeshContext {
  file: string;
  warn: Warn;
  materials: Material[];
  materialIndex(source: GltfMaterial | null): number;
  /** Present when some primitive needs it. */
  addTangents?: AddTangents;
}

/** What moves a mesh's vertices. */
export interface Deformation {
  weights: number[];
  joints?: Float64Array;
}

/** One primitive of the file. */
export interface Part {
  source: GltfPrimitive;
  site: Site;
  rest: Geometry;
}

interface Shape extends Deformation {
  /** By part, then by the UV set of its tangents. */
  geometries: Map<number | undefined, Geometry>[];
  /** By the materials and outline flags of the parts. */
  meshes: Map<string, Mesh>;
}

function same(a: ArrayLike<number> = [], b: ArrayLike<number> = []): boolean {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return a.length === b.length;
}

/** Every material that a primitive can wear. */
export function listMaterials(source: GltfPrimitive): (GltfMaterial | null)[] {
  const mappings = source.getExtension<MappingList>('KHR_materials_variants')?.listMappings() ?? [];
  return [source.getMaterial(), ...mappings.map((mapping) => mapping.getMaterial())];
}

function materialOf(source: GltfPrimitive, variant?: Variant): GltfMaterial | null {
  const mappings = source.getExtension<MappingList>('KHR_materials_variants')?.listMappings();
  const mapping = variant && mappings?.find((candidate) => candidate.listVariants().includes(variant));
  return mapping?.getMaterial() ?? source.getMaterial();
}

/** Builds the forms that one glTF mesh takes, and remembers them so that what has not changed keeps its identity. */
export class MeshBuilder {
  readonly parts: Part[];
  readonly #name: string;
  readonly #context: MeshContext;
  /** The shape at rest is shared; of deformed ones, each node keeps only its latest. */
  readonly #shapes = new Map<Node | undefined, Shape>();

  constructor(mesh: GltfMesh, index: number, context: MeshContext) {
    const { file, warn } = context;
    this.#name = mesh.getName() || `mesh ${index}`;
    this.#context = context;
    this.parts = mesh.listPrimitives().flatMap((source, primitive) => {
      const site = { file, warn, place: `/meshes/${index}/primitives/${primitive}`, meshName: this.#name };
      const rest = readGeometry(source, site);
      return rest ? [{ source, site, rest }] : [];
    });
  }

  /** Its primitives are in the order of `parts`. */
  build(node: Node, deformation: Deformation, variant: Variant | undefined, outlines: ReadonlySet<Part>): Mesh {
    const shape = this.#shape(node, deformation);
    const materials = this.parts.map(({ source }) => this.#context.materialIndex(materialOf(source, variant)));
    const key = this.parts.map((part, index) => `${materials[index]}${outlines.has(part) ? '*' : ''}`).join();
    let mesh = shape.meshes.get(key);
    if (!mesh) {
      const primitives = this.parts.map((part, index): Primitive => {
        const material = materials[index];
        const uvSet = tangentUvSet(this.#context.materials[material]);
        const geometry = shape.geometries[index].get(uvSet) ?? this.#geometry(part, shape, uvSet);
        shape.geometries[index].set(uvSet, geometry);
        return { ...geometry, material, outline: outlines.has(part) };
      });
      mesh = { name: this.#name, primitives };
      shape.meshes.set(key, mesh);
    }
    return mesh;
  }

  #shape(node: Node, { weights, joints }: Deformation): Shape {
    const morphs = weights.some(Boolean) ? weights : [];
    const owner = joints || morphs.length ? node : undefined;
    let shape = this.#shapes.get(owner);
    if (!shape || !same(shape.weights, morphs) || !same(shape.joints, joints)) {
      shape = { weights: morphs, joints, geometries: this.parts.map(() => new Map()), meshes: new Map() };
      this.#shapes.set(owner, shape);
    }
    return shape;
  }

  #geometry({ source, site, rest }: Part, { weights, joints }: Deformation, uvSet: number | undefined): Geometry {
    let geometry = uvSet === undefined ? { ...rest, tangents: undefined } : rest;
    if (weights.length) geometry = morph(geometry, source, weights, site);
    if (joints) geometry = skin(geometry, source, joints, site);
    if (geometry.positions !== rest.positions && findNotFinite(geometry.positions) >= 0) {
      throw invalid(site.file, site.place, `posing mesh "${site.meshName}" takes a vertex to infinity`);
    }
    const { addTangents } = this.#context;
    return uvSet === undefined || geometry.tangents || !addTangents ? geometry : addTangents(geometry, uvSet);
  }
}
