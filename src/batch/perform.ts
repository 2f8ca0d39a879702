// Carries out one task, in the rendering process.
import {
  appendText,
  digestOf,
  factsOf,
  inspectPicture,
  RangeFilm,
  type RunHooks,
  runJob,
  type Session,
  samplingOf,
} from '../api/internal.ts';
import type { Loaded } from './loader.ts';
import { type Receipt, recordOf } from './records.ts';
import { checkWithin } from './roots.ts';
import { versionOf } from './stamps.ts';
import type { Portion, Rendered, Setup, Task } from './task.ts';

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
  const { item, portion } = task;
  if (portion?.kind !== 'range' && !(portion?.kind === 'picture' && portion.films)) return undefined;
  const sources = portion.kind === 'range' ? [] : (portion.films ?? []);
  for (const file of portion.kind === 'range' ? [portion.film] : sources) await checkWithin(roots, file);
  const digest = digestOf(inputs.map(({ sha256 }) => sha256).sort());
  const identity = { ...value.plan.size, inputs: digest, settings: item.settings, picture: portion.picture };
  const film = new RangeFilm(identity, portion.kind === 'range' ? portion.firstSample : 0);
  for (const file of sources) await film.add(file);
  return film;
}

function hooksFor(portion: Portion | undefined): RunHooks {
  if (!portion) return {};
  return portion.kind === 'plan'
    ? { planOnly: true }
    : { onlyPicture: portion.picture, filmOnly: portion.kind === 'range' };
}

export async function perform(task: Task, loaded: Loaded, loadSeconds: number, turn: Turn): Promise<Rendered> {
  const { item, portion, receipts } = task;
  const { session, setup, onProgress } = turn;
  const isWhole = !portion || portion.kind === 'plan';
  const { inputs, outputs } = isWhole ? loaded : { inputs: [], outputs: [] };
  const plan = isWhole ? loaded.value.plan : { ...loaded.value.plan, exposure: portion.exposure };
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
    labelFiles: isWhole && item.job.labels ? loaded.value.files.flatMap(({ labels }) => labels ?? []) : undefined,
  });

  // If the run ends in mid-model, the next one knows these files for its own.
  if (receipts) await appendText(receipts, `\n${JSON.stringify(outputs)}`);
  const replaces = receipts ? await Promise.all(outputs.map(versionOf)) : [];
  const onTaken: RunHooks['onTaken'] = async ({ file, exposure }, { raster, shot }) => {
    facts ??= factsOf(shot);
    pictures.push({ file, ...(await inspectPicture(session, shot, raster)) });
    if (pictures.length < shots.length) return;
    const receipt: Receipt = { record: recordOf(item, summary(exposure)), replaces };
    if (receipts) await appendText(receipts, `\n${JSON.stringify(receipt)}`);
    turn.release();
  };
  const film = await filmFor(task, loaded, setup);
  const job =
    portion?.kind === 'range'
      ? { ...item.job, samples: portion.endSample, denoise: false, passes: undefined }
      : item.job;
  const result = await runJob(
    session,
    job,
    { ...setup.options, output: item.output, onProgress, onWarning: (message) => void warnings.add(message) },
    { load: async () => ({ ...loaded.value, plan }), keeper: film, onTaken, ...hooksFor(portion) },
  );
  const exposure = isWhole ? result.pictures[0].exposure : portion.exposure;
  if (portion?.kind === 'range') await film?.save(portion.film, exposure);
  return summary(exposure);
}
