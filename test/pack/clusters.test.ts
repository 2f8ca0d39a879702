import { expect, test } from 'vitest';
import { TRIANGLE_GROUP } from '../../src/kernels/generated/layouts.ts';
import { groupedTriangles } from '../../src/pack/bodies/clusters.ts';

/** Strips of `length` triangles, which lie 100 apart and are listed in turns. */
function strips(count, length) {
  const positions = [];
  for (let step = 0; step < length; step++) {
    for (let strip = 0; strip < count; strip++) {
      const [x, y] = [100 * strip, step >> 1];
      positions.push(x + 1, y, 0, x, y + 1, 0, x + (step % 2), y + (step % 2), 0);
    }
  }
  return [Float32Array.from(positions), Uint32Array.from({ length: positions.length / 3 }, (_, at) => at)];
}

test.each([
  [1, 1],
  [3, 5],
  [7, 300],
])('%i strips of %i triangles fall into groups that leave none out and never span two strips', (count, length) => {
  const groups = groupedTriangles(...strips(count, length));
  expect(groups.length % TRIANGLE_GROUP).toBe(0);
  expect([...new Set(groups)].sort((a, b) => a - b)).toEqual(Array.from({ length: count * length }, (_, at) => at));
  expect([...groups].filter((triangle, at) => (triangle - groups[at - (at % TRIANGLE_GROUP)]) % count !== 0)).toEqual(
    [],
  );
});
