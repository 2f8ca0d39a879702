// Whatever a file holds, it is refused with a message or gives a finite picture.
// SPLITRAY_FUZZ_ROUNDS multiplies the number of cases, and SPLITRAY_FUZZ_SEED picks others.
import { expect, test } from 'vitest';
import { openDevice } from '../../src/devices/open.ts';
import { InputError } from '../../src/platform/errors.ts';
import { runJob } from '../../src/session/run.ts';
import { Session } from '../../src/session/session.ts';
import { afterEachFile } from '../support/clean-up.ts';
import { seeded } from '../support/render.ts';

const ROUNDS = Number(process.env.SPLITRAY_FUZZ_ROUNDS ?? 1);
const SEED = Number(process.env.SPLITRAY_FUZZ_SEED ?? 1);

/** A reader may pass on a crash in place of a cause. */
const isRefusal = (error) => error instanceof InputError && !/^(Type|Range)Error$/.test(error.cause?.name);

/** WebAssembly traps on an address that is out of range, where a GPU would hide it. */
const open = () => new Session(openDevice({ device: 'cpu', threads: 1 }));
let session;

async function close() {
  session?.dispose();
  (await session?.device)?.dispose();
  session = undefined;
}
afterEachFile(close);

/** Renders on a device that stays warm, as a batch does. */
export function renderQuickly(job, options) {
  const onTaken = async ({ stats }, { raster }) => {
    expect(stats.droppedSamples, 'dropped samples').toBe(0);
    expect(raster.samples.every(Number.isFinite), 'the picture is finite').toBe(true);
  };
  session ??= open();
  return runJob(session, job, { threads: 1, ...options }, { onTaken });
}

/** `makeCase(random)` gives what it changed, and the function that uses the result. */
export function fuzz(title, cases, makeCase) {
  test(title, { timeout: 180_000 * ROUNDS }, async () => {
    const faults = [];
    const outcomes = { rendered: 0, refused: 0 };
    for (let index = 0; index < cases * ROUNDS; index++) {
      const { change, run } = makeCase(seeded(SEED * 1_000_003 + index * 7919));
      try {
        await run();
        outcomes.rendered++;
      } catch (error) {
        outcomes.refused++;
        if (isRefusal(error)) continue;
        faults.push(`${change}: ${error.message}`);
        if (error.name === 'DeviceError') await close();
      }
    }
    expect(faults).toEqual([]);
    // Cases that all stopped at the first check, or that changed nothing, would prove little.
    expect(Math.min(outcomes.rendered, outcomes.refused)).toBeGreaterThan(0.05 * cases * ROUNDS);
  });
}
