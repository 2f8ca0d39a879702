import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { buildBvh, createBvhCache } from '../../src/pack/bvh/build.ts';
import type { BvhInput, BvhInstance, TriangleSet } from '../../src/pack/bvh/types.ts';
import { BvhReader, bruteForce, coordinatesOf, type Ray } from './bvh-reader.ts';

const NO_HIT = 0xffffffff;
const MAX_DEPTH = { wide4: 31, wide8: 15 };

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** `corners` gives xyz of a triangle's three vertices. */
function triangles(count: number, corners: (i: number) => number[]): TriangleSet {
  return {
    positions: Float32Array.from(Array.from({ length: count }, (_, i) => corners(i)).flat()),
    indices: Uint32Array.from({ length: 3 * count }, (_, i) => i),
    words: Uint32Array.from({ length: count }, (_, i) => i),
  };
}

/** Small triangles in a unit cube, and one in 50 that crosses much of it. */
function soup(count: number, seed: number, scale = 1, offset = 0): TriangleSet {
  const random = seeded(seed);
  return triangles(count, (i) => {
    const centre = [random(), random(), random()];
    const size = i % 50 === 7 ? 1 : 0.03;
    return Array.from({ length: 9 }, (_, k) => (centre[k % 3] + (random() - 0.5) * size) * scale + offset);
  });
}

function instanceOf(mesh: number, id: number, matrix: Matrix4): BvhInstance {
  return { mesh, id, worldFromObject: matrix.elements, objectFromWorld: matrix.clone().invert().elements };
}

function scatter(count: number, meshCount: number, seed: number): BvhInstance[] {
  const random = seeded(seed);
  return Array.from({ length: count }, (_, i) => {
    const rotation = new Quaternion().setFromEuler(new Euler(6 * random(), 6 * random(), 6 * random()));
    const scale = new Vector3(i % 3 ? 0.2 : -0.2, 0.1 + 0.2 * random(), 0.3);
    return instanceOf(
      i % meshCount,
      i + 1,
      new Matrix4().compose(new Vector3(random(), random(), random()), rotation, scale),
    );
  });
}

const unit = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const nothing = triangles(0, () => []);
const alone = (world: TriangleSet): BvhInput => ({ world, meshes: [], instances: [] });

/** Rays from near a random triangle to a point on it. */
function aimedRays(input: BvhInput, count: number): Ray[] {
  const random = seeded(5);
  const targets = input.instances.map(({ mesh, worldFromObject }) => ({
    set: input.meshes[mesh],
    matrix: new Matrix4().fromArray(worldFromObject),
  }));
  return Array.from({ length: count }, (_, i) => {
    const inWorld = targets.length === 0 || (i % 2 === 0 && input.world.words.length > 0);
    const { set, matrix } = inWorld
      ? { set: input.world, matrix: new Matrix4() }
      : targets[Math.floor(random() * targets.length)];
    const xyz = coordinatesOf(set, Math.floor(random() * set.words.length));
    const [a, b, c] = [0, 1, 2].map((k) => new Vector3(xyz[k], xyz[3 + k], xyz[6 + k]).applyMatrix4(matrix));
    const target = a.clone().lerp(b, random()).lerp(c, random());
    const direction = new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).multiplyScalar(
      a.distanceTo(b) * 4 * random(),
    );
    return { origin: target.sub(direction).toArray(), direction: direction.toArray() };
  });
}

const progression = (count: number, ratio: number) =>
  triangles(count, (i) => [1, 0, 0, 1.1, 0.1, 0, 1, 0, 0.1].map((value) => value * 1e-30 * ratio ** i));

const scenes: Record<string, () => BvhInput> = {
  'one triangle': () => alone(triangles(1, () => unit)),
  'five triangles': () => alone(soup(5, 1)),
  'a soup built in one piece': () => alone(soup(2000, 2)),
  'a soup built in many pieces': () => alone(soup(20_000, 3)),
  'a tiny soup': () => alone(soup(500, 4, 1e-20)),
  'a huge soup': () => alone(soup(500, 4, 1e30)),
  'a soup far from the origin': () => alone(soup(500, 4, 1, 4000)),
  'a flat grid': () =>
    alone(triangles(900, (i) => unit.map((value, k) => value + [i % 30, Math.floor(i / 30), 0][k % 3]))),
  'a fan of slivers': () =>
    alone(
      triangles(1000, (i) => [
        0,
        0,
        0,
        ...[i, i + 1].flatMap((k) => [Math.cos(k / 160), Math.sin(k / 160), Math.cos(k / 160)]),
      ]),
    ),
  'identical triangles': () => alone(triangles(1000, () => unit)),
  'a steep progression of sizes': () => alone(progression(200, 2)),
  'a long progression of sizes': () => alone(progression(15_000, 1.01)),
  'one instance': () => ({ world: nothing, meshes: [soup(1, 5)], instances: scatter(1, 1, 6) }),
  'instances among triangles': () => ({
    world: soup(7000, 7),
    meshes: [soup(3, 8), soup(300, 9)],
    instances: scatter(60, 2, 10),
  }),
  'a large instanced mesh': () => ({ world: soup(2, 7), meshes: [soup(9000, 8)], instances: scatter(2, 1, 10) }),
};

