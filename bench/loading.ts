// npx tsx bench/loading.ts [millions of triangles...]: `splitray info` on one model, as GLB and as binary FBX.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Document, NodeIO } from '@gltf-transform/core';
import { gather } from '../src/scene/vertices.ts';
import { type Entry, fbxBinary, fbxScene, layer } from '../test/support/fbx.ts';

const COMMAND = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;

/** Rolling ground with normals and UVs. The FBX is laid out as Maya writes it: quads, doubles, a normal for each corner. */
async function writeGround(stem: string, triangles: number): Promise<void> {
  const side = Math.round(Math.sqrt(triangles / 2));
  const count = (side + 1) ** 2;
  const [positions, normals, uvs] = [3, 3, 2].map((size) => new Float32Array(size * count));
  for (let vertex = 0; vertex < count; vertex++) {
    const [u, v] = [(vertex % (side + 1)) / side, Math.floor(vertex / (side + 1)) / side];
    const [x, z] = [-0.72 * Math.cos(9 * u) * Math.cos(7 * v), 0.56 * Math.sin(9 * u) * Math.sin(7 * v)];
    const length = Math.hypot(x, 1, z);
    positions.set([u, 0.08 * Math.sin(9 * u) * Math.cos(7 * v), v], 3 * vertex);
    normals.set([x / length, 1 / length, z / length], 3 * vertex);
    uvs.set([u, v], 2 * vertex);
  }
  const steps = [0, side + 1, side + 2, 1];
  const quads = new Uint32Array(4 * side * side).map(
    (_, at) => (at >> 2) + Math.floor((at >> 2) / side) + steps[at % 4],
  );
  const halves = [0, 1, 2, 0, 2, 3];
  const indices = new Uint32Array(6 * side * side).map((_, at) => quads[4 * Math.floor(at / 6) + halves[at % 6]]);

  const document = new Document();
  const buffer = document.createBuffer();
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', document.createAccessor('', buffer).setType('VEC3').setArray(positions))
    .setAttribute('NORMAL', document.createAccessor('', buffer).setType('VEC3').setArray(normals))
    .setAttribute('TEXCOORD_0', document.createAccessor('', buffer).setType('VEC2').setArray(uvs))
    .setIndices(document.createAccessor('', buffer).setArray(indices));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  await new NodeIO().write(`${stem}.glb`, document);

  const mesh: Entry[] = [
    ['Vertices', [new Float64Array(positions)]],
    ['PolygonVertexIndex', [new Int32Array(quads).map((point, at) => (at % 4 === 3 ? ~point : point))]],
    layer('Normal', 'ByPolygonVertex', ['Normals', [new Float64Array(gather(normals, 3, quads))]]),
    layer('UV', 'ByPolygonVertex', ['UV', [new Float64Array(uvs)]], ['UVIndex', [new Int32Array(quads)]]),
  ];
  const objects: Entry[] = [
    ['Geometry', [1, 'Geometry::ground', 'Mesh'], mesh],
    ['Model', [2, 'Model::ground', 'Mesh']],
  ];
  writeFileSync(`${stem}.fbx`, fbxBinary(fbxScene(objects, [[1, 2]])));
}

/** The best of a few runs, each a whole process. */
function measure(file: string, runCount: number): { seconds: number; cpuSeconds: number } {
  const runs = Array.from({ length: runCount }, () => {
    const start = performance.now();
    const output = execFileSync(process.execPath, ['--import', REPORT_USAGE, COMMAND, 'info', file], {
      encoding: 'utf8',
    });
    const usage: NodeJS.ResourceUsage = JSON.parse(output.trim().split('\n').at(-1) ?? '');
    return [(performance.now() - start) / 1e3, (usage.userCPUTime + usage.systemCPUTime) / 1e6];
  });
  const [seconds, cpuSeconds] = [0, 1].map((at) => Math.min(...runs.map((run) => run[at])));
  return { seconds, cpuSeconds };
}

const folder = mkdtempSync(join(tmpdir(), 'splitray-bench-'));
try {
  for (const millions of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1, 10]) {
    await writeGround(join(folder, 'ground'), millions * 1e6);
    for (const format of ['glb', 'fbx']) {
      const { seconds, cpuSeconds } = measure(join(folder, `ground.${format}`), millions > 2 ? 1 : 3);
      console.log(`${millions} million, ${format}: ${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU`);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
