import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { checkJob } from '../../src/job/check.ts';
import { laneCount } from '../../src/session/lanes.ts';
import { runJob } from '../../src/session/run.ts';
import { Session } from '../../src/session/session.ts';
import { eachDevice } from '../support/kernels.ts';
import { scratchPaths, writeBox } from '../support/models.ts';

vi.mock('../../src/session/lanes.ts', { spy: true });

const path = scratchPaths();
const scene = await writeBox(path('box.glb'), { color: [0.7, 0.3, 0.1] });

eachDevice('pictures that are taken side by side', (device, kind) => {
  test.runIf(kind === 'gpu')('have the bytes of those taken one at a time', async () => {
    const session = new Session(Promise.resolve(device()));
    const job = checkJob({ scene, width: 24, height: 16, samples: 8, views: 'sphere:5', denoise: true });
    const picturesWith = async (lanes) => {
      laneCount.mockReturnValue(lanes);
      const { pictures } = await runJob(session, job, { output: path(`${lanes}-{view}.pfm`) });
      return pictures.map(({ file }) => readFileSync(file).toString('base64'));
    };
    const alone = await picturesWith(1);
    expect(new Set(alone).size).toBe(5);
    expect(await picturesWith(2)).toEqual(alone);
    session.dispose();
  });
});
