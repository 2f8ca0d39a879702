// Bakes on one session, so that its kernels are compiled once.
import { readFileSync } from 'node:fs';
import { validateBytes } from 'gltf-validator';
import { afterAll, beforeAll, expect } from 'vitest';
import { openContainer } from '../../src/formats/gltf/container.ts';
import { checkJob } from '../../src/job/check.ts';
import { runJob } from '../../src/session/run.ts';
import { Session } from '../../src/session/session.ts';
import { box } from '../support/gltf.ts';
import { readPfm, scratchPaths } from '../support/models.ts';
import { LEVEL, Model, matte, square } from '../support/render.ts';

export const SKY = { environment: { color: [1, 1, 1] } };
export const GREY = matte([0.5, 0.5, 0.5, 1]);

export function ovenOn(device) {
  const path = scratchPaths();
  let session;
  let count = 0;
  beforeAll(() => {
    session = new Session(Promise.resolve(device()));
  });
  afterAll(() => session?.dispose());
  const run = async (model, fields, ending, options = {}) => {
    const output = path(`${count++}.${ending}`);
    const job = checkJob({ scene: model.save?.() ?? model, width: 16, samples: 16, denoise: false, ...fields });
    return { output, ...(await runJob(session, job, { output, threads: 1, ...options })) };
  };
  return {
    path,
    run,
    map: async (model, fields, options?) => readPfm((await run(model, fields, 'pfm', options)).output),
    /** The .glb must be valid. */
    async model(model, fields) {
      const result = await run(model, { width: 32, samples: 2, ...SKY, ...fields }, 'glb');
      const bytes = new Uint8Array(readFileSync(result.output));
      const { issues } = await validateBytes(bytes);
      expect(issues.messages.filter(({ severity }) => severity === 0)).toEqual([]);
      return { ...result, ...openContainer(bytes, result.output) };
    },
  };
}

/** From -1 to 1 in x and z, with u along x and v along z. */
export const floor = (material = GREY) => new Model().put(square(), material, { name: 'floor', rotation: LEVEL });

export function lamp(model, translation, intensity) {
  model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity }] } };
  model.node({ translation, extensions: { KHR_lights_punctual: { light: 0 } } });
  return model;
}

/** Closed, from -2 to 2 and 2.4 high, with a lamp in it. */
export function room() {
  const model = new Model().put(box([4, 2.4, 4], 'inward'), matte([0.7, 0.65, 0.6, 1]), { translation: [0, 1.2, 0] });
  return lamp(model, [0.6, 1.7, 0.9], 1.2);
}

export const greens = ({ rgb }) => [...rgb].filter((_, at) => at % 3 === 1);
