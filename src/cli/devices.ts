import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { DeviceError, listDevices } from '../api/index.ts';
import { describeDevice } from './report.ts';

type Listing = Awaited<ReturnType<typeof listDevices>>;

/** Dawn and the drivers write straight to the process's stderr, so only another process can keep them quiet. */
async function listQuietly(): Promise<Listing> {
  const command = [process.argv[1], 'devices', '--json', '--verbose'];
  const { stdout } = await promisify(execFile)(process.execPath, command).catch((cause) => {
    const problem = `the search for a GPU crashed (${cause.signal ?? `status ${cause.code}`})`;
    throw new DeviceError({ problem, remedy: 'Add --verbose to see what the driver says' }, { cause });
  });
  return JSON.parse(stdout.slice(stdout.indexOf('{"devices"')).split('\n')[0]);
}

async function devicesCommand({ json, verbose }: { json?: boolean; verbose?: boolean }): Promise<void> {
  const { devices, missing } = await (verbose ? listDevices() : listQuietly());
  const lines = [...devices.map(describeDevice), ...(missing ? [missing] : [])];
  console.log(json ? JSON.stringify({ devices, missing }) : lines.join('\n'));
}

export function addDevicesCommand(program: Command): void {
  program
    .command('devices')
    .description('list what can render here, and say what a GPU lacks')
    .option('--json', 'print JSON')
    .option('--verbose', 'also show what Dawn and the drivers print')
    .action(devicesCommand);
}
