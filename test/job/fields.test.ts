import { mkdirSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkJob, overrideJob } from '../../src/job/check.ts';
import { linearColor } from '../../src/job/color.ts';
import { readJob } from '../../src/job/read.ts';
import { JOB_FIELDS } from '../../src/job/schema.ts';
import { InputError } from '../../src/platform/errors.ts';
import { scratchPaths } from '../support/models.ts';

const path = scratchPaths();
const scene = 'a.glb';
const POSE = [
  [1, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 1, 5],
  [0, 0, 0, 1],
];

describe('a bad job', () => {
  test.each([
    [{ scene, sampels: 4 }, 'job.json: there is no field "sampels". The nearest is "samples".'],
    [{ scene, bounces: 4 }, 'The nearest is "maxBounces"'],
    [{ scene, max_bounces: 4 }, 'The nearest is "maxBounces"'],
    [{ scen: scene }, 'The nearest is "scene"'],
    [{ scene, camera: { postion: [0, 0, 1] } }, 'camera: there is no field "postion". The nearest is "position"'],
    [{ scene, cameras: [{}, { fob: 3 }] }, 'cameras[1]: there is no field "fob". The nearest is "fov"'],
    [{ scene, allowNetwork: true }, 'there is no field "allowNetwork"'],
    [{}, 'scene: it is missing'],
    [[], 'expected a job'],
    [{ scene, version: 2 }, 'version: expected 1, not 2'],
    [{ scene, samples: 0 }, 'samples: expected a whole number from 1'],
    [{ scene, width: 1.5 }, 'width: expected a whole number'],
    [{ scene, seed: '1' }, 'not "1"'],
    [{ scene, filter: 'tent' }, 'expected "box" or "gaussian", not "tent"'],
    [{ scene, background: 'clear' }, 'expected "environment", "transparent" or a colour'],
    [{ scene, camera: { fov: 180 } }, 'camera.fov: expected degrees'],
    [{ scene, camera: { position: [0, null, 0] } }, 'camera.position[1]: expected a number, not null'],
    [{ scene, camera: { position: [1, 1, 1], target: [1, 1, 1] } }, 'a position and a target that differ'],
    [{ scene, camera: { up: [0, 0, 0] } }, 'camera.up: expected a direction'],
    [{ scene, camera: { pose: POSE.with(0, [-1, 0, 0, 0]) } }, 'camera.pose: expected four rows'],
    [{ scene, camera: { pose: POSE.map((_, row) => POSE.map((cells) => cells[row])) } }, 'the last being 0, 0, 0, 1'],
    [{ scene, camera: { fov: 30, orthoHeight: 2 } }, 'camera.fov and camera.orthoHeight exclude each other'],
    [{ scene, cameras: [{ fov: 30, fx: 2 }] }, 'cameras[0]: camera.fov and camera.fx exclude'],
    [{ scene, camera: { pose: POSE }, turntable: 4 }, 'camera.pose and turntable exclude'],
    [{ scene, environment: { color: [1, 1, 1], file: 'a.hdr' } }, 'exclude each other'],
    [{ scene, lights: [{ type: 'area', position: [0, 1, 0], size: 1 }] }, 'lights[0].intensity: it is missing'],
    [{ scene, views: 'sphere:0' }, '"sphere:N"'],
  ])('%j is refused', (job, message) => {
    expect(() => checkJob(job, 'job.json')).toThrow(message);
  });

  test('gives an InputError of one line, whatever a field holds', () => {
    const job = fc.dictionary(fc.constantFrom(...Object.keys(JOB_FIELDS)), fc.jsonValue({ maxDepth: 3 }), {
      maxKeys: 2,
    });
    const property = fc.property(job, (fields) => {
      try {
        expect(checkJob({ scene, ...fields })).toEqual({ scene, ...fields });
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).not.toMatch(/\n|Invalid input/);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('a job file', () => {
  const text = '{\r\n\t"scene": "../modèle.glb",\r\n\t"environment": {"file": "sky.hdr"}, "cameras": "t.json"\r\n}\r\n';

  test.each(['utf8', 'utf16le'])(
    'with a byte-order mark and CRLF is read as %s, with paths from its folder',
    async (encoding) => {
      mkdirSync(path(encoding));
      writeFileSync(path(encoding, 'job.json'), `\ufeff${text}`, encoding);
      expect(await readJob(path(encoding, 'job.json'))).toEqual({
        scene: path('modèle.glb'),
        environment: { file: path(encoding, 'sky.hdr') },
        cameras: path(encoding, 't.json'),
      });
    },
  );

  test.each([
    ['{\n  "scene": "a.glb",\n}', /broken.json: line 3, column 1: it is not valid JSON/],
    ['', /broken.json: it is not valid JSON/],
    ['glTF\u0002\n\u0000', /^[^\n]*it is not valid JSON[^\n]*$/],
  ])('%j is refused', async (broken, message) => {
    writeFileSync(path('broken.json'), broken);
    await expect(readJob(path('broken.json'))).rejects.toThrow(message);
  });
});

test.each([
  [{ camera: { position: [0, 0, 1], fov: 20 } }, { camera: { fov: 50 } }, { camera: { position: [0, 0, 1], fov: 50 } }],
  [{ camera: { fov: 20 } }, { camera: { orthoHeight: 2 } }, { camera: { orthoHeight: 2 } }],
  [{ camera: { position: [0, 0, 1], fov: 20 } }, { orbit: [1, 2] }, { camera: { fov: 20 }, orbit: [1, 2] }],
  [{ orbit: [1, 2], fill: 0.5 }, { camera: { pose: POSE } }, { camera: { pose: POSE } }],
  [{ gltfCamera: 1 }, { camera: 'auto' }, { camera: 'auto' }],
  [
    { environment: { file: 'a.hdr', intensity: 2 } },
    { environment: { color: '#fff' } },
    { environment: { color: '#fff', intensity: 2 } },
  ],
  [{ environment: { file: 'a.hdr' } }, { rig: 'soft' }, { environment: {}, rig: 'soft' }],
])('%j overridden by %j', (job, changes, expected) => {
  const before = structuredClone(job);
  expect(overrideJob({ scene, ...job }, changes)).toEqual({ scene, ...expected });
  expect(job).toEqual(before);
});

test('colours in hexadecimal are sRGB', () => {
  expect(linearColor('#fff')).toEqual([1, 1, 1]);
  expect(linearColor('#80FF00')).toEqual([expect.closeTo(0.21586, 5), 1, 0]);
});
