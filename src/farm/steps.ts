// What a worker does with each kind of job. Every step may run twice: it writes the same files, atomically.
import { rm } from 'node:fs/promises';
import { type Job, type Queue, WaitingChildrenError } from 'bullmq';
import { InputError } from '../api/index.ts';
import { checkValue, digestOf, exists, MAX_FILM_PIXELS } from '../api/internal.ts';
import type { Totals } from '../batch/batch.ts';
import { publishReport } from '../batch/publish.ts';
import { recordOf, workFolder, writeRecords, writerReportFile } from '../batch/records.ts';
import { checkWithin } from '../batch/roots.ts';
import type { Failed, Portion, Rendered } from '../batch/task.ts';
import type { WarmProcess } from '../batch/warm-process.ts';
import { filmFile, removeSpentFilms } from './films.ts';
import {
  type BatchData,
  batchSchema,
  CHILD_OPTIONS,
  childId,
  failureOf,
  type ModelData,
  messageOf,
  modelSchema,
  type PictureData,
  pictureSchema,
  placeOf,
  type RangeData,
  rangeSchema,
} from './jobs.ts';

/** Redis answers nobody else while it takes in one call's jobs. */
const JOBS_PER_CALL = 1000;

export interface Bench {
  queue: Queue;
  renderer: WarmProcess;
  roots: string[];
}

export class StepFailure extends Error {
  readonly failure: Failed;
  /** Another attempt would end in the same way. */
  readonly isFinal: boolean;

  constructor(failure: Failed, isFinal: boolean = failure.reason === 'input') {
    super(messageOf(failure));
    this.failure = failure;
    this.isFinal = isFinal;
  }
}

async function render({ renderer }: Bench, { batch, item }: ModelData, portion?: Portion): Promise<Rendered> {
  const outcome = await renderer.run({ item, portion, modelKey: `${batch} ${item.model}` });
  if (outcome.status === 'failed') throw new StepFailure(outcome);
  return outcome;
}

/** Children go to the front of the queue, so that it holds the pictures of only the models that are under way. */
async function spread({ queue }: Bench, job: Job, name: string, children: object[], kept?: object): Promise<void> {
  const parent = { id: String(job.id), queue: job.queueQualifiedName };
  const options = { ...CHILD_OPTIONS, parent, lifo: true, continueParentOnFailure: true };
  const jobs = children.map((data, place) => ({ name, data, opts: { ...options, jobId: childId(job.id, place) } }));
  jobs.reverse();
  for (let at = 0; at < jobs.length; at += JOBS_PER_CALL) await queue.addBulk(jobs.slice(at, at + JOBS_PER_CALL));
  await job.updateData({ ...job.data, ...kept, isSpread: true });
}

/** The children's results in order. Until there are all of them, the job leaves the worker; one failure ends them all. */
async function gather<Result>(job: Job): Promise<Result[]> {
  const firstFailure = async (): Promise<string | undefined> =>
    Object.values(await job.getIgnoredChildrenFailures())[0];
  if (await firstFailure()) await job.removeUnprocessedChildren();
  if (await job.moveToWaitingChildren(String(job.token))) throw new WaitingChildrenError();
  const message = await firstFailure();
  if (message) throw new StepFailure(failureOf(message), true);
  const results = Object.entries(await job.getChildrenValues<Result>());
  return results.sort(([a], [b]) => placeOf(a) - placeOf(b)).map(([, result]) => result);
}

const sum = (numbers: number[]): number => Number(numbers.reduce((a, b) => a + b, 0).toFixed(3));

/** Gives its seconds. */
async function takeRange(bench: Bench, data: RangeData): Promise<number> {
  const { picture, exposure, samples, range, ranges } = data;
  const [firstSample, endSample] = [range, range + 1].map((edge) => Math.floor((edge * samples) / ranges));
  const film = filmFile(data, range);
  const { seconds } = await render(bench, data, { kind: 'range', picture, exposure, firstSample, endSample, film });
  // A range can outlast a batch that another range's failure has ended.
  await removeSpentFilms(bench.queue, data.item.folder);
  return seconds;
}

