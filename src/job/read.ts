import { blame } from '../formats/shared/files.ts';
import { InputError } from '../platform/errors.ts';
import { pathBeside, readBytes, resolvePath } from '../platform/index.ts';
import { decodeText } from '../platform/text.ts';
import { checkFields, checkJob, overrideJob } from './check.ts';
import { mapJobFiles } from './files.ts';
import type { Job } from './job.ts';

const MOST_PRESET_DEPTH = 16;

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

async function readFields(file: string, chain: string[]): Promise<Job> {
  const job = mapJobFiles(checkFields(await readJson(file), file), (path) => pathBeside(file, path));
  return extend(job, [...chain, file]);
}

/** `chain` holds the files that led here. */
async function extend({ extends: presets, ...job }: Job, chain: string[]): Promise<Job> {
  let base: Job | undefined;
  for (const preset of [presets ?? []].flat()) {
    const where = { file: chain.at(-1), place: 'extends' };
    // Through links, a circle's paths can differ at each turn.
    if (chain.length > MOST_PRESET_DEPTH || chain.some((file) => resolvePath(file) === resolvePath(preset))) {
      const problem = `the presets go round in a circle: ${[...chain, preset].join(' > ')}`;
      throw new InputError({ ...where, problem, remedy: 'Take one of them out' });
    }
    const fields = await readFields(preset, chain).catch((error) =>
      error.fault?.place ? Promise.reject(error) : blame(error, where),
    );
    base = base ? overrideJob(base, fields) : fields;
  }
  return base ? overrideJob(base, job) : job;
}

/** A checked job with its presets read in. It then names none. */
export async function withPresets(job: Job): Promise<Job> {
  return job.extends === undefined ? job : extend(job, []);
}

/** Reads and checks a job file, with its presets. Its paths, which are relative to it, come back usable as they are. */
export async function readJob(file: string): Promise<Job> {
  return checkJob(await readFields(file, []), file);
}
