// Decides which meshes are instanced and which are moved into world space, and numbers their triangles and vertices.
import { TRIANGLE_NUMBER } from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import { isTraceable, meshBounds } from '../scene/bounds.ts';
import type { Material } from '../scene/material.ts';
import { column, determinant, invert, length, multiply } from '../scene/matrix.ts';
import type { Matrix4, Primitive, Scene } from '../scene/scene.ts';
import { hasStrands, type Stranded } from '../scene/strands.ts';
import type { Body } from './bodies/body.ts';
import { deformingBody } from './bodies/deforming.ts';
import { strandBody } from './bodies/strands.ts';
import type { Shape } from './bvh/shapes.ts';
import { type Form, shapeKey, Wardrobe } from './forms.ts';
import type { SceneOptions } from './options.ts';
import type { Arrangement, PackedInstance, PackedMesh, Part } from './parts.ts';
import { findOrigin, recentred } from './placing.ts';

/** A copy of a mesh this small takes no more room than an instance, and is quicker to trace. */
const COPIED_TRIANGLES = 12;

/** Whether rays survive the way into object space in f32. */
function isInvertible(matrix: Matrix4): boolean {
  const longest = Math.max(...[0, 1, 2].map((axis) => length(column(matrix, axis))));
  return Math.abs(determinant(matrix)) > 1e-9 * longest ** 3;
}

function fitsOwnSpace({ bindings: [primitives] }: Form): boolean {
  const bounds = meshBounds({ name: '', primitives });
  return !bounds || isTraceable(bounds);
}

const isStrands = ({ bindings }: Form): boolean => hasStrands(bindings[0][0]);

// Each loop has a function to itself, or V8 would compile it again whenever other code is first reached.

/** Numbers the vertices by their first use, lists them in `used`, and counts them. */
function renumber(source: Uint32Array, numbers: Uint32Array, used: Uint32Array, indices: Uint32Array): number {
  let count = 0;
  for (let corner = 0; corner < source.length; corner++) {
    const vertex = source[corner];
    if (numbers[vertex] === 0) {
      used[count++] = vertex;
      numbers[vertex] = count;
    }
    indices[corner] = numbers[vertex] - 1;
  }
  return count;
}

function forget(numbers: Uint32Array, used: Uint32Array, count: number): void {
  for (let index = 0; index < count; index++) numbers[used[index]] = 0;
}

function turnOver(indices: Uint32Array): void {
  for (let corner = 1; corner < indices.length; corner += 3) {
    const second = indices[corner];
    indices[corner] = indices[corner + 1];
    indices[corner + 1] = second;
  }
}

class PartMaker {
  /** The next triangle's or element's. */
  number = 0;
  readonly #file: string;
  /** For each source vertex, its new number plus one. All zero between calls. */
  #numbers = new Uint32Array(0);

  constructor(file: string) {
    this.#file = file;
  }

