// Settles where each model of a batch goes, and refuses up front what would fail every one of them.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { InputError, type Job } from '../api/index.ts';
import { digestOf, foldedName, followLinks, IMAGE_FORMATS, jobFiles, mapJobFiles, outputOf } from '../api/internal.ts';
import { listSources, type Source } from './inputs.ts';
import type { Item } from './task.ts';

const MODEL_PLACEHOLDER = /\{(path|name|ext)\}/g;
const ANY_PLACEHOLDER = /\{(\w+)\}/g;

/** The first release put its version in each digest. It stays, so that later ones skip what is finished. */
const DIGEST_RELEASE = '0.1.0';

/** An item with a `fault` cannot be rendered. */
export type Listed = Item & { fault?: string };

export interface BatchRequest {
  inputs: string[];
  /** A folder, or a pattern. */
  output: string;
  /** Its scene is ignored. */
  defaults: Job;
}

function isPattern(output: string): boolean {
  const endings = IMAGE_FORMATS.flatMap(({ extensions }) => extensions);
  return output.search(ANY_PLACEHOLDER) >= 0 || endings.some((ending) => output.toLowerCase().endsWith(ending));
}

/** The folder before the first placeholder. */
export function reportFolderOf(output: string): string {
  return resolve(isPattern(output) ? dirname(`${output.split(ANY_PLACEHOLDER)[0]}_`) : output);
}

/** A model with many pictures gets a folder. */
function defaultPattern({ variant, variants, frames, turntable, views, cameras, random, passes }: Job): string {
  const parts = [
    (variant === 'all' || Array.isArray(variant) || (variants && !variant)) && '{variant}',
    frames && '{frame}',
    (turntable || views || cameras || random?.count) && '{view}',
  ].filter(Boolean);
  return `{path}${parts.length ? `/${parts.join('-')}` : ''}${passes?.length ? '.{pass}' : ''}.png`;
}

function fillIn(pattern: string, { model, extension }: Source): string {
  // Braces in a model's own name must not be taken for a placeholder later.
  const path = model
    .slice(0, model.length - extension.length)
    .replace(ANY_PLACEHOLDER, '($1)')
    .replace(/(?<=^|\/)\.*$/, (dots) => '_'.repeat(dots.length || 1));
  const values: Record<string, string> = { path, name: basename(path), ext: extension.slice(1) };
  return pattern.replace(MODEL_PLACEHOLDER, (_, name) => values[name]);
}

/** In the model's own folder if it has one, and else under its name. */
function transformsPattern(pattern: string): string {
  const start = pattern.split(/\{(?:view|frame|variant|pass)\}/)[0];
  const own = /^.*\{(?:path|name|ext)\}[\\/]?/s.exec(start)?.[0] ?? join(reportFolderOf(pattern), '{name}');
  return `${own}${/[\\/]$/.test(own) ? '' : '.'}transforms.json`;
}

function itemOf(source: Source, output: string, folder: string): Listed {
  const { model, job, fault } = source;
  if (!job) return { model, fault, folder, job: { scene: folder }, settings: '', output: '' };
  const pattern = isPattern(output) ? resolve(output) : join(folder, defaultPattern(job));
  const file = fillIn(pattern, source);
  // Relative paths let the models and the pictures move together.
  const near = (path: string): string => relative(folder, path);
  const settings = digestOf({ release: DIGEST_RELEASE, job: mapJobFiles(job, near), output: near(file) });
  const transforms = job.views ? fillIn(transformsPattern(pattern), source) : undefined;
  return { model, settings, job, output: file, transforms, folder };
}

function refuseCollisions(items: Listed[]): void {
  const takers = new Map<string, Listed>();
  for (const item of items) {
    if (item.fault) continue;
    const keys = [`output ${foldedName(item.output)}`, `model ${item.model}`];
    const rival = keys.map((key) => takers.get(key)).find(Boolean);
    if (rival) {
      const remedy =
        rival.model === item.model
          ? 'Give each line a "name" of its own'
          : 'Write to a pattern such as out/{path}.{ext}.png, or rename one';
      const problem = `the outputs of ${rival.model} and ${item.model} would collide`;
      throw new InputError({ file: item.output, problem, remedy });
    }
    for (const key of keys) takers.set(key, item);
  }
}

export async function listItems({ inputs, output, defaults }: BatchRequest): Promise<Listed[]> {
  if (isPattern(output)) outputOf(defaults, output.replace(MODEL_PLACEHOLDER, '$1'), () => {});
  for (const { path, place } of jobFiles(defaults)) if (place !== 'scene') await followLinks(path);
  const folder = reportFolderOf(output);
  const items = (await listSources(inputs, defaults)).map((source) => itemOf(source, output, folder));
  refuseCollisions(items);
  return items;
}
