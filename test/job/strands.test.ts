import { expect, test } from 'vitest';
import { compose } from '../../src/scene/matrix.ts';
import { pointCloud, strandGeometry } from '../../src/scene/strands.ts';
import { hullOf } from '../../src/stage/hull.ts';
import { strandSizer } from '../../src/stage/radii.ts';
import { close } from '../support/scene-files.ts';
import { lambert, placed, sceneOf } from '../support/scenes.ts';

const grid = (side) =>
  Float32Array.from(
    { length: 3 * side * side },
    (_, at) => [Math.floor(at / 3) % side, 0, Math.floor(at / 3 / side)][at % 3],
  );

function sceneWith(geometry, ...transforms) {
  const mesh = { name: '', primitives: [{ ...geometry, material: 0 }] };
  return sceneOf(transforms.map((transform) => [() => mesh, lambert([1, 1, 1]), transform]));
}

const sized = (given, scene) => strandSizer(given, scene)(scene).instances;
const strandsOf = ({ mesh }) => mesh.primitives[0].strands;

test('a radius is a length in the world, and instances that only turn share their mesh', () => {
  const turned = compose([1, 2, 3], [0.1, 0.2, 0.3, 0.9], [4, 4, 4]);
  const [a, b, c] = sized(
    { pointRadius: 2 },
    sceneWith(pointCloud({ positions: grid(2) }, 9), placed(4), turned, placed([1, 2, 8])),
  );
  expect(a.mesh).toBe(b.mesh);
  expect(strandsOf(a)).toMatchObject({ radius: 0.5, roundFromObject: undefined });
  expect(strandsOf(c)).toMatchObject({ radius: 0.25, roundFromObject: placed([0.125, 0.25, 1]) });
});

test('by default a dense cloud closes its gaps, and a sparse one or a line stays small', () => {
  const radiusOf = (geometry) => 3 * strandsOf(sized({}, sceneWith(geometry, placed(3)))[0]).radius;
  const line = strandGeometry({ positions: grid(2) }, { type: 'lines', indices: Uint32Array.of(0, 3) });
  const radii = [pointCloud({ positions: grid(200) }), pointCloud({ positions: grid(2) }), line].map(radiusOf);
  expect(radii).toEqual(close([3 * 0.75, 3 * Math.SQRT2 * 0.01, 3 * Math.SQRT2 * 0.002]));
});

test('framing takes in the balls, and not just their centres', () => {
  const { min, max } = hullOf(sized({ pointRadius: 0.5 }, sceneWith(pointCloud({ positions: grid(2) }), placed(1))));
  expect([...min, ...max]).toEqual([-0.5, -0.5, -0.5, 1.5, 0.5, 1.5]);
});
