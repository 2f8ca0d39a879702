// Carries out one task, in the rendering process.
import { appendFile } from 'node:fs/promises';
import { sceneBounds } from '../scene/bounds.ts';
import { digestOf } from '../session/checkpointer.ts';
import { type RunHooks, runJob } from '../session/run.ts';
import { samplingOf } from '../session/sampling.ts';
import type { Session } from '../session/session.ts';
import { RangeFilm } from './films.ts';
import { countsOf, inspectPicture } from './inspect.ts';
import type { Loaded } from './loader.ts';
import { type Receipt, recordOf } from './records.ts';
import { checkWithin } from './roots.ts';
import { versionOf } from './stamps.ts';
import type { Part, Rendered, Setup, Task } from './task.ts';

/** A task's hold on the session. */
export interface Turn {
  session: Session;
  setup: Setup;
  /** Called as the work goes on. */
  onProgress(): void;
  /** Lets the next task trace while this one's last pictures are encoded. */
  release(): void;
}

async function filmFor(task: Task, { value, inputs }: Loaded, { roots }: Setup): Promise<RangeFilm | undefined> {
  const { item, part } = task;
  if (part?.kind !== 'range' && !(part?.kind === 'picture' && part.films)) return undefined;
  const sources = part.kind === 'range' ? [] : (part.films ?? []);
  for (const file of part.kind === 'range' ? [part.film] : sources) await checkWithin(roots, file);
  const film = new RangeFilm(part.kind === 'range' ? part.firstSample : 0);
  const digest = digestOf(inputs.map(({ sha256 }) => sha256).sort());
  await film.open({ ...value.plan.size, inputs: digest, settings: item.settings, picture: part.picture }, sources);
  return film;
}

function hooksFor(part: Part | undefined): RunHooks {
  if (!part) return {};
  return part.kind === 'plan' ? { planOnly: true } : { onlyPicture: part.picture, filmOnly: part.kind === 'range' };
}

export async function perform(task: Task, loaded: Loaded, loadSeconds: number, turn: Turn): Promise<Rendered> {
  const { item, part, receipts } = task;
  const { session, setup, onProgress } = turn;
  const isWhole = !part || part.kind === 'plan';
  const { inputs, outputs } = isWhole ? loaded : { inputs: [], outputs: [] };
  const plan = isWhole ? loaded.value.plan : { ...loaded.value.plan, exposure: part.exposure };
  const { size, shots, normalization } = plan;
  const { samples } = samplingOf(item.job, undefined, plan.fileSettings);
  const start = performance.now();
  const device = (await session.device).info;
  const warnings = new Set(loaded.warnings);
  const pictures: Rendered['pictures'] = [];
  let facts: Pick<Rendered, 'bounds' | 'counts'> | undefined;
  const summary = (exposure: number): Rendered => ({
    status: 'done',
    device,
    seconds: Number((loadSeconds + (performance.now() - start) / 1000).toFixed(3)),
    memoryBytes: process.memoryUsage.rss(),
    ...{ ...size, samples, exposure, ...facts, normalization },
    ...{ warnings: [...warnings], pictureCount: shots.length, pictures, inputs, outputs },
  });

  const replaces = receipts ? await Promise.all(outputs.map(versionOf)) : [];
  const onTaken: RunHooks['onTaken'] = async ({ file, exposure }, { raster, shot }) => {
    const { scene } = shot.lit;
    facts ??= { bounds: sceneBounds(scene), counts: countsOf(scene) };
    pictures.push({ file, ...(await inspectPicture(session, shot, raster)) });
    if (pictures.length < shots.length) return;
    const receipt: Receipt = { record: recordOf(item, summary(exposure)), replaces };
    if (receipts) await appendFile(receipts, `\n${JSON.stringify(receipt)}`);
    turn.release();
  };
  const film = await filmFor(task, loaded, setup);
  const job =
    part?.kind === 'range' ? { ...item.job, samples: part.endSample, denoise: false, passes: undefined } : item.job;
  const result = await runJob(
    session,
    job,
    { ...setup.options, output: item.output, onProgress, onWarning: (message) => void warnings.add(message) },
    { load: async () => ({ ...loaded.value, plan }), keeper: film, onTaken, ...hooksFor(part) },
  );
  const exposure = isWhole ? result.pictures[0].exposure : part.exposure;
  if (part?.kind === 'range') await film?.save(part.film, exposure);
  return summary(exposure);
}
