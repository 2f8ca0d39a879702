import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readRadianceMap } from '../../src/formats/environment.ts';
import { encodeExr } from '../../src/formats/images/exr.ts';
import { folderWith, Gltf, image, QUAD } from '../support/gltf.ts';

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** A sound header, and the start of the rows. */
function hugePng(side) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([word(side), word(side), Buffer.of(8, 2, 0, 0, 0)])),
    chunk('IDAT', deflateSync(Buffer.alloc(3 * side + 1))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function made(change) {
  const gltf = new Gltf();
  change(gltf);
  return gltf;
}

const zeros = (gltf, count) => gltf.add('accessors', { componentType: 5126, type: 'VEC3', count });
const textured = (bytes) =>
  made((gltf) => gltf.wear({ pbrMetallicRoughness: { baseColorTexture: { index: gltf.texture(bytes) } } }));
const quad = made((gltf) => gltf.wear({}));

describe('the command refuses in little memory, with exit 2', () => {
  const cycle = made((gltf) => Object.assign(gltf.json, { nodes: [{ children: [1] }, { children: [0] }] }));
  const vertices = made((gltf) => gltf.node({ mesh: gltf.mesh({ POSITION: zeros(gltf, 4e9) }) }));
  const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
  const tellMemory = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

  test.each([
    ['4 billion vertices', vertices, [], /4,000,000,000 vertices is past the limit on triangles.*--limit-triangles/],
    [
      'a huge PNG',
      textured(hugePng(100_000)),
      ['--allow-missing'],
      /100000x100000.*texture size.*--limit-texture-pixels/,
    ],
    ['a node cycle', cycle, [], /cycle/],
    ['a huge picture', quad, ['--size', '1000000x1000000'], /picture size.*--limit-picture-pixels/],
    ['what is past a flag', quad, ['--limit-triangles', '1e0'], /limit on triangles, which is 1 /],
  ])('%s', async (_, gltf, flags, message) => {
    const model = gltf.save();
    const args = ['--import', tellMemory, cli, 'render', model, '-o', `${model}.png`, '--size', '4', ...flags];
    const { status, stdout, stderr } = await new Promise((resolve) => {
      execFile(process.execPath, args, (error, stdout, stderr) => resolve({ status: error?.code, stdout, stderr }));
    });
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(Number.parseInt(stdout, 10) / 1024).toBeLessThan(500);
  });
});

describe('each limit lets its own count through, and no more', async () => {
  const png = await image(16, 8, new Array(16 * 8).fill(9))
    .png()
    .toBuffer();
  const instanced = made((gltf) => {
    const extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: zeros(gltf, 6) } } };
    gltf.json.extensionsUsed = Object.keys(extensions);
    gltf.node({ mesh: gltf.mesh(), extensions });
    gltf.node({ mesh: 0 });
  });
  const chain = made((gltf) => gltf.node({ children: [gltf.add('nodes', { children: [gltf.add('nodes', {})] })] }));
  const morphed = made((gltf) => {
    const mesh = gltf.mesh(QUAD, { targets: [{ POSITION: zeros(gltf, 4) }] });
    for (const weight of [0.1, 0.2, 0.3]) gltf.node({ mesh, weights: [weight] });
  });

  test.each([
    ['triangles', 2, quad, '--limit-triangles'],
    ['triangles', 6, morphed, '--limit-triangles'],
    ['instances', 7, instanced, '--limit-instances'],
    ['nodeDepth', 3, chain, '--limit-node-depth'],
    ['texturePixels', 128, textured(png), '--limit-texture-pixels'],
    ['decompressedBytes', 4 * (12 + 12 + 8 + 6), quad, '--limit-decompressed-bytes'],
    ['decompressedBytes', 4 * 128, textured(png), '--limit-decompressed-bytes'],
  ])('%s of %i', async (limit, count, gltf, flag) => {
    await gltf.read({ limits: { [limit]: count } });
    await expect(gltf.read({ limits: { [limit]: count - 1 } })).rejects.toThrow(flag);
  });
});

test('an environment map is judged by its header', async () => {
  const channels = ['R', 'G', 'B'].map((name) => ({ name, samples: new Float32Array(6), offset: 0, stride: 1 }));
  const folder = folderWith({
    'huge.hdr': '#?RADIANCE\n\n-Y 100000 +X 200000\n',
    'small.exr': Buffer.concat(await encodeExr(3, 2, channels)),
  });
  await expect(readRadianceMap(join(folder, 'huge.hdr'))).rejects.toThrow(/200000x100000.*--limit-texture-pixels/);
  const small = (texturePixels) => readRadianceMap(join(folder, 'small.exr'), undefined, { texturePixels });
  await expect(small(5)).rejects.toThrow(/3x2.*--limit-texture-pixels/);
  expect((await small(6)).width).toBe(3);
});
