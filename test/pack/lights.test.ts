import { describe, expect, test } from 'vitest';
import { LIGHT_TREE_DEPTH, TEXEL_EXPONENT_BIAS } from '../../src/kernels/generated/layouts.ts';
import { LightArena } from '../../src/pack/arena.ts';
import { GlowList } from '../../src/pack/lights/clusters.ts';
import { outwardSign, triangleRadiances } from '../../src/pack/lights/emission.ts';
import { packEnvironment } from '../../src/pack/lights/environment.ts';
import { encodeMap } from '../../src/pack/lights/environment-texels.ts';
import { lightConstants, packLights } from '../../src/pack/lights/pack.ts';
import { buildTree } from '../../src/pack/lights/tree.ts';
import { DARK, part, seededRandom } from '../support/lights.ts';

const TETRAHEDRON = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
const FACES = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];

describe('map texels', () => {
  test('keep nine bits over a range of a billion, and drop negative values', () => {
    const random = seededRandom(1);
    const rgb = Float32Array.from(
      { length: 3000 },
      (_, at) => 10 ** (Math.floor(at / 3) * 0.009 - 3) * (0.5 + random() / 2),
    );
    rgb[1] = -5;
    const { texels, unit } = encodeMap({ width: 50, height: 20, rgb });
    for (const [at, value] of rgb.entries()) {
      const texel = texels[Math.floor(at / 3)];
      const decoded = ((texel >> (9 * (at % 3))) & 511) * 2 ** ((texel >>> 27) - TEXEL_EXPONENT_BIAS) * unit;
      expect(Math.abs(decoded - Math.max(value, 0))).toBeLessThanOrEqual(Math.abs(value) / 250);
    }
  });
});

test('a map that is packed again, turned, packs as a fresh one does', () => {
  const map = { width: 8, height: 4, rgb: Float32Array.from({ length: 96 }, seededRandom(2)) };
  const packed = (map, rotationRadians) => {
    const arena = new LightArena();
    packEnvironment(arena, { tint: [1, 1, 1], map, rotationRadians });
    return Buffer.from(arena.finish().slice().buffer);
  };
  for (const radians of [0, 1, 1, 0]) expect(packed(map, radians).equals(packed({ ...map }, radians))).toBe(true);
});

