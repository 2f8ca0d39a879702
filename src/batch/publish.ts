import { resolve } from 'node:path';
import { exists } from '../platform/index.ts';
import { type ModelRecord, readRecords, reportFile, writeRecords } from './records.ts';
import { writeSheet } from './sheet.ts';
import type { Item } from './task.ts';

/**
 * Gathers every writer's lines into report.jsonl and the contact sheet.
 * Of models that are not among `items`, it keeps those that were rendered and still exist.
 */
export async function publishReport(folder: string, items?: Item[]): Promise<ModelRecord[]> {
  const listed = items && new Set(items.map(({ model }) => model));
  const records: ModelRecord[] = [];
  for (const record of (await readRecords(folder)).values()) {
    const isListed = listed?.has(record.model) ?? true;
    if (isListed || (record.status === 'done' && (await exists(resolve(folder, record.scene))))) records.push(record);
  }
  records.sort((a, b) => (a.model < b.model ? -1 : 1));
  await writeRecords(reportFile(folder), records);
  await writeSheet(folder, records);
  return records;
}
