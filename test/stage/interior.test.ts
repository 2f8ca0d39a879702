import { expect, test } from 'vitest';
import { roomAround, roomLamps } from '../../src/stage/interior.ts';
import { CUBE, lambert, placed, sceneOf } from '../support/scenes.ts';

const slab = (size, at) => [CUBE, lambert([1, 1, 1]), placed(size, at)];
const FLOORS = [slab([5, 0.1, 3], [0, -0.1, 0]), slab([5, 0.1, 3], [0, 3.1, 0])];
const WALLS = [-1, 1].flatMap((side) => [
  slab([0.1, 2, 3], [4.1 * side, 1.5, 0]),
  slab([5, 2, 0.1], [0, 1.5, 2.1 * side]),
]);
const EYE = [1, 1.6, 0.3];

test('a camera is in a room if it has a ceiling, a floor and three walls', () => {
  const { min, max } = roomAround(sceneOf([...FLOORS, ...WALLS]), EYE);
  expect([...min, ...max]).toEqual([-4, 0, -2, 4, 3, 2].map((value) => expect.closeTo(value, 4)));
  expect(roomAround(sceneOf([...FLOORS, ...WALLS.slice(1)]), EYE)).toBeDefined();
  expect(roomAround(sceneOf([...FLOORS, ...WALLS.slice(2)]), EYE)).toBeUndefined();
  expect(roomAround(sceneOf([FLOORS[0], ...WALLS]), EYE)).toBeUndefined();
  expect(roomAround(sceneOf([...FLOORS, ...WALLS]), [9, 1, 0])).toBeUndefined();
});

test('its lamps hang under the ceiling, and keep out of a pillar', () => {
  const scene = sceneOf([...FLOORS, ...WALLS, slab([0.3, 1, 0.3], [-2, 1, 0])]);
  const lamps = roomLamps(scene, roomAround(scene, [1, 1.6, 1]));
  expect(lamps.map(({ positionWorld }) => positionWorld[1])).toEqual([expect.closeTo(2.64), expect.closeTo(2.64)]);
  expect(Math.abs(lamps[0].positionWorld[0] + 2)).toBeGreaterThan(0.3);
});