describe('emissive parts', () => {
  /** Two triangles, over the dark left and the bright right of a texture of 8 by 1 texels. */
  function textured(emissiveTexels, texture = {}) {
    const emissive = { image: { width: 8, height: 1 }, uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', ...texture };
    const uvs = [Float32Array.of(0, 0, 0.5, 0, 0, 1, 0.5, 0, 1, 0, 1, 1)];
    return {
      ...part(Array(18).fill(0), [0, 1, 2, 3, 4, 5], { emissive: [3, 0, 0], textures: { emissive } }),
      uvs,
      emissiveTexels,
    };
  }
  const bytes = Uint8Array.from({ length: 32 }, (_, at) => (at < 16 ? 0 : 128));
  const grey = expect.closeTo(0.216, 3);

  test.each([
    ['8 bits', bytes, {}, [0, grey]],
    ['16 bits', Uint16Array.from(bytes, (byte) => 257 * byte), {}, [0, grey]],
    ['a shift that repeats', bytes, { uvTransform: [1, 0, -0.5, 0, 1, 0] }, [grey, 0]],
    ['a shift that mirrors', bytes, { uvTransform: [1, 0, -1, 0, 1, 0], wrapU: 'mirror' }, [grey, 0]],
    ['a shift that clamps', bytes, { uvTransform: [1, 0, 3, 0, 1, 0], wrapU: 'clamp' }, [grey, grey]],
    ['a missing UV set', bytes, { uvSet: 1 }, [0, 0]],
  ])('are weighed by their texture, with %s', (_, texels, texture, expected) => {
    expect([...triangleRadiances(textured(texels, texture))]).toEqual(expected);
  });

  test('count as shells only if closed, opaque and small', () => {
    const unwelded = part(
      FACES.flatMap((vertex) => TETRAHEDRON.slice(3 * vertex, 3 * vertex + 3)),
      FACES.keys(),
    );
    expect(outwardSign(unwelded, 10)).toBe(1);
    expect(outwardSign(part(TETRAHEDRON, FACES.toReversed()), 10)).toBe(-1);
    expect(outwardSign(part(TETRAHEDRON, FACES.slice(3)), 10)).toBe(0);
    expect(outwardSign(part(TETRAHEDRON, [1, 2, 3, 3, 2, 1]), 10)).toBe(0);
    expect(outwardSign(part(TETRAHEDRON, FACES, { alphaMode: 'mask' }), 10)).toBe(0);
    expect(outwardSign(part(TETRAHEDRON, FACES), 0.5)).toBe(0);
  });
});

describe('the light tree', () => {
  test.each([
    ['in one place', () => 1, () => 1],
    ['ever further and brighter', (index) => 1.08 ** index, (index) => 1.1 ** (index - 500)],
  ])('gives 1,000 lights %s a trail each', (_, place, power) => {
    const glows = new GlowList(1000);
    for (let index = 0; index < 1000; index++) {
      const centre = [place(index), 0, 0];
      glows.add(
        { min: centre, max: centre, centre, power: power(index), axis: [0, 0, 0], oneSided: 1, coneRadians: Math.PI },
        0,
      );
    }
    const { trails } = buildTree(new LightArena(), glows);
    expect(new Set(trails).size).toBe(1000);
    expect(Math.max(...trails)).toBeLessThan(4 ** LIGHT_TREE_DEPTH);
  });

  test('holds a mesh once, however many instances it has', () => {
    const random = seededRandom(2);
    const parts = [part(Array.from({ length: 9000 }, random), Array(3000).keys())];
    const words = (count) => {
      const worldFromObject = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
      const emitters = Array.from({ length: count }, (_, index) => ({
        instance: index + 1,
        parts,
        worldFromObject: worldFromObject(index),
      }));
      return packLights({ environment: DARK, lamps: [], emitters, bounds: { min: [0, 0, 0], max: [count, 1, 1] } })
        .words.length;
    };
    expect(words(100)).toBeLessThan(1.25 * words(1));
  });
});

test('emitters no brighter than the map are left to scattered rays', () => {
  const map = { width: 1, height: 1, rgb: Float32Array.of(2, 2, 2) };
  const constants = (tint, emissive) =>
    lightConstants({ ...DARK, tint, map }, [], [part([], [], { emissive }).material]);
  expect(constants([1, 1, 1], [2, 2, 2])).toMatchObject({ HAS_EMITTERS: true, SAMPLES_EMITTERS: false });
  expect(constants([1, 1, 1], [0, 8, 0]).SAMPLES_EMITTERS).toBe(true);
  expect(constants([0, 0, 0], [0.01, 0, 0]).SAMPLES_EMITTERS).toBe(true);
});

test('the typical radiance follows the light, and is 1 without any', () => {
  const typical = (environment, lamps = []) =>
    packLights({ environment, lamps, emitters: [], bounds: { min: [0, 0, 0], max: [0, 0, 0] } }).typicalRadiance;
  const lamp = { type: 'point', color: [1, 1, 1], intensityCandela: 1e-6, positionWorld: [0, 1, 0] };
  expect(typical(DARK)).toBe(1);
  expect(typical(DARK, [{ ...lamp, positionWorld: [0, 0, 0] }])).toBe(1);
  expect(Math.log10(typical(DARK, [lamp]))).toBeCloseTo(-7, 0);
  expect(Math.log10(typical({ ...DARK, tint: [4e4, 4e4, 4e4] }))).toBeCloseTo(4, 0);
});
