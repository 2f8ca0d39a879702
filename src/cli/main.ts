import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError, SplitrayError } from '../api/index.ts';
import { explained } from '../api/internal.ts';
import { foldSwitchValues } from './flags.ts';
import { addRenderCommand } from './render.ts';
import { EXIT, say } from './report.ts';

const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  render: async () => addRenderCommand,
  bake: async () => (await import('./bake.ts')).addBakeCommand,
  info: async () => (await import('./info.ts')).addInfoCommand,
  batch: async () => (await import('./batch.ts')).addBatchCommand,
  farm: async () => (await import('./farm.ts')).addFarmCommand,
  view: async () => (await import('./view.ts')).addViewCommand,
  devices: async () => (await import('./devices.ts')).addDevicesCommand,
};

function exitCodeFor(error: unknown): number {
  // Commander has already printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  // Only a fault in splitray itself needs its stack.
  say(`splitray: ${error instanceof SplitrayError ? error.message : ((error as Error).stack ?? error)}`);
  return error instanceof InputError ? EXIT.badInput : EXIT.failed;
}

const program = new Command('splitray')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .configureOutput({
    outputError: (message) =>
      say(
        `splitray: ${message
          .replace(/^error: /, '')
          .trim()
          .replace('\n', ' ')}`,
      ),
  });

async function run(args: string[]): Promise<void> {
  // Only the help, and the search for a name that is misspelt, need them all.
  for (const load of Object.hasOwn(COMMANDS, args[0]) ? [COMMANDS[args[0]]] : Object.values(COMMANDS))
    (await load())(program);
  await program.parseAsync(foldSwitchValues(args), { from: 'user' });
}

// A log that is no longer read must not cost the picture.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

run(process.argv.slice(2))
  .catch((error) => {
    process.exitCode = exitCodeFor(explained(error));
  })
  // Waiting for worker threads and the graphics driver to wind down would only add to every run's time.
  .then(() => process.stdout.write('', () => process.stderr.write('', () => process.exit())));
