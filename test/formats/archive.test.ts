import { expect, test } from 'vitest';
import { DAE, OLD_FBX, PNG, zipOf } from '../support/authored-files.ts';
import { fbxText } from '../support/fbx.ts';
import { cornersOf, readFiles } from '../support/scene-files.ts';

const OBJ = 'v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n';
const read = (bytes, options = {}) => readFiles({ 'a.zip': bytes }, options);

/** With a 32-bit field of its first entry in the directory changed. */
function patched(zip, offset, value) {
  const copy = Buffer.from(zip);
  copy.writeUInt32LE(value, copy.indexOf('PK\x01\x02') + offset);
  return copy;
}

test.each([
  [
    'a.zip',
    { 'source/m.fbx': fbxText(OLD_FBX), 'textures/SKIN.png': PNG, '__MACOSX/source/._m.fbx': 'x', 'm.obj': OBJ },
  ],
  ['a.zip', { 'm.fbx': fbxText(OLD_FBX), 'some/deep/folder/skin.jpeg': PNG }],
  ['a.zip', { 'source/m.zip': zipOf({ 'm.dae': DAE, 'skin.png': PNG }) }],
  ['a.kmz', { 'doc.kml': '<kml/>', 'models/m.dae': DAE, 'images/skin.png': PNG }],
])('%s (%#) gives its model with the texture', async (name, files) => {
  const { materials, warnings } = await readFiles({ [name]: zipOf(files) });
  expect([materials[0].textures.baseColor?.image.width, warnings]).toEqual([2, []]);
});

test('up is applied once', async () => {
  expect(cornersOf((await read(zipOf({ 'm.obj': OBJ }), { up: 'z' })).scene)[2]).toEqual([0, 1, 0]);
});

test('several models are variants', async () => {
  const { model, warnings } = await read(zipOf({ 'extra/big.obj': OBJ + OBJ, 'b.obj': OBJ + OBJ, 'a.obj': OBJ }));
  expect(model.variants).toEqual(['a.obj', 'b.obj', 'extra/big.obj']);
  expect(warnings.join()).toContain('The default is "a.obj"');
  expect((await model.asset.readVariant('b.obj')).file).toBe('a.zip/b.obj');
});

test('a model reads nothing outside its archive', async () => {
  const zip = zipOf({ 'm.dae': DAE.replace(/file:[^<]*/, '../skin.png') });
  await expect(
    readFiles({ 'in/a.zip': zip, 'skin.png': PNG, 'in/skin.png': PNG }, { allowOutside: true }),
  ).rejects.toThrow('it is not in the archive');
});

const SOUND = zipOf({ 'm.obj': OBJ.repeat(50) });
test.each([
  ['is cut short', SOUND.subarray(0, -9)],
  ['not a zip archive', OBJ],
  ['no model that splitray reads, only "m.blend"', zipOf({ 'm.blend': '' })],
  ['a path outside itself, "../m.obj"', zipOf({ '../m.obj': OBJ })],
  ['a path outside itself, "/m.obj"', zipOf({ '/m.obj': OBJ })],
  ['does not match its size and checksum', patched(SOUND, 16, 1)],
  ['does not match its size and checksum', patched(zipOf({ 'm.obj': OBJ }, 0), 16, 1)],
  ['does not match its size and checksum', patched(SOUND, 24, 10)],
  ['past the limit of 200 times its size', patched(SOUND, 24, 2e9)],
  ['it is encrypted', patched(SOUND, 8, 0x80001)],
  ['method 14', patched(SOUND, 8, 14 << 16)],
  ['nested too deeply', [1, 2, 3].reduce((inner) => zipOf({ 'a.zip': inner }), SOUND)],
])('refuses: %s', async (cause, bytes) => {
  await expect(read(bytes)).rejects.toThrow(new RegExp(`^a.zip.*${cause}`));
});

test('the limit on decompressed size holds', async () => {
  await expect(read(SOUND, { limits: { decompressedBytes: 999 } })).rejects.toThrow('a.zip: m.obj: a count of');
});
