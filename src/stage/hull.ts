import { type Bounds, corners, meshBounds, primitiveBounds, sceneBounds, transformBounds } from '../scene/bounds.ts';
import { add, length, scale, subtract, vectorAt } from '../scene/matrix.ts';
import { sameItems } from '../scene/same.ts';
import type { Instance, Mesh, Primitive, Vec3 } from '../scene/scene.ts';
import { extentPoints } from '../scene/strands.ts';

/** A few of a model's points that reach as far as it does in every direction, to within 1/128 of its width. */
export interface Hull extends Bounds {
  points: Vec3[];
  center: Vec3;
  /** Half the diagonal of the bounds; above 0. */
  radius: number;
}

const GRID_SIDE = 128;

/** Past this many triangle corners in all, a mesh that is drawn many times counts as its box. */
const CORNER_BUDGET = 50_000_000;

const UNIT_CUBE: Bounds = { min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] };

/** A triangle whose height is less than this share of its edges' length covers nothing. */
const THINNEST = 1e-7;

/** Between them they have all the corners of a box. */
const BOX_TRIANGLES = Uint32Array.of(0, 1, 3, 0, 2, 6, 0, 4, 5, 1, 2, 7, 3, 5, 6, 1, 6, 7);

const PLACED = new Float64Array(3);

/** Triangles, unless they stand for strands. */
type Points = Pick<Primitive, 'positions' | 'indices' | 'strands'>;

function pointsByMesh(instances: Instance[]): Map<Mesh, Points[]> {
  const uses = new Map<Mesh, number>();
  for (const { mesh } of instances) uses.set(mesh, (uses.get(mesh) ?? 0) + 1);
  let cornerCount = 0;
  for (const [mesh, count] of uses)
    for (const primitive of mesh.primitives) cornerCount += count * (primitive.strands ?? primitive).indices.length;
  const pointsOf = (mesh: Mesh, count: number): Points[] => {
    const box = cornerCount > CORNER_BUDGET && count > 4 ? meshBounds(mesh) : undefined;
    if (!box) return mesh.primitives.map(extentPoints);
    return [{ positions: Float32Array.from(corners(box).flat()), indices: BOX_TRIANGLES }];
  };
  return new Map([...uses].map(([mesh, count]) => [mesh, pointsOf(mesh, count)]));
}

function hasArea(p: Float32Array, indices: Uint32Array, first: number): boolean {
  const a = 3 * indices[first];
  const b = 3 * indices[first + 1];
  const c = 3 * indices[first + 2];
  let areaSquared = 0;
  let edgesSquared = 0;
  for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
    areaSquared += ((p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u])) ** 2;
    edgesSquared += (p[b + axis] - p[a + axis]) ** 2 + (p[c + axis] - p[a + axis]) ** 2;
  }
  return areaSquared > (THINNEST * edgesSquared) ** 2;
}

/** Without what is clear, and without baked shadows that lie level. */
function seenOf(instances: Instance[]): Instance[] {
  const meshes = new Map<Mesh, Mesh>();
  return instances.map((instance) => {
    const { mesh, worldFromObject } = instance;
    if (!mesh.primitives.some(({ unseen }) => unseen)) return instance;
    const isSeen = (primitive: Primitive): boolean => {
      if (primitive.unseen !== 'shadow') return !primitive.unseen;
      const { min, max } = transformBounds(worldFromObject, primitiveBounds(primitive));
      return max[1] - min[1] > 0.02 * length(subtract(max, min));
    };
    const primitives = mesh.primitives.filter(isSeen);
    const known = meshes.get(mesh);
    const seen = known && sameItems(known.primitives, primitives) ? known : { ...mesh, primitives };
    meshes.set(mesh, seen);
    return { ...instance, mesh: seen };
  });
}

/** Whatever lies between the lowest and the highest point of a thin column cannot be on the outline. */
class Columns {
  /** The box round all their ends. */
  readonly #box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
  /** For each column, its lowest point and then its highest. */
  readonly #ends = new Float64Array(6 * GRID_SIDE ** 2);
  /** The least x and z, and the columns to a unit of each. */
  readonly #grid: Float64Array;
  /** About six triangles share a vertex, and it is placed only for the first. */
  #visits = new Int32Array(0);
  #visit = 0;

