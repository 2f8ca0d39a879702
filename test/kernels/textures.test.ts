import { expect, test } from 'vitest';
import { layoutTextures, uploadTextures } from '../../src/pack/textures.ts';
import { createMaterial } from '../../src/scene/material.ts';
import { eachDevice } from '../support/kernels.ts';
import {
  directionAt,
  distance,
  evenInputs,
  flatTexture,
  imageOf,
  probeOf,
  randomInputs,
  textureOf,
} from './materials-probe.ts';

const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
const SRGB_ERROR = 2.1e-4;

const WRAPS = {
  repeat: (i, size) => ((i % size) + size) % size,
  clamp: (i, size) => Math.min(Math.max(i, 0), size - 1),
  mirror: (i, size) => Math.min(WRAPS.repeat(i, 2 * size), WRAPS.repeat(-1 - i, 2 * size)),
};

/** OpenGL's filter over sRGB colour and linear alpha. */
function filtered(texels, { image, wrapU, wrapV, filter }, [u, v]) {
  const taps = (position, size, wrap) => {
    if (filter === 'nearest') return [[WRAPS[wrap](Math.floor(position * size), size), 1]];
    const first = Math.floor(position * size - 0.5);
    const fraction = position * size - 0.5 - first;
    return [0, 1].map((tap) => [WRAPS[wrap](first + tap, size), tap ? fraction : 1 - fraction]);
  };
  return [0, 1, 2, 3].map((channel) => {
    let sum = 0;
    for (const [x, weightX] of taps(u, image.width, wrapU)) {
      for (const [y, weightY] of taps(v, image.height, wrapV)) {
        const value = texels[4 * (y * image.width + x) + channel] / (2 ** image.bitDepth - 1);
        sum += weightX * weightY * (channel < 3 ? linear(value) : value);
      }
    }
    return sum;
  });
}

const withBaseColor = (texture, values = {}) => ({ alphaMode: 'blend', textures: { baseColor: texture }, ...values });
const layoutOf = (images) => layoutTextures(images.map((image) => createMaterial(withBaseColor(textureOf(image)))));

