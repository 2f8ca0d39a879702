import type { Command } from 'commander';
import { type Inspection, inspect, type Job, readJob } from '../api/index.ts';
import { applyFlags, jobOptions } from './flags.ts';
import { machineOptions, optionsOf, type RenderFlags } from './render.ts';

/** Longer lists are for `--json`. */
const MOST_LINES = 200;

const rounded = (value: number): number => Number(value.toPrecision(4));
const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
/** Names come from the file, and must not drive the terminal. */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, '\uFFFD');
const quoted = (name: string): string => `"${name}"`;

function section(title: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const rest = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more, which --json lists`] : [];
  return ['', title, ...[...lines.slice(0, MOST_LINES), ...rest].map((line) => `  ${line}`)];
}

function treeLines({ tree }: Inspection): string[] {
  const depths: number[] = [];
  return tree.map(({ name, parent, triangles, materials, objectIds }, at) => {
    depths[at] = parent === undefined ? 0 : depths[parent] + 1;
    const copies = objectIds.length > 1 ? [`${objectIds.length} copies`] : [];
    const facts =
      materials.length > 0 ? [...copies, count(triangles, 'triangle'), ...materials.map(quoted)] : ['hidden'];
    return `${'  '.repeat(Math.min(depths[at], 20))}${name}${objectIds.length > 0 ? `  (${facts.join(', ')})` : ''}`;
  });
}

function materialLine({ name, values, textures }: Inspection['materials'][number]): string {
  const short = (value: unknown): string =>
    JSON.stringify(value, (_, item) => (typeof item === 'number' ? rounded(item) : item));
  const facts = [
    ...Object.entries(values).map(([field, value]) => `${field} ${short(value)}`),
    ...Object.entries(textures).map(([slot, { width, height }]) => `${slot} texture ${width}x${height}`),
  ];
  return `${quoted(name)}  ${facts.join(', ')}`;
}

function describe(found: Inspection): string[] {
  const { bounds, area, triangles, instances } = found;
  const size = bounds?.max.map((high, axis) => rounded(high - bounds.min[axis])).join(' x ');
  return [
    `${count(triangles, 'triangle')} in ${count(instances, 'instance')}, with an area of ${rounded(area)}`,
    ...(bounds
      ? [`Size ${size}, from [${bounds.min.map(rounded).join(', ')}] to [${bounds.max.map(rounded).join(', ')}]`]
      : []),
    ...section('Nodes', treeLines(found)),
    ...section('Materials', found.materials.map(materialLine)),
    ...section(
      'Lamps',
      found.lamps.map(({ name, type }) => `${quoted(name)}  ${type}`),
    ),
    ...section('Cameras', found.cameras.map(quoted)),
    ...section(
      'Clips',
      found.clips.map((clip) => `${quoted(clip.name)}  ${rounded(clip.startSeconds)} to ${rounded(clip.endSeconds)} s`),
    ),
    ...section('Variants', found.variants.map(quoted)),
    ...section('Scenes', found.scenes.length > 1 ? found.scenes.map(quoted) : []),
    ...section('Warnings', found.warnings),
  ];
}

async function infoCommand(input: string, flags: RenderFlags & { json?: boolean }): Promise<void> {
  const { allowMissing, allowNetwork, allowOutside, limits } = optionsOf(flags);
  const base: Job = /\.json$/i.test(input) ? await readJob(input) : { scene: input };
  const found = await inspect(applyFlags(base, flags), { allowMissing, allowNetwork, allowOutside, limits });
  console.log(flags.json ? JSON.stringify(found) : describe(found).map(printable).join('\n'));
}

export function addInfoCommand(program: Command): void {
  const command = program
    .command('info')
    .description("list a model's or a job's nodes, materials, size, cameras, clips and warnings")
    .argument('<scene>', 'a model, or a .json job')
    .option('--json', 'print JSON')
    .action(infoCommand);
  for (const option of [...jobOptions(), ...machineOptions()]) {
    if (['Model:', 'Staging:', 'Permissions:', 'Limits on input:'].includes(option.helpGroupHeading ?? ''))
      command.addOption(option);
  }
}
