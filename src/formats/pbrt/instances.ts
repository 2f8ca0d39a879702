// Gives shapes their materials, and places them and the objects' copies in the world.
import { checkLimit, type Limits } from '../../scene/limits.ts';
import type { Material } from '../../scene/material.ts';
import {
  column,
  cross,
  determinant,
  identity,
  length,
  subtract,
  transformDirection,
  vectorAt,
} from '../../scene/matrix.ts';
import type { Matrix4, Mesh, Placement } from '../../scene/scene.ts';
import { type Shape, shapeMesh } from '../../scene/shapes.ts';
import { loadTangentGenerator, tangentUvSet } from '../../scene/tangents.ts';
import { type Geometry, unshare } from '../../scene/vertices.ts';
import { baseName } from '../shared/files.ts';
import { quoted } from '../shared/numbers.ts';
import { gatherCurves } from './curves.ts';
import type { Description, Placed } from './description.ts';
import { fail, whereIs } from './lexer.ts';
import type { Materials } from './materials.ts';
import { chainPaths, type Path, pathOf } from './motion.ts';
import type { Form, Shapes } from './shapes.ts';
import { chain } from './transforms.ts';

export interface Moving extends Placement {
  path?: Path;
}

/** What pbrt gives each triangle of a mesh that has none. */
const DEFAULT_UVS = [0, 0, 1, 0, 1, 1];
/** How many shapes' files are read ahead. */
const READ_AHEAD = 16;

/** pbrt makes a light of each triangle or patch, and gives each the whole power. This is their mean area. */
function faceArea(form: Form, transform: Matrix4, { entity }: Placed): number {
  if ('exact' in form) {
    const disk = Math.PI * length(cross(column(transform, 0), column(transform, 1)));
    return form.exact.type === 'sphere' ? 4 * disk : disk * (1 - (form.exact.innerRadius ?? 0) ** 2);
  }
  const { positions, indices } = form.geometry;
  let area = 0;
  for (let first = 0; first < indices.length; first += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) =>
      transformDirection(transform, vectorAt(positions, indices[first + corner])),
    );
    area += length(cross(subtract(b, a), subtract(c, a))) / 2;
  }
  if (['sphere', 'disk', 'cylinder'].includes(entity.kind)) return area;
  const faces =
    entity.kind === 'bilinearmesh' ? (entity.numbers('indices', 'integer')?.length ?? 4) / 4 : indices.length / 3;
  if (faces > 1) entity.note('its faces glow evenly, with the light\'s "power" each on average');
  return area / (faces || 1);
}

/** A material and all that it mixes. */
function partsOf(index: number, materials: Material[], found = new Set<Material>()): Set<Material> {
  const material = materials[index];
  if (found.has(material)) return found;
  found.add(material);
  for (const part of material.mix ? [material.mix.first, material.mix.second] : []) partsOf(part, materials, found);
  return found;
}

async function dressed(given: Geometry, isReversed: boolean, parts: Material[]): Promise<Geometry> {
  if (given.strands) return given;
  let geometry = given;
  const needsTangents = parts.some((material) => tangentUvSet(material) !== undefined);
  if (
    !geometry.uvs[0] &&
    (needsTangents || parts.some(({ textures, graph }) => graph || Object.keys(textures).length > 0))
  ) {
    geometry = {
      ...unshare(geometry),
      uvs: [new Float32Array(2 * geometry.indices.length).map((_, at) => DEFAULT_UVS[at % 6])],
    };
  }
  if (isReversed)
    geometry = {
      ...geometry,
      indices: geometry.indices.toReversed(),
      normals: geometry.normals?.map((value) => -value),
    };
  if (!needsTangents) return geometry;
  geometry = (await loadTangentGenerator())(geometry, 0);
  // The generator takes v to run downward.
  return { ...geometry, tangents: geometry.tangents?.map((value, at) => (at % 4 === 3 ? -value : value)) };
}

export class Assembly {
  readonly #shapes: Shapes;
  readonly #materials: Materials;
  /** By form, or by kind of exact shape, and then by material and side. */
  readonly #meshes = new Map<Form | string, Map<string, Mesh>>();
  readonly #exactMeshes = new Map<string, Mesh>();

  constructor(shapes: Shapes, materials: Materials) {
    this.#shapes = shapes;
    this.#materials = materials;
  }