eachDevice('textures', (device) => {
  test.each([
    [1, 1, 8],
    [2, 2, 8],
    [5, 3, 8],
    [3, 4, 16],
  ])('a %d by %d image of %d bits wraps and filters tap by tap', async (width, height, bitDepth) => {
    const Texels = bitDepth === 16 ? Uint16Array : Uint8Array;
    const texels = Texels.from(randomInputs(width * height), (random) => random * 2 ** bitDepth);
    const image = imageOf(width, height, texels);
    const textures = Object.keys(WRAPS).flatMap((wrapU) =>
      Object.keys(WRAPS).flatMap((wrapV) =>
        ['linear', 'nearest'].map((filter) => ({ image, uvSet: 0, wrapU, wrapV, filter })),
      ),
    );
    // One lands on each side of the image in the store.
    const neighbours = [imageOf(8, 8, Array(256).fill(255)), imageOf(1, 1, [255, 0, 0, 255])].map((red) =>
      textureOf(red),
    );
    const random = randomInputs(100, 2);
    const uvs = Array.from({ length: 200 }, (_, i) => [5 * random[2 * i] - 2, 5 * random[2 * i + 1] - 2]);
    const points = textures.flatMap(({ filter }, material) =>
      (filter === 'linear' ? [...uvs, [0, 1], [-1e-9, 2], [-1, 1e6]] : uvs).map((uv) => ({ material, uv })),
    );
    const materials = [...textures, ...neighbours].map((texture) => withBaseColor(texture));
    const errors = (await probeOf(device(), materials).look(points)).map(({ albedo, opacity }, index) =>
      distance([...albedo, opacity], filtered(texels, textures[points[index].material], points[index].uv)),
    );
    expect(Math.max(...errors)).toBeLessThan(SRGB_ERROR);
  });

  test('colour slots decode sRGB, exactly at both ends, and data slots do not', async () => {
    const levels = Array.from({ length: 256 }, (_, level) => level);
    const texels = levels.flatMap((level) => [level, level, level, level]);
    const ramp = textureOf(imageOf(256, 1, texels));
    const material = { emissive: [2, 2, 2], textures: { baseColor: ramp, metallicRoughness: ramp, emissive: ramp } };
    const seen = await probeOf(device(), [material]).look(levels.map((level) => ({ uv: [(level + 0.5) / 256, 0] })));
    for (const [level, { albedo, emission, roughness, metallic }] of seen.entries()) {
      expect(distance([albedo[0], emission[1] / 2], Array(2).fill(linear(level / 255)))).toBeLessThan(SRGB_ERROR);
      expect(distance([roughness, metallic], Array(2).fill(level / 255))).toBeLessThan(1e-6);
    }
    expect([seen[0].albedo[0], seen[255].albedo[0]]).toEqual([0, 1]);
  });

  test('each slot follows its own UV set and transform', async () => {
    const image = imageOf(2, 2, [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255]);
    // u' = 2 v - 0.25 and v' = 1 - u.
    const baseColor = textureOf(image, { uvSet: 1, uvTransform: [0, 2, -0.25, -1, 0, 1] });
    const probe = probeOf(device(), [{ emissive: [1, 1, 1], textures: { baseColor, emissive: textureOf(image) } }]);
    const [{ albedo, emission }] = await probe.look([{ uv: [0.25, 0.75], uv1: [0.75, 0.5] }]);
    expect([albedo, emission]).toEqual([
      [0, 1, 0],
      [0, 0, 1],
    ]);
  });

  test('alpha is factor times vertex colour times texture, read by its mode', async () => {
    const texture = flatTexture(255, 255, 255, 204);
    const materials = [
      { alphaMode: 'opaque' },
      { alphaMode: 'blend' },
      { alphaMode: 'mask' },
      { alphaMode: 'mask', alphaCutoff: 0.25 },
    ].map((values) => withBaseColor(texture, { ...values, alpha: 0.75, baseColor: [1, 0.5, 1] }));
    const points = materials.map((_, material) => ({ material, color: [0.5, 0.5, 1, 0.5] }));
    const seen = await probeOf(device(), materials).look(points);
    expect(seen.map(({ opacity }) => opacity)).toEqual([1, expect.closeTo(0.3, 6), 0, 1]);
    expect(seen[0].albedo).toEqual([0.5, 0.25, 1]);
    const full = withBaseColor(flatTexture(0, 0, 0, 255), { alphaMode: 'mask', alphaCutoff: 1 });
    expect((await probeOf(device(), [full]).look([{ uv: [0.3, 0.9] }]))[0].opacity).toBe(1);
  });

  test('a normal map follows the tangent, its handedness, its scale and the side', async () => {
    const probe = probeOf(device(), [{ normalScale: 0.5, textures: { normal: flatTexture(255, 255, 255, 255) } }]);
    const seen = await probe.look([
      { tangent: [0, 3, 0, 1] },
      { tangent: [0, 3, 0, -1] },
      { tangent: [0, 3, 0, 1], wo: [0, 0, -1] },
      { tangent: [0, 0, 0, 0] },
    ]);
    const scaled = seen.map(({ normal }) => normal.map((x) => x * Math.sqrt(6)));
    expect(distance(scaled.slice(0, 3).flat(), [-1, 1, 2, 1, 1, 2, 1, -1, -2])).toBeLessThan(1e-4);
    expect(distance([Math.hypot(scaled[3][0], scaled[3][1]), scaled[3][2]], [Math.SQRT2, 2])).toBeLessThan(1e-4);
  });

  const [r, g, b, a] = [0.2, 0.4, 0.6, 0.8];
  const color = [r, g, b].map(linear);
  const layered = {
    metallic: 0.2,
    roughness: 0.6,
    transmission: 0.5,
    clearcoat: 1,
    clearcoatRoughness: 1,
    sheenColor: [1, 1, 1],
    sheenRoughness: 1,
    iridescence: 1,
    anisotropy: 1,
    diffuseTransmission: 0.5,
  };
  test.each([
    ['metallicRoughness', { roughness: 0.6 * g, metallic: 0.2 * b }],
    ['specular', { specular: a }],
    ['specularColor', { specularColor: color }],
    ['specularGlossiness', { specularGlossiness: { specular: color, glossiness: 0.5 * a } }],
    ['transmission', { transmission: 0.5 * r }],
    ['clearcoat', { clearcoat: r }],
    ['clearcoatRoughness', { clearcoatRoughness: g }],
    ['sheenColor', { sheenColor: color }],
    ['sheenRoughness', { sheenRoughness: a }],
    ['iridescence', { iridescence: r }],
    ['iridescenceThickness', { iridescenceThicknessNm: [0, 100 + 300 * g] }],
    ['anisotropy', { anisotropy: b, anisotropyRotationRadians: Math.atan2(2 * g - 1, 2 * r - 1) + 1 }],
    ['diffuseTransmission', { diffuseTransmission: 0.5 * a }],
    ['diffuseTransmissionColor', { diffuseTransmissionColor: color }],
  ])('the %s texture acts as its factor does', async (slot, factors) => {
    const base = { ...layered, anisotropyRotationRadians: 1 };
    if (slot === 'specularGlossiness') base.specularGlossiness = { specular: [1, 1, 1], glossiness: 0.5 };
    const textured = { ...base, textures: { [slot]: flatTexture(51, 102, 153, 204) } };
    const points = [0, 1, 2].map((material) => ({ material, wo: directionAt(40) }));
    const directions = Float32Array.of(...directionAt(50, 150), 0, ...directionAt(130, 200), 0);
    const results = await probeOf(device(), [textured, { ...base, ...factors }, base]).evaluate(points, directions);
    const [byTexture, byFactor, plain] = results.map((result) => result.all().flatMap(({ value }) => value));
    expect(distance(byTexture, byFactor)).toBeLessThan(0.01 * distance(byTexture, plain));
  });

  test('the clearcoat has its own normal map', async () => {
    const textures = { clearcoatNormal: flatTexture(255, 128, 255, 255) };
    const probe = probeOf(device(), [{ roughness: 0, clearcoat: 1, clearcoatNormalScale: 0.2, textures }]);
    const [drawn] = await probe.sample([{}], evenInputs(64));
    expect(distance(drawn.at(0).wi, [0, 0, 1])).toBeLessThan(1e-5);
    expect(distance(drawn.at(63).wi, directionAt((2 * Math.atan(0.2) * 180) / Math.PI))).toBeLessThan(2e-3);
  });

  test('300 images of mixed sizes, one wider than a GPU texture, each keep their own texels', async () => {
    const images = Array.from({ length: 300 }, (_, index) => {
      const [width, height] = index === 7 ? [8193, 9] : [1 + ((index * 37) % 90), 1 + ((index * 11) % 70)];
      const texels = new Uint8Array(4 * width * height);
      [texels[3], texels[texels.length - 1]] = [255, 1 + (index % 255)];
      return imageOf(width, height, texels);
    });
    const materials = images.map((image) => withBaseColor(textureOf(image, { wrapU: 'clamp', wrapV: 'clamp' })));
    const seen = await probeOf(device(), materials).look(images.map((_, material) => ({ material, uv: [1, 1] })));
    expect(seen.map(({ opacity }) => Math.round(255 * opacity))).toEqual(images.map((_, index) => 1 + (index % 255)));
  });

  test('a failed upload names its cause and frees the store', async () => {
    const before = device().allocatedBytes;
    const huge = imageOf(2 ** 20, 2 ** 20, []);
    await expect(uploadTextures(device(), layoutOf([huge]))).rejects.toThrow('--max-texture-size');
    const short = { ...imageOf(2, 2, [1, 2, 3, 4]), name: 'bark.png' };
    await expect(uploadTextures(device(), layoutOf([short]))).rejects.toThrow('bark.png');
    expect(device().allocatedBytes).toBe(before);
  });
});

test('an image is stored once, and not at all if nothing reads it', () => {
  const [shared, unread] = [flatTexture(1, 2, 3, 4), flatTexture(5, 6, 7, 8)];
  const textures = { baseColor: shared, normal: { ...shared }, clearcoat: unread, emissive: unread };
  expect(layoutTextures([createMaterial({ textures }), createMaterial({ textures })]).words).toBe(1);
});

test('a gibibyte of images is decoded several at a time, but never all at once', async () => {
  const texels = new Uint8Array(4 * 2048 * 2048);
  const held = { now: 0, most: 0, written: 0 };
  const decode = async () => {
    held.most = Math.max(held.most, ++held.now);
    await new Promise(setImmediate);
    return texels;
  };
  const sink = {
    limits: { texelWords: 2 ** 28 },
    createTexels: () => ({}),
    write: (_store, _byteOffset, bytes) => {
      held.now--;
      held.written += bytes.byteLength;
    },
  };
  await uploadTextures(sink, layoutOf(Array.from({ length: 64 }, () => ({ ...imageOf(2048, 2048, texels), decode }))));
  expect(held).toEqual({ now: 0, most: 16, written: 2 ** 30 });
});
