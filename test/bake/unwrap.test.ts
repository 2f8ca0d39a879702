import { expect, test } from 'vitest';
import { overlapOf, ownersOf } from '../../src/bake/coverage.ts';
import { packBoxes } from '../../src/bake/packing.ts';
import { matchSeams, writeTaps } from '../../src/bake/seams.ts';
import { sheetOf } from '../../src/bake/sheet.ts';
import { adjacencyOf, chartsOf } from '../../src/bake/topology.ts';
import { unwrap } from '../../src/bake/unwrap.ts';
import { box } from '../support/gltf.ts';
import { seeded, sphere, square } from '../support/render.ts';
import { placed } from '../support/scenes.ts';

const size = { width: 256, height: 256 };

function unwrapped(...objects) {
  const sheet = sheetOf(
    objects.map(([{ POSITION, NORMAL, indices }, scale = 1]) => ({
      instance: { worldFromObject: placed(scale) },
      primitive: {
        positions: Float32Array.from(POSITION),
        normals: NORMAL && Float32Array.from(NORMAL),
        indices: Uint32Array.from(indices),
      },
    })),
  );
  const layout = unwrap(sheet, { size, mayGrow: false, atlases: 1, margin: 1, file: '' }, expect.unreachable);
  return { ...layout, sheet, areas: sheet.areas, adjacency: adjacencyOf(sheet) };
}

/** Three turns of a gentle ramp. */
function spiral() {
  const { TEXCOORD_0: uvs, indices } = square(36);
  const pointAt = (u, v) => [(1 + v) * Math.cos(19 * u), u, (1 + v) * Math.sin(19 * u)];
  return { indices, POSITION: uvs.flatMap((u, at) => (at % 2 ? [] : pointAt(u, uvs[at + 1]))) };
}

test('boxes, balls and a spiral get one density, and no overlap', () => {
  const raster = unwrapped([box([1, 2, 3])], [box([1, 2, 3]), 0.5], [sphere()], [spiral()]);
  const { uvs, areas, texelsPerUnit } = raster;
  const { held, shared } = overlapOf(raster);
  expect(shared).toBe(0);
  expect(held).toBeGreaterThan(0.25 * 256 ** 2);
  const densities = [...areas.keys()].flatMap((triangle) => {
    const [a, b, c, d, e, f] = uvs.subarray(6 * triangle);
    const expected = areas[triangle] * texelsPerUnit ** 2;
    return expected > 4 ? ((e - a) * (d - b) - (c - a) * (f - b)) / 2 / expected : [];
  });
  expect(Math.min(...densities)).toBeGreaterThan(0.6);
  expect(Math.max(...densities)).toBeLessThan(1.4);
});

test('packed boxes lie in the atlas, and apart', () => {
  const random = seeded(1);
  const charts = Array.from({ length: 400 }, () => 20 * random() ** 4)
    .map((height) => ({ height, width: height + 30 * random() ** 4 }))
    .sort((a, b) => b.width - a.width);
  const taken = new Set();
  let area = 0;
  for (const { x, y, width, height } of packBoxes(charts, 1, size, 1)) {
    expect(Math.max(x + width, y + height)).toBeLessThanOrEqual(256);
    for (let at = 0; at < width * height; at++, area++)
      taken.add(x + (at % width) + 256 * (y + Math.floor(at / width)));
  }
  expect(taken.size).toBe(area);
});

test("a ball's seams are matched, and a box's edges are not", () => {
  const stepsAfter = (geometry) => {
    const surface = unwrapped([geometry]);
    const { uvs, adjacency } = surface;
    const owners = ownersOf(surface, chartsOf(adjacency, uvs).labels);
    const pixels = new Float32Array(4 * owners.length).map((_, at) => 1 + ((owners[at >> 2] + 1) % 7) / 10);
    const [texels, weights] = [new Int32Array(4), new Float32Array(4)];
    const middleOf = (edge) => {
      const end = edge - (edge % 3) + ((edge + 1) % 3);
      writeTaps(
        (uvs[2 * edge] + uvs[2 * end]) / 2,
        (uvs[2 * edge + 1] + uvs[2 * end + 1]) / 2,
        size,
        texels,
        weights,
        0,
      );
      return weights.reduce((sum, weight, tap) => sum + weight * pixels[4 * texels[tap]], 0);
    };
    const steps = () =>
      adjacency.rings.reduce(
        (sum, twin, edge) => sum + Math.abs(middleOf(edge) - middleOf(twin)) * Number(adjacency.rings[twin] === edge),
        0,
      );
    const before = steps();
    matchSeams(pixels, surface, false);
    return steps() / before;
  };
  expect(stepsAfter(sphere(16))).toBeLessThan(0.1);
  expect(stepsAfter(box([1, 1, 1]))).toBe(1);
});
