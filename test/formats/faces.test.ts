import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { findDoubled } from '../../src/scene/faces/doubled.ts';
import { hullOf } from '../../src/stage/hull.ts';
import { close, objText, readFiles, WEDGE } from '../support/scene-files.ts';

const POINTS = 'v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 3 0\nv -0 2 0\nv 0 0 1\n';

describe('faces that are doubled back to back', () => {
  /** How many triangles are met only from the front, and how many from both sides. */
  async function sidesOf(text, mtl = '') {
    const { primitives } = await readFiles({ 'a.obj': `mtllib a.mtl\n${text}`, 'a.mtl': mtl });
    const count = (some) => some.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    return [true, undefined].map((flag) => count(primitives.filter(({ frontOnly }) => frontOnly === flag)));
  }

  test.each([
    ['triangles', 'f 1 2 3\nf 1 2 6\nf 2 1 3', [2, 1]],
    ['quads that are cut along different diagonals', 'f 1 2 3 5\nf 5 3 2 1', [4, 0]],
    ['pentagons', 'f 1 2 3 4 5\nf 3 2 1 5 4', [6, 0]],
    [
      'faces in two groups, with vertices of their own',
      `g a\nf 1 2 5\ng b\n${POINTS.replace('-', '')}f 11 8 7`,
      [2, 0],
    ],
    ['no faces that run the same way', 'f 1 2 3\nf 2 3 1', [0, 2]],
  ])('are found in %s', async (_, faces, expected) => {
    expect(await sidesOf(POINTS + faces)).toEqual(expected);
  });

  test('are not those of a tetrahedron, nor where two solids touch', async () => {
    expect(await sidesOf(objText(WEDGE))).toEqual([0, 4]);
    expect(await sidesOf(`${POINTS}f 1 2 3\nf 3 2 1`, 'newmtl glass\nillum 7')).toEqual([0, 2]);
  });

  test('are found one among many, and keep their identity from pose to pose', async () => {
    const points = Array.from({ length: 3000 }, (_, at) => [at >> 1, at & 1, Math.sin(at)]);
    const faces = [...points.slice(2).map((_, at) => [at, at + 1, at + 2]), [702, 701, 700]];
    const { model, scene, primitives } = await readFiles({ 'a.obj': objText({ points, faces }) });
    expect(primitives.map(({ indices }) => indices.length / 3)).toEqual([2997, 2]);
    expect(model.pose().instances[0].mesh).toBe(scene.instances[0].mesh);
  });

  test('are found in a large mesh if they are many, or have their twins in a small one', () => {
    const count = 2 ** 17;
    const positions = Float32Array.from({ length: 3 * count + 6 }, (_, at) => Math.sin(at));
    const indices = Uint32Array.from({ length: 3 * count }, (_, at) => Math.floor(at / 3) + (at % 3));
    const countsWith = (...others) =>
      findDoubled(others.map((other) => ({ positions, indices: other }))).map((marks) => marks?.filter(Boolean).length);
    expect(countsWith(indices)).toEqual([undefined]);
    expect(countsWith(indices, Uint32Array.of(9, 8, 7))).toEqual([1, 1]);
    expect(countsWith(indices, indices.toReversed())).toEqual([count, count]);
  });

  test('glow only in front', async () => {
    const { materials } = await readFiles({
      'a.obj': `mtllib a.mtl\n${POINTS}f 1 2 3\nf 3 2 1\nf 1 2 6`,
      'a.mtl': 'newmtl m\nKe 1',
    });
    expect(materials.map(({ emitsFromFrontOnly }) => emitsFromFrontOnly)).toEqual([undefined, true]);
  });

  test('are smoothed each on its own side', async () => {
    const roof = 'v 0 0 0\nv 0 0 1\nv 2 -1 0\nv -2 -1 0\ns 1\nf 1 2 3\nf 2 1 4\nf 1 3 2\nf 4 1 2';
    const [{ normals, indices }] = (await readFiles({ 'a.obj': roof })).primitives;
    expect([0, 6].map((corner) => normals[3 * indices[corner] + 1])).toEqual(close([1, -1]));
  });
});

describe('framing', () => {
  const FLOOR = 'v -9 0 9\nv 9 0 9\nv 0 0 -9\nusemtl extra\nf 5 6 7';
  async function widthWith(extra, mtl = '', texel = [0, 0, 0, 0]) {
    const png = await sharp(Buffer.from([0, 0, 0, 0, ...texel]), { raw: { width: 2, height: 1, channels: 4 } })
      .png()
      .toBuffer();
    const { scene } = await readFiles({
      'a.obj': `mtllib a.mtl\n${objText(WEDGE)}${extra}`,
      'a.mtl': `newmtl extra\n${mtl}`,
      'a.png': png,
    });
    const { min, max, points } = hullOf(scene.instances);
    expect(points).toContainEqual(WEDGE.points[1]);
    return max[0] - min[0];
  }
  const BLENDED = 'map_Kd a.png\nmap_d a.png';

  test('passes by faces without area, clear meshes and baked shadows', async () => {
    expect(await widthWith('v 9000 0 9000\nv 18000 0 18000\nf 5 5 5\nf 1 5 6')).toBe(1.25);
    expect(await widthWith(FLOOR, 'd 0')).toBe(1.25);
    expect(await widthWith(FLOOR, BLENDED, [0, 0, 0, 128])).toBe(1.25);
  });

  test('takes in a rug, a black cut-out and an upright shade', async () => {
    expect(await widthWith(FLOOR, BLENDED, [200, 0, 0, 128])).toBe(18);
    expect(await widthWith(FLOOR, BLENDED, [0, 0, 0, 255])).toBe(18);
    expect(await widthWith('v -9 0 5\nv 9 0 5\nv 0 9 5\nusemtl extra\nf 5 6 7', BLENDED, [0, 0, 0, 128])).toBe(18);
  });
});
