import { expect, test } from 'vitest';
import { previewOf } from '../../src/formats/materialx/preview.ts';
import { Dresser } from '../../src/scene/dress.ts';
import * as g from '../../src/scene/graph/build.ts';
import { displace } from '../../src/scene/graph/displace.ts';
import { withInputs } from '../../src/scene/graph/inputs.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { identity, vectorAt } from '../../src/scene/matrix.ts';
import { perspective, sphere, square } from '../support/render.ts';

const geometryOf = ({ POSITION, NORMAL, TEXCOORD_0, indices }) => ({
  positions: Float32Array.from(POSITION),
  normals: Float32Array.from(NORMAL),
  uvs: [Float32Array.from(TEXCOORD_0)],
  indices: Uint32Array.from(indices),
});
const along = (height) => g.multiply(g.geometry('normal', 'object'), height);
const trianglesOf = (geometries) => geometries.reduce((sum, { indices }) => sum + indices.length / 3, 0);
const moved = (sources, offsets, density, mostTriangles = 1e6) =>
  displace(sources, { offsets, images: new Map(), density, mostTriangles });

/** The edges that no other triangle has the other way round. */
function openEdges(geometries) {
  const counts = new Map();
  for (const { positions, indices } of geometries) {
    for (let corner = 0; corner < indices.length; corner++) {
      const [a, b] = [corner, corner % 3 === 2 ? corner - 2 : corner + 1].map((at) =>
        vectorAt(positions, indices[at]).join(),
      );
      const key = [a, b].sort().join(' ');
      counts.set(key, (counts.get(key) ?? 0) + Number(a < b) - Number(b < a));
    }
  }
  return [...counts.values()].filter(Boolean).length;
}

test('no crack opens at a seam, at a border with a plain material, or where the density changes', () => {
  const ball = geometryOf(sphere(8));
  const halves = [ball.indices.slice(0, 96), ball.indices.slice(96)].map((indices) => ({ ...ball, indices }));
  const [upper, lower] = moved(halves, [along(g.swizzle(g.uv(), 0)), undefined], ([x]) => (x > 0 ? 12 : 2));
  expect(openEdges([upper, lower])).toBe(0);
  expect(trianglesOf([upper])).toBeGreaterThan(5 * trianglesOf([lower]));
});

test('the preview object is closed', () => {
  expect(openEdges([previewOf('', createMaterial()).nodes[0].mesh.primitives[0].geometry])).toBe(0);
});

test('vertices lie on the displaced surface, and have its normals', () => {
  const height = g.multiply(g.sin(g.multiply(g.swizzle(g.geometry('position', 'object'), 0), 3)), 0.2);
  const [{ positions, normals }] = moved([geometryOf(square())], [along(height)], () => 20);
  for (let vertex = 0; vertex < positions.length / 3; vertex++) {
    const [[x, , z], [nx, , nz]] = [vectorAt(positions, vertex), vectorAt(normals, vertex)];
    expect(Math.abs(z - 0.2 * Math.sin(3 * x))).toBeLessThan(1e-5);
    expect(Math.abs(nx / nz + 0.6 * Math.cos(3 * x))).toBeLessThan(0.04);
  }
});

test('the budget holds, whatever is asked for', () => {
  const count = trianglesOf(moved([geometryOf(square())], [along(0.1)], () => 1e6, 5000));
  expect(count).toBeGreaterThan(2000);
  expect(count).toBeLessThanOrEqual(5000);
});

test("dicing follows the picture's size, and an orbit keeps it", async () => {
  const materials = [withInputs(createMaterial(), { displacement: along(0.5) })];
  const mesh = { name: '', primitives: [{ ...geometryOf(square()), material: 0 }] };
  const dresser = new Dresser();
  await dresser.prepare(materials);
  const dressed = dresser.dress({
    file: '',
    materials,
    lamps: [],
    instances: [{ name: '', id: 0, mesh, worldFromObject: identity() }],
  });
  const meshFor = (position, side) =>
    dresser.refine(dressed, () => ({
      cameras: [perspective(position, [0, 0, 0.5], 0.5)],
      size: { width: side, height: side },
    })).instances[0].mesh;
  expect(dressed.instances[0].mesh.primitives[0].positions[2]).toBe(0.5);
  const [small, large] = [16, 64].map((side) => meshFor([0, 0, 6.5], side));
  expect(trianglesOf(large.primitives) / trianglesOf(small.primitives)).toBe(16);
  expect(meshFor([6, 0, 0.5], 64)).toBe(large);
});
