// The report's lines: how they are made, found again, and trusted.

import { createReadStream } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { mainModelOf } from '../job/files.ts';
import { InputError } from '../platform/errors.ts';
import { exists, writeAtomically } from '../platform/index.ts';
import { isUnchanged, versionOf } from './stamps.ts';
import type { Failed, Inspection, Item, Outcome, Rendered } from './task.ts';

/** One line of the report. Its paths start from the report's folder. */
export type ModelRecord = { model: string; scene: string; settings: string; finishedAt: string } & (
  | Failed
  | (Omit<Rendered, 'pictureCount'> & Omit<Inspection, 'modelBrightness'>)
);

/**
 * A record that was written ahead of its last picture, so that no kill can fall between the two.
 * It holds once every output differs from the version that it `replaces`.
 */
export interface Receipt {
  record: ModelRecord;
  replaces: (string | undefined | null)[];
}

export const reportFile = (folder: string): string => join(folder, 'report.jsonl');
/** Holds the lines of shards and farms, whose writers must not share a file, and other work in progress. */
export const workFolder = (folder: string): string => join(folder, '.splitray');
export const partFile = (folder: string, writer: string): string => join(workFolder(folder), `${writer}.report.jsonl`);

export async function makeWorkFolder(folder: string): Promise<void> {
  await mkdir(workFolder(folder), { recursive: true }).catch((cause) => {
    throw new InputError(
      { file: folder, problem: `it cannot be written in (${cause.code})`, remedy: 'Name a folder' },
      { cause },
    );
  });
}

export function recordOf({ model, settings, job, folder }: Omit<Item, 'output'>, outcome: Outcome): ModelRecord {
  const near = (path: string): string => relative(folder, path).split(sep).join('/');
  const head = { model, status: outcome.status, scene: near(mainModelOf(job)) };
  const tail = { settings, finishedAt: new Date().toISOString() };
  if (outcome.status === 'failed') return { ...head, ...outcome, ...tail };
  const { pictureCount, pictures, inputs, outputs, ...facts } = outcome;
  const mean = (name: 'coverage' | 'meanBrightness'): number =>
    Number((pictures.reduce((sum, picture) => sum + picture[name], 0) / pictureCount).toPrecision(3));
  return {
    ...head,
    flags: [...new Set(pictures.flatMap(({ flags }) => flags))],
    coverage: mean('coverage'),
    meanBrightness: mean('meanBrightness'),
    ...facts,
    pictures: pictures.map((picture) => ({ ...picture, file: near(picture.file) })),
    inputs: inputs.map((input) => ({ ...input, file: near(input.file) })),
    outputs: outputs.map(near),
    ...tail,
  };
}

/** A line that a kill has cut short is passed over. */
export async function* readLines(file: string): AsyncGenerator<unknown> {
  if (!(await exists(file))) return;
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      continue;
    }
    if (value) yield value;
  }
}

function isRecord(value: unknown): value is ModelRecord {
  const record = value as ModelRecord;
  if (![record.model, record.scene, record.finishedAt].every((text) => typeof text === 'string')) return false;
  return (
    record.status === 'failed' || [record.flags, record.pictures, record.inputs, record.outputs].every(Array.isArray)
  );
}

/** The latest record of each model, whoever wrote it. */
export async function readRecords(folder: string): Promise<Map<string, ModelRecord>> {
  const names = await readdir(workFolder(folder)).catch(() => []);
  const parts = names.filter((name) => name.endsWith('.report.jsonl')).map((name) => join(workFolder(folder), name));
  const records = new Map<string, ModelRecord>();
  for (const file of [reportFile(folder), ...parts]) {
    for await (const record of readLines(file)) {
      if (!isRecord(record) || record.finishedAt <= (records.get(record.model)?.finishedAt ?? '')) continue;
      records.set(record.model, record);
    }
  }
  return records;
}

export function writeRecords(file: string, records: Iterable<ModelRecord>): Promise<void> {
  function* lines(): Generator<Uint8Array> {
    for (const record of records) yield Buffer.from(`${JSON.stringify(record)}\n`);
  }
  return writeAtomically(file, lines());
}

/** Whether the record's outputs all exist, and were made from the item's settings and its files as they are now. */
export async function isFinished({ settings, folder }: Item, { record, replaces }: Receipt): Promise<boolean> {
  if (record.status !== 'done' || record.settings !== settings) return false;
  const versions = await Promise.all(record.outputs.map((file) => versionOf(resolve(folder, file))));
  if (versions.some((version, at) => version === undefined || version === replaces[at])) return false;
  for (const input of record.inputs)
    if (!(await isUnchanged({ ...input, file: resolve(folder, input.file) }))) return false;
  return true;
}
