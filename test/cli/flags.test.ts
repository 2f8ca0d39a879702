import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { applyFlags, foldSwitchValues, jobOptions } from '../../src/cli/flags.ts';
import { CAMERA_FIELDS, ENVIRONMENT_FIELDS, FOG_FIELDS, JOB_FIELDS } from '../../src/job/schema.ts';

function jobFrom(line, job = {}) {
  const command = new Command().exitOverride();
  for (const option of jobOptions()) command.addOption(option);
  const { scene: _, ...fields } = applyFlags(
    { scene: 'a.glb', ...job },
    command.parse(foldSwitchValues(line.split(' ')), { from: 'user' }).opts(),
  );
  return fields;
}

test('every field has a flag and is in the manual', () => {
  const manual = readFileSync(new URL('../../docs/jobs.md', import.meta.url), 'utf8');
  const flags = jobOptions().map((option) => option.attributeName().toLowerCase());
  for (const [prefix, fields] of Object.entries({
    '': JOB_FIELDS,
    camera: CAMERA_FIELDS,
    environment: ENVIRONMENT_FIELDS,
    fog: FOG_FIELDS,
  })) {
    for (const name of Object.keys(fields)) {
      expect(flags).toContain(`${prefix}${name.toLowerCase()}`);
      expect(manual).toContain(`\`${name}\``);
    }
  }
});

test.each([
  ['--size 67x33 --samples 4', { width: 67, height: 33, samples: 4 }],
  ['--size 8 --height 3', { width: 8, height: 3 }],
  ['--camera-position -1,2.5,1e3 --camera-fov 20', { camera: { position: [-1, 2.5, 1000], fov: 20 } }],
  [
    '--camera-pose 1,0,0,4,0,1,0,5,0,0,1,6,0,0,0,1',
    {
      camera: {
        pose: [
          [1, 0, 0, 4],
          [0, 1, 0, 5],
          [0, 0, 1, 6],
          [0, 0, 0, 1],
        ],
      },
    },
  ],
  ['--camera auto', { camera: 'auto' }],
  ['--camera auto --camera-fov 20', { camera: { fov: 20 }, fill: 0.8 }],
  ['--exposure -1.5 --orbit -30,10', { exposure: -1.5, orbit: [-30, 10] }],
  ['--variant 2024 --gltf-camera 1 --animation Run', { variant: '2024', gltfCamera: 1, animation: 'Run' }],
  ['--environment sky.hdr --environment-rotation 90', { environment: { file: 'sky.hdr', rotation: 90 } }],
  ['--fog auto', { fog: {} }],
  ['--fog 0.1 --fog-color #888 --fog-anisotropy -0.5', { fog: { density: 0.1, color: '#888', anisotropy: -0.5 } }],
  ['--fog {"radius":3} --fog-density 2', { fog: { radius: 3, density: 2 } }],
  ['--no-denoise --normalize --file-lights false', { denoise: false, normalize: true, fileLights: false }],
  ['--denoise=false --frames 3-5', { denoise: false, frames: '3-5' }],
  ['--lights [{"type":"sun"}]', { lights: [{ type: 'sun' }] }],
])('%s', (line, fields) => {
  expect(jobFrom(line)).toEqual(fields);
});

test('flags override a job, and leave its other fields', () => {
  const job = { samples: 9, seed: 3, fileLights: false, camera: { position: [0, 0, 1], fov: 10 } };
  expect(jobFrom('--samples 2 --camera-ortho-height 4', job)).toEqual({
    ...job,
    samples: 2,
    camera: { position: [0, 0, 1], orthoHeight: 4 },
  });
});

test.each([
  ['--samples 1.5', '--samples: expected a whole number'],
  ['--seed=', '--seed: expected a whole number'],
  ['--size 4x', '--size: expected a size such as 1920x1080'],
  ['--camera-target 1,,2', '--camera-target: expected three numbers'],
  ['--orbit 0,0 --camera-position 0,0,1', 'camera.position and orbit exclude each other'],
])('%s is refused', (line, message) => {
  expect(() => jobFrom(line)).toThrow(message);
});