  constructor({ min, max }: Bounds) {
    const rates = [0, 2].map((axis) => (GRID_SIDE - 1) / (max[axis] - min[axis] || 1));
    this.#grid = Float64Array.of(min[0], min[2], ...rates);
    this.#ends.set(this.#box);
    for (let filled = 6; filled < this.#ends.length; filled *= 2) this.#ends.copyWithin(filled, 0, filled);
  }

  add({ positions, indices, strands }: Points, worldFromObject: Float64Array): void {
    if (3 * this.#visits.length < positions.length) this.#visits = new Int32Array(positions.length / 3);
    const visits = this.#visits;
    const visit = ++this.#visit;
    for (let corner = 0; corner < indices.length; corner++) {
      const vertex = indices[corner];
      if (visits[vertex] === visit) continue;
      const column = this.#columnWidened(positions, 3 * vertex, worldFromObject);
      if (column >= 0 && !strands && !hasArea(positions, indices, corner - (corner % 3))) continue;
      visits[vertex] = visit;
      if (column >= 0) this.#take(column);
    }
  }

  ends(): Bounds & { points: Vec3[] } {
    const points: Vec3[] = [];
    for (let column = 0; column < GRID_SIDE ** 2; column++) {
      if (this.#ends[6 * column + 1] !== Infinity)
        points.push(vectorAt(this.#ends, 2 * column), vectorAt(this.#ends, 2 * column + 1));
    }
    return { points, min: vectorAt(this.#box, 0), max: vectorAt(this.#box, 1) };
  }

  /** Puts the vertex into `PLACED`. Gives where its column's ends are, or -1 if it would change nothing. */
  #columnWidened(positions: Float32Array, from: number, m: Float64Array): number {
    const grid = this.#grid;
    const box = this.#box;
    for (let axis = 0; axis < 3; axis++) {
      PLACED[axis] =
        m[axis] * positions[from] +
        m[4 + axis] * positions[from + 1] +
        m[8 + axis] * positions[from + 2] +
        m[12 + axis];
    }
    const at = 6 * ((((PLACED[0] - grid[0]) * grid[2]) | 0) * GRID_SIDE + (((PLACED[2] - grid[1]) * grid[3]) | 0));
    const isWithin = PLACED[0] >= box[0] && PLACED[0] <= box[3] && PLACED[2] >= box[2] && PLACED[2] <= box[5];
    return isWithin && PLACED[1] >= this.#ends[at + 1] && PLACED[1] <= this.#ends[at + 4] ? -1 : at;
  }

  #take(at: number): void {
    const ends = this.#ends;
    const box = this.#box;
    const isLowest = PLACED[1] < ends[at + 1];
    const isHighest = PLACED[1] > ends[at + 4];
    for (let axis = 0; axis < 3; axis++) {
      if (isLowest) ends[at + axis] = PLACED[axis];
      if (isHighest) ends[at + 3 + axis] = PLACED[axis];
      box[axis] = Math.min(box[axis], PLACED[axis]);
      box[3 + axis] = Math.max(box[3 + axis], PLACED[axis]);
    }
  }
}

function columnEnds(instances: Instance[], loose: Bounds): Bounds & { points: Vec3[] } {
  const columns = new Columns(loose);
  const byMesh = pointsByMesh(instances);
  const matrix = new Float64Array(16);
  for (const { mesh, worldFromObject } of instances) {
    matrix.set(worldFromObject);
    for (const triangles of byMesh.get(mesh) ?? []) columns.add(triangles, matrix);
  }
  return columns.ends();
}

function reachOf(instances: Instance[]): (Bounds & { points: Vec3[] }) | undefined {
  const loose = sceneBounds({ instances });
  if (!loose) return undefined;
  const ends = columnEnds(instances, loose);
  if (ends.points.length === 0) return undefined;
  // A far-off face without area has made the columns too wide.
  const isCoarse = [0, 2].some((axis) => 4 * (ends.max[axis] - ends.min[axis]) < loose.max[axis] - loose.min[axis]);
  return isCoarse ? columnEnds(instances, ends) : ends;
}

/** The hull of all that can be seen of the instances, or else of all that they draw, or else of a unit cube. */
export function hullOf(instances: Instance[]): Hull {
  const { points, min, max } = reachOf(seenOf(instances)) ??
    reachOf(instances) ?? { ...UNIT_CUBE, points: corners(UNIT_CUBE) };
  return { points, min, max, center: scale(add(min, max), 0.5), radius: length(subtract(max, min)) / 2 || 1 };
}
