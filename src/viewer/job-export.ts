// The job, and the command, that give the picture on show.

import type { Job } from '../job/job.ts';
import { LIMIT_NAMES, type Limits } from '../scene/limits.ts';
import type { PictureSettings } from '../session/renderer-types.ts';
import type { Delivery } from './files.ts';

export interface ExportedJob {
  fileName: string;
  text: string;
  command: string;
  /** Files that the job expects in its own folder. */
  beside: string[];
}

const PERMISSIONS = {
  allowMissing: '--allow-missing',
  allowOutside: '--allow-outside',
};

/** A model's name without its ending, and with nothing that a shell or the output's name would read a meaning into. */
export function stemOf(name: string): string {
  const plain = name.replace(/\.[^.]*$/, '').replace(/[^\p{L}\p{N}_]+/gu, '-');
  return plain.replace(/^-|-$/g, '') || 'picture';
}

export function exportJob(settings: PictureSettings, { model, environment, reading = {} }: Delivery): ExportedJob {
  const stem = stemOf(model?.name ?? '');
  const { maxTextureSize, up, smooth, limits = {} } = reading;
  const job: Job = {
    version: 1,
    scene: model?.path ?? '',
    ...{ maxTextureSize, up, smooth },
    ...settings,
    environment: environment ? { file: environment.path, ...settings.environment } : settings.environment,
  };
  const flags = Object.entries(PERMISSIONS).flatMap(([name, flag]) => (reading[name as 'allowMissing'] ? [flag] : []));
  for (const [kind, most] of Object.entries(limits)) flags.push(`${LIMIT_NAMES[kind as keyof Limits].flag} ${most}`);
  const output = job.passes ? `"${stem}-{pass}.png"` : `${stem}.png`;
  // A list of numbers reads best on one line. A name cannot match, since its line breaks are escaped.
  const text = JSON.stringify(job, undefined, 2).replace(
    /\[\n[-\d.e+,\s]+\]/g,
    (list) => `[${JSON.parse(list).join(', ')}]`,
  );
  return {
    fileName: `${stem}.job.json`,
    text: `${text}\n`,
    command: ['splitray render', `${stem}.job.json`, '-o', output, ...flags].join(' '),
    beside: [model, environment].flatMap((file) => (file?.isRelative ? [file.path] : [])),
  };
}
