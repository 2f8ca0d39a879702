import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command, Option } from 'commander';
import { type Job, readJob } from '../api/index.ts';
import { mainModelOf } from '../job/files.ts';
import { wholeNumber } from '../job/values.ts';
import { readWatchers } from '../platform/node/read-watch.ts';
import { OPTION_FIELDS } from '../session/options.ts';
import type { ServedFile, Session } from '../viewer/session.ts';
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

/** The files that a reader asks for, with the names that the scene gives them. Only these are served. */
async function filesReadBy(read: () => Promise<unknown>): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  await readWatchers.run(
    { permit: async () => {}, onRead: (path, _, __, name) => files.set(name, resolve(path)) },
    read,
  );
  return files;
}

function settingsOf(job: Job): Session['settings'] {
  const { version, scene, maxTextureSize, up, smooth, variant, environment, ...fields } = job;
  const isOneVariant = typeof variant === 'string' && variant !== 'all';
  const unused = [
    ...UNUSED_FIELDS.filter((field) => field in fields),
    ...(variant && !isOneVariant ? ['variant'] : []),
  ];
  if (unused.length > 0)
    say(`splitray: warning: the viewer shows one picture, without the job's ${unused.join(', ')}.`);
  const kept = Object.entries(fields).filter(([field]) => !unused.includes(field) && field !== '$schema');
  return {
    ...Object.fromEntries(kept),
    variant: isOneVariant ? variant : undefined,
    environment: environment && { ...environment, file: undefined },
  };
}

/** Without an input, it offers the flags alone, for the models that are dropped. */
async function offerOf(input: string | undefined, flags: ViewFlags): Promise<Offer> {
  const job = applyFlags(
    input && /\.json$/i.test(input) ? await readJob(input) : { scene: input ?? 'the model' },
    flags,
  );
  const scene = mainModelOf(job);
  const { maxTextureSize, up, smooth, environment: { file: map } = {} } = job;
  const { allowMissing, allowOutside } = flags;
  const reading = { allowMissing, allowOutside, maxTextureSize, up, smooth, limits: limitsOf(flags) };
  // The page reads the files again, and shows the warnings.
  const warn = (): void => {};
  const { readAssetFile } = await import('../formats/disk.ts');
  const read = input === undefined ? [] : await filesReadBy(() => readAssetFile(scene, { ...reading, warn }));
  if (map) await (await import('../formats/environment.ts')).readRadianceMap(map, warn, reading.limits);

  const paths = new Map<string, string>();
  const serve = (name: string, path: string): ServedFile => {
    const url = `files/${paths.size}`;
    paths.set(`/${url}`, path);
    return { name, url, path };
  };
  // Names that climb out of the scene's folder need the folders above it to climb through.
  const folder = flags.allowOutside ? `${resolve(dirname(scene))}/` : '';
  const files = [...read].map(([name, path], at) =>
    serve((folder + (at === 0 ? basename(name) : name)).replaceAll('\\', '/'), path),
  );
  const environment = map ? serve(basename(map), resolve(map)) : undefined;
  return { session: { files, environment, settings: settingsOf(job), reading }, paths };
}

async function viewCommand(input: string | undefined, flags: ViewFlags): Promise<void> {
  process.on('SIGINT', () => process.exit(EXIT.interrupted));
  const port = flagValue('--port', wholeNumber(0, 65_535), flags.port ?? '0');
  const query = flags.device ? `?device=${flagValue('--device', OPTION_FIELDS.device, flags.device)}` : '';
  let first: Offer | undefined = await offerOf(input, flags);
  // Loading the page again reads the scene again, so that a model can be watched while it is worked on.
  const offer = async (): Promise<Offer> => {
    const known = first;
    first = undefined;
    return (
      known ?? offerOf(input, flags).catch(({ message }: Error) => ({ session: { error: message }, paths: new Map() }))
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
