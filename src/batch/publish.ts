// Gathers every writer's lines into report.jsonl and the contact sheet.
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cocoTarget, exists, refuseOverwriting, writeCoco } from '../api/internal.ts';
import { Claims } from './claims.ts';
import {
  doneRecordOf,
  isOverwritten,
  type ModelRecord,
  readRecords,
  reportFile,
  reportTarget,
  workFolder,
  writeRecords,
} from './records.ts';
import { checkWithin } from './roots.ts';
import { writeSheet } from './sheet.ts';

async function refuseLinksOut(folder: string, roots: string[]): Promise<void> {
  for (const holder of [folder, workFolder(folder)]) {
    await checkWithin(roots, holder);
    for (const entry of await readdir(holder, { withFileTypes: true })) {
      if (entry.isSymbolicLink() && /\.(jsonl?|html)$/.test(entry.name))
        await checkWithin(roots, join(holder, entry.name));
    }
  }
}

/** Shards and workers do not see each other's outputs until now. */
function checkClaim(record: ModelRecord, claims: Claims): ModelRecord {
  const { model, scene, settings, finishedAt } = record;
  const error = record.status === 'done' && claims.take(model, record.outputs);
  return error ? { model, status: 'failed', scene, reason: 'input', error, settings, finishedAt } : record;
}

export const cocoFile = (folder: string): string => join(folder, 'coco.json');

async function publishLabels(folder: string, records: ModelRecord[]): Promise<void> {
  const files = records.flatMap((record) => (record.status === 'done' ? (record.labelFiles ?? []) : []));
  if (files.length === 0) return;
  await refuseOverwriting([cocoTarget(cocoFile(folder))]);
  await writeCoco(
    cocoFile(folder),
    files.map((file) => resolve(folder, file)),
  );
}

/** Of models that are not listed, the report keeps those that still exist and still have their outputs to themselves. */
export async function publishReport(
  folder: string,
  listed: string[],
  { failures = [], roots }: { failures?: ModelRecord[]; roots?: string[] } = {},
): Promise<ModelRecord[]> {
  if (roots) await refuseLinksOut(folder, roots);
  await refuseOverwriting([reportTarget(folder)]);
  const found = await readRecords(folder);
  // The workers' clocks need not agree, and a failure of this run is the latest word.
  for (const record of failures) {
    const earlier = doneRecordOf(found.get(record.model));
    found.set(record.model, record.status === 'failed' ? { ...record, earlier } : record);
  }
  for (const [model, record] of found) {
    const done = doneRecordOf(record);
    if (!done || !(await isOverwritten(done, folder))) continue;
    if (record.status === 'done') found.delete(model);
    else record.earlier = undefined;
  }
  const claims = new Claims(folder);
  const records: ModelRecord[] = [];
  for (const model of listed) {
    const record = found.get(model);
    if (record) records.push(checkClaim(record, claims));
    found.delete(model);
  }
  for (const record of [...found.values()].flatMap((line) => doneRecordOf(line) ?? [])) {
    const scene = resolve(folder, record.scene);
    // A scene that must not be looked for is taken to exist.
    const isThere = await checkWithin(roots, scene).then(
      () => exists(scene),
      () => true,
    );
    if (isThere && checkClaim(record, claims).status === 'done') records.push(record);
  }
  records.sort((a, b) => (a.model < b.model ? -1 : 1));
  await writeRecords(reportFile(folder), records);
  await writeSheet(folder, records);
  await publishLabels(folder, records);
  return records;
}
