import { ImprovedNoise } from 'three/examples/jsm/math/ImprovedNoise.js';
import { expect, test } from 'vitest';
import { readAsset } from '../../src/formats/registry.ts';
import { PERLIN_PERMUTATION } from '../../src/scene/graph/noise.ts';
import { filesOf, onHost } from './support.ts';

const TRIANGLE = 'Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0]';
const PLY =
  'ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n';

async function materialOf(text) {
  const asset = await readAsset(filesOf({ 'a.pbrt': `WorldBegin\n${text}`, 'a.ply': PLY }), {
    warn: expect.unreachable,
  });
  return asset.materials.at(-1);
}

/** At a point, whose UVs are (0.25, 0.625) and whose normal is +Z. */
async function colorOf(texture, point = [0.5, 0.25, 2], before = '') {
  const { baseColor, graph } = await materialOf(
    `${before} Texture "t" "spectrum" ${texture} Material "diffuse" "texture reflectance" "t" ${TRIANGLE}`,
  );
  return (await onHost(graph.baseColor, { positions: Float32Array.from(point) }))
    .slice(0, 3)
    .map((value, at) => value * baseColor[at]);
}

const near = (...values) => [0, 1, 2].map((at) => expect.closeTo(values[at] ?? values[0], 4));
const RAMP = '"bilerp" "rgb v00" [0 0 0] "rgb v10" [1 0 0] "rgb v01" [0 1 0] "rgb v11" [1 1 0]';

test.each([
  ['"float uscale" 2 "float vdelta" 0.125', [0, 0, 0], [0.5, 0.75, 0]],
  ['"string mapping" "spherical"', [0, 1, 1], [0.25, 0.25, 0]],
  ['"string mapping" "cylindrical"', [0, 1, 0.5], [0.75, 0.5, 0]],
  ['"string mapping" "planar" "vector3 v1" [0 0 0.5] "float vdelta" 0.5', [0, 0.25, 1], [0.5, 0.75, 0]],
])('the mapping %s', async (mapping, point, expected) => {
  expect(await colorOf(`${RAMP} ${mapping}`, point)).toEqual(near(...expected));
});

test('solid textures lie in the space of their definition', async () => {
  const checks = '"checkerboard" "integer dimension" 3';
  expect(await colorOf(checks, [0.5, 0.5, 0.5])).toEqual(near(1));
  expect(await colorOf(checks, [0.5, 0.5, 0.5], 'Translate 1 0 0')).toEqual(near(0));
  expect(await colorOf('"directionmix" "vector3 dir" [0 3 4] "rgb tex1" [1 0 0] "rgb tex2" [0 1 0]')).toEqual(
    near(0.8, 0.2, 0),
  );
});

test("the noises are made of Perlin's", async () => {
  const { noise } = new ImprovedNoise();
  // pbrt's gradients 13 and 14 differ from Perlin's, so the point lies in cells that have neither.
  const permute = (...cell) => cell.reduce((hash, index) => PERLIN_PERMUTATION[(hash + Math.floor(index)) & 255], 0);
  const isAlike = ([x, y, z]) =>
    [...Array(8).keys()].every((c) => ![13, 14].includes(permute(x + (c & 1), y + ((c >> 1) & 1), z + (c >> 2)) & 15));
  const points = Array.from({ length: 99 }, (_, x) => [x + 0.3, 0.45, 1.2]);
  const point = points.find((at) => isAlike(at) && isAlike(at.map((value) => value * 1.99)));
  const [first, second] = [1, 1.99].map((scale) => noise(...point.map((value) => value * scale)));
  expect(await colorOf('"fbm" "integer octaves" 2 "float roughness" 0.7', point)).toEqual(near(first + 0.7 * second));
  expect(await colorOf('"wrinkled" "integer octaves" 2', point)).toEqual(
    near(Math.abs(first) + 0.5 * Math.abs(second) + 0.05),
  );
  expect(await colorOf('"windy"', [0, 0, 0])).toEqual(near(0));
  // Without variation, marble follows y. At 0 it is at the start of its fourth curve.
  expect(await colorOf('"marble" "float variation" 0', [0, 1e-6, 0])).toEqual(near(0.75));
  expect(await colorOf('"marble" "float variation" 0', [0, Math.PI / 2, 0])).toEqual(near(0.87, 0.87, 0.9));
  const centres = await Promise.all(
    [...Array(12).keys()].map((s) => colorOf('"dots" "string mapping" "planar"', [s, 0, 0])),
  );
  expect(new Set(centres.map(([red]) => red))).toEqual(new Set([0, 1]));
  expect(await colorOf('"dots" "string mapping" "planar"', [0.49, 0.49, 0])).toEqual(near(0));
});

test('checks of two colours are a plain texture', async () => {
  const material = await materialOf(
    `Texture "t" "spectrum" "checkerboard" "rgb tex1" [1 0 0] Material "diffuse" "texture reflectance" "t" ${TRIANGLE}`,
  );
  expect(material.graph).toBeUndefined();
  expect([...(await material.textures.baseColor.image.decode())].slice(0, 8)).toEqual([
    65535, 0, 0, 65535, 0, 0, 0, 65535,
  ]);
});

test("a material's displacement is a bump, and a PLY mesh's moves it", async () => {
  const height = 'Texture "h" "float" "bilerp" "float v00" 0 "float v10" 0.75 "float v01" 0 "float v11" 0.75';
  const bumped = await materialOf(`${height} Material "diffuse" "texture displacement" "h" ${TRIANGLE}`);
  expect((await onHost(bumped.graph.normal)).slice(0, 3)).toEqual(
    [-0.6, 0, 0.8].map((value) => expect.closeTo(value, 2)),
  );
  const moved = await materialOf(
    `${height} Shape "plymesh" "string filename" "a.ply" "texture displacement" "h" "float edgelength" 0.1`,
  );
  expect((await onHost(moved.graph.displacement)).slice(0, 3)).toEqual(near(0, 0, 0.1875));
});