describe.each(['wide4', 'wide8'] as const)('%s', (format) => {
  const read = async (input: BvhInput) => new BvhReader(await buildBvh(input, format, { threads: 1 }), format);

  test.each(Object.keys(scenes))('%s: hits match brute force, within the depth limit', async (name) => {
    const input = scenes[name]();
    const reader = await read(input);
    const { depth, leaves } = reader.survey(0);
    expect(depth).toBeLessThanOrEqual(MAX_DEPTH[format]);
    const stored = leaves.flatMap((leaf) => leaf.triangles ?? []);
    expect(new Set(stored.map(({ word }) => word)).size).toBe(input.world.words.length);
    expect(stored.length).toBeLessThanOrEqual(1.3 * input.world.words.length + 64);
    expect(
      stored.filter(({ word, coordinates }) => coordinates.join() !== coordinatesOf(input.world, word).join()),
    ).toEqual([]);
    const ids = leaves.flatMap(({ record }) => (record === undefined ? [] : [reader.words[4 * record + 13]]));
    expect(ids.sort((a, b) => a - b)).toEqual(input.instances.map(({ id }) => id));

    const rays = aimedRays(input, 100);
    const expected = rays.map(bruteForce(input));
    expect(expected.filter(Number.isFinite).length).toBeGreaterThan(90);
    expect(rays.map((ray) => reader.trace(ray))).toEqual(expected);
  });

  test('every point of a cut triangle, edges included, is in a leaf that holds it', async () => {
    const world = soup(3000, 11);
    const reader = await read(alone(world));
    const holds = (row: number, point: number[], word: number): boolean =>
      reader
        .children(row)
        .some(
          ({ box, node, triangles }) =>
            point.every((value, axis) => box[axis] <= value && value <= box[axis + 3]) &&
            (node === undefined ? triangles?.some((triangle) => triangle.word === word) : holds(node, point, word)),
        );
    expect(reader.survey(0).leaves.flatMap((leaf) => leaf.triangles).length).toBeGreaterThan(3200);
    const lost: number[][] = [];
    for (let word = 7; word < 3000; word += 50) {
      const c = coordinatesOf(world, word);
      for (let u = 0; u <= 32; u++) {
        for (let v = 0; u + v <= 32; v++) {
          const point = [0, 3, 6].map((k) => (c[k] * u + c[k + 1] * v + c[k + 2] * (32 - u - v)) / 32);
          if (!holds(0, point, word)) lost.push([word, u, v]);
        }
      }
    }
    expect(lost).toEqual([]);
  });

  test('what cannot be hit is left out, and an empty scene still has a root', async () => {
    const world = triangles(3, (i) => (i === 0 ? [0, 0, 0, 1, 1, 1, 2, 2, 2] : unit));
    world.words[1] = NO_HIT;
    const flat = triangles(1, () => [0, 0, 0, 1, 0, 0, 1, 0, 0]);
    const reader = await read({ world, meshes: [flat, nothing], instances: scatter(2, 2, 1) });
    expect(reader.children(0).map((child) => child.triangles?.map(({ word }) => word))).toEqual([[2]]);
    expect((await read(alone(nothing))).children(0)).toEqual([]);
  });

  test('100,000 coincident instances stay within the depth limit', async () => {
    const instance = instanceOf(0, 1, new Matrix4());
    const reader = await read({
      world: nothing,
      meshes: [triangles(1, () => unit)],
      instances: Array(100_000).fill(instance),
    });
    const { depth, leaves } = reader.survey(0);
    expect(depth).toBeLessThanOrEqual(MAX_DEPTH[format]);
    expect(new Set(leaves.map(({ record }) => record)).size).toBe(100_000);
  });

  test('a rotated instance gets a box that holds it and little more', async () => {
    const rod = triangles(400, (i) => unit.map((value, k) => (value + (k % 3 === 2 ? 0 : i)) / 400));
    const matrix = new Matrix4().makeRotationZ(0.1 - Math.PI / 4);
    const [{ box }] = (await read({ world: nothing, meshes: [rod], instances: [instanceOf(0, 1, matrix)] })).children(
      0,
    );
    const heights = Array.from(
      { length: 1200 },
      (_, i) => new Vector3().fromArray(rod.positions, 3 * i).applyMatrix4(matrix).y,
    );
    expect(box[1]).toBeLessThan(Math.min(...heights));
    expect(box[4]).toBeGreaterThan(Math.max(...heights));
    // Rotating the rod's own box would give 1.41.
    expect(box[4] - box[1]).toBeLessThan(0.5);
  });

  test('the bits do not depend on the threads, even when builds overlap', async () => {
    const input = { world: soup(65_000, 12), meshes: [soup(12_000, 13), soup(40, 14)], instances: scatter(50, 2, 15) };
    const [one, ...others] = await Promise.all([1, 2, 5].map((threads) => buildBvh(input, format, { threads })));
    for (const other of others) expect(Buffer.from(other.buffer).equals(Buffer.from(one.buffer))).toBe(true);
  });

  test('a cache reuses the trees of unchanged meshes and gives the same bits', async () => {
    const cache = createBvhCache();
    const [world, kept] = [soup(100, 16), soup(500, 17)];
    await buildBvh({ world, meshes: [kept], instances: scatter(3, 1, 18) }, format, { threads: 1, cache });
    const entry = cache.trees[format].get(kept);
    expect(entry).toBeDefined();
    for (const seed of [19, 20, 20]) {
      const moved = { world, meshes: [soup(50, seed), kept], instances: scatter(4, 2, seed) };
      expect(await buildBvh(moved, format, { threads: 1, cache })).toEqual(
        await buildBvh(moved, format, { threads: 1 }),
      );
    }
    expect(cache.trees[format].get(kept)).toBe(entry);
  });
});
