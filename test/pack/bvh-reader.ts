// Reads built trees as the kernels do, in plain doubles, and knows nothing of the builder.
import type { BvhFormat, BvhInput, TriangleSet } from '../../src/pack/bvh/types.ts';

const NO_HIT = 0xffffffff;

export interface Triangle {
  /** x of each vertex, then y, then z. */
  coordinates: number[];
  word: number;
}

export interface Child {
  slot: number;
  box: number[];
  node?: number;
  triangles?: Triangle[];
  record?: number;
}

export interface Ray {
  origin: number[];
  direction: number[];
}

export function hitDistance({ origin, direction }: Ray, c: number[]): number {
  const u = [c[1] - c[0], c[4] - c[3], c[7] - c[6]];
  const v = [c[2] - c[0], c[5] - c[3], c[8] - c[6]];
  const s = [origin[0] - c[0], origin[1] - c[3], origin[2] - c[6]];
  const p = cross(direction, v);
  const q = cross(s, u);
  const determinant = dot(u, p);
  const a = dot(s, p) / determinant;
  const b = dot(direction, q) / determinant;
  const distance = dot(v, q) / determinant;
  return a >= 0 && b >= 0 && a + b <= 1 && distance > 0 ? distance : Infinity;
}

function cross(a: number[], b: number[]): number[] {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

function dot(a: number[], b: number[]): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function entryDistance({ origin, direction }: Ray, box: number[]): number {
  let near = 0;
  let far = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const a = (box[axis] - origin[axis]) / direction[axis];
    const b = (box[axis + 3] - origin[axis]) / direction[axis];
    near = Math.max(near, Math.min(a, b));
    far = Math.min(far, Math.max(a, b));
  }
  return near <= far * (1 + 1e-12) ? near * (1 - 1e-12) : Infinity;
}

function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31 || (exponent === 0 && fraction !== 0)) throw new Error('a half float is not normal');
  return exponent === 0 ? 0 : (bits >> 15 ? -1 : 1) * (1 + fraction / 1024) * 2 ** (exponent - 15);
}

function transformRay({ origin, direction }: Ray, element: (row: number, column: number) => number): Ray {
  const rows = [0, 1, 2].map((row) => [element(row, 0), element(row, 1), element(row, 2)]);
  return {
    origin: rows.map((row, i) => dot(row, origin) + element(i, 3)),
    direction: rows.map((row) => dot(row, direction)),
  };
}

export function coordinatesOf({ positions, indices }: TriangleSet, triangle: number): number[] {
  return [0, 1, 2].flatMap((axis) => [0, 1, 2].map((corner) => positions[3 * indices[3 * triangle + corner] + axis]));
}

/** Returns a function that finds a ray's nearest hit by testing every triangle. */
export function bruteForce(input: BvhInput): (ray: Ray) => number {
  const list = (set: TriangleSet) =>
    [...set.words].flatMap((word, i) => (word === NO_HIT ? [] : [coordinatesOf(set, i)]));
  const nearest = (ray: Ray, triangles: number[][]) =>
    triangles.reduce((t, c) => Math.min(t, hitDistance(ray, c)), Infinity);
  const world = list(input.world);
  const meshes = input.meshes.map(list);
  return (ray) =>
    input.instances.reduce(
      (distance, { mesh, objectFromWorld }) => {
        const local = transformRay(ray, (row, column) => Math.fround(objectFromWorld[4 * column + row]));
        return Math.min(distance, nearest(local, meshes[mesh]));
      },
      nearest(ray, world),
    );
}

export class BvhReader {
  readonly visits = { nodes: 0, leaves: 0, triangles: 0, instances: 0 };
  readonly words: Uint32Array;
  private readonly floats: Float32Array;
  private readonly halves: Uint16Array;
  private readonly format: BvhFormat;
  private readonly decoded = new Map<number, Child[]>();

  constructor(words: Uint32Array, format: BvhFormat) {
    this.words = words;
    this.floats = new Float32Array(words.buffer);
    this.halves = new Uint16Array(words.buffer);
    this.format = format;
  }

  children(row: number): Child[] {
    const children = this.decoded.get(row) ?? (this.format === 'wide4' ? this.readWide4(row) : this.readWide8(row));
    this.decoded.set(row, children);
    return children;
  }

  /** The depth of the tree at `row`, and its leaves, without entering instances. */
  survey(row: number, leaves: Child[] = []): { depth: number; leaves: Child[] } {
    let below = 0;
    for (const child of this.children(row)) {
      if (child.node === undefined) leaves.push(child);
      else below = Math.max(below, this.survey(child.node, leaves).depth);
    }
    return { depth: below + 1, leaves };
  }

