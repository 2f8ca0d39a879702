import { transformPoint, vectorAt } from './matrix.ts';
import type { Instance, Matrix4, Mesh, Primitive, Scene, Vec3 } from './scene.ts';
import { hasStrands, visitBalls } from './strands.ts';

export interface Bounds {
  min: Vec3;
  max: Vec3;
}

const knownBounds = new WeakMap<Primitive, Bounds>();
const knownBoxes = new WeakMap<readonly Instance[], Float64Array>();

/** Widens a lower and an upper corner, six numbers in all, to take in the indexed vertices. */
export function growBox(box: Float32Array, positions: Float32Array, indices: Uint32Array): void {
  for (let corner = 0; corner < indices.length; corner++) {
    const at = 3 * indices[corner];
    const x = positions[at];
    const y = positions[at + 1];
    const z = positions[at + 2];
    if (x < box[0]) box[0] = x;
    if (y < box[1]) box[1] = y;
    if (z < box[2]) box[2] = z;
    if (x > box[3]) box[3] = x;
    if (y > box[4]) box[4] = y;
    if (z > box[5]) box[5] = z;
  }
}

function growByBall(box: Float32Array, x: number, y: number, z: number, radius: number): void {
  if (x - radius < box[0]) box[0] = x - radius;
  if (y - radius < box[1]) box[1] = y - radius;
  if (z - radius < box[2]) box[2] = z - radius;
  if (x + radius > box[3]) box[3] = x + radius;
  if (y + radius > box[4]) box[4] = y + radius;
  if (z + radius > box[5]) box[5] = z + radius;
}

/** The box in object space around what is drawn. Primitives may share a much larger vertex array. */
export function primitiveBounds(primitive: Primitive): Bounds {
  const known = knownBounds.get(primitive);
  if (known) return known;
  const box = new Float32Array([Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity]);
  growBox(box, primitive.positions, primitive.indices);
  if (hasStrands(primitive)) visitBalls(primitive, (x, y, z, radius) => growByBall(box, x, y, z, radius));
  const bounds: Bounds = { min: vectorAt(box, 0), max: vectorAt(box, 1) };
  knownBounds.set(primitive, bounds);
  return bounds;
}

/** Bit n of a corner's number is set at the high end of axis n. */
export function corners({ min, max }: Bounds): Vec3[] {
  return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => min.map((low, axis) => ((bits >> axis) & 1 ? max[axis] : low)) as Vec3);
}

/** The axis-aligned box around a transformed box. */
export function transformBounds(matrix: Matrix4, box: Bounds): Bounds {
  const min = transformPoint(matrix, box.min);
  const max: Vec3 = [min[0], min[1], min[2]];
  for (let from = 0; from < 3; from++) {
    for (let to = 0; to < 3; to++) {
      const reach = matrix[4 * from + to] * (box.max[from] - box.min[from]);
      (reach < 0 ? min : max)[to] += reach;
    }
  }
  return { min, max };
}

/** Of boxes that are each a lower and an upper corner, six numbers in all. */
function union(boxes: ArrayLike<number>): Bounds | undefined {
  const min: Vec3 = [Infinity, Infinity, Infinity];
  const max: Vec3 = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < boxes.length; at += 6) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], boxes[at + axis]);
      max[axis] = Math.max(max[axis], boxes[at + 3 + axis]);
    }
  }
  return min[0] <= max[0] ? { min, max } : undefined;
}

/** In object space; undefined without triangles. */
export function meshBounds(mesh: Mesh): Bounds | undefined {
  const boxes: number[] = [];
  for (const { min, max } of mesh.primitives.map(primitiveBounds)) boxes.push(...min, ...max);
  return union(boxes);
}

/** The lower and upper corner in world space of each one's own box. Without triangles, the lower is the greater. */
export function instanceBoxes(instances: readonly Instance[]): Float64Array {
  const known = knownBoxes.get(instances);
  if (known) return known;
  const boxes = new Float64Array(6 * instances.length);
  const ofMeshes = new Map<Mesh, Bounds | undefined>();
  for (let index = 0; index < instances.length; index++) {
    const { mesh, worldFromObject } = instances[index];
    if (!ofMeshes.has(mesh)) ofMeshes.set(mesh, meshBounds(mesh));
    const own = ofMeshes.get(mesh);
    const box = own && transformBounds(worldFromObject, own);
    for (let axis = 0; axis < 3; axis++) {
      boxes[6 * index + axis] = box ? box.min[axis] : Infinity;
      boxes[6 * index + 3 + axis] = box ? box.max[axis] : -Infinity;
    }
  }
  knownBoxes.set(instances, boxes);
  return boxes;
}

/** The box in world space around every instance's own box; undefined without triangles. */
export function sceneBounds({ instances }: Pick<Scene, 'instances'>): Bounds | undefined {
  return union(instanceBoxes(instances));
}

/** The triangle test multiplies three lengths, and beyond this or its reciprocal their product leaves f32. */
const LARGEST_SIZE = 1e11;

/** Whether triangles that fill this box can be traced in its coordinates. A point has nothing to lose. */
export function isTraceable({ min, max }: Bounds): boolean {
  const size = Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  return size === 0 || (size > 1 / LARGEST_SIZE && size < LARGEST_SIZE);
}
