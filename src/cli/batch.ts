import { type Command, Option } from 'commander';
import { InputError } from '../api/index.ts';
import { numberAbove, wholeNumber } from '../api/internal.ts';
import type { Shard, Totals } from '../batch/batch.ts';
import type { BatchRequest } from '../batch/items.ts';
import type { ModelRecord } from '../batch/records.ts';
import type { Setup } from '../batch/task.ts';
import { applyFlags, flagValue, jobOptions } from './flags.ts';
import { formatDuration, ProgressBar } from './progress.ts';
import { machineOptions, optionsOf, type RenderFlags } from './render.ts';
import { describeDevice, EXIT, STOP_SIGNALS, say } from './report.ts';

export type ProcessFlags = RenderFlags & { gpu?: string; timeout?: string };

/** Node's timers hold no more than 24 days. */
const MOST_TIMEOUT_SECONDS = 2_000_000;

export const INPUTS_HELP = 'folders, globs, models or .json jobs, or one .jsonl list of jobs';
export const OUTPUT_HELP = 'a folder, or a pattern such as out/{path}/{variant}-{view}.jpg';

/** The flags of a command that keeps a rendering process. */
export function processOptions(unit: string): Option[] {
  return [
    new Option(
      '--timeout <seconds>',
      `give up on a ${unit} after this long; default: after 10 minutes without progress`,
    ),
    new Option('--gpu <number>', 'which card, from 0').helpGroup('Device:'),
    ...machineOptions(),
  ];
}

export function processOf(flags: ProcessFlags): { setup: Setup; timeoutSeconds?: number } {
  const { device, requireGpu, threads, memoryBytes, allowMissing, allowNetwork, allowOutside, limits } =
    optionsOf(flags);
  const gpu = flags.gpu === undefined ? undefined : flagValue('--gpu', wholeNumber(0, 1023), flags.gpu);
  if (device === 'cpu' && (requireGpu || gpu !== undefined)) {
    throw new InputError({ problem: 'a GPU is asked for, but the device is "cpu"', remedy: 'Give one or the other' });
  }
  const options = { requireGpu, threads, memoryBytes, allowMissing, allowNetwork, allowOutside, limits };
  const seconds = numberAbove(0, MOST_TIMEOUT_SECONDS, `seconds above 0, up to ${MOST_TIMEOUT_SECONDS}`);
  return {
    setup: { options: { ...options, device: gpu === undefined ? device : 'gpu' }, gpu },
    timeoutSeconds: flags.timeout === undefined ? undefined : flagValue('--timeout', seconds, flags.timeout),
  };
}

export function requestOf(inputs: string[], flags: RenderFlags): BatchRequest {
  return { inputs, output: flags.output, defaults: applyFlags({ scene: '.' }, flags) };
}

export function sayFailure(record: ModelRecord | undefined): void {
  if (record?.status === 'failed') say(`splitray: ${record.model} failed: ${record.error}`);
}

/** Also sets the exit status. */
export function sayTotals({ rendered, skipped, failed, flagged }: Totals, quiet?: boolean): void {
  const time = formatDuration(process.uptime());
  if (!quiet || failed)
    say(`Rendered ${rendered} (${flagged} flagged), skipped ${skipped}, failed ${failed}, in ${time}.`);
  process.exitCode = failed ? EXIT.failed : EXIT.done;
}

export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => controller.abort());
  return controller.signal;
}

function shardOf(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (count > 0 && index <= count) return { index, count };
  throw new InputError({ place: '--shard', problem: `expected a share such as 2/8, not "${text}"` });
}

async function batchCommand(inputs: string[], flags: ProcessFlags & { shard?: string }): Promise<void> {
  const request = requestOf(inputs, flags);
  const options = { ...processOf(flags), shard: flags.shard === undefined ? undefined : shardOf(flags.shard) };
  const { runBatch } = await import('../batch/batch.ts');
  const signal = stopSignal();
  const bar = new ProgressBar('model');
  let [finished, count] = [0, 0];
  const show = (): void => {
    if (!flags.quiet)
      void bar.update({ fraction: finished / count, picture: Math.min(finished, count - 1), pictureCount: count });
  };
  try {
    const totals = await runBatch(request, {
      ...options,
      signal,
      onStart(device, models) {
        if (!flags.quiet) say(`Rendering on ${describeDevice(device)}`);
        count = models;
        show();
      },
      onRecord(record) {
        sayFailure(record);
        finished++;
        show();
      },
    }).finally(() => bar.stop());
    sayTotals(totals, flags.quiet);
  } catch (error) {
    if (!signal.aborted) throw error;
    say('Interrupted. Run the same command to go on.');
    process.exitCode = EXIT.interrupted;
  }
}

export function addBatchCommand(program: Command): void {
  const command = program
    .command('batch')
    .description('render many models unattended, with the flags as defaults; run it again to go on')
    .argument('<inputs...>', INPUTS_HELP)
    .requiredOption('-o, --output <folder|pattern>', OUTPUT_HELP)
    .option('--shard <i/n>', 'take only share i of n')
    .option('-q, --quiet', 'print only warnings and errors')
    .action(batchCommand);
  for (const option of [...jobOptions(), ...processOptions('model')]) command.addOption(option);
}