  async instancesOf({ shapes, objects, instances: copies }: Description, limits?: Partial<Limits>): Promise<Moving[]> {
    const instances = await this.#placeAll(shapes);
    const built = new Map<string, Moving[]>();
    let count = instances.length;
    for (const { name, at } of copies) {
      const object = objects.get(name) ?? fail(at, `there is no object ${quoted(name)}`, 'Define it with ObjectBegin');
      const parts = built.get(name) ?? merged(await this.#placeAll(object), name);
      built.set(name, parts);
      count += parts.length;
      checkLimit('instances', count, limits, whereIs(at));
    }
    for (const copy of copies) {
      const { name, at, transform } = copy;
      const outer = pathOf(copy) ?? transform;
      for (const { mesh, worldFromObject, path } of built.get(name) ?? []) {
        const moving = chainPaths(outer, path ?? worldFromObject);
        instances.push({ name, mesh, worldFromObject: chain(transform, worldFromObject, at), path: moving });
      }
    }
    return instances;
  }

  /** Scenes may have a material for each of thousands of spheres, which then share their arrays. */
  #exactMesh(shape: Shape, material: number): Mesh {
    const key = JSON.stringify(shape);
    const mesh = this.#exactMeshes.get(key) ?? shapeMesh(shape, material);
    this.#exactMeshes.set(key, mesh);
    return { ...mesh, primitives: [{ ...mesh.primitives[0], material }] };
  }

  async #placeAll(all: Placed[]): Promise<Moving[]> {
    const shapes = gatherCurves(all);
    const instances: Moving[] = [];
    for (let first = 0; first < shapes.length; first += READ_AHEAD) {
      const batch = shapes.slice(first, first + READ_AHEAD);
      // Every read ends before the first fault is reported, so the message does not depend on timing.
      const outcomes = await Promise.allSettled(batch.map((shape) => this.#shapes.formOf(shape)));
      for (const [at, outcome] of outcomes.entries()) {
        if (outcome.status === 'rejected') throw outcome.reason;
        const instance = outcome.value && (await this.#place(batch[at], outcome.value));
        if (instance) instances.push(instance);
      }
    }
    return instances;
  }

  async #place(placed: Placed, form: Form): Promise<Moving | undefined> {
    const { entity, state } = placed;
    const worldFromObject = form.placement ? chain(state.transform, form.placement, entity.at) : state.transform;
    const material = await this.#materials.indexFor(placed, () => faceArea(form, worldFromObject, placed));
    const name = baseName(entity.string('name') ?? entity.string('filename') ?? entity.kind);
    entity.finish();
    // Its numbers have been copied, and they are most of a large scene's memory.
    entity.parameters.length = 0;
    const isExact = 'exact' in form;
    if (isExact ? determinant(worldFromObject) === 0 : (form.geometry.strands ?? form.geometry).indices.length === 0)
      return undefined;

    // In pbrt a transform that mirrors turns a quadric inside out, though not a mesh.
    const isMirrored = ['sphere', 'disk', 'cylinder'].includes(entity.kind) && determinant(state.transform) < 0;
    const isReversed = Boolean(state.isReversed) !== isMirrored;
    const source = isExact ? JSON.stringify(form.exact) : form;
    const variants = this.#meshes.get(source) ?? new Map<string, Mesh>();
    const key = `${material} ${isReversed}`;
    const parts = (): Material[] => [...partsOf(material, this.#materials.list)];
    const mesh =
      variants.get(key) ??
      (isExact
        ? this.#exactMesh({ ...form.exact, isReversed }, material)
        : { name, primitives: [{ ...(await dressed(form.geometry, isReversed, parts())), material }] });
    this.#meshes.set(source, variants.set(key, mesh));
    return {
      name,
      mesh,
      worldFromObject,
      path: chainPaths(pathOf(state) ?? state.transform, form.placement ?? identity()),
    };
  }
}

/** One mesh of an object's triangles that share a transform, so that a copy of it is one instance. */
function merged(parts: Moving[], name: string): Moving[] {
  const groups = new Map<string | Moving, Moving>();
  for (const part of parts) {
    const key = part.mesh.primitives[0].shape || part.path ? part : Array.from(part.worldFromObject).join();
    const group = groups.get(key);
    if (group) group.mesh.primitives.push(...part.mesh.primitives);
    else groups.set(key, key === part ? part : { ...part, mesh: { name, primitives: [...part.mesh.primitives] } });
  }
  return [...groups.values()];
}
