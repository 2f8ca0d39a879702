// Renders many models on this machine, and goes on from where an earlier run stopped.
import { rm, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import type { DeviceInfo } from '../api/index.ts';
import { appendText, exists, sha256Hex } from '../api/internal.ts';
import { findUnfinished, listBatch, outputsOf } from './backlog.ts';
import { Claims } from './claims.ts';
import { type BatchRequest, type Listed, reportFolderOf } from './items.ts';
import { publishReport } from './publish.ts';
import {
  type ModelRecord,
  makeWorkFolder,
  type Receipt,
  readLines,
  readRecords,
  recordOf,
  reportFile,
  workFolder,
  writeRecords,
  writerReportFile,
} from './records.ts';
import { refuseEndangering } from './survey.ts';
import type { Outcome, Setup } from './task.ts';
import { WarmProcess } from './warm-process.ts';

/** Enough that the process always has a next model to load. */
const MODELS_IN_HAND = 3;
/** A temporary file of this age is not one that another shard is writing. */
const ABANDONED_MILLISECONDS = 3_600_000;

export interface Shard {
  /** From 1 to `count`; 0 is `count`. */
  index: number;
  count: number;
}

export interface BatchOptions {
  setup: Setup;
  timeoutSeconds?: number;
  shard?: Shard;
  /** Stops the batch. The report is still written. */
  signal?: AbortSignal;
  onStart?(device: DeviceInfo, models: number, skipped: number): void;
  onRecord?(record: ModelRecord): void;
}

/** Models, of this shard. */
export type Totals = Record<'rendered' | 'skipped' | 'failed' | 'flagged', number>;

/** By its name alone, so that a model stays in its shard when others come and go. */
export function isInShard(model: string, { index, count }: Shard): boolean {
  return Number.parseInt(sha256Hex(model).slice(0, 12), 16) % count === index % count;
}

/** A process that is killed while it writes leaves its temporary file. */
async function removeTemporaries(folder: string, leastAgeMs: number): Promise<void> {
  for (const file of await glob('**/.splitray-*.tmp', { cwd: folder, absolute: true, followSymbolicLinks: false })) {
    const status = await stat(file).catch(() => undefined);
    if (status && Date.now() - status.mtimeMs >= leastAgeMs) await rm(file, { force: true });
  }
}

export async function runBatch(request: BatchRequest, options: BatchOptions): Promise<Totals> {
  const { shard, signal } = options;
  const all = await listBatch(request);
  const items = all.filter(({ model }) => !shard || isInShard(model, shard));
  const folder = reportFolderOf(request.output);
  const writer = shard ? `shard-${shard.index}-of-${shard.count}` : 'batch';
  const report = shard ? writerReportFile(folder, writer) : reportFile(folder);
  const receipts = join(workFolder(folder), `${writer}.receipts.jsonl`);

  const wasCutShort = await exists(receipts);
  const promised: Receipt[] = [];
  const begun: string[][] = [];
  for await (const line of readLines(receipts)) {
    if (Array.isArray(line)) begun.push(line);
    else promised.push(line as Receipt);
  }
  const records = await readRecords(folder);
  const todo = await findUnfinished(items, records, promised);
  const ours = [...outputsOf(records.values()), ...begun.flat()];
  await refuseEndangering({ ...options, options: options.setup.options, folder, items: all, todo, ours });
  await makeWorkFolder(folder);
  const recordsOf = (some: Listed[]): ModelRecord[] => some.flatMap(({ model }) => records.get(model) ?? []);
  await writeRecords(report, shard ? recordsOf(items) : records.values());
  await rm(receipts, { force: true });

  const totals: Totals = { rendered: 0, skipped: items.length - todo.length, failed: 0, flagged: 0 };
  const claims = new Claims(folder);
  const pending = new Set(todo);
  for (const record of recordsOf(all.filter((item) => !pending.has(item)))) {
    if (record.status === 'done') claims.take(record.model, record.outputs);
  }
  const renderer = new WarmProcess(options.setup, options.timeoutSeconds);
  const stop = (): void => renderer.close(signal?.reason);
  signal?.addEventListener('abort', stop);
  // One at a time, as a long line is written in pieces.
  let appended = Promise.resolve();
  const append = (text: string): Promise<void> => {
    appended = appended.then(() => appendText(report, text));
    return appended;
  };
  const line = todo.values();
  const takeTurns = async (): Promise<void> => {
    for (const { fault, ...item } of line) {
      const outcome: Outcome = fault
        ? { status: 'failed', reason: 'input', error: fault }
        : await renderer.run({ item, receipts }, ({ outputs }) => claims.take(item.model, outputs));
      const record = recordOf(item, outcome);
      await append(`${JSON.stringify(record)}\n`);
      totals[record.status === 'done' ? 'rendered' : 'failed']++;
      if (record.status === 'done' && record.flags.length > 0) totals.flagged++;
      options.onRecord?.(record);
    }
  };
  try {
    signal?.throwIfAborted();
    if (todo.length > 0) {
      const device = await renderer.open();
      options.onStart?.(device, todo.length, totals.skipped);
    }
    await Promise.all(Array.from({ length: MODELS_IN_HAND }, takeTurns));
    await rm(receipts, { force: true });
  } finally {
    signal?.removeEventListener('abort', stop);
    renderer.close();
    await appended.catch(() => {});
    if (wasCutShort || renderer.restarts > 0)
      await removeTemporaries(folder, shard ? ABANDONED_MILLISECONDS : -Infinity);
    await publishReport(
      folder,
      all.map(({ model }) => model),
    );
  }
  // It goes only if it is empty. Another shard may be about to write in it.
  if (!shard) await rmdir(workFolder(folder)).catch(() => {});
  return totals;
}
