// How long one mesh takes to load as a crate that OpenUSD wrote, and as a GLB.
//   npx tsx tools/usd/load-time.ts [--python PYTHON] [MILLIONS_OF_TRIANGLES...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Document, NodeIO } from '@gltf-transform/core';
import { readAssetFile } from '../../src/formats/disk.ts';
import { Model } from '../../src/scene/pose/model.ts';
import { gather } from '../../src/scene/vertices.ts';

const RUNS = 3;

function hills(triangles: number) {
  const side = Math.round(Math.sqrt(triangles / 2)) + 1;
  const [points, normals, st] = [3, 3, 2].map((size) => new Float32Array(size * side * side));
  const indices = new Uint32Array(6 * (side - 1) ** 2);
  for (let at = 0, to = 0; at < side * side; at++) {
    const [u, v] = [(at % side) / side, Math.floor(at / side) / side];
    const slope = Math.atan(0.9 * Math.cos(9 * u));
    points.set([u, 0.1 * Math.sin(9 * u), v], 3 * at);
    normals.set([-Math.sin(slope), Math.cos(slope), 0], 3 * at);
    st.set([u, v], 2 * at);
    if ((at + 1) % side === 0 || at + side >= side * side) continue;
    indices.set([at, at + side, at + 1, at + 1, at + side, at + side + 1], 6 * to++);
  }
  return { points, normals, st, indices };
}

async function writeGlb(file: string, { points, normals, st, indices }: ReturnType<typeof hills>): Promise<void> {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = () => document.createAccessor('', buffer);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor().setType('VEC3').setArray(points))
    .setAttribute('NORMAL', accessor().setType('VEC3').setArray(normals))
    .setAttribute('TEXCOORD_0', accessor().setType('VEC2').setArray(st))
    .setIndices(accessor().setArray(indices));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  await new NodeIO().write(file, document);
}

/** From the file to a posed scene: the least processor time of a few runs, in milliseconds. */
async function loadTime(file: string): Promise<number> {
  let least = Infinity;
  for (let run = 0; run < RUNS; run++) {
    const start = process.cpuUsage();
    new Model(await readAssetFile(file, { warn: console.warn }), console.warn).pose({ outlines: false });
    const { user, system } = process.cpuUsage(start);
    least = Math.min(least, (user + system) / 1000);
  }
  return Math.round(least);
}

const { values, positionals } = parseArgs({ options: { python: { type: 'string' } }, allowPositionals: true });
const folder = mkdtempSync(join(tmpdir(), 'splitray-usd-'));
for (const millions of positionals.length > 0 ? positionals.map(Number) : [1, 10]) {
  const mesh = hills(1e6 * millions);
  await writeGlb(join(folder, 'mesh.glb'), mesh);
  const times = [`GLB ${await loadTime(join(folder, 'mesh.glb'))} ms`];
  for (const interpolation of ['vertex', 'faceVarying']) {
    const byCorner =
      interpolation === 'vertex'
        ? {}
        : { normals: gather(mesh.normals, 3, mesh.indices), st: gather(mesh.st, 2, mesh.indices) };
    for (const [name, array] of Object.entries({ ...mesh, ...byCorner })) writeFileSync(join(folder, name), array);
    execFileSync(values.python ?? 'python3', [
      fileURLToPath(new URL('write_mesh.py', import.meta.url)),
      folder,
      interpolation,
    ]);
    times.push(`${interpolation} crate ${await loadTime(join(folder, 'mesh.usdc'))} ms`);
  }
  console.log(`${millions} million triangles: ${times.join(', ')}`);
}
rmSync(folder, { recursive: true });
