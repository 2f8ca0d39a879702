// Turns each Shape into triangles, curves or an exact surface, in its own space.
import { checkLimit } from '../../scene/limits.ts';
import { multiply } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import type { Shape } from '../../scene/shapes.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { parsePly } from '../meshes/ply.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { blame, joinPaths, nameOf, readUnpacked } from '../shared/files.ts';
import { areaVector, normalizeAll } from '../shared/geometry.ts';
import { clamp } from '../shared/numbers.ts';
import { curveGeometry, type Gathered } from './curves.ts';
import type { Entity } from './entity.ts';
import { whereIs } from './lexer.ts';
import { bilinearPatches, isParallelogram, revolve } from './patches.ts';
import { subdivide } from './subdivide.ts';
import { scaling, translation } from './transforms.ts';

/** `placement`, if there is one, goes before the shape's own transform. */
export type Form = ({ geometry: Geometry } | { exact: Shape }) & { placement?: Matrix4 };

/** Curved patches are cut more finely the fewer they are, up to this many cells in all. */
const PATCH_CELLS = 2 ** 16;
/** Subdivision needs far more memory for a triangle than the result does. */
const MOST_SUBDIVIDED = 2 ** 23;

/** pbrt takes the side that the normals point to for the front. */
function windByNormals(geometry: Geometry): Geometry {
  const { normals, indices } = geometry;
  const area = new Float64Array(3);
  for (let first = 0; normals && first < indices.length; first += 3) {
    areaVector(geometry, first, area);
    let agreement = 0;
    for (let at = 0; at < 9; at++)
      agreement += area[at % 3] * normals[3 * indices[first + Math.floor(at / 3)] + (at % 3)];
    if (agreement < 0) indices.subarray(first, first + 3).reverse();
  }
  return geometry;
}

function meshOf(entity: Entity, corners: number): Geometry {
  const points = entity.numbers('P', 'point3') ?? entity.fail('it needs "point3 P"');
  const count = points.length / 3;
  const indices =
    entity.numbers('indices', 'integer') ??
    (count === corners ? [0, 1, 2, 3].slice(0, count) : entity.fail('it needs "integer indices"'));
  const at = entity.find('indices', 'integer');
  if (indices.length % corners !== 0)
    entity.fail(`it needs indices in groups of ${corners}, but has ${indices.length}`, undefined, at);
  const stray = indices.find((index) => index < 0 || index >= count);
  if (stray !== undefined) entity.fail(`index ${stray} is out of range for ${count} vertices`, undefined, at);
  const attribute = (name: string, size: number, ...types: string[]): Float32Array | undefined => {
    const values = entity.numbers(name, ...types);
    if (!values || values.length === size * count) return values && new Float32Array(values);
    return void entity.note(`"${name}" is ignored, since it does not have one value for each vertex`);
  };
  // These only choose among the faces of Ptex textures.
  entity.pass('faceIndices');
  const [normals, uvs] = [attribute('N', 3, 'normal'), attribute('uv', 2, 'point2', 'float')];
  const positions = new Float32Array(points);
  return {
    positions,
    indices: new Uint32Array(indices),
    normals: normals && normalizeAll(normals),
    uvs: uvs ? [uvs] : [],
  };
}

function quadricOf(entity: Entity): Form {
  const radius = Math.abs(entity.number('radius') ?? 1);
  const turn = (clamp(entity.number('phimax') ?? 360, 0, 360) * Math.PI) / 180;
  const isWhole = turn >= 2 * Math.PI;
  const approximate = (rows: number, profile: (v: number) => number[]): Form => {
    entity.note(entity.kind === 'cylinder' ? 'triangles take its place' : 'triangles take the place of a partial one');
    return { geometry: revolve(turn, rows, profile) };
  };
  if (entity.kind === 'disk') {
    const [height, inner] = [entity.number('height') ?? 0, entity.within('innerradius', 0, radius) ?? 0];
    if (!isWhole) return approximate(1, (v) => [radius + v * (inner - radius), height, 0, 1]);
    const placement = multiply(translation([0, 0, height]), scaling(radius, radius, radius));
    return { exact: { type: 'disk', innerRadius: inner / (radius || 1) }, placement };
  }
  const reach = entity.kind === 'sphere' ? radius : 1;
  const [low, high] = [entity.number('zmin') ?? -reach, entity.number('zmax') ?? reach].sort((a, b) => a - b);
  if (entity.kind === 'cylinder') return approximate(1, (v) => [radius, low + v * (high - low), 1, 0]);
  if (isWhole && low <= -radius && high >= radius)
    return { exact: { type: 'sphere' }, placement: scaling(radius, radius, radius) };
  const [from, to] = [low, high].map((z) => Math.acos(clamp(z / radius, -1, 1)));
  return approximate(64, (v) => {
    const angle = from + v * (to - from);
    return [radius * Math.sin(angle), radius * Math.cos(angle), Math.sin(angle), Math.cos(angle)];
  });
}

