import fc from 'fast-check';
import { expect, test } from 'vitest';
import { measureMap } from '../../src/pack/lights/environment-texels.ts';
import { findOrigin } from '../../src/pack/placing.ts';
import { sceneBounds } from '../../src/scene/bounds.ts';
import { firstMet } from '../../src/scene/inside-out.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { compose, determinant, identity, invert, multiply } from '../../src/scene/matrix.ts';
import { invertible } from '../../src/scene/pose/nodes.ts';

const SEEDED = { seed: 19, numRuns: 100 };
const numbers = (length, min, max) =>
  fc.array(
    fc.integer({ min: 100 * min, max: 100 * max }).map((value) => value / 100),
    { minLength: length, maxLength: length },
  );

/** From -1 to 1 in the plane z = 0, so many times over. */
function squares(count = 1) {
  const positions = Float32Array.of(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0);
  const indices = Uint32Array.from({ length: 6 * count }, (_, at) => [0, 1, 2, 0, 2, 3][at % 6]);
  return { name: '', primitives: [{ positions, indices, uvs: [], material: 0 }] };
}

const NOTHING = { name: '', primitives: [] };
const placed = (mesh, at, turn = [0, 0, 0, 1], size = [1, 1, 1]) => ({
  mesh,
  worldFromObject: compose(at, turn, size),
});

test('a sheared, mirrored matrix is undone by its inverse, and has the product of its scales as its determinant', () => {
  const property = fc.property(numbers(3, -9, 9), numbers(4, -1, 1), numbers(3, 0.1, 4), (move, turn, size) => {
    const matrix = multiply(compose([1, 2, 3], [0, 0, 0, 1], [-2, 1, 3]), compose(move, turn, size));
    expect(determinant(matrix)).toBeCloseTo(-6 * size[0] * size[1] * size[2], 9);
    expect(multiply(invert(matrix), matrix)).toEqual(identity().map((value) => expect.closeTo(value, 9)));
    expect(invertible(matrix)).toBe(matrix);
  });
  fc.assert(property, SEEDED);
});

test.each([1e-20, 1, 1e20])('at a scale of %s, a flat matrix gets a thickness and a line is hidden', (size) => {
  const scaled = (...sizes) => invertible(compose([0, 0, 0], [0, 0, 0, 1], sizes));
  expect(scaled(size, size, size)[10]).toBe(size);
  expect(scaled(size, size, 0)[10] / size).toBeCloseTo(1e-4, 9);
  expect(scaled(size, 0, 0)).toBeUndefined();
});

test('bounds and the origin leave out what has no triangles, and a stray does not move the origin', () => {
  const instances = [
    placed(NOTHING, [-50, -50, -50]),
    placed(squares(), [1000, 0, 9]),
    placed(squares(3), [2, 3, 4], [0, 0, 0, 1], [-2, 1, 1]),
    placed(squares(), [1, 5, 8]),
  ];
  expect(sceneBounds({ instances })).toEqual({ min: [0, -1, 4], max: [1001, 6, 9] });
  expect(findOrigin(instances)).toEqual([2, 3, 4]);
  expect(sceneBounds({ instances: instances.slice(0, 1) })).toBeUndefined();
  expect(findOrigin(instances.slice(0, 1))).toEqual([0, 0, 0]);
});

test('a probe meets the nearest instance in its way, from either end', () => {
  const quarterTurn = [0, 1, 0, 1];
  const instances = [
    placed(NOTHING, [1, 0, 0]),
    placed(squares(), [1, 5, 0], quarterTurn),
    placed(squares(), [6, 0, 0], quarterTurn),
    placed(squares(), [2, 3, 0], quarterTurn, [1, 4, 1]),
  ];
  const scene = { instances, materials: [createMaterial()] };
  expect(firstMet(scene, [0, 0.2, 0.5], [10, 0.2, 0.5]).fraction).toBeCloseTo(0.2);
  expect(firstMet(scene, [10, 0.2, 0.5], [0, 0.2, 0.5]).fraction).toBeCloseTo(0.4);
  expect(firstMet(scene, [0, 0.2, 2], [10, 0.2, 2]).fraction).toBe(1);
});

test("a map's mean counts rows by their solid angle, and negative values as 0", () => {
  const rgb = Float32Array.of(12, 0, -6, 1, 1, 1, 0, 0, 0);
  expect(measureMap({ width: 1, height: 3, rgb })).toEqual({ mean: expect.closeTo(4 / 4 + 1 / 2, 9), most: 12 });
});
