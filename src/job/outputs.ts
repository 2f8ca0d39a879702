import { type FileOptions, IMAGE_FORMATS, type ImageFormat } from '../formats/images/encode.ts';
import { type Encoding, isLinear } from '../formats/images/raster.ts';
import { InputError, type Warn } from '../platform/errors.ts';
import { resolvePath } from '../platform/index.ts';
import { checkPixelLimit, type Limits } from '../scene/limits.ts';
import { distinctNames } from '../scene/names.ts';
import type { Size } from '../scene/projection.ts';
import { isModelFile } from './bake.ts';
import type { Job } from './job.ts';
import { PASSES, type PassName, passesOf } from './passes.ts';
import { nearestName } from './values.ts';

const DEFAULT_QUALITY = 92;

const PLACEHOLDERS = ['view', 'frame', 'variant', 'pass'] as const;
const PLACEHOLDER = /\{(\w+)\}/g;

/** What stands for each placeholder in one picture's name. */
export type Naming = Record<'view' | 'frame' | 'variant', string> & { pass?: string };

/** The files that a job's pictures go to. */
export interface Output extends Omit<FileOptions, 'alpha'> {
  pattern: string;
  /** The part of the pattern's folder that has no placeholder, which must exist. */
  folder: string;
  encoding: Encoding;
  passes: PassName[];
}

export interface PictureFiles {
  color: string;
  /** A pass without a file is a layer of the colour's. */
  passes: Partial<Record<PassName, string>>;
  /** The names behind the id passes. */
  ids?: string;
  /** What was drawn at random, and the labels; and their mask. */
  labels?: string;
  mask?: string;
  /** `color` is a clip, of which the picture is a frame. */
  isFrame?: boolean;
}

/** A model's maps are PNGs. */
function formatOf(file: string): ImageFormat {
  if (isModelFile(file)) return formatOf('.png');
  const format = IMAGE_FORMATS.find(({ extensions }) =>
    extensions.some((ending) => file.toLowerCase().endsWith(ending)),
  );
  if (format) return format;
  const endings = IMAGE_FORMATS.map(({ extensions }) => extensions[0]).join(', ');
  throw new InputError({ file, problem: 'its name gives no picture format', remedy: `End it with one of ${endings}` });
}

const needsExr = (name: PassName, encoding: Encoding): boolean => !isLinear(encoding) && !PASSES[name].display;

export function outputOf(job: Job, file: string, warn: Warn): Output {
  if (isModelFile(file) && !job.bake) {
    throw new InputError({
      file,
      problem: 'only a bake writes a model',
      remedy: 'Run splitray bake, or name a picture',
    });
  }
  const format = formatOf(file);
  const title = format.name.toUpperCase();
  for (const [, name] of file.matchAll(PLACEHOLDER)) {
    if (PLACEHOLDERS.some((known) => known === name)) continue;
    const remedy = `The nearest is {${nearestName(name, PLACEHOLDERS)}}`;
    throw new InputError({ file, problem: `there is no placeholder {${name}}`, remedy });
  }
  const encoding = format.encodings[job.bitDepth ?? format.defaultBitDepth];
  if (!encoding) {
    const remedy = `Give a bitDepth of ${Object.keys(format.encodings).join(' or ')}`;
    throw new InputError({ file, problem: `${title} cannot hold ${job.bitDepth} bits`, remedy });
  }
  if (job.background === 'transparent' && !format.alpha) {
    const problem = `${title} cannot hold a transparent background`;
    if (!isLinear(encoding)) throw new InputError({ file, problem, remedy: 'Write a PNG or WebP, or give a colour' });
    warn(`${problem}, so it is black.`);
  }
  if (isLinear(encoding) && (job.exposure === 'auto' || (job.toneMap ?? 'none') !== 'none')) {
    warn(`${title} holds radiance, so tone mapping and automatic exposure are left out.`);
  }
  const passes = passesOf(job.passes);
  if (passes.length > 0 && format.name !== 'exr' && !file.includes('{pass}')) {
    const remedy = "Put {pass} in the output's name, or write an EXR";
    throw new InputError({ file, problem: `${title} cannot hold passes beside the picture`, remedy });
  }
  const unfit = passes.filter((name) => needsExr(name, encoding));
  if (unfit.length > 0) warn(`${title} cannot hold floats, so these passes are .exr files: ${unfit.join(', ')}.`);
  const folder = /^.*[\\/]/s.exec(file.split(PLACEHOLDER)[0])?.[0] ?? '.';
  return { pattern: file, folder, format: format.name, encoding, passes, quality: job.quality ?? DEFAULT_QUALITY };
}

export function checkSize({ width, height }: Size, { pattern: file }: Output, limits?: Partial<Limits>): void {
  const { name, maxSidePixels = Infinity } = formatOf(file);
  checkPixelLimit('picturePixels', { width, height }, limits, { file });
  if (Math.max(width, height) > maxSidePixels) {
    const problem = `${name.toUpperCase()} holds at most ${maxSidePixels} pixels a side`;
    throw new InputError({ file, problem, remedy: 'Write a PNG, or give a smaller --size' });
  }
}

