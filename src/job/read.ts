import { InputError } from '../platform/errors.ts';
import { pathBeside, readBytes } from '../platform/index.ts';
import { decodeText } from '../platform/text.ts';
import { checkJob } from './check.ts';
import type { Job } from './job.ts';

export async function readJson(file: string): Promise<unknown> {
  const text = decodeText(await readBytes(file), file);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const { message } = cause as SyntaxError;
    const position = /at position (\d+)/.exec(message);
    const lines = position ? text.slice(0, Number(position[1])).split('\n') : [];
    const place = position ? `line ${lines.length}, column ${lines[lines.length - 1].length + 1}` : undefined;
    const reason = message.replace(/ in JSON at position.*| is not valid JSON$/s, '').replace(/[\s\p{C}]+/gu, ' ');
    throw new InputError({ file, place, problem: `it is not valid JSON (${reason})` }, { cause });
  }
}

/** Reads and checks a job file. The paths in it, which are relative to that file, come back usable as they are. */
export async function readJob(file: string): Promise<Job> {
  const job = checkJob(await readJson(file), file);
  job.scene = pathBeside(file, job.scene);
  if (job.environment?.file) job.environment.file = pathBeside(file, job.environment.file);
  if (typeof job.cameras === 'string') job.cameras = pathBeside(file, job.cameras);
  return job;
}