export class Shapes {
  readonly #files: SceneFiles;
  readonly #options: ReadOptions;
  readonly #plyForms = new Map<string, Promise<Form>>();
  #triangles = 0;

  constructor(files: SceneFiles, options: ReadOptions) {
    this.#files = files;
    this.#options = options;
  }

  /** Undefined for a kind that is left out. Shapes that name one file get the same form. */
  async formOf({ entity, curves }: Gathered): Promise<Form | undefined> {
    const { kind } = entity;
    if (curves) return { geometry: curveGeometry(curves) };
    if (kind === 'plymesh') return this.#ply(entity);
    if (kind === 'trianglemesh') return this.#counted(entity, { geometry: windByNormals(meshOf(entity, 3)) });
    if (kind === 'bilinearmesh') return this.#counted(entity, { geometry: windByNormals(this.#patches(entity)) });
    if (kind === 'loopsubdiv') return this.#counted(entity, { geometry: this.#subdivided(entity) });
    if (kind === 'sphere' || kind === 'disk' || kind === 'cylinder') return this.#counted(entity, quadricOf(entity));
    return void entity.note('it is left out');
  }

  /** Refuses a scene that would have too many triangles with these. */
  #check(entity: Entity, more: number): void {
    checkLimit('triangles', this.#triangles + more, this.#options.limits, whereIs(entity.at));
  }

  #counted(entity: Entity, form: Form): Form {
    this.#triangles += 'geometry' in form ? form.geometry.indices.length / 3 : 0;
    this.#check(entity, 0);
    return form;
  }

  #patches(entity: Entity): Geometry {
    const mesh = meshOf(entity, 4);
    const count = mesh.indices.length / 4;
    let isFlat = true;
    for (let at = 0; isFlat && at < 4 * count; at += 4)
      isFlat = isParallelogram(mesh.positions, mesh.indices.subarray(at, at + 4));
    if (!isFlat) entity.note('triangles take the place of patches that are no parallelograms');
    const cells = isFlat ? 1 : clamp(Math.floor(Math.sqrt(PATCH_CELLS / count)), 1, 16);
    this.#check(entity, 2 * count * cells ** 2);
    return bilinearPatches(mesh, cells);
  }

  #subdivided(entity: Entity): Geometry {
    const control = meshOf(entity, 3);
    const count = control.indices.length / 3;
    const wanted = Math.floor(entity.within('levels', 0, 32) ?? 3);
    this.#check(entity, count * 4 ** wanted);
    const levels = clamp(Math.floor(Math.log2(MOST_SUBDIVIDED / count) / 2), 0, wanted);
    if (levels < wanted) entity.note(`${levels} levels are used`);
    return subdivide(control, levels);
  }

  #ply(entity: Entity): Promise<Form> {
    const path = joinPaths('', entity.string('filename') || entity.fail('it needs a "string filename"'));
    const read = async (): Promise<Form> => {
      const { limits } = this.#options;
      const bytes = await readUnpacked(this.#files, path, limits).catch((error) => blame(error, whereIs(entity.at)));
      const { geometry, origin, hasPolygons } = parsePly(bytes, nameOf(this.#files, path), this.#options);
      if (geometry.indices.length === 0) entity.fail('its file holds no faces');
      if (hasPolygons) entity.note('triangles take the place of quads');
      return this.#counted(entity, {
        geometry: windByNormals({ ...geometry, colors: undefined }),
        placement: origin && translation(origin),
      });
    };
    const form = this.#plyForms.get(path) ?? read();
    this.#plyForms.set(path, form);
    return form;
  }
}
