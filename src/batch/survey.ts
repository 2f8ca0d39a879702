// Refuses, before anything is written, a batch that would destroy a file.
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import {
  cocoTarget,
  foldedName,
  jobFiles,
  matcherOf,
  OverwriteError,
  realPathOf,
  refuseOverwriting,
} from '../api/internal.ts';
import type { Listed } from './items.ts';
import { cocoFile } from './publish.ts';
import { reportTarget } from './records.ts';
import { sheetTargets } from './sheet.ts';
import type { Setup } from './task.ts';
import { WarmProcess } from './warm-process.ts';

export interface Survey {
  folder: string;
  items: Listed[];
  /** Those that are to be rendered. */
  todo: Listed[];
  /** Files that earlier runs wrote, from `folder`. */
  ours: string[];
  options: Setup['options'];
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

/** Call it under the `guardFiles` that has read the batch's jobs. */
export async function refuseForeignReport(folder: string, items: Listed[]): Promise<void> {
  const coco = items.some(({ job }) => job.labels) ? [cocoTarget(cocoFile(folder))] : [];
  await refuseOverwriting([reportTarget(folder), ...sheetTargets(folder, items.length), ...coco]);
}

/** Files in the output folder that no run is known to have written, each with the items whose outputs may include it. */
async function findEndangered({ folder, todo, ours }: Survey): Promise<Map<string, Listed[]>> {
  const byStart = new Map<string, Listed[]>();
  for (const item of todo) {
    // An output's side files differ from it in their endings.
    const starts = [`${item.output.split(/\{\w+\}|\.\w+$/)[0]}_`, `${item.transforms ?? item.output}_`];
    for (const start of new Set(starts.map((text) => foldedName(text).slice(0, -1)))) {
      byStart.set(start, byStart.get(start) ?? []);
      byStart.get(start)?.push(item);
    }
  }
  const endings = new Set(['.json', '.exr', ...todo.map(({ output }) => extname(output).toLowerCase())]);
  const known = new Set(ours.map((file) => foldedName(resolve(folder, file))));
  const endangered = new Map<string, Listed[]>();
  const deep = todo.reduce((most, { output }) => Math.max(most, relative(folder, output).split(sep).length), 0);
  for (const name of deep > 0 ? await glob('**/*', { cwd: folder, deep }) : []) {
    const file = foldedName(join(folder, name));
    if (!endings.has(extname(file)) || known.has(file)) continue;
    const writers = Array.from({ length: file.length }, (_, at) => byStart.get(file.slice(0, at + 1)) ?? []).flat();
    if (writers.length > 0) endangered.set(join(folder, name), writers);
  }
  return endangered;
}

/** The items that may read one of the endangered files, or write one that is read or is a side file. */
async function findInvolved(survey: Survey, endangered: Map<string, Listed[]>): Promise<Set<Listed>> {
  const involved = new Set<Listed>();
  if (endangered.size === 0) return involved;
  // Without --allow-outside, what a file names lies in its folder.
  const readersIn = new Map<string, Listed[]>();
  for (const item of survey.items.filter(({ fault }) => !fault)) {
    const named = jobFiles(item.job).map(({ path }) => path);
    const folders = await Promise.all(
      named.flatMap((path) => [realPathOf(dirname(path)), realPathOf(path).then(dirname)]),
    );
    for (const folder of new Set(survey.options.allowOutside ? [''] : folders.map(foldedName))) {
      readersIn.set(folder, readersIn.get(folder) ?? []);
      readersIn.get(folder)?.push(item);
    }
  }
  const reached = new Set<string>();
  for (const [file, writers] of endangered) {
    const above = [foldedName(await realPathOf(file))];
    while (dirname(above[0]) !== above[0]) above.unshift(dirname(above[0]));
    const holders = ['', ...above].filter((folder) => readersIn.has(folder));
    for (const folder of holders) reached.add(folder);
    if (holders.length > 0 || /\.json$/i.test(file)) for (const item of writers) involved.add(item);
  }
  for (const folder of reached) for (const item of readersIn.get(folder) ?? []) involved.add(item);
  return involved;
}

/**
 * Only reading a model tells which files it reads, and how its pictures are named. So where the output folder holds
 * strange files in the way of the pictures, the models concerned are read ahead of the batch, and nothing is rendered.
 */
export async function refuseEndangering(survey: Survey): Promise<void> {
  const { options, timeoutSeconds, signal } = survey;
  const endangered = await findEndangered(survey);
  const involved = await findInvolved(survey, endangered);
  if (involved.size === 0) return;
  const todo = new Set(survey.todo);
  const [readers, writers] = [new Map<string, string>(), new Map<string, string>()];
  const leniently = { ...options, device: 'cpu', requireGpu: false, threads: 1, allowMissing: true } as const;
  const reader = new WarmProcess({ options: leniently }, timeoutSeconds);
  const stop = (): void => reader.close(signal?.reason);
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    for (const item of involved) {
      const outcome = await reader.run({ item, readOnly: true }, ({ inputs, outputs }) => {
        for (const file of inputs) readers.set(file, item.model);
        if (todo.has(item)) for (const file of outputs) writers.set(file, item.model);
        return 'it was only to be read';
      });
      if (outcome.status === 'failed' && outcome.overwrite && todo.has(item))
        throw new OverwriteError(outcome.overwrite);
    }
  } finally {
    signal?.removeEventListener('abort', stop);
    reader.close();
  }
  const isRead = await matcherOf(readers.keys());
  for (const [file, model] of writers) {
    if (!(await isRead(file))) continue;
    const problem = `${readers.get(file) ?? 'another model'} reads it, and the picture of ${model} would replace it`;
    throw new OverwriteError({ file, problem, remedy: 'Write to another folder' });
  }
}
