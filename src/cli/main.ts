#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError, listDevices, SplitrayError } from '../api/index.ts';
import { addBatchCommand } from './batch.ts';
import { addFarmCommand } from './farm.ts';
import { foldSwitchValues } from './flags.ts';
import { addInfoCommand } from './info.ts';
import { addRenderCommand } from './render.ts';
import { describeDevice, EXIT, say } from './report.ts';
import { addViewCommand } from './view.ts';

async function devicesCommand({ json }: { json?: boolean }): Promise<void> {
  const { devices, missing } = await listDevices();
  const lines = [...devices.map(describeDevice), ...(missing ? [missing] : [])];
  console.log(json ? JSON.stringify({ devices, missing }) : lines.join('\n'));
}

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
addInfoCommand(program);
addBatchCommand(program);
addFarmCommand(program);
addViewCommand(program);
program
  .command('devices')
  .description('list what can render here, and say what a GPU lacks')
  .option('--json', 'print JSON')
  .action(devicesCommand);

// A log that is no longer read must not cost the picture.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync(foldSwitchValues(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
// Waiting for worker threads and the graphics driver to wind down would only add to every run's time.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
