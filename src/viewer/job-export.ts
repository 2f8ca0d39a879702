// The job, and the command, that give the picture on show.

import type { Job, PassName, PictureSettings } from 'splitray';
import { LIMIT_NAMES, type Limits, PASSES } from '../api/internal-browser.ts';
import { baseName } from './files.ts';
import type { Held } from './holdings.ts';

export interface ExportedJob {
  fileName: string;
  text: string;
  command: string;
  /** Files that the job expects in its own folder. */
  beside: string[];
  /** What to know of the command's files. */
  note?: string;
}

const PERMISSIONS = {
  allowMissing: '--allow-missing',
  allowOutside: '--allow-outside',
};

/** A model's name without its ending, and with nothing that a shell or the output's name would read a meaning into. */
function stemOf(name: string): string {
  const plain = name.replace(/\.[^.]*$/, '').replace(/[^\p{L}\p{N}_]+/gu, '-');
  return plain.replace(/^-|-$/g, '') || 'picture';
}

/** What the names of pictures start with. No file of the scene's does, since a texture is often named for its model. */
export function pictureStem({ model, environment, added = [], links = {} }: Held): string {
  const models = [model, ...added.map((addition) => addition.model)];
  const sets = [...models.map((given) => given?.source.files ?? {}), links];
  const paths = [...sets.flatMap(Object.keys), environment?.path ?? ''];
  const names = paths.map((path) => baseName(path).normalize().toLowerCase());
  for (let count = 1; ; count++) {
    const stem = `${stemOf(model?.name ?? '')}-render${count > 1 ? count : ''}`;
    const starts = [`${stem}.`, `${stem}-`].map((start) => start.normalize().toLowerCase());
    if (!names.some((name) => starts.some((start) => name.startsWith(start)))) return stem;
  }
}

function floatsNote(pass: PassName | undefined, stem: string): string | undefined {
  if (!pass || PASSES[pass].display) return undefined;
  return `A PNG cannot hold this pass's numbers, so the command writes ${stem}-${pass}.exr. For a PNG of the colours on show, use Save.`;
}

export function exportJob(settings: PictureSettings, held: Held): ExportedJob {
  const { model, environment, added = [], reading = {} } = held;
  const additions = added.map(({ model, placement }) => ({ scene: model.path, ...placement }));
  const objects = [...(model?.fields.objects ?? []), ...additions];
  const picture = pictureStem(held);
  const stem = stemOf(model?.name ?? '');
  const { maxTextureSize, up, smooth, limits = {} } = reading;
  const job: Job = {
    version: 1,
    scene: model?.fields.scene,
    objects: objects.length > 0 ? objects : undefined,
    ...{ maxTextureSize, up, smooth },
    ...settings,
    environment: environment ? { file: environment.path, ...settings.environment } : settings.environment,
  };
  const flags = Object.entries(PERMISSIONS).flatMap(([name, flag]) => (reading[name as 'allowMissing'] ? [flag] : []));
  for (const [kind, most] of Object.entries(limits)) flags.push(`${LIMIT_NAMES[kind as keyof Limits].flag} ${most}`);
  const output = job.passes ? `"${picture}-{pass}.png"` : `${picture}.png`;
  // A list of numbers reads best on one line. A name cannot match, since its line breaks are escaped.
  const text = JSON.stringify(job, undefined, 2).replace(
    /\[\n[-\d.e+,\s]+\]/g,
    (list) => `[${JSON.parse(list).join(', ')}]`,
  );
  const given = [model, ...added.map((addition) => addition.model), environment];
  return {
    fileName: `${stem}.job.json`,
    text: `${text}\n`,
    command: ['splitray render', `${stem}.job.json`, '-o', output, ...flags].join(' '),
    note: floatsNote(job.passes?.[0] as PassName | undefined, picture),
    beside: [...new Set(given.flatMap((file) => (file?.isRelative ? [file.path] : [])))],
  };
}
