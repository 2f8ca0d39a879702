import { fileURLToPath } from 'node:url';
import type { Command, Option } from 'commander';
import { type Job, readJob } from '../api/index.ts';
import { OPTION_FIELDS, wholeNumber } from '../api/internal.ts';
import type { Session } from '../viewer/session.ts';
import { applyFlags, flagValue, jobOptions } from './flags.ts';
import { limitOptions, limitsOf } from './limits.ts';
import { machineOptions } from './render.ts';
import { EXIT, say } from './report.ts';
import { type Offer, serveViewer } from './view-server.ts';

type ViewFlags = Pick<NonNullable<Session['reading']>, 'allowMissing' | 'allowOutside'> & {
  port?: string;
  device?: string;
};

/** The viewer shows one picture, and chooses its pass itself. */
const UNUSED_FIELDS = ['turntable', 'views', 'cameras', 'frames', 'fps', 'bitDepth', 'quality', 'passes'] as const;
const MACHINE_FLAGS = ['device', 'allowMissing', 'allowOutside'];

/** The job's own variant that is asked for, or else its first, made part of the job. */
function inOneVariant({ variants = {}, ...job }: Job): Job {
  const [name = Object.keys(variants)[0]] = [job.variant ?? []].flat();
  if (!Object.hasOwn(variants, name)) return job;
  const { materials, instances, variant, ...replaced } = variants[name];
  const joined = <Edit>(first: Record<string, Edit> = {}, then: Record<string, Edit> = {}): Record<string, Edit> => ({
    ...Object.fromEntries(Object.entries(first).filter(([key]) => !Object.hasOwn(then, key))),
    ...Object.fromEntries(Object.entries(then).map(([key, edit]) => [key, { ...first[key], ...edit }])),
  });
  return {
    ...{ ...job, ...replaced, variant },
    ...(materials && { materials: joined(job.materials, materials) }),
    ...(instances && { instances: joined(job.instances, instances) }),
  };
}

function onePictureOf(whole: Job): Job {
  const job = inOneVariant(whole.variant === 'all' && whole.variants ? { ...whole, variant: undefined } : whole);
  const isOneVariant = (variant: unknown): boolean => typeof variant === 'string' && variant !== 'all';
  const unused = [
    ...UNUSED_FIELDS.filter((field) => field in job),
    ...(job.variant && !isOneVariant(job.variant) ? ['variant'] : []),
    ...(whole.variants && !isOneVariant(whole.variant) ? ['other variants'] : []),
  ];
  if (unused.length > 0)
    say(`splitray: warning: the viewer shows one picture, without the job's ${unused.join(', ')}.`);
  return Object.fromEntries(Object.entries(job).filter(([field]) => !unused.includes(field) && field !== '$schema'));
}

/** Without a model, it offers the flags alone, for the models that are dropped. */
async function readOffer(input: string | undefined, flags: ViewFlags): Promise<Offer> {
  const isJob = input !== undefined && /\.json$/i.test(input);
  const job = applyFlags(isJob ? await readJob(input) : { scene: input ?? 'the model' }, flags);
  const { allowMissing, allowOutside } = flags;
  const { offerOf } = await import('./view-offer.ts');
  const permissions = { allowMissing, allowOutside, limits: limitsOf(flags) };
  return offerOf(onePictureOf(input === undefined ? { ...job, scene: undefined } : job), permissions);
}

async function viewCommand(input: string | undefined, flags: ViewFlags): Promise<void> {
  process.on('SIGINT', () => process.exit(EXIT.interrupted));
  const port = flagValue('--port', wholeNumber(0, 65_535), flags.port ?? '0');
  const query = flags.device ? `?device=${flagValue('--device', OPTION_FIELDS.device, flags.device)}` : '';
  let first: Offer | undefined = await readOffer(input, flags);
  // Loading the page again reads the scene again, so that a model can be watched while it is worked on.
  const offer = async (): Promise<Offer> => {
    const known = first;
    first = undefined;
    return (
      known ??
      readOffer(input, flags).catch(({ message }: Error) => ({ session: { error: message }, paths: new Map() }))
    );
  };
  const site = fileURLToPath(new URL('viewer', import.meta.url));
  console.log(`${await serveViewer(site, port, offer)}${query}`);
  say('Open that address in a browser. Ctrl-C stops the viewer.');
  await new Promise(() => {});
}

export function addViewCommand(program: Command): void {
  const command = program
    .command('view')
    .description('serve a viewer on this machine, where the picture converges as you orbit')
    .argument('[scene]', 'a model, or a .json job')
    .option('--port <number>', 'default: any free one')
    .action(viewCommand);
  const isUsed = (option: Option): boolean => !(UNUSED_FIELDS as readonly string[]).includes(option.attributeName());
  const machine = machineOptions().filter((option) => MACHINE_FLAGS.includes(option.attributeName()));
  for (const option of [...jobOptions().filter(isUsed), ...machine, ...limitOptions()]) command.addOption(option);
}
