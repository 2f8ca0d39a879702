// Decides which meshes are instanced and which are moved into world space, and numbers their triangles and vertices.
import { TRIANGLE_NUMBER } from '../kernels/generated/layouts.ts';
import { InputError } from '../platform/errors.ts';
import { isTraceable, meshBounds, transformBounds } from '../scene/bounds.ts';
import { column, determinant, length } from '../scene/matrix.ts';
import type { Instance, Matrix4, Mesh, Primitive, Scene, Vec3 } from '../scene/scene.ts';
import type { Shape } from '../scene/shapes.ts';
import { standInFor } from './shapes.ts';

/** A copy of a mesh this small takes no more room than an instance, and is quicker to trace. */
const COPIED_TRIANGLES = 12;

/** One primitive as the device sees it. */
export interface Part {
  primitive: Primitive;
  /** Set where the part has been moved into the recentred world: by this matrix, for the instance with this id. */
  placed?: { worldFromObject: Matrix4; id: number };
  /** Set where its one triangle stands in for an exact shape. A shape that has been flattened keeps its triangles. */
  shape?: Shape;
  firstTriangle: number;
  /** The primitive's vertices that its triangles use, in the order of their first use. */
  sourceVertices: Uint32Array;
  /** Into `sourceVertices`. The winding is that of the space that the part is in. */
  indices: Uint32Array;
}

export interface PackedInstance {
  /** An index into `Arrangement.meshes`. */
  mesh: number;
  /** That of the scene's instance. */
  id: number;
  worldFromObject: Matrix4;
}

export interface Arrangement {
  /** The point of the scene's own space that became the origin, so that f32 is precise where the triangles are. */
  originWorld: Vec3;
  world: Part[];
  meshes: { mesh: Mesh; parts: Part[] }[];
  /** The device numbers them from 1. */
  instances: PackedInstance[];
  triangleCount: number;
}

const trianglesOf = (mesh: Mesh): number => mesh.primitives.reduce((sum, { indices }) => sum + indices.length / 3, 0);

/** The median of the instances' centres, weighted by triangles: a far-off stray does not move it. */
function findOrigin(instances: readonly Instance[]): Vec3 {
  const boxes = instances.flatMap(({ mesh, worldFromObject }) => {
    const bounds = meshBounds(mesh);
    return bounds ? { ...transformBounds(worldFromObject, bounds), weight: trianglesOf(mesh) } : [];
  });
  const half = boxes.reduce((sum, { weight }) => sum + weight / 2, 0);
  const median = (axis: number): number => {
    const centres = boxes.map(({ min, max, weight }) => ({ at: (min[axis] + max[axis]) / 2, weight }));
    let below = 0;
    for (const { at, weight } of centres.sort((a, b) => a.at - b.at)) {
      below += weight;
      if (below >= half) return at;
    }
    return 0;
  };
  return [median(0), median(1), median(2)];
}

export function recentred(matrix: Matrix4, originWorld: Vec3): number[] {
  return Array.from(matrix, (value, index) => (index >= 12 && index < 15 ? value - originWorld[index - 12] : value));
}

/** Whether rays survive the way into object space in f32. */
function isInvertible(matrix: Matrix4): boolean {
  const longest = Math.max(...[0, 1, 2].map((axis) => length(column(matrix, axis))));
  return Math.abs(determinant(matrix)) > 1e-9 * longest ** 3;
}

function fitsOwnSpace(mesh: Mesh): boolean {
  const bounds = meshBounds(mesh);
  return !bounds || isTraceable(bounds);
}

class PartMaker {
  triangleCount = 0;
  /** For each source vertex, its new number plus one. All zero between calls. */
  #numbers = new Uint32Array(0);

