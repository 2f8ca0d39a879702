// The report's lines: how they are made, found again, and trusted.

import { createReadStream } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { InputError } from '../api/index.ts';
import { exists, type Inspection, mainModelOf, type SideFile, writeAtomically } from '../api/internal.ts';
import { isUnchanged, versionOf } from './stamps.ts';
import type { Failed, Item, Outcome, Rendered } from './task.ts';

/** One line of the report. Its paths start from the report's folder. */
export type ModelRecord = DoneRecord | FailedRecord;

interface RecordHead {
  model: string;
  scene: string;
  settings: string;
  finishedAt: string;
}

export interface DoneRecord extends RecordHead, Omit<Rendered, 'pictureCount'>, Omit<Inspection, 'modelBrightness'> {
  /** Set once a run has meant to replace the outputs. The record holds for as long as they have these versions. */
  outputVersions?: string[];
}

interface FailedRecord extends RecordHead, Failed {
  /** The line of the pictures that the failed run has left in place. */
  earlier?: DoneRecord;
}

/**
 * A record that was written ahead of its last picture, so that no kill can fall between the two.
 * It holds once every output differs from the version that it `replaces`.
 */
export interface Receipt {
  record: ModelRecord;
  replaces: (string | undefined | null)[];
}

export const reportFile = (folder: string): string => join(folder, 'report.jsonl');
export const reportTarget = (folder: string): SideFile => ({
  file: reportFile(folder),
  mark: /^\s*\{\s*"model": ?".*?",\s*"status": ?"(done|failed)",\s*"scene":/,
});
/** Holds the lines of shards and farms, whose writers must not share a file, and other work in progress. */
export const workFolder = (folder: string): string => join(folder, '.splitray');
export const writerReportFile = (folder: string, writer: string): string =>
  join(workFolder(folder), `${writer}.report.jsonl`);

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
  if (outcome.status === 'failed') {
    return { ...head, status: 'failed', reason: outcome.reason, error: outcome.error, ...tail };
  }
  const { status, pictureCount, pictures, inputs, outputs, labelFiles, ...facts } = outcome;
  const mean = (name: 'coverage' | 'meanBrightness'): number =>
    Number((pictures.reduce((sum, picture) => sum + picture[name], 0) / pictureCount).toPrecision(3));
  return {
    ...head,
    status: 'done',
    flags: [...new Set(pictures.flatMap(({ flags }) => flags))],
    coverage: mean('coverage'),
    meanBrightness: mean('meanBrightness'),
    ...facts,
    pictures: pictures.map((picture) => ({ ...picture, file: near(picture.file) })),
    inputs: inputs.map((input) => ({ ...input, file: near(input.file) })),
    outputs: outputs.map(near),
    labelFiles: labelFiles?.map(near),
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

export function doneRecordOf(record: ModelRecord | undefined): DoneRecord | undefined {
  const done = record?.status === 'failed' ? record.earlier : record;
  return done && isRecord(done) && done.status === 'done' ? done : undefined;
}

/** Puts a record in the place of its model's older one. A failure does not wipe out what was finished. */
export function mergeRecord(records: Map<string, ModelRecord>, record: ModelRecord): void {
  const known = records.get(record.model);
  // Of two copies of one line, the one with versions was written later.
  const rank = (line: ModelRecord): string => `${line.finishedAt} ${Number('outputVersions' in line)}`;
  const [older, newer] = known && rank(known) >= rank(record) ? [record, known] : [known, record];
  if (newer.status === 'done') records.set(record.model, newer);
  else {
    const done = [newer, older].flatMap((line) => doneRecordOf(line) ?? []);
    records.set(record.model, { ...newer, earlier: done.sort((a, b) => (rank(a) < rank(b) ? 1 : -1))[0] });
  }
}

/** The latest record of each model, whoever wrote it. */
export async function readRecords(folder: string): Promise<Map<string, ModelRecord>> {
  const names = await readdir(workFolder(folder)).catch(() => []);
  const parts = names.filter((name) => name.endsWith('.report.jsonl')).map((name) => join(workFolder(folder), name));
  const records = new Map<string, ModelRecord>();
  for (const file of [reportFile(folder), ...parts]) {
    for await (const record of readLines(file)) if (isRecord(record)) mergeRecord(records, record);
  }
  return records;
}

export function writeRecords(file: string, records: Iterable<ModelRecord>): Promise<void> {
  function* lines(): Generator<Uint8Array> {
    for (const record of records) yield Buffer.from(`${JSON.stringify(record)}\n`);
  }
  return writeAtomically(file, lines());
}

const versionsOf = ({ outputs }: DoneRecord, folder: string): Promise<(string | undefined)[]> =>
  Promise.all(outputs.map((file) => versionOf(resolve(folder, file))));

/** Whether every output that the receipt promised has been written. */
export async function isKept({ record, replaces }: Receipt, folder: string): Promise<boolean> {
  if (record.status !== 'done') return false;
  return (await versionsOf(record, folder)).every((version, at) => version !== undefined && version !== replaces[at]);
}

/** Whether a later run has written over any of the record's outputs. */
export async function isOverwritten(record: DoneRecord, folder: string): Promise<boolean> {
  const { outputVersions } = record;
  if (!outputVersions) return false;
  return (await versionsOf(record, folder)).some((version, at) => version !== outputVersions[at]);
}

/** Whether the record's outputs all exist, and were made from the item's settings and its files as they are now. */
export async function isFinished({ settings, folder }: Item, record: DoneRecord): Promise<boolean> {
  if (record.settings !== settings || (await isOverwritten(record, folder))) return false;
  if ((await versionsOf(record, folder)).includes(undefined)) return false;
  for (const input of record.inputs)
    if (!(await isUnchanged({ ...input, file: resolve(folder, input.file) }))) return false;
  return true;
}