async function takePicture(bench: Bench, job: Job, data: PictureData): Promise<Rendered> {
  const portion = { kind: 'picture', picture: data.picture, exposure: data.exposure } as const;
  if (data.ranges === 1) return render(bench, data, portion);
  const ranges: RangeData[] = Array.from({ length: data.ranges }, (_, range) => ({ ...data, range }));
  if (!data.isSpread) await spread(bench, job, 'range', ranges);
  const seconds = await gather<number>(job);
  const films = ranges.map(({ range }) => filmFile(data, range));
  for (const film of films) await checkWithin(bench.roots, film);
  // An attempt that ended unheard has removed them. Tracing the whole gives the same picture.
  const areThere = (await Promise.all(films.map(exists))).every(Boolean);
  const merged = await render(bench, data, areThere ? { ...portion, films } : portion);
  for (const film of films) await rm(film, { force: true });
  return { ...merged, seconds: sum([merged.seconds, ...seconds]) };
}

async function renderModel(bench: Bench, job: Job, data: ModelData): Promise<Rendered> {
  const plan = data.plan ?? (await render(bench, data, { kind: 'plan' }));
  const { pictureCount, exposure, samples, width, height } = plan;
  const ranges = Math.min(data.ranges, samples);
  // The frames of a clip share a file, which one worker writes.
  const hasClips = plan.outputs.some((file) => /\.(mp4|gif)$/i.test(file)) || plan.outputs.length < pictureCount;
  if (hasClips || (pictureCount === 1 && ranges === 1)) return render(bench, data);
  if (ranges > 1 && width * height > MAX_FILM_PIXELS) {
    const problem = `a picture that is split holds at most ${MAX_FILM_PIXELS} pixels, and this is ${width}x${height}`;
    throw new InputError({ problem, remedy: 'Give a smaller --size, or no --split' });
  }
  if (!data.isSpread) {
    const pictureAt = (_: unknown, picture: number): PictureData => ({ ...data, ranges, picture, exposure, samples });
    await spread(bench, job, 'picture', Array.from({ length: pictureCount }, pictureAt), { plan });
  }
  const portions = await gather<Rendered>(job);
  return {
    ...portions[0],
    seconds: sum([plan, ...portions].map(({ seconds }) => seconds)),
    warnings: [...new Set([plan, ...portions].flatMap(({ warnings }) => warnings))],
    pictures: portions.flatMap(({ pictures }) => pictures),
    inputs: plan.inputs,
    outputs: plan.outputs,
    labelFiles: plan.labelFiles,
  };
}

/** The record goes to the shared folder, so that finished work outlives the queue. */
async function takeModel(bench: Bench, job: Job, data: ModelData): Promise<void> {
  const { item, fault } = data;
  if (fault) throw new StepFailure({ status: 'failed', reason: 'input', error: fault });
  const file = writerReportFile(item.folder, digestOf([item.model]));
  await checkWithin(bench.roots, file);
  await writeRecords(file, [recordOf(item, await renderModel(bench, job, data))]);
}

async function finishBatch({ queue, roots }: Bench, job: Job, { folder, models, skipped }: BatchData): Promise<Totals> {
  const failures = Object.entries(await job.getIgnoredChildrenFailures()).map(([key, message]) => {
    const { model, scene, settings } = models[placeOf(key)];
    return recordOf({ model, settings, folder, job: { scene } }, failureOf(message));
  });
  const names = new Set(models.map(({ model }) => model));
  await checkWithin(roots, workFolder(folder));
  await removeSpentFilms(queue, folder);
  const published = await publishReport(folder, [...skipped, ...names], { failures, roots });
  const done = published.filter((record) => record.status === 'done').filter(({ model }) => names.has(model));
  const flagged = done.filter(({ flags }) => flags.length > 0).length;
  return { rendered: done.length, flagged, skipped: skipped.length, failed: names.size - done.length };
}

export async function takeStep(bench: Bench, job: Job): Promise<unknown> {
  const where = { file: `job ${job.id}` };
  switch (job.name) {
    case 'batch':
      return finishBatch(bench, job, checkValue(batchSchema, job.data, where));
    case 'model':
      return takeModel(bench, job, checkValue(modelSchema, job.data, where));
    case 'picture':
      return takePicture(bench, job, checkValue(pictureSchema, job.data, where));
    case 'range':
      return takeRange(bench, checkValue(rangeSchema, job.data, where));
    default:
      throw new InputError({ ...where, problem: `"${job.name}" is no kind of job that this release knows` });
  }
}
