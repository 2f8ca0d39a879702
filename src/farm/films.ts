// Where the ranges of split pictures lie on the shared folder, and how they leave it.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Queue } from 'bullmq';
import { digestOf } from '../api/internal.ts';
import { workFolder } from '../batch/records.ts';
import type { PictureData } from './jobs.ts';

const PREFIX = 'films-';

export function filmFile({ batch, item, picture }: PictureData, range: number): string {
  return join(workFolder(item.folder), PREFIX + batch, `${digestOf([item.model, picture, range])}.film`);
}

/**
 * Removes the films of every batch that no longer waits for its models, such as one that Redis has forgotten.
 * Should that hit a batch of another queue, its pictures are traced whole.
 */
export async function removeSpentFilms(queue: Queue, folder: string): Promise<void> {
  for (const name of await readdir(workFolder(folder)).catch(() => [])) {
    if (!name.startsWith(PREFIX) || !/^[\da-f-]{36}$/.test(name.slice(PREFIX.length))) continue;
    if ((await queue.getJobState(name.slice(PREFIX.length))) === 'waiting-children') continue;
    await rm(join(workFolder(folder), name), { recursive: true, force: true });
  }
}
