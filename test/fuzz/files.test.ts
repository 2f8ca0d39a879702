import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeCheckpoint, encodeCheckpoint } from '../../src/formats/checkpoint.ts';
import { readJob } from '../../src/job/read.ts';
import { Gltf } from '../support/gltf.ts';
import { scratchPaths } from '../support/models.ts';
import { fuzz, renderQuickly } from './harness.ts';
import { materials, nodes, withDraco, withMeshopt } from './models.ts';
import { mutateBytes, mutateJson, pick, several } from './mutate.ts';

const path = scratchPaths();
const SMALL = { width: 8, height: 8, samples: 2, denoise: false };
const LIT = { environment: { color: 'white' } };
const glbOf = ({ json, binary }) =>
  Object.assign(new Gltf(), { json: JSON.parse(JSON.stringify(json)), binary: Buffer.from(binary) });

for (const [name, cases, make] of [
  ['materials', 80, materials],
  ['nodes', 120, nodes],
  ['Draco', 40, withDraco],
  ['meshopt', 40, withMeshopt],
]) {
  const sound = await make();
  const pictureOfSound = async () => {
    await renderQuickly({ scene: glbOf(sound).save(), ...SMALL, ...LIT }, { output: path('sound.pfm') });
    return readFileSync(path('sound.pfm'));
  };
  const before = await pictureOfSound();
  fuzz(`a glTF of ${name}`, cases, (random) => {
    const gltf = glbOf(sound);
    const target = random();
    const mutate = () => (random() < 0.7 ? mutateJson(random, gltf.json) : mutateBytes(random, gltf.binary));
    const inside = target < 0.95 && several(random, mutate);
    const bytes = gltf.glb();
    const change = inside || mutateBytes(random, bytes.subarray(0, pick(random, [24, bytes.length])));
    writeFileSync(path('changed.glb'), bytes);
    const choices = name === 'nodes' ? [{ time: 0.5 }, { gltfCamera: 1 }, { normalize: true, orbit: [0, 0] }] : [{}];
    const job = { scene: path('changed.glb'), ...SMALL, ...LIT, ...pick(random, choices) };
    return { change, run: () => renderQuickly(job, { output: path('model.pfm') }) };
  });
  test(`those leave no trace in the decoders or the device (${name})`, async () => {
    expect((await pictureOfSound()).equals(before)).toBe(true);
  });
}

const POSE = [
  [1, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 1, 5],
  [0, 0, 0, 1],
];
const JOBS = [
  {
    version: 1,
    camera: { position: [1, 2, 4], target: [0, 0, 0], up: [0, 1, 0], fov: 40, apertureRadius: 0.1, focusDistance: 4 },
    environment: { color: [1, 1, 1], intensity: 2, rotation: 30 },
    ...{ seed: 1, maxBounces: 4, filter: 'box', clamp: 5, noiseThreshold: 0.1, time: 0.5, backfaces: 'show' },
  },
  {
    lights: [
      { type: 'area', position: [0, 3, 2], target: [0, 0, 0], size: [1, 2], intensity: 9, color: '#fed' },
      { type: 'sun', direction: [0, -1, -1], angle: 2, intensity: 3 },
    ],
    ...{ orbit: [20, 30], fill: 0.8, turntable: 2, ground: 'shadow', background: 'transparent', exposure: 1 },
  },
  {
    cameras: [
      { name: 'front', pose: POSE, fx: 9, fy: 9, cx: 4, cy: 4 },
      { position: [0, 0, 5], orthoHeight: 3 },
    ],
    ...{ animation: 'bend', frames: '0-1', fps: 2, gltfScene: 0, passes: ['depth', 'normal'], maxTextureSize: 4 },
  },
  { views: 'sphere:2', normalize: true, fog: { density: 0.1, color: [1, 1, 1], anisotropy: 0.3, radius: 3 } },
  { gltfCamera: 1, frames: 2, exposure: 'auto', fileLights: true, variant: 'all', timeLimit: 5 },
];
writeFileSync(path('scene.glb'), nodes().glb());

/** A job may soundly ask for hours of work. */
function shortened(job) {
  for (const name of ['width', 'height', 'samples', 'turntable', 'frames']) if (job[name] > 8) job[name] = 5;
  return { ...SMALL, ...job, denoise: false };
}

fuzz('a job', 150, (random) => {
  const job = structuredClone({ scene: 'scene.glb', ...SMALL, ...pick(random, JOBS) });
  const inside = random() < 0.95 && several(random, () => mutateJson(random, job));
  const bytes = Buffer.from(JSON.stringify(job));
  const change = inside || mutateBytes(random, bytes);
  writeFileSync(path('job.json'), bytes);
  const output = path('{view}-{frame}.exr');
  return { change, run: async () => renderQuickly(shortened(await readJob(path('job.json'))), { output }) };
});

const RESUMED = { scene: path('scene.glb'), ...SMALL, width: 9, turntable: 2, samples: 20, noiseThreshold: 0.05 };
const resume = (samples) =>
  renderQuickly({ ...RESUMED, samples }, { output: path('{view}.png'), checkpoint: path('a.ckpt') });
await resume(17);
const saved = readFileSync(path('a.ckpt'));

// A change that the checksum catches gets no further, so most are signed again.
fuzz('a checkpoint', 40, (random) => {
  const { film, ...header } = decodeCheckpoint(saved, 'a.ckpt');
  const mutate = () => (random() < 0.5 ? mutateJson(random, header) : mutateBytes(random, Buffer.from(film.buffer)));
  const inside = random() < 0.9 && several(random, mutate);
  const bytes = Buffer.concat(encodeCheckpoint({ ...header, film }));
  const change = inside || mutateBytes(random, bytes);
  writeFileSync(path('a.ckpt'), bytes);
  rmSync(path('000.png'), { force: true });
  return { change, run: () => resume(20) };
});