/** Names come from the model, and must not reach into other folders or upset any file system. */
function safeName(name: string): string {
  return name.replace(/[\\/:*?"<>|\p{Cc}]|^\.+$|^$/gu, '_');
}

/** Each variant's part of a name. Those that a file system would not tell apart are numbered. */
function variantNames(pictures: Naming[]): Map<string, string> {
  const names = [...new Set(pictures.flatMap(({ variant }) => variant ?? []))];
  const distinct = distinctNames(names.map(safeName), (name) =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[. ]+$/, ''),
  );
  return new Map(names.map((name, at) => [name, distinct[at]]));
}

/** Windows keeps the names of its devices for itself, whatever their ending, and drops a last dot or space. */
function safeStep(step: string): string {
  return step.replace(/^(con|prn|aux|nul|(com|lpt)[\d¹²³])(?= *(\.|$))/i, '$1_').replace(/[. ]$/, '_');
}

/** A file for each naming. No two are the same, even where upper and lower case are. */
export function fileNames({ pattern }: Output, pictures: Naming[]): string[] {
  const taken = new Map<string, Naming>();
  const variants = variantNames(pictures);
  return pictures.map((naming) => {
    const named = { ...naming, variant: variants.get(naming.variant) };
    const file = pattern.replace(/[^\\/]+/g, (step) => {
      const filled = step.replace(PLACEHOLDER, (_, name: keyof Naming) => safeName(named[name] ?? 'color'));
      return filled === step ? step : safeStep(filled);
    });
    const key = resolvePath(file).toLowerCase();
    const rival = taken.get(key);
    if (rival) {
      const missing = PLACEHOLDERS.find((name) => rival[name] !== naming[name] && !pattern.includes(`{${name}}`));
      const remedy = missing ? `Put {${missing}} in the output's name` : 'Give them names that differ';
      throw new InputError({ file, problem: 'several pictures would be written to it', remedy });
    }
    taken.set(key, naming);
    return file;
  });
}

/** Undefined if each picture has a file to itself. */
function clipFiles(output: Output, pictures: Naming[], job: Job): PictureFiles[] | undefined {
  const { pattern: file, passes } = output;
  const { clip } = formatOf(file);
  const runs = (name: 'view' | 'frame'): boolean =>
    !file.includes(`{${name}}`) && pictures.some((naming) => naming[name] !== pictures[0][name]);
  const [along, across] = (['frame', 'view'] as const).filter(runs);
  if (!clip || (clip === 'shared' && !along)) return undefined;
  if (across)
    throw new InputError({
      file,
      problem: 'a clip runs through frames or views, and the job has both',
      remedy: "Put {view} in the output's name",
    });
  if (passes.length > 0 || job.labels) {
    throw new InputError({
      file,
      problem: 'a clip cannot hold passes or labels',
      remedy: 'Write pictures, such as {frame}.png',
    });
  }
  const keyOf = (naming: Naming): string => JSON.stringify(along ? { ...naming, [along]: '' } : naming);
  const clips = new Map(pictures.map((naming) => [keyOf(naming), naming]));
  const names = fileNames(output, [...clips.values()]);
  const files = new Map([...clips.keys()].map((key, at) => [key, names[at]]));
  return pictures.map((naming) => ({ color: files.get(keyOf(naming)) as string, passes: {}, isFrame: true }));
}

export function pictureFiles(output: Output, pictures: Naming[], job: Job = {}): PictureFiles[] {
  const frames = clipFiles(output, pictures, job);
  if (frames) return frames;
  const isSplit = output.pattern.includes('{pass}');
  const split = isSplit ? output.passes : [];
  const sides = Object.entries({
    ids: (output.passes.includes('objectId') || output.passes.includes('materialId')) && '.json',
    labels: (job.labels || job.random) && '.json',
    mask: job.labels && '.png',
  }).filter(([, extension]) => extension);
  const kinds = ['color', ...split, ...(isSplit ? sides.map(([side]) => side) : [])];
  const names = fileNames(
    output,
    pictures.flatMap((naming) => kinds.map((pass) => ({ ...naming, pass }))),
  );
  const ending = (file: string, text: string): string => file.replace(/\.\w+$/, text);
  return pictures.map((_, index) => {
    const named = (kind: string): string => names[index * kinds.length + kinds.indexOf(kind)];
    const color = named('color');
    const passes = split.map((name) => [
      name,
      needsExr(name, output.encoding) ? ending(named(name), '.exr') : named(name),
    ]);
    const beside = sides.map(([side, extension]) => [
      side,
      isSplit ? ending(named(side), `${extension}`) : ending(color, `.${side}${extension}`),
    ]);
    return { color, passes: Object.fromEntries(passes), ...Object.fromEntries(beside) };
  });
}