  make(primitive: Primitive, placed?: Part['placed']): Part {
    const source = primitive.indices;
    const vertexCount = primitive.positions.length / 3;
    if (this.#numbers.length < vertexCount) this.#numbers = new Uint32Array(vertexCount);
    const numbers = this.#numbers;
    const used = new Uint32Array(Math.min(vertexCount, source.length));
    const indices = new Uint32Array(source.length);
    let count = 0;
    for (let corner = 0; corner < source.length; corner++) {
      const vertex = source[corner];
      if (numbers[vertex] === 0) {
        used[count++] = vertex;
        numbers[vertex] = count;
      }
      indices[corner] = numbers[vertex] - 1;
    }
    for (let index = 0; index < count; index++) numbers[used[index]] = 0;
    if (placed && determinant(placed.worldFromObject) < 0) {
      for (let corner = 1; corner < indices.length; corner += 3) {
        const second = indices[corner];
        indices[corner] = indices[corner + 1];
        indices[corner + 1] = second;
      }
    }
    const firstTriangle = this.triangleCount;
    this.triangleCount += indices.length / 3;
    const shape = placed ? undefined : primitive.shape;
    return { primitive, placed, shape, firstTriangle, sourceVertices: used.subarray(0, count), indices };
  }
}

/** In an `animated` scene every mesh keeps its own tree, which later poses reuse. */
export function arrange(scene: Scene, animated: boolean): Arrangement {
  const originWorld = findOrigin(scene.instances);
  const uses = new Map<Mesh, number>();
  for (const { mesh } of scene.instances) uses.set(mesh, (uses.get(mesh) ?? 0) + 1);
  const meshNumbers = new Map<Mesh, number>();
  // Shapes take the first triangle numbers, by which the kernels know them.
  for (const mesh of uses.keys()) if (standInFor(mesh) !== mesh) meshNumbers.set(standInFor(mesh), meshNumbers.size);
  const instances: PackedInstance[] = [];
  const flattened: { mesh: Mesh; placed: Part['placed'] }[] = [];
  for (const { id, mesh, worldFromObject: matrix } of scene.instances) {
    const worldFromObject = recentred(matrix, originWorld);
    const shared = standInFor(mesh);
    const isShared = animated || shared !== mesh || (uses.get(mesh) !== 1 && trianglesOf(mesh) > COPIED_TRIANGLES);
    if (isShared && isInvertible(worldFromObject) && fitsOwnSpace(shared)) {
      if (!meshNumbers.has(shared)) meshNumbers.set(shared, meshNumbers.size);
      instances.push({ mesh: meshNumbers.get(shared) ?? 0, id, worldFromObject });
    } else {
      flattened.push({ mesh, placed: { worldFromObject, id } });
    }
  }
  const total = [...meshNumbers.keys(), ...flattened.map(({ mesh }) => mesh)].reduce(
    (sum, mesh) => sum + trianglesOf(mesh),
    0,
  );
  if (total >= TRIANGLE_NUMBER) {
    const problem = `${total} distinct triangles are more than the limit of ${TRIANGLE_NUMBER - 1}`;
    throw new InputError({ file: scene.file, problem, remedy: 'Simplify the meshes, or instance them' });
  }
  const maker = new PartMaker();
  const meshes = [...meshNumbers.keys()].map((mesh) => ({
    mesh,
    parts: mesh.primitives.map((primitive) => maker.make(primitive)),
  }));
  const world = flattened.flatMap(({ mesh, placed }) =>
    mesh.primitives.map((primitive) => maker.make(primitive, placed)),
  );
  return { originWorld, world, meshes, instances, triangleCount: maker.triangleCount };
}

/** Writes the part's positions, `stride` floats apart. */
export function writePositions(part: Part, target: Float32Array, offset: number, stride: number): void {
  const { positions } = part.primitive;
  const m = Float64Array.from(part.placed?.worldFromObject ?? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
  const { sourceVertices } = part;
  for (let index = 0, to = offset; index < sourceVertices.length; index++, to += stride) {
    const from = 3 * sourceVertices[index];
    const x = positions[from];
    const y = positions[from + 1];
    const z = positions[from + 2];
    target[to] = m[0] * x + m[4] * y + m[8] * z + m[12];
    target[to + 1] = m[1] * x + m[5] * y + m[9] * z + m[13];
    target[to + 2] = m[2] * x + m[6] * y + m[10] * z + m[14];
  }
}