  take(count: number): void {
    this.number += count;
    if (this.number < TRIANGLE_NUMBER) return;
    const problem = `there are more than ${TRIANGLE_NUMBER - 1} distinct triangles, points and pieces of curves`;
    throw new InputError({ file: this.#file, problem, remedy: 'Simplify the meshes, or instance them' });
  }

  make(primitive: Primitive, flags: number, placed?: Part['placed']): Part {
    const source = primitive.indices;
    const firstTriangle = this.number;
    this.take(source.length / 3);
    const vertexCount = source.length > 0 ? primitive.positions.length / 3 : 0;
    if (this.#numbers.length < vertexCount) this.#numbers = new Uint32Array(vertexCount);
    const used = new Uint32Array(Math.min(vertexCount, source.length));
    const indices = new Uint32Array(source.length);
    const count = renumber(source, this.#numbers, used, indices);
    forget(this.#numbers, used, count);
    if (placed && determinant(placed.worldFromObject) < 0) turnOver(indices);
    const shape = placed ? undefined : primitive.shape;
    return { primitive, placed, shape, flags, firstTriangle, sourceVertices: used.subarray(0, count), indices };
  }
}

/** What has not changed keeps its body, and with that its trees. */
const knownBodies = new WeakMap<Float32Array, { key: string; body: Body }[]>();
/** One cloud of points may be shown at several scales, and the primitives of a file may share their vertices. */
const MOST_BODIES_OF_VERTICES = 256;

function bodyOf(parts: Part[], keys: Primitive[][] | undefined, groupSize: number): Body | undefined {
  const { primitive } = parts[0];
  if (!hasStrands(primitive) && !(keys && parts.some(({ indices }) => indices.length > 0))) return undefined;
  const all = [...parts.map((part) => part.primitive), ...(keys?.flat() ?? [])];
  const key = [groupSize, ...all.map(shapeKey)].join(' ');
  // A pose's own vertices go when the pose does, and take the body with them.
  const { positions } = all.findLast((other, at) => other.positions !== all[at % parts.length].positions) ?? primitive;
  const known = knownBodies.get(positions) ?? [];
  const found = known.find((other) => other.key === key);
  if (found) return found.body;
  const body = hasStrands(primitive)
    ? strandBody(primitive, (keys?.flat() as Stranded[] | undefined) ?? [primitive])
    : deformingBody(parts, keys ?? [], groupSize);
  knownBodies.set(positions, [{ key, body }, ...known.slice(0, MOST_BODIES_OF_VERTICES)]);
  return body;
}

function packMesh({ bindings: worn, flags, keys }: Form, maker: PartMaker, groupSize: number): PackedMesh {
  const parts = worn[0].map((primitive, slot) => maker.make(primitive, flags[slot]));
  const bindings = worn.map((primitives) => parts.map((part, slot) => ({ ...part, primitive: primitives[slot] })));
  const body = bodyOf(parts, keys, groupSize);
  maker.take(body?.elementCount ?? 0);
  return { parts: bindings[0], bindings, keys: body && keys, body };
}

/** In an `animated` scene every mesh keeps its own tree, which later poses reuse. */
export function arrange(
  scene: Scene,
  materials: readonly Material[],
  { backfaces, animated }: Pick<SceneOptions, 'backfaces' | 'animated'>,
  { groupSize }: Shape,
): Arrangement {
  const originWorld = findOrigin(scene.instances);
  const wardrobe = new Wardrobe(materials, backfaces);
  const outfits = scene.instances.map((instance) => wardrobe.wornBy(instance));
  const numbers = new Map<Form, number>();
  // Shapes take the first triangle numbers, by which the kernels know them.
  for (const [worn] of outfits)
    if (worn?.form.tessellated && !numbers.has(worn.form)) numbers.set(worn.form, numbers.size);
  const instances: PackedInstance[] = [];
  const flattened: { primitives: Primitive[]; flags: number[]; placed: Part['placed'] }[] = [];
  for (const [at, instance] of scene.instances.entries()) {
    const object = instance.id;
    for (const { form, binding } of outfits[at]) {
      const { roundFromObject } = form.bindings[0][0].strands ?? {};
      const place = (matrix: Matrix4): number[] =>
        recentred(roundFromObject ? multiply(matrix, invert(roundFromObject)) : matrix, originWorld);
      const worldFromObject = place(instance.worldFromObject);
      const keys = instance.motion?.worldFromObject?.map((key) => key && place(key));
      const isShared =
        animated ||
        instance.mesh.needsOwnSpace ||
        keys ||
        form.keys ||
        form.tessellated ||
        (form.uses !== 1 && form.triangles > COPIED_TRIANGLES);
      if (isStrands(form) || (isShared && isInvertible(worldFromObject) && fitsOwnSpace(form))) {
        if (!numbers.has(form)) numbers.set(form, numbers.size);
        instances.push({ mesh: numbers.get(form) ?? 0, binding, object, worldFromObject, keys });
      } else {
        const primitives = form.tessellated ?? form.bindings[binding];
        flattened.push({ primitives, flags: form.flags, placed: { worldFromObject, object } });
      }
    }
  }
  const maker = new PartMaker(scene.file);
  const triangleMeshes = [...numbers.keys()].map((form) =>
    isStrands(form) ? undefined : packMesh(form, maker, groupSize),
  );
  const world = flattened.flatMap(({ primitives, flags, placed }) =>
    primitives.map((primitive, slot) => maker.make(primitive, flags[slot], placed)),
  );
  const triangleCount = maker.number;
  const meshes = [...numbers.keys()].map((form, at) => triangleMeshes[at] ?? packMesh(form, maker, groupSize));
  return { originWorld, world, meshes, instances, triangleCount };
}
