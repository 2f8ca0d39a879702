import { expect, test } from 'vitest';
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
  [1, 1, 4],
  [3, 5, 4],
  [7, 300, 4],
  [1, 1, 2],
  [3, 5, 2],
  [7, 300, 2],
])('%i strips of %i triangles fall into groups of %i that leave none out and span no two', (count, length, size) => {
  const groups = groupedTriangles(...strips(count, length), size);
  expect(groups.length % size).toBe(0);
  expect([...new Set(groups)].sort((a, b) => a - b)).toEqual(Array.from({ length: count * length }, (_, at) => at));
  expect([...groups].filter((triangle, at) => (triangle - groups[at - (at % size)]) % count !== 0)).toEqual([]);
});
