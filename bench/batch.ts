// npx tsx bench/batch.ts [--device gpu|cpu] [--seconds 12]
// Models per hour through the built command, on models that it makes for itself.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Document, NodeIO } from '@gltf-transform/core';
import sharp from 'sharp';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const SHAPES = 8;
/** More than any case gets through. */
const MODELS = 600;
const LONE_PROCESSES = 3;

interface Case {
  flags: string;
  isSmall?: boolean;
}

const CASES: Record<string, Case[]> = {
  gpu: [
    { flags: '--size 256', isSmall: true },
    { flags: '--size 512 --views sphere:150' },
    { flags: '--size 2000 --turntable 6' },
  ],
  cpu: [
    { flags: '--size 64 --samples 16 --no-denoise', isSmall: true },
    { flags: '--size 64 --samples 16', isSmall: true },
    { flags: '--size 128 --samples 16 --turntable 6' },
  ],
};

/** A fluted, textured pot of 4 `side`² triangles. */
async function writePot(file: string, shape: number, side: number, texels: number): Promise<void> {
  const [columns, rows] = [2 * side, side];
  const [positions, uvs, indices]: number[][] = [[], [], []];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const [around, up] = [(2 * Math.PI * column) / columns, row / rows];
      const radius = 0.3 + 0.1 * Math.sin(5 * up + shape) + 0.01 * Math.sin((6 + shape) * around + 4 * up);
      const [here, above] = [row, row + 1].map((level) => level * (columns + 1) + column);
      positions.push(radius * Math.sin(around), up, radius * Math.cos(around));
      uvs.push(column / columns, up);
      if (row < rows && column < columns) indices.push(here, here + 1, above, above, here + 1, above + 1);
    }
  }
  const glaze = Uint8Array.from({ length: 3 * texels ** 2 }, (_, at) => {
    const [x, y] = [(at / 3) % texels, at / 3 / texels].map((texel) => (40 * texel) / texels);
    return 140 + 100 * Math.sin(x + 2 * Math.sin(y) + shape * (at % 3));
  });
  const image = await sharp(glaze, { raw: { width: texels, height: texels, channels: 3 } })
    .jpeg()
    .toBuffer();

  const document = new Document();
  const buffer = document.createBuffer();
  const material = document
    .createMaterial()
    .setBaseColorTexture(document.createTexture().setImage(image).setMimeType('image/jpeg'))
    .setMetallicFactor(0)
    .setRoughnessFactor(0.2 + shape / 20)
    .setDoubleSided(true);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', document.createAccessor('', buffer).setType('VEC3').setArray(new Float32Array(positions)))
    .setAttribute('TEXCOORD_0', document.createAccessor('', buffer).setType('VEC2').setArray(new Float32Array(uvs)))
    .setIndices(document.createAccessor('', buffer).setArray(new Uint16Array(indices)))
    .setMaterial(material);
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  await new NodeIO().write(file, document);
}

async function writeModels(folder: string, count: number, side: number, texels: number): Promise<string> {
  mkdirSync(folder);
  for (let at = 0; at < count; at++) {
    const file = join(folder, `${at}.glb`);
    if (at < SHAPES) await writePot(file, at, side, texels);
    else copyFileSync(join(folder, `${at % SHAPES}.glb`), file);
  }
  return folder;
}

function finishTimes(report: string): number[] {
  const lines = existsSync(report) ? readFileSync(report, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => {
    const { status, error, finishedAt } = JSON.parse(line);
    if (status !== 'done') throw new Error(error);
    return Date.parse(finishedAt) / 1000;
  });
}

/** Stops a batch after `seconds`, or its second model. The first model pays for the start, so the rate is of the others. */
async function timeBatch(models: string, out: string, flags: string[], seconds: number) {
  const start = Date.now() / 1000;
  const child = spawn(process.execPath, [CLI, 'batch', models, '-o', out, '-q', ...flags], { stdio: 'inherit' });
  const ended = once(child, 'exit');
  const report = join(out, 'report.jsonl');
  try {
    while (child.exitCode === null && (Date.now() / 1000 < start + seconds || finishTimes(report).length < 2)) {
      await sleep(200);
    }
  } finally {
    child.kill('SIGINT');
    await ended;
  }
  const times = finishTimes(report);
  if (times.length < 2) throw new Error('the batch did not run');
  const [first, last] = [Math.min(...times), Math.max(...times)];
  return { models: times.length, firstSeconds: first - start, secondsEach: (last - first) / (times.length - 1) };
}

function timeAlone(models: string, out: string, flags: string[]): number {
  const start = performance.now();
  for (let at = 0; at < LONE_PROCESSES; at++) {
    const args = [CLI, 'render', join(models, `${at}.glb`), '-o', join(out, 'alone.png'), ...flags];
    execFileSync(process.execPath, args, { stdio: 'pipe' });
  }
  return (performance.now() - start) / 1000 / LONE_PROCESSES;
}

const { values } = parseArgs({
  options: { device: { type: 'string', default: 'cpu' }, seconds: { type: 'string', default: '12' } },
});
const folder = mkdtempSync(join(tmpdir(), 'splitray-bench-'));
try {
  const small = await writeModels(join(folder, 'small'), MODELS, 16, 256);
  const large = await writeModels(join(folder, 'large'), MODELS / 10, 112, 1024);
  for (const [index, { flags, isSmall }] of CASES[values.device].entries()) {
    const out = join(folder, `out-${index}`);
    const args = [...flags.split(' '), '--device', values.device];
    const seconds = Number(values.seconds) / (isSmall ? 2 : 1);
    const { models, firstSeconds, secondsEach } = await timeBatch(isSmall ? small : large, out, args, seconds);
    console.log(
      `${isSmall ? '1,024' : '50,176'} triangles, ${flags}: ${Math.round(3600 / secondsEach)} models an hour`,
      `(${secondsEach.toFixed(3)} s each over ${models - 1}, after a first that took ${firstSeconds.toFixed(1)} s)`,
    );
    if (!isSmall) continue;
    const alone = timeAlone(small, out, args);
    console.log(
      `  one process each: ${alone.toFixed(2)} s, so a batch is ${(alone / secondsEach).toFixed(1)} times quicker`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
