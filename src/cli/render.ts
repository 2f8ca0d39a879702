import { type Command, Option } from 'commander';
import { type Job, type RenderOptions, type RenderResult, readJob } from '../api/index.ts';
import {
  checkWritable,
  guardFiles,
  OPTION_FIELDS,
  renderJob,
  SCENE_EXTENSIONS,
  writeAtomically,
} from '../api/internal.ts';
import { applyFlags, flagValue, jobOptions } from './flags.ts';
import { limitOptions, limitsOf } from './limits.ts';
import { formatDuration, ProgressBar } from './progress.ts';
import { describeDevice, EXIT, STOP_SIGNALS, say } from './report.ts';

export type RenderFlags = Pick<
  RenderOptions,
  'output' | 'transforms' | 'coco' | 'checkpoint' | 'requireGpu' | 'allowMissing' | 'allowNetwork' | 'allowOutside'
> & {
  device?: string;
  threads?: string;
  memory?: string;
  checkpointInterval?: string;
  stats?: string;
  quiet?: boolean;
};

const STATS_MARK = /^\{\n {2}"totalSeconds": /;

/** npm passes on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MILLISECONDS = 500;

/** `512M` as a number of bytes; anything else is left for the schema to refuse. */
function expandUnit(text: string): string {
  const [, amount, unit] = /^(\d+\.?\d*) ?([kmgt])i?b?$/i.exec(text) ?? [];
  return unit ? String(Math.floor(Number(amount) * 1024 ** ('kmgt'.indexOf(unit.toLowerCase()) + 1))) : text;
}

export function optionsOf(flags: RenderFlags): RenderOptions {
  const { output, transforms, coco, requireGpu, allowMissing, allowNetwork, allowOutside, device, threads, memory } =
    flags;
  const { checkpoint, checkpointInterval: interval } = flags;
  return {
    ...{ output, transforms, coco, checkpoint, requireGpu, allowMissing, allowNetwork, allowOutside },
    device: device === undefined ? undefined : flagValue('--device', OPTION_FIELDS.device, device),
    threads: threads === undefined ? undefined : flagValue('--threads', OPTION_FIELDS.threads, threads),
    memoryBytes:
      memory === undefined ? undefined : flagValue('--memory', OPTION_FIELDS.memoryBytes, expandUnit(memory)),
    checkpointIntervalSeconds:
      interval === undefined
        ? undefined
        : flagValue('--checkpoint-interval', OPTION_FIELDS.checkpointIntervalSeconds, interval),
    limits: limitsOf(flags),
    profile: flags.stats !== undefined,
  };
}

/** The first Ctrl-C or SIGTERM ends the picture where it is. Another, or one before there is a picture, ends the process. */
function interruptSignal(hasStarted: () => boolean): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const interrupt = (): void => {
    firstAt ??= performance.now();
    if (!hasStarted() || performance.now() - firstAt > ECHO_MILLISECONDS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  return controller.signal;
}

function summary({ complete, pictures }: RenderResult): string {
  if (pictures.length === 0) return 'Interrupted before there was a picture.';
  const files = pictures.length === 1 ? pictures[0].file : `${pictures.length} pictures`;
  return complete ? `Wrote ${files} in ${formatDuration(process.uptime())}.` : `Interrupted. Wrote ${files} so far.`;
}

async function renderCommand(input: string, flags: RenderFlags, adjust: (job: Job) => Job): Promise<void> {
  let started = false;
  const interrupt = interruptSignal(() => started);
  const options = optionsOf(flags);
  const base: Job = /\.json$/i.test(input) ? await readJob(input) : { scene: input };
  const job = adjust(applyFlags(base, flags));
  if (flags.stats !== undefined) await checkWritable(flags.stats);

  const bar = new ProgressBar();
  const watched: RenderOptions = {
    ...options,
    interrupt,
    onWarning: (message) => say(`splitray: warning: ${message}`),
    onProgress(progress) {
      if (!started && !flags.quiet) say(`Rendering on ${describeDevice(progress.device)}`);
      started = true;
      if (!flags.quiet) void bar.update(progress);
    },
  };
  const result = await renderJob(job, watched, true).finally(() => bar.stop());

  if (flags.stats !== undefined) {
    const { stats, ...rest } = result;
    const report = { totalSeconds: process.uptime(), ...stats, ...rest };
    await writeAtomically(flags.stats, `${JSON.stringify(report, undefined, 2)}\n`);
  }
  if (!flags.quiet || !result.complete) say(summary(result));
  process.exitCode = result.complete ? EXIT.done : EXIT.interrupted;
}

/** `adjust` has the last word on the job. */
export function runCommand(input: string, flags: RenderFlags, adjust = (job: Job): Job => job): Promise<void> {
  const stats = flags.stats === undefined ? [] : [{ file: flags.stats, mark: STATS_MARK }];
  return guardFiles(() => renderCommand(input, flags, adjust), stats);
}

export function addRunOptions(command: Command): Command {
  return command
    .option('--checkpoint <file>', 'save the work so far there, and go on from it if it exists')
    .option('--checkpoint-interval <seconds>', 'default: 30')
    .option('--stats <file>', 'write timings and counts as JSON')
    .option('-q, --quiet', 'print only warnings and errors');
}

export function addRenderCommand(program: Command): void {
  const command = program
    .command('render')
    .description('render a model, or a job file whose fields the flags override')
    .argument('<scene>', `a .json job, or a model: ${SCENE_EXTENSIONS.join(' ')}`)
    .requiredOption(
      '-o, --output <file>',
      '.png, .jpg, .webp, .exr, .pfm, .mp4 or .gif; may hold {view}, {frame}, {variant}, {pass}',
    )
    .option('--transforms <file>', 'write the cameras as a NeRF transforms.json')
    .option('--coco <file>', 'where the labels go as one COCO file; default: coco.json beside the pictures');
  addRunOptions(command).action((input: string, flags: RenderFlags) => runCommand(input, flags));
  for (const option of [...jobOptions(), ...machineOptions()]) command.addOption(option);
}

/** The flags that are no fields of a job: what runs it, and what it may read. */
export function machineOptions(): Option[] {
  const grouped = (group: string, ...options: [flags: string, help: string][]): Option[] =>
    options.map(([flags, help]) => new Option(flags, help).helpGroup(group));
  return [
    ...grouped(
      'Device:',
      ['--device <kind>', 'auto (default: a hardware GPU, else the CPU), gpu or cpu'],
      ['--require-gpu', 'fail if there is no hardware GPU'],
      ['--threads <count>', 'default: one for each core'],
      ['--memory <size>', 'cap on the path pool and the film, such as 512M'],
    ),
    ...grouped(
      'Permissions:',
      ['--allow-missing', 'render without textures that cannot be found'],
      ['--allow-network', "let the model's URIs reach the network"],
      ['--allow-outside', "let the model's URIs leave its folder"],
    ),
    ...limitOptions(),
  ];
}
