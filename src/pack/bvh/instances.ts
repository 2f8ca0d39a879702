import type { Matrix4 } from '../../scene/scene.ts';
import { canBeHit, NO_HIT } from './references.ts';
import type { BvhInstance, TriangleSet } from './types.ts';

const GRID = 4;
/** At most this many vertices of a mesh are binned to find its extent; the rest are clamped into the grid. */
const EXTENT_SAMPLES = 256;
/** Eight f32 steps: for rounding the box, and for a ray that is rounded on its way into the mesh's space. */
const MARGIN = 2 ** -20;

const EMPTY_CELLS = new Float32Array(6 * GRID ** 3).map((_, i) => (i % 6 < 3 ? Infinity : -Infinity));
const cells = EMPTY_CELLS.slice();

export function canBeMet(mesh: TriangleSet): boolean {
  return mesh.itemBoxes !== undefined || mesh.words.some((_, triangle) => canBeHit(mesh, triangle));
}

function markUsedVertices({ positions, indices, words }: TriangleSet): Uint8Array {
  const used = new Uint8Array(positions.length / 3);
  for (let triangle = 0; triangle < words.length; triangle++) {
    if (words[triangle] === NO_HIT) continue;
    used[indices[3 * triangle]] = used[indices[3 * triangle + 1]] = used[indices[3 * triangle + 2]] = 1;
  }
  return used;
}

/**
 * Boxes (lo xyz, hi xyz) round the mesh's vertices in each cell of a coarse grid. They bound a rotated mesh far more
 * tightly than one box does and, unlike a cut through its tree, they let the top tree be built at the same time.
 */
export function outlineOf(mesh: TriangleSet): Float32Array {
  const { positions } = mesh;
  const used = markUsedVertices(mesh);
  const lo = [Infinity, Infinity, Infinity];
  const hi = [-Infinity, -Infinity, -Infinity];
  for (let vertex = 0; vertex < used.length; vertex += Math.ceil(used.length / EXTENT_SAMPLES)) {
    for (let axis = 0; axis < 3; axis++) {
      lo[axis] = Math.min(lo[axis], positions[3 * vertex + axis]);
      hi[axis] = Math.max(hi[axis], positions[3 * vertex + axis]);
    }
  }
  const scales = lo.map((_, axis) => (hi[axis] > lo[axis] ? GRID / (hi[axis] - lo[axis]) : 0));
  cells.set(EMPTY_CELLS);
  for (let vertex = 0; vertex < used.length; vertex++) {
    if (used[vertex] === 0) continue;
    let cell = 0;
    for (let axis = 0; axis < 3; axis++) {
      const place = (positions[3 * vertex + axis] - lo[axis]) * scales[axis];
      cell = cell * GRID + (Math.max(0, Math.min(GRID - 1, place)) | 0);
    }
    for (let axis = 0; axis < 3; axis++) {
      const value = positions[3 * vertex + axis];
      if (value < cells[6 * cell + axis]) cells[6 * cell + axis] = value;
      if (value > cells[6 * cell + 3 + axis]) cells[6 * cell + 3 + axis] = value;
    }
  }
  let kept = 0;
  for (let i = 0; i < cells.length; i++) if (Number.isFinite(cells[i])) cells[kept++] = cells[i];
  return cells.slice(0, kept);
}

/** Of boxes in an order that keeps neighbours together: the box round each of a few runs. */
export function outlineOfBoxes(boxes: Float32Array): Float32Array {
  const run = 6 * Math.ceil(boxes.length / 6 / GRID ** 3);
  const outline = EMPTY_CELLS.slice(0, 6 * Math.ceil(boxes.length / run));
  for (let at = 0; at < boxes.length; at += 6) {
    for (let axis = 0, to = 6 * Math.floor(at / run); axis < 3; axis++, to++) {
      if (boxes[at + axis] < outline[to]) outline[to] = boxes[at + axis];
      if (boxes[at + 3 + axis] > outline[to + 3]) outline[to + 3] = boxes[at + 3 + axis];
    }
  }
  return outline;
}

/** Writes lo xyz and hi xyz of an outline in world space to `out` at `at`. */
export function boundInstance(outline: Float32Array, worldFromObject: Matrix4, out: Float32Array, at: number): void {
  for (let axis = 0; axis < 3; axis++) {
    const mx = worldFromObject[axis];
    const my = worldFromObject[4 + axis];
    const mz = worldFromObject[8 + axis];
    const offset = worldFromObject[12 + axis];
    // Where in each box the corner is that lies lowest along this axis.
    const x = mx < 0 ? 3 : 0;
    const y = my < 0 ? 3 : 0;
    const z = mz < 0 ? 3 : 0;
    let lo = Infinity;
    let hi = -Infinity;
    for (let box = 0; box < outline.length; box += 6) {
      lo = Math.min(lo, mx * outline[box + x] + my * outline[box + 1 + y] + mz * outline[box + 2 + z]);
      hi = Math.max(hi, mx * outline[box + 3 - x] + my * outline[box + 4 - y] + mz * outline[box + 5 - z]);
    }
    const terms = Math.abs(mx * outline[0]) + Math.abs(my * outline[1]) + Math.abs(mz * outline[2]);
    const margin = (Math.max(-lo, hi, terms) + Math.abs(offset)) * MARGIN;
    out[at + axis] = lo + offset - margin;
    out[at + 3 + axis] = hi + offset + margin;
  }
}

/** A record is three rows of `objectFromWorld`, then (the row of the mesh's first root, the instance's id, 0, how many roots follow each other if there are several). */
export function writeInstanceRecord(
  words: Uint32Array,
  floats: Float32Array,
  row: number,
  instance: BvhInstance,
  rootRow: number,
  rootCount: number,
): void {
  for (let i = 0; i < 12; i++) floats[row * 4 + i] = instance.objectFromWorld[(i & 3) * 4 + (i >> 2)];
  words[row * 4 + 12] = rootRow;
  words[row * 4 + 13] = instance.id;
  words[row * 4 + 15] = rootCount > 1 ? rootCount : 0;
}

/** Turns the record of an exact shape into what kernels/geometry/exact_query.wesl reads. */
export function writeShapeRecord(words: Uint32Array, floats: Float32Array, row: number, mesh: TriangleSet): void {
  if (!mesh.shape) return;
  words[row * 4 + 12] = mesh.shape.facing;
  words[row * 4 + 14] = mesh.words[0];
  floats[row * 4 + 15] = mesh.shape.innerRadius;
}
