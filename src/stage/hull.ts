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

function hasArea({ positions: p, indices }: Points, first: number): boolean {
  const [a, b, c] = [3 * indices[first], 3 * indices[first + 1], 3 * indices[first + 2]];
  let [areaSquared, edgesSquared] = [0, 0];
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
function columnEnds(instances: Instance[], loose: Bounds): Bounds & { points: Vec3[] } {
  const cellsPerX = (GRID_SIDE - 1) / (loose.max[0] - loose.min[0] || 1);
  const cellsPerZ = (GRID_SIDE - 1) / (loose.max[2] - loose.min[2] || 1);
  const [minX, , minZ] = loose.min;
  const min: Vec3 = [Infinity, Infinity, Infinity];
  const max: Vec3 = [-Infinity, -Infinity, -Infinity];
  const lowest = new Float64Array(3 * GRID_SIDE ** 2).fill(Infinity);
  const highest = new Float64Array(3 * GRID_SIDE ** 2).fill(-Infinity);
  const byMesh = pointsByMesh(instances);
  // About six triangles share a vertex, and it is placed only for the first.
  let visits = new Uint32Array(0);
  let visit = 0;
  for (const { mesh, worldFromObject: m } of instances) {
    for (const triangles of byMesh.get(mesh) ?? []) {
      const { positions, indices } = triangles;
      if (3 * visits.length < positions.length) visits = new Uint32Array(positions.length / 3);
      visit++;
      for (let corner = 0; corner < indices.length; corner++) {
        if (visits[indices[corner]] === visit) continue;
        visits[indices[corner]] = visit;
        const from = 3 * indices[corner];
        const x = m[0] * positions[from] + m[4] * positions[from + 1] + m[8] * positions[from + 2] + m[12];
        const y = m[1] * positions[from] + m[5] * positions[from + 1] + m[9] * positions[from + 2] + m[13];
        const z = m[2] * positions[from] + m[6] * positions[from + 1] + m[10] * positions[from + 2] + m[14];
        const at = 3 * ((((x - minX) * cellsPerX) | 0) * GRID_SIDE + (((z - minZ) * cellsPerZ) | 0));
        const isWithin = x >= min[0] && x <= max[0] && z >= min[2] && z <= max[2];
        if (isWithin && y >= lowest[at + 1] && y <= highest[at + 1]) continue;
        if (!triangles.strands && !hasArea(triangles, corner - (corner % 3))) {
          visits[indices[corner]] = 0;
          continue;
        }
        if (y < lowest[at + 1]) store(lowest, at, x, y, z);
        if (y > highest[at + 1]) store(highest, at, x, y, z);
        store(min, 0, Math.min(min[0], x), Math.min(min[1], y), Math.min(min[2], z));
        store(max, 0, Math.max(max[0], x), Math.max(max[1], y), Math.max(max[2], z));
      }
    }
  }
  const points: Vec3[] = [];
  for (let cell = 0; cell < GRID_SIDE ** 2; cell++) {
    if (lowest[3 * cell] !== Infinity) points.push(vectorAt(lowest, cell), vectorAt(highest, cell));
  }
  return { points, min, max };
}

function store(xyz: Float64Array | Vec3, at: number, x: number, y: number, z: number): void {
  xyz[at] = x;
  xyz[at + 1] = y;
  xyz[at + 2] = z;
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
