import { openDevice } from '../devices/open.ts';
import { checkJob } from '../job/check.ts';
import { mainModelOf } from '../job/files.ts';
import type { Job } from '../job/job.ts';
import { withPresets } from '../job/read.ts';
import { explained } from '../platform/explain.ts';
import type { Inspection, InspectOptions } from './inspect.ts';
import { checkOptions } from './options.ts';
import type { RenderOptions, RenderResult } from './types.ts';

/**
 * Renders a job's pictures to files. Bad input rejects with an `InputError` before anything is written.
 *
 * @example
 * await render({ scene: 'chair.glb', orbit: [40, 15] }, { output: 'chair.png' });
 */
export function render(job: Job, options: RenderOptions): Promise<RenderResult> {
  return renderJob(job, options, false);
}

/** A process's only job needs fewer threads, and ends them while its last picture is written. */
export async function renderJob(job: Job, options: RenderOptions, isOnly: boolean): Promise<RenderResult> {
  const checked = checkJob(job);
  checkOptions(options);
  options.signal?.throwIfAborted();
  // The device opens while the rest of the code, and then the model, loads.
  const { device: kind = 'auto', threads, requireGpu } = options;
  const device = openDevice({ device: kind, threads, requireGpu });
  device.catch(() => {});
  // A refusal does not wait for a device that is still opening. A driver closes one while the last picture is written.
  const close = (): void => void device.then((opened) => opened.dispose()).catch(() => {});
  try {
    const [{ Session, endThreads, shareThreads }, { runJob }] = await Promise.all([
      import('./session.ts'),
      import('./run.ts'),
    ]);
    if (isOnly) device.then(shareThreads, () => {});
    const session = new Session(device);
    const whole = checkJob(await withPresets(checked));
    const onAllTaken = (): void => {
      close();
      if (isOnly) endThreads();
    };
    return await runJob(session, whole, options, { onAllTaken }).finally(() => session.dispose());
  } catch (error) {
    throw explained(error, mainModelOf(checked));
  } finally {
    close();
  }
}

/**
 * Bakes a job's `bake.map`, by default its lit colour. An output that ends in .glb is the model with the map wired in.
 *
 * @example
 * await bake({ scene: 'room.glb', bake: { map: 'irradiance' } }, { output: 'room-baked.glb' });
 */
export async function bake(job: Job, options: RenderOptions): Promise<RenderResult> {
  const checked = checkJob(job);
  return render({ ...checked, bake: checked.bake ?? {} }, options);
}

/** What a job's models hold: nodes, materials, size, cameras, clips and warnings. It opens no device. */
export async function inspect(job: Job, options: InspectOptions = {}): Promise<Inspection> {
  return (await import('./inspect.ts')).inspectJob(job, options);
}
