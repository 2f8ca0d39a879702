#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError, SplitrayError } from '../api/index.ts';
import { explained } from '../api/internal.ts';
import { addBakeCommand } from './bake.ts';
import { addBatchCommand } from './batch.ts';
import { addDevicesCommand } from './devices.ts';
import { addFarmCommand } from './farm.ts';
import { foldSwitchValues } from './flags.ts';
import { addInfoCommand } from './info.ts';
import { addRenderCommand } from './render.ts';
import { EXIT, say } from './report.ts';
import { addViewCommand } from './view.ts';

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
addRenderCommand(program);
addBakeCommand(program);
addInfoCommand(program);
addBatchCommand(program);
addFarmCommand(program);
addViewCommand(program);
addDevicesCommand(program);

// A log that is no longer read must not cost the picture.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync(foldSwitchValues(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.exitCode = exitCodeFor(explained(error));
}
// Waiting for worker threads and the graphics driver to wind down would only add to every run's time.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
