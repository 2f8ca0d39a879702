// What an output folder holds already, and what is left to do.
import { resolve } from 'node:path';
import { guardFiles } from '../api/internal.ts';
import { type BatchRequest, type Listed, listItems, reportFolderOf } from './items.ts';
import { doneRecordOf, isFinished, isKept, type ModelRecord, type Receipt } from './records.ts';
import { versionOf } from './stamps.ts';
import { refuseForeignReport } from './survey.ts';

/** Also refuses a folder whose report or contact sheet is something else. */
export function listBatch(request: BatchRequest): Promise<Listed[]> {
  return guardFiles(async () => {
    const items = await listItems(request);
    await refuseForeignReport(reportFolderOf(request.output), items);
    return items;
  });
}

export const outputsOf = (records: Iterable<ModelRecord>): string[] =>
  [...records].flatMap((record) => doneRecordOf(record)?.outputs ?? []);

/**
 * The items that are left to do. `records` is left with a sound line for each other item. The line of pictures that
 * are to be replaced stays for as long as they do, since this run may never get to them.
 */
export async function findUnfinished(
  items: Listed[],
  records: Map<string, ModelRecord>,
  receipts: Receipt[] = [],
): Promise<Listed[]> {
  const promised = new Map(receipts.map((receipt) => [receipt.record.model, receipt]));
  const unfinished: Listed[] = [];
  for (const item of items) {
    const { model, folder } = item;
    const receipt = promised.get(model);
    const record = doneRecordOf(receipt && (await isKept(receipt, folder)) ? receipt.record : records.get(model));
    const isDone = record !== undefined && (await isFinished(item, record));
    if (!isDone) unfinished.push(item);
    if (!record) records.delete(model);
    else if (isDone || record.outputVersions) records.set(model, record);
    else {
      const versions = record.outputs.map(async (file) => (await versionOf(resolve(folder, file))) ?? 'missing');
      records.set(model, { ...record, outputVersions: await Promise.all(versions) });
    }
  }
  return unfinished;
}
