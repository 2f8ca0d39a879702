import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { SplitrayError } from '../api/index.ts';
import { followLinks, LIMIT_NAMES, textLike, wholeNumber } from '../api/internal.ts';
import type { Farm, FarmStatus } from '../farm/index.ts';
import {
  INPUTS_HELP,
  OUTPUT_HELP,
  type ProcessFlags,
  processOf,
  processOptions,
  requestOf,
  sayFailure,
  sayTotals,
  stopSignal,
} from './batch.ts';
import { flagValue, jobOptions } from './flags.ts';
import { limitOptions } from './limits.ts';
import { ProgressBar } from './progress.ts';
import type { RenderFlags } from './render.ts';
import { describeDevice, EXIT, say } from './report.ts';

type FarmFlags = { redis: string; queue: string };

const queueName = textLike(/^[\w.-]+$/, 'a name of letters, digits, dots and dashes');

function loadFarm(): Promise<typeof import('../farm/index.ts')> {
  return import('../farm/index.ts').catch((cause) => {
    if (!/MODULE_NOT_FOUND/.test(cause.code)) throw cause;
    const problem = 'the farm needs the optional packages bullmq and ioredis';
    throw new SplitrayError({ problem, remedy: 'Install splitray without --omit=optional' }, { cause });
  });
}

async function withFarm(flags: FarmFlags, use: (farm: Farm) => Promise<void>): Promise<void> {
  const address = { url: flags.redis, queue: flagValue('--queue', queueName, flags.queue) };
  const farm = await (await loadFarm()).connect(address, say);
  await use(farm).finally(farm.close);
}

async function submitCommand(
  inputs: string[],
  flags: RenderFlags & FarmFlags & { split: string; wait?: boolean },
): Promise<void> {
  const { MOST_RANGES, orderOf, submit, waitFor } = await loadFarm();
  const order = await orderOf(requestOf(inputs, flags), flagValue('--split', wholeNumber(1, MOST_RANGES), flags.split));
  stopSignal().addEventListener('abort', () => {
    say('Interrupted. The workers go on with what was submitted.');
    process.exit(EXIT.interrupted);
  });
  await withFarm(flags, async (farm) => {
    const bar = new ProgressBar();
    const show = (fraction: number): void =>
      void (flags.quiet || bar.update({ fraction, picture: 0, pictureCount: 1 }));
    for (;;) {
      const { job, models, skipped } = await submit(farm, order);
      if (!flags.quiet) say(`Submitted ${models} and skipped ${skipped}, as batch ${job.id}.`);
      if (!flags.wait) return;
      const totals = await waitFor(farm, job, show).finally(() => bar.stop());
      if (!totals) {
        say('Redis has forgotten the batch, so what is left of it is submitted again.');
        continue;
      }
      const records = await (await import('../batch/records.ts')).readRecords(order.folder);
      for (const { model } of job.data.models) sayFailure(records.get(model));
      return sayTotals(totals, flags.quiet);
    }
  });
}

async function workerCommand(flags: ProcessFlags & FarmFlags & { root: string[]; lease: string }): Promise<void> {
  const { setup, timeoutSeconds } = processOf(flags);
  const leaseSeconds = flagValue('--lease', wholeNumber(1, 86_400), flags.lease);
  for (const root of flags.root) await followLinks(root);
  const roots = flags.root.map((root) => resolve(root));
  const { work } = await loadFarm();
  const signal = stopSignal();
  await withFarm(flags, (farm) =>
    work(farm, {
      ...{ setup: { ...setup, roots }, timeoutSeconds, leaseSeconds, signal },
      onStart: (device) => flags.quiet || say(`Rendering on ${describeDevice(device)}`),
      onJob: (what) => flags.quiet || say(`Working on ${what}`),
      onTrouble: (message) => say(`splitray: ${message}`),
    }),
  ).catch((error) => {
    if (!signal.aborted) throw error;
  });
  // Commands that wait for an absent server would keep the process alive.
  process.exit(EXIT.interrupted);
}

function statusLines({ workers, areWorkersHidden, jobs, batches }: FarmStatus): string[] {
  return [
    `Workers: ${areWorkersHidden ? 'unknown, as this server forbids CLIENT LIST' : workers.length}`,
    ...workers.map((name) => `  ${name}`),
    `Jobs: ${jobs.waiting} waiting, ${jobs.active} active, ${jobs.retrying} to be tried again`,
    ...batches.map(({ submittedAt, state, fraction, rendered, models, failed, folder, error }) => {
      const stage = state === 'running' ? `${Math.floor(100 * fraction)}%` : state;
      return `${submittedAt}  ${stage}  rendered ${rendered} of ${models}, failed ${failed}  ${folder}  ${error ?? ''}`;
    }),
  ];
}

async function statusCommand(flags: FarmFlags & { json?: boolean }): Promise<void> {
  const { statusOf } = await loadFarm();
  await withFarm(flags, async (farm) => {
    const status = await statusOf(farm);
    const lines = statusLines(status).map((line) => line.trimEnd().replace(/\p{Cc}/gu, '\ufffd'));
    console.log(flags.json ? JSON.stringify(status, undefined, 2) : lines.join('\n'));
  });
}

export function addFarmCommand(program: Command): void {
  const farm = program.command('farm').description('spread the work over many machines, through Redis or Valkey');
  const add = (name: string, description: string): Command =>
    farm
      .command(name)
      .description(description)
      .addOption(
        new Option('--redis <url>', 'redis://:password@host:port, or rediss:// for TLS')
          .env('SPLITRAY_REDIS_URL')
          .makeOptionMandatory(),
      )
      .option('--queue <name>', 'workers take jobs only from their own queue', 'splitray');

  const submit = add('submit', 'queue the models that are not yet rendered, with the flags as defaults')
    .argument('<inputs...>', INPUTS_HELP)
    .requiredOption('-o, --output <folder|pattern>', OUTPUT_HELP)
    .option('--split <count>', "cut each picture's samples into this many jobs", '1')
    .option('--wait', 'show the progress, and exit when the batch has ended')
    .option('-q, --quiet', 'print only warnings and errors')
    .action(submitCommand);
  // The other limits are met only by the workers, who read the models.
  const sizeLimit = limitOptions().filter(({ long }) => long === LIMIT_NAMES.picturePixels.flag);
  for (const option of [...jobOptions(), ...sizeLimit]) submit.addOption(option);

  const worker = add('worker', 'render what is queued, until stopped')
    .requiredOption('--root <folders...>', 'the only folders that jobs may read and write in')
    .option('--lease <seconds>', "how long a silent worker's job waits before another takes it", '30')
    .option('-q, --quiet', 'print only warnings and errors')
    .action(workerCommand);
  for (const option of processOptions('job')) worker.addOption(option);

  add('status', 'list the workers, and how far each batch has come').option('--json', 'as JSON').action(statusCommand);
}
