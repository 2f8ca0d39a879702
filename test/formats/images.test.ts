import { encodeToKTX2 } from 'ktx2-encoder';
import { expect, test, vi } from 'vitest';
import { openTextureImage } from '../../src/formats/texture-image.ts';
import { Gltf, image } from '../support/gltf.ts';

const RGBA = [200, 100, 50, 0, 10, 20, 30, 128];

async function decode(bytes: Uint8Array | Promise<Uint8Array>, maxSize?: number) {
  const opened = await openTextureImage(await bytes, { file: 'model.glb', name: 'map', maxSize });
  return { ...opened, texels: [...(await opened.decode())] };
}

const near = (values: number[], tolerance: number) =>
  values.map((value) => expect.toSatisfy((actual: number) => Math.abs(actual - value) <= tolerance));

test.each([
  ['PNG, with colour under alpha 0', () => image(2, 1, RGBA).png(), RGBA],
  ['RGB PNG', () => image(2, 1, [1, 2, 3, 4, 5, 6]).png(), [1, 2, 3, 255, 4, 5, 6, 255]],
  ['grey PNG', () => image(2, 1, [7, 128]).toColourspace('b-w').png(), [7, 7, 7, 255, 128, 128, 128, 255]],
  [
    'grey PNG with alpha',
    () => image(2, 1, [7, 9, 128, 255]).toColourspace('b-w').png(),
    [7, 7, 7, 9, 128, 128, 128, 255],
  ],
  ['palette PNG', () => image(2, 1, [255, 0, 0, 0, 0, 255]).png({ palette: true }), [255, 0, 0, 255, 0, 0, 255, 255]],
  ['WebP', () => image(2, 1, RGBA).webp({ lossless: true, exact: true }), RGBA],
  [
    'AVIF',
    () => image(2, 1, [9, 99, 199, 9, 99, 199]).avif({ lossless: true }),
    near([9, 99, 199, 255, 9, 99, 199, 255], 2),
  ],
  ['grey JPEG', () => image(2, 1, [90, 90]).toColourspace('b-w').jpeg(), near([90, 90, 90, 255, 90, 90, 90, 255], 1)],
])('%s becomes straight RGBA', async (_, encode, texels) => {
  expect(await decode(encode().toBuffer())).toMatchObject({ width: 2, height: 1, bitDepth: 8, texels });
});

test.each([
  ['rgb16', [257, 30001, 65534], [257, 30001, 65534, 65535]],
  ['rgb16', [257, 30001, 65534, 3], [257, 30001, 65534, 3]],
  ['grey16', [30001], [30001, 30001, 30001, 65535]],
])('16 bits are kept in %s %j', async (space, stored, texels) => {
  const png = image(1, 1, new Uint16Array(stored)).toColourspace(space).png().toBuffer();
  expect(await decode(png)).toMatchObject({ bitDepth: 16, texels });
});

test('a colour profile and an EXIF rotation are ignored, as glTF asks', async () => {
  const tagged = await image(2, 1, [255, 0, 0, 0, 255, 0]).withMetadata({ orientation: 6, icc: 'p3' }).png().toBuffer();
  // sRGB's red and green as they are stored in Display P3.
  expect(await decode(tagged)).toMatchObject({ width: 2, texels: near([234, 51, 35, 255, 117, 251, 76, 255], 2) });
});

test('a size limit averages each channel on its own, and leaves small images alone', async () => {
  const png = await image(4, 2, Array(4).fill(RGBA).flat()).png().toBuffer();
  expect(await decode(png, 2)).toMatchObject({ width: 2, height: 1, texels: [105, 60, 40, 64, 105, 60, 40, 64] });
  expect(await decode(png, 100)).toMatchObject({ width: 4, height: 2 });
});

test.each([
  ['UASTC', true],
  ['ETC1S', false],
])('KTX2 in %s is preferred to its fallback, which is never read', async (_, isUASTC) => {
  const texels = [...Array(32).fill([200, 40, 40, 255]), ...Array(32).fill([40, 40, 200, 128])].flat();
  const imageDecoder = async () => ({ width: 8, height: 8, data: new Uint8Array(texels) });
  const ktx2 = await encodeToKTX2(new Uint8Array(1), { isUASTC, generateMipmap: false, imageDecoder });
  const gltf = new Gltf();
  const extensions = { KHR_texture_basisu: { source: gltf.add('images', { bufferView: gltf.view(ktx2) }) } };
  gltf.wear({ pbrMetallicRoughness: { baseColorTexture: { index: gltf.texture('absent.png', { extensions }) } } });
  const opened = (await gltf.pose()).materials[0].textures.baseColor?.image;
  expect(opened).toMatchObject({ width: 8, height: 8 });
  expect([...((await opened?.decode()) ?? [])]).toEqual(near(texels, 8));
  await expect(decode(ktx2.subarray(0, 100))).rejects.toThrow(/model.glb: map: .*KTX2 .* is damaged/);
});

test('an image that is cut short is refused', async () => {
  const noise = Array.from({ length: 3 * 64 * 64 }, (_, at) => (at * at * 31) % 251);
  for (const encoded of [await image(64, 64, noise).png().toBuffer(), await image(64, 64, noise).jpeg().toBuffer()]) {
    await expect(decode(encoded.subarray(0, encoded.length >> 1))).rejects.toThrow(
      'model.glb: map: the image cannot be decoded',
    );
  }
});

test.each([
  ['missing', 'wood%20grain.png', /\/images\/0: wood grain.png: there is no such file.*--allow-missing/],
  ['foreign', new Uint8Array([1, 2, 3]), /\/images\/0: the image cannot be decoded.*--allow-missing/],
])('a %s texture is an error that names it, unless that is allowed', async (_, source, message) => {
  const gltf = new Gltf();
  gltf.wear({ pbrMetallicRoughness: { baseColorTexture: { index: gltf.texture(source) } } });
  await expect(gltf.read()).rejects.toThrow(message);
  const warn = vi.fn();
  expect((await gltf.read({ allowMissing: true, warn })).pose().materials[0].textures).toEqual({});
  expect(warn.mock.calls).toEqual([[expect.stringContaining('/images/0')]]);
});

test('an occlusion map is not needed', async () => {
  const gltf = new Gltf();
  const scene = await gltf.wear({ occlusionTexture: { index: gltf.texture('absent.png') } }).pose();
  expect(scene.materials[0].textures).toEqual({});
});
