// Finds the models of a batch.
import { stat } from 'node:fs/promises';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { isDynamicPattern } from 'tinyglobby';
import { InputError, type Job, readJob } from '../api/index.ts';
import {
  checkJob,
  checkValue,
  decodeText,
  mainModelOf,
  mapJobFiles,
  overrideJob,
  readBytes,
  SCENE_EXTENSIONS,
  sceneExtensionOf,
  textLike,
  withPresets,
} from '../api/internal.ts';
import { isInside } from './roots.ts';
import { walk } from './walk.ts';

/** A model to render, or why it cannot be. Paths are absolute. */
export type Source = {
  /** Its name in the report, with forward slashes. */
  model: string;
  /** The end of that name which an output leaves off. */
  extension: string;
} & ({ job: Job; fault?: undefined } | { job?: undefined; fault: string });

const lineName = textLike(/^(?!(.*\/)?\.{0,2}(\/|$))[^\\:\p{Cc}]+$/u, 'a relative path such as "chairs/red"');

const slashed = (path: string): string => path.split(sep).join('/');

/** Of `scan.ply.gz`, `.ply.gz`. */
const extensionOf = (file: string): string => sceneExtensionOf(file) ?? extname(file);
const isModel = (file: string): boolean => sceneExtensionOf(file) !== undefined;
const isJob = (file: string): boolean => /\.json$/i.test(file);

/** A fault in one job is that job's, not the batch's. */
async function attempt(model: string, make: () => Promise<Source>): Promise<Source> {
  return make().catch((error) => {
    if (!(error instanceof InputError)) throw error;
    return { model, extension: '', fault: error.message };
  });
}

function parseLine(line: string, place: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch (cause) {
    const problem = `it is not valid JSON (${(cause as SyntaxError).message.replace(/ is not valid JSON$|\p{C}/gu, '')})`;
    throw new InputError({ file: place, problem, remedy: 'Put one job on each line' }, { cause });
  }
}

async function readLines(file: string, defaults: Job): Promise<Source[]> {
  const folder = dirname(resolve(file));
  const lines = decodeText(await readBytes(file), file).split(/\r\n?|\n/);
  const sourceOf = async (line: string, place: string): Promise<Source> => {
    const { name, ...fields } = parseLine(line, place);
    const own = await withPresets(mapJobFiles(checkJob(fields, place), (path) => resolve(folder, path)));
    const job = overrideJob(defaults, own);
    if (name !== undefined)
      return { model: checkValue(lineName, name, { file: place, place: 'name' }), extension: '', job };
    const model = slashed(relative(folder, mainModelOf(job))).replace(/^(\.\.(\/|$)|\w:\/)+/, '');
    return { model, extension: extensionOf(model), job };
  };
  return Promise.all(
    lines.flatMap((line, index) => {
      const place = `line ${index + 1}`;
      return line.trim() ? attempt(place, () => sourceOf(line, `${file}, ${place}`)) : [];
    }),
  );
}

/** The files that an argument stands for, and the folder that their names start from. */
async function expand(input: string): Promise<{ root: string; files: [file: string, fault?: string][] }> {
  const status = await stat(input).catch(() => undefined);
  if (status?.isFile()) return { root: dirname(resolve(input)), files: [[resolve(input)]] };
  const steps = status ? [input, '**', '*'] : slashed(input).split('/');
  const wild = status ? 1 : steps.findIndex((step) => isDynamicPattern(step));
  if (wild < 0)
    throw new InputError({ file: input, problem: 'there is no such file or folder', remedy: 'Check the path' });
  const root = resolve(
    steps
      .slice(0, wild)
      .map((step) => `${step}/`)
      .join(''),
  );
  const pattern = steps.slice(wild).join('/');
  // Job files count only where they are asked for: a folder's JSON is mostly something else.
  const isWanted = isJob(pattern) ? isJob : isModel;
  const found = (await walk(root, pattern)).filter(({ name, mayBeFolder }) => mayBeFolder || isWanted(name));
  return { root, files: found.map(({ name, fault }) => [join(root, name), fault]) };
}

async function listFiles(inputs: string[], defaults: Job): Promise<Source[]> {
  const found = await Promise.all(inputs.map(expand));
  let [{ root }] = found;
  for (const other of found) while (!isInside(root, other.root) && dirname(root) !== root) root = dirname(root);
  const sources: Source[] = [];
  const faults = new Map(found.flatMap(({ files }) => files.map(([file, fault]) => [file, fault] as const)));
  for (const file of [...faults.keys()].sort()) {
    const model = slashed(relative(root, file));
    const extension = extensionOf(file);
    const jobOf = async (): Promise<Job> =>
      isJob(file) ? overrideJob(defaults, await readJob(file)) : { ...defaults, scene: file };
    const fault = faults.get(file);
    if (fault) sources.push({ model, extension, fault });
    else sources.push(await attempt(model, async () => ({ model, extension, job: await jobOf() })));
  }
  return sources;
}

/** `inputs` are folders, globs, models and job files, or one .jsonl file. A job's own fields override `defaults`. */
export async function listSources(inputs: string[], defaults: Job): Promise<Source[]> {
  const list = inputs.find((input) => extname(input).toLowerCase() === '.jsonl');
  if (list && inputs.length > 1) throw new InputError({ file: list, problem: 'a list of jobs must be the only input' });
  const absolute = await withPresets(mapJobFiles(defaults, (path) => resolve(path)));
  const sources = await (list ? readLines(list, absolute) : listFiles(inputs, absolute));
  if (sources.length > 0) return sources;
  const remedy = `Models end in ${SCENE_EXTENSIONS.join(', ')}`;
  throw new InputError({ file: inputs.join(', '), problem: 'there is nothing to render', remedy });
}