  /** The distance to the nearest hit. Children go by distance in wide4; in wide8 leaves first, then by octant. */
  trace(ray: Ray, row = 0, limit = Infinity): number {
    this.visits.nodes++;
    const byOctant = this.format === 'wide8';
    const octant = ray.direction.reduce((bits, value) => 2 * bits + (value < 0 ? 1 : 0), 0);
    const rank = (child: Child) => (child.node === undefined ? -1 : child.slot ^ octant);
    const entered = this.children(row)
      .map((child) => ({ child, entry: entryDistance(ray, child.box) }))
      .filter(({ entry }) => entry < limit)
      .sort((a, b) => (byOctant ? rank(a.child) - rank(b.child) : a.entry - b.entry));
    let nearest = limit;
    for (const { child, entry } of entered) {
      if (!byOctant && entry >= nearest) break;
      const { node, record, triangles = [] } = child;
      if (node !== undefined) {
        nearest = this.trace(ray, node, nearest);
      } else if (record !== undefined) {
        this.visits.instances++;
        const local = transformRay(ray, (i, column) => this.floats[4 * (record + i) + column]);
        nearest = this.trace(local, this.words[4 * record + 12], nearest);
      } else {
        this.visits.leaves++;
        this.visits.triangles += triangles.length;
        for (const { coordinates } of triangles) nearest = Math.min(nearest, hitDistance(ray, coordinates));
      }
    }
    return nearest;
  }

  private readWide4(row: number): Child[] {
    const { words, floats } = this;
    if (row % 4 !== 0) throw new Error(`the node at row ${row} is not aligned`);
    return [0, 1, 2, 3].flatMap((slot): Child[] => {
      const at = (i) => floats[4 * (row + i) + slot];
      const box = [-1, 1].flatMap((side) => [0, 2, 4].map((i) => at(i) + side * at(i + 1)));
      const word = words[4 * (row + 6) + slot];
      if (word === NO_HIT) {
        if (box.some((value, i) => value !== (i < 3 ? Infinity : -Infinity)))
          throw new Error('an empty lane has a box');
        return [];
      }
      const target = word >>> 2;
      if ((word & 3) === 0) return [{ slot, box, node: target }];
      if ((word & 3) === 2) return [{ slot, box, record: target }];
      const lanes = [0, 1, 2, 3].map((lane) => ({
        coordinates: Array.from({ length: 9 }, (_, i) => floats[4 * (target + i) + lane]),
        word: words[4 * (target + 9) + lane],
      }));
      if (lanes.some((lane) => lane.word === NO_HIT && lane.coordinates.some(Boolean)))
        throw new Error('a spare lane is not 0');
      return [{ slot, box, triangles: lanes.filter((lane) => lane.word !== NO_HIT) }];
    });
  }

  private readWide8(row: number): Child[] {
    const { words, floats, halves } = this;
    if (row % 8 !== 0) throw new Error(`the node at row ${row} is not aligned`);
    let [nextNode, nextTriangle, contents] = words.subarray(4 * row + 4);
    return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((slot): Child[] => {
      const steps = [2, 4, 6, 3, 5, 7].map((i) => halfValue(halves[8 * (row + i) + slot]));
      const box = steps.map((q, i) => floats[4 * row + (i % 3)] + q * floats[4 * row + 3]);
      const count = Math.log2(((contents >> (3 * slot)) & 7) + 1);
      if ((contents >> (24 + slot)) & 1) {
        if (count > 0) throw new Error('an inner node has triangles');
        nextNode += 8;
        return [{ slot, box, node: nextNode - 8 }];
      }
      if (count === 0) return [];
      const first = 4 * nextTriangle;
      nextTriangle += 3 * count;
      const triangles = Array.from({ length: count }, (_, i) => {
        const at = first + 12 * i;
        if (words[at + 3] !== words[at + 7] || words[at + 3] !== words[at + 11]) throw new Error('the words differ');
        return { coordinates: [0, 1, 2, 4, 5, 6, 8, 9, 10].map((k) => floats[at + k]), word: words[at + 3] };
      });
      if (triangles.every(({ word }) => word !== NO_HIT)) return [{ slot, box, triangles }];
      if (triangles.length > 1) throw new Error('an instance shares its leaf');
      return [{ slot, box, record: words[first] }];
    });
  }
}
